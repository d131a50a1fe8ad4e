"""Journals and series of conferences, under `streams/`."""

from collections.abc import Sequence

from kg.clean.numbers import counted
from kg.kinds.description import RENAMED, Listing, ResolvedKind
from kg.lift import dblp, dcterms, own, swrc
from kg.model import Venue, VenueMention
from kg.model.fields import NOT_EMPTY
from kg.resolve import venues
from kg.resolve.venues import mentions


class Venues(ResolvedKind[Venue]):
    entity_type, mention_types = Venue, (VenueMention,)
    noun, plural = "venue", "venues"
    keys, resolve = staticmethod(mentions.keys), staticmethod(venues.resolve)
    lifters = (dblp.venue, swrc.venue, dcterms.venue, own.venue)
    has_shared_mentions = True
    clustering = venues.VenueClustering
    fixes = {"name": NOT_EMPTY}

    def names(self, entity: Venue) -> Sequence[str]:
        return entity.titles

    def detail(self, entity: Venue) -> str:
        return counted(entity.publication_count, "publication")

    def facts(self, entity: Venue) -> dict[str, str]:
        return {"names": "; ".join(entity.titles), "issn": " ".join(entity.issns)}

    def listing(self, entity: Venue) -> Listing:
        names, kind = entity.titles, RENAMED if entity.is_renamed else ""
        return Listing(self.noun, names[:1], names[1:], entity.publication_count, kind=kind)
