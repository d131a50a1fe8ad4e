"""The table of formats. A new one is a row here, and a module whose `read` fills `Draft`s."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kg.readers.bibtex import records as bibtex
from kg.readers.json import records as json
from kg.readers.rdf import records as rdf
from kg.readers.scraped import d2r_page, stripped_triples
from kg.readers.source import Item, Source
from kg.readers.tables import delimited
from kg.readers.tagged import medline, ris
from kg.readers.xml import dblp


class Format(NamedTuple):
    start: str  # The pattern of a line on which the format begins. The first to match wins.
    read: Callable[[Source], Iterator[Item]]
    may_contain: tuple[str, ...] = ()  # Formats that its values may resemble without ending it.
    may_be_empty: bool = False  # Whether a file without records is no error.


IN_FIELDS = ("JSON", "D2R page")
IN_MARKUP = (*IN_FIELDS, "stripped N-Triples")
FORMATS = {
    "dblp XML": Format(dblp.START, dblp.read, (*IN_MARKUP, "RDF", "MEDLINE"), may_be_empty=True),
    "RDF": Format(rdf.START, rdf.read, IN_MARKUP),
    "RIS": Format(ris.START, ris.read, IN_FIELDS),
    "MEDLINE": Format(medline.START, medline.read, IN_FIELDS),
    "D2R page": Format(d2r_page.START, d2r_page.read),
    "stripped N-Triples": Format(stripped_triples.START, stripped_triples.read),
    "BibTeX": Format(bibtex.START, bibtex.read, may_be_empty=True),
    "JSON": Format(json.START, json.read),
    "table": Format("", delimited.read, may_be_empty=True),  # Recognised by its header.
}
