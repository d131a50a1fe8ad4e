"""RIS, as reference managers and literature databases export it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean import identifiers as ids
from kg.clean.numbers import YEAR
from kg.model import ORDER_UNKNOWN, PUBLISHED_IN, Kind, Signature
from kg.readers.draft import Draft
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, blocks

START = r"(?i:TY)[ \t\u00a0]{1,3}[-–]"
# Two spaces before the dash are the standard; with fewer, only capitals make a tag.
TAG = re.compile(
    r"\s{0,8}([A-Za-z][A-Za-z0-9](?=\s\s)|[A-Z][A-Z0-9]|PMID|ty|er)\s{1,3}[-–](?:\s|$)"
)
FIELDS = {"volume": "VL VO", "issue": "IS", "doi": "DO DI", "abstract": "AB N2"}
VENUES = ("JF", "T2", "JO", "BT", "JA", "J2", "J1", "JI")


def read(source: Source) -> Iterator[Item]:
    for block in blocks(source, TAG, "TY", "ER"):
        yield _draft(block).finish()


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("ID", "AN"))
    draft.set_kind(block.first("TY"), block.first("M3"))
    is_book = draft.kind in (Kind.BOOK, Kind.PROCEEDINGS)
    draft.title = block.first("TI", "T1", "CT") or (block.first("BT") if is_book else "")
    draft.other_titles = [(title, "") for title in block.every("TT")]
    draft.authors = _people(block.lines("AU", "A1"), draft)
    # In an article or a thesis, A2 and A3 hold supervisors, or even the authors cited.
    has_editors = is_book or draft.kind in (Kind.INCOLLECTION, Kind.INPROCEEDINGS)
    draft.editors = _people(block.lines("ED", "A2") if has_editors else [], draft)
    if is_book and not draft.editors:
        draft.editors = _people(block.lines("A3"), draft)
    dates = [date for tag in ("PY", "Y1", "DA") for date in block.every(tag) if date.strip("/")]
    draft.date = next((date for date in dates if YEAR.search(date)), "".join(dates[:1]))
    if draft.kind not in (Kind.BOOK, Kind.PHD_THESIS, Kind.MASTERS_THESIS):
        names = [name for tag in VENUES for name in block.every(tag)]
        if draft.kind not in (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION):
            names = [name for name in names if name != draft.title]
        draft.venue = next(iter(names), "") or (block.first("C3") if has_editors else "")
        draft.venue_aliases = names[1:] if draft.kind is Kind.ARTICLE else []
    draft.set_fields(FIELDS, block.first)
    draft.set_pages(block.first("SP", "C7"), block.first("EP"))
    draft["edition"] = block.first("ET") if draft.kind is not Kind.ARTICLE else ""
    if draft.is_thesis:
        draft["school"] = block.first("PB")
    else:
        draft["publisher"] = block.first("PB", "PU")
    draft.serial_numbers = " ".join(block.every("SN"))
    draft.links = [url for line in block.lines("UR", "L2", "LK") for url in re.split(r";? ", line)]
    for keyword in block.lines("KW"):
        draft.keywords += draft.text(keyword).split(";")
    draft.add_id("pmid", block.first("PMID"))
    _add_orcids(block, draft)
    draft.extra = [(f"ris:{tag}", value) for tag, value in block.unused()]
    _read_own_notes(draft)
    return draft


def _read_own_notes(draft: Draft) -> None:
    """Reads the notes in which our own export says what RIS has no tag for."""
    for tag, note in draft.extra.copy():
        if tag == "ris:N1" and (note == ORDER_UNKNOWN or note.startswith(PUBLISHED_IN)):
            draft.extra.remove((tag, note))
            draft.ordered &= note != ORDER_UNKNOWN
            draft.venue = draft.venue or note.partition(PUBLISHED_IN)[2]


def _people(names: list[str], draft: Draft) -> list[Signature]:
    people = []
    for name in names:
        if name.endswith(",") and " " in name:  # EndNote's mark of an organisation.
            is_person = name.count(",") > 1 and len(name.split()) < 4
            people += draft.person(name) if is_person else draft.group(name[:-1])
        else:
            people += draft.people(name) if ";" in draft.text(name) else draft.person(name)
    return people


def _add_orcids(block: Block, draft: Draft) -> None:
    """Adds the ORCIDs that Ovid writes as "AI  - Keefer, Amy; ORCID: https://orcid.org/…"."""
    orcids = {}
    for line in block.every("AI"):
        for signature in draft.person(line.partition(";")[0]):
            orcids[signature.name] = ids.clean_orcid(line)
    draft.authors = [replace(each, orcid=orcids.get(each.name, "")) for each in draft.authors]
