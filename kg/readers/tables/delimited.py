"""CSV and TSV, with any usual separator, and whatever stands above the header."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from kg.readers.draft import Draft
from kg.readers.source import Item, Source
from kg.readers.tables.rows import MAX_TITLE_ROWS, IsHeader, Table, is_header

SEPARATORS = ",;\t|"
SAMPLED_LINES, MAX_LINES_IN_ROW = 200, 8
QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
csv.field_size_limit(1 << 30)  # No cell is refused here: a draft leaves out one that is too long.


def find_header(text: str, is_header: IsHeader = is_header) -> tuple[int, str] | None:
    """Gives the index of the header's line, and the separator."""
    for index, line in enumerate(text[:200_000].split("\n")[: MAX_TITLE_ROWS + 1]):
        if line.lstrip().startswith("<"):  # A DTD lists "author|title|year" too.
            return None
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            with suppress(csv.Error):
                if is_header(_split(line, separator)) or is_header(
                    _split(_unwrapped(line), separator)
                ):
                    return index, separator
    return None


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def rows_from_header(text: str, is_header: IsHeader) -> list[tuple[int, list[str] | None]]:
    """Gives the line and cells of each row from the header on. An open quote gives None."""
    if not (header := find_header(text, is_header)):
        return []
    return [(index + 1, cells) for index, cells in _rows(text.split("\n"), *header)]


def read(source: Source) -> Iterator[Item]:
    start, separator = find_header(source.text) or (0, ",")
    lines = source.text.split("\n")
    if _is_wrapped(lines[start : start + SAMPLED_LINES], separator):
        lines = [_unwrapped(line, separator) for line in lines]
    table = Table(_split(lines[start], separator))
    width = len(table.header)
    is_unquoted = table.is_wos and separator == "\t"
    split_rows = _unquoted_rows if is_unquoted else partial(_rows, width=width)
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


def _is_wrapped(lines: list[str], separator: str) -> bool:
    """Tells whether a spreadsheet has opened the file with another separator, and saved it.

    It then has quoted each row whole, or the pieces between that other separator.
    """
    if not is_header(_split(lines[0], separator)):
        return True
    width = len(_split(lines[0], separator))
    unwrapped = (_unwrapped(line, separator) for line in lines[1:] if line.startswith('"'))
    as_it_is, as_unwrapped = (
        sum(len(_split(line, separator)) == width for line in form)
        for form in (lines[1:], unwrapped)
    )
    return as_unwrapped > as_it_is


def _unwrapped(line: str, separator: str = ",") -> str:
    """Gives a line as it was before a spreadsheet saved it with the wrong separator."""
    outer = "," if separator == ";" else ";"
    return outer.join(next(csv.reader([line], delimiter=outer), [])).rstrip(outer)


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


def _rows(
    lines: list[str], at: int, separator: str, width: int = 0
) -> Iterator[tuple[int, list[str] | None]]:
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
            if recovered := _with_unescaped_quotes(
                lines[at : at + MAX_LINES_IN_ROW], separator, width
            ):
                yield at, recovered[0]
                at += recovered[1]
                continue
            is_whole = lines[at].count('"') % 2 == 0
            yield at, _split(lines[at], separator) if is_whole else None
            at += 1


def _with_unescaped_quotes(
    lines: list[str], separator: str, width: int
) -> tuple[list[str], int] | None:
    """Gives the cells and the number of lines of a row whose writer has not doubled its quotes.

    A quote then ends a cell only before a separator, and in a JSON list only after the bracket.
    """
    escaped = re.escape(separator)
    cell = re.compile(rf'(?s)(?:"(\[".*?"\])"|"(.*?)"|(?!")([^{escaped}\n]*))(?:{escaped}|\Z)')
    for count in range(1, len(lines) + 1):
        text, cells, at = "\n".join(lines[:count]), list[str](), 0
        while len(cells) < width and (match := cell.match(text, at)):
            cells.append(match[1] or match[2] or match[3] or "")
            at = match.end()
        if (
            at == len(text)
            and len(cells) == width > 0
            and (cells[-1] or text[-1] in separator + '"')
        ):
            # Over several lines, an open quote could as well have swallowed whole rows.
            is_sound = count == 1 or all(
                line.count(separator) < width - 1 for line in lines[1 : count - 1]
            )
            return (cells, count) if (is_sound and text.count('"') % 2 == 0) or count == 1 else None
    return None
