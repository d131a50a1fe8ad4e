"""Resolves the names, ISSNs and dblp keys of venues into streams."""

from kg.model import Decision, VenueMention
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering, Sides
from kg.resolve.paths import first_uncontested
from kg.resolve.venues.cluster import cluster
from kg.resolve.venues.fuse import choose_labels, possible_paths, venue
from kg.resolve.venues.mentions import named_by


class VenueClustering(Clustering[VenueMention]):
    def name(self, member: int) -> str:
        return next(iter(self.mentions[member].names), "")

    def sides(self, decision: Decision) -> Sides:
        return [named_by(term, self.mentions) for term in decision.terms]


def resolve(
    group: list[VenueMention | Decision], counts: list[int], identifiers_only: bool
) -> Resolution:
    uses = dict(zip(group, counts, strict=True))
    mentions = [each for each in uses if isinstance(each, VenueMention)]
    mentions.sort(key=lambda m: (m.stream, m.names, m.issns, m.kind))
    clusters, doubts = cluster({each: uses[each] for each in mentions}, identifiers_only)
    clustering = VenueClustering(mentions, clusters)
    lapsed = clustering.apply(uses)
    clusters = clustering.clusters()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    paths = first_uncontested([possible_paths(its) for its in members])
    near = clustering.reasons(doubts, paths)
    venues = map(venue, paths, choose_labels(members), members, clusters, near)
    return Resolution(
        [Resolved(each.path, list(its), each) for each, its in zip(venues, members, strict=True)],
        lapsed,
    )
