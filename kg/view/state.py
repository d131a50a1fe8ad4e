"""One state of a workspace, open for reading: its index, and queries on its graph."""

import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from kg.clean.text import distinct
from kg.errors import DAMAGED, NotFoundError, QueryError
from kg.ingest.locations import is_under
from kg.ingest.pool import Progress
from kg.model import Entity, Person, Publication, Record, Signature, Venue
from kg.settings import Settings
from kg.sparql.canned.catalogue import Catalogue
from kg.sparql.messages import Dataset, Request, Target
from kg.sparql.results import Iri, Result
from kg.sparql.workers.pool import ANYONE, Caller, Workers
from kg.store import redirects
from kg.store.cache import Generation, Stamp
from kg.store.decided import records_of
from kg.store.index import Index
from kg.store.pushes import merged_graph
from kg.view.renaming import with_venue
from kg.view.text_search import matches_for


class View:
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
        self.folder, self.index, self.stamp, self.settings = folder, index, stamp, settings
        self.catalogue, self.progress, self._workers = catalogue, progress, workers
        self.manifest, self.iris = stamp.manifest, stamp.recipe.iris
        self.generation = Generation(folder, stamp.generation)

    @property
    def modified(self) -> datetime:
        """When the graph was built."""
        return datetime.fromtimestamp(int(self.generation.folder.stat().st_mtime), UTC)

    def is_intact(self) -> bool:
        return self.generation.has(self.stamp.files, thoroughly=True) and self.index.is_intact()

    @property
    def source_graphs(self) -> tuple[str, ...]:
        stats = self.index.source_stats()
        return tuple(self.iris.of_source(name) for name in stats if not stats[name].is_empty)

    @cached_property
    def public_sources(self) -> frozenset[str]:
        """Gives the names that may be served. A folder's file that gave nothing may be private."""
        stats, folders = self.index.source_stats(), self.manifest.folders
        return frozenset(
            source.name
            for source in self.manifest.sources
            if (source.name in stats and not stats[source.name].is_empty)
            or not any(is_under(source.location, folder.location) for folder in folders)
        )

    def sources_named(self, given: str) -> frozenset[str]:
        """Gives the name of a source, or those of a folder's. A path will do for a name."""
        name, location = given.rstrip("/"), os.path.realpath(given)
        stored = self.manifest.stored
        named = [s.name for s in stored if is_under(s.name, name)]
        if not (
            names := named or [s.name for s in stored if given and is_under(s.location, location)]
        ):
            raise NotFoundError(f"there is no source '{given}'; `kg status` lists them")
        return frozenset(names)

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
        if dataset:  # A graph that is named twice counts once.
            dataset = Dataset(distinct(dataset.default), distinct(dataset.named))
        reading = matches, settings.services.contact, explain
        request = Request(text, target, tuple(formats), dataset, self.iris.base, *options, *reading)
        try:
            answer = self._workers.run(request, fresh=fresh, caller=caller)
        except QueryError as error:
            # Damaged bytes show as a crash, a lack of memory or the store's own complaint.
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

    def term_counts(self) -> tuple[dict[str, int], dict[str, int]]:
        """Gives the number of instances of each class, and of triples of each property."""
        return self.index.classes(), self.index.properties()

    def successor(self, path: str) -> str | None:
        """Gives the path to which a retired path redirects."""
        return redirects.successor(self.index, path)

    def entities(self, iris: Iterable[str]) -> list[Entity]:
        return self.index.entities(dict.fromkeys(filter(None, map(self.iris.path, iris))))

    @cached_property
    def _renamed(self) -> dict[str, Entity]:
        return {entity.path: entity for entity in self.index.renamed()}

    def as_cited(self, publication: Publication) -> Publication:
        """Gives it with its people's and its venue's corrected names, which the graph lacks."""
        if not self._renamed:
            return publication
        work, venue = publication.work, self._renamed.get(publication.venue)
        cited = replace(
            with_venue(work, venue.label) if isinstance(venue, Venue) else work,
            authors=tuple(map(self._corrected, work.authors, publication.authors)),
            editors=tuple(map(self._corrected, work.editors, publication.editors)),
        )
        return replace(publication, work=cited)

    def as_shown(self, publication: Publication) -> Publication:
        """Gives it with all the corrected names, for a page or a list."""
        if not self._renamed:
            return publication
        work = replace(self.as_cited(publication).work, venue=self._venue(publication))
        return replace(publication, work=work)

    def _venue(self, publication: Publication) -> str:
        venue = self._renamed.get(publication.venue)
        return venue.label if isinstance(venue, Venue) else publication.work.venue

    def corrected_name(self, iri: str) -> str:
        """Gives the name that the user has given a person, or "" if there is none."""
        person = self._renamed.get(self.iris.path(iri) or "")
        return str(person.name) if isinstance(person, Person) else ""

    def _corrected(self, signature: Signature, path: str) -> Signature:
        person = self._renamed.get(path)
        return replace(signature, name=person.name) if isinstance(person, Person) else signature

    def records(self, publication: Publication) -> list[Record]:
        return records_of(self.index, publication)
