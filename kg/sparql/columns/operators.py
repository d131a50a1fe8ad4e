"""Comparison, arithmetic and ordering, with Oxigraph's types, errors and precision."""

from kg.sparql.columns import detours
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import (
    BY_NUMBER,
    GIVE_UP,
    NODES,
    NUMERIC,
    ONE,
    STRINGS,
    UNBOUND,
    Value,
    computed,
)
from kg.sparql.syntax.tree import UnsupportedError

OPAQUE = frozenset({Kind.OTHER, Kind.BEYOND})
FRACTIONS = frozenset({Kind.DECIMAL, Kind.DOUBLE})
ORDERED = {Kind.INTEGER: "number", Kind.YEAR: "number", Kind.STRING: "text"}


class MixedNumbersError(UnsupportedError):
    """The datatype of a number differs from row to row, or is one that only Oxigraph knows."""


def restricted(rows: Relation, value: Value, kinds: frozenset[Kind], facet: str) -> str:
    """Gives a facet of the value if it is of these kinds, and else NULL."""
    if not (fitting := value.kinds & kinds):
        return rows.facet(UNBOUND, facet)
    if fitting == value.kinds:
        return rows.facet(value, facet)
    return f"CASE WHEN {has_kind(rows, value, fitting)} THEN {rows.facet(value, facet)} END"


def has_kind(rows: Relation, value: Value, kinds: frozenset[Kind]) -> str:
    """Gives SQL for the value's being of one of these kinds, which is NULL if it is unbound."""
    if value.kinds <= kinds or not value.kinds & kinds:
        return f"CASE WHEN {value.is_bound} THEN {bool(value.kinds & kinds)} END"
    return f"({rows.facet(value, 'kind')} IN ({', '.join(map(str, sorted(value.kinds & kinds)))}))"


def numeric(rows: Relation, value: Value) -> Value:
    """Gives the value as a number of one kind. What is no number is an error."""
    if Kind.OTHER in value.kinds:
        raise MixedNumbersError("arithmetic on literals of several datatypes")
    if value.only in FRACTIONS:
        return value
    number = restricted(rows, value, NUMERIC, "number")
    return computed(
        Kind.INTEGER, number, is_optional=value.is_optional or value.only is not Kind.INTEGER
    )


def as_kind(value: Value, kind: Kind) -> str:
    """Gives the `number` of a numeric value, promoted to a kind."""
    number = value.columns["number"]
    if value.only is kind:
        return number
    if kind is Kind.DECIMAL:
        return f"({number}::HUGEINT * {ONE})"
    if value.only is Kind.DECIMAL and not value.is_whole:
        raise UnsupportedError("a decimal fraction beside a double")
    return f"{_whole(value)}::DOUBLE"


def _whole(value: Value) -> str:
    """Gives SQL for a value that is known to be whole, without the scale that decimals have."""
    number = f"({value.columns['number']})"
    return number if value.only is Kind.INTEGER else f"({number} // {ONE})"


def _promoted(one: Value, other: Value) -> Kind:
    """Gives the kind in which two numbers are combined: integer, then decimal, then double."""
    return max(one.kinds | other.kinds)


def arithmetic(rows: Relation, operator: str, left: Value, right: Value) -> Value:
    """Gives a sum, difference, product or quotient.

    An overflow fails in DuckDB, and so leaves the query to Oxigraph.
    """
    one, other = numeric(rows, left), numeric(rows, right)
    kind = _promoted(one, other)
    whole = [
        operand for operand in (other, one) if operand.only is Kind.INTEGER or operand.is_whole
    ]
    is_optional = one.is_optional or other.is_optional
    if kind is Kind.DOUBLE:
        result = f"({as_kind(one, kind)} {operator} {as_kind(other, kind)})"
        finite = f"CASE WHEN NOT isfinite({result}) THEN {GIVE_UP} ELSE {result} END"
        return computed(kind, finite, is_optional=is_optional)
    if operator in ("+", "-") or (operator == "*" and kind is Kind.INTEGER):
        sql = f"({as_kind(one, kind)} {operator} {as_kind(other, kind)})"
        return computed(kind, sql, is_optional=is_optional, is_whole=len(whole) == 2)
    if operator == "/" and other in whole:
        return computed(
            Kind.DECIMAL, f"({as_kind(one, Kind.DECIMAL)} // nullif({_whole(other)}, 0))"
        )
    if operator == "*" and whole:
        factor = _whole(whole[0])
        scaled = as_kind(one if whole[0] is other else other, Kind.DECIMAL)
        # Oxigraph finds no product of zero and a fraction, or of two zeros.
        fails = f"({factor} = 0 AND ({scaled} % {ONE} != 0 OR {scaled} = 0))"
        sql = f"CASE WHEN {fails} THEN {GIVE_UP} ELSE {scaled} * {factor} END"
        return computed(Kind.DECIMAL, sql, is_optional=is_optional, is_whole=len(whole) == 2)
    raise UnsupportedError("this product or quotient of fractions")


def equal(rows: Relation, one: Value, other: Value) -> str:
    """Gives SQL for SPARQL's `=`, which compares numbers by value and other terms by identity."""
    kinds = one.kinds | other.kinds
    if kinds & FRACTIONS and kinds <= NUMERIC:
        return _compare_numbers(rows, "=", one, other)
    # Oxigraph keeps a value in one spelling, so otherwise equal values are the same term.
    if kinds & (OPAQUE | FRACTIONS) and not (one.kinds <= NODES or other.kinds <= NODES):
        raise UnsupportedError("equality of literals of several datatypes")
    return rows.same(one, other)


def compared(rows: Relation, operator: str, one: Value, other: Value) -> str:
    """Gives SQL for `<`, `>`, `<=` or `>=`, which is NULL if the two cannot be compared."""
    kinds, common = one.kinds | other.kinds, one.kinds & other.kinds
    if kinds & OPAQUE or not common <= ORDERED.keys() | FRACTIONS:
        raise UnsupportedError("a comparison of these kinds of term")
    if kinds & FRACTIONS:
        return _compare_numbers(rows, operator, one, other)
    tests = [
        f" {operator} ".join(
            restricted(rows, operand, frozenset({kind}), ORDERED[kind]) for operand in (one, other)
        )
        for kind in sorted(common)
    ]
    if not tests:
        return "NULL::BOOLEAN"
    return f"({tests[0]})" if len(tests) == 1 else f"coalesce({', '.join(tests)})"


def _compare_numbers(rows: Relation, operator: str, left: Value, right: Value) -> str:
    one, other = numeric(rows, left), numeric(rows, right)
    kind = _promoted(one, other)
    return f"({as_kind(one, kind)} {operator} {as_kind(other, kind)})"


def truth(rows: Relation, value: Value) -> str:
    """Gives the effective boolean value."""
    if "test" in value.columns:
        return value.columns["test"]
    number = restricted(rows, value, NUMERIC | {Kind.BOOLEAN}, "number")
    return f"coalesce({number} != 0, {restricted(rows, value, STRINGS, 'text')} != '')"


def order_keys(rows: Relation, value: Value) -> list[str]:
    """Gives SQL for ORDER BY. SPARQL leaves the order of a number and a string open."""
    if not (value.kinds & STRINGS and Kind.INTEGER in value.kinds):
        return sort_keys(rows, value)
    kind, keys = rows.facet(value, "kind"), [rows.facet(value, "number")]
    is_number = f"{kind} IN ({Kind.INTEGER}, {Kind.OTHER})"
    keys = [detours.rank(rows, value, is_number), *keys] if Kind.OTHER in value.kinds else keys
    family = f"CASE WHEN {is_number} THEN {Kind.INTEGER} ELSE {kind} END"
    tag = [rows.facet(value, "tag")] if Kind.TAGGED in value.kinds else []
    return [family, *keys, rows.facet(value, "text"), *tag]


def sort_keys(rows: Relation, value: Value) -> list[str]:
    """Gives SQL that orders values as Oxigraph does, if NULL comes first."""
    literals = value.kinds - {Kind.IRI}
    is_number = value.only in BY_NUMBER
    if not (is_number or literals <= STRINGS):
        return [detours.rank(rows, value)]
    if is_number:
        return [rows.facet(value, "number")]
    keys = [rows.facet(value, "text")] if value.kinds else []
    if literals and Kind.IRI in value.kinds:
        keys.insert(0, f"({rows.facet(value, 'kind')} != {Kind.IRI})")
    if Kind.TAGGED in literals:
        keys += [f"({rows.facet(value, 'kind')} = {Kind.STRING})", rows.facet(value, "tag")]
    return keys
