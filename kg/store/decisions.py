"""`decisions.toml`: the user's merges, splits and corrections, one table each."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kg.clean.text import clean_text
from kg.errors import Error
from kg.kinds import DECIDABLE
from kg.model import Decision
from kg.settings import read_toml
from kg.store.files import replacing

NAME = "decisions.toml"
HEADER = "# Merges, splits and corrections. To undo one, delete it and run `kg refresh`."
ACTIONS = ("merge", "split", "fix")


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
    fields = {name: clean_text(str(value)) for name, value in entry.items() if name != about}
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
    terms = [term.lower() if term.startswith("doi:") else term for term in terms]
    return Decision(action, about, tuple(terms), tuple(fields.items()), line)


class Table(NamedTuple):
    text: str  # With the comments and empty lines that follow it.
    decisions: list[Decision]


class DecisionsFile:
    """The file as it was written, in tables, so that an edit leaves order and comments alone."""

    def __init__(self, workspace: Path) -> None:
        self._path = workspace / NAME
        self._original = self.text = read_toml(self._path)[1]

    @property
    def decisions(self) -> list[Decision]:
        return [each for table in self._tables() for each in table.decisions]

    def _tables(self) -> Iterator[Table]:
        text, start = "", 1
        for number, line in enumerate([*self.text.splitlines(True), "[["], 1):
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
        import tomli_w

        for decision in decisions:
            table = tomli_w.dumps({decision.about: decision.terms, **dict(decision.fields)})
            self.text = f"{self.text.rstrip() or HEADER}\n\n[[{decision.action}]]\n{table}"
        try:
            tomllib.loads(self.text)
        except tomllib.TOMLDecodeError:
            advice = "write each as [[…]]"
            raise Error(f"{self._path} lists its decisions inline; {advice}") from None

    def remove(self, decision: Decision) -> None:
        """Removes one of its `decisions`. The comments in its table stay."""
        tables = list(self._tables())
        if not (own := next((t for t in tables[1:] if t.decisions == [decision]), None)):
            raise Error(f"that decision is not a table of its own in {self._path}; edit the file")
        comments = (line for line in own.text.splitlines(True) if line.lstrip().startswith("#"))
        texts = ("".join(comments) if table is own else table.text for table in tables)
        self.text = "".join(texts).rstrip() + "\n"

    def save(self) -> None:
        if self.text == self._original:
            return
        if read_toml(self._path)[1] != self._original:
            raise Error(f"{self._path} was edited in the meantime; try again")
        with replacing(self._path) as file:
            file.write(self.text.encode())
