"""Web of Science's fields: under tags in its text files, and under long headers in its workbook."""

import re
from collections.abc import Iterable, Set

from msgspec.structs import replace

from kg.clean.names import name_block, name_words
from kg.clean.numbers import YEAR
from kg.clean.text import first_text, text_key
from kg.model import Kind, Name, Signature
from kg.readers.bibliometrics import reference
from kg.readers.draft import Draft
from kg.readers.tables import cells
from kg.readers.tables.columns import COLUMNS
from kg.readers.tagged.lines import Block

HEADERS = {
    "PT": "Publication Type", "AU": "Authors", "AF": "Author Full Names", "BA": "Book Authors",
    "BF": "Book Author Full Names", "BE": "Book Editors", "GP": "Book Group Authors",
    "CA": "Group Authors", "TI": "Article Title", "SO": "Source Title", "SE": "Book Series Title",
    "BS": "Book Series Subtitle", "LA": "Language", "DT": "Document Type",
    "CT": "Conference Title", "CY": "Conference Date", "CL": "Conference Location",
    "SP": "Conference Sponsor", "HO": "Conference Host", "DE": "Author Keywords",
    "ID": "Keywords Plus", "AB": "Abstract", "C1": "Addresses", "C3": "Affiliations",
    "RP": "Reprint Addresses", "EM": "Email Addresses", "RI": "Researcher Ids", "OI": "ORCIDs",
    "FU": "Funding Orgs", "FP": "Funding Name Preferred", "FX": "Funding Text",
    "CR": "Cited References", "NR": "Cited Reference Count", "TC": "Times Cited, WoS Core",
    "Z9": "Times Cited, All Databases", "U1": "180 Day Usage Count",
    "U2": "Since 2013 Usage Count", "PU": "Publisher", "PI": "Publisher City",
    "PA": "Publisher Address", "SN": "ISSN", "EI": "eISSN", "BN": "ISBN",
    "J9": "Journal Abbreviation", "JI": "Journal ISO Abbreviation", "PD": "Publication Date",
    "PY": "Publication Year", "VL": "Volume", "IS": "Issue", "PN": "Part Number",
    "SU": "Supplement", "SI": "Special Issue", "MA": "Meeting Abstract", "BP": "Start Page",
    "EP": "End Page", "AR": "Article Number", "DI": "DOI", "DL": "DOI Link", "D2": "Book DOI",
    "EA": "Early Access Date", "PG": "Number of Pages", "WC": "WoS Categories",
    "WE": "Web of Science Index", "SC": "Research Areas", "GA": "IDS Number", "PM": "Pubmed Id",
    "OA": "Open Access Designations", "HC": "Highly Cited Status", "HP": "Hot Paper Status",
    "DA": "Date of Export", "UT": "UT (Unique WOS ID)",
}  # fmt: skip
TAGS = {text_key(name): tag for tag, header in HEADERS.items() for name in (tag, header)}
# A user may have added a column, or renamed one.
STAND_INS = {"PY": "date", "DI": "doi", "SO": "journal", "AB": "abstract", "PM": "pmid"}
TELLING_HEADERS = {"utuniquewosid", "keywordsplus", "bookauthorfullnames", "timescitedwoscore"}
FIELDS = {
    "title": "TI", "abstract": "AB", "language": "LA", "series": "SE", "publisher": "PU",
    "address": "PI", "accession": "UT", "doi": "DI",
}  # fmt: skip
# A record may have several document types, as "Article; Book Chapter". The earliest here wins.
KINDS = {
    "bookchapter": "chapter", "proceedingspaper": "inproceedings", "book": "book",
    "preprint": "preprint", "dissertationthesis": "thesis", "dataset": "dataset",
}  # fmt: skip
KINDS_OF_SOURCE = {"J": "article", "C": "inproceedings", "B": "chapter", "P": "patent"}


def is_header(keys: Set[str]) -> bool:
    """Tells whether these headers, without case and punctuation, are Web of Science's."""
    if "articletitle" in keys:
        return not keys.isdisjoint(TELLING_HEADERS)
    return "ti" in keys and len(keys & {"pt", "au", "af", "so", "py", "di", "ut"}) > 1


def fill(draft: Draft, fields: Iterable[tuple[str, str]]) -> None:
    """Fills a draft from pairs of tag or header and value, with semicolons between list items."""
    block = Block(draft.line or 0)
    for name, value in fields:
        tag, value = TAGS.get(text_key(name), name.strip()), cells.unguarded(value)
        if tag == "TI" or (tag and not cells.is_missing(value)):
            block.fields.append((tag, [value]))
    present = {tag for tag, _ in block.fields}
    tags_by_stand_in = {
        header: tag
        for tag, name in STAND_INS.items()
        if tag not in present
        for header in COLUMNS[name]
    }
    block.fields = [
        (tags_by_stand_in.get(text_key(tag), tag), value) for tag, value in block.fields
    ]
    draft.set_fields(FIELDS, block.first)
    draft.key = block.first("UT")
    types = block.first("DT")
    draft.set_kind(_kind_label(block))
    draft.heed_retraction(types)
    _read_people(block, draft)
    _read_dates(block, draft)
    _read_place_in_source(block, draft)
    cells.add_pmid(draft, block.first("PM") or _medline_id(draft.key))
    draft.keywords = _items(block, "DE") + _items(block, "ID")
    draft.index_terms = _items(block, "ID")
    # A DOI may hold a semicolon, but no space.
    references = filter(None, block.first("CR").split("; "))
    draft.reference_list = [reference(draft, text) for text in references]
    block.used.add("DL")  # The DOI again, as a link.
    draft.extra = [(f"table:{HEADERS.get(tag, tag)}", value) for tag, value in block.unused()]


def _items(block: Block, *tags: str) -> list[str]:
    """Gives the items, split at semicolons, of the first of these tags that has a value."""
    return [item.strip() for item in block.first(*tags).split(";") if item.strip()]


def _medline_id(accession: str) -> str:
    return accession.removeprefix("MEDLINE:") if accession.startswith("MEDLINE:") else ""


def _kind_label(block: Block) -> str:
    """Gives the label of a record's kind, by its document types (DT) or its source's type (PT)."""
    source_type, types = block.first("PT")[:1].upper(), set(map(text_key, _items(block, "DT")))
    block.used.discard("DT")  # It also tells a review or a retracted paper from an article.
    if source_type == "J" and "article" in types:  # Even if it was given at a conference.
        types.discard("proceedingspaper")
    label = first_text(label for name, label in KINDS.items() if name in types)
    return label or KINDS_OF_SOURCE.get(source_type) or block.first("DT").partition(";")[0]


def _read_people(block: Block, draft: Draft) -> None:
    names = _items(block, "AF", "AU")
    if not names and draft.kind is Kind.BOOK:
        names = _items(block, "BF", "BA")
    groups = [group for name in _items(block, "CA") for group in draft.group(name)]
    draft.authors = _with_orcids(draft.people(names), block, draft) + groups
    draft.editors = draft.people(_items(block, "BE"))


def _with_orcids(authors: list[Signature], block: Block, draft: Draft) -> list[Signature]:
    """Gives the authors, each with the ORCID that is listed for that name and fits no other.

    The list is in no order, spells names as their owners' profiles do, and may name non-authors.
    """
    namesakes: dict[str, list[int]] = {}
    for index, author in enumerate(authors):
        namesakes.setdefault(name_block(author.name), []).append(index)
    orcids: dict[int, set[str]] = {}
    for item in _items(block, "OI"):
        name, _, orcid = item.partition("/")
        for owner in draft.person(name, orcid=orcid):
            candidates = namesakes.get(name_block(owner.name), [])
            fitting = [i for i in candidates if _given_names_agree(authors[i].name, owner.name)]
            if len(fitting) == 1 and owner.orcid:
                orcids.setdefault(fitting[0], set()).add(owner.orcid)
    certain = {index: claimed.pop() for index, claimed in orcids.items() if len(claimed) == 1}
    if len(certain) < len(_items(block, "OI")):
        block.used.discard("OI")
    return [replace(author, orcid=certain.get(index, "")) for index, author in enumerate(authors)]


def _given_names_agree(one: Name, other: Name) -> bool:
    """Tells whether the given names are the same, apart from initials and left-out middle names."""
    # With a one-word stand-in for the family name, all words but the last are given names.
    ours, theirs = (name_words(Name(name.given, "x"))[:-1] for name in (one, other))
    if "".join(ours) == "".join(theirs):
        return True
    return all(a == b or a == b[0] or b == a[0] for a, b in zip(ours, theirs, strict=False))


def _read_dates(block: Block, draft: Draft) -> None:
    # A paper in early access may have no other date yet.
    draft.date = block.first("PY") or block.first("EA") or block.first("PD")
    draft.month = block.first("PD")
    if draft.kind is Kind.INPROCEEDINGS:
        draft.event_date = first_text(YEAR.findall(block.first("CY")))
        block.used.discard("CY")


def _read_place_in_source(block: Block, draft: Draft) -> None:
    if draft.kind is not Kind.BOOK:  # A book's source is the book itself.
        draft.venue = block.first("SO") or block.first("CT")
    if draft.kind is Kind.ARTICLE:
        draft.venue_aliases = block.every("JI", "J9")
    draft["volume"] = cells.number(block.first("VL"))
    draft["issue"] = cells.number_or_range(draft, block.first("IS"), "issue")
    first = cells.number(block.first("BP") or block.first("AR"))
    last = cells.number(block.first("EP"))
    draft.set_pages(first, last if re.search(r"\w", last) else "")  # "+" means "and later pages".
    draft.serial_numbers = " ".join(block.every("SN", "EI", "BN"))
