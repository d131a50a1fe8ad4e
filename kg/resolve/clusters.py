"""Clusters of mentions, and what every resolver gives back."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kg.model import Decision, Entity, Mention, Reason


@dataclass
class Cluster:
    """The mentions that are one entity, as positions in the resolver's sorted list."""

    members: list[int]
    merges: list[Reason] = field(default_factory=list)
    fixes: dict[str, str] = field(default_factory=dict)
    is_decided: bool = False
    named_first: Sequence[int] = ()  # The first side of the user's merge, which wins a tie.


class Doubts(dict[tuple[int, int], tuple[float, str]]):
    """Pairs of members that may be one entity, each with its likelihood and a sentence."""

    def add(self, one: int, other: int, sentence: str, likelihood: float) -> None:
        pair, doubt = (min(one, other), max(one, other)), (round(likelihood, 3), sentence)
        self[pair] = max(doubt, self.get(pair, doubt))


class Resolved(NamedTuple):
    """An entity with its path and the mentions that it was made from."""

    path: str
    members: Sequence[Mention]
    entity: Entity | None  # None if the path is that of an entity of another kind.


class Resolution(NamedTuple):
    entities: list[Resolved]
    lapsed: Sequence[Decision] = ()  # The decisions that no longer apply.


class DisjointSets:
    """Union-find over the numbers below `size`. The smallest member stands for each set."""

    def __init__(self, size: int) -> None:
        self._parent = list(range(size))

    def __len__(self) -> int:
        return len(self._parent)

    def add(self) -> int:
        self._parent.append(member := len(self._parent))
        return member

    def find(self, member: int) -> int:
        parent = self._parent
        while parent[member] != member:
            parent[member] = parent[parent[member]]
            member = parent[member]
        return member

    def join(self, one: int, other: int) -> int:
        low, high = self.find(one), self.find(other)
        if low > high:
            low, high = high, low
        self._parent[high] = low
        return low


def connected(keys: Iterable[Iterable[Hashable]]) -> list[list[int]]:
    """Groups the positions in `keys`, so that no two groups share a key."""
    sets = DisjointSets(0)
    first: dict[Hashable, int] = {}
    for item_keys in keys:
        position = sets.add()
        for key in item_keys:
            if (earlier := first.setdefault(key, position)) != position:
                sets.join(earlier, position)
    first.clear()
    groups: dict[int, list[int]] = {}
    for position in range(len(sets)):
        groups.setdefault(sets.find(position), []).append(position)
    return list(groups.values())
