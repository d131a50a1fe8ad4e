"""Keeps only some venues and years of a source."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import BinaryIO

from kg.model import Record, Slice
from kg.readers.parts import PART_SIZE, XML_RECORD, dump_pieces, is_dblp_dump
from kg.readers.source import spans

YEAR = re.compile(rb"<year>\s*(\d{4})")


def keeps(wanted: Slice, record: Record) -> bool:
    """Tells whether a record is within the wanted dblp key prefixes and years."""
    return _is_in_slice(wanted, record.work.dblp, record.work.year)


def _is_in_slice(wanted: Slice, key: str, year: int | None) -> bool:
    if wanted.only and not any(f"{key}/".startswith(f"{prefix}/") for prefix in wanted.only):
        return False
    return not wanted.years or (year is not None and wanted.years[0] <= year <= wanted.years[1])


def sliced(stream: BinaryIO, wanted: Slice) -> Iterator[bytes]:
    """Gives the bytes to store: of dblp's dump only the wanted records, of other formats all."""
    if not is_dblp_dump(head := stream.read(PART_SIZE)):
        yield from chain([head], iter(partial(stream.read, PART_SIZE), b""))
        return
    yield b"<dblp>\n"
    for data in dump_pieces(head, stream):
        for start, end in spans(XML_RECORD, data):
            year = YEAR.search(data, start.start(), end)
            if _is_in_slice(wanted, start[2].decode("latin-1"), int(year[1]) if year else None):
                yield data[start.start() : end].partition(b"</dblp>")[0].rstrip() + b"\n"
    yield b"</dblp>\n"
