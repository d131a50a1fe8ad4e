"""CSL-JSON: https://github.com/citation-style-language/schema"""

import json
from collections.abc import Iterable, Iterator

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


def write(citations: Iterable[Citation]) -> Iterator[str]:
    yield "["
    for at, citation in enumerate(citations):
        yield (",\n" if at else "\n") + json.dumps(item_of(citation), ensure_ascii=False, indent=1)
    yield "\n]\n"


def item_of(citation: Citation) -> dict[str, object]:
    work, extras = citation.work, dict(citation.extras("csl"))
    others = dict(citation.extras("bibtex", "ris", "table"))
    custom = json.loads(extras.pop("custom", "{}")) | others | {"dblp": citation.dblp_url}
    item = {
        "id": citation.key,
        "type": TYPES[citation.type],
        "title": work.title,
        "original-title": "".join(title for title, _ in work.other_titles[:1]),
        "author": [_name(each.name) for each in work.authors],
        "editor": [_name(each.name) for each in citation.editors],
        "issued": work.year and {"date-parts": [list(filter(None, (work.year, work.month)))]},
        "container-title": work.venue,
        "volume": work.volume,
        "number" if work.kind in (Kind.REPORT, Kind.MISC) else "issue": work.issue,
        "collection-title": work.series,
        "page": work.pages,
        "edition": work.edition,
        "publisher": work.school or work.publisher,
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
        "genre": citation.subtype or extras.get("genre"),
        "note": " ".join([extras.get("note", ""), *citation.remarks]).strip(),
        "custom": {name: value for name, value in custom.items() if value},
    }
    return {name: value for name, value in item.items() if value}


def _name(name: Name) -> dict[str, str]:
    parts = {"family": name.family, "given": name.given, "suffix": name.suffix}
    return {"literal": name.family} if name.is_group else {k: v for k, v in parts.items() if v}
