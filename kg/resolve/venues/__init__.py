"""Resolves the names, ISSNs and dblp keys of venues into streams."""

from kg.model import Decision, VenueMention
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering
from kg.resolve.paths import first_uncontested
from kg.resolve.venues.cluster import cluster
from kg.resolve.venues.fuse import possible_paths, venue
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
    clusters, near = clustering.clusters(), clustering.neighbours(doubts)
    members = [{mentions[at]: uses[mentions[at]] for at in sorted(c.members)} for c in clusters]
    paths = first_uncontested([possible_paths(its) for its in members])
    resolved = []
    for at, (path, its) in enumerate(zip(paths, members, strict=True)):
        others = sorted(paths[other] for other in near[at])
        resolved.append(Resolved(path, list(its), venue(path, its, clusters[at], others)))
    return Resolution(resolved, stale)
