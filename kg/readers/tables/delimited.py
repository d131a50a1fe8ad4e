"""CSV and TSV, with any usual separator, and whatever stands above the header."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress

from kg.readers.draft import Draft
from kg.readers.source import Item, Source
from kg.readers.tables.rows import MAX_TITLE_ROWS, IsHeader, Table, is_header

SEPARATORS = ",;\t|"
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
csv.field_size_limit(1 << 30)  # No cell is refused here: a draft leaves out one that is too long.


def find_header(text: str, is_header: IsHeader = is_header) -> tuple[int, str] | None:
    """Gives the index of the header's line, and the separator."""
    for index, line in enumerate(text[:200_000].split("\n")[: MAX_TITLE_ROWS + 1]):
        if line.lstrip().startswith("<"):  # A DTD lists "author|title|year" too.
            return None
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            with suppress(csv.Error):
                if is_header(_split(line, separator)):
                    return index, separator
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def rows_from_header(text: str, is_header: IsHeader) -> list[tuple[int, list[str] | None]]:
    """Gives the line and cells of each row from the header on. An open quote gives None."""
    if not (found := find_header(text, is_header)):
        return []
    return [(index + 1, cells) for index, cells in _rows(text.split("\n"), *found)]


def read(source: Source) -> Iterator[Item]:
    start, separator = find_header(source.text) or (0, ",")
    lines = source.text.split("\n")
    table = Table(_split(lines[start], separator))
    width = len(table.header)
    split_rows = _unquoted_rows if table.is_wos and separator == "\t" else _rows
    for index, cells in split_rows(lines, start + 1, separator):
        line = index + 1
        if cells is None or any(cells):
            source.is_cut = cells is None or (len(cells) < width and lines[-1] != "")
        if cells is None:
            yield Draft(line).skip("a quote in this row is never closed")
        elif any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells and the header {width}"
            yield Draft(line).skip(f"{cause}; quote the cells that hold {separator!r}")
        else:
            yield from table.read_row(line, cells)


def _unquoted_rows(lines: list[str], at: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Gives each row's line index and cells, for Web of Science, whose quotes are plain text."""
    while at < len(lines):
        start, cells = at, lines[at].split(separator)
        at += 1
        # A line break that was typed in a spreadsheet leaves the last cell's quote open.
        while cells[-1].startswith('"') and cells[-1].count('"') % 2 and at < len(lines):
            end = at
            while end + 1 < len(lines) and separator not in lines[end]:
                end += 1
            cells[-1:] = "\n".join([cells[-1], *lines[at : end + 1]]).split(separator)
            at = end + 1
        yield start, [_unquoted(cell) for cell in cells]


def _unquoted(cell: str) -> str:
    """Gives the cell without the quotes that a spreadsheet adds when it saves such a file again."""
    return match[1].replace('""', '"') if (match := QUOTED.fullmatch(cell)) else cell


def _rows(lines: list[str], at: int, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Gives each row's line index and cells, or None for a row with an open quote."""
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
            is_whole = lines[at].count('"') % 2 == 0
            yield at, _split(lines[at], separator) if is_whole else None
            at += 1
