"""What the user's own RDF adds to the merged view."""

from kg.kinds.description import EntityKind
from kg.lift.quads import Quads
from kg.model import OwnStatements


def _lift(entity: OwnStatements, _: str, out: Quads) -> None:
    for triple in entity.triples:
        out.add(*triple)


class Statements(EntityKind[OwnStatements]):
    entity_type, noun = OwnStatements, "statements"
    lifters = (_lift,)
