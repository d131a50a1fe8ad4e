"""Resolves the names, ISSNs and dblp keys of venues into streams."""

from kg.model import Decision, VenueMention
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering
from kg.resolve.paths import first_uncontested
from kg.resolve.venues.cluster import cluster
from kg.resolve.venues.fuse import choose_labels, possible_paths, venue
from kg.resolve.venues.mentions import is_named


def resolve(
    group: list[VenueMention | Decision], counts: list[int], identifiers_only: bool
) -> Resolution:
    uses = dict(zip(group, counts, strict=True))
    mentions = [each for each in uses if isinstance(each, VenueMention)]
    mentions.sort(key=lambda m: (m.stream, m.names, m.issns, m.kind))
    clusters, doubts = cluster({each: uses[each] for each in mentions}, identifiers_only)
    clustering = Clustering(clusters)
    stale = clustering.apply(
        uses, lambda term: [at for at, each in enumerate(mentions) if is_named(each, term)]
    )
    clusters = clustering.clusters()
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    paths = first_uncontested([possible_paths(its) for its in members])
    near = clustering.reasons(doubts, paths)
    venues = map(venue, paths, choose_labels(members), members, clusters, near)
    return Resolution(
        [Resolved(each.path, list(its), each) for each, its in zip(venues, members, strict=True)],
        stale,
    )
