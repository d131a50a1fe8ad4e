"""Compiles what a SELECT does to the rows of its WHERE: grouping, projection, order and slice.

https://www.w3.org/TR/sparql11-query/#solutionModifiers
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from kg.sparql.columns import operators
from kg.sparql.columns.aggregates import aggregate, by_datatype, identity
from kg.sparql.columns.expressions import ExistsCompiler, Expressions
from kg.sparql.columns.operators import MixedNumbersError
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import GIVE_UP, RANK, Value, computed
from kg.sparql.syntax.tree import Exists, Expression, Select, has, mapped, mentioned


class Selection(NamedTuple):
    """The rows of a SELECT, and the clauses of SQL that are still to order and slice them."""

    rows: Relation
    order_by: str
    limit: str  # With OFFSET.

    def as_subquery(self, *, is_ranked: bool) -> Relation:
        """Gives the ordered and sliced rows; if `is_ranked`, with their places in a column."""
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
        try:
            rows, aggregates = _grouped(rows, select, exists)
        except MixedNumbersError:
            clauses = (select.columns, select.having, select.order)
            columns, having, order = mapped(clauses, by_datatype, (Exists,))
            select = structs.replace(select, columns=columns, having=having, order=order)
            rows, aggregates = _grouped(rows, select, exists)
    expressions = Expressions(rows, exists, aggregates)
    rows.conditions += [expressions.test(test) for test in select.having]
    for column in select.columns:
        if column.value != column.variable:
            rows.values[column.variable] = expressions.value(column.value)
    keys = [expressions.value(order_key.key) for order_key in select.order]
    if any(GIVE_UP in sql for key in keys for sql in key.columns.values()):
        # DuckDB numbers no rows by an expression that may stop it.
        rows.values |= {f"#order{at}": key for at, key in enumerate(keys)}
        rows = rows.as_subquery()
        keys = [rows[f"#order{at}"] for at in range(len(keys))]
    if select.modifier and _orders_by_columns(select, variables):
        rows.values = {name: _compact(rows[name]) for name in variables}
        rows = rows.as_subquery(head="DISTINCT")
        keys = [Expressions(rows, exists).value(order_key.key) for order_key in select.order]
    elif select.modifier:
        ranked = Selection(rows, _order_by(rows, select, variables, keys), "")
        rows, keys = _first_of_each(ranked.as_subquery(is_ranked=True), variables), []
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
    expressions = Expressions(rows, exists)
    keys = [key.variable or f"#key{at}" for at, key in enumerate(select.keys)]
    for name, key in zip(keys, select.keys, strict=True):
        rows.values[name] = expressions.value(key.value)
    for name, call in calls.items():
        if call.arguments:
            rows.values[name] = expressions.value(call.arguments[0])
    rows = rows.as_subquery()
    values = {name: _compact(rows[name]) for name in keys}
    key_columns = [sql for value in values.values() for sql in value.columns.values()]
    for name, call in calls.items():
        values[name] = aggregate(rows, call, rows.values.get(name), is_grouped=bool(keys))
    rows.values = values
    # With keys that are never bound, no rows still make no group.
    group_by = (", ".join(key_columns) or "NULL::INT") if keys else "()"
    rows = rows.as_subquery(tail=f"GROUP BY {group_by}")
    return rows, {call: rows.values.pop(name) for name, call in calls.items()}


def _orders_by_columns(select: Select, variables: Sequence[str]) -> bool:
    """Whether ORDER BY needs only the selected variables, so that DISTINCT can come before it."""
    has_more = has(select.order, Exists) or Select((), order=select.order).aggregates
    return mentioned(select.order) <= set(variables) and not has_more


def _first_of_each(rows: Relation, variables: Sequence[str]) -> Relation:
    """Gives the distinct rows, each with the rank at which it came first."""
    first = computed(Kind.INTEGER, f"min({rows[RANK].witness})", is_optional=False)
    values = {name: _compact(rows[name]) for name in variables}
    keys = ", ".join(sql for value in values.values() for sql in value.columns.values())
    rows.values = values | {RANK: first}
    return rows.as_subquery(tail=f"GROUP BY {keys or 'NULL::INT'}")


def _order_by(rows: Relation, select: Select, variables: Sequence[str], keys: list[Value]) -> str:
    """Gives the ORDER BY for the values of the SELECT's keys, or "" if any order will do."""
    order = [
        f"{sql} {'DESC NULLS LAST' if order_key.is_descending else 'NULLS FIRST'}"
        for order_key, key in zip(select.order, keys, strict=False)
        for sql in operators.order_keys(rows, key)
    ]
    order = order or list(rows[RANK].columns.values())
    if select.limit is not None or select.offset:  # Ties must fall the same way on every page.
        order += [rows[variable].witness for variable in variables if rows[variable].kinds]
    # Adding a type keeps DuckDB from taking a constant for a column's number.
    order = [f"({term})::INT" if term.strip("(-)").isdecimal() else term for term in order]
    return f"ORDER BY {', '.join(order)}" if order else ""


def _compact(value: Value) -> Value:
    """Gives a value to group by. A number is cheaper to keep than to look up again."""
    identifying = identity(value)
    if value.id and "number" in value.columns and value.only in (Kind.INTEGER, Kind.YEAR):
        return replace(identifying, columns={"number": value.columns["number"]})
    return identifying
