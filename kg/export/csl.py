"""CSL-JSON: https://github.com/citation-style-language/schema"""

import json
from collections.abc import Iterable, Iterator

from kg.export.citation import Citation, written_authors
from kg.model import ORDER_UNKNOWN, Kind, Name

TYPES = {
    Kind.ARTICLE: "article-journal",
    Kind.INPROCEEDINGS: "paper-conference",
    Kind.INCOLLECTION: "chapter",
    Kind.BOOK: "book",
    Kind.PROCEEDINGS: "book",
    Kind.PHD_THESIS: "thesis",
    Kind.MASTERS_THESIS: "thesis",
    Kind.REPORT: "report",
    Kind.MISC: "document",
}


def write(citations: Iterable[Citation]) -> Iterator[str]:
    yield "["
    for at, citation in enumerate(citations):
        yield (",\n" if at else "\n") + json.dumps(_item(citation), ensure_ascii=False, indent=1)
    yield "\n]\n"


def _item(citation: Citation) -> dict[str, object]:
    work, extras = citation.work, dict(citation.extras("csl"))
    others = dict(citation.extras("bibtex", "ris", "table"))
    custom = json.loads(extras.pop("custom", "{}")) | others | {"dblp": citation.dblp_url}
    item = {
        "id": citation.key,
        "type": TYPES[work.kind],
        "title": work.title,
        "original-title": "".join(title for title, _ in work.other_titles[:1]),
        "author": written_authors(work, _name, {"literal": "others"}),
        "editor": [_name(each.name) for each in citation.editors],
        "issued": work.year and {"date-parts": [[work.year]]},
        "container-title": work.venue,
        "volume": work.volume,
        "issue": work.issue,
        "page": work.pages,
        "edition": work.edition,
        "publisher": work.school or work.publisher,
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
        "note": f"{extras.get('note', '')} {'' if work.ordered else ORDER_UNKNOWN}".strip(),
        "custom": {name: value for name, value in custom.items() if value},
    }
    return {name: value for name, value in item.items() if value}


def _name(name: Name) -> dict[str, str]:
    parts = {"family": name.family, "given": name.given, "suffix": name.suffix}
    return {"literal": name.family} if name.is_group else {k: v for k, v in parts.items() if v}
