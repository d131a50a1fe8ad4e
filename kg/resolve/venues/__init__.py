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
        fixes = (fix for fix in self.fixes if not set(fix.terms).isdisjoint(decision.terms))
        return [name for fix in fixes for _, name in fix.fields] * (decision.action != "split")


def resolve(
    group: list[VenueMention | Decision], counts: list[int], identifiers_only: bool
) -> Resolution:
    uses, alike = Counter[VenueMention](), defaultdict[VenueMention, list[VenueMention]](list)
    dated = Counter[VenueMention]()
    for each, count in zip(group, counts, strict=True):
        if isinstance(each, VenueMention):
            uses[plain := replace(each, first_year=None)] += count
            alike[plain].append(each)
            dated[each] += count
    mentions = sorted(uses, key=lambda m: (m.stream, m.names, m.issns, m.kind))
    sets = KeySets({mention: uses[mention] for mention in mentions}, dated)
    clusters, doubts = cluster(sets, identifiers_only)
    clustering = VenueClustering(mentions, clusters)
    lapsed = clustering.apply(group)
    clusters = clustering.clusters()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    paths = first_uncontested([possible_paths(its) for its in members])
    near = clustering.reasons(doubts, paths)
    venues = map(venue, paths, choose_labels(members), members, clusters, near)
    named = ([each for plain in its for each in alike[plain]] for its in members)
    return Resolution(list(map(Resolved, paths, named, venues)), lapsed)
