"""The table of formats. A new one is a row here, and a module whose `read` fills `Draft`s."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kg.readers.bibtex import records as bibtex
from kg.readers.bibtex.syntax import end_of_entries
from kg.readers.json import records as json
from kg.readers.rdf import records as rdf
from kg.readers.scraped import d2r_page, stripped_triples
from kg.readers.source import Item, Source
from kg.readers.tables import delimited, embase
from kg.readers.tagged import endnote, medline, refworks, ris, wos
from kg.readers.tagged.lines import up_to_last
from kg.readers.xml import arxiv, datacite, dblp, oai_pmh, pubmed
from kg.readers.xml import endnote as endnote_xml


class Format(NamedTuple):
    start: str  # The pattern of a line on which the format begins. The first to match wins.
    read: Callable[[Source], Iterator[Item]]
    may_contain: tuple[str, ...] = ()  # Formats that its values may resemble without ending it.
    why_empty: str = ""  # Why it may have no records. Without this, a file with none is refused.
    root: str = ""  # Of an XML document, the pattern that matches from its root's name on.
    marks_end: bool = True  # If not, a record that is cut off may look whole.
    # Gives the end of the records that begin at a position. No other format is sought within them.
    end_of_records: Callable[[str, int], int] = lambda text, position: position


IN_FIELDS = ("JSON", "D2R page")
IN_MARKUP = (*IN_FIELDS, "stripped N-Triples")
NO_RECORD = "it lists no publication"
NO_ROW = "no row follows its header"
FORMATS = {
    "dblp XML": Format(dblp.START, dblp.read, (*IN_MARKUP, "RDF", "MEDLINE"), NO_RECORD, dblp.ROOT),
    "RDF": Format(rdf.START, rdf.read, IN_MARKUP, root=rdf.ROOT),
    "EndNote XML": Format("", endnote_xml.read, (), NO_RECORD, endnote_xml.ROOT),
    "PubMed XML": Format("", pubmed.read, (), NO_RECORD, pubmed.ROOT),
    "DataCite XML": Format("", datacite.read, (), NO_RECORD, datacite.ROOT),
    "arXiv Atom": Format("", arxiv.read, (), "arXiv answered that nothing matches", arxiv.ROOT),
    "OAI-PMH": Format("", oai_pmh.read, (), f"{NO_RECORD}; {oai_pmh.ADVICE}", oai_pmh.ROOT),
    "RIS": Format(ris.START, ris.read, IN_FIELDS, end_of_records=ris.end_of_records),
    "MEDLINE": Format(
        medline.START,
        medline.read,
        IN_FIELDS,
        marks_end=False,
        end_of_records=up_to_last(medline.TAGGED),
    ),
    "Web of Science": Format(wos.START, wos.read, IN_FIELDS, end_of_records=up_to_last(wos.TAGGED)),
    "RefWorks": Format(
        refworks.START,
        refworks.read,
        IN_FIELDS,
        marks_end=False,
        end_of_records=up_to_last(refworks.TAGGED),
    ),
    "Embase CSV": Format(
        embase.START, embase.read, marks_end=False, end_of_records=lambda text, position: len(text)
    ),
    "EndNote": Format(
        endnote.START,
        endnote.read,
        IN_FIELDS,
        marks_end=False,
        end_of_records=up_to_last(endnote.TAGGED),
    ),
    "D2R page": Format(d2r_page.START, d2r_page.read, marks_end=False),
    "stripped N-Triples": Format(stripped_triples.START, stripped_triples.read, marks_end=False),
    "BibTeX": Format(
        bibtex.START,
        bibtex.read,
        why_empty="it has only macros or comments",
        end_of_records=end_of_entries,
    ),
    "JSON": Format(json.START, json.read),
    # A table is recognised by its header.
    "table": Format("", delimited.read, why_empty=NO_ROW, marks_end=False),
}
