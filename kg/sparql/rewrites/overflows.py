"""Guards the expressions for which Oxigraph gives no value, and no error, at a limit of its own."""

import re

from msgspec.structs import replace
from pyoxigraph import QuerySolutions, Store

from kg.errors import QueryError
from kg.sparql.syntax.tree import Bind, Call, Expression, Query, mapped, walk
from kg.vocabulary import in_full

DECIMAL, DOUBLE = in_full("xsd:decimal"), in_full("xsd:double")
FRACTION = re.compile(r"[+-]?\d*\.\d+")
REPEATED = re.compile(r"""["'].*\{\d+(?:,\d*)?\}.*["']""")


def guarded(query: Query) -> Query:
    binds = (each for each in walk(query.select) if isinstance(each, Bind))
    quotients = {each.variable for each in binds if _divides(each.value, set())}

    def change(part: object) -> object:
        if not isinstance(part, Call) or len(part.arguments) < 2:
            return part
        if part.name in ("REGEX", "REPLACE"):
            _check_size(part.arguments[1])
        long = [_divides(each, quotients) for each in part.arguments]
        written = [isinstance(each, str) and FRACTION.fullmatch(each) for each in part.arguments]
        if part.name == "*" and any(long) and all(map(max, long, map(bool, written))):
            # A quotient uses all 18 places of a decimal, so its product with a fraction overflows.
            doubles = tuple(Call(DOUBLE, (Call("+", (each,)),)) for each in part.arguments)
            return Call("COALESCE", (part, Call(DECIMAL, (Call("*", doubles),))))
        return part

    return replace(query, select=mapped(query.select, change))


def _divides(value: Expression, quotients: set[str]) -> bool:
    parts = walk(value, into_patterns=False)
    return any(p.name in ("/", "AVG") if isinstance(p, Call) else p in quotients for p in parts)


def _check_size(pattern: Expression) -> None:
    if isinstance(pattern, str) and REPEATED.fullmatch(pattern):
        probe = Store().query(f'SELECT (REGEX("", {pattern}) AS ?matches) {{}}')
        if isinstance(probe, QuerySolutions) and next(probe)[0] is None:
            advice = "repeat fewer times, or use + or *"
            raise QueryError(f"the regular expression {pattern} is wrong or too large; {advice}")
