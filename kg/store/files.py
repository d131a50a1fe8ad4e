"""Writes that a crash cannot leave half done."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

AT_FDCWD, RENAME_EXCHANGE = -100, 2  # macOS calls the same flag RENAME_SWAP.


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.part")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a file to write, which replaces the one at `path` if the block ends well."""
    draft = draft_of(path)
    try:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def exchange(one: Path, other: Path) -> None:
    """Swaps two folders in one step, for which Python has no function of its own."""
    import ctypes

    libc, paths = ctypes.CDLL(None, use_errno=True), (bytes(one), bytes(other))
    if hasattr(libc, "renameat2"):
        status = libc.renameat2(AT_FDCWD, paths[0], AT_FDCWD, paths[1], RENAME_EXCHANGE)
    elif hasattr(libc, "renamex_np"):
        status = libc.renamex_np(*paths, RENAME_EXCHANGE)
    else:
        raise OSError(errno.ENOSYS, "this system cannot swap folders")
    if status:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(one))


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
