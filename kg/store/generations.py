"""`cache/N/`: an index, a graph and its columns, which never change once they are stamped."""

import fcntl
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from kg.iris import Iris
from kg.store.version import Version

SAMPLE = 4096


class Recipe(Struct, frozen=True):
    """What a generation must share with the next for that to be built from it."""

    iris: Iris
    identifiers_only: bool
    has_graph: bool
    version: Version = Version()
    own_sources: tuple[str, ...] = ()


class Stamp(Struct, frozen=True):
    recipe: Recipe
    inputs: str  # A digest of the sources and the decisions.
    files: dict[str, int] = {}  # A quick sample of each.
    checksums: dict[str, int] = {}

    @property
    def has_columns(self) -> bool:
        return "columns/terms" in self.files


class Generation:
    def __init__(self, workspace: Path, number: int) -> None:
        self.workspace, self.number = workspace, number
        self.folder = workspace / "cache" / str(number)
        self.index = self.folder / "index.sqlite"
        self.graph = self.folder / "graph"
        self.columns = self.folder / "columns"
        self._stamp = self.folder / "stamp.json"

    def stamp(self) -> Stamp | None:
        """Gives the stamp, or None if the generation is missing or damaged."""
        try:
            stamp = msgspec.json.decode(self._stamp.read_bytes(), type=Stamp)
            is_whole = all(_sample(self.folder / name) == n for name, n in stamp.files.items())
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        return stamp if is_whole else None

    def seal(self, recipe: Recipe, inputs: str, previous: "Generation | None" = None) -> None:
        """Writes the stamp. Nothing is synced: its samples tell if a power cut has cost a part."""
        paths = (path for path in self.folder.rglob("*") if path.is_file())
        files = {
            str(path.relative_to(self.folder)): _sample(path)
            for path in paths
            if not path.name.startswith("LO")  # RocksDB's LOG and LOCK.
        }
        known = previous._linked_checksums(self) if previous else {}
        checksums = {name: known.get(name) or _checksum(self.folder / name) for name in files}
        self._stamp.write_bytes(msgspec.json.encode(Stamp(recipe, inputs, files, checksums)))

    def _linked_checksums(self, later: "Generation") -> dict[str, int]:
        """Gives the checksums of the files that a later generation shares as hard links."""
        checksums = stamp.checksums if (stamp := self.stamp()) else {}
        shared = (name for name in checksums if (later.folder / name).exists())
        return {n: checksums[n] for n in shared if (later.folder / n).samefile(self.folder / n)}

    def is_intact(self) -> bool:
        """Reads every byte, which `stamp` has no time for."""
        stamp = self.stamp()
        return stamp is not None and all(
            _checksum(self.folder / n) == c for n, c in stamp.checksums.items()
        )

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keeps writers from removing the generation. Raises FileNotFoundError if one just has."""
        with self._stamp.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            self._stamp.stat()
            yield

    def remove_if_unused(self) -> None:
        with suppress(FileNotFoundError, NotADirectoryError), self._stamp.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return
            self._stamp.unlink()
        shutil.rmtree(self.folder, ignore_errors=True)


def all_generations(workspace: Path) -> list[Generation]:
    names = (path.name for path in workspace.glob("cache/*"))
    return [Generation(workspace, int(name)) for name in names if name.isdecimal()]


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
