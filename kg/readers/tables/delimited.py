"""CSV and TSV, with any usual separator, and whatever stands above the header."""

import csv
from collections.abc import Iterator
from contextlib import suppress

from kg.clean.text import text_key
from kg.model import Problem
from kg.readers.draft import Draft
from kg.readers.source import Item, Source
from kg.readers.tables import columns

SEPARATORS = ",;\t|"
MAX_TITLE_ROWS = 30
csv.field_size_limit(10_000_000)  # Scopus puts a whole reference list in one cell.


def find_header(text: str) -> tuple[int, str] | None:
    """The index of the header's line, and the separator."""
    for index, line in enumerate(text[:200_000].split("\n")[: MAX_TITLE_ROWS + 1]):
        if line.lstrip().startswith("<"):  # A DTD lists "author|title|year" too.
            return None
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            with suppress(csv.Error):
                if columns.is_header(_split(line, separator)):
                    return index, separator
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def read(source: Source) -> Iterator[Item]:
    start, separator = find_header(source.text) or (0, ",")
    lines = source.text.split("\n")
    header = _split(lines[start], separator)
    keys = [text_key(cell) for cell in header]
    for index, cells in _rows(lines, start + 1, separator):
        draft = Draft(source.first_line + index)
        if cells is None:
            yield draft.skip("a quote in this row is never closed")
        elif any(map(str.strip, cells[len(header) :])):
            cause = f"the row has {len(cells)} cells and the header {len(header)}"
            yield draft.skip(f"{cause}; quote the cells that hold {separator!r}")
        elif len(cells) == 1 and cells[0].strip() and len(header) > 2:
            yield Problem("left out a line that is not a row of the table", draft.line)
        elif any(map(str.strip, cells)) and [text_key(c[:100]) for c in cells] != keys:
            columns.fill(draft, zip(header, cells, strict=False))
            yield draft.finish()


def _rows(lines: list[str], at: int, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's line index and cells, or None for a row with an open quote."""
    while at < len(lines):
        start = at
        rest = (lines[index] + "\n" for index in range(start, len(lines)))
        # A lax reader would let one open quote swallow the rows after it.
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield at, cells
                at = start + reader.line_num
        except csv.Error:
            is_whole = lines[at].count('"') % 2 == 0 and len(lines[at]) < csv.field_size_limit()
            yield at, _split(lines[at], separator) if is_whole else None
            at += 1
