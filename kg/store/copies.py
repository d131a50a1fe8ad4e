"""`sources/`: each source's bytes, gzipped and named by the SHA-256 of the stored file.

A new copy waits in the cache until a write commits it.
"""

import gzip
import hashlib
import io
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kg.errors import UnreadableError


class Copies:
    def __init__(self, workspace: Path) -> None:
        self._stored, self._incoming = workspace / "sources", workspace / "cache" / "incoming"

    def path(self, digest: str) -> Path:
        waiting = self._incoming / f"{digest}.gz"
        return waiting if waiting.exists() else self._stored / waiting.name

    def keep(self, chunks: Iterable[bytes], *, is_gzipped: bool) -> str:
        """Stores the bytes, gzipped, in the cache until a write commits them. Gives their hash."""
        self._incoming.mkdir(parents=True, exist_ok=True)
        draft = self._incoming / "draft"
        with draft.open("wb") as file:
            if is_gzipped:
                file.writelines(chunks)
            else:
                with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                    packed.writelines(chunks)
        if not self.is_intact(digest := digest_of(draft)):
            draft.replace(self._incoming / f"{digest}.gz")
        return digest

    def read(self, digest: str) -> bytes:
        return gzip.decompress(self.path(digest).read_bytes())

    def is_intact(self, digest: str) -> bool:
        path = self.path(digest)
        return path.is_file() and digest_of(path) == digest

    def holds(self, digest: str, data: bytes) -> bool:
        """Tells whether a copy has these bytes. Gzip ends with its size, which rules most out."""
        if not self.path(digest).is_file():
            return False
        with self.path(digest).open("rb") as file:
            file.seek(max(file.seek(0, io.SEEK_END) - 4, 0))
            size = int.from_bytes(file.read(), "little")
        return size == len(data) and self.read(digest) == data

    def has_same_content(self, digest: str, other: str, elsewhere: "Copies | None" = None) -> bool:
        """Compares two copies, whose hashes differ if two versions of zlib packed them."""
        with (
            suppress(OSError, EOFError, zlib.error),
            gzip.open(self.path(digest)) as left,
            gzip.open((elsewhere or self).path(other)) as right,
        ):
            while (chunk := left.read(1 << 20)) == right.read(1 << 20):
                if not chunk:
                    return self.is_intact(digest)
        return False

    def waiting(self, digests: Iterable[str]) -> dict[Path, Path]:
        """Gives those of the copies that are only in the cache, each with its lasting place."""
        paths = (self._incoming / f"{digest}.gz" for digest in sorted(digests))
        return {path: self._stored / path.name for path in paths if path.exists()}

    def remove(self, digests: Iterable[str]) -> None:
        for digest in digests:
            (self._stored / f"{digest}.gz").unlink(missing_ok=True)

    def tidy(self, needed: Collection[str]) -> None:
        """Removes drafts, and the copies in the cache that are not needed or are stored by now."""
        for path in self._incoming.glob("*"):
            stored = self._stored / path.name
            if path.stem not in needed or (stored.exists() and digest_of(stored) == path.stem):
                path.unlink()
        for path in self._stored.glob(f".{'?' * 64}.gz.part"):
            path.unlink()
        for folder in (self._incoming, self._stored):
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def unpacking() -> Iterator[None]:
    """Turns the failures of gzip into an error about the source."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"its gzip data is cut short or damaged ({error})") from None


def digest_of(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
