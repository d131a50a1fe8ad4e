"""Clusters the mentions of venues, by joining the keys that name one venue."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import combinations

from kg.model import Reason, VenueMention
from kg.resolve.clusters import Cluster, Doubts
from kg.resolve.venues import acronyms, journals, rules, titles
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import identity_keys

MOST = 0.5  # A key usually stands with another if it does in more than this share of its mentions.
# Two names are joined only if they also stand together in these shares of:
MIN_SHARE_OF_COMMONER = 0.1  # the mentions in which the commoner name has any other key;
MIN_SHARE_OF_RARER = 0.25  # all the mentions of the rarer name.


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
        used.update(dict.fromkeys(mention_keys := sorted(identity_keys(mention)), count))
        if len(mention_keys) > 1:
            together.update(dict.fromkeys(combinations(mention_keys, 2), count))
            accompanied.update(dict.fromkeys(mention_keys, count))
    other_issns = []
    for (one, other), count in sorted(together.items(), key=lambda item: (-item[1], item[0])):
        lower_share, higher_share = sorted(count / accompanied[key] for key in (one, other))
        is_usual = higher_share > MOST
        if not one.startswith("name:"):
            if count / accompanied[other] > MOST or (other.startswith("issn:") and is_usual):
                is_stream = one.startswith("dblp:")
                sets.join(one, other, rules.SAME_STREAM if is_stream else rules.SAME_ISSN)
            elif one.startswith("issn:") and is_usual:
                other_issns.append((one, other))
        elif (
            is_usual
            and lower_share >= MIN_SHARE_OF_COMMONER
            and count >= MIN_SHARE_OF_RARER * min(used[one], used[other])
        ):
            sets.join(one, other, rules.NAMED_TOGETHER)
        elif is_usual:
            sets.doubt(one, other, rules.NAMED_TOGETHER, likelihood=0.4)
    for issn, name in other_issns:  # The online edition has an ISSN of its own.
        sets.doubt(issn, name, rules.SAME_TITLE, likelihood=0.5)
        if sets.volumes_agree(issn, name):
            sets.join(issn, name, rules.SAME_TITLE)
