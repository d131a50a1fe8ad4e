"""An answer as Python values."""

import json
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, cast

from kg.errors import Error
from kg.sparql.formats import SOLUTIONS
from kg.sparql.messages import Step
from kg.vocabulary import PREFIXES

Row = dict[str, Any]
XSD = PREFIXES["xsd"]
MAX_EMPTY = 2000  # The bytes that an empty answer's head and prefixes may take.
CONVERSIONS = {
    **{XSD + name: int for name in ("integer", "int", "long", "gYear")},
    **{XSD + name: float for name in ("decimal", "double", "float")},
    XSD + "boolean": lambda text: text in ("true", "1"),
}


class Iri(str):
    """An IRI in a row. Its type tells it from a literal with the same text."""


class Result:
    """A query's answer, serialised in `body`. One in JSON also gives its rows, as dicts."""

    def __init__(
        self, body: bytes, media_type: str, engine: str = "", steps: Sequence[Step] = ()
    ) -> None:
        self.body, self.media_type = body, media_type
        self.engine = engine  # Which one answered, and why, in words.
        self.steps = steps

    @cached_property
    def _data(self) -> dict[str, Any]:
        if self.media_type != SOLUTIONS["json"]:
            raise Error(f"a result in {self.media_type} has no rows; use its body")
        return cast(dict[str, Any], json.loads(self.body))

    @property
    def columns(self) -> list[str]:
        return list(self._data["head"].get("vars", ()))

    @property
    def boolean(self) -> bool | None:
        """The answer to an ASK; None for other queries."""
        return self._data.get("boolean")

    def __iter__(self) -> Iterator[Row]:
        columns = self.columns
        for binding in self._bindings:
            yield {name: _value(binding[name]) if name in binding else None for name in columns}

    def cells(self) -> Iterator[list[object]]:
        """Yields each row's values for a spreadsheet, with numbers as exact decimals."""
        columns = self.columns
        for binding in self._bindings:
            yield [_cell(binding[name]) if name in binding else None for name in columns]

    def __len__(self) -> int:
        return len(self._bindings)

    def __bool__(self) -> bool:
        is_json = self.media_type == SOLUTIONS["json"]
        return bool(self.boolean or self._bindings) if is_json else bool(self.body)

    @property
    def is_empty(self) -> bool:
        """Whether it has no row and no triple, or is "false", or only a count of nothing."""
        if len(self.body) > MAX_EMPTY:
            return False
        if self.media_type == SOLUTIONS["json"]:
            values = (value for row in self for value in row.values())
            return not self.boolean and len(self) < 2 and all(value == 0 for value in values)
        if self.media_type == SOLUTIONS["csv"]:
            return self.body.strip() != b"true" and self.body.splitlines()[1:] in ([], [b"0"])
        from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results

        if self.media_type in SOLUTIONS.values():
            body_format = QueryResultsFormat.from_media_type(self.media_type)
            parsed = parse_query_results(self.body, body_format)
            as_json = parsed.serialize(format=QueryResultsFormat.JSON) or b""
            return Result(as_json, SOLUTIONS["json"]).is_empty
        return not any(parse(self.body, RdfFormat.from_media_type(self.media_type), lenient=True))

    @property
    def _bindings(self) -> list[dict[str, Any]]:
        return list(self._data.get("results", {}).get("bindings", ()))


def first_rows(result: Result, count: int, format_name: str) -> Result:
    """Gives the first rows of a result in JSON, as a result in another format."""
    from pyoxigraph import QueryResultsFormat, parse_query_results

    body = json.dumps(result._data | {"results": {"bindings": result._bindings[:count]}})
    wanted = QueryResultsFormat.from_media_type(SOLUTIONS[format_name])
    data = parse_query_results(body, QueryResultsFormat.JSON).serialize(format=wanted)
    return Result(data or b"", SOLUTIONS[format_name])


def _cell(term: dict[str, Any]) -> object:
    """Converts a term of a JSON result for a spreadsheet: numbers exactly, booleans as written."""
    value = _value(term)
    if isinstance(value, bool):
        return term["value"]
    return Decimal(term["value"]) if isinstance(value, int | float) else value


def _value(term: dict[str, Any]) -> object:
    """Converts a term of a JSON result to a Python value. A malformed literal stays text."""
    text = term["value"]
    if term["type"] == "uri":
        return Iri(text)
    if term["type"] == "bnode":
        return f"_:{text}"
    try:
        return CONVERSIONS.get(term.get("datatype", ""), str)(text)
    except ValueError:
        return text
