"""The one entity that is counted instead of resolved."""

from kg.kinds.description import EntityKind
from kg.lift import dblp, own
from kg.model import Summary


class Summaries(EntityKind[Summary]):
    entity_type, noun, lifters = Summary, "summary", (own.summary, dblp.schema)
