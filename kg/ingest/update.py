"""Brings the index up to date with changed sources and decisions, stage by stage."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import msgpack
from msgspec.structs import replace

from kg.clean.text import distinct
from kg.ingest.pool import Pool, batched
from kg.ingest.regroup import BATCH, Regrouping, regroup
from kg.ingest.rows import Held
from kg.model import Publication, Volume
from kg.store.entries import Entry, as_entry
from kg.store.index import SUMMARY, Stage, decode_entity, encode
from kg.store.redirects import successors
from kg.store.writer import IndexWriter

MAX_PATCHED = 50_000  # Entities. After a larger change, the graph is loaded anew.
Handle = tuple[str, bool, str]
# An entity's payload, and the paths of its people, its venue, its volumes and what it cites.
Linking = tuple[bytes, list[str], list[str], list[str], dict[str, str]]


@dataclass
class Changes:
    """What the graph must follow."""

    gone: list[bytes] = field(default_factory=list)  # Payloads of entities.
    new: list[bytes] = field(default_factory=list)  # Not kept up past MAX_PATCHED.
    moved: dict[int, tuple[str, str]] = field(default_factory=dict)  # Mentions' old and new owner.
    redirects: dict[str, str] = field(default_factory=dict)


def link_batch(job: bytes) -> bytes:
    entities: list[Publication | Volume] = []
    for payload, people, venue, volumes, cited in msgpack.decode(job, type=list[Linking]):
        entity = decode_entity(payload)
        if isinstance(entity, Volume):
            entities.append(replace(entity, editors=tuple(people)))
            continue
        assert isinstance(entity, Publication)
        work = entity.work
        targets = (cited.get(r, r if r.startswith("doi:") else "") for r in work.references)
        linked = replace(
            entity,
            authors=tuple(people[: len(work.authors)]),
            editors=tuple(people[len(work.authors) :]),
            venue="".join(venue),
            part_of=volumes[0] if work.container and volumes[0] != entity.path else "",
            cites=distinct(target for target in targets if target != entity.path),
        )
        entities.append(linked)
    return encode([as_entry(entity) for entity in entities])


class Update:
    def __init__(self, index: IndexWriter, pool: Pool, identifiers_only: bool) -> None:
        self._index, self._pool, self._identifiers_only = index, pool, identifiers_only
        self._changes = Changes()
        self._retired: set[str] = set()
        self._before: list[tuple[int, str]] = []
        self._after: list[tuple[int, str]] = []

    def run(self, held: dict[str, Held]) -> Changes:
        """`held` has the mentions of each source that changed, and of the decisions."""
        index = self._index
        found = self._regroup(Stage.PUBLICATIONS, held)
        unlinked = self._hand_on(found, held)
        references = {
            path: each.references for path, each in found.outcomes.items() if each.references
        }
        stale = self._update_handles(found)
        found = self._regroup(Stage.VOLUMES, held)
        # A volume's path may be a publication's: that of the proceedings' own record.
        found.former -= {e.path for e in index.entities(found.former) if isinstance(e, Publication)}
        found.former -= unlinked.keys()
        unlinked |= self._hand_on(found, held)
        for stage in (Stage.VENUES, Stage.PEOPLE):
            found = self._regroup(stage, held)
            self._retired |= found.former - found.outcomes.keys()
            self._put(outcome.entry for outcome in found.outcomes.values() if outcome.entry)
        del found
        held.clear()
        self._retired -= unlinked.keys()
        stale |= index.holders(self._changes.moved)
        for entity in index.entities(stale - unlinked.keys() - self._retired):
            unlinked[entity.path] = encode(entity)
            references[entity.path] = (
                entity.work.references if isinstance(entity, Publication) else ()
            )
        self._link(unlinked, references)
        self._drop(self._retired)
        if summary := index.summarised():
            self._put([as_entry(summary)])
        else:
            self._drop([SUMMARY])
        self._changes.redirects = successors(self._before, self._after, self._retired)
        return self._changes

    def _regroup(self, stage: Stage, held: dict[str, Held]) -> Regrouping:
        found = regroup(stage, held, self._index, self._pool, self._identifiers_only)
        for mentions in held.values():
            mentions.pop(stage, None)  # Frees their memory.
        self._changes.moved |= found.moved
        self._before += found.before
        self._after += found.after
        return found

    def _hand_on(self, found: Regrouping, held: dict[str, Held]) -> dict[str, bytes]:
        """Makes the entities holders of mentions for the later stages, and gives their payloads."""
        gone = found.former - found.outcomes.keys()
        self._retired |= gone
        held |= {path: {} for path in gone} | {p: o.held for p, o in found.outcomes.items()}
        return {path: each.entry.payload for path, each in found.outcomes.items() if each.entry}

    def _update_handles(self, found: Regrouping) -> set[str]:
        """Gives the publications whose references may now lead elsewhere."""
        former = (e for e in self._index.entities(found.former) if isinstance(e, Publication))
        old = _handles((e.path, e.work.identifiers, e.work.references) for e in former)
        new = _handles((o.path, o.identifiers, o.references) for o in found.outcomes.values())
        self._index.change_handles(old - new, new - old)
        return self._index.citers({identifier for identifier, cited, _ in old ^ new if not cited})

    def _link(self, unlinked: Mapping[str, bytes], references: Mapping[str, Iterable[str]]) -> None:
        def jobs() -> Iterator[bytes]:
            for paths in batched(sorted(unlinked), BATCH):
                owners = self._index.owners(paths)
                bearers = self._index.bearers({r for p in paths for r in references.get(p, ())})
                cited = {name: found[0] for name, found in bearers.items() if len(found) == 1}
                yield encode(
                    [
                        (
                            unlinked[path],
                            *(owners[path, s] for s in (Stage.PEOPLE, Stage.VENUES, Stage.VOLUMES)),
                            {r: cited[r] for r in references.get(path, ()) if r in cited},
                        )
                        for path in paths
                    ]
                )

        results = self._pool.map(link_batch, jobs(), is_large=len(unlinked) > 5 * BATCH)
        for done, data in enumerate(results, 1):
            self._put(msgpack.decode(data, type=list[Entry]))
            self._pool.progress("indexing", min(done * BATCH, len(unlinked)), len(unlinked))

    def _put(self, entries: Iterable[Entry]) -> None:
        for batch in batched(entries, BATCH):
            old = self._index.payloads(entry.path for entry in batch)
            changed = [entry for entry in batch if old.get(entry.path) != entry.payload]
            self._drop([entry.path for entry in changed if entry.path in old])
            self._index.add_entities(changed)
            if len(self._changes.new) <= MAX_PATCHED:
                self._changes.new += [entry.payload for entry in changed]

    def _drop(self, paths: Iterable[str]) -> None:
        old = self._index.payloads(paths)
        self._changes.gone += old.values()
        self._index.drop_entities(old.keys())


def _handles(found: Iterable[tuple[str, Iterable[str], Iterable[str]]]) -> set[Handle]:
    return {
        (identifier, is_cited, path)
        for path, own, cited in found
        for is_cited, identifiers in ((False, own), (True, cited))
        for identifier in identifiers
    }
