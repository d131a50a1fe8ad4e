"""RIS, with the tags that Zotero and EndNote agree on."""

from collections.abc import Iterable, Iterator

from kg.export.citation import Citation, inverted, written_authors
from kg.model import ORDER_UNKNOWN, PUBLISHED_IN, Kind, Name

TYPES = {
    Kind.ARTICLE: "JOUR",
    Kind.INPROCEEDINGS: "CPAPER",
    Kind.INCOLLECTION: "CHAP",
    Kind.BOOK: "BOOK",
    Kind.PROCEEDINGS: "BOOK",
    Kind.PHD_THESIS: "THES",
    Kind.MASTERS_THESIS: "THES",
    Kind.REPORT: "RPRT",
    Kind.MISC: "GEN",
}


def write(citations: Iterable[Citation]) -> Iterator[str]:
    for citation in citations:
        # A value stays on its line, or it could start a field of its own.
        lines = (f"{tag}  - {' '.join(text.split())}\n" for tag, text in _fields(citation) if text)
        yield "".join(lines) + "ER  - \n\n"


def _fields(citation: Citation) -> list[tuple[str, str]]:
    work = citation.work
    first, _, last = work.pages.partition("-")
    # For other kinds, T2 is a series or a department.
    is_part = work.kind in (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION)
    return [
        ("TY", TYPES[work.kind]),
        ("ID", citation.key),
        ("TI", work.title),
        *(("TT", title) for title, _ in work.other_titles),
        *(("AU", name) for name in written_authors(work, _name, "others")),
        *(("ED", _name(each.name)) for each in citation.editors),
        ("PY", str(work.year or "")),
        ("T2", work.venue) if is_part else ("N1", work.venue and PUBLISHED_IN + work.venue),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", first),
        ("EP", last),
        ("ET", work.edition),
        ("PB", work.school or work.publisher),
        ("M3", citation.subtype),
        *(("SN", number) for number in (*citation.isbns, *work.issns)),
        ("DO", citation.doi),
        *(("UR", url) for url in (*citation.urls, citation.dblp_url)),
        ("AB", work.abstract),
        *(("KW", keyword) for keyword in work.keywords),
        ("N1", "" if work.ordered else ORDER_UNKNOWN),
        *citation.extras("ris"),
        *(("N1", f"{name}: {value}") for name, value in citation.extras("bibtex", "csl", "table")),
    ]


def _name(name: Name) -> str:
    return f"{name.family}," if name.is_group else inverted(name)
