"""One description of each kind of entity. The stages look a kind up here instead of testing types.

A new kind is its classes in `model`, its package in `resolve`, its functions in `lift`, a module
here, and its place in `RESOLVED`.
"""

from collections.abc import Iterable
from typing import Any

from kg.iris import Iris
from kg.kinds.countries import Countries
from kg.kinds.description import EntityKind, ResolvedKind
from kg.kinds.institutions import Institutions
from kg.kinds.people import People
from kg.kinds.publications import Publications
from kg.kinds.singletons import Statements, Summaries
from kg.kinds.venues import Venues
from kg.kinds.volumes import Volumes
from kg.lift import dblp
from kg.lift.quads import Quads
from kg.model import Decision, Entity, Mention

PUBLICATIONS, VOLUMES, VENUES, PEOPLE = Publications(), Volumes(), Venues(), People()
INSTITUTIONS, COUNTRIES = Institutions(), Countries()
# In the order in which they are resolved: a kind comes after those whose entities mention it.
RESOLVED: tuple[ResolvedKind[Any], ...] = (
    PUBLICATIONS,
    VOLUMES,
    VENUES,
    PEOPLE,
    INSTITUTIONS,
    COUNTRIES,
)
for _stage, _kind in enumerate(RESOLVED):
    _kind.stage = _stage
DECIDABLE = {kind.plural: kind for kind in (PUBLICATIONS, PEOPLE, VENUES, INSTITUTIONS)}
BY_PLURAL = {kind.plural: kind for kind in RESOLVED}
_BY_ENTITY: dict[type, EntityKind[Any]] = {
    k.entity_type: k for k in (*RESOLVED, Summaries(), Statements())
}
_BY_MENTION = {mention: kind for kind in RESOLVED for mention in kind.mention_types}


def kind_of(entity: Entity) -> EntityKind[Any]:
    return _BY_ENTITY[type(entity)]


def kind_mentioned(mention: Mention) -> ResolvedKind[Any]:
    """Gives the kind of entity that a mention or a decision is about."""
    return DECIDABLE[mention.about] if isinstance(mention, Decision) else _BY_MENTION[type(mention)]


def lift(entities: Iterable[Entity], iris: Iris) -> Quads:
    """Gives the entities' part of the default graph. No two entities give the same triple."""
    out = Quads(iris)
    for entity in entities:
        node = out.node(entity.path)
        for lifter in (dblp.same_as, *kind_of(entity).lifters):
            lifter(entity, node, out)
    return out
