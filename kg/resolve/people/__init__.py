"""Resolves signatures and dblp's person records into people."""

from kg.model import Decision
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.decisions import Clustering
from kg.resolve.people.cluster import Matcher
from kg.resolve.people.fuse import Fused, choose_paths
from kg.resolve.people.mentions import AnyMention, named_by, sort_key


def resolve(group: list[AnyMention | Decision], _: list[int], identifiers_only: bool) -> Resolution:
    mentions = sorted((each for each in group if not isinstance(each, Decision)), key=sort_key)
    matcher = Matcher(mentions, identifiers_only)
    clustering = Clustering(matcher.cluster())
    stale = clustering.apply(group, lambda term: named_by(term, mentions))
    people = [
        Fused(
            [mentions[at] for at in sorted(cluster.members)],
            cluster,
            is_vague=min(cluster.members) in matcher.ambiguous and not cluster.is_decided,
        )
        for cluster in clustering.clusters()
    ]
    paths = choose_paths(people)
    near = clustering.neighbours(matcher.doubts) if matcher.doubts else {}
    resolved = []
    for at, (path, person) in enumerate(zip(paths, people, strict=True)):
        others = sorted(paths[other] for other in near.get(at, ()) if not people[other].is_vague)
        resolved.append(Resolved(path, person.mentions, person.entity(path, others)))
    return Resolution(resolved, stale)
