"""What a reader is given, and what it gives back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, AnyStr

from kg.model import Problem, Profile, Record, Statement

if TYPE_CHECKING:
    from kg.readers.bibtex.context import Context

Item = Record | Profile | Statement | Problem

PARTIAL = "this is one page of a longer list"


@dataclass
class Source:
    """The text of a source, or of a part of it, with "\\n" line ends."""

    text: str
    context: "Context | None" = None  # What its BibTeX uses of the whole file, and of others.
    stands_alone: bool = True  # Whether it is its own context.
    why_empty: str = ""  # A reader may say here why a sound file has no records.
    is_cut: bool = False  # A reader says here that the text ends within a record.
    _position: int = 0
    _newlines: int = 0

    def line_at(self, position: int) -> int:
        """Gives a position's line number. It counts from the last one asked for, to stay fast."""
        if position < self._position:
            self._newlines -= self.text.count("\n", position, self._position)
        else:
            self._newlines += self.text.count("\n", self._position, position)
        self._position = position
        return 1 + self._newlines


def spans(start: re.Pattern[AnyStr], text: AnyStr) -> Iterator[tuple[re.Match[AnyStr], int]]:
    """Gives each match of a record's `start`, with the position at which that record ends."""
    matches: list[re.Match[AnyStr]] = list(start.finditer(text))
    return zip(matches, [*(match.start() for match in matches[1:]), len(text)], strict=False)


def partial_reply(count: int, total: int | None, line: int | None = None) -> Problem:
    """Gives the problem for a service's reply that is one page of a longer list."""
    share = f"{count:,} of {total:,}" if total else f"{count:,} results"
    return Problem(f"{PARTIAL}, {share}; add the other pages too", line)


def is_partial(item: object) -> bool:
    """Tells whether an item is the problem that a reply is only one page of a longer list."""
    return isinstance(item, Problem) and item.message.startswith(PARTIAL)
