"""Clusters the mentions of venues, by joining the keys that name one venue."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

from kg.clean.venues import abbreviates, venue_initials
from kg.model import Reason, VenueMention
from kg.resolve.clusters import Cluster, DisjointSets
from kg.resolve.rules import Rule, Strength
from kg.resolve.venues.mentions import acronym_keys, identity_keys, name_key

MAX_BLOCK = 200
SAME_STREAM = Rule("stream", Strength.CERTAIN, "same dblp stream")
SAME_ISSN = Rule("issn", Strength.STRONG, "same ISSN")
NAMED_TOGETHER = Rule("together", Strength.GOOD, "names in the records of one publication")
ABBREVIATION = Rule("abbreviation", Strength.WEAK, "an abbreviation")
ACRONYM = Rule("acronym", Strength.WEAK, "same acronym")


def cluster(
    uses: Mapping[VenueMention, int], identifiers_only: bool
) -> tuple[list[Cluster], list[tuple[int, int]]]:
    """Gives the clusters and the doubts, both by the positions of mentions in `uses`."""
    mentions = list(uses)
    sets = KeySets(mentions)
    _join_mentioned_together(sets, uses)
    if not identifiers_only:
        _join_abbreviations(sets, mentions)
    clusters: dict[int, Cluster] = defaultdict(lambda: Cluster([]))
    member = {}
    for at, mention in enumerate(mentions):
        member[key := identity_keys(mention)[0]] = at
        clusters[sets.find(key)].members.append(at)
    for merge in sets.merges:
        clusters[sets.find(merge.left)].merges.append(merge)
    doubts = [(member[a], member[b]) for a, b in sets.doubts if a in member and b in member]
    return [each for each in clusters.values() if each.members], doubts


class KeySets:
    """Sets of keys that name one venue. Two dblp streams never meet in one."""

    def __init__(self, mentions: Sequence[VenueMention]) -> None:
        self.names = sorted({key for mention in mentions for key in identity_keys(mention)})
        self.number = {key: at for at, key in enumerate(self.names)}
        self._sets = DisjointSets(len(self.names))
        self.stream = {at: key for key, at in self.number.items() if key.startswith("dblp:")}
        self.merges: list[Reason] = []
        self.doubts: list[tuple[str, str]] = []

    def find(self, key: str) -> int:
        return self._sets.find(self.number[key])

    def join(self, one: str, other: str, rule: Rule) -> None:
        roots = {self.find(one), self.find(other)}
        # "dblp:" sorts first, so a set with a stream is named by it.
        if len(roots) == 2 and not roots <= self.stream.keys():
            self._sets.join(*roots)
            self.merges.append(Reason(one, other, rule.sentence))

    def join_if_clear(self, options: Mapping[str, set[str]], rule: Rule) -> None:
        """Joins each key to its options if those are one venue, and notes a doubt if not."""
        for key, others in sorted(options.items()):
            if key in self.number and len({self.find(other) for other in others}) == 1:
                self.join(key, min(others), rule)
            elif key in self.number:
                self.doubts += [(key, other) for other in sorted(others)]


def _join_mentioned_together(sets: KeySets, uses: Mapping[VenueMention, int]) -> None:
    """Joins keys that usually stand together, so that one slip in a source joins nothing."""
    together: Counter[tuple[str, str]] = Counter()
    accompanied: Counter[str] = Counter()
    for mention, count in uses.items():
        if len(its := sorted(identity_keys(mention))) > 1:
            together.update(dict.fromkeys(combinations(its, 2), count))
            accompanied.update(dict.fromkeys(its, count))
    for (one, other), count in sorted(together.items(), key=lambda item: (-item[1], item[0])):
        shares = sorted(count / accompanied[key] for key in (one, other))
        if one.startswith("name:"):
            if shares[1] > 0.5 and shares[0] >= 0.1:
                sets.join(one, other, NAMED_TOGETHER)
        elif count / accompanied[other] > 0.5 or (other.startswith("issn:") and shares[1] > 0.5):
            sets.join(one, other, SAME_STREAM if one.startswith("dblp:") else SAME_ISSN)


def _join_abbreviations(sets: KeySets, mentions: Sequence[VenueMention]) -> None:
    acronyms: dict[str, set[str]] = defaultdict(set)
    blocks: dict[str, dict[str, str]] = defaultdict(dict)
    for mention in mentions:
        for short in acronym_keys(mention):
            acronyms[short].add(identity_keys(mention)[0])
        for name in mention.names:
            if name_key(name) in sets.number:
                blocks[venue_initials(name)].setdefault(name_key(name), name)
    fuller: dict[str, set[str]] = defaultdict(set)
    for block in (block for block in blocks.values() if len(block) <= MAX_BLOCK):
        for short, full in combinations(sorted(block, key=lambda key: (len(key), key)), 2):
            if abbreviates(block[short], block[full]):
                fuller[short].add(full)
    for short in sorted(fuller, key=lambda key: (-len(key), key)):
        sets.join_if_clear({short: fuller[short]}, ABBREVIATION)
    for short, others in acronyms.items():  # A key that spells the acronym outranks the rest.
        own = {o for o in others if o.startswith("dblp:") and o.endswith("/" + short[5:])}
        for other in sorted(others - own) if len(own) == 1 else ():
            sets.join(min(own), other, ACRONYM)
        acronyms[short] = own or others
    sets.join_if_clear(acronyms, ACRONYM)
