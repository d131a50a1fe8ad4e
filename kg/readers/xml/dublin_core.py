"""Simple Dublin Core, as repositories and journals fill it."""

import re

from kg.clean import identifiers as ids
from kg.clean.numbers import clean_year
from kg.clean.text import first_text
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.xml.paths import Node
from kg.readers.xml.resource_types import set_kind

EXTRAS = {
    "Contributors": "contributor", "Rights": "rights", "Relations": "relation", "Source": "source",
}  # fmt: skip
DOI_LABEL = re.compile(
    r"(?i)^(?:info:doi/|urn:doi:|info:eu-repo/semantics/altIdentifier/doi/|doi )"
)
SERIAL_NUMBER = re.compile(r"(?i)(?:urn:)?(?:e?issn|isbn)\b.*|\d{4}-\d{3}[\dX]|97[89][\d-]{10,14}")
# How Open Journal Systems and Zenodo write a source: "Tides; Vol. 3 No. 2 (2020); 10-20", and
# "Tides, 3(2), 10-20, (2020)". Any other is the venue only if it holds no number.
SOURCES = [
    re.compile(
        r"(?P<venue>[^;]+); (?:(?:Vol|Bd|v)\.? ?(?P<volume>\w+),? ?)?"
        r"(?:(?:No|Nr|Núm|n)\.? ?(?P<issue>[\w/-]+))?[^;]*(?:; (?P<pages>[^;]+))?"
    ),
    re.compile(r"(?P<venue>\D+), (?P<volume>\d+)(?:\((?P<issue>\w+)\))?(?:, (?P<pages>[\w-]+))?.*"),
    re.compile(r"(?P<venue>[^\d/]+)"),
]
MIN_ABSTRACT_LENGTH = 150  # Shorter descriptions are mostly notes, such as "Peer reviewed".


def draft_of(record: Node) -> Draft:
    draft = Draft(record.line)
    set_kind(draft, record.every("type"))
    draft.title = record.first("title")
    draft.other_titles = [(title, "") for title in record.every("title")[1:]]
    draft.authors = draft.people(record.every("creator"))
    draft.date = _date(record.every("date"))
    draft["language"] = record.first("language")
    draft.set_publisher(record.first("publisher"))
    draft.extra = record.extras(EXTRAS)
    descriptions = record.every("description")
    descriptions.sort(key=lambda text: len(text) < MIN_ABSTRACT_LENGTH)
    draft["abstract"] = first_text(descriptions)
    draft.extra += [("table:Description", draft.text(text)) for text in descriptions[1:]]
    for subject in record.every("subject"):
        draft.keywords += draft.text(subject).split(";")
    _read_identifiers(record, draft)
    if draft.kind in (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        _read_source(record, draft)
    return draft


def _date(dates: list[str]) -> str:
    """Gives the date of publication: the earliest, where possible without a time of deposit."""
    dated = [date for date in dates if clean_year(date) and "embargo" not in date]
    return min(dated, key=lambda date: (":" in date, clean_year(date) or 0), default="")


def _read_identifiers(record: Node, draft: Draft) -> None:
    identifiers = record.every("identifier")
    on_arxiv = any(map(ids.arxiv_id, identifiers[:1]))
    for identifier in identifiers:
        if doi := ids.doi_in_link(DOI_LABEL.sub("", identifier)):
            if on_arxiv and not ids.arxiv_id(doi):
                draft.extra.append(("table:Published DOI", doi))
            else:
                draft.doi = draft.doi or doi
        elif ids.clean_url(identifier):
            draft.links.append(identifier)
        elif not identifier.startswith("oai:"):
            draft.extra.append(("table:Identifier", draft.text(identifier)))
    numbers = filter(SERIAL_NUMBER.fullmatch, record.every("identifier", "source"))
    draft.serial_numbers = " ".join(numbers)


def _read_source(record: Node, draft: Draft) -> None:
    """Reads the venue, volume, issue and pages from `dc:source`, if it has a known form."""
    source = draft.text(record.first("source"))[:1000]
    if match := next(filter(None, (form.fullmatch(source) for form in SOURCES)), None):
        for name, value in match.groupdict("").items():
            draft[name] = value
