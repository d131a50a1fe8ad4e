"""Has Oxigraph compute what DuckDB would get wrong: once for each distinct input, into a table."""

from collections.abc import Sequence
from decimal import Decimal
from math import isfinite
from typing import cast

from pyoxigraph import QuerySolutions, Store

from kg.sparql.columns.cells import cell, terms_in
from kg.sparql.columns.layout import FACETS
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import DATATYPES, Kind, Term, describe
from kg.sparql.columns.values import TYPES, UNBOUND, Value, own_facets
from kg.sparql.syntax.scanner import CHANGING
from kg.sparql.syntax.tree import Call, UnsupportedError, is_constant
from kg.sparql.syntax.writer import written_expression

NUMBER_TYPES = {Kind.DECIMAL: "HUGEINT", Kind.DOUBLE: "DOUBLE"}
MAX_INPUTS = 1_000_000  # More would pass a worker's memory limit.


def evaluated(rows: Relation, call: Call, arguments: Sequence[Value], where: str = "true") -> Value:
    """Gives a function's value from those of its arguments, in the rows that pass a test."""
    if call.name in CHANGING:
        raise UnsupportedError(f"the function {call.name}")
    inputs, terms = {}, list[str]()
    for at, (written, value) in enumerate(zip(call.arguments, arguments, strict=True)):
        if not (isinstance(written, str) and is_constant(written)):
            inputs[written := f"?v{at}"] = value
        terms.append(written)
    key, keys, table = _distinct(rows, inputs, where)
    expression = written_expression(Call(call.name, tuple(terms)))
    results = _ask(rows, f"SELECT ?at ({expression} AS ?result) {{ {table} }}")
    keyed_results = [(keys[int(at.value)], term) for at, term in results if term is not None]
    distinct = list({term for _, term in keyed_results})
    described = dict(zip(distinct, _as_fractions(list(map(describe, distinct))), strict=True))
    return _joined(rows, key, [(input_key, described[term]) for input_key, term in keyed_results])


def rank(rows: Relation, value: Value, where: str = "") -> str:
    """Gives SQL for a value's place in Oxigraph's order of terms.

    That order has cycles among unlike literals. They are refused, unless `where` picks the rows.
    """
    key, keys, table = _distinct(rows, {"?v": value}, where or value.is_bound)
    family = "IF(isNumeric(?v), 0, DATATYPE(?v))"
    families = f"SELECT DISTINCT ({family} AS ?family) {{ {table} FILTER(isLiteral(?v)) }}"
    if not where and len(list(_ask(rows, families))) > 1:
        raise UnsupportedError("ordering literals of several datatypes")
    ordered = enumerate(
        _ask(rows, f"SELECT ?at {{ {table} }} ORDER BY isLiteral(?v) ({family}) ?v")
    )
    places = [(keys[int(at.value)], Term("", Kind.INTEGER, number=n)) for n, (at,) in ordered]
    return rows.facet(_joined(rows, key, places), "number")


def _distinct(rows: Relation, inputs: dict[str, Value], where: str) -> tuple[str, list[int], str]:
    """Gives SQL for a key of the inputs, the keys that occur, and VALUES with their terms."""
    rows.keep_groups()
    cells = ", ".join(map(cell, inputs.values())) or "0"
    source = f"{rows.source} {'AND' if rows.conditions else 'WHERE'} {where}"
    sql = f"SELECT DISTINCT hash({cells}), {cells} {source} LIMIT {MAX_INPUTS}"
    distinct_rows = rows.names.run(sql).fetchall()
    keys, *columns = zip(*distinct_rows, strict=True) if distinct_rows else [()]
    if len(keys) == MAX_INPUTS or len(set(keys)) < len(keys):
        raise UnsupportedError("a function of so many values")
    terms = list(terms_in(columns, list(inputs.values()), rows.names, b"UNDEF")) or [()] * len(keys)
    table = b"\n".join(b"(%d %b)" % (at, b" ".join(row)) for at, row in enumerate(terms)).decode()
    return f"hash({cells})", list(keys), f"VALUES (?at {' '.join(inputs)}) {{ {table} }}"


def _ask(rows: Relation, query: str) -> QuerySolutions:
    """Runs a query on an empty Oxigraph store, which serves only to compute expressions."""
    try:
        return cast(QuerySolutions, Store().query(query, base_iri=rows.names.base))
    except SyntaxError:
        raise UnsupportedError("this function of a blank node") from None


def _as_fractions(terms: list[Term]) -> list[Term]:
    """Gives the terms as numbers that SQL can compute with, if all are decimals or all doubles."""
    datatypes, texts = {term.tag for term in terms}, [term.text or "" for term in terms]
    if datatypes == {DATATYPES[Kind.DECIMAL]}:
        exact = (Decimal(f"{text}e18") for text in texts)
        return [Term("", Kind.DECIMAL, number=int(scaled)) for scaled in exact]
    if datatypes == {DATATYPES[Kind.DOUBLE]} and all(map(_is_finite, texts)):
        return [Term("", Kind.DOUBLE, number=float(text)) for text in texts]
    return terms


def _is_finite(text: str) -> bool:
    return text.lstrip("-").replace(".", "", 1).isdecimal() and isfinite(float(text))


def _joined(rows: Relation, key: str, results: Sequence[tuple[int, Term]]) -> Value:
    """Joins a table of results to the rows, and gives its value."""
    keys, terms = zip(*results, strict=True) if results else ((), ())
    if not (kinds := frozenset(term.kind for term in terms)):
        return UNBOUND
    if kinds & {Kind.BLANK, Kind.BEYOND}:
        raise UnsupportedError("a computed term of this kind")
    types = TYPES | {"number": NUMBER_TYPES.get(max(kinds), TYPES["number"])}
    facets = [facet for facet in FACETS if facet in own_facets(kinds)]
    columns = ", ".join(["key UBIGINT", *(f"{facet} {types[facet]}" for facet in facets)])
    cells = ([getattr(term, facet) for term in terms] for facet in facets)
    table = rows.names.table(columns, list(zip(keys, *cells, strict=True)))
    rows.attach(f"LEFT JOIN {table} ON {table}.key = {key}")
    return Value(kinds, {facet: f"{table}.{facet}" for facet in facets})
