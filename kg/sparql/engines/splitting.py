"""Splits a query that the columns cannot take whole: they answer its heavy parts, as VALUES."""

from collections.abc import Callable

from msgspec.structs import replace

from kg.sparql.syntax.tree import (
    Bind,
    Group,
    Nested,
    Query,
    Select,
    Union,
    Values,
    in_scope,
    mentioned,
)

Answer = Callable[[Select], Values | None]  # None for a part that is light, or is not taken.


def split(query: Query, answer: Answer) -> Query:
    """Gives the query with each part that `answer` takes replaced by VALUES of its results."""
    select = query.select
    shown = sorted(mentioned((query.template, query.described)) & in_scope(select.where))
    if shown and not select.keys:
        table = answer(
            replace(select, columns=tuple(Bind(variable, variable) for variable in shown))
        )
        if table:
            return replace(query, select=Select((table,)))
    return replace(query, select=replace(select, where=_group(select.where, answer)))


def _group(group: Group, answer: Answer) -> Group:
    """Answers the subqueries, except under GRAPH, LATERAL and EXISTS, which pass things in."""
    parts = list(group)
    for at, element in enumerate(parts):
        match element:
            case Select() if table := answer(element):
                parts[at] = Select((table,))  # As a subquery it is joined by hashing.
            case Select(where):
                parts[at] = replace(element, where=_group(where, answer))
            case Union(groups):
                parts[at] = Union(tuple(_group(branch, answer) for branch in groups))
            case Nested("OPTIONAL" | "MINUS" as keyword, inner):
                parts[at] = Nested(keyword, _group(inner, answer))
    return tuple(parts)
