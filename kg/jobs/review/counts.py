"""A literature review's counts, as the first step of PRISMA 2020 wants them."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations

from kg.clean.identifiers import clean_doi
from kg.harvest import service_of
from kg.model import Publication
from kg.resolve.decisions import YOUR_DECISION
from kg.view.state import View

REMOVED_COLUMNS = "removed", "kept", "title", "why"


@dataclass(frozen=True)
class Removed:
    record: str
    kept: str
    title: str
    why: str


@dataclass(frozen=True)
class Screening:
    """`identified` is `unreadable` + `duplicates` + `to_screen`.

    A duplicate belongs to no one source, so `overlap` counts what each two of them share.
    """

    by_source: dict[str, int]
    only_in: dict[str, int]
    overlap: dict[tuple[str, str], int]
    unreadable: int
    to_screen: int
    removed: list[Removed]

    @property
    def identified(self) -> int:
        return sum(self.by_source.values())

    @property
    def duplicates(self) -> int:
        return len(self.removed)

    def rows(self) -> Iterator[tuple[str, str, int]]:
        """Yields the table of counts: what is counted, in which sources, and the number."""
        yield "records identified", "", self.identified
        yield from (("identified in", name, count) for name, count in self.by_source.items())
        yield "unreadable records", "", self.unreadable
        yield "duplicates removed", "", self.duplicates
        yield "left to screen", "", self.to_screen
        yield from (("found only in", name, count) for name, count in self.only_in.items())
        yield from (("found in both", " and ".join(pair), n) for pair, n in self.overlap.items())


def screening(view: View, names: Collection[str] | None = None) -> Screening:
    """Counts the records of all sources, or of those that have these names."""
    all_stats = view.index.source_stats()
    stats = {name: all_stats[name] for name in all_stats if names is None or name in names}
    only, overlap, removed, count = Counter[str](), Counter[tuple[str, str]](), [], 0
    harvests = {source.name for source in view.manifest.stored if service_of(source.location)}
    repeats = Counter[str]()
    for publication in view.index.publications():
        count, sources = count + 1, sorted(set(publication.sources))
        only.update(sources if len(sources) == 1 else ())
        overlap.update(combinations(sources, 2))
        why = {
            record: merge.rule
            for merge in publication.merges[::-1]
            for record in (merge.left, merge.right)
        }
        kept, *others = identified = _as_found(publication, harvests)
        repeats.update(id.partition("#")[0] for id in publication.records if id not in identified)
        title = publication.work.label
        removed += [Removed(r, kept, title, why.get(r, YOUR_DECISION.sentence)) for r in others]
    return Screening(
        by_source={
            name: source_stats.records + source_stats.skipped - repeats[name]
            for name, source_stats in stats.items()
        },
        only_in={name: only[name] for name in stats},
        overlap=dict(sorted(overlap.items())),
        unreadable=sum(source.skipped for source in stats.values()),
        to_screen=count,
        removed=removed,
    )


def _as_found(publication: Publication, harvests: set[str]) -> list[str]:
    """Gives a publication's record ids, less those a harvest fetched again or from a registry."""
    records: dict[object, str] = {}
    ids = [id.partition("#")[::2] for id in publication.records]
    listed = {source for source, key in ids if not clean_doi(key)}
    for id, (source, key) in zip(publication.records, ids, strict=True):
        if source not in harvests:
            records[id] = id
        elif not (clean_doi(key) and source in listed):
            records.setdefault((source, re.sub(r"~\d+$", "", key)), id)
    return list(records.values())
