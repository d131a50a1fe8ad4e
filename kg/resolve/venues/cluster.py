"""Clusters the mentions of venues, by joining the keys that name one venue."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations

from kg.model import Reason, VenueMention
from kg.resolve.clusters import Cluster, Doubts
from kg.resolve.venues import acronyms, journals, rules, titles
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import identity_keys


def cluster(sets: KeySets, identifiers_only: bool) -> tuple[list[Cluster], Doubts]:
    """Gives the clusters and the doubts, both by the positions of mentions in `sets.uses`."""
    uses = sets.uses
    _join_mentioned_together(sets, uses)
    if not identifiers_only and len(sets.keys) > 1:
        journals.join_qualified(sets)
        journals.join_abbreviations(sets)
        titles.join_spellings(sets)
        titles.join_forms(sets)
        acronyms.join_long_names(sets)
        acronyms.join_short_names(sets)
        titles.doubt_near_names(sets)
    clusters: dict[int, Cluster] = defaultdict(lambda: Cluster([]))
    for at, mention in enumerate(uses):
        clusters[sets.find(identity_keys(mention)[0])].members.append(at)
    doubts = Doubts()
    for doubt in sets.doubts:
        one, other = (clusters[sets.find(key)].members for key in (doubt.left, doubt.right))
        if one and other:
            doubts.add(one[0], other[0], doubt.rule, doubt.likelihood)
    for merge in sets.merges:
        named = (min(sets.names.get(key) or [key]) for key in (merge.left, merge.right))
        clusters[sets.find(merge.left)].merges.append(Reason(next(named), next(named), merge.rule))
    return [cluster for cluster in clusters.values() if cluster.members], doubts


def _join_mentioned_together(sets: KeySets, uses: Mapping[VenueMention, int]) -> None:
    """Joins keys that usually stand together, so that one slip in a source joins nothing."""
    together: Counter[tuple[str, str]] = Counter()
    accompanied: Counter[str] = Counter()
    used: Counter[str] = Counter()
    for mention, count in uses.items():
        used.update(dict.fromkeys(its := sorted(identity_keys(mention)), count))
        if len(its) > 1:
            together.update(dict.fromkeys(combinations(its, 2), count))
            accompanied.update(dict.fromkeys(its, count))
    other_issns = []
    for (one, other), count in sorted(together.items(), key=lambda item: (-item[1], item[0])):
        shares = sorted(count / accompanied[key] for key in (one, other))
        if not one.startswith("name:"):
            if count / accompanied[other] > 0.5 or (other.startswith("issn:") and shares[1] > 0.5):
                is_stream = one.startswith("dblp:")
                sets.join(one, other, rules.SAME_STREAM if is_stream else rules.SAME_ISSN)
            elif one.startswith("issn:") and shares[1] > 0.5:
                other_issns.append((one, other))
        elif shares[1] > 0.5 and shares[0] >= 0.1 and count >= 0.25 * min(used[one], used[other]):
            sets.join(one, other, rules.NAMED_TOGETHER)
        elif shares[1] > 0.5:
            sets.doubt(one, other, rules.NAMED_TOGETHER, 0.4)
    for issn, name in other_issns:  # The online edition has an ISSN of its own.
        sets.doubt(issn, name, rules.SAME_TITLE, 0.5)
        if sets.volumes_agree(issn, name):
            sets.join(issn, name, rules.SAME_TITLE)
