"""Reads a source's bytes into records and problems. `formats.py` lists what can be read."""

from collections.abc import Sequence
from typing import NamedTuple

from kg.errors import UnreadableError
from kg.readers.detection import decode, describe_unknown, split_by_format
from kg.readers.formats import FORMATS
from kg.readers.parts import Part
from kg.readers.source import Item, Source

__all__ = ["Part", "read"]


class Reading(NamedTuple):
    items: list[Item]
    formats: list[str]
    needs_neighbours: bool  # It uses a macro or a crossref that it does not define.


def read(part: Part, neighbours: Sequence[tuple[str, bytes]] = ()) -> Reading:
    """The items in a part. `neighbours` are the names and bytes of the BibTeX files beside it."""
    text = decode(part.data)
    beside = [(name, decode(data)) for name, data in neighbours]
    sections = split_by_format(text)
    sources = {name: Source(sections[name], part.first_line, beside) for name in sections}
    items = [item for name, source in sources.items() for item in FORMATS[name].read(source)]
    if not items and not any(FORMATS[name].may_be_empty for name in sources):
        raise UnreadableError(f"it is {describe_unknown(text)}")
    return Reading(items, list(sources), any(each.needs_neighbours for each in sources.values()))
