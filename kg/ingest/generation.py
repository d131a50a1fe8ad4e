"""Builds one generation: from the one before where that is possible, else from nothing."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, suppress

from kg.ingest import lifting
from kg.ingest.pool import Pool
from kg.ingest.reading import Reading
from kg.ingest.rows import RowsByStage, as_rows
from kg.ingest.update import MAX_PATCHED, Changes, Update
from kg.model import Decision
from kg.store import graph
from kg.store.generations import Generation, Recipe
from kg.store.index import DECISIONS, Index, source_origin
from kg.store.redirects import successors
from kg.store.writer import IndexWriter

# Changing a quad costs several times what loading it in bulk does.
MAX_PATCHED_SHARE = 0.25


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
        changes = Update(index, pool, recipe.identifiers_only).run(made)
        redirects, dropped = changes.redirects, known.keys() & {*readings, *removed}
        records = sum(known[name].records for name in dropped)
        records += sum(reading.stats.records for reading in readings.values())
        size = len(changes.gone) + len(changes.new) + records // 5
        if previous and size <= min(
            MAX_PATCHED, MAX_PATCHED_SHARE * sum(index.totals().values()) + 500
        ):
            _patch(generation, previous, recipe, index, changes, readings.keys(), dropped)
        else:
            del changes
            _load(generation, recipe, index, pool)
        index.db.commit()
    return redirects


def _load(generation: Generation, recipe: Recipe, index: IndexWriter, pool: Pool) -> None:
    counts: Counter[str] = Counter()

    def texts() -> Iterator[bytes]:
        for chunk in lifting.chunks(index, recipe.iris, pool, sources=recipe.has_graph):
            counts.update(chunk.counts)
            yield chunk.text
        pool.progress("optimising", 0, 0)

    if recipe.has_graph:
        graph.load(generation.graph, texts())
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
    if recipe.has_graph:
        graph.patch(
            previous.graph, generation.graph, map(recipe.iris.of_source, dropped), gone, new
        )


def retired_since(previous: Generation, generation: Generation) -> dict[str, str]:
    """Gives the paths that a build from nothing retired, if the old index can still be read."""
    with (
        suppress(sqlite3.Error),
        closing(Index.read_only(previous.index)) as old,
        closing(Index.read_only(generation.index)) as new,
    ):
        return successors(old.traces(), new.traces(), old.paths() - new.paths())
    return {}
