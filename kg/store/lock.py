"""One writer at a time. The system drops the lock when its holder dies."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def write_lock(workspace: Path, waiting: Callable[[str], None]) -> Iterator[None]:
    """Holds the workspace's write lock, and calls `waiting` if another process has it first."""
    path = workspace / ".lock"
    while True:
        workspace.mkdir(parents=True, exist_ok=True)
        with path.open("a+") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.seek(0)
                waiting(f"waiting for process {file.read() or '?'}, which writes to {workspace}")
                fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_nlink:  # Else its last holder has removed it.
                try:
                    file.truncate(0)
                    os.write(file.fileno(), str(os.getpid()).encode())
                    yield
                finally:
                    with suppress(OSError):  # A file that stays locks nobody out.
                        path.unlink()
                return


def is_locked(workspace: Path) -> bool:
    try:
        with (workspace / ".lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
