"""`kg check`: the stored sources against their hashes, and the graph against its shapes."""

import sqlite3
from collections.abc import Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple, cast

from msgspec.structs import replace
from pyoxigraph import QuerySolutions, RdfFormat, Store, parse
from pyshacl import validate
from rdflib import SH, Graph

from kg.clean.numbers import counted
from kg.errors import DAMAGED
from kg.ingest.batches import batched_by_size
from kg.ingest.pool import Pool
from kg.iris import Iris
from kg.kinds import kind_of, lift
from kg.store import history, manifest
from kg.store.copies import Copies
from kg.store.index import decode_entity
from kg.view.state import View
from kg.vocabulary import VOCABULARIES, shipped, shorten

BATCH_BYTES = 300_000  # Of entities' payloads; pySHACL needs about 120 times as much.
SLOWNESS = 4  # Checking a byte counts as so many bytes of other work.
REBUILD = "delete the workspace's cache folder, and it is built again from the stored sources"


class ShapeCheck(NamedTuple):
    iris: Iris
    payloads: list[bytes]
    store: str | None


def faults(view: View) -> Iterator[str]:
    """Yields a message for each fault in the stored sources, the IRIs' history and the graph."""
    copies = Copies(view.folder)
    for source in view.manifest.stored:
        if not copies.is_intact(source.hash):
            yield f"{source.name}: its stored copy is damaged or missing; add it again or remove it"
    yield from (f"{s.name}: {s.failure}" for s in view.manifest.sources if s.is_lost)
    try:
        yield from (
            chain(_history_faults(view), _graph_faults(view)) if view.is_intact() else [DAMAGED]
        )
    except (sqlite3.DatabaseError, OSError, RuntimeError) as error:
        yield f"the cache is damaged ({error}); {REBUILD}"


def _history_faults(view: View) -> Iterator[str]:
    """Finds the IRIs that could not redirect, since `iris.jsonl` has lost their lines."""
    listed = manifest.decode(manifest.stored_bytes(view.folder) or b"", view.folder)
    if listed.format < manifest.FORMAT:
        return  # The first write after an upgrade completes the file.
    paths, fingerprints = set[str](), set[int]()
    for meaning in history.meanings(view.folder):
        paths.add(meaning.path)
        fingerprints.update(map(hash, meaning.fingerprints))
    lacking = {history.parse(line).path for line in view.index.outdated_lines()} - paths
    # A decision that was typed or merged in gives a known work a new path before any write.
    lacking.update(
        paper.path
        for paper in view.index.publications()
        if paper.path not in paths and fingerprints.isdisjoint(map(hash, paper.fingerprints))
    )
    if lacking:
        advice = "restore it, or have `kg refresh` add those that the cache knows"
        yield f"{history.NAME} lacks {counted(len(lacking), 'IRI')}; {advice}"


def _graph_faults(view: View) -> Iterator[str]:
    """Yields violations of the shapes, links to missing entities, and gaps in the store."""
    index, store = view.index, str(view.generation.graph) if view.stamp.recipe.has_graph else None
    paths = index.paths()
    batches = batched_by_size(index.all_payloads(), BATCH_BYTES)
    jobs = (ShapeCheck(view.iris, batch, store) for batch in batches)
    total = index.size() // BATCH_BYTES + 1
    with Pool(view.progress) as pool:
        results = pool.map(check_batch, jobs, lambda job: SLOWNESS * sum(map(len, job.payloads)))
        for done, (messages, linked) in enumerate(results, 1):
            yield from messages
            yield from (f"{path} is linked to, but missing" for path in sorted(linked - paths))
            view.progress("checking", done, total)
    if store:
        rows = Store.read_only(store).query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }")
        if (count := int(next(cast(QuerySolutions, rows))[0].value)) != index.triples():
            yield f"the store has {count} triples instead of {index.triples()}; {REBUILD}"


def check_batch(job: ShapeCheck) -> tuple[list[str], set[str]]:
    """Checks entities against the shapes and the store. Gives the faults and the linked paths."""
    entities = [decode_entity(payload) for payload in job.payloads]
    lifted = cache(lambda iris: "".join(lift(entities, iris).lines()))
    # The shapes hold the vocabularies to each other, so they need them all.
    messages = violations(lifted(replace(job.iris, vocabularies=VOCABULARIES)))
    if job.store:
        text = lifted(job.iris)
        store = Store.read_only(job.store)
        lost = next((quad for quad in parse(text, RdfFormat.N_TRIPLES) if quad not in store), None)
        messages += [f"the store lacks {lost}; {REBUILD}"] if lost else []
    return messages, {path for entity in entities for path in kind_of(entity).links(entity) if path}


@cache
def _shapes() -> Graph:
    return Graph().parse(shipped("ontology") / "shapes.ttl")


def violations(triples: str) -> list[str]:
    """Gives a message for each violation of our SHACL shapes in a text of N-Triples."""
    data = Graph().parse(data=triples, format="nt")
    _, report, _ = validate(data, shacl_graph=_shapes(), inplace=True)
    return sorted(
        f"{node}: {shorten(str(report.value(result, SH.resultPath)))}: "
        f"{report.value(result, SH.resultMessage)}"
        for result, node in report.subject_objects(SH.focusNode)
    )
