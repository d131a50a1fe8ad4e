"""Finds what became of entities that left no trace to follow, since their records read otherwise.

Either the user has edited them, or a later release understands them better.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from rapidfuzz import fuzz, process

from kg.clean.text import fold, words
from kg.model import Publication
from kg.store.index import Index, decode_entity

MIN_LIKENESS = 85
MAX_PAIRS = 4_000_000  # More is no edit by hand.


def edited_into(
    gone: Iterable[bytes], new: Iterable[bytes], moves: Mapping[str, str], lost: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each lost path with its successor, given the payloads before and after a write."""
    before, after = (
        {each.path: each for each in map(decode_entity, side) if isinstance(each, Publication)}
        for side in (gone, new)
    )
    orphans = [each for path, each in before.items() if path in lost]
    arrived = {path: _described(each) for path, each in after.items() if path not in before}
    pairs = [
        (each, now) for path, each in before.items() if (now := after.get(moves.get(path, path)))
    ]
    for old in orphans if len(orphans) * len(arrived) <= MAX_PAIRS else ():
        path = _most_alike(_described(old), arrived, fuzz.ratio)
        if path and old.sources[0] == after[path].sources[0]:
            yield old.path, path
            pairs.append((old, after[path]))
    for old, now in pairs:
        yield from _replaced_in(old, now, lost)


def reread_into(
    old: Index, new: Index, moves: Mapping[str, str], lost: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each lost path with its successor, given the indexes before and after a rebuild."""
    for was in old.publications() if lost else ():
        if any(path in lost for path in (was.part_of, was.venue, *was.authors, *was.editors)):
            now = new.entity(moves.get(was.path, was.path))
            if isinstance(now, Publication):
                yield from _replaced_in(was, now, lost)


def _replaced_in(
    old: Publication, now: Publication, lost: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each lost path that a publication linked to, with what has taken its place there."""
    if old.part_of in lost and (volume := now.part_of or now.venue):
        yield old.part_of, volume
    if old.venue in lost and now.venue:
        yield old.venue, now.venue
    elif old.venue in lost and fold(old.work.venue) == fold(now.work.title):
        yield old.venue, now.path  # A book had been taken for its own venue.
    before, after = _signers(old), _signers(now)
    newcomers = {path: name for path, name in after.items() if path not in before}
    for path, name in before.items():
        if path in lost and (heir := _most_alike(name, newcomers, fuzz.WRatio)):
            yield path, heir


def _signers(publication: Publication) -> dict[str, str]:
    """Gives the words of the name as signed, by the path of each author and editor."""
    paths = *publication.authors, *publication.editors
    signatures = *publication.work.authors, *publication.work.editors
    names = (" ".join(words(str(each.name))) for each in signatures)
    return {path: name for path, name in zip(paths, names, strict=False) if path}


def _most_alike(text: str, by_path: Mapping[str, str], scorer: Callable[..., float]) -> str | None:
    best = process.extractOne(text, by_path, scorer=scorer, score_cutoff=MIN_LIKENESS)
    return best[2] if best else None


def _described(publication: Publication) -> str:
    work = publication.work
    return fold(f"{work.title} {work.author_list[:30]} {work.year}")
