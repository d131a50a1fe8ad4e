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
INTEGER_CASTS = set(map(in_full, ("xsd:int", "xsd:long")))  # Oxigraph has no such casts.
ON_NUMBERS = {
    *("+", "-", "*", "/", "SUM", "AVG", "FLOOR", "CEIL", "ROUND", "ABS"),
    *(INTEGER, *INTEGER_CASTS, *map(in_full, ("xsd:decimal", "xsd:double", "xsd:float"))),
}
ON_TEXTS = {
    *("CONCAT", "CONTAINS", "ENCODE_FOR_URI", "LCASE", "UCASE", "REGEX", "REPLACE", "SUBSTR"),
    *("STRAFTER", "STRBEFORE", "STRDT", "STRENDS", "STRLANG", "STRLEN", "STRSTARTS"),
    *("MD5", "SHA1", "SHA256", "SHA384", "SHA512"),
}
NEW_YEAR = {in_full("xsd:date"): '"-01-01"', in_full("xsd:dateTime"): '"-01-01T00:00:00"'}
PLAIN_YEAR = re.compile(rf"""(["']?)(\d{{4}})\1(?:\^\^(?:{INTEGER}|{STRING}))?""")
Conversion = Callable[[Expression], Expression]


def _may_produce_year(value: Expression, _: Possible) -> bool:
    """Tells whether a call, a property or a constant may give an xsd:gYear."""
    if isinstance(value, Call):
        return value.name in (YEAR, "STRDT")
    return value in YEARS or str(value).endswith(f"^^{YEAR}")


def with_years_converted(query: Query) -> Query:
    """Converts each operand that may be a year to the number or text that its operator needs."""
    may_be_year = Possible(query, _may_produce_year)

    def converted(value: Expression, conversion: Conversion) -> Expression:
        """Gives an expression that applies the conversion if the value turns out to be a year."""
        if not may_be_year(value):
            return value
        if isinstance(value, Call) and value.name in ("IF", "COALESCE"):
            condition = value.arguments[:1] if value.name == "IF" else ()
            options = value.arguments[len(condition) :]
            converted_options = (converted(option, conversion) for option in options)
            return replace(value, arguments=(*condition, *converted_options))
        return if_year(value, conversion(value))

    def compared(operator: str, one: Expression, other: Expression) -> Call:
        """Gives the comparison, with a year on either side converted to the other side's type."""
        pairs = (one, other), (other, one)
        return Call(
            operator,
            tuple(
                converted(side, conversion)
                if (conversion := _conversion_to_match(opposite))
                else side
                for side, opposite in pairs
            ),
        )

    def with_arguments_converted(part: object) -> object:
        """Converts the years among a call's arguments, and returns any other part unchanged."""
        if not isinstance(part, Call):
            return part
        call = replace(part, name=INTEGER) if part.name in INTEGER_CASTS else part
        if not any(map(may_be_year, call.arguments)):
            return call
        first, *others = call.arguments
        if call.name in COMPARISONS:
            return compared(call.name, first, others[0])
        if call.name == "IN" and any(map(_conversion_to_match, others)):
            needed = set(map(_conversion_to_match, others))
            if len(needed) == 1 and (common := needed.pop()) and not any(map(may_be_year, others)):
                return Call("IN", (converted(first, common), *others))
            tests = tuple(compared("=", first, option) for option in others)
            return Call("||", tests) if tests[1:] else tests[0]
        conversions = (_conversion_for_argument(call.name, at) for at in range(len(call.arguments)))
        pairs = zip(call.arguments, conversions, strict=True)
        return replace(
            call,
            arguments=tuple(
                converted(argument, conversion) if conversion else argument
                for argument, conversion in pairs
            ),
        )

    return replace(query, select=mapped(query.select, with_arguments_converted, (Triples,)))


def _conversion_for_argument(function: str, position: int) -> Conversion | None:
    """Gives the conversion that a year needs as this argument of a function, or None if none."""
    if function in ON_NUMBERS or (function == "SUBSTR" and position):
        return as_number
    if function in NEW_YEAR:
        return lambda year: Call("CONCAT", (as_text(year), NEW_YEAR[function]))
    return as_text if function in ON_TEXTS else None


def _conversion_to_match(other: Expression) -> Conversion | None:
    """Gives the conversion that makes a year comparable with `other`, or None for an IRI.

    If the type of `other` is not evident from the query, the conversion tests it at run time.
    """
    if isinstance(other, str) and not is_variable(other):
        if other[0] == "<":
            return None
        return as_text if other[-1] in "\"'" or other.endswith(STRING) else as_number
    if isinstance(other, Call) and other.name in {*ON_NUMBERS, "YEAR", "COUNT", "STRLEN"}:
        return as_number
    return lambda year: Call("IF", (has_type(other, STRING), as_text(year), as_number(year)))


def check_patterns(query: Query, holds: Holds) -> None:
    """Refuses a pattern that finds nothing only because it writes a year as a number or a text."""

    def check(part: object) -> object:
        for triple in (triple for group in _groups_in(part) for triple in _year_patterns(group)):
            if match := PLAIN_YEAR.fullmatch(triple.value):
                meant = replace(triple, value=f'"{match[2]}"^^{YEAR}')
                if holds(meant) and not holds(triple):
                    name = shorten(str(triple.predicate)[1:-1])
                    advice = f'write "{match[2]}"^^xsd:gYear, or use kg:year {match[2]}'
                    raise QueryError(f"{triple.value} is never a value of {name}; {advice}")
        return part

    mapped(query.select, check, (Graph,))


def _groups_in(part: object) -> tuple[tuple[Element, ...], ...]:
    """Gives the groups directly inside a part. A SELECT's final VALUES belongs to its group."""
    if isinstance(part, Nested):
        return (part.group,)
    if isinstance(part, Union):
        return part.groups
    if isinstance(part, Select):
        return ((*part.where, *filter(None, [part.values])),)
    return ()


def _year_patterns(group: tuple[Element, ...]) -> Iterator[Triple]:
    """Yields a group's triples whose property, or the last step of whose path, gives a year.

    If the triple's value is a variable that VALUES binds, the first row's value takes its place.
    """
    tables = (element for element in group if isinstance(element, Values) and element.rows)
    given = {name: cell for t in tables for name, cell in zip(t.variables, t.rows[0], strict=False)}
    for triple in (t for element in group if isinstance(element, Triples) for t in element.triples):
        last = [triple, *path_steps(triple, lambda: "?before")][-1]
        if last.predicate in PROPERTIES:
            yield replace(last, value=given.get(last.value, last.value))
