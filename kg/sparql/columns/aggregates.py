"""Compiles aggregates. As in Oxigraph, all but SAMPLE fail if one value in their group does."""

from dataclasses import replace

from kg.sparql.columns import operators
from kg.sparql.columns.names import term_of
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import XSD, Kind
from kg.sparql.columns.values import (
    BY_NUMBER,
    GIVE_UP,
    RANK,
    STRINGS,
    UNBOUND,
    Value,
    computed,
    own_facets,
)
from kg.sparql.syntax.tree import Call, Expression, UnsupportedError

PROMOTIONS = [f"<{XSD}{name}>" for name in ("integer", "decimal", "float", "double")]


def identity(value: Value) -> Value:
    """Gives the value with only the columns that are needed to tell it from other values."""
    if value.only is Kind.DOUBLE:
        number = value.columns["number"]  # To DuckDB, -0 is 0.
        exact = f"CASE WHEN {number} = 0 AND signbit({number}) THEN {GIVE_UP} ELSE {number} END"
        return replace(value, columns={"number": exact})
    if value.may_be_constant:
        return value
    names = ("id",) if value.id else own_facets(value.kinds)
    return replace(value, columns={name: value.columns[name] for name in names})


def aggregate(rows: Relation, call: Call, value: Value | None, is_grouped: bool) -> Value:
    """Gives an aggregate of the value, or of whole rows if that is None.

    Without `is_grouped` all rows are one group, which may be empty.
    """
    distinct = "DISTINCT " if call.is_distinct else ""
    if value is None:
        return computed(Kind.INTEGER, _count_rows(rows, call.is_distinct), is_optional=False)
    if call.name == "COUNT":
        count = _count(value, call.is_distinct)
        if value.is_optional and not _only_picks(call.arguments[0]):
            return computed(Kind.INTEGER, _if_all_bound(value.witness, count))
        return computed(Kind.INTEGER, count, is_optional=False)
    if call.name in ("MIN", "MAX", "SAMPLE"):
        return _pick(rows, call.name, value, is_grouped)
    if call.name == "GROUP_CONCAT":
        if Kind.TAGGED in value.kinds:
            raise UnsupportedError("GROUP_CONCAT of strings with a language")
        text = operators.restricted(rows, value, STRINGS, "text")
        separator = rows.names.parameter(term_of(call.separator or '" "').text or "")
        if distinct and RANK in rows.values:
            raise UnsupportedError("GROUP_CONCAT(DISTINCT) in the order of a subquery")
        order = f"ORDER BY {rows[RANK].witness}" if RANK in rows.values else ""
        joined = f"coalesce(string_agg({distinct}{text}, {separator} {order}), '')"
        return computed(Kind.STRING, _if_all_bound(text, joined))
    return _sum_or_average(call.name, distinct, operators.numeric(rows, value), is_grouped)


def by_datatype(part: object) -> object:
    """Rewrites a SUM or an AVG of mixed numbers as one of decimals or of doubles, and a cast."""
    if not (isinstance(part, Call) and part.name in ("SUM", "AVG")) or part.is_distinct:
        return part
    number, (integer, decimal, single, double) = Call("+", part.arguments), PROMOTIONS
    exact, rounded = (Call(part.name, (Call(to, (number,)),)) for to in (decimal, double))
    result = Call(integer, (exact,)) if part.name == "SUM" else exact
    for datatype, value in (
        (decimal, exact),
        (single, Call(single, (rounded,))),
        (double, rounded),
    ):
        occurs = Call("MAX", (Call("=", (Call("DATATYPE", (number,)), datatype)),))
        result = Call("IF", (occurs, value, result))
    return result


def _sum_or_average(name: str, distinct: str, number: Value, is_grouped: bool) -> Value:
    """Gives the SUM or AVG of numbers of one kind, with Oxigraph's datatype and precision."""
    sql, kind = number.columns["number"], number.only or Kind.INTEGER
    total = f"sum({distinct}{sql})" + ("::BIGINT" if kind is Kind.INTEGER else "")
    if kind is Kind.DOUBLE:  # A compensated sum hardly depends on the order of the rows.
        total = f"{'fsum' if name == 'SUM' else 'favg'}({distinct}{sql})"
    elif name == "AVG":
        scaled = operators.as_kind(computed(kind, total), Kind.DECIMAL)
        total, kind = f"({scaled} // count({distinct}{sql}))", Kind.DECIMAL
    if not is_grouped:  # Of no rows it is the integer 0.
        empty = "0" if kind is Kind.INTEGER else "error('no rows')"
        total = f"CASE WHEN count(*) = 0 THEN {empty} ELSE {total} END"
    if not number.is_optional:
        return computed(kind, total, is_optional=False)
    return computed(kind, _if_all_bound(sql, total))


def _only_picks(expression: Expression) -> bool:
    """Whether the expression only chooses among terms, and computes none.

    Oxigraph's COUNT passes over an unbound term, but not over a computation that fails.
    """
    if not isinstance(expression, Call):
        return True
    options = expression.arguments[1:] if expression.name == "IF" else expression.arguments
    return expression.name in ("IF", "COALESCE") and all(map(_only_picks, options))


def _if_all_bound(witness: str, result: str) -> str:
    """Gives SQL for an aggregate's result that is NULL if any row of the group has no value."""
    return f"CASE WHEN count({witness}) = count(*) THEN {result} END"


def _count_rows(rows: Relation, is_distinct: bool) -> str:
    """Gives SQL for COUNT(*) or COUNT(DISTINCT *), which ignores the hidden "#" columns."""
    if not is_distinct:
        return "count(*)"
    visible = (identity(value) for name, value in rows.values.items() if name[0] != "#")
    columns = ", ".join(sql for value in visible for sql in value.columns.values())
    return f"count(DISTINCT row({columns or 1}))"


def _count(value: Value, is_distinct: bool) -> str:
    if not (is_distinct and value.kinds):
        return f"count({value.witness})" if value.is_optional else "count(*)"
    columns = [value.id] if value.id else list(identity(value).columns.values())
    if len(columns) == 1:
        return f"count(DISTINCT {columns[0]})"
    return f"count(DISTINCT ({', '.join(columns)})) FILTER ({value.is_bound})"


def _pick(rows: Relation, name: str, value: Value, is_grouped: bool) -> Value:
    """Gives the MIN, the MAX or a SAMPLE of a group's values."""
    if not value.kinds:
        return UNBOUND
    picked = identity(value)
    first = rows.values.get(RANK, value).witness
    keys = [first] if name == "SAMPLE" else operators.sort_keys(rows, value)
    if name != "SAMPLE" and value.only in {*BY_NUMBER, Kind.STRING, Kind.IRI}:
        picked = computed(value.only, keys[0])
    function = "max" if name == "MAX" else "min"
    if list(picked.columns.values()) == keys:
        columns = dict.fromkeys(picked.columns, f"{function}({keys[0]})")
    else:
        key = f"({', '.join((*keys, *picked.columns.values()))})"
        columns = {
            facet: f"arg_{function}_null({sql}, {key}) FILTER ({value.is_bound})"
            for facet, sql in picked.columns.items()
        }
    if name != "SAMPLE" and value.is_optional:
        columns = {facet: _if_all_bound(value.witness, sql) for facet, sql in columns.items()}
    return Value(value.kinds, columns, value.is_optional or not is_grouped)
