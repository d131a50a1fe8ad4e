"""EndNote's tagged format (.enw), as EndNote, Google Scholar, ACM and the AIS eLibrary write it."""

import re
from collections.abc import Iterator

from kg.clean.text import text_key
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.endnote_conventions import TYPE_LABELS, has_pmid_as_accession
from kg.readers.finishing import finish
from kg.readers.kinds import is_meeting
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, ends_in_mid_line, people

# One such line could be a comment in BibTeX, so it takes two, and a type or a title.
START = (
    r"%0[ \t]++\w[^\n]*+\s++%[^\s%][ \t]"
    r"|(?=(?:%[A-Z0-9] [^\n]*+\s++){0,200}?%T )%[A-Z] [^\n]*+\s++%[A-Z0-9] "
)
TAGGED = r"%[A-Z0-9] "
TAG = re.compile(r"[ \t\ufeff]*+%([^\s%])(?:\s|$)")
ONCE_IN_A_RECORD = {"0", "T", "D"}
FIELDS = {
    "title": "T", "volume": "V", "issue": "N", "doi": "R", "abstract": "X", "language": "G",
    "address": "C", "accession": "M",
}  # fmt: skip


def read(source: Source) -> Iterator[Item]:
    source.is_cut = ends_in_mid_line(source)
    for block in _records(source):
        yield finish(_draft(block))


def _records(source: Source) -> Iterator[Block]:
    """Yields the records, each made of paragraphs up to one that repeats a type, title or year.

    Empty lines cannot be relied on, since they occur both between records and within them.
    """
    record, seen = None, set[str]()
    for paragraph in _paragraphs(source):
        tags = ONCE_IN_A_RECORD.intersection(tag for tag, _ in paragraph.fields)
        if record and seen.isdisjoint(tags):
            record.fields += paragraph.fields
            seen |= tags
            continue
        if record:
            yield record
        record, seen = paragraph, tags
    if record:
        yield record


def _paragraphs(source: Source) -> Iterator[Block]:
    """Gives the runs of fields. One ends at an empty line, or where its opening tag returns."""
    paragraph, follows_gap = None, False
    for number, line in enumerate(source.text.split("\n"), 1):
        if match := TAG.match(line):
            tag = match[1]
            if paragraph and (follows_gap or (tag in "0T" and tag == paragraph.fields[0][0])):
                yield paragraph
                paragraph = None
            paragraph = paragraph or Block(number)
            paragraph.fields.append((tag, [line[match.end() :].strip()]))
        elif paragraph and line.strip():
            paragraph.fields[-1][1].append(line.strip())
        follows_gap = not line.strip()
    if paragraph:
        yield paragraph


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("F", "M"))
    label = text_key(block.first("0"))
    draft.set_kind(TYPE_LABELS.get(label, label), block.first("9"))
    block.used.discard("9")  # It says more than a kind can, as "Diploma thesis".
    draft.set_fields(FIELDS, block.first)
    draft.other_titles = [(title, "") for title in block.every("Q")]
    draft.date = block.first("D") or block.first("8")
    draft.month = block.first("8")
    _read_venue(block, draft)
    _read_people(block, draft, is_edited_book=label == "editedbook")
    if draft.kind is not Kind.BOOK and not draft.is_thesis:  # For these, it counts the pages.
        draft.pages = (block.first("P") or block.first("&")).removeprefix("Article ")
    if draft.kind is not Kind.ARTICLE:  # For an article, it is the date it went online.
        draft["edition"] = block.first("7")
    draft.set_publisher(block.first("I"))
    if draft.kind is Kind.REPORT and not block.first("N"):
        draft["issue"] = block.first("@")  # The report's number.
    draft.serial_numbers = " ".join(block.every("@"))
    draft.links = [url for line in block.lines("U") for url in line.split()]
    _read_keywords(block, draft)
    _add_pmid(block, draft)
    draft.extra = [(f"table:EndNote {tag}", value) for tag, value in block.unused()]
    return draft


def _read_venue(block: Block, draft: Draft) -> None:
    if draft.kind in (Kind.BOOK, Kind.REPORT):
        draft["series"] = block.first("B") or block.first("S")
    elif not draft.is_thesis:
        draft.venue = block.first("J") or block.first("B")
        if draft.venue:
            draft["series"] = block.first("S")
        else:
            draft.venue = block.first("S")
    # The AIS eLibrary calls every paper a journal article, or nothing.
    at_meeting = is_meeting(draft.venue) or draft.venue.endswith(" Proceedings")
    if draft.kind in (None, Kind.ARTICLE) and at_meeting and not block.first("J", "V"):
        draft.kind = Kind.INPROCEEDINGS
    if draft.kind is Kind.ARTICLE:
        draft.venue_aliases = block.every("O")


def _read_people(block: Block, draft: Draft, *, is_edited_book: bool) -> None:
    if is_edited_book:
        draft.editors = people(block.lines("A") or block.lines("E"), draft)
        return
    draft.authors = people(block.lines("A"), draft)
    if draft.kind is Kind.INPROCEEDINGS:
        draft.editors = people(block.lines("E") or block.lines("Y"), draft)
        if not (draft.authors or draft.venue):
            draft.kind = Kind.PROCEEDINGS
    elif draft.kind is Kind.INCOLLECTION or not draft.authors:  # Else they edit the series.
        draft.editors = people(block.lines("E"), draft)


def _read_keywords(block: Block, draft: Draft) -> None:
    lines = block.lines("K")
    if len(lines) == 1:
        draft.add_keywords(lines[0])
    else:  # One a line, so a comma is part of it: "Diabetes Mellitus, Type 2".
        draft.keywords = [keyword for line in lines for keyword in draft.text(line).split(";")]


def _add_pmid(block: Block, draft: Draft) -> None:
    """Adds the PubMed id, which EndNote keeps as the accession number."""
    databases = " ".join(lines[0] for tag, lines in block.fields if tag in ("W", "~"))
    if has_pmid_as_accession(draft, databases):
        draft.add_id("pmid", draft.free_text.pop("accession"))
