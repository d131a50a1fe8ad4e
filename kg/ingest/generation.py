"""Builds one generation: from the one before where that is possible, else from nothing."""

import logging
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import msgspec

from kg.ingest import lifting
from kg.ingest.edits import reread_into
from kg.ingest.own_statements import OwnSources
from kg.ingest.pool import Pool
from kg.ingest.reading import Reading
from kg.ingest.rows import RowsByStage, as_rows
from kg.ingest.update import MAX_PATCHED, Changes, Update
from kg.model import Decision
from kg.store import columns, graph, redirects
from kg.store.generations import Generation, Recipe
from kg.store.index import DECISIONS, Index, source_origin
from kg.store.redirects import successors
from kg.store.writer import IndexWriter

LOG = logging.getLogger(__name__)
# Changing a quad costs several times what loading it in bulk does.
MAX_PATCHED_SHARE = 0.25
ALWAYS_PATCHED = 200_000  # Bytes of payload.
RECORD_SIZE = 100  # Writing a record into its source's graph costs as much as so many bytes do.


def build(
    generation: Generation,
    previous: Generation | None,
    recipe: Recipe,
    readings: Mapping[str, Reading],
    removed: Collection[str],
    decisions: Sequence[Decision],
    pool: Pool,
) -> dict[str, str]:
    """Builds the generation, and gives the paths that it retired, with their successors."""
    generation.folder.mkdir(parents=True)
    with closing(
        IndexWriter.create(generation.index, previous.index if previous else None)
    ) as index:
        known = index.source_stats()
        made: dict[str, RowsByStage] = {source_origin(name): {} for name in removed}
        made[DECISIONS] = as_rows(decisions)
        index.drop_sources(removed)
        for name, reading in readings.items():
            index.set_source(name, reading.stats, reading.problems, reading.statements)
            made[source_origin(name)] = reading.rows
        own = OwnSources(recipe.own_sources, recipe.iris, redirects.read(generation.workspace))
        changes = Update(index, pool, recipe.identifiers_only).run(made, own)
        retired, dropped = changes.redirects, known.keys() & {*readings, *removed}
        records = sum(known[name].records for name in dropped)
        records += sum(reading.stats.records for reading in readings.values())
        size = changes.size + records * RECORD_SIZE
        if previous and _is_small(size, index) and not _has_outgrown(previous, recipe, index):
            LOG.debug("generation %d: changing %d entities", generation.number, len(changes.new))
            _patch(generation, previous, recipe, index, changes, readings.keys(), dropped)
        else:
            LOG.debug("generation %d: loading the whole graph", generation.number)
            del changes
            _load(generation, recipe, index, pool)
        index.db.commit()
    return retired


def _is_small(size: int, index: IndexWriter) -> bool:
    """Whether a change of so many bytes is made sooner in the old graph than by loading anew."""
    if size <= ALWAYS_PATCHED:
        return True
    return size <= min(MAX_PATCHED, MAX_PATCHED_SHARE * index.size() + ALWAYS_PATCHED)


def _has_outgrown(previous: Generation, recipe: Recipe, index: IndexWriter) -> bool:
    """Whether a graph that was too small for columns needs them now."""
    return _needs_columns(recipe, index) and not previous.columns.exists()


def _needs_columns(recipe: Recipe, index: IndexWriter) -> bool:
    return recipe.has_graph and sum(index.totals().values()) >= columns.MIN_ENTITIES


def _load(generation: Generation, recipe: Recipe, index: IndexWriter, pool: Pool) -> None:
    counts: Counter[str] = Counter()
    loader = columns.Loader(generation.columns) if _needs_columns(recipe, index) else None

    def texts() -> Iterator[bytes]:
        for chunk in lifting.chunks(index, recipe.iris, pool, sources=recipe.has_graph, gap="\t"):
            counts.update(chunk.counts)
            if loader:
                loader.add(chunk.text, is_named=chunk.source is not None)
            yield chunk.text
        pool.progress("optimising", 0, 0)

    if recipe.has_graph:
        store = graph.load(generation.graph, texts())
        with ThreadPoolExecutor(1) as beside:  # Optimising keeps only one core busy.
            optimising = beside.submit(store.optimize)  # Makes queries up to nine times faster.
            if loader:
                loader.load()
            optimising.result()
    else:
        for _ in texts():
            pass
    index.add_counts(counts, afresh=True)


def _patch(
    generation: Generation,
    previous: Generation,
    recipe: Recipe,
    index: IndexWriter,
    changes: Changes,
    rewritten: Collection[str],
    dropped: Collection[str],
) -> None:
    gone, new, counts = lifting.difference(index, recipe.iris, changes, rewritten)
    index.add_counts(counts, afresh=False)
    graphs = [recipe.iris.of_source(name) for name in dropped]
    if recipe.has_graph:
        graph.patch(previous.graph, generation.graph, graphs, gone, new)
    if previous.columns.exists():
        columns.patch(previous.columns, generation.columns, graphs, gone, new)


def retired_since(previous: Generation, generation: Generation) -> dict[str, str]:
    """Gives the paths that a build from nothing retired, if the old index can still be read."""
    with (
        suppress(sqlite3.Error),
        closing(Index.read_only(previous.index)) as old,
        closing(Index.read_only(generation.index)) as new,
    ):
        retired = old.paths() - new.paths()
        moves = successors(old.traces(), new.traces(), retired)
        with suppress(msgspec.DecodeError):  # A later release may have written the old one.
            moves |= dict(reread_into(old, new, moves, retired - moves.keys()))
        return moves
    return {}
