"""`sources/`: each source's bytes, gzipped and named by the SHA-256 of the stored file."""

import gzip
import hashlib
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from kg.errors import UnreadableError
from kg.store.files import sync


class Copies:
    def __init__(self, workspace: Path) -> None:
        self.folder = workspace / "sources"

    def path(self, digest: str) -> Path:
        return self.folder / f"{digest}.gz"

    def keep(self, chunks: Iterable[bytes], *, is_gzipped: bool) -> str:
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / "incoming"
        with draft.open("wb") as file:
            if is_gzipped:
                file.writelines(chunks)
            else:
                with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                    packed.writelines(chunks)
        sync(draft)
        draft.replace(self.path(digest := _digest(draft)))
        sync(self.folder)
        return digest

    def is_intact(self, digest: str) -> bool:
        return self.path(digest).is_file() and _digest(self.path(digest)) == digest

    def keep_only(self, digests: Collection[str]) -> None:
        """Removes all other copies, and no other file: the folder may also be the user's."""
        for path in (*self.folder.glob("?" * 64 + ".gz"), *self.folder.glob("incoming")):
            if path.stem not in digests:
                path.unlink()


@contextmanager
def unpacking() -> Iterator[None]:
    """Turns the failures of gzip into an error about the source."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(f"its gzip data is cut short or damaged ({error})") from None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
