"""`manifest.json`: the sources and folders that the user has added.

Each has one line, which ends in a comma because "format" comes last. So whichever lines git keeps
in a merge, the file stays valid.
"""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from kg.errors import Error
from kg.model import Problem, Slice
from kg.settings import git_conflict_in
from kg.store.copies import Copies

FORMAT = 3
NAME = "manifest.json"
LOST = "its stored copy is missing or damaged, so its records are left out"


class Source(Struct, frozen=True, omit_defaults=True):
    name: str
    location: str  # An absolute path, a URL, "doi:…" or a harvest. Never served.
    hash: str = ""  # Of the stored copy; "" for a folder's file that could never be read.
    slice: Slice | None = None
    encoding: str = ""  # The one that the user named, if any.
    path: str = ""  # The way from the workspace to its file.
    # Where a harvest ended; or, in the cache alone, a file's size and times when it was stored.
    seen: str = ""
    # Only the cache has these two, since they may be otherwise on another machine.
    error: str = ""  # Why the last try to read it failed.
    is_lost: bool = False  # Whether neither its stored copy nor its file can give its records.

    @property
    def content(self) -> str:
        """Gives what tells whether the source must be read again."""
        return f"{self.hash} {self.slice} {self.encoding}"

    @property
    def is_remote(self) -> bool:
        return not self.location.startswith("/")

    @property
    def is_gone(self) -> bool:
        return not (self.is_remote or os.path.exists(self.location))

    @property
    def folder(self) -> str:
        """Gives the folder that holds its file, or "" if it has no file."""
        return "" if self.is_remote else os.path.dirname(self.location)

    @property
    def failure(self) -> str:
        """Says why it could not be read when that was last tried, and what came of that."""
        if self.is_lost:
            return "; ".join(filter(None, [self.error, LOST]))
        return self.error + ("; kept what it gave before" if self.error and self.hash else "")


class Folder(Struct, frozen=True, omit_defaults=True):
    name: str
    location: str
    slice: Slice | None = None
    removed: tuple[str, ...] = ()  # Paths within it that `refresh` must not bring back.
    encoding: str = ""
    path: str = ""


class Manifest(Struct, frozen=True):
    format: int = FORMAT
    sources: tuple[Source, ...] = ()
    folders: tuple[Folder, ...] = ()

    @property
    def stored(self) -> list[Source]:
        return [source for source in self.sources if source.hash and not source.is_lost]

    @property
    def hashes(self) -> set[str]:
        return {source.hash for source in self.sources if source.hash}

    @property
    def failures(self) -> list[Problem]:
        return [Problem(s.failure, None, True, s.name) for s in self.sources if s.failure]


class _Object(dict[str, Any]):
    """A JSON object that remembers all its members, since a merge may repeat a key."""

    def __init__(self, members: list[tuple[str, Any]]) -> None:
        super().__init__(members)
        self.members = members


def stored_bytes(workspace: Path) -> bytes | None:
    try:
        return (workspace / NAME).read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def decode(data: bytes, workspace: Path) -> Manifest:
    """Reads a manifest of any known format, and drops the repeats that a git merge has left."""
    try:
        document = json.loads(data, object_pairs_hook=_Object)
        if (version := document["format"]) > FORMAT:
            raise Error(
                f"{workspace} has workspace format {version}, which is newer than this bibkg's "
                f"format {FORMAT}; upgrade bibkg"
            )
        if version < 3:  # These had a list of sources and a list of folders.
            return msgspec.convert(document, Manifest)
        sources = msgspec.convert(_entries(document, "source "), list[Source])
        folders = msgspec.convert(_entries(document, "folder "), list[Folder])
    except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
        path = workspace / NAME
        if conflict := git_conflict_in(data.decode(errors="replace")):
            raise Error(f"{path}:{conflict}") from None
        raise Error(f"{path} is damaged ({error}); restore it from a backup") from None
    by_place = {folder.path or folder.location: folder for folder in folders}
    return Manifest(FORMAT, _without_repeats(sources, Copies(workspace)), (*by_place.values(),))


def _entries(document: _Object, prefix: str) -> list[dict[str, Any]]:
    """Gives the members whose keys start with the prefix, each named by the rest of its key."""
    return [
        {**entry, "name": key.removeprefix(prefix)}
        for key, entry in document.members
        if key.startswith(prefix)
    ]


def _without_repeats(sources: list[Source], copies: Copies) -> tuple[Source, ...]:
    """Keeps one source for each file, and gives a number to a name that two files have."""
    by_place: dict[str, Source] = {}
    for source in sources:
        place = source.path or source.location
        # An outdated line names a copy that was deleted when the line was changed.
        if place not in by_place or copies.path(source.hash).exists():
            by_place[place] = source
    by_name: dict[str, Source] = {}
    for source in by_place.values():
        name, number = source.name, 1
        while name in by_name:
            name = f"{source.name}-{(number := number + 1)}"
        by_name[name] = replace(source, name=name)
    return tuple(by_name.values())


def encode(manifest: Manifest, earlier: Manifest) -> bytes:
    """Gives the file's bytes. An entry that is in `earlier` keeps the location that it has there.

    Otherwise each clone of a project would write its own folder into every line.
    """
    unchanged = {_without_location(entry): entry for entry in _lasting(earlier) if entry.path}
    entries = (unchanged.get(_without_location(entry), entry) for entry in _lasting(manifest))
    return "".join(["{\n", *map(_line, entries), f'  "format": {FORMAT}\n}}\n']).encode()


def _lasting(manifest: Manifest) -> Iterable[Source | Folder]:
    """Yields the entries to write to the file, without what only the cache should know."""
    yield from sorted(manifest.folders, key=lambda folder: folder.name)
    for source in (source for source in manifest.sources if source.hash):
        yield replace(source, seen=source.seen if source.is_remote else "", error="", is_lost=False)


def _without_location(entry: Source | Folder) -> Source | Folder:
    return replace(entry, location="")


def _line(entry: Source | Folder) -> str:
    fields = msgspec.to_builtins(entry)
    key = f"{'source' if isinstance(entry, Source) else 'folder'} {fields.pop('name')}"
    return f"  {json.dumps({key: fields}, ensure_ascii=False)[1:-1]},\n"
