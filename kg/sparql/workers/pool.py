"""Hands queries to worker processes, and kills those that pass a limit."""

import selectors
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from msgspec import msgpack

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.messages import Answer, Request, receive, send
from kg.sparql.workers.cache import Cache

POLL = 0.02  # Seconds between looks at a worker's memory.
# The package's own folder comes last, so that nothing beside it can shadow the standard library.
START = "import sys; sys.path.append(sys.argv[1]); from kg.sparql.workers.worker import *; main()"
decode_answer = msgpack.Decoder(Answer).decode


class Caller(NamedTuple):
    is_page: bool = False  # Pages have workers of their own, so slow queries cannot block them.
    has_left: Callable[[], bool] = lambda: False  # Whether the client has hung up.


ANYONE = Caller()


def too_long(limits: Limits) -> QueryError:
    advice = "raise [limits] query_kb in kg.toml"
    return QueryError(f"the query is over the size limit of {limits.query_kb:g} kB; {advice}", 413)


class Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", START, str(Path(__file__).parents[3])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl+C is for the parent to handle.
        )
        self._requests = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)
        self._selector = selectors.PollSelector()
        self._selector.register(self._answers, selectors.EVENT_READ)
        self._used_mb = 0.0

    def is_reusable(self, limits: Limits) -> bool:
        """Whether the process lives and is small. Kept memory counts against the next query."""
        return self._process.poll() is None and self._used_mb < limits.memory_mb / 2

    def ask(self, data: bytes, limits: Limits, has_left: Callable[[], bool]) -> Answer:
        """Sends an encoded request and awaits the answer, unless a limit or the client ends it."""
        deadline = time.monotonic() + limits.timeout
        try:
            send(self._requests, data)
            while not self._selector.select(POLL):
                if has_left():
                    raise QueryError("the client has hung up", 499)
                self._enforce_limits(limits, deadline)
            return decode_answer(receive(self._answers))
        except (EOFError, BrokenPipeError):
            message = "the query crashed the engine; is it nested very deeply?"
            raise QueryError(message, 500) from None

    def _enforce_limits(self, limits: Limits, deadline: float) -> None:
        import psutil

        if time.monotonic() > deadline:
            cause = f"the query passed the time limit of {limits.timeout:g} s"
            raise QueryError(f"{cause}; raise [limits] timeout in kg.toml, or use --timeout", 504)
        with suppress(psutil.Error):
            self._used_mb = psutil.Process(self._process.pid).memory_info().rss / 1e6
        if self._used_mb > limits.memory_mb:
            cause = f"the query passed the memory limit of {limits.memory_mb:g} MB"
            raise QueryError(f"{cause}; raise [limits] memory_mb in kg.toml", 507)

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(BrokenPipeError):
            self._requests.close()


class Workers:
    """A pool of worker processes, which start when first needed. Threads may share it."""

    def __init__(self) -> None:
        self._idle: list[Worker] = []
        self._running, self._waiting = Counter[bool](), Counter[bool]()  # By `is_page`.
        self._turn = threading.Condition()
        self._cache = Cache()

    def run(self, request: Request, *, fresh: bool = False, caller: Caller = ANYONE) -> Answer:
        """Answers a request from the cache or by a worker. `fresh` bypasses the cache."""
        limits = request.limits
        try:
            size, data = len(request.text.encode()), msgpack.encode(request)
        except UnicodeError:
            raise QueryError("the query is not valid UTF-8") from None
        if size > limits.query_kb * 1000:
            raise too_long(limits)
        if not fresh and (cached := self._cache.get(data)):
            return cached
        with self._worker(limits, caller.is_page) as worker:
            answer = worker.ask(data, limits, caller.has_left)
        if answer.status != 200:
            raise QueryError(answer.body.decode(), answer.status)
        if answer.is_repeatable and not fresh:
            self._cache.put(data, answer)
        return answer

    @contextmanager
    def _worker(self, limits: Limits, is_page: bool) -> Iterator[Worker]:
        """Lends a worker for one query. It is killed afterwards if the query did not end well."""
        worker, is_kept = self._take(limits, is_page), False
        try:
            if worker and not worker.is_reusable(limits):
                worker.end()
                worker = None
            worker = worker or Worker()
            yield worker
            is_kept = worker.is_reusable(limits)
        finally:
            if worker and not is_kept:
                worker.end()
            with self._turn:
                if worker and is_kept:
                    self._idle.append(worker)
                self._running[is_page] -= 1
                self._turn.notify_all()

    def _take(self, limits: Limits, is_page: bool) -> Worker | None:
        """Waits for a turn, and gives an idle worker if there is one."""
        with self._turn:
            if self._running[is_page] >= limits.workers:
                has_room = self._waiting[is_page] < limits.queue
                self._waiting[is_page] += 1
                is_ready = has_room and self._turn.wait_for(
                    lambda: self._running[is_page] < limits.workers, limits.timeout
                )
                self._waiting[is_page] -= 1
                if not is_ready:
                    advice = "try again, or raise [limits] queue and workers in kg.toml"
                    raise QueryError(f"the queue of queries is full; {advice}", 503)
            self._running[is_page] += 1
            return self._idle.pop() if self._idle else None

    def close(self) -> None:
        with self._turn:
            while self._idle:
                self._idle.pop().end()
