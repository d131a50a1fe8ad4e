"""Looks up `@string` macros and crossref parents: in the entry's own file, then beside it."""

import calendar
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from kg.clean.text import Report
from kg.readers.bibtex.syntax import Entry, Macro, Value, entries
from kg.readers.source import Source

MONTHS = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr, "Sept")}
REPEATABLE = {"keywords": "; ", "keyword": "; ", "url": " ", "ee": " ", "author": " and "}
MAX_EXPANSION = 1_000_000
MAX_MACRO_DEPTH = 20


class ExpansionError(Exception):
    """A macro that never ends, or that grows too large."""


class Definitions(NamedTuple):
    """The macros and the entries of one file."""

    name: str
    macros: dict[str, list[tuple[int, Value]]]  # The position and value of each definition.
    entries: dict[str, Entry]

    def macro(self, name: str, before: float) -> tuple[int, Value] | None:
        """A macro's last definition before a position, as in BibTeX, or else its first."""
        known = self.macros.get(name, [])
        return next((d for d in reversed(known) if d[0] < before), known[0] if known else None)


def _index(name: str, parsed: Iterable[Entry]) -> Definitions:
    file = Definitions(name, {}, {})
    for entry in parsed:
        if entry.type == "string":
            for macro, value in entry.fields:
                file.macros.setdefault(macro, []).append((entry.position, value))
        elif not entry.error:
            file.entries.setdefault(entry.key.lower(), entry)
    return file


class Scope:
    """The definitions that the entries of one file can use."""

    def __init__(self, source: Source, own: list[Entry]) -> None:
        self.source = source
        self.own = _index("", own)
        self._expanded: dict[tuple[str, str, int], tuple[str, list[str]]] = {}

    @cached_property
    def neighbours(self) -> list[Definitions]:
        self.source.needs_neighbours = True
        return [_index(name, entries(text)) for name, text in sorted(self.source.neighbours)]

    def fields(self, entry: Entry, file: Definitions, report: Report) -> dict[str, str]:
        """The fields of an entry of `file`, with macros expanded and repeated lists joined."""
        fields: dict[str, str] = {}
        for name, value in entry.fields:
            text = self._expand(value, file, entry.position, report, 0)
            if not fields.get(name):
                fields[name] = text
            elif name in REPEATABLE and text != fields[name]:
                fields[name] += REPEATABLE[name] + text
            elif text and text != fields[name]:
                report(f"the field {name} is repeated; kept the first")
        return fields

    def parent(self, key: str, report: Report) -> dict[str, str] | None:
        """The fields of the entry that a crossref names, or None if no file has it."""
        key = key.strip().lower()
        files = [self.own] if key in self.own.entries else self.neighbours
        candidates = [(file, file.entries[key]) for file in files if key in file.entries]
        if not candidates:
            return None
        file, entry = candidates[0]
        if others := [each for each, other in candidates if other.fields != entry.fields]:
            report(f"crossref '{key}' differs in {file.name} and {others[0].name}; used the first")
        return self.fields(entry, file, report)

    def _expand(self, value: Value, file: Definitions, at: int, report: Report, depth: int) -> str:
        if len(value) == 1 and not isinstance(value[0], Macro):
            return value[0]
        pieces, size = [], 0
        for piece in value:
            if isinstance(piece, Macro):
                piece = self._macro(piece, file, at, report, depth)
            pieces.append(piece)
            size += len(piece)
            if size > MAX_EXPANSION:
                raise ExpansionError(f"a macro expands to over {MAX_EXPANSION:,} characters")
        return "".join(pieces)

    def _macro(self, word: str, file: Definitions, at: int, report: Report, depth: int) -> str:
        name = word.lower()
        if name in MONTHS and name not in file.macros:
            return str(word)
        if depth > MAX_MACRO_DEPTH:
            raise ExpansionError(f"the macro '{word}' is defined in terms of itself")
        files = [file] if name in file.macros else [self.own, *self.neighbours]
        where = at if name in file.macros else float("inf")
        candidates = [(each, known) for each in files if (known := each.macro(name, where))]
        if not candidates:
            report(f"the macro '{word}' is not defined; kept its name")
            return " and " if name == "and" else str(word)
        file, (position, value) = candidates[0]
        if (cache_key := (file.name, name, position)) not in self._expanded:
            repairs: list[str] = []
            if others := [each for each, (_, other) in candidates if other != value]:
                repairs.append(f"the macro '{name}' differs in {file.name} and {others[0].name}; "
                               "used the first")  # fmt: skip
            text = self._expand(value, file, position, repairs.append, depth + 1)
            self._expanded[cache_key] = text, list(dict.fromkeys(repairs))
        text, repairs = self._expanded[cache_key]
        for repair in repairs:
            report(repair)
        return text
