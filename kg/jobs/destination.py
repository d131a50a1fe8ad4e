"""Writes the files that a user asks for, and never over a source or the workspace's own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kg.errors import Error
from kg.store.files import replacing
from kg.store.outputs import Outputs
from kg.view.state import View

OWN = (
    "kg.toml", "decisions.toml", "manifest.json", "iris.jsonl", "pushes.json", "outputs.txt",
    "addresses.json", "sources", "cache",
)  # fmt: skip


class Destination:
    def __init__(
        self, view: View, may_replace: bool = False, advice: str = "to write over it, add --replace"
    ) -> None:
        workspace, self._advice = view.folder, advice
        self.outputs = Outputs(workspace)
        self._own = [Path(os.path.realpath(workspace / name)) for name in OWN]
        files = (each for each in view.manifest.sources if not (each.is_remote or may_replace))
        self._sources = {key: each.name for each in files for key in _identities(each.location)}

    def check(self, path: Path) -> None:
        """Raises if writing to the path would cost the user's data."""
        if any(map(Path(os.path.realpath(path)).is_relative_to, self._own)):
            raise Error(f"{path} belongs to the workspace itself; choose another name")
        if name := next(filter(None, map(self._sources.get, _identities(path))), None):
            raise Error(f"{path} is the source {name}; choose another name, or {self._advice}")

    @contextmanager
    def opened(self, path: Path) -> Iterator[BinaryIO]:
        """Gives a file that replaces the one at `path`, and that no added folder will read back."""
        self.check(path)
        is_stream = path.exists() and not path.is_file()
        with (
            path.open("wb") if is_stream else replacing(path) as file,
            self.outputs.noting(file) as out,
        ):
            yield out


def _identities(path: str | Path) -> Iterator[object]:
    """Yields what is equal for two paths of one file, whether it exists now or not."""
    yield os.path.realpath(path)
    with suppress(OSError):
        status = os.stat(path)
        yield status.st_dev, status.st_ino
