"""Joins the signatures that share an identifier, once misplaced ORCIDs are taken off."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from kg.clean.names import name_words
from kg.model import PersonMention, Profile, Reason
from kg.resolve.clusters import Cluster, connected
from kg.resolve.people import rules
from kg.resolve.people.likeness import likeness
from kg.resolve.people.mentions import AnyMention, as_coauthor, signatures


def without_misplaced_orcids(mentions: Sequence[AnyMention]) -> list[AnyMention]:
    """Gives the mentions with each ORCID kept only on the name that has it most often.

    Publishers sometimes put an ORCID on a co-author, or on all authors. If two people's names have
    it equally often, neither keeps it.
    """
    by_orcid: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, mention in enumerate(mentions):
        if (signature := signatures(mention)[0]).orcid:
            by_orcid[signature.orcid][as_coauthor(signature.name)].append(at)
    cleaned = list(mentions)
    for by_name in (bearers for bearers in by_orcid.values() if len(bearers) > 1):
        names = [[mentions[at] for at in group] for group in by_name.values()]
        for positions, claimant in zip(by_name.values(), names, strict=True):
            stronger = (
                name
                for name in names
                if name is not claimant and _strength_of_claim(name) >= _strength_of_claim(claimant)
            )
            if any(_are_two_people(claimant, other) for other in stronger):
                for at in positions:
                    if isinstance(m := mentions[at], PersonMention):
                        cleaned[at] = replace(m, signature=replace(m.signature, orcid=""))
    return cleaned


def _strength_of_claim(signed: list[AnyMention]) -> tuple[bool, int]:
    """Ranks a name's claim to an ORCID: by having dblp's person record, then by its signatures."""
    return any(isinstance(mention, Profile) for mention in signed), len(signed)


def _are_two_people(ones: list[AnyMention], others: list[AnyMention]) -> bool:
    """Tells whether two names with the same ORCID belong to different people.

    People change their names, but they do not sign one paper under both, or change every part.
    """
    one, other = (signatures(signed_as[0])[0].name for signed_as in (ones, others))
    for signed, name in ((ones, other), (others, one)):
        papers = (mention for mention in signed if isinstance(mention, PersonMention))
        if any(as_coauthor(name) in paper.coauthors for paper in papers):
            return True
    first, second = name_words(one), name_words(other)
    is_one_script = "".join((*first, *second)).isascii()
    is_unrelated = first[0][0] != second[0][0] and set(first).isdisjoint(second)
    return is_one_script and is_unrelated and not likeness(one, other)


def by_identifiers(mentions: Sequence[AnyMention]) -> list[Cluster]:
    """Gives the clusters that identifiers make. Mentions without any are in none."""
    firsts = (signatures(mention)[0] for mention in mentions)
    clusters = [Cluster([at]) for at, s in enumerate(firsts) if s.pid or s.orcid or s.dblp_name]
    for field in rules.BY_IDENTIFIER:
        sharing = connected([identifiers_in(cluster, field, mentions) for cluster in clusters])
        groups = [[clusters[at] for at in group] for group in sharing]
        clusters = [cluster for group in groups for cluster in _join(group, field, mentions)]
    return clusters


def identifiers_in(cluster: Cluster, field: str, mentions: Sequence[AnyMention]) -> set[str]:
    """Gives the values that a cluster's signatures have in one field, such as "orcid"."""
    signed = (s for at in cluster.members for s in signatures(mentions[at]))
    return {getattr(signature, field) for signature in signed} - {""}


def _join(clusters: list[Cluster], field: str, mentions: Sequence[AnyMention]) -> list[Cluster]:
    """Joins clusters that share an identifier, unless a stronger one tells them apart."""
    if len(clusters) == 1:
        return clusters

    def has(cluster: Cluster, field: str) -> bool:
        return bool(identifiers_in(cluster, field, mentions))

    stronger = list(takewhile(lambda other_field: other_field != field, rules.BY_IDENTIFIER))
    if all(sum(has(cluster, other_field) for cluster in clusters) < 2 for other_field in stronger):
        return [_union(clusters, field, mentions)]
    kept = [
        cluster
        for cluster in clusters
        if any(has(cluster, other_field) for other_field in stronger)
    ]
    free = [cluster for cluster in clusters if not has(cluster, "pid")]
    return [*kept, _union(free, field, mentions)] if field == "orcid" and free else kept


def _union(clusters: list[Cluster], field: str, mentions: Sequence[AnyMention]) -> Cluster:
    """Makes one cluster of several, giving their shared identifier as the reason."""
    names = [str(signatures(mentions[cluster.members[0]])[0].name) for cluster in clusters]
    merges = [merge for cluster in clusters for merge in cluster.merges]
    why = rules.BY_IDENTIFIER[field].sentence
    merges += [Reason(names[0], name, why) for name in dict.fromkeys(names[1:])]
    return Cluster([at for cluster in clusters for at in cluster.members], merges)
