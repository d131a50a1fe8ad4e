"""Cuts a source's bytes at record boundaries, into parts that can be read in parallel.

Where it is cut follows from the records there, so that an edit leaves the other parts as they were.
"""

import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from kg.errors import UnreadableError
from kg.readers.xml.dblp import RECORD_START

PART_SIZE = 2 << 20  # A smaller source is not cut.
RECORDS_IN_PART, SAMPLE = 512, 200  # On average; and the bytes of a record that decide.
MAX_WHOLE_SIZE = 1 << 30  # Of every format but dblp's XML, which is streamed.
MAX_RECORD_SIZE = 64 << 20
DBLP_DUMP = re.compile(rb"<dblp[\s>]")
XML_RECORD = re.compile(RECORD_START.encode())
BIBTEX_ENTRY = re.compile(rb"@(?<=\n@)\w+\{[^\s,]+,\s*\n")
BIBTEX_LINKS = (b"@string", b"@comment", b"xref", b"crossref")  # These tie entries together.
RIS_RECORD = re.compile(rb"TY  - (?<=\nTY  - )")
ZIP, OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
OTHER_ZIP = "a zip archive or an Office file; unpack it, or export BibTeX, RIS or CSV"
# A zip that starts with one of these may be a workbook. Only the list at its end tells for sure.
WORKBOOK_MEMBER = rb"xl/|\[Content_Types\]|_rels/|docProps/"
BINARY_FORMATS = [
    (rb"%PDF", "a PDF; export the references as BibTeX or RIS, or add the paper's doi:"),
    (ZIP + rb"(?!(?s:.{0,4096}?)(?:%b))" % WORKBOOK_MEMBER, OTHER_ZIP),
    (rb"SQLite format 3", "an SQLite database; export BibTeX or RIS "
                          "from the program that keeps it"),
    (rb"BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", "compressed, but not with gzip; unpack it"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8", "an image"),
]  # fmt: skip


class Part(NamedTuple):
    data: bytes
    encoding: str = ""  # The one that the user named, if any.


def cut(stream: BinaryIO) -> Iterator[bytes]:
    """Gives the parts of a stream. One that is small, or that cannot be cut, is a single part."""
    head = stream.read(PART_SIZE)
    refuse_foreign(head)
    if is_dblp_dump(head):
        yield from _stream_xml(head, stream)
        return
    data = _whole(stream) if len(head) == PART_SIZE else head
    boundary = _boundary(data) if len(data) > PART_SIZE else None
    starts = (match.start() for match in boundary.finditer(data)) if boundary else ()
    chosen = (at for at in starts if zlib.crc32(data[at : at + SAMPLE]) % RECORDS_IN_PART == 0)
    yield from (data[start:end] for start, end in pairwise([0, *chosen, len(data)]))


def _whole(stream: BinaryIO) -> bytes:
    """Gives all of a stream. It measures first, since a small gzip file may unpack to gigabytes."""
    while stream.read(PART_SIZE):
        if stream.tell() > MAX_WHOLE_SIZE:
            raise UnreadableError("it holds over 1 GiB, which only dblp's XML may; split it")
    stream.seek(0)
    return stream.read()


def refuse_foreign(head: bytes) -> None:
    """Raises if the first bytes are those of a binary format that no reader knows."""
    for signature, advice in BINARY_FORMATS:
        if re.match(signature, head):
            raise UnreadableError(f"it is {advice}")


def is_dblp_dump(head: bytes) -> bool:
    return DBLP_DUMP.search(head, 0, 4096) is not None


def _boundary(data: bytes) -> re.Pattern[bytes] | None:
    """Gives the pattern at which the data can be cut, or None if it must be read whole."""
    if re.match(rb"(?:\xef\xbb\xbf)?\s*TY  - ", data):
        return RIS_RECORD
    if not re.match(rb"(?:\xef\xbb\xbf|\s|%[^\n]*+)*+@\w+\{", data):
        return None
    lowered = data.lower()
    return None if any(link in lowered for link in BIBTEX_LINKS) else BIBTEX_ENTRY


def _stream_xml(data: bytes, stream: BinaryIO) -> Iterator[bytes]:
    while more := stream.read(PART_SIZE):
        data += more
        if match := XML_RECORD.search(data, max(1, len(data) - len(more))):
            yield data[: match.start()]
            data = data[match.start() :]
        elif len(data) > MAX_RECORD_SIZE:
            raise UnreadableError("one of its records is over 64 MiB long")
    yield data
