"""Lays the user's decisions over the clusters that the rules made."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations

from kg.model import Decision, Mention, Reason
from kg.resolve.clusters import Cluster, Doubts
from kg.resolve.rules import Rule, Strength

YOUR_DECISION = Rule("decision", Strength.CERTAIN, "your decision")


class Clustering:
    """Clusters that decisions can change. A member is the position of a mention."""

    def __init__(self, clusters: list[Cluster]) -> None:
        self._cluster_of = {member: each for each in clusters for member in each.members}
        self._kept_apart: list[tuple[int, int]] = []

    def apply(
        self, mentions: Iterable[Mention], named_by: Callable[[str], list[int]]
    ) -> list[Decision]:
        """Applies the decisions among `mentions`, and gives those with a term that names nothing.

        They count in the file's order, fixes last. `named_by` gives the members that a term names.
        """
        stale = []
        decisions = (each for each in mentions if isinstance(each, Decision))
        for decision in sorted(decisions, key=lambda each: (each.action == "fix", each.line)):
            named = [members for term in decision.terms if (members := named_by(term))]
            if len(named) < len(decision.terms):
                stale.append(decision)
            members = [member for each in named for member in each]
            if decision.action == "split":
                self._split(named)
            elif decision.action == "merge":
                self._merge(decision, members)
            else:
                for member in members:
                    self._cluster_of[member].fixes.update(decision.fields)
        return stale

    def clusters(self) -> list[Cluster]:
        return list({id(each): each for _, each in sorted(self._cluster_of.items())}.values())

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

    def _split(self, named: list[list[int]]) -> None:
        for kept, moved in combinations(named, 2):
            moved = [member for member in moved if member not in kept] or moved
            kept = [member for member in kept if member not in moved]
            if not kept:
                continue
            self._kept_apart.append((kept[0], moved[0]))
            old = self._cluster_of[kept[0]]
            new = Cluster([m for m in moved if self._cluster_of[m] is old], is_decided=True)
            old.members = [member for member in old.members if member not in new.members]
            self._cluster_of.update(dict.fromkeys(new.members, new))

    def _merge(self, decision: Decision, members: list[int]) -> None:
        reason = Reason(decision.terms[0], decision.terms[1], YOUR_DECISION.sentence)
        for member in members[1:]:
            kept, joining = self._cluster_of[members[0]], self._cluster_of[member]
            if joining is not kept:
                kept.members = sorted(kept.members + joining.members)
                kept.merges += [*joining.merges, reason]
                kept.is_decided = True
                self._cluster_of.update(dict.fromkeys(joining.members, kept))
