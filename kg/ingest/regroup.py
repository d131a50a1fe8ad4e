"""Resolves again the groups of mentions that a change touches. A full build touches them all."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, MutableMapping, Sequence
from typing import Any

import msgspec
from msgspec import msgpack
from msgspec.structs import replace

from kg.ingest.batches import batched_by_size
from kg.ingest.pool import Pool
from kg.ingest.rows import RowsByStage, as_rows
from kg.kinds import RESOLVED, kind_of
from kg.kinds.description import ResolvedKind
from kg.model import Entity, Frozen, Mention, Publication
from kg.resolve.citations import cited_as, citing
from kg.resolve.clusters import connected
from kg.store.index import LAPSED, decode_entity, decode_mention, encode
from kg.store.writer import Entry, IndexWriter, Row, as_entry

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


def resolve_batch(job: bytes) -> bytes:
    """Resolves encoded groups of mentions into encoded outcomes. It may run in another process."""
    stage, identifiers_only, groups = msgpack.decode(job, type=tuple[int, bool, list[list[Member]]])
    kind, outcomes = RESOLVED[stage], []
    for group in groups:
        mentions = [decode_mention(payload) for _, _, payload in group]
        ids = {id(mention): member[0] for mention, member in zip(mentions, group, strict=True)}
        resolved, lapsed = kind.resolve(mentions, [uses for _, uses, _ in group], identifiers_only)
        if lapsed:
            outcomes.append(Outcome(LAPSED, [ids[id(decision)] for decision in lapsed]))
        for path, members, entity in resolved:
            outcomes.append(_outcome(kind, path, [ids[id(member)] for member in members], entity))
    return encode(outcomes)


def _outcome(kind: ResolvedKind[Any], path: str, ids: list[int], entity: Entity | None) -> Outcome:
    """Packs an entity for the index, with the mentions that it makes and its citation keys."""
    if entity is None or not kind.makes_mentions:
        return Outcome(path, ids, as_entry(entity) if entity else None)
    unlinked = Entry(path, encode(entity), ("", "", ""), ())  # It gets the rest when linked.
    work = entity.work if isinstance(entity, Publication) else None
    identifiers = (cited_as(work), citing(work)) if work else ((), ())
    return Outcome(path, ids, unlinked, as_rows(kind.mentions(entity)), *identifiers)


class Regrouping:
    """Resolves again the mentions of one kind that are new or lost a use, and their groups."""

    def __init__(
        self,
        kind: ResolvedKind[Any],
        lost: set[int],
        new: MutableMapping[int, Row],
        index: IndexWriter,
        is_taken: Callable[[str], bool],
    ) -> None:
        """Finds the stored mentions that the change affects, and drops those no longer used.

        `is_taken` tells whether an entity of another kind has a path.
        """
        self._kind, self._index, self._rows, self._is_taken = kind, index, new, is_taken
        self._claimed: set[str] = set()
        reached = {} if index.is_empty else _reach(kind, index, lost.union(new), new)
        self._paths = {id: path for id, (_, path) in reached.items()}
        self.former = set(self._paths.values()) - {"", LAPSED}  # The paths that the groups had.
        self.moved: dict[int, tuple[str, str]] = {}  # A mention's old and new path, once resolved.
        # Records and signatures have one origin each, which spares counting most of them.
        counted = (
            {*new, *reached} if kind.has_shared_mentions else {i for i in lost if i not in new}
        )
        self._uses = index.uses(counted)
        unused = counted - self._uses.keys()
        index.drop_mentions([row for id, (row, _) in reached.items() if id in unused])
        new.update((id, row) for id, (row, _) in reached.items())
        for id in unused:
            new.pop(id, None)

    def resolved(self, pool: Pool, identifiers_only: bool) -> Iterator[list[Outcome]]:
        """Yields the entities in batches, and at the end stores the mentions."""
        paths, done = dict.fromkeys(self._rows, ""), 0
        for data in pool.map(resolve_batch, self._jobs(identifiers_only)):
            outcomes = self._with_unique_paths(msgpack.decode(data, type=list[Outcome]))
            for outcome in outcomes:
                paths.update(dict.fromkeys(outcome.members, outcome.path))
                done += len(outcome.members)
            pool.progress(f"resolving {self._kind.plural}", done, len(paths))
            yield [outcome for outcome in outcomes if outcome.entry]
        old_paths = self._paths
        self.moved = {
            id: (was, now) for id, was in old_paths.items() if (now := paths.get(id, was)) != was
        }
        fresh = sorted(id for id in paths if id not in old_paths)
        self._index.add_mentions(map(self._rows.__getitem__, fresh), paths)
        self._index.set_entities({id: now for id, (_, now) in self.moved.items()})

    def _with_unique_paths(self, outcomes: list[Outcome]) -> list[Outcome]:
        """Numbers a path that another entity has.

        Entities that could get one path share a key, so that their resolver tells them apart. This
        is for what no resolver can foresee, such as two names with one hash.
        """
        wanted = (outcome.path for outcome in outcomes if outcome.entry)
        stored = () if self._index.is_empty else self._index.entities(set(wanted) - self.former)
        taken = {entity.path for entity in stored if kind_of(entity) is self._kind}
        for at, outcome in enumerate(outcomes):
            if not outcome.entry:
                continue
            path, number = outcome.path, 1
            while path in self._claimed or path in taken or self._is_taken(path):
                path = f"{outcome.path}-{(number := number + 1)}"
                if path not in self.former and self._index.has(path):
                    taken.add(path)
            self._claimed.add(path)
            if number > 1:
                entity = replace(decode_entity(outcome.entry.payload), path=path)
                outcomes[at] = _outcome(self._kind, path, outcome.members, entity)
        return outcomes

    def _jobs(self, identifiers_only: bool) -> Iterator[bytes]:
        """Yields encoded batches of groups of mentions. No two groups share a key."""
        rows, uses, ids = self._rows, self._uses, list(self._rows)
        groups = (
            [(id, uses.get(id, 1), rows[id].payload) for id in map(ids.__getitem__, group)]
            for group in connected(rows[id].key_numbers for id in ids)
        )
        for batch in batched_by_size(groups, size_of=lambda group: sum(len(m[2]) for m in group)):
            yield encode((self._kind.stage, identifiers_only, batch))


def _reach(
    kind: ResolvedKind[Any], index: IndexWriter, touched: set[int], new: Mapping[int, Row]
) -> dict[int, tuple[Row, str]]:
    """Gives the stored mentions that the touched ones affect, even indirectly, and their paths."""
    reached = {row.id: (row, path) for row, path in index.rows(touched)}
    frontier, seen_keys = [*new.values(), *(row for row, _ in reached.values())], set[int]()
    while frontier:
        keys = {key for row in frontier for key in row.key_numbers}
        if kind.affects and len(reached) + len(new) < MAX_SIFTED:
            neighbours = _affected(kind.affects, index, frontier, keys, new, reached.keys())
        else:
            neighbours = list(index.rows(index.sharing(keys - seen_keys) - reached.keys()))
            seen_keys |= keys
        reached |= {row.id: (row, path) for row, path in neighbours}
        frontier = [row for row, _ in neighbours]
    return reached


def _affected(
    affects: Callable[[Mention, Mention, int], bool],
    index: IndexWriter,
    frontier: list[Row],
    keys: set[int],
    new: Mapping[int, Row],
    known: Collection[int],
) -> list[tuple[Row, str]]:
    """Gives the stored mentions, not yet `known`, that share a key with one that affects them."""
    stored = list(index.rows(index.sharing(keys)))
    rows = {row.id: row for row, _ in stored} | dict(new.items())
    sizes = Counter(key for row in rows.values() for key in row.key_numbers)
    blocks: dict[int, list[Mention]] = defaultdict(list)
    for row in frontier:
        mention = decode_mention(row.payload)
        for key in row.key_numbers:
            blocks[key].append(mention)

    def is_affected(row: Row) -> bool:
        candidate = decode_mention(row.payload)
        return any(
            affects(m, candidate, sizes[k]) for k in row.key_numbers for m in blocks.get(k, ())
        )

    return [(row, path) for row, path in stored if row.id not in known and is_affected(row)]
