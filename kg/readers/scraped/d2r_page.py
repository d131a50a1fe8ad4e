"""The text of a D2R Server page: one property and one value on each line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.clean.identifiers import clean_url
from kg.readers.rdf import swrc
from kg.readers.rdf.triples import Triples
from kg.readers.source import Item, Source
from kg.vocabulary import PREFIXES

PROPERTY = r"(?:dc|dcterms|foaf|swrc|rdfs?|owl):\w+"
START = rf"Property\s{{0,9}}Value\s|{PROPERTY}[ \t]+(?:<[^>\n]*+>|[^\n]*\(xsd:\w+\))[ \t]*(?:\n|$)"
# A copied page ends with this class and no line break, so the next may follow on the same line.
LAST_CLASS = "foaf:Document"
ROW = re.compile(
    rf"(?:^|(?<={LAST_CLASS}))[ \t]*+"
    rf"(?:Property\s{{0,9}}Value|({PROPERTY})\s{{1,9}}+({LAST_CLASS}|\S[^\n]*+))",
    re.MULTILINE,
)
DATATYPE = re.compile(r"\(xsd:\w+\)$")


class Row(NamedTuple):
    position: int
    name: str
    value: str


def read(source: Source) -> Iterator[Item]:
    for rows in _pages(source.text):
        page = BlankNode()
        graph = Triples.of(Triple(page, _node(name), _term(value)) for _, name, value in rows)
        if graph.types(page).isdisjoint({"foaf:Agent", "foaf:Person", *swrc.NOT_DOCUMENTS}):
            yield swrc.record(graph, page, source.line_at(rows[0].position))


def _pages(text: str) -> Iterator[list[Row]]:
    """Gives each page's rows. Under a heading they are one page, unless they have two titles."""
    sections: list[list[Row]] = [[]]
    for match in ROW.finditer(text):
        if match[1]:
            sections[-1].append(Row(match.start(), match[1], match[2].strip()))
        else:
            sections.append([])
    for at, rows in enumerate(sections):
        is_one_page = at and len({row.value for row in rows if row.name == "dc:title"}) < 2
        yield from filter(None, [rows] if is_one_page else _unheaded_pages(rows))


def _unheaded_pages(all_rows: list[Row]) -> Iterator[list[Row]]:
    """Splits rows that have no headings into pages, wherever an earlier property returns."""
    rows, seen = list[Row](), set[str]()
    for row in all_rows:
        if row.name in seen and row.name != rows[-1].name:
            end = _end_of_page(rows, row.name)
            yield rows[:end]
            rows = rows[end:]
            seen = {kept.name for kept in rows}
        rows.append(row)
        seen.add(row.name)
    yield rows


def _end_of_page(rows: list[Row], returning: str) -> int:
    """Gives the number of rows that belong to the page before the one with this property.

    D2R sorts a page by the properties' local names, so the next begins where that order restarts.
    """
    names = [name.partition(":")[2].lower() for name in (*(row.name for row in rows), returning)]
    restarts = [index for index in range(1, len(names)) if names[index] < names[index - 1]]
    return restarts[0] if len(restarts) == 1 else len(rows)


def _node(name: str) -> NamedNode:
    """Gives the IRI for a prefixed name such as "dc:title"."""
    prefix, _, local = name.partition(":")
    return NamedNode(PREFIXES[prefix] + re.sub(r"[^a-zA-Z0-9]", "_", local))


def _term(value: str) -> NamedNode | Literal:
    """Gives the RDF term for a value as the page shows it: a prefixed name, a URL or a literal."""
    if re.fullmatch(PROPERTY, value):
        return _node(value)
    if value.startswith("<") and value.endswith(">") and (url := clean_url(value[1:-1])):
        return NamedNode(url)
    return Literal(DATATYPE.sub("", value).strip())
