"""RIS, as reference managers and literature databases export it."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from kg.clean import identifiers as ids
from kg.clean.latex import to_latex
from kg.clean.numbers import YEAR, clean_year, month_in
from kg.clean.text import first_text, is_start_of
from kg.model import PUBLISHED_IN, RETRACTED, Genre, Kind
from kg.readers.draft import Draft
from kg.readers.endnote_conventions import has_pmid_as_accession
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tagged.lines import Block, ends_in_mid_line, people

TYPE = r"(?i:TY)[ \t\u00a0]{1,3}[-–]"
# Some programs write other tags before the type.
START = rf"{TYPE}|[A-Z][A-Z0-9]  -.*\n(?:(?!ER  -|PMID-).+\n){{0,200}}?{TYPE}"
# Two spaces before the dash are the standard; with fewer, only capitals make a tag.
TAG = re.compile(
    r"[\s\ufeff]{0,8}([A-Za-z][A-Za-z0-9](?=\s\s)|[A-Z][A-Z0-9]|PMID|ty|er)(\s{1,3})[-–](?:\s|$)"
)
# "ER - positive" may begin a line of an abstract. Only the next record may follow a real end.
END = re.compile(
    rf"(?im)^[ \t]{{0,8}}ER[^\S\n]{{1,3}}[-–](?:[^\S\n]*+\x1a?$|.{{0,20}}?(?=\s*+(?:{TYPE}|\Z)))"
)
QUOTED = re.compile(r'"([A-Z][A-Z0-9]  - .*)",*')  # By a spreadsheet, for the commas in it.
ABSTRACTS = ("AB", "N1", "N2")  # Elsewhere, a line that starts with "% " is somebody's comment.
PROSE = (*ABSTRACTS, "TI", "T1")
SHORT_NUMBER = re.compile(r"\w{0,6}\d[\w/-]{0,6}")
FIELDS = {
    "volume": "VL VO", "issue": "IS", "doi": "DO DI", "abstract": "AB N2", "language": "LA",
    "series": "T3", "address": "CY PI", "accession": "AN",
}  # fmt: skip
VENUES = ("JF", "T2", "JO", "BT", "JA", "J2", "J1", "JI", "J9")
# The words that our own export writes in M3.
OWN_TYPES = ("Master's thesis", RETRACTED, *map(str.capitalize, Genre))


def read(source: Source) -> Iterator[Item]:
    text, start = source.text, 0
    for end in (*END.finditer(text), None):
        blocks = list(_blocks(text[start : end.start() if end else None], source.line_at(start)))
        if not end:  # What follows the last record may be the stump of a tag.
            source.is_cut = bool(blocks) or ends_in_mid_line(source, ("ER",))
        yield from (finish(_draft(block)) for block in blocks)
        start = end.end() if end else len(text)


def end_of_records(text: str, position: int) -> int:
    """Gives the position after the next end tag (ER).

    Without one, a record that opens the text reaches to its end, and any other covers nothing.
    """
    end = END.search(text, position)
    if end:
        return end.end()
    return position if text[:position].strip() else len(text)


def boundaries(text: str) -> Iterator[int]:
    """Yields the lines before which a record has ended."""
    return (end.end() + 1 for end in END.finditer(text) if text.startswith("\n", end.end()))


def _blocks(text: str, first_line: int) -> Iterator[Block]:
    """Yields the record before an end tag. If writers have left that out, there are several."""
    block, gap = None, ""  # The gap is the space before the dash of the record's first tag.
    for number, line in enumerate(text.split("\n"), first_line):
        if quoted := QUOTED.fullmatch(line):
            line = quoted[1].replace('""', '"')
        match = TAG.match(line)
        tag = match[1].upper() if match else ""
        is_in_prose = block is not None and block.fields[-1][0] in PROSE
        if tag == "ER" or (match and is_in_prose and len(match[2]) < len(gap) and _is_prose(line)):
            match = None
        if match:
            if block and tag == "TY" and block.has("TY"):
                yield block
                block = None
            if not block:
                block, gap = Block(number), match[2]
            block.fields.append((tag, [line[match.end() :].strip()]))
        elif block and line.strip() and (block.fields[-1][0] in ABSTRACTS or line[:2] != "% "):
            block.fields[-1][1].append(line.strip())
    if block and (block.has("TY") or block.has("TI") or block.has("T1")):
        yield block


def _is_prose(line: str) -> bool:
    """Tells "AU - based coatings were …" from a tag that somebody has typed with one space."""
    value = line.partition("-")[2].split()
    return len(value) > 1 and value[0].islower() and "," not in value[0]


def _draft(block: Block) -> Draft:
    draft = Draft(block.line, block.first("ID", "AN"))
    label = block.first("TY")
    draft.set_kind(label, block.first("M3"))
    draft.set_fields(FIELDS, block.first)
    is_whole = draft.kind in (Kind.BOOK, Kind.PROCEEDINGS)
    draft.title = block.first("TI", "T1", "CT") or (block.first("BT") if is_whole else "")
    draft.other_titles = [(title, "") for title in block.every("TT")]
    _read_people(block, draft, is_edited_book=label.upper() == "EDBOOK")
    _read_date(block, draft)
    _read_venue(block, draft)
    _read_numbers(block, draft)
    _read_type_of_work(block, draft)
    draft.set_publisher(block.first("PB") if draft.is_thesis else block.first("PB", "PU"))
    draft.links = [url for line in block.lines("UR", "L2", "LK") for url in re.split(r";? ", line)]
    for keyword in block.lines("KW"):
        draft.keywords += draft.text(keyword).split(";")
    _add_pmid(block, draft)
    _add_orcids(block, draft)
    draft.extra += _extras(block, draft)
    return draft


def _read_people(block: Block, draft: Draft, *, is_edited_book: bool) -> None:
    draft.authors = people(block.lines("AU", "A1"), draft)
    is_whole = draft.kind in (Kind.BOOK, Kind.PROCEEDINGS)
    # In an article or a thesis, A2 and A3 hold supervisors, or even the authors cited.
    if is_whole or draft.kind in (Kind.INCOLLECTION, Kind.INPROCEEDINGS):
        draft.editors = people(block.lines("ED", "A2"), draft)
    elif draft.kind is Kind.MISC:
        draft.editors = people(block.lines("ED"), draft)
    if is_whole and not draft.editors:
        draft.editors = people(block.lines("A3"), draft)
    if is_edited_book and not draft.editors:
        draft.authors, draft.editors = [], draft.authors


def _read_venue(block: Block, draft: Draft) -> None:
    if draft.kind in (Kind.BOOK, Kind.REPORT) and not draft.free_text["series"]:
        # Scopus and Web of Science have the book's own title here, and perhaps only here.
        draft.title = draft.title or block.first("T2")
        is_series = not (draft.is_from_wos or is_start_of(block.first("T2"), draft.title))
        draft["series"] = block.take("T2", lambda _: is_series)
    if draft.kind is Kind.BOOK or draft.is_thesis:
        return
    names = [name for tag in VENUES for name in block.every(tag)]
    is_part = draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION)
    if draft.kind is not Kind.ARTICLE and not is_part:
        names = [name for name in names if name not in (draft.title, draft.free_text["series"])]
    draft.venue = first_text(names) or (block.first("C3") if is_part else "")
    draft.venue_aliases = names[1:] if draft.kind is Kind.ARTICLE else []


def _read_numbers(block: Block, draft: Draft) -> None:
    """Reads the tags whose meaning depends on the type, as Zotero and EndNote write them."""
    first, last = block.first("SP", "C7"), block.first("EP")
    if (draft.kind is Kind.BOOK or draft.is_thesis) and first.isdecimal() and not last:
        draft.extra.append(("bibtex:pagetotal", first))
    else:
        draft.set_pages(first, last)
    serials = block.every("SN")
    if draft.kind is Kind.REPORT or draft.form == "patent":
        numbers = [
            serial for serial in serials if not (ids.find_isbns(serial) or ids.find_issns(serial))
        ]
        draft["issue"] = draft.free_text["issue"] or first_text(numbers)
    draft.serial_numbers = " ".join(serials)
    # EndNote writes an article's issue here, and Zotero a book's number in its series.
    tag = {Kind.ARTICLE: "M1", Kind.BOOK: "M1", Kind.REPORT: "M1", Kind.INCOLLECTION: "SV"}
    if draft.kind in tag and not draft.free_text["issue"]:
        draft["issue"] = block.take(tag[draft.kind], SHORT_NUMBER.fullmatch)
    if draft.kind is Kind.MISC and (draft.genre is Genre.DATA or draft.form == "software"):
        draft.set_version(block.first("ET"))
    elif draft.kind is not Kind.ARTICLE:  # For an article, it is the date it went online.
        draft["edition"] = block.first("ET")


def _read_type_of_work(block: Block, draft: Draft) -> None:
    """Reads M3, in which older programs write the DOI."""
    text = block.first("M3")
    if ids.clean_doi(text):
        draft.doi = draft.doi or text
    elif text and (draft.kind is Kind.REPORT or draft.is_thesis) and text not in OWN_TYPES:
        draft.extra.append(("bibtex:type", to_latex(text)))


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
    draft.authors = [replace(author, orcid=orcids.get(author.name, "")) for author in draft.authors]
