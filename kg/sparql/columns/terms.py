"""RDF terms as the columns hold them: an id, and the facets that expressions need."""

import mmap
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, cast

from pyoxigraph import BlankNode, Literal, NamedNode, QuerySolutions, Store

from kg.vocabulary import PREFIXES

XSD = PREFIXES["xsd"]


class Kind(IntEnum):
    BLANK = 0
    IRI = 1
    STRING = 2
    TAGGED = 3  # A string with a language.
    INTEGER = 4
    YEAR = 5
    BOOLEAN = 6
    OTHER = 7  # Any other literal in the graph. Only its identity and its text are used.
    BEYOND = 8  # A term of RDF 1.2. Only its identity is used.
    DECIMAL = 9  # These two are only ever computed.
    DOUBLE = 10


DATATYPES = {
    Kind.STRING: XSD + "string",
    Kind.TAGGED: PREFIXES["rdf"] + "langString",
    Kind.INTEGER: XSD + "integer",
    Kind.YEAR: XSD + "gYear",
    Kind.BOOLEAN: XSD + "boolean",
    Kind.DECIMAL: XSD + "decimal",
    Kind.DOUBLE: XSD + "double",
}
NUMBERS = {Kind.INTEGER: re.compile("-?[0-9]{1,18}"), Kind.YEAR: re.compile("[1-9][0-9]{3}")}


class Term(NamedTuple):
    written: str  # In N-Triples, exactly as Oxigraph gives it back.
    kind: Kind
    text: str | None = None
    number: float | None = None
    tag: str = ""  # The language, or the datatype of an OTHER.


def described(written: Sequence[str]) -> Iterator[Term]:
    """Gives each written term as Oxigraph normalises it, so that "01"^^xsd:int becomes 1."""
    rows = " ".join(f"({at} {term})" for at, term in enumerate(written))
    query = f"SELECT ?term {{ VALUES (?at ?term) {{ {rows} }} }} ORDER BY ?at"
    return (describe(row[0]) for row in cast(QuerySolutions, Store().query(query)))


def describe(term: object) -> Term:
    """Gives the kind and the facets of one of Oxigraph's terms."""
    if isinstance(term, NamedNode):
        return Term(str(term), Kind.IRI, term.value)
    if isinstance(term, BlankNode):
        return Term(str(term), Kind.BLANK)
    if not isinstance(term, Literal):
        return Term(f"<<( {term} )>>", Kind.BEYOND)
    written, text, datatype = str(term), term.value, term.datatype.value
    if term.language:
        kind = Kind.BEYOND if term.direction else Kind.TAGGED
        return Term(written, kind, text, tag=term.language)
    if datatype == DATATYPES[Kind.STRING]:
        return Term(written, Kind.STRING, text)
    if datatype == DATATYPES[Kind.BOOLEAN] and text in ("true", "false"):
        return Term(written, Kind.BOOLEAN, text, int(text == "true"))
    for kind, pattern in NUMBERS.items():
        if datatype == DATATYPES[kind] and pattern.fullmatch(text):
            return Term(written, kind, text, int(text))
    return Term(written, Kind.OTHER, text, tag=datatype)


class Dictionary:
    """Terms by id, and ids by term, straight from files that need no loading.

    `terms` has those of the last full build in order, a line each, and `offsets` their positions.
    `added` has those of later changes, which get the next ids.
    """

    def __init__(self, folder: Path) -> None:
        self._lines = _mapped(folder / "terms")
        self._offsets = memoryview(_mapped(folder / "offsets")).cast("Q")
        self._sorted_count = len(self._offsets) - 1
        self._added = (folder / "added").read_bytes().split(b"\n")[:-1]
        self._added_ids = {term: id for id, term in enumerate(self._added, self._sorted_count)}
        self.stored = len(self)  # Terms from this id on are those of a delta.

    def __len__(self) -> int:
        return self._sorted_count + len(self._added)

    def __getitem__(self, id: int) -> bytes:
        if id >= self._sorted_count:
            return self._added[id - self._sorted_count]
        return self._lines[self._offsets[id] : self._offsets[id + 1] - 1]

    def id_of(self, written: str) -> int | None:
        term = written.encode()
        at = bisect_left(self, term, hi=self._sorted_count)
        return at if at < self._sorted_count and self[at] == term else self._added_ids.get(term)

    def add(self, written: str) -> int:
        """Gives a term's id, which is the next one if the term is new."""
        if (id := self.id_of(written)) is None:
            id = self._added_ids[written.encode()] = len(self)
            self._added.append(written.encode())
        return id

    def save_added(self, folder: Path) -> None:
        (folder / "added").write_bytes(b"".join(term + b"\n" for term in self._added))


def _mapped(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
