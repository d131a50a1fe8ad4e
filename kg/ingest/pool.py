"""Runs jobs here, on local processes or on a Dask cluster. Jobs are pure: bytes in, bytes out."""

import gc
import os
import signal
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack
from itertools import chain
from typing import Any, TypeVar

from kg.errors import Error
from kg.ingest.batches import LARGE_BYTES
from kg.store.version import current_version

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]  # What is being done, how much of it, out of how much.
MAX_PROCESSES = 8  # Beyond that, the process that keeps the index cannot feed them.


class Pool(ExitStack):
    def __init__(self, progress: Progress, scheduler: str | None = None) -> None:
        super().__init__()
        self.progress = progress
        self._scheduler = scheduler
        self._executor: Executor | None = None
        self._width = min(os.cpu_count() or 1, MAX_PROCESSES)

    def map(
        self, job: Callable[[T], R], items: Iterable[T], size_of: Callable[[Any], int] = len
    ) -> Iterator[R]:
        """Runs `job` on the items, in order. Only large work is worth starting processes for."""
        rest, first, size = iter(items), [], 0
        while size <= LARGE_BYTES and (item := next(rest, None)) is not None:
            first.append(item)
            size += size_of(item)
        items = chain(first, rest)
        if not (self._scheduler or (size > LARGE_BYTES and self._width > 1)):
            yield from map(job, items)
            return
        if self._executor is None:
            self._executor = self._connect(self._scheduler) if self._scheduler else self._spawn()
        running: deque[Future[R]] = deque()
        try:
            for item in items:
                running.append(self._executor.submit(job, item))
                if len(running) > 2 * self._width:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        except BrokenExecutor:
            raise Error("a build process died, perhaps for lack of memory") from None

    def release(self) -> None:
        """Ends the processes, to free their memory. Later work would start new ones."""
        self.close()
        self._executor = None

    def _spawn(self) -> Executor:
        """Starts the local worker processes, which end when the pool is closed."""
        # Unlike the standard pool, loky's does not run the caller's script again in each process.
        from loky import ProcessPoolExecutor

        # It takes our caches for a leak, and replaces the process, which does no harm.
        warnings.filterwarnings("ignore", "A worker was restarted")
        executor: Executor = ProcessPoolExecutor(
            self._width, initializer=_set_up_worker, initargs=[os.getpid()]
        )
        self.callback(executor.shutdown, kill_workers=True)  # type: ignore[call-arg]
        return executor

    def _connect(self, scheduler: str) -> Executor:
        """Connects to a Dask cluster, and checks that its workers run the same bibkg as we do."""
        try:
            from distributed import Client
        except ImportError:
            raise Error('--scheduler needs Dask; install it with pip install ".[dask]"') from None
        try:
            client = self.enter_context(Client(scheduler, timeout=10, set_as_default=False))
            client.wait_for_workers(1, timeout=60)
            versions = set(client.run(current_version).values())
        except (OSError, ValueError, ImportError) as error:
            raise Error(f"cannot use the Dask cluster at {scheduler}: {error}") from None
        if versions != {current_version()}:
            raise Error(f"the workers at {scheduler} run another bibkg; install this one there")
        self._width = sum(client.nthreads().values())
        executor: Executor = client.get_executor(pure=False)
        return executor


def _set_up_worker(parent: int) -> None:
    """Prepares a worker process, so that it ignores Ctrl+C and ends if its parent dies."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    gc.set_threshold(200_000)  # Jobs make millions of objects, and hardly a cycle.
    threading.Thread(target=end_with_parent, daemon=True).start()
