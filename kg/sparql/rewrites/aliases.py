"""Lets HAVING and later columns use the name that a column of the same SELECT was given."""

from msgspec.structs import replace

from kg.sparql.syntax.tree import AGGREGATES, Call, Expression, Query, Select, in_scope, mapped


def with_aliases_resolved(query: Query) -> Query:
    return replace(query, select=mapped(query.select, _resolved_in_select))


def _resolved_in_select(select: object) -> object:
    """Replaces the aliases in a grouped SELECT's columns and HAVING by their expressions.

    An alias is not replaced if the pattern or GROUP BY binds a variable of the same name.
    """
    if not (isinstance(select, Select) and (select.keys or select.aggregates)):
        return select
    bound = in_scope(select.where) | {key.variable for key in select.keys}
    aliases: dict[str, Expression] = {}
    columns = []
    for column in select.columns:
        is_alias = column.value != column.variable
        resolved = (
            replace(column, value=_substituted(column.value, aliases)) if is_alias else column
        )
        columns.append(resolved)
        if is_alias and column.variable not in bound:
            aliases[column.variable] = resolved.value
    having = tuple(_substituted(test, aliases) for test in select.having)
    return replace(select, columns=tuple(columns), having=having)


def _substituted(value: Expression, aliases: dict[str, Expression]) -> Expression:
    """Replaces each alias in an expression by its definition, except in aggregates and BOUND."""
    if isinstance(value, Call) and value.name not in (*AGGREGATES, "BOUND"):
        return replace(
            value, arguments=tuple(_substituted(argument, aliases) for argument in value.arguments)
        )
    return aliases.get(value, value) if isinstance(value, str) else value
