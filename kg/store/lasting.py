"""The lasting files, from which the cache follows: their state, and changing several as one."""

import os
import shutil
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Self

from msgspec import Struct

from kg.store import addresses, decisions, history, manifest
from kg.store.files import checksum_of_ends, copy_access, draft_of, replacing

NAMES = (manifest.NAME, decisions.NAME, history.NAME, addresses.NAME, "kg.toml")
BACKUP = "old"


class Lasting(Struct, frozen=True):
    """Checksums of the lasting files. A cache that was built from others is behind."""

    home: str  # The workspace's real path, from which the sources' files are found.
    manifest: int
    decisions: int
    history: int

    @classmethod
    def of(cls, workspace: Path, listed: bytes, decided: str | None = None) -> Self:
        """Takes the manifest's bytes, and the decisions' text if the caller has read that."""
        if decided is None:
            decided = ""
            with suppress(FileNotFoundError):
                decided = (workspace / decisions.NAME).read_text("utf-8-sig", "replace")
        logged = 0
        with suppress(FileNotFoundError):
            logged = checksum_of_ends(workspace / history.NAME)
        home = os.fsencode(os.path.realpath(workspace)).decode(errors="replace")
        return cls(home, zlib.crc32(listed), zlib.crc32(decided.encode()), logged)


class Commit:
    """Changes files, and takes all the changes back if its block fails.

    Taking back only renames, cuts and deletes, so it works on a full disk.
    """

    def __init__(self) -> None:
        self._undoing: list[Callable[[], object]] = []
        self._backups: list[Path] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        with suppress(OSError):  # The earlier changes stay too, since the later rest on them.
            while failure and self._undoing:
                self._undoing.pop()()
        for backup in self._backups:
            with suppress(OSError):
                backup.unlink()

    def replace(self, path: Path, data: bytes, mode: int | None = None) -> None:
        target = Path(os.path.realpath(path))
        if target.exists():
            self._backups.append(backup := draft_of(target, BACKUP))
            with backup.open("wb") as file:
                copy_access(target, backup)
                file.write(target.read_bytes())
                file.flush()
                os.fsync(file.fileno())
            self._undoing.append(partial(backup.replace, target))
        else:
            self._undoing.append(partial(target.unlink, missing_ok=True))
        with replacing(target) as file:
            if mode is not None:
                os.fchmod(file.fileno(), mode)
            file.write(data)

    def copy(self, files: Mapping[Path, Path]) -> None:
        """Copies files to new places. Only a damaged file can be there, which is not kept."""
        for old, new in files.items():
            new.parent.mkdir(exist_ok=True)
            if not new.exists():
                self._undoing.append(partial(new.unlink, missing_ok=True))
            with old.open("rb") as original, replacing(new) as file:
                shutil.copyfileobj(original, file)

    def append(self, path: Path, lines: Iterable[bytes]) -> None:
        if path.exists():
            self._undoing.append(partial(os.truncate, path, path.stat().st_size))
        else:
            self._undoing.append(partial(path.unlink, missing_ok=True))
        with path.open("a+b") as file:
            if file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
                file.write(b"\n")  # A write was killed in mid-line.
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())


def remove_drafts(workspace: Path) -> None:
    """Removes what a commit that was killed has left beside the lasting files."""
    for name in NAMES:
        draft_of(workspace / name).unlink(missing_ok=True)
        draft_of(workspace / name, BACKUP).unlink(missing_ok=True)
