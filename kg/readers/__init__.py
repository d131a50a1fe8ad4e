"""Reads a source's bytes into records and problems. `formats.py` lists what can be read."""

from typing import NamedTuple

from kg.clean.text import first_text
from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.bibtex import syntax
from kg.readers.bibtex.context import Context, Survey, survey_of
from kg.readers.decoding import decode
from kg.readers.detection import describe_unknown, split_by_format
from kg.readers.formats import FORMATS, NO_ROW
from kg.readers.parts import Part
from kg.readers.source import Item, Source
from kg.readers.tables import workbook

__all__ = ["Part", "read", "survey"]


class Reading(NamedTuple):
    items: list[Item]
    formats: list[str]
    why_empty: str  # What to tell the user if there is no record among the items.
    is_cut: bool = False  # It ends within a record.


def read(part: Part, context: Context | None = None, *, stands_alone: bool = True) -> Reading:
    """Gives the records and problems in a part of a source.

    BibTeX may use macros and entries from the rest of its folder. If `stands_alone` is false, they
    come from `context`, and NeedsContextError is raised if one is needed but `context` is None.
    """
    if workbook.recognises(part.data):
        return Reading(list(workbook.read(part.data)), ["workbook"], NO_ROW)
    text, sections, problems = _sections(part)
    sources = {
        name: Source(section, context, stands_alone, FORMATS[name].why_empty)
        for name, section in sections.items()
    }
    items = [item for name, source in sources.items() for item in FORMATS[name].read(source)]
    why_empty = first_text(source.why_empty for source in sources.values())
    if not (items or why_empty):
        raise UnreadableError(f"it is {describe_unknown(text)}")
    last = max(sources.values(), key=lambda source: (source.text.count("\n"), len(source.text)))
    return Reading([*problems, *items], list(sources), why_empty, last.is_cut)


def survey(part: Part) -> Survey:
    """Gives what the BibTeX in a part defines and uses."""
    return survey_of(syntax.entries(_sections(part)[1].get("BibTeX", "")))


def _sections(part: Part) -> tuple[str, dict[str, str], list[Problem]]:
    """Gives a part's whole text, its text in each format, and the problems of decoding it."""
    if part.format:
        return (text := part.data.decode()), {part.format: text}, list(part.problems)
    text, problems = decode(part.data, part.encoding)
    return text, split_by_format(text), problems
