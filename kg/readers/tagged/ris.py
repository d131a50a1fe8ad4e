"""RIS, as reference managers and literature databases export it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean import identifiers as ids
from kg.clean.numbers import YEAR, clean_year, month_in
from kg.clean.text import first_text
from kg.model import PUBLISHED_IN, Kind
from kg.readers.draft import Draft
from kg.readers.endnote_conventions import has_pmid_as_accession
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, blocks, people

START = r"(?i:TY)[ \t\u00a0]{1,3}[-–]"
# Two spaces before the dash are the standard; with fewer, only capitals make a tag.
TAG = re.compile(
    r"\s{0,8}([A-Za-z][A-Za-z0-9](?=\s\s)|[A-Z][A-Z0-9]|PMID|ty|er)\s{1,3}[-–](?:\s|$)"
)
FIELDS = {
    "volume": "VL VO", "issue": "IS", "doi": "DO DI", "abstract": "AB N2", "language": "LA",
    "series": "T3", "address": "CY", "accession": "AN",
}  # fmt: skip
VENUES = ("JF", "T2", "JO", "BT", "JA", "J2", "J1", "JI")


def read(source: Source) -> Iterator[Item]:
    for block in blocks(source, TAG, "TY", "ER"):
        yield finish(_draft(block))


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("ID", "AN"))
    draft.set_kind(block.first("TY"), block.first("M3"))
    is_book = draft.kind in (Kind.BOOK, Kind.PROCEEDINGS)
    draft.title = block.first("TI", "T1", "CT") or (block.first("BT") if is_book else "")
    draft.other_titles = [(title, "") for title in block.every("TT")]
    draft.authors = people(block.lines("AU", "A1"), draft)
    # In an article or a thesis, A2 and A3 hold supervisors, or even the authors cited.
    has_editors = is_book or draft.kind in (Kind.INCOLLECTION, Kind.INPROCEEDINGS)
    draft.editors = people(block.lines("ED", "A2") if has_editors else [], draft)
    if is_book and not draft.editors:
        draft.editors = people(block.lines("A3"), draft)
    _read_date(block, draft)
    if draft.kind not in (Kind.BOOK, Kind.PHD_THESIS, Kind.MASTERS_THESIS):
        names = [name for tag in VENUES for name in block.every(tag)]
        if draft.kind not in (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION):
            names = [name for name in names if name != draft.title]
        draft.venue = next(iter(names), "") or (block.first("C3") if has_editors else "")
        draft.venue_aliases = names[1:] if draft.kind is Kind.ARTICLE else []
    draft.set_fields(FIELDS, block.first)
    draft.set_pages(block.first("SP", "C7"), block.first("EP"))
    draft["edition"] = block.first("ET") if draft.kind is not Kind.ARTICLE else ""
    draft.set_publisher(block.first("PB") if draft.is_thesis else block.first("PB", "PU"))
    draft.serial_numbers = " ".join(block.every("SN"))
    draft.links = [url for line in block.lines("UR", "L2", "LK") for url in re.split(r";? ", line)]
    for keyword in block.lines("KW"):
        draft.keywords += draft.text(keyword).split(";")
    _add_pmid(block, draft)
    _add_orcids(block, draft)
    draft.extra = list(_extras(block, draft))
    return draft


def _read_date(block: Block, draft: Draft) -> None:
    dates = [date for tag in ("PY", "DA", "Y1") for date in block.every(tag) if date.strip("/")]
    draft.date = first_text(date for date in dates if YEAR.search(date)) or first_text(dates)
    year = str(clean_year(draft.date))
    # Some write the month alone, and some a date of access, which is of another year.
    in_year = (date for date in dates if year in date or not YEAR.search(date))
    draft.month = first_text(date for date in in_year if month_in(date))


def _add_pmid(block: Block, draft: Draft) -> None:
    """Adds the PubMed id, which most programs write as the accession number."""
    databases = " ".join(lines[0] for tag, lines in block.fields if tag in ("DB", "DP"))
    if has_pmid_as_accession(draft, databases):
        draft.add_id("pmid", draft.free_text.pop("accession"))
    draft.add_id("pmid", block.first("PMID"))


def _extras(block: Block, draft: Draft) -> Iterator[tuple[str, str]]:
    """Gives the unused tags, less the notes in which our export says what RIS has no tag for."""
    for tag, value in block.unused():
        if tag == "N1" and value.startswith(PUBLISHED_IN):
            draft.venue = draft.venue or value.removeprefix(PUBLISHED_IN)
        elif rest := draft.without_own_notes(value):
            yield f"ris:{tag}", rest


def _add_orcids(block: Block, draft: Draft) -> None:
    """Adds the ORCIDs that Ovid writes as "AI  - Keefer, Amy; ORCID: https://orcid.org/…"."""
    orcids = {}
    for line in block.every("AI"):
        for signature in draft.person(line.partition(";")[0]):
            orcids[signature.name] = ids.clean_orcid(line)
    draft.authors = [replace(each, orcid=orcids.get(each.name, "")) for each in draft.authors]
