"""Lays the user's decisions over the clusters that the rules made.

A decision is a user's merge, split or fix. Its terms are the names or identifiers that it lists,
and a side is what one term means now.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from typing import Generic, TypeVar

from msgspec.structs import replace
from rapidfuzz import fuzz

from kg.clean.text import text_key
from kg.model import Decision, Mention, Reason
from kg.resolve.clusters import Cluster, Doubts
from kg.resolve.rules import Rule, Strength

M = TypeVar("M")
Sides = list[list[int]]  # The members that each term of a decision means.
YOUR_DECISION = Rule("decision", Strength.CERTAIN, "your decision")


class Clustering(Generic[M]):
    """Clusters that decisions can change. A member is the position of a mention.

    Each kind of entity has a subclass, which says what its decisions mean.
    """

    def __init__(self, mentions: Sequence[M], clusters: Iterable[Cluster]) -> None:
        self.mentions = mentions
        self._cluster_of = {member: cluster for cluster in clusters for member in cluster.members}
        self._kept_apart: list[tuple[int, int]] = []
        self._confirmed: list[tuple[int, int]] = []
        # A file may have been replaced by its export, and so say what a fix has put there.
        self.fixes: list[Decision] = []

    def name(self, member: int) -> str:
        """Gives what the reasons for merges call a member."""
        raise NotImplementedError

    def sides(self, decision: Decision) -> Sides:
        """Gives the members that each term of a decision means, or none if the term is gone."""
        raise NotImplementedError

    def joining(self, decision: Decision, sides: Sides) -> Sides:
        """Gives the members that each side brings into a merge."""
        return [
            [m for cluster in self._clusters_of(side) for m in cluster.members] for side in sides
        ]

    def fixed(self, side: list[int]) -> list[Cluster]:
        """Gives the clusters that a fix of one side changes."""
        return self._clusters_of(side)

    def is_absorbed(self, decision: Decision, sides: Sides) -> bool:
        """Tells whether the sides that a merge lacks have become one with those that are left."""
        return False

    def new_names(self) -> list[str]:
        """Gives the names that the user's fixes have set."""
        return [value for fix in self.fixes for label, value in fix.fields if label == "name"]

    def fit(self, member: int, other: int) -> float:
        """Scores how well a member that a split does not name goes with one that it names."""
        return fuzz.ratio(text_key(self.name(member)), text_key(self.name(other)))

    def apply(self, group: Iterable[Mention]) -> list[Decision]:
        """Applies the group's decisions in the file's order, fixes last.

        Gives the lapsed ones: those that lack a side, or that a later decision has undone.
        """
        lapsed, applied = [], []
        decisions = [mention for mention in group if isinstance(mention, Decision)]
        self.fixes = sorted((d for d in decisions if d.action == "fix"), key=lambda fix: fix.line)
        for decision in sorted(
            decisions, key=lambda pending: (pending.action == "fix", pending.line)
        ):
            sides = [side for side in self.sides(decision) if side]
            if decision.action == "split":
                self._split(sides)
            elif decision.action == "merge":
                self._confirmed += (p for two in combinations(sides, 2) for p in product(*two))
                self._merge(sides := [side for side in self.joining(decision, sides) if side])
            else:
                for cluster in (fixed for side in sides for fixed in self.fixed(side)):
                    cluster.fixes.update(decision.fields)
            if len(sides) < len(decision.terms) and not self.is_absorbed(decision, sides):
                lapsed.append(decision)
            elif decision.action != "fix":
                applied.append((decision, [self.main_member(side) for side in sides]))
        for decision, members in applied:  # A later one may have undone it.
            if (len(self._clusters_of(members)) == 1) != (decision.action == "merge"):
                lapsed.append(decision)
        self._mark_open_merges()
        return lapsed

    def _clusters_of(self, members: Iterable[int]) -> list[Cluster]:
        """Gives the clusters that hold the members, each once."""
        return list({id(self._cluster_of[m]): self._cluster_of[m] for m in members}.values())

    def main_member(self, side: list[int]) -> int:
        """Gives the side's first member in the cluster that holds the most of it."""
        counts = Counter(id(self._cluster_of[member]) for member in side)
        return max(side, key=lambda member: counts[id(self._cluster_of[member])])

    def clusters(self) -> list[Cluster]:
        """Gives the current clusters, in the order of their first members."""
        return list(
            {id(cluster): cluster for _, cluster in sorted(self._cluster_of.items())}.values()
        )

    def open_pairs(
        self, pairs: Iterable[tuple[int, int]]
    ) -> dict[tuple[int, int], tuple[int, int]]:
        """Maps pairs of members to the positions of their clusters, unless the pair is settled.

        It is settled if both are in one cluster, or if the user has split the two clusters.
        """
        place = {m: at for at, cluster in enumerate(self.clusters()) for m in cluster.members}
        apart = [{place[one], place[other]} for one, other in self._kept_apart]
        places = {pair: (place[pair[0]], place[pair[1]]) for pair in pairs}
        return {pair: (a, b) for pair, (a, b) in places.items() if a != b and {a, b} not in apart}

    def reasons(self, doubts: Doubts, paths: Sequence[str]) -> list[list[Reason]]:
        """Gives each cluster's open doubts, the likeliest first. `paths` are the clusters'."""
        near: list[dict[int, Reason]] = [{} for _ in paths]
        ranked = sorted(doubts, key=lambda pair: (-doubts[pair][0], doubts[pair][1], pair))
        for pair, ends in self.open_pairs(ranked).items() if doubts else ():
            likelihood, sentence = doubts[pair]
            for one, other in (ends, ends[::-1]):
                near[one].setdefault(other, Reason(paths[one], paths[other], sentence, likelihood))
        return [list(reasons.values()) for reasons in near]

    def _split(self, sides: Sides) -> None:
        """Puts each side in its own cluster. Other members follow the named one they fit best."""
        # A member that two terms name goes with the term that names fewer.
        ranked = sorted(
            enumerate(sides), key=lambda numbered_side: (-len(numbered_side[1]), -numbered_side[0])
        )
        side_of = {member: number for number, side in ranked for member in side}
        for cluster in self._clusters_of(side_of):
            named = sorted((m for m in cluster.members if m in side_of), key=side_of.__getitem__)
            parts: dict[int, list[int]] = {side_of[member]: [] for member in named}
            for member in cluster.members if len(parts) > 1 else ():
                fits = {member: 0} if member in side_of else {m: self.fit(member, m) for m in named}
                parts[side_of[max(fits, key=fits.__getitem__)]].append(member)
            for part in list(parts.values())[1:]:
                self._gather(part)
        kept_sides = (
            [m for m in side if side_of[m] == number] for number, side in enumerate(sides)
        )
        self._kept_apart += combinations(map(self.main_member, filter(None, kept_sides)), 2)

    def _merge(self, sides: Sides) -> None:
        """Gathers all the sides in one cluster, with the user's decision as the reason."""
        members = sorted({member for side in sides for member in side})
        if len(sides) > 1 and members != sorted(self._cluster_of[members[0]].members):
            first, *others = (self.name(side[0]) for side in sides)
            reasons = [Reason(first, other, YOUR_DECISION.sentence) for other in others]
            leading = self._cluster_of[sides[0][0]].named_first or sides[0]
            merged = self._gather(members)
            merged.merges, merged.named_first = [*merged.merges, *reasons], leading

    def _gather(self, members: list[int]) -> Cluster:
        """Moves the members into a new cluster, and gives it.

        The reason for an earlier merge is kept only in a cluster that has both of its ends.
        """
        new, moved = Cluster(members, is_decided=True), set(members)
        for old in self._clusters_of(members):
            going = {self.name(m) for m in old.members if m in moved}
            old.members = [m for m in old.members if m not in moved]
            staying = set(map(self.name, old.members))
            new.merges += (r for r in old.merges if not {r.left, r.right} & (staying - going))
            old.merges = [r for r in old.merges if not {r.left, r.right} & (going - staying)]
        self._cluster_of.update(dict.fromkeys(members, new))
        return new

    def _mark_open_merges(self) -> None:
        """Marks the merges of two different names that the user has neither made nor confirmed."""
        confirmed = {
            (id(self._cluster_of[one]), frozenset((self.name(one), self.name(other))))
            for one, other in self._confirmed
        }
        for cluster in (cluster for cluster in self.clusters() if cluster.merges):
            names = set(map(self.name, cluster.members))
            for at, reason in enumerate(cluster.merges):
                ends = frozenset((reason.left, reason.right))
                is_settled = (
                    reason.rule == YOUR_DECISION.sentence or (id(cluster), ends) in confirmed
                )
                if ends <= names and len(set(map(text_key, ends))) == 2 and not is_settled:
                    cluster.merges[at] = replace(reason, is_open=True)
