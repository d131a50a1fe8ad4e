"""Reads a source's bytes into records and problems. `formats.py` lists what can be read."""

from collections.abc import Sequence
from typing import NamedTuple

from kg.clean.text import first_text
from kg.errors import UnreadableError
from kg.readers.decoding import decode
from kg.readers.detection import describe_unknown, split_by_format
from kg.readers.formats import FORMATS, NO_ROW
from kg.readers.parts import Part
from kg.readers.source import Item, Source
from kg.readers.tables import workbook

__all__ = ["Part", "read"]


class Reading(NamedTuple):
    items: list[Item]
    formats: list[str]
    needs_neighbours: bool  # It uses a macro or a crossref that it does not define.
    why_empty: str  # What to tell the user if there is no record among the items.
    is_cut: bool = False  # It ends within a record.


def read(part: Part, neighbours: Sequence[tuple[str, Part]] = ()) -> Reading:
    """Gives the items in a part. `neighbours` are the BibTeX files beside it, with their names."""
    if workbook.recognises(part.data):
        return Reading(list(workbook.read(part.data)), ["workbook"], False, NO_ROW)
    text, problems = decode(part)
    beside = [(name, decode(whole)[0]) for name, whole in neighbours]
    sources = {
        name: Source(section, beside, why_empty=FORMATS[name].why_empty)
        for name, section in split_by_format(text).items()
    }
    items = [item for name, source in sources.items() for item in FORMATS[name].read(source)]
    why_empty = first_text(source.why_empty for source in sources.values())
    if not (items or why_empty):
        raise UnreadableError(f"it is {describe_unknown(text)}")
    needs_neighbours = any(source.needs_neighbours for source in sources.values())
    last = max(sources.values(), key=lambda source: (source.text.count("\n"), len(source.text)))
    return Reading([*problems, *items], list(sources), needs_neighbours, why_empty, last.is_cut)
