"""RIS, with the tags that Zotero and EndNote agree on."""

from collections.abc import Iterable, Iterator

from kg.clean.latex import from_latex
from kg.export.citation import Citation, listed
from kg.model import PUBLISHED_IN, Kind

TYPES: dict[str, str] = {
    Kind.ARTICLE: "JOUR",
    Kind.INPROCEEDINGS: "CPAPER",
    Kind.INCOLLECTION: "CHAP",
    Kind.BOOK: "BOOK",
    Kind.PROCEEDINGS: "BOOK",
    Kind.PHD_THESIS: "THES",
    Kind.MASTERS_THESIS: "THES",
    Kind.REPORT: "RPRT",
    Kind.MISC: "GEN",
    "data": "DATA",
    "reference": "ENCYC",
    "software": "COMP",
    "webpage": "ELEC",
    "blog": "BLOG",
    "patent": "PAT",
    "standard": "STAND",
    "unpublished": "UNPB",
}


def write(citations: Iterable[Citation]) -> Iterator[str]:
    for citation in citations:
        # A value stays on its line, or it could start a field of its own.
        lines = (f"{tag}  - {' '.join(text.split())}\n" for tag, text in _fields(citation) if text)
        yield "".join(lines) + "ER  - \n\n"


def _fields(citation: Citation) -> list[tuple[str, str]]:
    """Gives a citation's RIS tags and values in order. Empty values are still among them."""
    work = citation.work
    first, _, last = work.pages.partition("-")
    # For other kinds, T2 is a series or a department.
    is_part = work.kind in (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION)
    is_thesis = work.kind in (Kind.PHD_THESIS, Kind.MASTERS_THESIS)
    is_counted = is_thesis or work.kind is Kind.BOOK  # Then SP alone is the number of pages.
    is_typed, is_versioned = (
        is_thesis or work.kind is Kind.REPORT,
        citation.type in ("data", "software"),
    )
    return [
        ("TY", TYPES[citation.type]),
        ("ID", citation.key),
        ("TI", citation.tagged_title),
        *(("TT", title) for title, _ in work.other_titles),
        *(("AU", listed(author.name)) for author in work.authors),
        *(("ED", listed(editor.name)) for editor in citation.editors),
        ("PY", str(work.year or "")),
        ("T2", work.venue) if is_part else ("N1", work.venue and PUBLISHED_IN + work.venue),
        ("DA", f"{work.year}/{work.month:02}//" if work.year and work.month else ""),
        ("T3", work.series),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", first or (citation.as_written("pagetotal") if is_counted else "")),
        ("EP", last or (first if is_counted else "")),
        (
            "ET",
            work.edition or (from_latex(citation.as_written("version")) if is_versioned else ""),
        ),
        ("PB", work.school or work.publisher),
        ("CY", work.address),
        ("LA", work.language),
        ("M3", citation.subtype or (from_latex(citation.as_written("type")) if is_typed else "")),
        *(("SN", number) for number in (*citation.isbns, *work.issns)),
        ("DO", citation.doi),
        *_accession(citation),
        *(("UR", url) for url in (*citation.urls, citation.dblp_url)),
        ("AB", work.abstract),
        *(("KW", keyword) for keyword in work.keywords),
        *(("N1", remark) for remark in citation.remarks),
        *citation.extras("ris"),
        *(("N1", f"{name}: {value}") for name, value in citation.extras("bibtex", "csl", "table")),
    ]


def _accession(citation: Citation) -> list[tuple[str, str]]:
    """Gives the accession number. A PubMed id takes its place if that is free, else is a link."""
    pmid, database = citation.other_id("pmid"), dict(citation.extras("ris")).get("DB")
    if pmid and not citation.work.accession and database in (None, "PubMed"):
        return [("AN", pmid), ("DB", "" if database else "PubMed")]
    link = "" if citation.pubmed_url in citation.urls else citation.pubmed_url
    return [("AN", citation.work.accession), ("UR", link)]
