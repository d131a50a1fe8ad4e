"""Knows the files that bibkg has written by their hashes, so that no added folder reads one back.

Each is noted in the cache. Only those that lie in an added folder get into `outputs.txt`.
"""

import hashlib
import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

from kg.store.copies import digest_of

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

NAME = "outputs.txt"
SITE_LISTING = ".kg-site.json"  # A static site lists its files itself.
Notes = dict[str, dict[str, str]]  # By size and hash: the source that it replaced, or "".


def site_listing(folder: Path) -> dict[str, int | None]:
    """Gives the files that `kg site` has written into a folder, each with its checksum if known."""
    with suppress(OSError, ValueError):
        listed = json.loads((folder / SITE_LISTING).read_bytes())
        return listed if isinstance(listed, dict) else dict.fromkeys(listed)
    return {}


class Outputs:
    def __init__(self, workspace: Path) -> None:
        self._lasting, self._cached = workspace / NAME, workspace / "cache" / NAME
        self._notes = _read(self._lasting, self._cached)

    def __contains__(self, path: str | Path) -> bool:
        return self._key_of(path) is not None

    def replaced_by(self, path: str | Path) -> str:
        """Gives the name of the source over which this file's content was exported, or ""."""
        key = self._key_of(path)
        return self._notes[key[0]][key[1]] if key else ""

    def _key_of(self, path: str | Path) -> tuple[str, str] | None:
        """Gives a file's size and hash if bibkg wrote that content, and else None."""
        with suppress(OSError):
            size = str(os.path.getsize(path))
            if size in self._notes and (digest := digest_of(path)) in self._notes[size]:
                return size, digest
        return None

    def note(self, size: int, digest: str, replaced: str = "") -> None:
        """Remembers in the cache that bibkg wrote content of this size and hash."""
        known = self._notes.setdefault(str(size), {})
        if size and (digest not in known or replaced not in ("", known[digest])):
            known[digest] = replaced
            _append(self._cached, f"{size} {digest} {replaced}")

    def save_notes_on(self, paths: Iterable[str | Path]) -> None:
        """Makes the notes on these files outlast the cache."""
        saved = _read(self._lasting)
        for size, digest in dict.fromkeys(filter(None, map(self._key_of, paths))):
            if saved.get(size, {}).get(digest) != (replaced := self._notes[size][digest]):
                _append(self._lasting, f"{size} {digest} {replaced}")

    @contextmanager
    def noting(self, file: BinaryIO, replaced: str = "") -> Iterator[BinaryIO]:
        """Gives a file that writes to `file`, and notes what was written when the block ends."""
        hashing = Hashing(file)
        yield cast(BinaryIO, hashing)
        self.note(hashing.size, hashing.hash.hexdigest(), replaced)


def _read(*paths: Path) -> Notes:
    notes: Notes = {}
    for path in paths:
        with suppress(OSError):
            for line in path.read_text("utf-8", "replace").splitlines():
                size, digest, replaced = [*line.split(" ", 2), "", ""][:3]
                notes.setdefault(size, {})[digest] = replaced
    return notes


def _append(path: Path, line: str) -> None:
    # A read-only workspace can still be exported.
    with suppress(OSError), path.open("a", encoding="utf-8") as file:
        file.write(f"{line.rstrip()}\n")


class Hashing(io.BufferedIOBase):
    """Passes on what is written to it, and keeps its size and its hash."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.size, self.hash = file, 0, hashlib.sha256()

    def writable(self) -> bool:
        return True

    def flush(self) -> None:
        if not self._file.closed:
            self._file.flush()

    def write(self, data: "ReadableBuffer") -> int:
        self.hash.update(data)
        self.size += (size := memoryview(data).nbytes)
        self._file.write(data)
        return size
