"""`outputs.txt`: a hash of each file that bibkg has exported, so that no folder reads it back."""

import hashlib
import io
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

NAME = "outputs.txt"
SITE_LISTING = ".kg-site.json"  # A static site lists its files itself.


def site_listing(folder: Path) -> set[str]:
    """Gives the files that `kg site` has written into a folder, as paths from there."""
    with suppress(OSError, ValueError):
        return set(json.loads((folder / SITE_LISTING).read_bytes()))
    return set()


class Outputs:
    def __init__(self, workspace: Path) -> None:
        self._path, self._known = workspace / NAME, dict[str, set[str]]()  # Hashes, by size.
        with suppress(OSError):
            for line in self._path.read_text("ascii", "replace").splitlines():
                size, _, digest = line.partition(" ")
                self._known.setdefault(size, set()).add(digest)

    def __contains__(self, path: str) -> bool:
        with suppress(OSError):
            digests = self._known.get(str(os.path.getsize(path)))
            return digests is not None and _digest(path) in digests
        return False

    def note(self, size: int, digest: str) -> None:
        if size and digest not in self._known.get(str(size), ()):
            # A read-only workspace can still be exported.
            with suppress(OSError), self._path.open("a") as file:
                file.write(f"{size} {digest}\n")

    @contextmanager
    def noting(self, file: BinaryIO) -> Iterator[BinaryIO]:
        """Gives a file that writes to `file`, and notes what was written when the block ends."""
        hashing = Hashing(file)
        yield cast(BinaryIO, hashing)
        self.note(hashing.size, hashing.hash.hexdigest())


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


def _digest(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
