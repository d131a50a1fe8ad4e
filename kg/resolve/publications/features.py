"""A record reduced to what matching compares, and the keys of the blocks that it is in."""

import re
from functools import cached_property

from kg.clean.names import name_block, name_words
from kg.clean.numbers import edition_number
from kg.clean.text import text_key
from kg.clean.venue_terms import REPORT_SERIES
from kg.clean.venues import is_venue_like
from kg.model import Genre, Kind, Record
from kg.resolve.publications.titles import Title

PAGE_COUNT = re.compile(r"\d+ ?(?:pp?\.?|pages)")
PAGE_RANGE = re.compile(r"\W*(?:pp?\b\W*|pages\W*)\d.*|\D*(\d+)\D{0,2}-\D{0,2}(\d+)\W*")
SENTENCE_END = re.compile(r"(?<=.{10})[.?]['\"”]*\.? ")
REPORT = re.compile(r"(?i)(?:in )?tech(?:nical|\.)? ?rep(?:ort|\.)?\b")
AFFIX = 20  # Letters. The blocking keys of a title's start and end are multiples of this long.


class MatchFeatures:
    """A record's fields in the form in which they are compared, with misplaced values put right."""

    def __init__(self, record: Record) -> None:
        work = self.work = record.work
        title, self.venue = (work.title, work.venue) if work.venue else _title_and_venue(work.title)
        # People cite the report that they have read, with the title and the authors of the paper.
        if work.kind is not Kind.REPORT and REPORT.match(self.venue):
            self.venue = ""
        # A working paper is a report, whichever type its entry has.
        series = REPORT_SERIES.search(self.venue)
        self.kind = Kind.REPORT if series else work.kind
        self.record, self.title = record, Title(title)
        self.people = work.authors or work.editors
        self.is_preprint = work.genre is Genre.PREPRINT
        self.recurs = False  # Whether its venue uses the title again and again.
        volume, issue, pages = work.volume, work.issue, work.pages
        issue = issue or (series and series[2]) or ""
        if not pages and _is_page_range(volume):
            volume, pages = "", volume
        elif not pages and _is_page_range(issue):
            issue, pages = "", issue
        self.volume, self.issue = _first_number(volume), _first_number(issue)
        if self.volume == str(work.year):  # What databases fill in when they know none.
            self.volume = ""
        first, _, last = ("" if PAGE_COUNT.fullmatch(pages) else pages).partition("-")
        self.first_page, self.last_page = _page(first), _page(last)

    @property
    def is_early(self) -> bool:
        """Tells whether it is the kind of work that is published again later."""
        return self.is_preprint or self.kind is Kind.REPORT

    @cached_property
    def related(self) -> list[str]:
        """The keys of the entries that this entry names as its reprint, translation or the like."""
        return dict(self.work.extra).get("bibtex:related", "").replace(",", " ").split()

    @cached_property
    def families(self) -> list[str]:
        """The folded family names of the people, or the words of the names if all are groups."""
        people = [name_words(person.name)[-1] for person in self.people if not person.name.is_group]
        return people or [word for person in self.people for word in name_words(person.name)]

    @cached_property
    def name_parts(self) -> set[str]:
        """Gives every word of every name, since exports swap and split names in every way."""
        parts = {word for person in self.people for word in name_words(person.name)}
        return parts | {text_key(person.name.family) for person in self.people}

    @cached_property
    def edition(self) -> str:
        in_title = re.search(r"(\w+) (?:edition|ed|edn)$", self.title.whole)
        return edition_number(self.work.edition or (in_title[1] if in_title else ""))

    def block_keys(self) -> list[str]:
        """Gives several tight keys: blocks stay small, and one damaged field hides no match."""
        keys, title = self.work.identifiers, self.title.key
        families = [name_words(person.name)[-1] for person in self.people]
        lead, year = families[:2], self.work.year
        if title:
            keys.append(f"title {title}")
        else:
            keys.append(f"untitled {lead[:1]} {year}")
        keys += [f"title {text_key(other)}" for other, _ in self.work.other_titles]
        if len(title) > AFFIX:
            keys += f"start {title[: AFFIX * 3 // 2]}", f"finish {title[-AFFIX * 2 :]}"
        if title and lead:
            keys += (f"begin {title[: AFFIX // 2]} {family}" for family in (min(families), lead[0]))
            keys.append(f"end {title[-AFFIX * 3 // 4 :]} {lead[0]}")
        if self.volume and self.first_page:
            keys.append(f"place {self.volume} {self.first_page} {self.last_page} {year}")
        if self.first_page and lead:
            keys.append(f"page {self.first_page} {lead[0]} {self.volume or year}")
        if len(lead) > 1:  # In alphabetical order, since some sources know no other.
            keys.append(f"team {sorted(families)[:3]} {year}")
        elif lead:
            keys.append(f"alone {name_block(self.people[0].name)} {year}")
        return keys


def _title_and_venue(text: str) -> tuple[str, str]:
    """Splits a title from a venue that runs on after it. The venue is "" if there is none."""
    for end in SENTENCE_END.finditer(text[:1000]):
        if is_venue_like(rest := text[end.end() :]):
            return text[: end.start()], rest
    return text, ""


def _is_page_range(text: str) -> bool:
    """Tells whether a volume or issue really holds pages, and not a double issue such as "3-4"."""
    match = PAGE_RANGE.fullmatch(text[:40]) if text and not text.isdigit() else None
    return bool(match and (not match[1] or int(match[2]) - int(match[1]) > 3))


def _first_number(text: str) -> str:
    digits = re.search(r"\d+", text)
    return digits[0].lstrip("0") if digits else ""


def _page(text: str) -> str:
    """Gives a page without its letter, which only some databases give a supplement's pages."""
    digits = re.search(r"\d+(?::\d+)?", text)
    return digits[0].lstrip("0") if digits else ""
