"""Reads a table that a user has filled in, as CSV or as a workbook."""

from collections.abc import Callable, Iterator, Sequence, Set
from pathlib import Path

from kg.clean.text import clean_text, text_key
from kg.errors import Error, UnreadableError
from kg.readers.decoding import decode
from kg.readers.parts import refuse_foreign
from kg.readers.tables import cells, delimited, workbook
from kg.readers.tables.rows import IsHeader, is_total, repeats

MISSING = ("NA", "N/A", "n/a", "NaN", "NULL", "null", "#N/A", "-")  # But "Na" and "Nan" are names.
Row = dict[str, str]  # By its headers, without their case, spaces and punctuation.
Sheet = Sequence[tuple[int, list[str] | None]]  # The number and cells of each row.


def rows_of(
    path: Path, has_columns: Callable[[Set[str]], bool], wanted: str
) -> list[tuple[int, Row]]:
    """Gives each row with its number. `wanted` says in words what `has_columns` looks for."""

    def is_header(names: Sequence[str]) -> bool:
        return has_columns({text_key(name[:100]) for name in names})

    try:
        sheets = list(_sheets(path.read_bytes(), is_header))
        if not any(sheets):
            raise UnreadableError(f"it has no header that names {wanted}")
        return [row for sheet in sheets if sheet for row in _rows(sheet)]
    except (OSError, UnreadableError) as error:
        raise Error(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _sheets(data: bytes, is_header: IsHeader) -> Iterator[Sheet]:
    """Yields the rows of a CSV file, or of each visible sheet, from the header on."""
    refuse_foreign(data)
    if not workbook.recognises(data):
        yield delimited.rows_from_header(decode(data)[0], is_header)
        return
    sheets, hidden = workbook.sheets_of(data)
    for name, rows in sheets.items():
        if name not in hidden and (start := workbook.find_header(rows, is_header)) is not None:
            yield rows[start:]


def _rows(sheet: Sheet) -> Iterator[tuple[int, Row]]:
    """Yields each row's number and its cells by header, except empty rows, headers and totals."""
    header = sheet[0][1] or []
    for number, texts in sheet[1:]:
        if texts is None:
            raise UnreadableError(f"a quote in row {number} is never closed")
        if any(map(str.strip, texts[len(header) :])):
            raise UnreadableError(f"row {number} has more cells than the header; quote its commas")
        row: Row = {}
        for name, text in zip(header, texts, strict=False):
            value, key = clean_text(cells.unguarded(text.replace("\n", "; "))), text_key(name)
            value = "" if value in MISSING else value
            if value and row.get(key, "") not in ("", value):  # A header may be there twice.
                key += str(len(row))  # So the second column gets a key of its own.
            row[key] = row.get(key) or value
        if any(row.values()) and not (repeats(texts, header) or is_total(texts)):
            yield number, row
