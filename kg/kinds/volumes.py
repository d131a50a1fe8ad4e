"""Proceedings and collections that no record describes, under `rec/`."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from kg.clean.text import distinct
from kg.kinds.description import Listing, ResolvedKind
from kg.lift import dblp, dcterms, further, own, swrc
from kg.model import Mention, Volume, VolumeMention, Work
from kg.resolve import volumes
from kg.resolve.people import mentions as people


class Volumes(ResolvedKind[Volume]):
    entity_type, mention_types = Volume, (VolumeMention,)
    noun, plural = "volume", "volumes"
    keys, resolve = staticmethod(volumes.keys), staticmethod(volumes.resolve)
    lifters = (dblp.volume, swrc.volume, dcterms.volume, further.volume, own.volume)
    makes_mentions = has_shared_mentions = True

    def names(self, entity: Volume) -> Sequence[str]:
        container = entity.container
        dated = (f"{container.label} {container.year}",) if container.year else ()
        return distinct([container.label, *dated, replace(container, title="").label])

    def detail(self, entity: Volume) -> str:
        return str(entity.container.year or "")

    def listing(self, entity: Volume) -> Listing:
        # As a detail, so that text search in SPARQL finds a venue without its every edition.
        return Listing(self.noun, detail=self.names(entity))

    def mentions(self, entity: Volume) -> Iterable[Mention]:
        title = entity.container.title
        work = Work(title=title, venue=title, editors=entity.container.editors)
        return people.mentions(entity.path, work)

    def linked(
        self, entity: Volume, targets: Mapping[str, list[str]], cited: Mapping[str, str]
    ) -> Volume:
        return replace(entity, editors=tuple(targets.get("person", ())))

    def links(self, entity: Volume) -> Iterable[str]:
        return entity.editors
