"""The text of a D2R Server page: one property and one value on each line."""

import re
from collections.abc import Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.clean.identifiers import clean_url
from kg.readers.rdf import swrc
from kg.readers.rdf.triples import Triples
from kg.readers.source import Item, Source
from kg.vocabulary import PREFIXES

PROPERTY = r"(?:dc|dcterms|foaf|swrc|rdfs?|owl):\w+"
START = rf"Property\s{{0,9}}Value\s|{PROPERTY}[ \t]+(?:<[^>\n]*+>|[^\n]*\(xsd:\w+\))[ \t]*(?:\n|$)"
ROW = re.compile(rf"^[ \t]*+(?:Property\s{{0,9}}Value|({PROPERTY})\s{{1,9}}+(\S[^\n]*+))", re.M)
DATATYPE = re.compile(r"\(xsd:\w+\)$")


def read(source: Source) -> Iterator[Item]:
    for position, rows in _pages(source.text):
        page = BlankNode()
        graph = Triples.of(Triple(page, _node(name), _term(value)) for name, value in rows)
        if graph.types(page).isdisjoint({"foaf:Agent", "foaf:Person", *swrc.NOT_DOCUMENTS}):
            yield swrc.record(graph, page, source.line_at(position))


def _pages(text: str) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """Each page's position and rows. A property that returns after others starts a new page."""
    start, seen = 0, set[str]()
    rows: list[tuple[str, str]] = []
    for row in ROW.finditer(text):
        if rows and (not row[1] or (row[1] in seen and row[1] != rows[-1][0])):
            yield start, rows
            rows, seen = [], set()
        if row[1]:
            start = start if rows else row.start()
            rows.append((row[1], row[2].strip()))
            seen.add(row[1])
    if rows:
        yield start, rows


def _node(name: str) -> NamedNode:
    prefix, _, local = name.partition(":")
    return NamedNode(PREFIXES[prefix] + re.sub(r"[^a-zA-Z0-9]", "_", local))


def _term(value: str) -> NamedNode | Literal:
    if re.fullmatch(PROPERTY, value):
        return _node(value)
    if value.startswith("<") and value.endswith(">") and (url := clean_url(value[1:-1])):
        return NamedNode(url)
    return Literal(DATATYPE.sub("", value).strip())
