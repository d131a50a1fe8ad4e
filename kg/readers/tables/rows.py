"""Makes records of the rows under a header, whichever kind of file holds them."""

import re
from collections.abc import Callable, Iterator, Sequence

from kg.clean.identifiers import DOI
from kg.clean.numbers import YEAR
from kg.clean.text import excerpt, text_key
from kg.model import Problem
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item
from kg.readers.tables import columns, wos

MAX_TITLE_ROWS = 30  # The rows that may stand above the header.
MAX_HEADER_LENGTH = 100  # Only so many characters of a cell are compared with a header.
IsHeader = Callable[[Sequence[str]], bool]
TOTAL = re.compile(
    r"(?i)(?:grand |sub-?)?(?:totals?|sum|count|average)(?: (?:of )?[a-z]{1,12}s)?"
    r"[:\s\d,.()=n]*+(?:(?<=\d )[a-z]{1,12}\)?)?"
)
# Words in the header of a column that may hold a field, under the name that we would read.
LOOKALIKES = {
    "authors": "author|creator",
    "year": "year|date",
    "venue": "journal|venue|conference",
    "doi": "doi",
}
# A header with one of these is about something else, such as "Author keywords" or "Date added".
OTHERWISE = re.compile(
    r"(?i)\bids?\b|keyw|affil|address|count|mail|orcid|correspond|number of|add|modif|access|export"
    r"|creat(?:ed|ion)|updat|retriev|issn|abbrev|locat|code|sponsor|book|group|conference d|filing"
    r"|query|search|entry|\bper\b|(?-i:Per[A-Z])"
)
# An unread column is reported only if a cell matches its field's pattern, or else `WORDED`.
FITS = {"year": YEAR, "doi": DOI}
WORDED = re.compile(r"[^\W\d]{2}")


def is_header(cells: Sequence[str]) -> bool:
    return wos.is_header(set(_keys(cells))) or columns.is_header(cells)


def is_total(cells: Sequence[str]) -> bool:
    """Tells whether a row has only numbers beside a word such as "Total"."""
    worded = [cell.strip() for cell in cells if re.search(r"[^\W\d]", cell)]
    return len(worded) == 1 and bool(TOTAL.fullmatch(worded[0]))


def repeats(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Tells whether a row only repeats the header, as where exports were joined."""
    pairs = zip(cells, header, strict=False)
    return all(
        text_key(cell[:MAX_HEADER_LENGTH]) == text_key(name[:MAX_HEADER_LENGTH])
        for cell, name in pairs
    )


class Table:
    def __init__(self, header: Sequence[str]) -> None:
        self.header = header
        self.is_wos = wos.is_header(set(_keys(header)))
        self._suspects = {
            f"table:{name.strip()}": field
            for name in header
            for field, words in LOOKALIKES.items()
            if re.search(words, name[:MAX_HEADER_LENGTH], re.I)
            and not (self.is_wos or OTHERWISE.search(name))
        }

    def read_row(self, line: int, cells: Sequence[str]) -> Iterator[Item]:
        """Gives the row's record, or nothing for an empty row and for the header repeated."""
        if len(cells) == 1 and cells[0].strip() and len(self.header) > 2:
            yield Problem("left out a line that is not a row of the table", line)
        elif is_total(cells):
            yield Problem("left out a row of totals", line)
        elif any(map(str.strip, cells)) and not repeats(cells, self.header):
            draft = Draft(line)
            fill = wos.fill if self.is_wos else columns.fill
            padded = [*cells, *[""] * (len(self.header) - len(cells))]
            fill(draft, zip(self.header, padded, strict=False))
            yield from self._unread(draft)
            yield finish(draft)

    def _unread(self, draft: Draft) -> Iterator[Problem]:
        """Reports, once, each column that seems to hold what a record lacks."""
        values = {
            "authors": draft.authors,
            "year": draft.date,
            "venue": draft.venue,
            "doi": draft.doi,
        }
        for name, cell in draft.extra if self._suspects else ():
            field = self._suspects.get(name)
            if field and not values[field] and FITS.get(field, WORDED).search(cell):
                del self._suspects[name]
                column = excerpt(name.removeprefix("table:"))
                advice = f"if it holds the {field}, call it '{field}'"
                yield Problem(f"did not read the column {column}; {advice}", draft.line)


def _keys(cells: Sequence[str]) -> list[str]:
    """Gives the headers without case, spaces and punctuation, for comparing."""
    return [text_key(cell[:MAX_HEADER_LENGTH]) for cell in cells]
