"""Resolves the names, ISSNs and dblp keys of venues into streams."""

from collections import Counter, defaultdict

from msgspec.structs import replace

from kg.model import Decision, VenueMention
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering, Sides
from kg.resolve.paths import first_uncontested
from kg.resolve.venues.cluster import cluster
from kg.resolve.venues.fuse import choose_labels, possible_paths, venue
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import named_by


class VenueClustering(Clustering[VenueMention]):
    def name(self, member: int) -> str:
        return next(iter(self.mentions[member].names), "")

    def sides(self, decision: Decision) -> Sides:
        renamed = [
            at for name in self._new_names_for(decision) for at in named_by(name, self.mentions)
        ]
        return [named_by(term, self.mentions) or renamed for term in decision.terms]

    def _new_names_for(self, decision: Decision) -> list[str]:
        """Gives the names that the user has given a decision's venues, but none for a split."""
        fixes = (fix for fix in self.fixes if not set(fix.terms).isdisjoint(decision.terms))
        names = [name for fix in fixes for _, name in fix.fields]
        return [] if decision.action == "split" else names


def resolve(
    group: list[VenueMention | Decision], counts: list[int], identifiers_only: bool
) -> Resolution:
    """Clusters a group of mentions, applies the user's decisions, and makes the venues.

    Mentions that differ only in `first_year` are clustered as one.
    """
    uses, originals = Counter[VenueMention](), defaultdict[VenueMention, list[VenueMention]](list)
    dated = Counter[VenueMention]()
    for venue_mention, count in zip(group, counts, strict=True):
        if isinstance(venue_mention, VenueMention):
            uses[plain := replace(venue_mention, first_year=None)] += count
            originals[plain].append(venue_mention)
            dated[venue_mention] += count
    mentions = sorted(uses, key=lambda m: (m.stream, m.names, m.issns, m.kind))
    sets = KeySets({mention: uses[mention] for mention in mentions}, dated)
    clusters, doubts = cluster(sets, identifiers_only)
    clustering = VenueClustering(mentions, clusters)
    lapsed = clustering.apply(group)
    clusters = clustering.clusters()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    paths = first_uncontested([possible_paths(venue_uses) for venue_uses in members])
    doubts_by_venue = clustering.reasons(doubts, paths)
    venues = map(venue, paths, choose_labels(members), members, clusters, doubts_by_venue)
    named = (
        [original for plain in venue_uses for original in originals[plain]]
        for venue_uses in members
    )
    return Resolution(list(map(Resolved, paths, named, venues)), lapsed)
