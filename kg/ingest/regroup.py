"""Resolves again the groups of mentions that a change touches. A full build touches them all."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import msgpack

from kg.ingest.batches import batched_by_size
from kg.ingest.pool import Pool
from kg.ingest.rows import RowsByStage, as_rows
from kg.kinds import RESOLVED
from kg.kinds.description import ResolvedKind
from kg.model import Entity, Frozen, Publication
from kg.resolve.citations import cited_as, citing
from kg.resolve.clusters import connected
from kg.store.index import STALE, decode_mention, encode
from kg.store.writer import Entry, IndexWriter, Row, as_entry

SHARED_STAGES = {kind.stage for kind in RESOLVED if kind.has_shared_mentions}
Member = tuple[int, int, bytes]  # A mention's id, uses and payload.


class Outcome(Frozen, frozen=True):
    """What some mentions resolved to."""

    path: str
    members: list[int]
    entry: Entry | None = None
    mentions: RowsByStage = msgspec.field(default_factory=dict)  # Those that the entity makes.
    identifiers: Sequence[str] = ()
    references: Sequence[str] = ()


@dataclass
class Regrouping:
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # Those that are entities.
    former: set[str] = field(default_factory=set)  # The paths that these groups had.
    moved: dict[int, tuple[str, str]] = field(default_factory=dict)  # A mention's old and new path.


def resolve_batch(job: bytes) -> bytes:
    stage, identifiers_only, groups = msgpack.decode(job, type=tuple[int, bool, list[list[Member]]])
    kind, outcomes = RESOLVED[stage], []
    for group in groups:
        mentions = [decode_mention(payload) for _, _, payload in group]
        ids = {id(mention): member[0] for mention, member in zip(mentions, group, strict=True)}
        resolved, stale = kind.resolve(mentions, [uses for _, uses, _ in group], identifiers_only)
        if stale:
            outcomes.append(Outcome(STALE, [ids[id(decision)] for decision in stale]))
        for path, members, entity in resolved:
            outcomes.append(_outcome(kind, path, [ids[id(each)] for each in members], entity))
    return encode(outcomes)


def _outcome(kind: ResolvedKind[Any], path: str, ids: list[int], entity: Entity | None) -> Outcome:
    if entity is None or not kind.makes_mentions:
        return Outcome(path, ids, as_entry(entity) if entity else None)
    unlinked = Entry(path, encode(entity), "", "", ())  # It gets the rest when it is linked.
    work = entity.work if isinstance(entity, Publication) else None
    identifiers = (cited_as(work), citing(work)) if work else ((), ())
    return Outcome(path, ids, unlinked, as_rows(kind.mentions(entity)), *identifiers)


def regroup(
    kind: ResolvedKind[Any],
    touched: set[int],
    new: dict[int, Row],
    index: IndexWriter,
    pool: Pool,
    identifiers_only: bool,
) -> Regrouping:
    """Stores and resolves the mentions that have lost a use, or are `new` and have gained one."""
    old, former = ({}, {}) if index.is_new else _reach(index, touched, new)
    rows = new | old
    # Records and signatures have one origin each, which spares counting most of them.
    uncounted = rows.keys() if kind.has_shared_mentions else touched - new.keys()
    uses = dict.fromkeys(rows.keys() - uncounted, 1) | index.uses(uncounted)
    result, paths = Regrouping(former=set(former.values()) - {"", STALE}), dict.fromkeys(uses, "")
    for outcome in _resolved(kind, [rows[at] for at in uses], uses, pool, identifiers_only):
        paths.update(dict.fromkeys(outcome.members, outcome.path))
        if outcome.entry:
            result.outcomes[outcome.path] = outcome
    result.moved = {
        at: (was, now) for at, was in former.items() if (now := paths.get(at, was)) != was
    }
    index.drop_mentions([row for at, row in old.items() if at not in uses])
    index.add_mentions([row for at, row in new.items() if at not in old], paths)
    index.set_entities({at: now for at, (_, now) in result.moved.items()})
    return result


def _reach(
    index: IndexWriter, touched: set[int], new: Mapping[int, Row]
) -> tuple[dict[int, Row], dict[int, str]]:
    """Gives the stored mentions that keys connect to the touched ones, and their entities."""
    rows: dict[int, Row] = {}
    paths: dict[int, str] = {}
    seen = {key for row in new.values() for key in row.key_numbers}
    ahead = touched | index.sharing(seen)
    while ahead:
        keys: set[int] = set()
        for row, path in index.rows(ahead):
            rows[row.id], paths[row.id] = row, path
            keys.update(row.key_numbers)
        ahead = index.sharing(keys - seen) - rows.keys()
        seen |= keys
    return rows, paths


def _resolved(
    kind: ResolvedKind[Any],
    rows: list[Row],
    uses: Mapping[int, int],
    pool: Pool,
    identifiers_only: bool,
) -> Iterator[Outcome]:
    """Parts the mentions into groups that share no key, and resolves those on the pool."""
    groups = (
        [(rows[at].id, uses[rows[at].id], rows[at].payload) for at in group]
        for group in connected([row.key_numbers for row in rows])
    )
    batches = batched_by_size(groups, size_of=lambda group: sum(len(m[2]) for m in group))
    jobs = (encode((kind.stage, identifiers_only, batch)) for batch in batches)
    done, shared = 0, dict[tuple[Row, ...], list[Row]]()
    for data in pool.map(resolve_batch, jobs):
        for outcome in msgpack.decode(data, type=list[Outcome]):
            for stage in outcome.mentions.keys() & SHARED_STAGES:  # One copy for a whole volume.
                mentions = outcome.mentions[stage]
                outcome.mentions[stage] = shared.setdefault(tuple(mentions), mentions)
            done += len(outcome.members)
            yield outcome
        pool.progress(f"resolving {kind.plural}", done, len(rows))
