"""What there is to say about a kind of entity, with the answers that suit most kinds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from kg.lift.quads import Quads
from kg.model import Entity, Frozen, Mention, Reason
from kg.model.fields import Fix
from kg.resolve.clusters import Resolution
from kg.resolve.decisions import Clustering

E = TypeVar("E", bound=Entity)
RENAMED = "renamed"  # The `kind` in the listing of a person or venue that the user has renamed.


class Listing(Frozen, frozen=True):
    """What the index searches, filters and ranks an entity by."""

    type: str
    name: Sequence[str] = ()
    detail: Sequence[str] = ()  # Is searched too, but counts for less than the name.
    count: int = 0
    year: int | None = None
    kind: str = ""
    venue: str = ""
    source: str = ""
    abstract: str = ""  # Counts as a detail does.


class EntityKind(Generic[E]):
    """How entities of one type are named, shown, indexed, linked and turned into triples."""

    entity_type: type[E]
    noun: str
    lifters: Sequence[Callable[[E, str, Quads], None]]
    fixes: Mapping[str, Fix] = {}  # What `kg fix` may set, by label.

    def names(self, entity: E) -> Sequence[str]:
        """Gives the names by which a user may call the entity, the main one first."""
        return ()

    def label(self, entity: E) -> str:
        return next(iter(self.names(entity)), entity.path)

    def detail(self, entity: E) -> str:
        """Gives the line under the label, which tells the entity from others of that name."""
        return ""

    def facts(self, entity: E) -> dict[str, str]:
        """Gives the values that `kg explain` shows, by their labels."""
        return {}

    def fixable(self, entity: E) -> dict[str, str]:
        """Gives the fields that a fix may set, with their values as a fix would give them."""
        facts = self.facts(entity) | {"name": self.label(entity)}
        return {name: facts.get(name, "") for name in self.fixes}

    def merges(self, entity: E) -> Sequence[Reason]:
        return getattr(entity, "merges", ())

    def doubts(self, entity: E) -> Sequence[Reason]:
        return getattr(entity, "doubts", ())

    def listing(self, entity: E) -> Listing:
        """Gives what the index stores to search, filter and rank the entity."""
        return Listing(self.noun)

    def mentions(self, entity: E) -> Iterable[Mention]:
        """Gives the mentions of other entities that this one makes."""
        return ()

    def linked(self, entity: E, targets: Mapping[str, list[str]], cited: Mapping[str, str]) -> E:
        """Fills in the entity's links.

        `targets` has the paths that its mentions resolved to, by the noun of their kind, and
        `cited` those of the identifiers that it cites.
        """
        return entity

    def links(self, entity: E) -> Iterable[str]:
        """Gives the paths that must exist because the entity links to them."""
        return ()


class ResolvedKind(EntityKind[E]):
    """A kind of entity that is made by resolving mentions."""

    plural: str
    stage: int  # Its position in `RESOLVED`, by which the index knows it.
    mention_types: tuple[type, ...]
    makes_mentions = False
    has_shared_mentions = False  # Many publications make the very same mention.
    clustering: type[Clustering[Any]]  # Says what its decisions mean, if it takes any.
    # Gives the keys of a mention or a decision. Only those with a key in common can merge.
    keys: Callable[[Any], Iterable[str]]
    # Tells whether two mentions in a block of some size affect each other, if not all do.
    affects: Callable[[Mention, Mention, int], bool] | None = None
    # Resolves a group of mentions, given how often each is made and whether only identifiers count.
    resolve: Callable[[list[Any], list[int], bool], Resolution]
