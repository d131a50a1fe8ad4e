"""`decisions.toml`: the user's merges, splits and corrections, one table each."""

import fcntl
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from kg.clean.text import clean_text
from kg.errors import Error
from kg.kinds import DECIDABLE
from kg.model import Decision
from kg.settings import read_toml
from kg.store.files import replacing

NAME = "decisions.toml"
HEADER = "# Merges, splits and corrections. To undo one, delete it and run `kg refresh`.\n"
TABLE = re.compile(r"\s*\[\[")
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


def read(workspace: Path) -> list[Decision]:
    path = workspace / NAME
    data, text = read_toml(path)
    decisions = []
    for action, entries in data.items():
        headers = re.finditer(rf"(?m)^[ \t]*\[*[ \t]*{re.escape(action)}\b", text)
        lines = [text.count("\n", 0, header.start()) + 1 for header in headers] or [1]
        if action not in ACTIONS or not isinstance(entries, list):
            raise Error(f"{path}:{lines[0]}: expected [[merge]], [[split]] or [[fix]]")
        for at, entry in enumerate(entries):
            line = lines[min(at, len(lines) - 1)]
            try:
                decisions.append(checked(action, entry, line))
            except Error as error:
                raise Error(f"{path}:{line}: {error}") from None
    return decisions


@contextmanager
def _locked(workspace: Path) -> Iterator[Path]:
    """Lets the workbench add a decision while a command holds the workspace for a long build."""
    descriptor = os.open(workspace, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield workspace / NAME
    finally:
        os.close(descriptor)


def append(workspace: Path, decision: Decision) -> None:
    """Adds a decision, and leaves the rest of the file as it was written, comments included."""
    import tomli_w

    with _locked(workspace) as path:
        text = read_toml(path)[1].rstrip() + "\n" if path.exists() else HEADER
        table = {decision.about: decision.terms, **dict(decision.fields)}
        text += f"\n[[{decision.action}]]\n{tomli_w.dumps(table)}"
        try:
            tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            raise Error(
                f"{path} lists its {decision.action}s inline; write each as [[…]]"
            ) from None
        with replacing(path) as file:
            file.write(text.encode())


def history(workspace: Path) -> list[Decision]:
    return sorted(read(workspace), key=lambda decision: decision.line)


def remove(workspace: Path, decision: Decision) -> None:
    """Removes the last decision that says the same. Comments around it stay."""
    with _locked(workspace) as path:
        lines = read_toml(path)[1].splitlines(True)
        same = [d for d in history(workspace) if replace(d, line=0) == replace(decision, line=0)]
        if not (same and TABLE.match(lines[start := same[-1].line - 1])):
            raise Error(f"that decision is not a table of its own in {path}; edit the file")
        end = next(
            (at for at in range(start + 1, len(lines)) if TABLE.match(lines[at])), len(lines)
        )
        comments = [line for line in lines[start:end] if line.lstrip().startswith("#")]
        text = "".join([*lines[:start], *comments, *lines[end:]]).rstrip() + "\n"
        with replacing(path) as file:
            file.write(text.encode())
