"""One state of a workspace, open for reading: its index, and queries on its graph."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from kg.errors import DAMAGED, QueryError
from kg.ingest.pool import Progress
from kg.lift.version import VERSION, version_of
from kg.model import Publication
from kg.settings import Settings
from kg.sparql.canned.catalogue import Catalogue
from kg.sparql.messages import Dataset, Request, Target
from kg.sparql.results import Iri, Result
from kg.sparql.workers.pool import ANYONE, Caller, Workers
from kg.store.cache import Generation, Stamp
from kg.store.index import SUMMARY, Index
from kg.store.pushes import merged_graph
from kg.view.indexed import IndexView
from kg.view.text_search import matches_for

BEHIND = "the SPARQL store is behind the workspace"


class View(IndexView):
    def __init__(
        self,
        folder: Path,
        index: Index,
        stamp: Stamp,
        settings: Settings,
        workers: Workers,
        catalogue: Catalogue,
        progress: Progress,
    ) -> None:
        super().__init__(index, stamp)
        self.folder, self.settings = folder, settings
        self.catalogue, self.progress, self._workers = catalogue, progress, workers
        self.generation = Generation(folder, stamp.generation)

    @property
    def modified(self) -> datetime:
        """When the graph was built."""
        return datetime.fromtimestamp(int(self.generation.folder.stat().st_mtime), UTC)

    def is_intact(self) -> bool:
        return self.generation.has(self.stamp.files, thoroughly=True) and self.index.is_intact()

    @cached_property
    def is_store_behind(self) -> bool:
        """Tells whether the remote store has another version of the graph than the index."""
        if not (self.settings.endpoint and self.stamp.recipe.has_counts):
            return False
        question = f"SELECT ?version {{ <{self.iris.of(SUMMARY)}> {VERSION} ?version }}"
        try:
            stored = [row["version"] for row in self.run(question, ["json"])]
        except QueryError:  # A store that does not answer is not known to be behind.
            return False
        return (stored or [""]) != [version_of(self.index.checksum())]

    def warn_if_behind(self) -> None:
        if self.is_store_behind:
            self.progress(f"{BEHIND}; `kg push` mends that", 0, -1)

    def run(
        self,
        text: str,
        formats: Sequence[str] = ("json", "ttl"),
        dataset: Dataset | None = None,
        fresh: bool = False,
        caller: Caller = ANYONE,
        explain: bool = False,
    ) -> Result:
        """Answers a query in the first format that suits it; if `fresh`, never from the cache."""
        settings, generation, stamp = self.settings, self.generation, self.stamp
        if not (stamp.recipe.has_graph or settings.endpoint):
            raise QueryError("this needs the graph; take `store_graph = false` out of kg.toml", 501)
        columns = str(generation.columns) if stamp.has_columns else ""
        target = Target(str(generation.graph), columns=columns, version=stamp.build)
        if settings.endpoint:
            merged = settings.endpoint_graph or merged_graph(
                self.folder, settings.endpoint, self.iris.base
            )
            target = Target("", settings.endpoint, merged, self.source_graphs)
        switches = settings.plan_queries, settings.column_engine
        options = settings.limits, settings.federation.allow, *switches
        is_allowed = len(text) <= settings.limits.query_kb * 1000  # Else the workers refuse it.
        matches = matches_for(self, text) if is_allowed else {}
        dataset = dataset and dataset.without_repeats()
        reading = matches, settings.services.contact, explain
        request = Request(text, target, tuple(formats), dataset, self.iris.base, *options, *reading)
        try:
            answer = self._workers.run(request, fresh=fresh, caller=caller)
        except QueryError as error:
            # A damaged cache shows as a crash, a lack of memory or the store's own complaint.
            is_suspect = error.status == 500 or "orruption" in str(error) or "memory" in str(error)
            if is_suspect and not generation.has(stamp.files, thoroughly=True):
                raise QueryError(DAMAGED, 500) from None
            raise
        return Result(answer.body, answer.media_type, answer.engine, answer.steps)

    def publications_in(self, query: str) -> list[Publication]:
        """Gives the publications in any column of a SELECT's result, in its order."""
        cells = (cell for row in self.run(query, ["json"]) for cell in row.values())
        entities = self.entities(cell for cell in cells if isinstance(cell, Iri))
        return [entity for entity in entities if isinstance(entity, Publication)]
