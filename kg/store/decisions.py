"""`decisions.toml`: the user's merges, splits and corrections, one table each."""

import hashlib
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from kg.clean.text import clean_text
from kg.errors import Error
from kg.kinds import DECIDABLE
from kg.model import Decision, Subject
from kg.settings import read_toml
from kg.store.files import replacing
from kg.store.subjects import parse_subject, subject_text

NAME = "decisions.toml"
HEADER = "# Merges, splits and corrections. To undo one, delete it and run `kg refresh`."
ACTIONS = ("merge", "split", "fix")


class Notes(msgspec.Struct):
    """What bibkg adds to a table, to say what its terms meant."""

    about: dict[str, list[str]] = {}
    unlike: list[str] = []
    pair: tuple[str, ...] = ()


NOTES = Notes.__struct_fields__


def checked(action: str, entry: object, line: int = 0) -> Decision:
    """Gives the decision in a table of the file, or raises an Error that says what is wrong."""
    abouts = [name for name in DECIDABLE if isinstance(entry, dict) and name in entry]
    if not isinstance(entry, dict) or len(abouts) != 1:
        raise Error(f"a {action} needs one list, of publications, people, venues or institutions")
    about, least = abouts[0], 1 if action == "fix" else 2
    terms = [entry[about]] if isinstance(entry[about], str) else entry[about]
    if (
        not isinstance(terms, list)
        or len(terms) < least
        or not all(isinstance(t, str) for t in terms)
    ):
        raise Error(f"a {action} needs a list of at least {least} {about}, each in quotes")
    fields = {n: clean_text(str(value)) for n, value in entry.items() if n not in (about, *NOTES)}
    known = DECIDABLE[about].fixes if action == "fix" else {}
    for name, value in fields.items():
        if name not in known:
            raise Error(
                f"a {action} of {about} has no field '{name}'; it has: {', '.join(known) or 'none'}"
            )
        if not known[name].accepts(value):
            raise Error(f"the {name} {known[name].demand}")
    if action == "fix" and not fields:
        raise Error(f"a fix needs a field to set: {', '.join(known)}")
    try:
        notes = msgspec.convert({name: entry[name] for name in NOTES if name in entry}, Notes)
    except msgspec.ValidationError as error:
        raise Error(f"about, unlike and pair take lists of texts in quotes: {error}") from None
    subjects = tuple(
        (_folded(term), tuple(parse_subject(text, is_signed=about == "people") for text in texts))
        for term, texts in notes.about.items()
        if _folded(term) in map(_folded, terms)
    )
    rivals = tuple(parse_subject(text, is_signed=False) for text in notes.unlike)
    named = tuple(map(_folded, terms))
    return Decision(action, about, named, tuple(fields.items()), line, subjects, rivals, notes.pair)


def _folded(term: str) -> str:
    return term.lower() if term.startswith("doi:") else term


def table_for(decision: Decision) -> str:
    import tomli_w

    values = {decision.about: decision.terms, **dict(decision.fields), "pair": decision.pair}
    table = tomli_w.dumps({name: value for name, value in values.items() if value != ()})
    return f"[[{decision.action}]]\n{table}{_notes_for(decision)}"


def decision_in(table: str) -> Decision:
    """Reads what `table_for` wrote."""
    with suppress(ValueError, TypeError):
        ((action, (entry,)),) = tomllib.loads(table).items()
        if action in ACTIONS:
            return checked(action, entry)
    raise Error("that is no decision")


def id_of(decision: Decision) -> str:
    """Gives an id that edits of the other decisions leave alone."""
    return hashlib.sha256(table_for(decision).encode()).hexdigest()[:16]


def _notes_for(decision: Decision) -> str:
    import tomli_w

    def line(key: str, subjects: Iterable[Subject]) -> str:
        return tomli_w.dumps({key: [subject_text(each) for each in subjects]})

    lines = [f"about.{line(term, subjects)}" for term, subjects in decision.subjects]
    return "".join(lines) + (line("unlike", decision.rivals) if decision.rivals else "")


class Table(NamedTuple):
    text: str  # With the comments and empty lines that follow it.
    decisions: list[Decision]


class DecisionsFile:
    """The file as it was written, in tables, so that an edit leaves order and comments alone."""

    def __init__(self, workspace: Path) -> None:
        self._path = workspace / NAME
        self._original = self._text = read_toml(self._path)[1]
        self._tables = list(self._parsed())

    @property
    def decisions(self) -> list[Decision]:
        return [each for table in self._tables for each in table.decisions]

    def _set(self, texts: Iterable[str]) -> None:
        self._text = "".join(texts).rstrip() + "\n"
        try:
            tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            raise Error(f"cannot add to {self._path} as it is written: {error}") from None
        self._tables = list(self._parsed())

    def _parsed(self) -> Iterator[Table]:
        text, start = "", 1
        for number, line in enumerate([*re.split(r"(?<=\n)", self._text), "[["], 1):
            if line.lstrip().startswith("[["):
                with suppress(tomllib.TOMLDecodeError):  # Then the line is within a value.
                    yield Table(text, list(self._decisions_in(tomllib.loads(text), start)))
                    text, start = "", number
            text += line

    def _decisions_in(self, data: dict[str, object], line: int) -> Iterator[Decision]:
        try:
            for action, entries in data.items():
                if action not in ACTIONS or not isinstance(entries, list):
                    raise Error("expected [[merge]], [[split]] or [[fix]]")
                yield from (checked(action, entry, line) for entry in entries)
        except Error as error:
            raise Error(f"{self._path}:{line}: {error}") from None

    def add(self, *decisions: Decision) -> None:
        """Adds decisions at the end. Each takes the place of an earlier answer for its pair."""
        pairs = {each.pair for each in decisions if each.pair}
        kept = "".join(self._rewritten({old: None for old in self.decisions if old.pair in pairs}))
        if decisions:
            self._set(
                [kept.rstrip() or HEADER, *(f"\n\n{table_for(e).rstrip()}" for e in decisions)]
            )

    def remove(self, id: str) -> None:
        if not (same := [each for each in self.decisions if id_of(each) == id]):
            raise Error("that decision is gone already")
        self._set(self._rewritten({same[-1]: None}))

    def pin(self, pinned: Mapping[Decision, Decision]) -> None:
        """Adds to decisions the subjects that have been found for them."""
        self._set(self._rewritten(pinned))

    def _rewritten(self, changes: Mapping[Decision, Decision | None]) -> Iterator[str]:
        """Yields the tables with some decisions pinned, or removed. Their comments stay."""
        for table in self._tables:
            now = [new for old in table.decisions if (new := changes.get(old, old))]
            is_inline = table is self._tables[0] and bool(table.decisions)
            lines = table.text.splitlines(True)
            if is_inline or (table.decisions and not now):
                yield from (line for line in lines if line.lstrip().startswith("#"))
                yield from (f"\n{table_for(each)}" for each in now)
            elif now != table.decisions:
                (old,), (new,) = table.decisions, now
                added = tuple(each for each in new.subjects if each not in old.subjects)
                notes = replace(new, subjects=added, rivals=() if old.rivals else new.rivals)
                end = max(n for n, text in enumerate(lines, 1) if text.strip()[:1] not in ("", "#"))
                yield from ("".join(lines[:end]).rstrip(), "\n", _notes_for(notes), *lines[end:])
            else:
                yield table.text

    def save(self) -> None:
        if self._text == self._original:
            return
        if read_toml(self._path)[1] != self._original:
            raise Error(f"{self._path} was edited in the meantime; try again")
        with replacing(self._path) as file:
            file.write(self._text.encode())
