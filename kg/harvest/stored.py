"""A harvest as a workspace stores it: for each page a line of JSON, then the page as it came.

The newest pages come first, and their records replace those with the same key in later pages.
"""

from collections.abc import Iterator
from typing import IO

import msgspec
from msgspec.structs import replace

from kg.harvest.service import Page


class Head(msgspec.Struct):
    """The line of JSON that stands before a stored page, and gives the length of its data."""

    size: int
    page: Page  # Without its data.


def encoded(page: Page) -> bytes:
    """Gives the bytes that store a page: a line of JSON that describes it, then its data."""
    head = Head(len(page.data), replace(page, data=b""))
    return msgspec.json.encode(head) + b"\n" + page.data + b"\n"


def read(file: IO[bytes]) -> Iterator[tuple[Page, set[str]]]:
    """Yields each page, with the keys of its records that are replaced or deleted."""
    seen: set[str] = set()
    while line := file.readline():
        head = msgspec.json.decode(line, type=Head)
        page = replace(head.page, data=file.read(head.size + 1)[:-1])
        seen.update(page.gone)
        yield page, seen.intersection((*page.records, *page.gone))
        seen.update(page.records)
