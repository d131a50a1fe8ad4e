"""A canned query's parameters, and their values as RDF terms."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from kg.clean.text import excerpt
from kg.errors import QueryError
from kg.sparql.syntax.scanner import Node
from kg.vocabulary import PREFIXES

VARIABLE = re.compile(r"[?$](__?)([a-zA-Z][a-zA-Z0-9]*)(?:_(\w+))?")
IRI = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:[^<>\"{}|^`\\\x00-\x20]*")
DECIMAL = r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?", "a number"
DATATYPES = {
    "integer": (r"[+-]?[0-9]{1,18}", "a whole number"),
    "decimal": DECIMAL,
    "double": DECIMAL,
    "boolean": ("true|false", "true or false"),
    "gYear": ("[0-9]{4}", "a year of four digits"),
    "date": ("[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])", "a date such as 2024-12-31"),
}
MAX_VALUES = 1000


class Parameter(NamedTuple):
    name: str
    type: str  # "iri", "literal", a language tag after "@", or the name of an XSD datatype.
    is_required: bool
    is_list: bool = False
    default: tuple[str, ...] = ()

    @property
    def is_needed(self) -> bool:
        """Whether the caller must give a value, since there is no default."""
        return self.is_required and not self.default

    def terms(self, values: Sequence[str]) -> list[str]:
        """Gives the values as SPARQL terms. Empty ones, which forms send, are left out."""
        values = [value for value in values if value] or self.default
        if not values and self.is_required:
            raise QueryError(f"the parameter '{self.name}' is required")
        if len(values) > (MAX_VALUES if self.is_list else 1):
            most = f"{MAX_VALUES} values" if self.is_list else "1 value"
            raise QueryError(f"the parameter '{self.name}' takes at most {most}")
        return [self._term(value) for value in values]

    def _term(self, value: str) -> str:
        """Writes a value as a SPARQL term of the parameter's type, or refuses a wrong one."""
        if self.type == "iri":
            if not is_iri(value):
                raise self._wrong(value, "an IRI")
            return f"<{value}>"
        literal = json.dumps(value, ensure_ascii=False)  # JSON's escapes are all SPARQL's too.
        if self.type == "literal":
            return literal
        if self.type.startswith("@"):
            return literal + self.type
        pattern, wanted = DATATYPES.get(self.type, ("(?s).*", ""))
        if not re.fullmatch(pattern, value := value.strip()):
            raise self._wrong(value, wanted)
        if self.type == "integer" and value.isdecimal():
            return value
        return f"{json.dumps(value, ensure_ascii=False)}^^<{PREFIXES['xsd']}{self.type}>"

    def _wrong(self, value: str, wanted: str) -> QueryError:
        return QueryError(f"the parameter '{self.name}' must be {wanted}, not {excerpt(value)}")


def is_iri(value: str) -> bool:
    from pyoxigraph import NamedNode

    try:
        return bool(IRI.fullmatch(value) and NamedNode(value))
    except ValueError:
        return False


def parameter_in(node: Node) -> Parameter | None:
    """Gives the parameter that a variable such as `?_year_integer` stands for, if any."""
    if node.kind != "var" or not (match := VARIABLE.fullmatch(node.text)):
        return None
    underscores, name, suffix = match[1], match[2], match[3] or "literal"
    if re.fullmatch("[a-z]{2}", suffix):
        suffix = f"@{suffix}"
    elif not re.fullmatch(r"iri|literal|integer|decimal|boolean|xsd_[a-zA-Z]+", suffix):
        raise QueryError(f"{node.text} has an unknown type; names of parameters are in camelCase")
    return Parameter(name, suffix.removeprefix("xsd_"), is_required=underscores == "_")
