"""Guards the expressions for which Oxigraph gives no value, and no error, at a limit of its own."""

import re

from msgspec.structs import replace
from pyoxigraph import QuerySolutions, Store

from kg.errors import QueryError
from kg.sparql.rewrites.datatypes import Possible
from kg.sparql.syntax.tree import Call, Expression, Query, Triples, mapped
from kg.vocabulary import in_full

DECIMAL, DOUBLE = in_full("xsd:decimal"), in_full("xsd:double")
FRACTION = re.compile(rf"[+-]?\d*\.\d*[1-9]\d*|.*\^\^{DECIMAL}")
COUNTED_REPETITION = re.compile(r"""["'].*\{\d+(?:,\d*)?\}.*["']""")


def guarded(query: Query) -> Query:
    """Makes products of decimals fall back on doubles, and refuses oversized regexes."""
    may_be_fraction = Possible(query, _may_produce_fraction)

    def guard(part: object) -> object:
        if not isinstance(part, Call) or len(part.arguments) < 2:
            return part
        if part.name in ("REGEX", "REPLACE"):
            _check_regex_size(part.arguments[1])
        if part.name == "*" and all(map(may_be_fraction, part.arguments)):
            # A decimal has 18 places, and a product that needs more overflows.
            doubles = tuple(Call(DOUBLE, (Call("+", (factor,)),)) for factor in part.arguments)
            return Call("COALESCE", (part, Call(DECIMAL, (Call("*", doubles),))))
        return part

    return replace(query, select=mapped(query.select, guard, (Triples,)))


def _may_produce_fraction(value: Expression, may_be_fraction: Possible) -> bool:
    """Tells whether a constant or a call may give a decimal that is not a whole number."""
    if not isinstance(value, Call):
        return bool(FRACTION.fullmatch(str(value)))
    keeps_fractions = value.name in ("+", "-", "*", "ABS", "SUM")
    return value.name in ("/", "AVG", DECIMAL, "STRDT") or (
        keeps_fractions and any(map(may_be_fraction, value.arguments))
    )


def _check_regex_size(pattern: Expression) -> None:
    """Refuses a regular expression with a count such as `{5000}` if Oxigraph cannot compile it.

    Oxigraph would report nothing, and the expression would just never match.
    """
    if isinstance(pattern, str) and COUNTED_REPETITION.fullmatch(pattern):
        probe = Store().query(f'SELECT (REGEX("", {pattern}) AS ?matches) {{}}')
        if isinstance(probe, QuerySolutions) and next(probe)[0] is None:
            advice = "repeat fewer times, or use + or *"
            raise QueryError(f"the regular expression {pattern} is wrong or too large; {advice}")
