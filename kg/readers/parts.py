"""Cuts a source's bytes at record boundaries, into parts that can be read in parallel.

Where it is cut follows from the records there, so that an edit leaves the other parts as they were.
"""

import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from typing import BinaryIO, NamedTuple

from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.bibtex import syntax
from kg.readers.decoding import decode
from kg.readers.detection import split_by_format
from kg.readers.tagged import ris
from kg.readers.xml.dblp import RECORD_START

PART_SIZE = 2 << 20  # A smaller source is not cut.
RECORDS_IN_PART = 512  # On average.
SAMPLE = 200  # The checksum of so many characters of a record decides whether to cut before it.
MAX_WHOLE_SIZE = 1 << 30  # Of every format but dblp's XML, which is streamed.
MAX_RECORD_SIZE = 64 << 20
DBLP_DUMP = re.compile(rb"<dblp[\s>]")
XML_RECORD = re.compile(RECORD_START.encode())
DEFINITION = re.compile(r"@[ \t]*(?i:string|preamble)")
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
    # These three are known only if a text has been cut.
    format: str = ""
    problems: tuple[Problem, ...] = ()  # Of the whole text.
    needs_context: bool = False  # Whether the text defines macros, perhaps in another part.


def cut(stream: BinaryIO, encoding: str = "") -> Iterator[Part]:
    """Gives the parts of a stream. One that is small, or that cannot be cut, is a single part."""
    head = stream.read(PART_SIZE)
    refuse_foreign(head)
    if is_dblp_dump(head):
        yield from (Part(data, encoding) for data in dump_pieces(head, stream))
    elif len(head) < PART_SIZE:
        yield Part(head, encoding)
    else:
        yield from _parts_of(Part(_whole(stream), encoding))


def _parts_of(whole: Part) -> Iterator[Part]:
    """Yields a large BibTeX or RIS source in parts of whole records, and any other uncut.

    The encoding and format are detected on the whole, so that no cut can change them. A record's
    checksum decides whether a part begins there, so an edit does not move the other cuts.
    """
    if whole.data.startswith((ZIP, OLE)) or not re.search(rb"(?i)\n(?:@|ER )", whole.data):
        yield whole
        return
    text, problems = decode(whole.data, whole.encoding)
    sections = split_by_format(text)
    (name, text), *others = sections.items()
    if others or name not in ("BibTeX", "RIS"):
        yield whole
        return
    starts = syntax.boundaries(text) if name == "BibTeX" else ris.boundaries(text)
    chosen = (at for at in starts if _checksum(text[at : at + SAMPLE]) % RECORDS_IN_PART == 0)
    safe = [at for at in chosen if name == "RIS" or syntax.can_cut(text, at)]
    has_definitions = name == "BibTeX" and DEFINITION.search(text) is not None
    for start, end in pairwise([0, *safe, len(text)]):
        yield Part(
            text[start:end].encode(), "utf-8", name, () if start else (*problems,), has_definitions
        )


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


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


def dump_pieces(data: bytes, stream: BinaryIO) -> Iterator[bytes]:
    """Yields dblp's dump in pieces of whole records. `data` is what has been read of it."""
    while more := stream.read(PART_SIZE):
        data += more
        if match := XML_RECORD.search(data, max(1, len(data) - len(more))):
            yield data[: match.start()]
            data = data[match.start() :]
        elif len(data) > MAX_RECORD_SIZE:
            raise UnreadableError("one of its records is over 64 MiB long")
    yield data
