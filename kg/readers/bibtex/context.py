"""What a folder's BibTeX files share: macros, commands, parent entries and how names are written.

Each part of each file is surveyed once. A part is then read with a context that has only what it
uses, so it means the same wherever the file is cut, and is read again only if that has changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from msgspec import Struct, field, msgpack

from kg.readers.bibtex import commands
from kg.readers.bibtex.commands import Command
from kg.readers.bibtex.name_evidence import facts_in, questions_in
from kg.readers.bibtex.syntax import Entry, Fields, Macro, Value, text_of

T = TypeVar("T")
NAME_FIELDS = ("author", "editor", "authors", "editors")
LINK_FIELDS = ("crossref", "xref", "xdata")
AFTER_ANY_PART = 1 << 40  # A position that is greater than any within a part.


class NeedsContextError(Exception):
    """A part was tried by itself, but something in it depends on the rest of its folder."""


class Parent(Struct, frozen=True, array_like=True):
    """An entry that another may inherit fields from, by `crossref`, `xref` or `xdata`."""

    type: str
    fields: Fields


class Definitions(Struct):
    """Macros, entries and LaTeX commands of one file. Each has its position, for the order."""

    name: str
    macros: dict[str, list[tuple[int, Value]]] = {}
    entries: dict[str, tuple[int, Parent]] = {}  # By key, in lower case.
    commands: dict[str, Command] = {}

    def macro(self, name: str, before: float) -> tuple[int, Value] | None:
        """Gives a macro's last definition before a position, as in BibTeX, or else its first."""
        if not (definitions := self.macros.get(name)):
            return None
        earlier = (definition for definition in reversed(definitions) if definition[0] < before)
        return next(earlier, definitions[0])


class Context(Struct):
    """The definitions that one part of a file uses, from its own file and from the others."""

    own: Definitions
    neighbours: list[Definitions]  # In the order of their names.
    name_facts: list[str]


class Uses(Struct, array_like=True):
    """What some fields ask of their context."""

    macros: set[str] = set()
    keys: set[str] = set()
    name_facts: set[str] = set()

    def add(self, fields: Fields) -> "Uses":
        """Notes the macros, parent keys and facts about names that these fields need."""
        for name, value in fields:
            self.macros.update(piece.name.lower() for piece in value if isinstance(piece, Macro))
            if name in LINK_FIELDS:
                keys = text_of(value).lower()
                self.keys.update(key.strip() for key in (keys, *keys.split(",")))
            elif name in NAME_FIELDS:
                self.name_facts.update(*map(questions_in, _literals(value)))
        return self


class Survey(Struct):
    """What one part of a file defines and uses."""

    macros: list[tuple[str, int, Value]] = []
    entries: dict[str, tuple[int, bytes]] = {}  # Each is decoded only if it is somebody's parent.
    commands: dict[str, Command] = {}
    name_facts: set[str] = set()
    name_macros: set[str] = set()  # Those that stand for names.
    uses: Uses = field(default_factory=Uses)


def survey_of(entries: Iterable[Entry]) -> Survey:
    """Gives what these entries define for the rest of their folder, and what they use of it."""
    survey = Survey()
    for entry in entries:
        if entry.type == "string":
            survey.macros += ((name, entry.position, value) for name, value in entry.fields)
        elif entry.type == "preamble":
            survey.commands.update(commands.defined_in(text_of(entry.fields[0][1])))
        elif not entry.error:
            parent = msgpack.encode(Parent(entry.type, entry.fields))
            survey.entries.setdefault(entry.key.lower(), (entry.position, parent))
            survey.uses.add(entry.fields)
            for value in (value for name, value in entry.fields if name in NAME_FIELDS):
                survey.name_facts.update(*map(facts_in, _literals(value)))
                survey.name_macros.update(
                    piece.name.lower() for piece in value if isinstance(piece, Macro)
                )
    return survey


def _literals(value: Value) -> list[str]:
    """Gives the pieces of a value that are text and not macros."""
    return [piece for piece in value if isinstance(piece, str)]


class Place(NamedTuple):
    file: str
    part: int
    position: int


class Folder:
    """The surveys of a folder's BibTeX files, from which each part's context is made."""

    def __init__(self, files: Mapping[str, Sequence[Survey]]) -> None:
        """Takes the surveys of each file's parts, by the file's name."""
        self._files = dict(sorted(files.items()))
        self._macros: dict[str, list[tuple[Place, Value]]] = defaultdict(list)
        self._commands: dict[str, dict[str, Command]] = defaultdict(dict)
        self._surveys = [
            (file, part, survey)
            for file, surveys in self._files.items()
            for part, survey in enumerate(surveys)
        ]
        for file, part, survey in self._surveys:
            for name, position, value in survey.macros:
                self._macros[name].append((Place(file, part, position), value))
            if survey.commands:
                self._commands[file].update(survey.commands)

    @cached_property
    def _parents(self) -> dict[str, list[tuple[Place, bytes]]]:
        """Gives each file's first entry for each key."""
        parents: dict[str, list[tuple[Place, bytes]]] = defaultdict(list)
        for file, part, survey in self._surveys:
            for key, (position, parent) in survey.entries.items():
                if not parents[key] or parents[key][-1][0].file != file:
                    parents[key].append((Place(file, part, position), parent))
        return parents

    @cached_property
    def _name_facts(self) -> set[str]:
        """Gives the facts from all the folder's names, including those that macros stand for."""
        surveys = [survey for _, _, survey in self._surveys]
        macros = set[str]().union(*(survey.name_macros for survey in surveys))
        texts = (
            text
            for name in macros
            for _, value in self._macros.get(name, ())
            for text in _literals(value)
        )
        return set[str]().union(*(survey.name_facts for survey in surveys), *map(facts_in, texts))

    def context(self, file: str, part: int) -> Context:
        """Gives the definitions that a part of a file uses, directly or through other ones."""
        macros: dict[tuple[Place, str], Value] = {}
        parents: dict[tuple[Place, str], Parent] = {}
        questions, waiting = set[str](), [(file, self._files[file][part].uses)]
        while waiting:
            using_file, uses = waiting.pop()
            questions |= uses.name_facts
            for name in uses.macros:
                for place, value in _nearest(self._macros.get(name, []), using_file):
                    if (place, name) not in macros:
                        macros[place, name] = value
                        waiting.append((place.file, _uses_of_macro(value)))
            for key in uses.keys:
                for place, encoded in _nearest(self._parents.get(key, []), file):
                    if (place, key) not in parents:
                        parents[place, key] = parent = msgpack.decode(encoded, type=Parent)
                        waiting.append((place.file, Uses().add(parent.fields)))
        files = {name: Definitions(name, commands=known) for name, known in self._commands.items()}
        positions = _positions({place for place, _ in (*macros, *parents)}, file, part)
        for place, name in sorted(macros):
            defined = files.setdefault(place.file, Definitions(place.file)).macros
            defined.setdefault(name, []).append((positions[place], macros[place, name]))
        for place, key in sorted(parents):
            entries = files.setdefault(place.file, Definitions(place.file)).entries
            entries[key] = positions[place], parents[place, key]
        own = files.pop(file, Definitions(file))
        # The folder's facts are gathered only if a part asks for one.
        facts = questions & self._name_facts if questions else set()
        return Context(own, [files[name] for name in sorted(files)], sorted(facts))


def _nearest(definitions: list[tuple[Place, T]], file: str) -> list[tuple[Place, T]]:
    """Gives the definitions that are in this file, or all of them if the file has none."""
    return [definition for definition in definitions if definition[0].file == file] or definitions


def _uses_of_macro(value: Value) -> Uses:
    return Uses().add([("author", value)])  # Any macro may stand for names.


def _positions(places: set[Place], file: str, part: int) -> dict[Place, int]:
    """Gives each place a number that keeps their order and is stable under edits elsewhere.

    A place within the part keeps its position. The others are numbered by rank, before or after it.
    """
    positions = {}
    for rank, place in enumerate(sorted(places)):
        if place[:2] == (file, part):
            positions[place] = place.position
        else:
            positions[place] = rank + (AFTER_ANY_PART if place[:2] > (file, part) else -len(places))
    return positions


def context_of(entries: Iterable[Entry]) -> Context:
    """Gives the context of a text that stands alone."""
    return Folder({"": [survey_of(entries)]}).context("", 0)
