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
from kg.ingest.regroup import Regrouping, regroup
from kg.ingest.rows import RowsByStage, as_row, as_rows
from kg.kinds import PEOPLE, PUBLICATIONS, RESOLVED, VOLUMES, kind_of
from kg.kinds.description import ResolvedKind
from kg.model import Decision, Entity, Publication, Subject
from kg.resolve.citations import cited_as, citing
from kg.store.index import DECISIONS, OWN_STATEMENTS, SUMMARY, decode_entity, encode
from kg.store.writer import Entry, IndexWriter, Row, as_entry

MAX_PATCHED = 20_000_000  # Bytes of payload. After a larger change, the graph is loaded anew.
STORED_AT_ONCE = 3000  # Entities.
Linking = tuple[bytes, dict[str, list[str]], dict[str, str]]  # The arguments of a kind's `linked`.


@dataclass
class Changes:
    """What the graph must follow."""

    gone: list[bytes] = field(default_factory=list)  # Payloads of entities.
    new: list[bytes] = field(default_factory=list)  # Not kept up past MAX_PATCHED.
    size: int = 0  # The bytes of all that is gone or new.
    moved: dict[int, tuple[str, str]] = field(default_factory=dict)  # A mention's old and new path.


def link_batch(job: bytes) -> bytes:
    entries = []
    for payload, targets, cited in msgpack.decode(job, type=list[Linking]):
        entity = decode_entity(payload)
        entries.append(as_entry(kind_of(entity).linked(entity, targets, cited)))
    return encode(entries)


class Update:
    def __init__(self, index: IndexWriter, log: Log, pool: Pool, identifiers_only: bool) -> None:
        self._index, self._log, self._pool = index, log, pool
        self._identifiers_only, self._changes = identifiers_only, Changes()
        self._retired: set[str] = set()
        self._unlinked: dict[str, bytes] = {}  # Payloads, by path.
        self._references: dict[str, Iterable[str]] = {}
        self._to_relink: set[str] = set()

    def run(self, gone: Iterable[Row], new: list[Row], decisions: list[Decision]) -> None:
        """Takes the records that are `gone` and `new`, and all the decisions."""
        index, left = self._index, {row.id: row.stage for row in gone}
        on_people = [each for each in decisions if each.about == PEOPLE.plural]
        papers = {s.paper: as_row(s.paper) for d in on_people for s in d.all_subjects if not s.path}
        made = {DECISIONS: as_rows(each for each in decisions if each.about != PEOPLE.plural)}
        made[DECISIONS].setdefault(PUBLICATIONS.stage, []).extend(papers.values())
        for kind in RESOLVED:
            if kind is PEOPLE:
                made[DECISIONS] |= as_rows(self._with_paths(on_people, papers))
            came = {row.id: row for row in new if row.stage == kind.stage}
            new[:] = (row for row in new if row.stage != kind.stage)  # To free their memory.
            self._resolve(kind, made, {id for id in left if left[id] == kind.stage}, came)
        made.clear()
        self._retired -= self._unlinked.keys()
        self._to_relink |= index.origins(self._changes.moved)
        for entity in index.entities(self._to_relink - self._unlinked.keys() - self._retired):
            self._unlinked[entity.path] = encode(entity)
            if isinstance(entity, Publication):
                self._references[entity.path] = citing(entity.work)
        self._link(self._unlinked, self._references)
        self._drop(self._retired)
        self._set(SUMMARY, index.summarised())
        index.is_empty = False

    def finish(self, own: OwnSources) -> Changes:
        self._log.settle()  # The user's own statements may name IRIs that have just retired.
        self._set(OWN_STATEMENTS, own.linked(self._index))
        return self._changes

    def _with_paths(
        self, decisions: list[Decision], papers: dict[Subject, Row]
    ) -> Iterator[Decision]:
        """Gives each signature in the decisions the path that its paper has resolved to."""
        paths = {row.id: path for row, path in self._index.rows(r.id for r in papers.values())}

        def placed(subject: Subject) -> Subject:
            return replace(subject, path=subject.path or paths[papers[subject.paper].id])

        for decision in decisions:
            subjects = tuple((term, tuple(map(placed, its))) for term, its in decision.subjects)
            yield replace(decision, subjects=subjects)

    def _set(self, path: str, entity: Entity | None) -> None:
        if entity:
            self._put([as_entry(entity)])
        else:
            self._drop([path])

    def _resolve(
        self,
        kind: ResolvedKind[Any],
        made: dict[str, RowsByStage],
        gone: set[int],
        new: dict[int, Row],
    ) -> None:
        """Resolves one kind, and adds the mentions that its entities make to `made`."""
        rows = {origin: by_stage.pop(kind.stage, []) for origin, by_stage in made.items()}
        touched = self._index.relink(kind.stage, rows) | gone | new.keys()
        new |= {row.id: row for its in rows.values() for row in its if row.id in touched}
        result = regroup(kind, touched, new, self._index, self._pool, self._identifiers_only)
        self._changes.moved |= result.moved
        if kind is PUBLICATIONS:
            self._update_identifiers(result)
        elif kind is VOLUMES:  # Its path may be a publication's: that of the proceedings' record.
            former = self._index.entities(result.former)
            result.former -= {e.path for e in former if kind_of(e) is not kind}
            result.former -= self._unlinked.keys()
        self._retired |= (retired := result.former - result.outcomes.keys())
        entries = (outcome.entry for outcome in result.outcomes.values() if outcome.entry)
        if kind.makes_mentions:
            self._unlinked |= {entry.path: entry.payload for entry in entries}
            made |= {path: {} for path in retired}
            made |= {path: outcome.mentions for path, outcome in result.outcomes.items()}
        else:
            self._put(entries)

    def _update_identifiers(self, result: Regrouping) -> None:
        """Stores them, and notes the publications whose references may now lead elsewhere."""
        outcomes = result.outcomes.values()
        former = (e for e in self._index.entities(result.former) if isinstance(e, Publication))
        old = _identifier_rows((e.path, cited_as(e.work), citing(e.work)) for e in former)
        new = _identifier_rows((o.path, o.identifiers, o.references) for o in outcomes)
        self._index.change_identifiers(old - new, new - old)
        self._references = {each.path: each.references for each in outcomes if each.references}
        self._to_relink = self._index.citers({name for name, cited, _ in old ^ new if not cited})

    def _link(self, unlinked: Mapping[str, bytes], references: Mapping[str, Iterable[str]]) -> None:
        def jobs() -> Iterator[bytes]:
            for paths in batched_by_size(sorted(unlinked), size_of=lambda p: len(unlinked[p])):
                targets = self._index.targets(paths)
                known = self._index.identified_by({r for p in paths for r in references.get(p, ())})
                sole = {name: its[0] for name, its in known.items() if len(its) == 1}
                cited = {p: {r: sole[r] for r in references.get(p, ()) if r in sole} for p in paths}
                yield encode([(unlinked[path], targets[path], cited[path]) for path in paths])

        done = 0
        for data in self._pool.map(link_batch, jobs()):
            self._put(entries := msgpack.decode(data, type=list[Entry]))
            self._pool.progress("indexing", done := done + len(entries), len(unlinked))

    def _put(self, entries: Iterable[Entry]) -> None:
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
        old = self._index.payloads(paths)
        self._changes.gone += old.values()
        self._changes.size += sum(map(len, old.values()))
        self._log.drop(self._index.drop_entities(old.keys()))


def _identifier_rows(
    publications: Iterable[tuple[str, Iterable[str], Iterable[str]]],
) -> set[tuple[str, bool, str]]:
    return {
        (identifier, is_cited, path)
        for path, own, cited in publications
        for is_cited, identifiers in ((False, own), (True, cited))
        for identifier in identifiers
    }
