"""One generation, open for reading: its index, and queries on its graph."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from kg.ingest.pool import Progress
from kg.kinds import PUBLICATIONS
from kg.model import Entity, Person, Publication, Record, Signature, Venue
from kg.settings import Settings
from kg.sparql.catalogue import Catalogue
from kg.sparql.messages import Answer, Dataset, Request, Target
from kg.sparql.pool import Workers
from kg.store import redirects
from kg.store.generations import Generation, Stamp
from kg.store.index import Index
from kg.store.manifest import Manifest


@dataclass(frozen=True)
class Published:
    """What all readers of a generation share."""

    folder: Path
    manifest: Manifest
    generation: Generation
    stamp: Stamp

    @cached_property
    def moves(self) -> Mapping[str, list[str]]:
        return redirects.read(self.folder)

    @cached_property
    def embedded(self) -> Target:
        return Target(str(self.generation.graph), version=self.stamp.inputs)

    @cached_property
    def graphs(self) -> tuple[str, ...]:
        return tuple(self.stamp.recipe.iris.of_source(s.name) for s in self.manifest.stored)


class View:
    def __init__(
        self,
        published: Published,
        settings: Settings,
        workers: Workers,
        catalogue: Catalogue,
        progress: Progress,
    ) -> None:
        self.published, self.settings = published, settings
        self.catalogue, self.progress = catalogue, progress
        self.manifest, self.iris = published.manifest, published.stamp.recipe.iris
        self._workers = workers

    @cached_property
    def index(self) -> Index:
        return Index.read_only(self.published.generation.index)

    def close(self) -> None:
        if "index" in self.__dict__:
            self.index.close()

    def run(
        self,
        text: str,
        formats: Sequence[str] = ("json", "ttl"),
        dataset: Dataset | None = None,
        fresh: bool = False,
    ) -> Answer:
        settings, published = self.settings, self.published
        target = published.embedded
        if settings.endpoint:
            target = Target("", settings.endpoint, settings.endpoint_graph, published.graphs)
        options = settings.limits, settings.federation.allow, settings.plan_queries
        request = Request(text, target, tuple(formats), dataset, self.iris.base, *options)
        return self._workers.run(request, fresh=fresh)

    def successor(self, path: str) -> str | None:
        """Of a retired path."""
        return redirects.follow(self.published.moves, path, lambda p: bool(self.index.entity(p)))

    def entities(self, iris: Iterable[str]) -> list[Entity]:
        return self.index.entities(dict.fromkeys(filter(None, map(self.iris.path, iris))))

    @cached_property
    def _renamed(self) -> dict[str, Entity]:
        return {entity.path: entity for entity in self.index.renamed()}

    def as_cited(self, publication: Publication) -> Publication:
        """With the names that the user has corrected. The graph keeps them as they were signed."""
        if not self._renamed:
            return publication
        work, venue = publication.work, self._renamed.get(publication.venue)
        cited = replace(
            work,
            authors=tuple(map(self._signed, work.authors, publication.authors)),
            editors=tuple(map(self._signed, work.editors, publication.editors)),
            venue=venue.label if isinstance(venue, Venue) else work.venue,
        )
        return replace(publication, work=cited)

    def _signed(self, signature: Signature, path: str) -> Signature:
        person = self._renamed.get(path)
        return replace(signature, name=person.name) if isinstance(person, Person) else signature

    def records(self, publication: Publication) -> list[Record]:
        found = self.index.mentions(PUBLICATIONS, publication.records)
        by_id = {record.id: record for record, _ in found if isinstance(record, Record)}
        return [by_id[record] for record in publication.records]
