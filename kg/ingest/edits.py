"""Finds what became of entities whose records were edited, and so left no trace to follow."""

from collections.abc import Collection, Iterable, Iterator

from rapidfuzz import fuzz, process

from kg.clean.text import fold
from kg.model import Publication
from kg.store.index import decode_entity

MIN_LIKENESS = 85
MAX_PAIRS = 4_000_000  # More is no edit by hand.


def edited_into(
    gone: Iterable[bytes], new: Iterable[bytes], lost: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each lost path with its successor, given the payloads before and after a write."""
    before, after = (
        {each.path: each for each in map(decode_entity, side) if isinstance(each, Publication)}
        for side in (gone, new)
    )
    orphans = [each for path, each in before.items() if path in lost]
    arrived = {path: _described(each) for path, each in after.items() if path not in before}
    pairs = [(each, after[path]) for path, each in before.items() if path in after]
    for old in orphans if len(orphans) * len(arrived) <= MAX_PAIRS else ():
        best = process.extractOne(
            _described(old), arrived, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS
        )
        if best and old.sources[0] == after[best[2]].sources[0]:
            yield old.path, best[2]
            pairs.append((old, after[best[2]]))
    for old, now in pairs:
        if old.part_of in lost and now.part_of:
            yield old.part_of, now.part_of


def _described(publication: Publication) -> str:
    work = publication.work
    return fold(f"{work.title} {work.author_list[:30]} {work.year}")
