"""MEDLINE, as PubMed exports it (.nbib): https://pubmed.ncbi.nlm.nih.gov/help/#pubmed-format"""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean.addresses import split_addresses
from kg.clean.identifiers import clean_orcid
from kg.clean.text import without_translation_mark
from kg.model import Genre, Kind, Signature, Trust
from kg.readers.bibliometrics import affiliation
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, blocks

START = r"(?i:PMID)- ?\d"
TAGGED = r"(?:PMID|TI  |AB  |SO  |DP  |MH  |AID )- "
FIELDS = {
    "title": "TI", "venue": "JT TA", "date": "DP", "volume": "VI", "issue": "IP", "pages": "PG",
    "publisher": "PB", "abstract": "AB", "address": "PL", "series": "CTI", "edition": "EN",
}  # fmt: skip
TAG = re.compile(r"(?=.{4}-)([A-Za-z]{2,4}) *- ?")


def read(source: Source) -> Iterator[Item]:
    for block in blocks(source, TAG, "PMID"):
        yield finish(_draft(block))


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("PMID"), Trust.REGISTRY, kind=Kind.ARTICLE)
    draft.add_id("pmid", draft.key)
    draft.set_fields(FIELDS, block.first)
    draft["language"] = "; ".join(block.every("LA"))
    if book := block.first("BTI"):
        draft.kind = Kind.INCOLLECTION if draft.title else Kind.BOOK
        draft.title, draft.venue = (draft.title, book) if draft.title else (book, "")
    if "Preprint" in block.every("PT"):
        draft.genre = Genre.PREPRINT
    draft.heed_retraction(*block.every("PT"))
    locators = (text for text in block.every("LID") if text.endswith("[pii]"))
    draft.pages = draft.pages or next(locators, "").removesuffix("[pii]")
    draft.title = without_translation_mark(draft.title) or block.first("TT")
    draft.other_titles = [(title, "") for title in block.every("TT")]
    draft.authors = _authors(block, draft)
    draft.editors = draft.people(block.every("FED") or block.every("ED"))
    draft.venue_aliases = block.every("TA")
    draft.serial_numbers = " ".join(block.every("IS", "ISBN"))
    draft.doi = next((text for text in block.every("LID", "AID") if text.endswith("[doi]")), "")
    headings = [heading.partition("/")[0] for heading in block.every("MH")]
    draft.keywords = block.every("OT") + headings
    draft.index_terms = headings
    return draft


def _authors(block: Block, draft: Draft) -> list[Signature]:
    """Gives the authors, and links each address (AD) and ORCID iD to the author before it."""
    name_tag = "FAU" if block.every("FAU") else "AU"
    authors: list[Signature] = []
    follows_author = False
    for tag, lines in block.fields:
        value = " ".join(lines)
        if tag in (name_tag, "CN"):
            signatures = draft.group(value) if tag == "CN" else draft.person(value)
            authors += signatures
            follows_author = bool(signatures)
        elif tag in ("FIR", "IR", "FED", "ED"):
            follows_author = False
        elif tag == "AD":
            signed = authors[-1:] if follows_author else []
            draft.affiliations += (
                affiliation(address, signed) for address in split_addresses(draft.text(value))
            )
        elif tag == "AUID" and follows_author and "orcid" in value.lower():
            authors[-1] = replace(authors[-1], orcid=clean_orcid(value))
    return authors
