"""Finds where a retired path leads: to the entity that now holds the records it stood for."""

from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz

from kg.clean.text import words
from kg.kinds import PUBLICATIONS, kind_of
from kg.model import Fingerprint, Name, Publication, Record, Signature, Work
from kg.resolve.paths import is_slug_of
from kg.resolve.publications.fingerprints import distance
from kg.store.history import Link, Meaning, links_of, parse
from kg.store.index import Index

ENOUGH_VOTES = 15
MIN_LIKENESS = 85  # Of a name before and after it was corrected, in percent.


def meanings(index: Index, path: str) -> Iterator[Meaning]:
    """Yields what the path has stood for and no longer does, the earliest first."""
    sql = "SELECT line FROM former JOIN history ON id = history WHERE path = ? ORDER BY id"
    return (parse(line) for (line,) in index.db.execute(sql, (path,)).fetchall())


def retired(index: Index) -> list[str]:
    sql = "SELECT DISTINCT path FROM former WHERE path NOT IN (SELECT path FROM entities)"
    return [path for (path,) in index.db.execute(sql)]


def successor(index: Index, path: str, seen: frozenset[str] = frozenset()) -> str | None:
    """Gives the path to which a retired path should redirect, or None.

    A publication is followed by its fingerprints. For any other entity, its former papers vote for
    what now stands in its place on them.
    """
    votes = Counter[str]()
    for meaning in meanings(index, path) if path not in seen else ():
        if (to := meaning.moved_to) and meaning.path == path:
            votes.update(
                filter(None, [to if index.has(to) else successor(index, to, seen | {path})])
            )
        for now in holders(index, meaning.fingerprints):
            if meaning.path == path:
                return now.path  # What it first stood for counts before what was merged into it.
            votes.update(_heirs(meaning, path, now))
        if votes.total() >= ENOUGH_VOTES:
            break
    # After a merge is undone, the name in the path tells which side it was.
    named = [e.path for e in index.entities(votes) if is_slug_of(path, kind_of(e).names(e))]
    return max(sorted(named or votes), key=votes.__getitem__, default=None)


def holders(index: Index, fingerprints: tuple[Fingerprint, ...]) -> list[Publication]:
    """Gives the publications whose records fit the fingerprints best."""
    matches: list[tuple[float, int, str]] = []
    for at, old in enumerate(fingerprints):
        authors = (Signature(Name("", old.family)),) if old.family else ()
        work = Work(title=old.title, authors=authors, year=old.year, other_ids=old.identifiers)
        for record, path in index.records_with(PUBLICATIONS.keys(Record(work))):
            if (cost := distance(old, Fingerprint.of(record.work))) is not None:
                matches.append((cost, at, path))
    paths = dict.fromkeys(path for cost, _, path in sorted(matches) if cost == min(matches)[0])
    return [entity for entity in index.entities(paths) if isinstance(entity, Publication)]


def _heirs(meaning: Meaning, path: str, now: Publication) -> Iterator[str]:
    """Yields what stands in a publication where the path stood."""
    for noun, _, name in (link for link in meaning.links if link[1] == path):
        options = [link for link in links_of(now) if link[0] == noun]
        # A name that was there already is somebody else's, however alike it is.
        options = [link for link in options if link[2] == name or link not in meaning.links]
        best: Link | None = max(options, key=lambda link: _likeness(name, link[2]), default=None)
        if best and _likeness(name, best[2]) >= MIN_LIKENESS:
            yield best[1]
        elif noun == "volume" and now.venue:
            yield now.venue


def _likeness(one: str, other: str) -> float:
    """Rates how alike two names are, in percent. Identical ones get 101, so that they win."""
    return 101 if one == other else fuzz.WRatio(" ".join(words(one)), " ".join(words(other)))
