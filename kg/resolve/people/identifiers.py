"""Joins the signatures that share an identifier, once misplaced ORCIDs are taken off."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from kg.clean.names import name_words
from kg.model import PersonMention, Profile, Reason
from kg.resolve.clusters import Cluster, connected
from kg.resolve.people import rules
from kg.resolve.people.likeness import likeness
from kg.resolve.people.mentions import AnyMention, as_coauthor, signatures


def without_misplaced_orcids(mentions: Sequence[AnyMention]) -> list[AnyMention]:
    """Publishers put an ORCID on a co-author, or on all. It stays with the name that has it most.

    If two names have it equally often, neither keeps it.
    """
    bearers: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, mention in enumerate(mentions):
        if (signature := signatures(mention)[0]).orcid:
            bearers[signature.orcid][as_coauthor(signature.name)].append(at)
    cleaned = list(mentions)
    for by_name in (each for each in bearers.values() if len(each) > 1):
        names = [[mentions[at] for at in its] for its in by_name.values()]
        for positions, own in zip(by_name.values(), names, strict=True):
            stronger = (each for each in names if each is not own and _claim(each) >= _claim(own))
            if any(_are_two_people(own, other) for other in stronger):
                for at in positions:
                    if isinstance(m := mentions[at], PersonMention):
                        cleaned[at] = replace(m, signature=replace(m.signature, orcid=""))
    return cleaned


def _claim(bearers: list[AnyMention]) -> tuple[bool, int]:
    return any(isinstance(each, Profile) for each in bearers), len(bearers)


def _are_two_people(ones: list[AnyMention], others: list[AnyMention]) -> bool:
    """People change their names, but they do not sign a paper under both, or change all of it."""
    one, other = (signatures(each[0])[0].name for each in (ones, others))
    for bearers, name in ((ones, other), (others, one)):
        papers = (each for each in bearers if isinstance(each, PersonMention))
        if any(as_coauthor(name) in each.coauthors for each in papers):
            return True
    first, second = name_words(one), name_words(other)
    is_one_script = "".join((*first, *second)).isascii()
    is_unrelated = first[0][0] != second[0][0] and set(first).isdisjoint(second)
    return is_one_script and is_unrelated and not likeness(one, other)


class Identified:
    """The clusters that identifiers make."""

    def __init__(self, mentions: Sequence[AnyMention]) -> None:
        self._mentions = mentions
        firsts = (signatures(mention)[0] for mention in mentions)
        clusters = [Cluster([at]) for at, s in enumerate(firsts) if s.pid or s.orcid or s.dblp_name]
        for field in rules.BY_IDENTIFIER:
            sharing = connected([self.values(cluster, field) for cluster in clusters])
            clusters = [c for its in sharing for c in self._join([clusters[p] for p in its], field)]
        self.clusters = clusters

    def values(self, cluster: Cluster, field: str) -> set[str]:
        signed = (s for at in cluster.members for s in signatures(self._mentions[at]))
        return {getattr(signature, field) for signature in signed} - {""}

    def _join(self, clusters: list[Cluster], field: str) -> list[Cluster]:
        """Joins clusters that share an identifier, unless a stronger one tells them apart."""
        if len(clusters) == 1:
            return clusters
        stronger = list(rules.BY_IDENTIFIER)[: list(rules.BY_IDENTIFIER).index(field)]
        having = [[c for c in clusters if self.values(c, each)] for each in stronger]
        if all(len(each) < 2 for each in having):
            return [self._union(clusters, field)]
        kept = [c for c in clusters if any(self.values(c, each) for each in stronger)]
        free = [cluster for cluster in clusters if not self.values(cluster, "pid")]
        return [*kept, self._union(free, field)] if field == "orcid" and free else kept

    def _union(self, clusters: list[Cluster], field: str) -> Cluster:
        names = [str(signatures(self._mentions[each.members[0]])[0].name) for each in clusters]
        merges = [merge for cluster in clusters for merge in cluster.merges]
        why = rules.BY_IDENTIFIER[field].sentence
        merges += [Reason(names[0], name, why) for name in dict.fromkeys(names[1:])]
        return Cluster([at for cluster in clusters for at in cluster.members], merges)
