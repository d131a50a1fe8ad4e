"""Compiles what a SELECT does to the rows of its WHERE: grouping, projection, order and slice.

https://www.w3.org/TR/sparql11-query/#solutionModifiers
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from kg.sparql.columns import operators
from kg.sparql.columns.aggregates import aggregate, identity
from kg.sparql.columns.expressions import ExistsCompiler, Expressions
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import Value, computed
from kg.sparql.syntax.tree import Exists, Expression, Select, UnsupportedError, has, mentioned

# Names with "#" are for hidden columns, since no variable can have them.
RANK = "#rank"  # A row's place in an ordered subquery, which people expect to see kept.


class Selection(NamedTuple):
    """The rows of a SELECT, and the clauses of SQL that are still to order and slice them."""

    rows: Relation
    order_by: str
    limit: str  # With OFFSET.

    def as_subquery(self, *, is_ranked: bool) -> Relation:
        tail = f"{self.order_by} {self.limit}"
        if is_ranked and self.order_by:
            window = self.rows.names.fresh("w")
            rank = f"row_number() OVER {window}"
            self.rows.values[RANK] = computed(Kind.INTEGER, rank, is_optional=False)
            tail = f"WINDOW {window} AS ({self.order_by}) {tail}"
        return self.rows.as_subquery(tail=tail)


def selection(
    rows: Relation, select: Select, variables: Sequence[str], exists: ExistsCompiler
) -> Selection:
    """Gives the SELECT's solutions for these variables, from the rows of its WHERE."""
    aggregates: dict[Expression, Value] = {}
    if select.keys or select.aggregates:
        rows, aggregates = _grouped(rows, select, exists)
    expressions = Expressions(rows, exists, aggregates)
    rows.conditions += [expressions.test(each) for each in select.having]
    for column in select.columns:
        if column.value != column.variable:
            rows.values[column.variable] = expressions.value(column.value)
    keys = [expressions.value(each.key) for each in select.order]
    if select.modifier:
        rows = _distinct(rows, select, variables)
        keys = [Expressions(rows, exists).value(each.key) for each in select.order]
    order_by = _order_by(rows, select, variables, keys)
    rows.values = {name: rows[name] for name in variables}
    limit = "" if select.limit is None else f"LIMIT {select.limit}"
    offset = f" OFFSET {select.offset}" if select.offset else ""
    return Selection(rows, order_by, limit + offset)


def _grouped(
    rows: Relation, select: Select, exists: ExistsCompiler
) -> tuple[Relation, dict[Expression, Value]]:
    """Gives a row for each group, and the value of each aggregate in those rows."""
    calls = {f"#{at}": call for at, call in enumerate(dict.fromkeys(select.aggregates))}
    is_order_seen = any(call.name in ("GROUP_CONCAT", "SAMPLE") for call in calls.values())
    if RANK in rows.values and is_order_seen:
        raise UnsupportedError("an aggregate that may rely on the order of a subquery")
    expressions = Expressions(rows, exists)
    keys = [each.variable or f"#key{at}" for at, each in enumerate(select.keys)]
    for name, key in zip(keys, select.keys, strict=True):
        rows.values[name] = expressions.value(key.value)
    for name, call in calls.items():
        if call.arguments:
            rows.values[name] = expressions.value(call.arguments[0])
    rows = rows.as_subquery()
    values = {name: _compact(rows[name]) for name in keys}
    key_columns = [sql for each in values.values() for sql in each.columns.values()]
    for name, call in calls.items():
        values[name] = aggregate(rows, call, rows.values.get(name), is_grouped=bool(keys))
    rows.values = values
    # With keys that are never bound, no rows still make no group.
    group_by = (", ".join(key_columns) or "NULL::INT") if keys else "()"
    rows = rows.as_subquery(tail=f"GROUP BY {group_by}")
    return rows, {call: rows.values.pop(name) for name, call in calls.items()}


def _distinct(rows: Relation, select: Select, variables: Sequence[str]) -> Relation:
    if select.modifier == "REDUCED" or not mentioned(select.order) <= set(variables):
        raise UnsupportedError("REDUCED, or DISTINCT with an order by other variables")
    if has(select.order, Exists) or Select((), order=select.order).aggregates:
        raise UnsupportedError("DISTINCT with an order by an aggregate")
    rows.values = {name: _compact(rows[name]) for name in variables}
    return rows.as_subquery(head="DISTINCT")


def _order_by(rows: Relation, select: Select, variables: Sequence[str], keys: list[Value]) -> str:
    """Gives the ORDER BY for the values of the SELECT's keys, or "" if any order will do."""
    order = [
        f"{sql} {'DESC NULLS LAST' if each.is_descending else 'NULLS FIRST'}"
        for each, key in zip(select.order, keys, strict=True)
        for sql in operators.sort_keys(rows, key)
    ]
    order = order or list(rows[RANK].columns.values())
    if select.limit is not None or select.offset:  # Ties must fall the same way on every page.
        order += [rows[each].witness for each in variables if rows[each].kinds]
    # Adding a type keeps DuckDB from taking a constant for a column's number.
    order = [f"({each})::INT" if each.strip("(-)").isdecimal() else each for each in order]
    return f"ORDER BY {', '.join(order)}" if order else ""


def _compact(value: Value) -> Value:
    """Gives a value to group by. A number is cheaper to keep than to look up again."""
    own = identity(value)
    if value.id and "number" in value.columns and value.only in (Kind.INTEGER, Kind.YEAR):
        return replace(own, columns={"number": value.columns["number"]})
    return own
