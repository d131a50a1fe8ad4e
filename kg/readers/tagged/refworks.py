"""RefWorks' tagged text, which CNKI, Wanfang and ProQuest export too."""

import re
from collections.abc import Iterator

from kg.clean.numbers import YEAR
from kg.clean.text import text_key
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, blocks, people

START = r"RT [A-Z][\w ,/]*+\n(?:\s*+[A-Za-z][A-Za-z0-9] .*\n){0,40}?\s*+(?:A1|T1) "
TAGGED = r"(?:RT|T1|AB|YR|K1) "
TAGS = (
    "RT SR ID A1 A2 A3 A4 A5 A6 T1 T2 T3 JF JO YR FD VO IS SP OP K1 AB NO ED PB PP SN AV AD AN LA "
    "CL SF OT LK DO CN DB DS IP RD ST U1 U2 U3 U4 U5 UL SL LL CR WT WV WP OL PMID PMCID"
)
TAG = re.compile(rf"\ufeff?((?:{'|'.join(TAGS.split())}|vo))(?:\s|$)")
TYPES = {
    "bookwhole": "book", "bookedited": "book", "conferenceproceedings": "inproceedings",
    "conferenceproceeding": "inproceedings", "journalelectronic": "article", "journal": "article",
}  # fmt: skip
FIELDS = {
    "title": "T1", "volume": "VO", "issue": "IS", "doi": "DO", "abstract": "AB", "series": "T3",
    "address": "PP", "edition": "ED", "accession": "AN",
}  # fmt: skip


def read(source: Source) -> Iterator[Item]:
    for block in blocks(source, TAG, "RT"):
        yield finish(_draft(block))


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("ID"))
    label = text_key(block.first("RT"))
    draft.set_kind(TYPES.get(label, label), block.first("CL") if "thesis" in label else "")
    draft.set_fields(FIELDS, block.first)
    draft["language"] = block.first("LA").rstrip(";")
    draft.other_titles = [(title, "") for title in block.every("OT")]
    draft.authors = people(block.lines("A1"), draft)
    if draft.kind in (Kind.BOOK, Kind.INCOLLECTION):  # Elsewhere A2 is a supervisor or a sponsor.
        draft.editors = people(block.lines("A2"), draft)
    draft.month = block.first("FD")
    draft.date = year if YEAR.search(year := block.first("YR")) else draft.month or year
    if draft.kind is not Kind.BOOK and not draft.is_thesis:
        draft.venue, draft.venue_aliases = block.first("JF", "T2", "JO"), block.every("JO")
        draft.set_pages(block.first("SP"), block.first("OP"))  # CNKI has the whole range in OP.
    draft.set_publisher(block.first("PB"))
    draft.serial_numbers = " ".join(block.every("SN"))
    draft.links = block.every("LK", "UL")
    draft.add_id("pmid", block.first("PMID"))
    draft.keywords = [term for line in block.lines("K1") for term in draft.text(line).split(";")]
    block.used.add("SR")  # Whether it was read in print or on a screen.
    draft.extra = [("table:Affiliations", places) for places in block.every("AD")]
    draft.extra += [(f"table:RefWorks {tag}", value) for tag, value in block.unused()]
    return draft
