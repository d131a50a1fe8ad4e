"""Keeps recent answers, by their encoded requests."""

import threading
from collections import OrderedDict

from kg.sparql.messages import Answer

CACHE_BYTES = 64 << 20
MAX_ENTRY_BYTES = CACHE_BYTES // 8
ENTRY_BYTES = 400  # What Python needs for an entry beside its key and body.


class Cache:
    """The answers last used, up to a total size."""

    def __init__(self) -> None:
        self._answers: OrderedDict[bytes, Answer] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, key: bytes) -> Answer | None:
        with self._lock:
            if answer := self._answers.get(key):
                self._answers.move_to_end(key)
            return answer

    def put(self, key: bytes, answer: Answer) -> None:
        """Keeps an answer unless it is very large, and drops the least recently used for it."""
        with self._lock:
            if key not in self._answers and _size(key, answer) < MAX_ENTRY_BYTES:
                self._answers[key] = answer
                self._size += _size(key, answer)
            while self._size > CACHE_BYTES:
                self._size -= _size(*self._answers.popitem(last=False))


def _size(key: bytes, answer: Answer) -> int:
    return len(key) + len(answer.body) + ENTRY_BYTES
