"""What one state of a workspace knows without its graph: its sources and its entities."""

import os
from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from kg.errors import NotFoundError
from kg.ingest.locations import is_under
from kg.model import Entity, Person, Publication, Record, Signature, Venue
from kg.store import redirects
from kg.store.cache import Stamp
from kg.store.decided import records_of
from kg.store.index import Index
from kg.view.renaming import with_venue


class IndexView:
    def __init__(self, index: Index, stamp: Stamp) -> None:
        self.index, self.stamp = index, stamp
        self.manifest, self.iris = stamp.manifest, stamp.recipe.iris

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
        """Gives a publication with the names that the user has given its people and its venue.

        The graph lacks these corrections. A paper that is cited by its volume's title keeps that.
        """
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
        """Gives a publication with all corrected names, the venue's always, for a page or list."""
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
