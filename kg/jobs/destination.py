"""Writes the files that a user asks for. Whatever of the user's it replaces, it first keeps."""

import io
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from kg.errors import Error
from kg.ingest.fetching import is_as_stored
from kg.ingest.locations import is_under
from kg.store import uploads
from kg.store.copies import Copies
from kg.store.files import replacing
from kg.store.manifest import Source
from kg.store.outputs import Outputs
from kg.view.state import View

OWN = (
    "kg.toml", "decisions.toml", "manifest.json", "iris.jsonl", "pushes.json", "outputs.txt",
    "addresses.json", "redirects.tsv", "sources", "cache", uploads.NAME,
)  # fmt: skip
USERS_FOLDERS = ("queries", "templates", "static")


class Destination:
    def __init__(
        self, view: View, may_replace: bool = False, advice: str = "to write over it, add --replace"
    ) -> None:
        self._view, self._may_replace, self._advice = view, may_replace, advice
        self.outputs = Outputs(view.folder)
        self._own = [Path(os.path.realpath(view.folder / name)) for name in OWN]
        files = (source for source in view.manifest.sources if not source.is_remote)
        self._sources = {key: source for source in files for key in _identities(source.location)}

    def _source_at(self, path: Path) -> Source | None:
        """Gives the source whose file is at this path, even through a link, or None."""
        return next(filter(None, map(self._sources.get, _identities(path))), None)

    def check(self, path: Path) -> None:
        """Raises if the path must not be written to."""
        if any(map(Path(os.path.realpath(path)).is_relative_to, self._own)):
            raise Error(f"{path} belongs to the workspace itself; choose another name")
        if not (source := self._source_at(path)):
            return
        if not self._may_replace:
            raise Error(
                f"{path} is the source {source.name}; choose another name, or {self._advice}"
            )
        is_users = source.hash and path.exists() and path not in self.outputs
        if is_users and not is_as_stored(source, Copies(self._view.folder)):
            advice = "run `kg refresh` first, so that the export has your changes"
            raise Error(f"{path} has changed since it was read; {advice}")

    def check_site(self, folder: Path) -> None:
        """Raises if a site in this folder would mix with the workspace's own files."""
        self.check(folder)
        real, workspace = folder.resolve(), self._view.folder.resolve()
        if real == workspace or any(real.is_relative_to(workspace / n) for n in USERS_FOLDERS):
            raise Error(f"{folder} belongs to the workspace itself; choose another folder")

    @contextmanager
    def opened(self, path: Path) -> Iterator[BinaryIO]:
        """Gives a file that replaces the one at `path`, and that no added folder will read back."""
        self.check(path)
        if path.exists() and not path.is_file():  # A pipe or a device.
            with path.open("wb") as stream, self.outputs.noting(stream) as out:
                yield out
            return
        source = self._source_at(path)
        with (
            replacing(path) as file,
            self.outputs.noting(file, source.name if source else "") as out,
        ):
            yield out
            self.check(path)  # Again, since an export takes a while.
            self._keep(path, source)
        real, folders = os.path.realpath(path), self._view.manifest.folders
        if any(is_under(real, os.path.realpath(folder.location)) for folder in folders):
            self.outputs.save_notes_on([path])

    def _keep(self, path: Path, source: Source | None) -> None:
        """Saves what is about to be replaced, unless bibkg wrote it."""
        workspace = self._view.folder
        if source and not path.exists():  # The next refresh would replace its last copy.
            self._report_kept(f"the earlier content of {path}", uploads.rescue(workspace, source))
        elif not (path.exists() and path.stat().st_size):
            return
        elif source or (path not in self.outputs and os.access(workspace, os.W_OK)):
            with path.open("rb") as old:
                self._report_kept(f"the earlier {path}", uploads.keep(workspace, path.name, old))

    def keep_archive(self, folder: Path, names: Iterable[str]) -> None:
        """Saves the files of a site that have been edited since they were written."""
        if os.access(self._view.folder, os.W_OK):
            with TemporaryFile() as packed:
                _write_zip(folder, names, packed)
                kept = uploads.keep(self._view.folder, "edited-pages.zip", packed)
            self._report_kept(f"what was edited in {folder}", kept)

    def _report_kept(self, what: str, kept: Path | None) -> None:
        if kept:
            self._view.progress(f"kept {what} as {kept}", 0, -1)

    @contextmanager
    def encoding_for(self, path: Path, file: BinaryIO) -> Iterator[BinaryIO]:
        """Gives a file that takes UTF-8, and writes the encoding in which `path` will be read."""
        if not ((source := self._source_at(path)) and source.encoding):
            yield file
            return
        yield (buffer := io.BytesIO())
        text = buffer.getvalue().decode()
        try:
            file.write(text.encode(source.encoding))
        except UnicodeEncodeError as error:
            file.write(text.encode("utf-8-sig"))  # The mark outranks the remembered encoding.
            lack = f"{source.encoding} has no '{text[error.start]}'"
            self._view.progress(f"wrote {path} in UTF-8, since {lack}", 0, -1)


def _write_zip(folder: Path, names: Iterable[str], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
    file.seek(0)


def _identities(path: str | Path) -> Iterator[object]:
    """Yields what is equal for two paths of one file, whether it exists now or not."""
    yield os.path.realpath(path)
    with suppress(OSError):
        status = os.stat(path)
        yield status.st_dev, status.st_ino
