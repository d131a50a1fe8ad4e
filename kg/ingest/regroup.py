"""Resolves again the groups of mentions that a change touches. A full build touches them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec import msgpack

from kg.ingest.batches import batched_by_size
from kg.ingest.pool import Pool
from kg.ingest.rows import RowsByStage, as_rows
from kg.kinds import RESOLVED
from kg.kinds.description import ResolvedKind
from kg.model import Entity, Frozen, Mention, Publication
from kg.resolve.citations import cited_as, citing
from kg.resolve.clusters import connected
from kg.store.index import LAPSED, decode_mention, encode
from kg.store.writer import Entry, IndexWriter, Row, as_entry

SHARED_STAGES = {kind.stage for kind in RESOLVED if kind.has_shared_mentions}
MAX_SIFTED = 3000  # Mentions. With more, it is faster to resolve all that keys connect to them.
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
        resolved, lapsed = kind.resolve(mentions, [uses for _, uses, _ in group], identifiers_only)
        if lapsed:
            outcomes.append(Outcome(LAPSED, [ids[id(decision)] for decision in lapsed]))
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
    reached = {} if index.is_empty else _reach(kind, index, touched, new)
    old = {id: row for id, (row, _) in reached.items()}
    former = {id: path for id, (_, path) in reached.items()}
    rows = new | old
    # Records and signatures have one origin each, which spares counting most of them.
    uncounted = rows.keys() if kind.has_shared_mentions else touched - new.keys()
    uses = dict.fromkeys(rows.keys() - uncounted, 1) | index.uses(uncounted)
    result, paths = Regrouping(former=set(former.values()) - {"", LAPSED}), dict.fromkeys(uses, "")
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
    kind: ResolvedKind[Any], index: IndexWriter, touched: set[int], new: Mapping[int, Row]
) -> dict[int, tuple[Row, str]]:
    """Gives the stored mentions that the touched ones affect, even indirectly, and their paths."""
    reached = {row.id: (row, path) for row, path in index.rows(touched)}
    ahead, seen = [*new.values(), *(row for row, _ in reached.values())], set[int]()
    while ahead:
        keys = {key for row in ahead for key in row.key_numbers}
        if kind.affects and len(reached) + len(new) < MAX_SIFTED:
            found = _affected(kind.affects, index, ahead, keys, new, reached.keys())
        else:
            found = list(index.rows(index.sharing(keys - seen) - reached.keys()))
            seen |= keys
        reached |= {row.id: (row, path) for row, path in found}
        ahead = [row for row, _ in found]
    return reached


def _affected(
    affects: Callable[[Mention, Mention, int], bool],
    index: IndexWriter,
    ahead: list[Row],
    keys: set[int],
    new: Mapping[int, Row],
    known: Collection[int],
) -> list[tuple[Row, str]]:
    stored = list(index.rows(index.sharing(keys)))
    rows = {row.id: row for row, _ in stored} | dict(new)
    sizes = Counter(key for row in rows.values() for key in row.key_numbers)
    blocks: dict[int, list[Mention]] = defaultdict(list)
    for row in ahead:
        mention = decode_mention(row.payload)
        for key in row.key_numbers:
            blocks[key].append(mention)

    def is_affected(row: Row) -> bool:
        own = decode_mention(row.payload)
        return any(affects(m, own, sizes[k]) for k in row.key_numbers for m in blocks.get(k, ()))

    return [(row, path) for row, path in stored if row.id not in known and is_affected(row)]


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
