"""CSL-JSON: https://github.com/citation-style-language/schema"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from kg.clean.latex import from_latex
from kg.clean.names import parse_name
from kg.clean.text import clean_text
from kg.export.citation import Citation
from kg.model import Kind, Name

TYPES: dict[str, str] = {
    Kind.ARTICLE: "article-journal",
    Kind.INPROCEEDINGS: "paper-conference",
    Kind.INCOLLECTION: "chapter",
    Kind.BOOK: "book",
    Kind.PROCEEDINGS: "book",
    Kind.PHD_THESIS: "thesis",
    Kind.MASTERS_THESIS: "thesis",
    Kind.REPORT: "report",
    Kind.MISC: "document",
    "data": "dataset",
    "reference": "entry-encyclopedia",
    "software": "software",
    "webpage": "webpage",
    "blog": "post-weblog",
    "patent": "patent",
    "standard": "standard",
    "unpublished": "manuscript",
}
THESES = {Kind.PHD_THESIS: "PhD thesis", Kind.MASTERS_THESIS: "Master's thesis"}
BIBLATEX_TYPES = {
    "phdthesis": "PhD thesis", "mathesis": "Master's thesis", "techreport": "Technical report",
    "resreport": "Research report",
}  # fmt: skip
NUMBERS = {Kind.ARTICLE: "issue", Kind.REPORT: "number", Kind.MISC: "number"}
UNPRINTED = ("Proceedings", "Informal", "Reference", "Data")
IN_CSL = (
    "translator",
    "date",
    "version",
    "pagetotal",
)  # The fields of BibTeX that are read back from CSL's own.
ISO_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?)?", re.ASCII)


def write(citations: Iterable[Citation]) -> Iterator[str]:
    yield "["
    for at, citation in enumerate(citations):
        yield (",\n" if at else "\n") + json.dumps(item_of(citation), ensure_ascii=False, indent=1)
    yield "\n]\n"


def item_of(citation: Citation) -> dict[str, Any]:
    work, extras = citation.work, dict(citation.extras("csl"))
    others = {k: v for k, v in citation.extras("bibtex", "ris", "table") if k not in IN_CSL}
    custom = json.loads(extras.pop("custom", "{}")) | others | {"dblp": citation.dblp_url}
    # A style would print these two, though they say nothing to a reader.
    is_volume, genre = work.kind is Kind.PROCEEDINGS, _genre(citation)
    custom |= {
        "venue": work.venue if is_volume else "",
        "subtype": genre if genre in UNPRINTED else "",
    }
    item = {
        "id": citation.key,
        "type": TYPES[citation.type],
        "title": citation.tagged_title,
        "original-title": "".join(title for title, _ in work.other_titles[:1]),
        "author": [_name(author.name) for author in work.authors],
        "editor": [_name(editor.name) for editor in citation.editors],
        "translator": [*map(_name, _translators(citation))],
        "issued": _issued(citation),
        "accessed": _date(citation.as_written("urldate")),
        "number-of-volumes": _text(citation, "volumes"),
        "container-title": "" if is_volume else work.full_venue,
        "container-title-short": work.venue if work.venue != work.full_venue else "",
        "volume": work.volume,
        NUMBERS.get(work.kind, "collection-number" if work.series else "issue"): work.issue,
        "collection-title": work.series,
        "page": work.pages,
        "number-of-pages": _text(citation, "pagetotal"),
        "edition": work.edition,
        "version": _text(citation, "version"),
        "publisher": work.school or work.publisher or _how_published(citation),
        "publisher-place": work.address,
        "archive_location": work.accession,
        "ISBN": " ".join(citation.isbns),
        "ISSN": " ".join(work.issns),
        "DOI": citation.doi,
        "PMID": citation.other_id("pmid"),
        "URL": "".join(citation.urls[:1]),
        "abstract": work.abstract,
        "language": work.language,
        "categories": work.keywords,
        **extras,
        "status": "" if work.year else _text(citation, "pubstate").replace("inpress", "in press"),
        "genre": ("" if genre in UNPRINTED else genre)
        or extras.get("genre")
        or THESES.get(work.kind),
        "note": " ".join([extras.get("note", ""), *citation.remarks]).strip(),
        "custom": {name: value for name, value in custom.items() if value},
    }
    return {name: value for name, value in item.items() if value}


def _text(citation: Citation, name: str) -> str:
    """Gives a field that was kept from a BibTeX source as plain text."""
    return clean_text(from_latex(citation.as_written(name)))


def _how_published(citation: Citation) -> str:
    """Gives BibTeX's `howpublished` as a publisher, unless it is a URL or repeats the venue."""
    text = _text(citation, "howpublished")
    return "" if "://" in text or text == citation.work.venue else text


def _genre(citation: Citation) -> str:
    """Gives the kind of a thesis or a report in the source's words, or else the subtype."""
    is_typed = citation.work.kind in (*THESES, Kind.REPORT) and not citation.is_retracted
    written_type = _text(citation, "type") if is_typed else ""
    return BIBLATEX_TYPES.get(written_type.lower(), written_type) or citation.subtype


def _translators(citation: Citation) -> Iterator[Name]:
    names = _text(citation, "translator").split(" and ")
    return filter(None, map(parse_name, names))


def _date(text: str) -> dict[str, list[list[int]]] | None:
    """Gives a date, or a range such as 1896/1954, in CSL's form."""
    ends = [[*map(int, end.split("-"))] for end in text.split("/") if ISO_DATE.fullmatch(end)]
    return {"date-parts": ends[:2]} if ends else None


def _issued(citation: Citation) -> dict[str, list[list[int]]] | None:
    """Gives the source's full date if its year is still the work's, or else year and month."""
    work, written = citation.work, _date(citation.as_written("date"))
    if written and written["date-parts"][0][0] == work.year:
        return written
    return {"date-parts": [list(filter(None, (work.year, work.month)))]} if work.year else None


def _name(name: Name) -> dict[str, str]:
    parts = {"family": name.family, "given": name.given, "suffix": name.suffix}
    return {"literal": name.family} if name.is_group else {k: v for k, v in parts.items() if v}
