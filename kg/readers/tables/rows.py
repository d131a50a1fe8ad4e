"""Makes records of the rows under a header, whichever kind of file holds them."""

from collections.abc import Iterator, Sequence

from kg.clean.text import text_key
from kg.model import Problem
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item
from kg.readers.tables import columns, wos

MAX_TITLE_ROWS = 30


def is_header(cells: Sequence[str]) -> bool:
    return wos.is_header(set(_keys(cells))) or columns.is_header(cells)


class Table:
    def __init__(self, header: Sequence[str]) -> None:
        self.header = header
        self.keys = _keys(header)
        self.is_wos = wos.is_header(set(self.keys))

    def read_row(self, line: int, cells: Sequence[str]) -> Iterator[Item]:
        """Gives the row's record, or nothing for an empty row and for the header repeated."""
        if len(cells) == 1 and cells[0].strip() and len(self.header) > 2:
            yield Problem("left out a line that is not a row of the table", line)
        elif any(map(str.strip, cells)) and not self._repeats_header(cells):
            draft = Draft(line)
            fill = wos.fill if self.is_wos else columns.fill
            padded = [*cells, *[""] * (len(self.header) - len(cells))]
            fill(draft, zip(self.header, padded, strict=False))
            yield finish(draft)

    def _repeats_header(self, cells: Sequence[str]) -> bool:
        pairs = zip(cells, self.keys, strict=False)
        return all(text_key(cell[:100]) == key for cell, key in pairs)


def _keys(cells: Sequence[str]) -> list[str]:
    return [text_key(cell[:100]) for cell in cells]
