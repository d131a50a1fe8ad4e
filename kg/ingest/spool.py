"""Keeps a write's bulky values in a temporary file, so that its memory holds only their keys."""

import os
from collections.abc import Iterator, MutableMapping
from typing import IO, TypeVar

from msgspec import msgpack

from kg.store.index import encode

K = TypeVar("K")
V = TypeVar("V")
BUFFER = 1 << 22  # Bytes. A small write never gets as far as the file.
SIZE_LIMIT = 1 << 32  # A place is its position times this, plus its size.


class Scratch:
    """A file that only grows. A place in it is one number, made of a position and a size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._written, self._tail = file, 0, bytearray()

    def add(self, data: bytes) -> int:
        """Appends bytes, and gives the number by which `read` finds their position and size."""
        if len(self._tail) > BUFFER:
            self._written += self._file.write(self._tail)
            self._file.flush()
            self._tail.clear()
        place = (self._written + len(self._tail)) * SIZE_LIMIT + len(data)
        self._tail += data
        return place

    def read(self, place: int) -> bytes | bytearray:
        """Gives what `add` put at a place, from the buffer if it has not been written yet."""
        position, size = divmod(place, SIZE_LIMIT)
        if (start := position - self._written) >= 0:
            return self._tail[start : start + size]
        return os.pread(self._file.fileno(), size, position)


class Spool(MutableMapping[K, V]):
    """A dictionary whose values are in a `Scratch`."""

    def __init__(self, scratch: Scratch, value_type: type[V]) -> None:
        self._scratch, self._decode = scratch, msgpack.Decoder(value_type).decode
        self._places: dict[K, int] = {}

    def __getitem__(self, key: K) -> V:
        return self._decode(self._scratch.read(self._places[key]))

    def __setitem__(self, key: K, value: V) -> None:
        self._places[key] = self._scratch.add(encode(value))

    def __delitem__(self, key: K) -> None:
        del self._places[key]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[K]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def clear(self) -> None:
        self._places = {}
