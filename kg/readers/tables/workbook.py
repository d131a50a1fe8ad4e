"""Excel workbooks (xlsx and xls). A record's line is its row's number."""

import io
import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from msgspec.structs import replace
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from kg.clean.text import excerpt
from kg.errors import UnreadableError
from kg.model import Problem, Record
from kg.readers.parts import OLE, OTHER_ZIP, ZIP
from kg.readers.source import Item
from kg.readers.tables.rows import MAX_TITLE_ROWS, IsHeader, Table, is_header

MAX_UNPACKED_SIZE = 256 << 20
MAX_CELLS = 20_000_000  # Of the rectangle that a sheet's values span, which is held in memory.
FILLED_CELL = re.compile(rb'[<:]c\s[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,10})"[^<>/]{0,200}+>')
NO_HEADER = "header with a 'title' column and another known one"
DAMAGED = "it is a workbook that is damaged or cut short; save it again as xlsx or CSV"
OTHER_OLE = "it is an old Word file, or a workbook that is locked or damaged; save it as CSV"


def recognises(data: bytes) -> bool:
    """Tells whether the data is in one of the two containers that workbooks come in."""
    return data.startswith((ZIP, OLE))


def sheets_of(data: bytes) -> tuple[dict[str, list[tuple[int, list[str]]]], set[str]]:
    """Gives the rows of each sheet that has any, and the names of the hidden sheets."""
    if data.startswith(ZIP):
        _check_archive(data)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            visible = SheetVisibleEnum.Visible
            hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != visible}
            return {name: rows for name, rows in _sheets(book) if rows}, hidden
    except (CalamineError, OSError):
        raise UnreadableError(DAMAGED if data.startswith(ZIP) else OTHER_OLE) from None


def read(data: bytes) -> Iterator[Item]:
    """Gives the records of every sheet that has a header, and a problem for each other sheet."""
    sheets, hidden = sheets_of(data)
    header_rows = {name: find_header(rows) for name, rows in sheets.items()}
    if all(index is None for index in header_rows.values()):
        raise UnreadableError(f"it is a workbook in which no sheet has a {NO_HEADER}")
    for name, index in header_rows.items():
        if index is None:
            yield Problem(f"left out the sheet {excerpt(name)}; to add it, give it a {NO_HEADER}")
        elif name in hidden:
            yield Problem(f"left out the hidden sheet {excerpt(name)}; to add it, unhide it")
        else:
            for item in _read_sheet(sheets[name], index):
                yield _naming_sheet(item, name) if len(sheets) > 1 else item


def _check_archive(data: bytes) -> None:
    """Raises unless a zip archive is a sound workbook within the limits."""
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            # calamine also reads ods and xlsb, but their extent is not known before it does.
            if "xl/workbook.xml" not in archive.namelist():
                raise UnreadableError(f"it is {OTHER_ZIP}")
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_SIZE:
                limit = f"{MAX_UNPACKED_SIZE >> 20} MiB"
                raise UnreadableError(f"it unpacks to over {limit}; split it, or save it as CSV")
            for member in archive.infolist():
                content = _unpack(archive, member)
                if member.filename.startswith("xl/worksheets/"):
                    _check_extent(content)
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        raise UnreadableError(DAMAGED) from None


def _unpack(archive: ZipFile, member: ZipInfo) -> bytes:
    """Gives a member's content, or raises as soon as it proves longer than the archive says."""
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack all at once.
        raise BadZipFile
    declared = member.file_size
    member.file_size += 1  # zipfile stops at this size, but calamine would not.
    with archive.open(member) as stream:
        content = stream.read(member.file_size)
    if len(content) != declared:
        raise BadZipFile
    return content


def _check_extent(sheet: bytes) -> None:
    """Raises if a sheet's XML spans so many cells that loading it would take too much memory."""
    height, letters = 0, set()
    for cell in FILLED_CELL.finditer(sheet):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    if height * max(map(_column_number, letters), default=0) > MAX_CELLS:
        raise UnreadableError(
            f"a sheet spans over {MAX_CELLS:,} cells; delete stray cells far from the table, "
            "or save it as CSV"
        )


def _column_number(letters: bytes) -> int:
    """Gives the number of a spreadsheet's column: 1 for A, and 27 for AA."""
    places = enumerate(reversed(letters))
    return int(sum((letter - ord("A") + 1) * 26**place for place, letter in places))


def _sheets(book: CalamineWorkbook) -> Iterator[tuple[str, list[tuple[int, list[str]]]]]:
    """Gives each sheet's name, and the number and cells of its rows that are not empty."""
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(
            skip_empty_area=False
        )
        yield name, [(n, list(map(_text, row))) for n, row in enumerate(rows, 1) if any(row)]


def _text(cell: object) -> str:
    """Gives a cell as CSV would hold it: a whole number without ".0", a date as 2020-03-05."""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else str(cell)


def find_header(
    rows: Sequence[tuple[int, list[str]]], is_header: IsHeader = is_header
) -> int | None:
    """Gives the index of the header among a sheet's first rows, or None if there is none."""
    candidates = enumerate(islice(rows, MAX_TITLE_ROWS + 1))
    return next((index for index, (_, cells) in candidates if is_header(cells)), None)


def _read_sheet(rows: Sequence[tuple[int, list[str]]], header_index: int) -> Iterator[Item]:
    table = Table(rows[header_index][1])
    for number, cells in rows[header_index + 1 :]:
        yield from table.read_row(number, cells)


def _naming_sheet(item: Item, name: str) -> Item:
    """Gives the item with the sheet's name in its problems, since row numbers recur."""
    where = f" (sheet {excerpt(name)})"
    if isinstance(item, Record):
        return replace(item, repairs=tuple(repair + where for repair in item.repairs))
    return replace(item, message=item.message + where) if isinstance(item, Problem) else item
