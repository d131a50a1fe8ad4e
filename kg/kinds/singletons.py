"""The two entities that are not resolved: the graph's counts, and the user's own statements."""

from kg.kinds.description import EntityKind
from kg.lift import dblp, own
from kg.lift.quads import Quads
from kg.model import OwnStatements, Summary


class Summaries(EntityKind[Summary]):
    entity_type, noun, lifters = Summary, "summary", (own.summary, dblp.schema)


def _lift_statements(entity: OwnStatements, _: str, out: Quads) -> None:
    for triple in entity.triples:
        out.add(*triple)


class Statements(EntityKind[OwnStatements]):
    entity_type, noun = OwnStatements, "statements"
    lifters = (_lift_statements,)
