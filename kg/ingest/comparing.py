"""Compares what a source held with what it holds now, by what its records say."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kg.model import Fingerprint, Profile, Record, Work
from kg.resolve.publications.fingerprints import paired

Content = Work | tuple[object, ...]


class Comparison(NamedTuple):
    same: int = 0
    changed: int = 0
    gained: int = 0
    lost: int = 0
    shortened: frozenset[int] = frozenset()  # The positions of new records that now say less.

    @property
    def kept(self) -> int:
        return self.same + self.changed

    @property
    def had(self) -> int:
        return self.kept + self.lost


def compare(old: Sequence[Record | Profile], new: Sequence[Record | Profile]) -> Comparison:
    """Pairs records that say the same, then those whose fingerprints fit. Keys play no part."""
    left, arrived = _without(old, new), _without(new, old)
    pairs = paired([*map(_fingerprint, left)], [*map(_fingerprint, arrived)])
    shorter = {
        id(arrived[now]) for was, now in pairs.items() if _size(arrived[now]) < _size(left[was])
    }
    shortened = frozenset(at for at, record in enumerate(new) if id(record) in shorter)
    gained, lost = len(arrived) - len(pairs), len(left) - len(pairs)
    return Comparison(len(old) - len(left), len(pairs), gained, lost, shortened)


def _without(
    records: Sequence[Record | Profile], others: Sequence[Record | Profile]
) -> list[Record | Profile]:
    """Gives the records that are left when each of the others takes away one equal to it."""
    spare, left = Counter(map(_content, others)), []
    for record in records:
        spare[content := _content(record)] -= 1
        if spare[content] < 0:
            left.append(record)
    return left


def _content(record: Record | Profile) -> Content:
    if isinstance(record, Record):
        return record.work
    return record.pid, record.names, record.orcid, record.affiliations, record.homepages


def _size(record: Record | Profile) -> int:
    return len(repr(_content(record)))


def _fingerprint(record: Record | Profile) -> Fingerprint:
    if isinstance(record, Record):
        return Fingerprint.of(record.work)
    return Fingerprint("", "", None, (f"pid:{record.pid}",))
