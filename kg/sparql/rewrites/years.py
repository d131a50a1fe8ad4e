"""Lets an xsd:gYear be used as a number or a text, where SPARQL has an error for it.

An operand is converted only if its value turns out to be a year, so no other value is affected.
"""

import re
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from kg.errors import QueryError
from kg.sparql.rewrites.datatypes import YEARS, Possible
from kg.sparql.rewrites.editing import Holds
from kg.sparql.syntax.parser import COMPARISONS
from kg.sparql.syntax.tree import (
    Call,
    Element,
    Expression,
    Graph,
    Nested,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    Values,
    is_variable,
    mapped,
    path_steps,
)
from kg.sparql.syntax.years import YEAR, as_number, as_text, has_type, if_year
from kg.vocabulary import in_full, shorten

PROPERTIES = YEARS | {in_full("dcterms:issued")}
INTEGER, STRING = in_full("xsd:integer"), in_full("xsd:string")
WHOLE = set(map(in_full, ("xsd:int", "xsd:long")))  # Oxigraph has no such casts.
ON_NUMBERS = {
    *("+", "-", "*", "/", "SUM", "AVG", "FLOOR", "CEIL", "ROUND", "ABS"),
    *(INTEGER, *WHOLE, *map(in_full, ("xsd:decimal", "xsd:double", "xsd:float"))),
}
ON_TEXTS = {
    *("CONCAT", "CONTAINS", "ENCODE_FOR_URI", "LCASE", "UCASE", "REGEX", "REPLACE", "SUBSTR"),
    *("STRAFTER", "STRBEFORE", "STRDT", "STRENDS", "STRLANG", "STRLEN", "STRSTARTS"),
    *("MD5", "SHA1", "SHA256", "SHA384", "SHA512"),
}
NEW_YEAR = {in_full("xsd:date"): '"-01-01"', in_full("xsd:dateTime"): '"-01-01T00:00:00"'}
PLAIN_YEAR = re.compile(rf"""(["']?)(\d{{4}})\1(?:\^\^(?:{INTEGER}|{STRING}))?""")
Conversion = Callable[[Expression], Expression]


def _is_made(value: Expression, _: Possible) -> bool:
    if isinstance(value, Call):
        return value.name in (YEAR, "STRDT")
    return value in YEARS or str(value).endswith(f"^^{YEAR}")


def with_years_converted(query: Query) -> Query:
    may_be_year = Possible(query, _is_made)

    def converted(value: Expression, conversion: Conversion) -> Expression:
        if not may_be_year(value):
            return value
        if isinstance(value, Call) and value.name in ("IF", "COALESCE"):
            fixed = value.arguments[: value.name == "IF"]
            options = (converted(option, conversion) for option in value.arguments[len(fixed) :])
            return replace(value, arguments=(*fixed, *options))
        return if_year(value, conversion(value))

    def compared(operator: str, one: Expression, other: Expression) -> Call:
        pairs = (one, other), (other, one)
        return Call(
            operator, tuple(converted(a, like) if (like := _like(b)) else a for a, b in pairs)
        )

    def change(part: object) -> object:
        if not isinstance(part, Call):
            return part
        call = replace(part, name=INTEGER) if part.name in WHOLE else part
        if not any(map(may_be_year, call.arguments)):
            return call
        first, *others = call.arguments
        if call.name in COMPARISONS:
            return compared(call.name, first, others[0])
        if call.name == "IN" and any(map(_like, others)):
            likes = set(map(_like, others))
            if len(likes) == 1 and (like := likes.pop()) and not any(map(may_be_year, others)):
                return Call("IN", (converted(first, like), *others))
            tests = tuple(compared("=", first, option) for option in others)
            return Call("||", tests) if tests[1:] else tests[0]
        conversions = (_conversion(call.name, at) for at in range(len(call.arguments)))
        pairs = zip(call.arguments, conversions, strict=True)
        return replace(call, arguments=tuple(converted(a, to) if to else a for a, to in pairs))

    return replace(query, select=mapped(query.select, change, (Triples,)))


def _conversion(function: str, position: int) -> Conversion | None:
    if function in ON_NUMBERS or (function == "SUBSTR" and position):
        return as_number
    if function in NEW_YEAR:
        return lambda year: Call("CONCAT", (as_text(year), NEW_YEAR[function]))
    return as_text if function in ON_TEXTS else None


def _like(other: Expression) -> Conversion | None:
    """Gives the conversion that lets a year be compared with something, if that may need one."""
    if isinstance(other, str) and not is_variable(other):
        if other[0] == "<":
            return None
        return as_text if other[-1] in "\"'" or other.endswith(STRING) else as_number
    if isinstance(other, Call) and other.name in {*ON_NUMBERS, "YEAR", "COUNT", "STRLEN"}:
        return as_number
    return lambda year: Call("IF", (has_type(other, STRING), as_text(year), as_number(year)))


def check_patterns(query: Query, holds: Holds) -> None:
    """Refuses a pattern that finds nothing only because it has a year as a number or a text."""

    def check(part: object) -> object:
        groups = (
            (part.group,) if isinstance(part, Nested)
            else part.groups if isinstance(part, Union)
            else ((*part.where, *filter(None, [part.values])),) if isinstance(part, Select)
            else ()
        )  # fmt: skip
        for triple in (triple for group in groups for triple in _year_patterns(group)):
            if match := PLAIN_YEAR.fullmatch(triple.value):
                meant = replace(triple, value=f'"{match[2]}"^^{YEAR}')
                if holds(meant) and not holds(triple):
                    name = shorten(str(triple.predicate)[1:-1])
                    advice = f'write "{match[2]}"^^xsd:gYear, or use kg:year {match[2]}'
                    raise QueryError(f"{triple.value} is never a value of {name}; {advice}")
        return part

    mapped(query.select, check, (Graph,))


def _year_patterns(group: tuple[Element, ...]) -> Iterator[Triple]:
    """Yields a group's patterns for a year, also with the first value that its VALUES give."""
    tables = (element for element in group if isinstance(element, Values) and element.rows)
    given = {name: cell for t in tables for name, cell in zip(t.variables, t.rows[0], strict=False)}
    for triple in (t for element in group if isinstance(element, Triples) for t in element.triples):
        last = [triple, *path_steps(triple, lambda: "?before")][-1]
        if last.predicate in PROPERTIES:
            yield replace(last, value=given.get(last.value, last.value))
