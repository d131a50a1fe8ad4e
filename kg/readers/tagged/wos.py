"""Web of Science's plain text."""

from collections.abc import Iterator

from kg.readers.source import Item, Source

START = r"(?!)"


def read(source: Source) -> Iterator[Item]:
    raise NotImplementedError
