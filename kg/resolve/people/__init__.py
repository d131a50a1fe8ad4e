"""Resolves signatures and dblp's person records into people."""

from kg.model import Decision
from kg.resolve.clusters import Resolution, Resolved
from kg.resolve.people.cluster import Matcher
from kg.resolve.people.decisions import SignatureClustering
from kg.resolve.people.fuse import Fused, choose_paths
from kg.resolve.people.identifiers import without_misplaced_orcids
from kg.resolve.people.mentions import AnyMention, sort_key
from kg.resolve.people.rules import FITTING


def resolve(group: list[AnyMention | Decision], _: list[int], identifiers_only: bool) -> Resolution:
    """Clusters a group of signatures, applies the user's decisions, and makes the people."""
    mentions = sorted(
        (mention for mention in group if not isinstance(mention, Decision)), key=sort_key
    )
    cleaned = without_misplaced_orcids(mentions)
    matcher = Matcher(cleaned, identifiers_only)
    clustering = SignatureClustering(cleaned, matcher.cluster(), matcher.candidates)
    lapsed = clustering.apply(group)
    clusters = clustering.clusters()
    people = [
        Fused(
            [cleaned[at] for at in sorted(cluster.members)],
            cluster,
            is_vague=min(cluster.members) in matcher.candidates and not cluster.is_decided,
        )
        for cluster in clusters
    ]
    paths = choose_paths(people)
    for person in (fused for fused in people if fused.is_vague):
        first = min(person.cluster.members)
        for candidate in matcher.candidates[first]:
            matcher.doubts.add(first, candidate, FITTING.sentence, 0)
    vague = {path for path, person in zip(paths, people, strict=True) if person.is_vague}
    resolved = []
    doubts_by_person = clustering.reasons(matcher.doubts, paths)
    for path, person, doubts in zip(paths, people, doubts_by_person, strict=True):
        entity = person.entity(path, [doubt for doubt in doubts if doubt.right not in vague])
        resolved.append(Resolved(path, [mentions[at] for at in person.cluster.members], entity))
    return Resolution(resolved, lapsed)
