"""Brings the index up to date with changed sources and decisions, stage by stage."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from msgspec import msgpack
from msgspec.structs import replace

from kg.ingest.batches import batched, batched_by_size
from kg.ingest.log import Log
from kg.ingest.own_statements import OwnSources
from kg.ingest.pool import Pool
from kg.ingest.regroup import Regrouping
from kg.ingest.rows import RowsByStage, as_row, as_rows
from kg.ingest.spool import Scratch, Spool
from kg.kinds import PEOPLE, PUBLICATIONS, RESOLVED, VOLUMES, kind_of
from kg.kinds.description import ResolvedKind
from kg.model import Decision, Entity, Frozen, Publication, Subject
from kg.resolve.citations import cited_as, citing
from kg.store.index import DECISIONS, OWN_STATEMENTS, SUMMARY, decode_entity, encode
from kg.store.writer import Entry, IndexWriter, Row, as_entry

MAX_PATCHED = 20_000_000  # Bytes of payload. After a larger change, the graph is loaded anew.
STORED_AT_ONCE = 3000  # Entities.
Linking = tuple[bytes, dict[str, list[str]], dict[str, str]]  # The arguments of a kind's `linked`.
Identifier = tuple[str, bool, str]  # An identifier, whether it is only cited, and a path.


class Unlinked(Frozen, frozen=True):
    """An entity that waits for the paths of those that it mentions and cites."""

    payload: bytes
    references: tuple[str, ...]


@dataclass
class Changes:
    """What the graph must follow."""

    gone: list[bytes] = field(default_factory=list)  # Payloads of entities.
    new: list[bytes] = field(default_factory=list)  # Not kept up past MAX_PATCHED.
    size: int = 0  # The bytes of all that is gone or new.
    moved: dict[int, tuple[str, str]] = field(default_factory=dict)  # A mention's old and new path.


def link_batch(job: bytes) -> bytes:
    """Fills in the paths that encoded entities mention and cite, and gives their entries."""
    entries = []
    for payload, targets, cited in msgpack.decode(job, type=list[Linking]):
        entity = decode_entity(payload)
        entries.append(as_entry(kind_of(entity).linked(entity, targets, cited)))
    return encode(entries)


class Update:
    def __init__(
        self, index: IndexWriter, log: Log, pool: Pool, scratch: Scratch, identifiers_only: bool
    ) -> None:
        self._index, self._log, self._pool = index, log, pool
        self._identifiers_only, self._changes = identifiers_only, Changes()
        # For each stage, the mentions that have gained a use, and those that have lost one.
        self._gained = [Spool[int, Row](scratch, Row) for _ in RESOLVED]
        self._lost = [set[int]() for _ in RESOLVED]
        self._retired: set[str] = set()
        self._unlinked = Spool[str, Unlinked](scratch, Unlinked)
        self._to_relink: set[str] = set()

    def run(self, gone: Iterable[Row], new: Iterable[Row], decisions: list[Decision]) -> None:
        """Resolves each kind of entity in turn, then links and stores the entities that changed.

        It takes the records that are `gone` and `new`, and all the decisions.
        """
        index = self._index
        for row in gone:
            self._lost[row.stage].add(row.id)
        for row in new:
            self._gained[row.stage][row.id] = row
        on_people = [decision for decision in decisions if decision.about == PEOPLE.plural]
        papers = {s.paper: as_row(s.paper) for d in on_people for s in d.all_subjects if not s.path}
        decided = as_rows(decision for decision in decisions if decision.about != PEOPLE.plural)
        decided.setdefault(PUBLICATIONS.stage, []).extend(papers.values())
        for kind in RESOLVED:
            if kind is PEOPLE:
                decided |= as_rows(self._with_paths(on_people, papers))
            self._note_mentions({DECISIONS: decided}, [kind])
            self._resolve(kind)
        self._retired = {path for path in self._retired if path not in self._unlinked}
        self._to_relink |= index.origins(self._changes.moved)
        for entity in index.entities(self._to_relink.difference(self._unlinked, self._retired)):
            references = citing(entity.work) if isinstance(entity, Publication) else ()
            self._unlinked[entity.path] = Unlinked(encode(entity), tuple(references))
        self._link()
        self._unlinked.clear()
        self._drop(self._retired)
        self._put_or_drop(SUMMARY, index.summarised())
        index.is_empty = False

    def finish(self, own: OwnSources) -> Changes:
        """Settles the log of IRIs, links the user's own statements, and gives all the changes."""
        self._log.settle()  # The user's own statements may name IRIs that have just retired.
        self._put_or_drop(OWN_STATEMENTS, own.linked(self._index))
        return self._changes

    def _with_paths(
        self, decisions: list[Decision], papers: dict[Subject, Row]
    ) -> Iterator[Decision]:
        """Gives each signature in the decisions the path that its paper has resolved to."""
        paths = {row.id: path for row, path in self._index.rows(r.id for r in papers.values())}

        def placed(subject: Subject) -> Subject:
            return replace(subject, path=subject.path or paths[papers[subject.paper].id])

        for decision in decisions:
            subjects = tuple(
                (term, tuple(map(placed, subjects))) for term, subjects in decision.subjects
            )
            yield replace(decision, subjects=subjects)

    def _put_or_drop(self, path: str, entity: Entity | None) -> None:
        if entity:
            self._put([as_entry(entity)])
        else:
            self._drop([path])

    def _note_mentions(
        self, made: Mapping[str, RowsByStage], kinds: Iterable[ResolvedKind[Any]]
    ) -> None:
        """Replaces the mentions of these kinds that each origin makes."""
        for stage in (kind.stage for kind in kinds):
            rows = {origin: by_stage.get(stage, ()) for origin, by_stage in made.items()}
            changed = self._index.relink(stage, rows)
            gained = {
                row.id: row
                for origin_rows in rows.values()
                for row in origin_rows
                if row.id in changed
            }
            self._gained[stage].update(gained)
            self._lost[stage] |= changed - gained.keys()

    def _resolve(self, kind: ResolvedKind[Any]) -> None:
        """Resolves one kind. Each batch is stored while the pool works on the next ones."""
        index, stage, later = self._index, kind.stage, RESOLVED[kind.stage + 1 :]
        is_taken = self._is_publication if kind is VOLUMES else lambda path: False
        regrouping = Regrouping(kind, self._lost[stage], self._gained[stage], index, is_taken)
        retired, identifiers = regrouping.former, set[Identifier]()
        if kind is PUBLICATIONS:
            former = (e for e in index.entities(retired) if isinstance(e, Publication))
            identifiers = _identifiers((e.path, cited_as(e.work), citing(e.work)) for e in former)
        elif kind is VOLUMES:  # Its path may be a publication's: that of the proceedings' record.
            retired -= {e.path for e in index.entities(retired) if kind_of(e) is not kind}
            retired = {path for path in retired if path not in self._unlinked}
        for outcomes in regrouping.resolved(self._pool, self._identifiers_only):
            retired.difference_update(outcome.path for outcome in outcomes)
            current = _identifiers((o.path, o.identifiers, o.references) for o in outcomes)
            self._change_identifiers(set(), current - identifiers)
            identifiers -= current
            if not kind.makes_mentions:
                self._put(outcome.entry for outcome in outcomes if outcome.entry)
                continue
            self._note_mentions({outcome.path: outcome.mentions for outcome in outcomes}, later)
            self._unlinked.update(
                (o.path, Unlinked(o.entry.payload, tuple(o.references)))
                for o in outcomes
                if o.entry
            )
        self._change_identifiers(identifiers, set())
        if kind.makes_mentions:
            self._note_mentions({path: {} for path in retired}, later)
        self._retired |= retired
        self._changes.moved |= regrouping.moved
        self._gained[stage].clear()

    def _is_publication(self, path: str) -> bool:
        """Tells whether a publication has this path, which a volume then cannot take."""
        is_stored = path not in self._retired and isinstance(self._index.entity(path), Publication)
        return is_stored or path in self._unlinked

    def _change_identifiers(self, gone: set[Identifier], new: set[Identifier]) -> None:
        """Stores changed identifiers, and notes the publications that cite them for relinking."""
        self._index.change_identifiers(gone, new)
        if not self._index.is_empty:
            self._to_relink |= self._index.citers(
                {name for name, cited, _ in gone | new if not cited}
            )

    def _link(self) -> None:
        """Stores the waiting entities, with the paths of what they mention and cite filled in."""
        unlinked = self._unlinked

        def jobs() -> Iterator[bytes]:
            """Yields batches for `link_batch`. An ambiguous identifier links to nothing."""
            in_order = ((path, unlinked[path]) for path in sorted(unlinked))
            batches = batched_by_size(in_order, size_of=lambda pair: len(pair[1].payload))
            for batch in map(dict, batches):
                targets = self._index.targets(batch)
                known = self._index.identified_by(
                    {key for pending in batch.values() for key in pending.references}
                )
                sole = {name: paths[0] for name, paths in known.items() if len(paths) == 1}
                cited = {
                    path: {key: sole[key] for key in pending.references if key in sole}
                    for path, pending in batch.items()
                }
                yield encode(
                    [
                        (pending.payload, targets[path], cited[path])
                        for path, pending in batch.items()
                    ]
                )

        done = 0
        for data in self._pool.map(link_batch, jobs()):
            self._put(entries := msgpack.decode(data, type=list[Entry]))
            self._pool.progress("indexing", done := done + len(entries), len(unlinked))

    def _put(self, entries: Iterable[Entry]) -> None:
        """Stores the entries that differ from the index's, and notes them for the log and graph."""
        for batch in batched(entries, STORED_AT_ONCE):
            old = self._index.payloads(entry.path for entry in batch)
            changed = [entry for entry in batch if old.get(entry.path) != entry.payload]
            self._drop([entry.path for entry in changed if entry.path in old])
            self._index.add_entities(changed)
            self._log.add(changed)
            if self._changes.size <= MAX_PATCHED:
                self._changes.new += [entry.payload for entry in changed]
            self._changes.size += sum(len(entry.payload) for entry in changed)

    def _drop(self, paths: Iterable[str]) -> None:
        """Removes entities from the index, and notes them for the log and the graph."""
        old = self._index.payloads(paths)
        self._changes.gone += old.values()
        self._changes.size += sum(map(len, old.values()))
        self._log.drop(self._index.drop_entities(old.keys()))


def _identifiers(
    publications: Iterable[tuple[str, Iterable[str], Iterable[str]]],
) -> set[Identifier]:
    """Gives a row for each identifier that a publication has, and for each that it cites."""
    return {
        (identifier, is_cited, path)
        for path, held, cited in publications
        for is_cited, identifiers in ((False, held), (True, cited))
        for identifier in identifiers
    }
