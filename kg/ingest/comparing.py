"""Compares what a source held with what it holds now, by what its records say."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kg.model import Fingerprint, Profile, Record, Work
from kg.resolve.publications.fingerprints import paired

Content = Work | tuple[object, ...]


class Comparison(NamedTuple):
    """How many records of a source are the same, changed, gained and lost after an edit."""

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
    """Counts the records that are the same, changed, gained and lost between two versions.

    Equal records are paired first, then those whose fingerprints fit. Keys play no part.
    """
    departed, arrived = _without(old, new), _without(new, old)
    pairs = paired([*map(_fingerprint, departed)], [*map(_fingerprint, arrived)])
    shorter = {
        id(arrived[now]) for was, now in pairs.items() if _size(arrived[now]) < _size(departed[was])
    }
    shortened = frozenset(at for at, record in enumerate(new) if id(record) in shorter)
    gained, lost = len(arrived) - len(pairs), len(departed) - len(pairs)
    return Comparison(len(old) - len(departed), len(pairs), gained, lost, shortened)


def _without(
    records: Sequence[Record | Profile], others: Sequence[Record | Profile]
) -> list[Record | Profile]:
    """Gives the records that have no equal among `others`, each of which can match only once."""
    unmatched, remaining = Counter(map(_content, others)), []
    for record in records:
        unmatched[content := _content(record)] -= 1
        if unmatched[content] < 0:
            remaining.append(record)
    return remaining


def _content(record: Record | Profile) -> Content:
    """Gives what a record says, without its key and line, so that records can be compared."""
    if isinstance(record, Record):
        return record.work
    return record.pid, record.names, record.orcid, record.affiliations, record.homepages


def _size(record: Record | Profile) -> int:
    """Measures how much a record says, to tell whether an edit has shortened it."""
    return len(repr(_content(record)))


def _fingerprint(record: Record | Profile) -> Fingerprint:
    if isinstance(record, Record):
        return Fingerprint.of(record.work)
    return Fingerprint("", "", None, (f"pid:{record.pid}",))
