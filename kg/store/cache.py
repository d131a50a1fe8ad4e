"""`cache/`: one index, and for each generation a folder with its graph and its columns.

The index changes in place, in SQLite's WAL mode. A reader's transaction sees one state of it, whose
stamp names the generation that belongs to that state. A generation's folder never changes, since
Oxigraph cannot be read while another process writes; it shares its large files with the one before.
"""

import fcntl
import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from kg.iris import Iris
from kg.store.index import Index
from kg.store.manifest import Manifest
from kg.store.version import LAYOUT, Version

SAMPLE = 4096
Checksums = dict[str, tuple[int, int]]  # Of each file: that of its two ends, and that of all of it.


class Recipe(Struct, frozen=True):
    """What a generation must share with the next for that to be built from it."""

    iris: Iris
    identifiers_only: bool
    has_graph: bool
    version: Version
    own_sources: tuple[str, ...]


class Stamp(Struct, frozen=True):
    """What one state of the index was built from."""

    manifest: Manifest
    recipe: Recipe
    inputs: str  # A digest of the sources and the decisions.
    files: Checksums

    @property
    def has_columns(self) -> bool:
        return "columns/terms" in self.files


@lru_cache(maxsize=16)
def _places(workspace: Path, number: int) -> tuple[Path, ...]:
    """Each request needs these, and joining paths is a tenth of its work."""
    folder = workspace / "cache" / str(number)
    return folder, folder / "graph", folder / "columns", folder / "lease"


class Generation:
    def __init__(self, workspace: Path, number: int) -> None:
        self.number = number
        self.folder, self.graph, self.columns, self._lease = _places(workspace, number)

    def seal(self, previous: "Generation | None", known: Checksums) -> Checksums:
        """Gives its files' checksums. Nothing is synced, since they show what a power cut cost."""
        self._lease.touch()
        files: Checksums = {}
        for path in self.folder.rglob("*"):
            name = str(path.relative_to(self.folder))
            if previous and name in known and path.samefile(previous.folder / name):
                files[name] = known[name]
            elif path.is_file() and not path.name.startswith("LO"):  # RocksDB's LOG and LOCK.
                files[name] = _sample(path), _checksum(path)
        return files

    def has(self, files: Checksums, *, thoroughly: bool = False) -> bool:
        """Tells whether its files are undamaged: at both ends, or `thoroughly` in every byte."""
        check = _checksum if thoroughly else _sample
        with suppress(OSError):
            return all(check(self.folder / name) == its[thoroughly] for name, its in files.items())
        return False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps writers from removing the generation. Raises FileNotFoundError if one just has."""
        with self._lease.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            self._lease.stat()
            yield

    def remove_if_unused(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError), self._lease.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            self._lease.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)


def index_path(workspace: Path, number: int) -> Path:
    return workspace / "cache" / f"index-{number}.sqlite"


def stamp_of(workspace: Path, index: Index) -> Stamp | None:
    """Gives the stamp of an index's state, or None if that cannot be used as it is."""
    with suppress(sqlite3.DatabaseError, msgspec.DecodeError):
        for (data,) in index.db.execute("SELECT stamp FROM state WHERE layout = ?", (LAYOUT,)):
            stamp = msgspec.json.decode(data, type=Stamp)
            is_whole = Generation(workspace, stamp.manifest.generation).has(stamp.files)
            return stamp if is_whole else None
    return None


def current_stamp(workspace: Path, listed: Manifest) -> Stamp | None:
    path = index_path(workspace, listed.index)
    with suppress(sqlite3.DatabaseError), closing(Index.read_only(path)) as index:
        return stamp_of(workspace, index)
    return None


def generations(workspace: Path) -> list[Generation]:
    names = (path.name for path in workspace.glob("cache/*"))
    return [Generation(workspace, int(name)) for name in names if name.isdecimal()]


def tidy(workspace: Path, listed: Manifest) -> None:
    """Removes old indexes and generations, and what a write that was killed has left."""
    stamp = current_stamp(workspace, listed)
    for generation in generations(workspace):
        if generation.number not in (listed.generation, stamp and stamp.manifest.generation):
            generation.remove_if_unused()
    for path in workspace.glob("cache/index-*"):
        if not path.name.startswith(index_path(workspace, listed.index).name):
            path.unlink()


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while data := file.read(1 << 20):
            checksum = zlib.crc32(data, checksum)
    return checksum


def _sample(path: Path) -> int:
    with path.open("rb") as file:
        head = file.read(SAMPLE)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - SAMPLE))
        return zlib.crc32(head + file.read() + str(size).encode())
