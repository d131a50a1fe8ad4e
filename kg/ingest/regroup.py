"""Resolves again the groups of mentions that a change touches. A full build touches them all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import msgpack

from kg.ingest.pool import Pool
from kg.ingest.rows import Held, mentions_of
from kg.model import Entity, Frozen, Publication, Volume
from kg.resolve import people, publications, venues, volumes
from kg.resolve.groups import Resolution, connected
from kg.store.entries import Entry, as_entry
from kg.store.index import STALE, Stage, decode_mention, encode
from kg.store.writer import IndexWriter, Row

BATCH = 3000
LARGE = {
    Stage.PUBLICATIONS: 6000,
    Stage.PEOPLE: 25_000,
    Stage.VENUES: 20_000,
    Stage.VOLUMES: 20_000,
}
SHARED = {Stage.VENUES, Stage.VOLUMES}  # Many holders make the same mention.
Member = tuple[int, int, bytes]  # A mention's id, uses and payload.


class Outcome(Frozen, frozen=True):
    path: str
    members: list[int]
    entry: Entry | None = None
    held: Held = msgspec.field(default_factory=dict)
    identifiers: Sequence[str] = ()
    references: Sequence[str] = ()


@dataclass
class Regrouping:
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # Those that are entities.
    former: set[str] = field(default_factory=set)  # The paths that these groups had.
    moved: dict[int, tuple[str, str]] = field(default_factory=dict)  # Old and new owner.
    before: list[tuple[int, str]] = field(default_factory=list)  # Anchors and owners.
    after: list[tuple[int, str]] = field(default_factory=list)


def _resolved(stage: Stage, mentions: list[Any], uses: list[int], strict: bool) -> Resolution:
    if stage is Stage.PUBLICATIONS:
        return publications.resolve(mentions, strict)
    if stage is Stage.PEOPLE:
        return people.resolve(mentions, strict)
    counted = dict(zip(mentions, uses, strict=True))
    return venues.resolve(counted, strict) if stage is Stage.VENUES else volumes.resolve(counted)


def _entry(entity: Entity | None) -> Entry | None:
    if isinstance(entity, Publication | Volume):  # These get the rest when they are linked.
        return Entry(entity.path, "", encode(entity))
    return as_entry(entity) if entity else None


def resolve_batch(job: bytes) -> bytes:
    stage, strict, groups = msgpack.decode(job, type=tuple[Stage, bool, list[list[Member]]])
    outcomes = []
    for group in groups:
        mentions = [decode_mention(payload) for _, _, payload in group]
        ids = {id(mention): member[0] for mention, member in zip(mentions, group, strict=True)}
        found, stale = _resolved(stage, mentions, [uses for _, uses, _ in group], strict)
        if stale:
            outcomes.append(Outcome(STALE, [ids[id(decision)] for decision in stale]))
        for path, members, entity in found:
            work = entity.work if isinstance(entity, Publication) else None
            handles = (work.identifiers, work.references) if work else ((), ())
            members_ids = [ids[id(member)] for member in members]
            outcomes.append(
                Outcome(path, members_ids, _entry(entity), mentions_of(entity), *handles)
            )
    return encode(outcomes)


def regroup(
    stage: Stage, held: Mapping[str, Held], index: IndexWriter, pool: Pool, identifiers_only: bool
) -> Regrouping:
    """`held` has all the mentions of each holder that has changed, and none for one now gone."""
    rows = {row.id: row for found in held.values() for row in found.get(stage, ())}
    touched = index.relink(stage, {holder: found.get(stage, ()) for holder, found in held.items()})
    new = {at: rows[at] for at in touched & rows.keys()}
    old, former = ({}, {}) if index.is_new else _reach(index, touched, new)
    rows = new | old
    # Records and signatures have one holder each, which spares counting most of them.
    doubtful = rows.keys() if stage in SHARED else touched - new.keys()
    uses = dict.fromkeys(rows.keys() - doubtful, 1) | index.uses(doubtful)
    result, owners = Regrouping(former=set(former.values()) - {"", STALE}), dict.fromkeys(uses, "")
    jobs = _jobs(stage, [rows[at] for at in uses], uses, identifiers_only)
    done, shared = 0, dict[tuple[Row, ...], list[Row]]()
    for data in pool.map(resolve_batch, jobs, is_large=len(uses) > LARGE[stage]):
        for outcome in msgpack.decode(data, type=list[Outcome]):
            owners.update(dict.fromkeys(outcome.members, outcome.path))
            done += len(outcome.members)
            if outcome.entry:
                result.outcomes[outcome.path] = outcome
            for later in outcome.held.keys() & SHARED:  # One copy for all papers of a volume.
                its = outcome.held[later]
                outcome.held[later] = shared.setdefault(tuple(its), its)
        pool.progress(f"resolving {stage.name.lower()}", done, len(uses))
    result.moved = {
        at: (was, now) for at, was in former.items() if (now := owners.get(at, was)) != was
    }
    index.drop_mentions([row for at, row in old.items() if at not in uses])
    index.add_mentions(stage, [row for at, row in new.items() if at not in old], owners)
    index.set_owners({at: now for at, (_, now) in result.moved.items()})
    if former:
        result.before = [(old[at].anchor, owner) for at, owner in former.items()]
        result.after = [(rows[at].anchor, owner) for at, owner in owners.items()]
    return result


def _reach(
    index: IndexWriter, touched: set[int], new: Mapping[int, Row]
) -> tuple[dict[int, Row], dict[int, str]]:
    """The stored mentions that are touched or share keys with such, and their owners."""
    rows: dict[int, Row] = {}
    owners: dict[int, str] = {}
    seen = {key for row in new.values() for key in row.key_numbers}
    ahead = touched | index.sharing(seen)
    while ahead:
        keys: set[int] = set()
        for row, owner in index.rows(ahead):
            rows[row.id], owners[row.id] = row, owner
            keys.update(row.key_numbers)
        ahead = index.sharing(keys - seen) - rows.keys()
        seen |= keys
    return rows, owners


def _jobs(stage: Stage, rows: list[Row], uses: Mapping[int, int], strict: bool) -> Iterator[bytes]:
    batch: list[list[Member]] = []
    size = 0
    for group in connected([row.key_numbers for row in rows]):
        batch.append([(rows[at].id, uses[rows[at].id], rows[at].payload) for at in group])
        if (size := size + len(group)) >= BATCH:
            yield encode((stage, strict, batch))
            batch, size = [], 0
    if batch:
        yield encode((stage, strict, batch))
