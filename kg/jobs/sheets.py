"""Reads a table that a user has filled in."""

import csv
import io
from pathlib import Path

from kg.clean.text import text_key
from kg.errors import Error
from kg.readers import Part
from kg.readers.decoding import decode


def rows_of(path: Path) -> list[dict[str, str]]:
    """Gives the rows by their headers, which lose their case, spaces and underscores."""
    try:
        text, _ = decode(Part(path.read_bytes()))
        delimiter = max(",;\t", key=text.partition("\n")[0].count)
        header, *rows = list(csv.reader(io.StringIO(text), delimiter=delimiter)) or [[]]
    except (OSError, csv.Error) as error:
        raise Error(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    if long := next((at for at, row in enumerate(rows, 2) if any(row[len(header) :])), None):
        raise Error(f"{path}: row {long} has more cells than the header; put quotes around commas")
    return [
        dict(zip(map(text_key, header), map(str.strip, row), strict=False))
        for row in rows
        if any(row)
    ]
