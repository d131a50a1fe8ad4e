"""`cache/`: one index, which `current` names, and a folder for each generation of the graph.

The index changes in place, in SQLite's WAL mode. A reader's transaction sees one state of it, whose
stamp names the generation that belongs to that state. A generation's folder never changes, since
Oxigraph cannot be read while another process writes; it shares its large files with the one before.
"""

import fcntl
import hashlib
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from kg.iris import Iris
from kg.store.copies import Copies
from kg.store.files import checksum_of_ends
from kg.store.index import Index
from kg.store.lasting import Lasting
from kg.store.manifest import Manifest
from kg.store.migration import OLD_INDEX
from kg.store.version import LAYOUT, Version

Checksums = dict[str, tuple[int, int]]  # Of each file: that of its two ends, and that of all of it.


class Recipe(Struct, frozen=True):
    """What a generation must share with the next for that to be built from it."""

    iris: Iris
    identifiers_only: bool
    has_graph: bool
    version: Version
    own_sources: tuple[str, ...]
    has_counts: bool = True  # Of the graph's terms. Making them takes as long as lifting it.

    @property
    def with_graph(self) -> "Recipe":
        """The recipe with the graph's options on. Recipes equal in this give the same index."""
        return replace(self, has_graph=True, has_counts=True)


class Stamp(Struct, frozen=True):
    """What one state of the index was built from."""

    generation: int
    build: str  # Random, since a generation's number comes again after the cache is deleted.
    files: Checksums
    recipe: Recipe
    inputs: str  # A digest of the sources and the decisions.
    manifest: Manifest  # With what only the cache knows of the sources.
    lasting: Lasting
    # A command that only reads may bring the cache up to date, but leaves these to the next write.
    has_unsaved_iris: bool
    unsaved_pins: dict[str, str]

    @property
    def version(self) -> str:
        """Gives a digest of all from which the graph follows."""
        causes = self.inputs, self.recipe.with_graph
        return hashlib.sha256(msgspec.json.encode(causes)).hexdigest()[:16]

    @property
    def has_columns(self) -> bool:
        return "columns/terms" in self.files


@lru_cache(maxsize=16)
def _places(workspace: Path, number: int) -> tuple[Path, ...]:
    """Gives a generation's paths. They are cached, as joining them is a tenth of a request."""
    folder = workspace / "cache" / str(number)
    return folder, folder / "graph", folder / "columns", folder / "lease"


class Generation:
    def __init__(self, workspace: Path, number: int) -> None:
        self.number = number
        self.folder, self.graph, self.columns, self._lease = _places(workspace, number)

    def seal(self, previous: "Generation | None", known: Checksums) -> Checksums:
        """Marks the generation as complete, and gives its files' checksums.

        Nothing is synced to disk, since the checksums reveal any damage from a power cut.
        """
        self._lease.touch()
        files: Checksums = {}
        for path in self.folder.rglob("*"):
            name = str(path.relative_to(self.folder))
            if previous and name in known and path.samefile(previous.folder / name):
                files[name] = known[name]
            elif path.is_file() and not path.name.startswith("LO"):  # RocksDB's LOG and LOCK.
                files[name] = checksum_of_ends(path), _checksum(path)
        return files

    def has(self, files: Checksums, *, thoroughly: bool = False) -> bool:
        """Tells whether its files are undamaged: at both ends, or `thoroughly` in every byte."""
        check = _checksum if thoroughly else checksum_of_ends
        with suppress(OSError):
            return all(
                check(self.folder / name) == checksums[thoroughly]
                for name, checksums in files.items()
            )
        return False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps writers from removing the generation. Raises FileNotFoundError if one just has."""
        with self._lease.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            self._lease.stat()
            yield

    def remove_if_unused(self) -> None:
        """Deletes the generation's folder, unless a reader holds its lease."""
        with suppress(FileNotFoundError, NotADirectoryError), self._lease.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            self._lease.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)


def index_path(workspace: Path, number: int) -> Path:
    """Gives an index's path. It is numbered after the generation with which it began."""
    return workspace / "cache" / f"index-{number}.sqlite"


def pointer_path(workspace: Path) -> Path:
    return workspace / "cache" / "current"


def current_index(workspace: Path) -> Path:
    with suppress(OSError, ValueError):
        return index_path(workspace, int(pointer_path(workspace).read_bytes()))
    return index_path(workspace, 0)  # Which never exists.


def create(workspace: Path) -> None:
    (workspace / "cache").mkdir(exist_ok=True)
    if not (ignore := workspace / "cache" / ".gitignore").exists() or not ignore.stat().st_size:
        ignore.write_text("*\n")


def stamp_of(workspace: Path, index: Index) -> Stamp | None:
    """Gives the stamp of an index's state, or None if that cannot be used as it is."""
    with suppress(sqlite3.DatabaseError, msgspec.DecodeError):
        for (data,) in index.db.execute("SELECT stamp FROM state WHERE layout = ?", (LAYOUT,)):
            stamp = msgspec.json.decode(data, type=Stamp)
            is_whole = Generation(workspace, stamp.generation).has(stamp.files)
            return stamp if is_whole else None
    return None


def current_stamp(workspace: Path) -> Stamp | None:
    path = current_index(workspace)
    with suppress(sqlite3.DatabaseError), closing(Index.read_only(path)) as index:
        return stamp_of(workspace, index)
    return None


def history_lines(workspace: Path) -> Iterator[bytes]:
    """Yields the current index's lines for `iris.jsonl`, as far as it can be read."""
    with (
        suppress(sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError),
        closing(Index.read_only(current_index(workspace))) as index,
    ):
        yield from index.history_lines()


def generations(workspace: Path) -> list[Generation]:
    names = (path.name for path in workspace.glob("cache/*"))
    return [Generation(workspace, int(name)) for name in names if name.isdecimal()]


def next_generation(workspace: Path) -> Generation:
    """Gives a generation whose number no folder or index in the cache has yet."""
    numbers = [generation.number for generation in generations(workspace)]
    numbers += (
        int(path.stem.removeprefix("index-"))
        for path in workspace.glob("cache/index-[0-9]*.sqlite")
    )
    return Generation(workspace, max(numbers, default=0) + 1)


def tidy(workspace: Path) -> None:
    """Removes old indexes and generations, and what a write that was killed has left."""
    stamp, index = current_stamp(workspace), current_index(workspace)
    for generation in generations(workspace):
        # The index of format 1 knows IRIs that a new one must take over first.
        is_needed = generation.number == stamp.generation if stamp else False
        if not is_needed and (stamp or not (generation.folder / OLD_INDEX).exists()):
            generation.remove_if_unused()
    for path in workspace.glob("cache/index-*"):
        if not path.name.startswith(index.name):
            path.unlink()
    Copies(workspace).tidy(stamp.manifest.hashes if stamp else ())


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while data := file.read(1 << 20):
            checksum = zlib.crc32(data, checksum)
    return checksum
