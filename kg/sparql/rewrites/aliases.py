"""Lets HAVING and later columns use the name that a column of the same SELECT was given."""

from msgspec.structs import replace

from kg.sparql.syntax.tree import AGGREGATES, Call, Expression, Query, Select, in_scope, mapped


def with_aliases_resolved(query: Query) -> Query:
    return replace(query, select=mapped(query.select, _resolved))


def _resolved(select: object) -> object:
    if not (isinstance(select, Select) and (select.keys or select.aggregates)):
        return select
    bound = in_scope(select.where) | {key.variable for key in select.keys}
    aliases: dict[str, Expression] = {}
    columns = []
    for column in select.columns:
        is_alias = column.value != column.variable
        columns.append(
            new := replace(column, value=_put(column.value, aliases)) if is_alias else column
        )
        if is_alias and column.variable not in bound:
            aliases[column.variable] = new.value
    having = tuple(_put(test, aliases) for test in select.having)
    return replace(select, columns=tuple(columns), having=having)


def _put(value: Expression, aliases: dict[str, Expression]) -> Expression:
    if isinstance(value, Call) and value.name not in (*AGGREGATES, "BOUND"):
        return replace(
            value, arguments=tuple(_put(argument, aliases) for argument in value.arguments)
        )
    return aliases.get(value, value) if isinstance(value, str) else value
