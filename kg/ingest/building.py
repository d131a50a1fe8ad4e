"""Builds a generation's graph and columns: from the one before if little has changed, else anew."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from kg.ingest import lifting, provenance
from kg.ingest.pool import Pool
from kg.ingest.provenance import SourceEdit
from kg.ingest.update import MAX_PATCHED, Changes
from kg.kinds import lift
from kg.lift.version import checksum, lift_version, version_counts
from kg.sparql.columns import loading, patching
from kg.sparql.columns.layout import MIN_ENTITIES
from kg.sparql.columns.staging import Staging
from kg.store import graph
from kg.store.cache import Generation, Recipe
from kg.store.index import CHECKSUM, SUMMARY, decode_entity
from kg.store.writer import IndexWriter

LOG = logging.getLogger(__name__)
# Changing a quad costs several times what loading it in bulk does.
MAX_PATCHED_SHARE = 0.25
ALWAYS_PATCHED = 200_000  # Bytes of payload.


def build(
    generation: Generation,
    previous: Generation | None,
    recipe: Recipe,
    index: IndexWriter,
    changes: Changes,
    edits: Sequence[SourceEdit],
    pool: Pool,
) -> None:
    generation.folder.mkdir(parents=True)
    if not recipe.has_counts:
        index.add_counts({}, afresh=True)
        return
    needs_columns = recipe.has_graph and sum(index.totals().values()) >= MIN_ENTITIES
    size = changes.size + sum(edit.size for edit in edits)
    is_small = size <= min(MAX_PATCHED, MAX_PATCHED_SHARE * index.size() + ALWAYS_PATCHED)
    if previous and is_small and (previous.columns.exists() or not needs_columns):
        LOG.debug("generation %d: changing %d entities", generation.number, len(changes.new))
        _patch(generation, previous, recipe, index, changes, edits)
    else:
        LOG.debug("generation %d: loading the whole graph", generation.number)
        changes.gone, changes.new = [], []
        _load(generation, recipe, index, pool, needs_columns)


def _load(
    generation: Generation, recipe: Recipe, index: IndexWriter, pool: Pool, needs_columns: bool
) -> None:
    """Lifts the whole index, to count the graph's terms and to fill its store and its columns."""
    counts: Counter[str] = Counter()

    def counted_chunks() -> Iterator[lifting.Chunk]:
        for chunk in lifting.chunks(index, recipe.iris, pool, sources=recipe.has_graph, gap="\t"):
            counts.update(chunk.counts)
            yield chunk
        pool.release()
        pool.progress("optimising", 0, 0)

    size = lifting.TEXT_PER_BYTE * index.size()
    if needs_columns:
        _load_with_columns(generation, counted_chunks(), size)
    elif recipe.has_graph:
        graph.load(generation.graph, (chunk.text for chunk in counted_chunks()), size)
    else:
        for _ in counted_chunks():
            pass
    index.add_counts(counts, afresh=True)


def _load_with_columns(generation: Generation, chunks: Iterator[lifting.Chunk], size: int) -> None:
    """Loads the columns while the store finishes, which keeps only one core busy."""
    with Staging(generation.folder) as staging, ThreadPoolExecutor(1) as beside:
        columns: list[Future[None]] = []

        def staged_texts() -> Iterator[bytes]:
            for chunk in chunks:
                staging.add(chunk.text, is_named=chunk.source is not None)
                yield chunk.text
            columns.append(beside.submit(loading.load, generation.columns, staging))

        graph.load(generation.graph, staged_texts(), size)
        columns[0].result()


def _patch(
    generation: Generation,
    previous: Generation,
    recipe: Recipe,
    index: IndexWriter,
    changes: Changes,
    edits: Sequence[SourceEdit],
) -> None:
    """Copies the previous generation, with the quads that the write has changed."""
    old, new = (lift(map(decode_entity, side), recipe.iris) for side in (changes.gone, changes.new))
    before, after = old.lines(), new.lines()
    counts = Counter(new.counts())
    counts.subtract(old.counts())
    counts[CHECKSUM] = checksum("".join(after).encode()) - checksum("".join(before).encode())
    old_sum = index.checksum()
    new_sum = old_sum + counts[CHECKSUM]
    before += lift_version(SUMMARY, old_sum, recipe.iris).lines()
    after += lift_version(SUMMARY, new_sum, recipe.iris).lines()
    counts.update(version_counts(new_sum))
    counts.subtract(version_counts(old_sum))
    index.add_counts(counts, afresh=False)
    if not recipe.has_graph:
        return
    default = _delta(set(before), set(after))
    named = _delta(*provenance.difference(index, recipe.iris, edits, changes.moved))
    is_added = default | named
    gone = "".join(line for line in is_added if not is_added[line])
    come = "".join(filter(is_added.get, is_added))
    dropped = [recipe.iris.of_source(edit.name) for edit in edits if edit.statements[1] is None]
    graph.patch(previous.graph, generation.graph, dropped, gone, come)
    if previous.columns.exists():
        patching.patch(previous.columns, generation.columns, default, named)


def _delta(before: set[str], after: set[str]) -> patching.Delta:
    """Gives the lines that differ, each with whether it is added."""
    return dict.fromkeys(before - after, False) | dict.fromkeys(after - before, True)
