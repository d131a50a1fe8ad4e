"""Lets a year be used as a number. SPARQL takes that for an error, and an error for no value."""

import re

from msgspec.structs import replace

from kg.sparql.syntax.parser import COMPARISONS
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Expression,
    Query,
    Triple,
    Values,
    is_variable,
    mapped,
    walk,
)
from kg.vocabulary import in_full

TERMS = set(map(in_full, ("dblp:yearOfPublication", "dblp:yearOfEvent", "dcterms:issued")))
INTEGER, YEAR = in_full("xsd:integer"), in_full("xsd:gYear")
WHOLE = set(map(in_full, ("xsd:int", "xsd:long")))  # Oxigraph has no such casts.
CASTS = {INTEGER, *WHOLE, *map(in_full, ("xsd:decimal", "xsd:double", "xsd:float"))}
ARITHMETIC = {"+", "-", "*", "/", "SUM", "AVG", "FLOOR", "CEIL", "ROUND", "ABS"}
ON_TEXT = {"REGEX", "CONCAT", "GROUP_CONCAT", "SUBSTR", "STRSTARTS", "CONTAINS"}
NUMBER = re.compile(rf"""(["']?)(\d{{1,9}})\1(?:\^\^{INTEGER})?""")


def with_years_as_numbers(query: Query) -> Query:
    triples = (each for each in walk(query.select) if isinstance(each, Triple))
    years = {t.value for t in triples if _leads_to_year(t.predicate) and is_variable(t.value)}

    def is_year(value: Expression) -> bool:
        if isinstance(value, Call) and value.name in ("MIN", "MAX", "SAMPLE", "COALESCE"):
            return all(map(is_year, value.arguments))
        return value in years

    binds = [each for each in walk(query.select) if isinstance(each, Bind)]
    while aliases := {each.variable for each in binds if is_year(each.value)} - years:
        years |= aliases

    def change(part: object) -> object:
        if isinstance(part, Triple) and _leads_to_year(part.predicate):
            return replace(part, value=_as_year(part.value))
        if isinstance(part, Values) and not years.isdisjoint(part.variables):
            cells = (zip(part.variables, row, strict=False) for row in part.rows)
            return replace(
                part,
                rows=tuple(
                    tuple(_as_year(c) if v in years else c for v, c in row) for row in cells
                ),
            )
        if not (isinstance(part, Call) and any(map(is_year, part.arguments))):
            return part
        if part.name in CASTS:
            cast = INTEGER if part.name in WHOLE else part.name
            return Call(cast, (Call("STR", part.arguments[:1]),))
        if part.name in ON_TEXT:
            texts = (Call("STR", (each,)) if is_year(each) else each for each in part.arguments)
            return replace(part, arguments=tuple(texts))
        is_compared = part.name in (*COMPARISONS, "IN") and any(map(_is_number, part.arguments))
        if part.name in ARITHMETIC or is_compared:
            numbers = (
                Call(INTEGER, (Call("STR", (a,)),)) if is_year(a) else _unquoted(a)
                for a in part.arguments
            )
            return replace(part, arguments=tuple(numbers))
        return part

    return replace(query, select=mapped(query.select, change))


def _leads_to_year(path: Expression) -> bool:
    if isinstance(path, Call) and path.name in ("/", "|"):
        return all(map(_leads_to_year, path.arguments[-1:] if path.name == "/" else path.arguments))
    return path in TERMS


def _as_year(term: str) -> str:
    return f'"{int(number[2]):04}"^^{YEAR}' if (number := NUMBER.fullmatch(term)) else term


def _is_number(value: Expression) -> bool:
    if isinstance(value, Call):
        return value.name in ARITHMETIC | CASTS | {"YEAR"}
    return isinstance(value, str) and bool(NUMBER.fullmatch(value))


def _unquoted(value: Expression) -> Expression:
    return number[2] if isinstance(value, str) and (number := NUMBER.fullmatch(value)) else value
