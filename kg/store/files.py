"""Writes that a crash cannot leave half done."""

import errno
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_IMODE
from typing import BinaryIO

AT_FDCWD, RENAME_EXCHANGE = -100, 2  # macOS calls the same flag RENAME_SWAP.
SAMPLE = 4096


def draft_of(path: Path, ending: str = "part") -> Path:
    """Gives the place of a file's next version, beside the file that a symbolic link leads to."""
    target = Path(os.path.realpath(path))
    return target.with_name(f".{target.name}.{ending}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Gives a file to write, which replaces the one at `path` if the block ends well."""
    path, draft = Path(os.path.realpath(path)), draft_of(path)
    try:
        with draft.open("wb") as file:
            copy_access(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync(path.parent)


def copy_access(old: Path, new: Path) -> None:
    """Gives a file the mode of the one that it will replace, and its owner if that is allowed."""
    with suppress(FileNotFoundError, PermissionError):
        status = old.stat()
        new.chmod(S_IMODE(status.st_mode))
        os.chown(new, -1, status.st_gid)
        os.chown(new, status.st_uid, -1)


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


def checksum_of_ends(path: Path) -> int:
    """Gives a checksum of a file's size and its two ends, which is quick for a file of any size."""
    with path.open("rb") as file:
        head = file.read(SAMPLE)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - SAMPLE))
        return zlib.crc32(head + file.read() + str(size).encode())
