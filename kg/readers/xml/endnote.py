"""EndNote's XML, which Zotero and Mendeley also write."""

from collections.abc import Iterator

from kg.clean.text import first_text, text_key, without_translation_mark
from kg.model import Kind, Signature
from kg.readers.draft import Draft
from kg.readers.endnote_conventions import TYPE_LABELS, has_pmid_as_accession
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.xml.paths import Node, stream

ROOT = r"(?:xml>\s*<records\b|records>\s*<record>(?s:.{0,2000}?)<(?:ref-type|contributors)\b)"
FIELDS = {
    "title": "titles/title", "date": "dates/year dates/pub-dates/date", "pages": "pages",
    "month": "dates/pub-dates/date", "volume": "volume", "issue": "number issue",
    "abstract": "abstract", "language": "language", "accession": "accession-num",
    "doi": "electronic-resource-num", "address": "pub-location",
}  # fmt: skip
EXTRAS = {
    "Affiliations": "auth-address", "Notes": "notes", "Research Notes": "research-notes",
    "Label": "label", "Call Number": "call-num", "Type of Work": "work-type",
    "Short Title": "titles/short-title", "Database": "remote-database-name",
    "Database Provider": "remote-database-provider",
    "Other Contributors": "contributors/tertiary-authors/* contributors/subsidiary-authors/*",
    **{f"Custom {number}": f"custom{number}" for number in range(1, 9)},
}  # fmt: skip
# EndNote's own numbers. Other programs number differently, but then they also give the name.
TYPE_NUMBERS = {
    "5": "incollection", "6": "book", "9": "software", "10": "inproceedings", "12": "webpage",
    "13": "generic", "17": "article", "19": "magazine", "23": "newspaper", "25": "patent",
    "27": "report", "28": "editedbook", "32": "thesis", "34": "unpublished", "36": "manuscript",
    "43": "article", "44": "book", "47": "inproceedings", "59": "dataset",
}  # fmt: skip
VENUES = ("titles/secondary-title", "periodical/full-title")
ABBREVIATIONS = ("titles/alt-title", "periodical/abbr-1", "alt-periodical/full-title")


def read(source: Source) -> Iterator[Item]:
    for node in stream(source, "record"):
        yield finish(_draft(node)) if isinstance(node, Node) else node


def _draft(record: Node) -> Draft:
    draft, label = Draft(record.line, record.first("rec-number")), _type_label(record)
    draft.set_kind(label, record.first("work-type"))
    draft.set_fields(FIELDS, record.first)
    draft.set_publisher(record.first("publisher"))
    draft.other_titles = [(title, "") for title in record.every("titles/translated-title")]
    draft.extra = record.extras(EXTRAS, line_break="; ")  # EndNote lists one value a line.
    creators = draft.editors if label == "editedbook" else draft.authors
    creators += _people(record.every("contributors/authors/author"), draft)
    _read_container(record, draft)
    if draft.kind is Kind.REPORT:  # Its number is in the field that otherwise holds the ISBN.
        draft["issue"] = record.first("number", "isbn")
    draft.serial_numbers = " ".join(record.every("isbn"))
    draft.links = " ".join(record.every("urls/related-urls/url", "urls/web-urls/url")).split()
    for keyword in record.every("keywords/keyword"):
        draft.keywords += draft.text(keyword.replace("\n", ";")).split(";")
    databases = " ".join(record.every("remote-database-name", "remote-database-provider"))
    if has_pmid_as_accession(draft, databases):
        draft.add_id("pmid", draft.free_text.pop("accession"))
        draft.title = without_translation_mark(draft.title) or draft.title
    return draft


def _type_label(record: Node) -> str:
    name = text_key(first_text(node.attribute("name") for node in record.nodes("ref-type")))
    return TYPE_LABELS.get(name, name) or TYPE_NUMBERS.get(record.first("ref-type"), "")


def _read_container(record: Node, draft: Draft) -> None:
    """Reads the "secondary" and "tertiary" fields, whose meaning depends on the type."""
    if draft.kind in (Kind.INCOLLECTION, Kind.INPROCEEDINGS):
        draft.editors = _people(record.every("contributors/secondary-authors/author"), draft)
    else:
        draft.extra += record.extras({"Secondary Authors": "contributors/secondary-authors/*"})
    if draft.is_thesis:
        draft.extra += record.extras({"Department": "titles/secondary-title"})
    elif draft.kind in (Kind.BOOK, Kind.REPORT):
        draft["series"] = record.first("titles/secondary-title", "titles/tertiary-title")
    else:
        draft.venue = record.first(*VENUES)
        draft["series"] = record.first("titles/tertiary-title")
    if draft.kind is Kind.INPROCEEDINGS:
        draft.venue = draft.venue or record.first("custom3")  # The title of the proceedings.
    if draft.kind is Kind.ARTICLE:
        draft.venue = draft.venue or record.first(*ABBREVIATIONS)
        draft.venue_aliases = record.every(*VENUES, *ABBREVIATIONS)
        draft.extra += record.extras({"Epub Date": "edition"})
    else:
        draft["edition"] = record.first("edition")


def _people(names: list[str], draft: Draft) -> list[Signature]:
    people = []
    for name in (line.strip() for text in names for line in text.splitlines()):
        # A final comma marks an organisation, within whose name a comma is doubled.
        if ",," in name or (name.endswith(",") and name.count(",") == 1):
            people += draft.group(name.replace(",,", ",").rstrip(","))
        else:
            people += draft.person(name)
    return people
