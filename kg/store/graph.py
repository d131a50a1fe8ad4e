"""Writes a generation's Oxigraph store."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from math import inf
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

from pyoxigraph import BlankNode, NamedNode, RdfFormat, Store, parse

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

# The bulk loader takes six times a piece in memory, but never much over 2 GB. Between pieces
# RocksDB merges its files, so a single one is a fifth faster, and many are slow.
AMPLE_MEMORY = 12_000_000_000  # Bytes. With so much, a graph is loaded in a single piece.
MEMORY_PER_PIECE = 64  # With less, loading takes a tenth of the memory.
MAX_PIECES = 25


class ChunkReader(io.RawIOBase):
    """Presents chunks of bytes as a file."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._current = chunks, io.BytesIO()
        self.failure: BaseException | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        while not (size := self._current.readinto(buffer)):
            try:
                self._current = io.BytesIO(next(self._chunks))
            except StopIteration:
                break
            except BaseException as error:
                self.failure = error
                raise
        return size


def load(folder: Path, chunks: Iterator[bytes], size: int) -> None:
    """Loads N-Quads of about `size` bytes, in pieces as large as the machine's memory allows."""
    import psutil

    store, memory = Store(str(folder)), psutil.virtual_memory().total
    piece = inf if memory >= AMPLE_MEMORY else max(size // MAX_PIECES, memory // MEMORY_PER_PIECE)
    for first in chunks:
        reader = ChunkReader(_up_to(piece, chain([first], chunks)))
        try:
            # Lenient only to spare checking again the IRIs that we made or checked ourselves.
            store.bulk_load(cast(IO[bytes], reader), RdfFormat.N_QUADS, lenient=True)
        finally:
            if reader.failure:  # Oxigraph wraps it in an OSError.
                raise reader.failure
    store.optimize()  # Makes queries up to nine times faster.


def _up_to(size: float, chunks: Iterator[bytes]) -> Iterator[bytes]:
    while size > 0 and (chunk := next(chunks, None)) is not None:
        size -= len(chunk)
        yield chunk


def patch(previous: Path, folder: Path, dropped: Iterable[str], gone: str, new: str) -> None:
    """Copies a store, removes the N-Quads `gone` and the graphs `dropped`, and adds those `new`."""
    Store.read_only(str(previous)).backup(str(folder))  # Hard links, so it costs milliseconds.
    store, with_blanks = Store(str(folder)), set()
    for quad in parse(gone, RdfFormat.N_QUADS, lenient=True):
        store.remove(quad)
        if BlankNode in (type(quad.subject), type(quad.object)):
            with_blanks.add(quad.graph_name)
    # Loading gave the blank nodes other labels, so they cannot be removed one by one. If any of a
    # source's changes, `new` has them all again.
    for graph in with_blanks:
        pattern = f"GRAPH {graph} {{ ?s ?p ?o }}"
        store.update(
            f"DELETE {{ {pattern} }} WHERE {{ {pattern} FILTER(isBlank(?s) || isBlank(?o)) }}"
        )
    for name in dropped:
        store.remove_graph(NamedNode(name))
    store.load(new, RdfFormat.N_QUADS, lenient=True)
    # A read-only handle's backup() drops unflushed writes, so flush before publishing.
    store.flush()
