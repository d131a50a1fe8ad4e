"""Cuts work into batches."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
# Work is measured in bytes of payload, not in entities: one paper may have thousands of authors.
BATCH_BYTES = 1_000_000
LARGE_BYTES = 4_000_000  # From this much on, it pays to start more processes.


def batched(items: Iterable[T], count: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, count)):
        yield batch


def batched_by_size(
    items: Iterable[T], size: int = BATCH_BYTES, size_of: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """Yields batches that each end with the item that brings them up to `size`."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        if (total := total + size_of(item)) >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
