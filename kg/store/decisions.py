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
from kg.store.subjects import parse_subject, subject_text

NAME = "decisions.toml"
HEADER = "# Merges, splits and corrections. To undo one, delete it and run `kg refresh`."
END_MARK = re.compile(r"# end [0-9a-f]{6}\s*")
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
    """Puts a DOI in lower case, and leaves any other term alone."""
    return term.lower() if term.startswith("doi:") else term


def table_for(decision: Decision) -> str:
    """Writes a decision as a TOML table."""
    values = {decision.about: decision.terms, **dict(decision.fields), "pair": decision.pair}
    table = "".join(_line(name, value) for name, value in values.items() if value != ())
    return f"[[{decision.action}]]\n{table}{_notes_for(decision)}"


def _marked(decision: Decision) -> str:
    """Gives a table whose first and last lines no other table has.

    When two branches each add a table, git leaves the lines that they share at either end out of
    the conflict. Keeping both sides would then run the two tables into one.
    """
    (head, _, body), mark = table_for(decision).partition("\n"), id_of(decision)[:6]
    return f"{head}  # {mark}\n{body}# end {mark}\n"


def _line(key: str, value: object) -> str:
    """Writes a value on one line, so that a merge keeps it whole."""
    import tomli_w

    text = tomli_w.dumps({key: value})
    return text.replace("[\n    ", "[").replace(",\n    ", ", ").replace(",\n]", "]")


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
    """Writes the `about` and `unlike` lines, which say what a decision's terms meant."""

    def line(key: str, subjects: Iterable[Subject]) -> str:
        return _line(key, [subject_text(subject) for subject in subjects])

    lines = [f"about.{line(term, subjects)}" for term, subjects in decision.subjects]
    return "".join(lines) + (line("unlike", decision.rivals) if decision.rivals else "")


class Table(NamedTuple):
    text: str  # With the comments and empty lines that follow it.
    decisions: list[Decision]


class DecisionsFile:
    """The file as it was written, in tables, so that an edit leaves order and comments alone."""

    def __init__(self, workspace: Path, *, is_read_only: bool = False) -> None:
        """If it `is_read_only`, pins leave the text alone, and so each decision on its line."""
        self._path, self._is_read_only = workspace / NAME, is_read_only
        self._original = self._text = read_toml(self._path)[1]
        self._tables = list(self._parsed())
        self._as_written = self.decisions
        self.is_edited = False  # Whether a decision has been added or removed.

    @property
    def text(self) -> str:
        return self._text

    @property
    def decisions(self) -> list[Decision]:
        return [decision for table in self._tables for decision in table.decisions]

    def _set(self, texts: Iterable[str]) -> None:
        """Replaces the file's text in memory, and raises if that would not be valid TOML."""
        self._text = "".join(texts).rstrip() + "\n"
        try:
            tomllib.loads(self._text)
        except tomllib.TOMLDecodeError as error:
            raise Error(f"cannot add to {self._path} as it is written: {error}") from None
        self._tables = list(self._parsed())

    def _parsed(self) -> Iterator[Table]:
        """Cuts the text before each `[[` that starts a table, and yields the tables' decisions."""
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
        pairs = {decision.pair for decision in decisions if decision.pair}
        kept = "".join(self._rewritten({old: None for old in self.decisions if old.pair in pairs}))
        if decisions:
            self.is_edited = True
            self._set([kept.rstrip() or HEADER, "\n", *(f"\n{_marked(new)}" for new in decisions)])

    def remove(self, id: str) -> None:
        if not (same := [decision for decision in self.decisions if id_of(decision) == id]):
            raise Error("that decision is gone already")
        self.is_edited = True
        self._set(self._rewritten({same[-1]: None}))

    def pin(self, pinned: Mapping[Decision, Decision]) -> None:
        """Adds to decisions the subjects that have been found for them."""
        if self._is_read_only:
            self._tables = [
                Table(text, [pinned.get(old, old) for old in decisions])
                for text, decisions in self._tables
            ]
        elif pinned:
            self._set(self._rewritten(pinned))

    def unsaved_pins(self) -> dict[str, str]:
        """Gives the table of each decision that is pinned only in memory, by its id in the file."""
        pairs = zip(self._as_written, self.decisions, strict=True) if self._is_read_only else ()
        return {id_of(old): table_for(new) for old, new in pairs if old != new}

    def restore_pins(self, tables: Mapping[str, str]) -> None:
        """Pins decisions as `unsaved_pins` gave them."""
        with_tables = ((old, tables.get(id_of(old))) for old in self.decisions if tables)
        self.pin({old: replace(decision_in(new), line=old.line) for old, new in with_tables if new})

    def _rewritten(self, changes: Mapping[Decision, Decision | None]) -> Iterator[str]:
        """Yields the tables with some decisions pinned, or removed. Their comments stay."""
        for table in self._tables:
            now = [new for old in table.decisions if (new := changes.get(old, old))]
            is_inline = table is self._tables[0] and bool(table.decisions)
            lines = table.text.splitlines(True)
            if is_inline or (table.decisions and not now):
                comments = (line for line in lines if line.lstrip().startswith("#"))
                yield from (line for line in comments if not END_MARK.fullmatch(line))
                yield from (f"\n{_marked(decision)}" for decision in now)
            elif now != table.decisions:
                (old,), (new,) = table.decisions, now
                added = tuple(subject for subject in new.subjects if subject not in old.subjects)
                notes = replace(new, subjects=added, rivals=() if old.rivals else new.rivals)
                end = max(n for n, text in enumerate(lines, 1) if text.strip()[:1] not in ("", "#"))
                yield from ("".join(lines[:end]).rstrip(), "\n", _notes_for(notes), *lines[end:])
            else:
                yield table.text

    def encoded(self) -> bytes | None:
        """Gives the file's new bytes, or None if it stays as it is."""
        if self._text == self._original:
            return None
        if read_toml(self._path)[1] != self._original:
            raise Error(f"{self._path} was edited in the meantime; try again")
        return self._text.encode()
