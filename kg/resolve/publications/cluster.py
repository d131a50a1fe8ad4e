"""Clusters records into publications: by rule first, then by weight, and none over a conflict."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import fsum, log

from kg.model import Reason, Record
from kg.resolve.clusters import Cluster, DisjointSets, Doubts
from kg.resolve.publications import rules
from kg.resolve.publications.candidates import candidates, is_hopeless, mark_recurring
from kg.resolve.publications.compare import EQUAL_AUTHORS, PAPERS, Pair
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.findings import PRIOR, in_words
from kg.resolve.publications.findings import Finding as F
from kg.resolve.rules import Rule, Strength, likelihood

# Weights are natural logarithms of the odds that two clusters are one publication.
MERGE, DOUBT = 1.6, -2.5  # The least weights for a merge and for a doubt.
LEAD = 1.0  # By how much a record's best cluster must outweigh a rival publication.
PER_LOG_COPIES = 0.5  # A lone record is likelier a damaged copy of what is cited often.
OBJECTED = 3.0  # What a weak conflict takes off. It leaves a doubt at most.
MAX_COMPARED = 8  # How many records of a cluster stand for it.
SLIGHT = 0.05  # The likelihood of a doubt that only the title and the authors raise.
MAX_RIVALS = 12
TORN = -1.0  # Two clusters that weigh no more than this are surely two publications.
VERSION_TITLES = (F.SAME_TITLE, F.SAME_SHORT_TITLE, F.NOTE_MORE, F.TYPO_IN_TITLE, F.CUT_TITLE,
                  F.WORD_MORE, F.RECURRING_TITLE)  # fmt: skip
TORN_WEIGHT = -0.2  # What a pair weighs if one of its records fits another publication as well.
MAX_OBJECTED_WEIGHT = -0.5  # The most that two clusters weigh if most of their records conflict.
Ends = tuple[int, int]  # The positions of two records.


class Matcher:
    """Clusters the records of one group.

    Calling `cluster` also fills in `doubts` and `versions`, which link records of different
    clusters.
    """

    def __init__(self, records: Sequence[Record], identifiers_only: bool) -> None:
        self.doubts = Doubts()
        self.versions: list[Ends] = []  # The preprint first.
        self._features = [MatchFeatures(record) for record in records]
        self._identifiers_only = identifiers_only
        self._pairs: dict[Ends, Pair] = {}
        self._conflicts: dict[Ends, Rule | None] = {}
        self._alike: dict[int, list[int]] = defaultdict(list)
        self._sets = DisjointSets(len(records))
        self._clusters = {at: Cluster([at]) for at in range(len(records))}

    def cluster(self) -> list[Cluster]:
        """Gives the clusters, after merging first by rule and then by weight."""
        mark_recurring(self._features)
        by_rule, by_weight = self._judge(sorted(set(candidates(self._features))))
        for ends, rule in by_rule:
            one, other = map(self._sets.find, ends)
            is_certain = rule.strength is Strength.CERTAIN
            if one != other and (
                is_certain or not self._clusters_conflict(one, other, rule.strength)
            ):
                self._merge(ends, rule.sentence)
        # The second round sees the clusters that the first has made.
        for is_last in (False, True):
            by_weight = self._weigh_clusters(by_weight, is_last)
        return list(self._clusters.values())

    def _judge(self, pairs: list[Ends]) -> tuple[list[tuple[Ends, Rule]], list[Ends]]:
        """Gives the pairs that a rule matches, and those left to be weighed, both surest first."""
        by_rule, weights = [], {}
        weakest = Strength.STRONG if self._identifiers_only else Strength.WEAK
        for ends in pairs:
            if is_hopeless(pair := Pair(*(self._features[at] for at in ends))):
                continue
            self._pairs[ends] = pair
            self._note_version(ends, pair)
            if (conflict := self._conflict_between(*ends)) and conflict.strength > Strength.WEAK:
                self._note_conflict_as_doubt(ends, conflict)
            elif rule := rules.first(rules.MATCHES, pair, weakest):
                by_rule.append((ends, rule))
            elif (weight := self._weight([pair])) >= DOUBT:
                weights[ends] = weight
            elif pair.is_namesake:
                self.doubts.add(*ends, in_words(pair.findings), SLIGHT)
        by_weight = sorted(weights, key=lambda ends: -weights[ends])
        for one, other in by_weight:
            self._alike[one].append(other)
            self._alike[other].append(one)
        return sorted(by_rule, key=lambda match: -match[1].strength), by_weight

    def _note_version(self, ends: Ends, pair: Pair) -> None:
        """Notes that a preprint or a working paper has been published, if the two stay apart."""
        if pair.a.is_early == pair.b.is_early:
            return
        early, later = (pair.a, pair.b) if pair.a.is_early else (pair.b, pair.a)
        is_alike = pair.title in VERSION_TITLES and pair.authors in EQUAL_AUTHORS
        if early.is_preprint:
            is_linked = "arxiv" in pair.shared and pair.authors is not F.OTHER_AUTHORS
            is_version = (is_alike or is_linked) and rules.is_published(later)
        else:
            is_later = (later.work.year or 9999) >= (early.work.year or 0)
            is_version = is_alike and is_later and later.kind in PAPERS and bool(later.venue)
        if is_version:
            self.versions.append(ends if pair.a.is_early else (ends[1], ends[0]))

    def _note_conflict_as_doubt(self, ends: Ends, conflict: Rule) -> None:
        """Notes the doubt that a conflict leaves of a pair, unless they are two versions."""
        pair = self._pair(*ends)
        if pair.a.is_preprint != pair.b.is_preprint or conflict is rules.RELATED:
            return
        if pair.shared:
            self.doubts.add(*ends, conflict.sentence, 0.1 + likelihood(self._weight([pair])) / 2)
        elif pair.is_namesake or (conflict is rules.FOLLOW_UP and pair.volume is F.SAME_VOLUME):
            self.doubts.add(*ends, conflict.sentence, SLIGHT)

    def _weigh_clusters(self, alike: list[Ends], is_last: bool) -> list[Ends]:
        """Merges the clusters of each pair if they weigh enough, and gives the pairs to try again.

        In the last round, a pair that weighs a little less becomes a doubt.
        """
        unmerged, weighed = [], set()
        for ends in alike:
            one, other = sorted(map(self._sets.find, ends))
            if one == other:
                continue
            unmerged.append(ends)
            state = one, other, *(len(self._clusters[root].members) for root in (one, other))
            if state in weighed:
                continue
            weighed.add(state)
            weight, sentence = self._weigh(one, other), in_words(self._pair(*ends).findings)
            if weight >= MERGE and not self._identifiers_only:
                if not (self._is_torn(ends, weight) or self._is_torn(ends[::-1], weight)):
                    self._merge(ends, sentence, round(likelihood(weight), 3))
                    continue
                weight, sentence = TORN_WEIGHT, rules.TORN.sentence
            if is_last and weight >= DOUBT:
                self.doubts.add(*ends, sentence, likelihood(weight))
        return unmerged

    def _weigh(self, one: int, other: int) -> float:
        """Gives the weight of the evidence that two clusters are one publication."""
        if self._clusters_conflict(one, other, Strength.GOOD):
            return float("-inf")
        few, many = sorted(len(self._clusters[root].members) for root in (one, other))
        compared = list(product(self._sample(one), self._sample(other)))
        weight = self._weight([self._pair(*ends) for ends in compared])
        conflicts = [objection for ends in compared if (objection := self._conflict_between(*ends))]
        if few == 1 and many > 1:
            weight += PER_LOG_COPIES * log(many)
            conflicts = [conflict for conflict in conflicts if conflict is not rules.OTHER_PAGES]
        is_objected = 2 * len(conflicts) > len(compared)
        if not is_objected:
            return weight
        return min(weight, max(weight - OBJECTED, DOUBT), MAX_OBJECTED_WEIGHT)

    @staticmethod
    def _weight(pairs: list[Pair]) -> float:
        """Adds up the mean weight of each field, so that one noisy copy is outvoted."""
        fields = zip(*(pair.weights for pair in pairs), strict=True)
        titles, *others = ([weight for weight in field if weight is not None] for field in fields)
        # Titles are cut in many ways, so the better half of them counts.
        weights = sorted(titles)[len(titles) // 2 :], *others
        return round(
            PRIOR
            + fsum(
                fsum(field_weights) / len(field_weights)
                for field_weights in weights
                if field_weights
            ),
            3,
        )

    def _is_torn(self, ends: Sequence[int], weight: float) -> bool:
        """Tells whether the first record fits another publication about as well as the second's."""
        current, chosen = map(self._sets.find, ends)
        rivals = set(map(self._sets.find, self._alike[ends[0]][:MAX_RIVALS])) - {current, chosen}
        return any(
            self._weigh(current, rival) > weight - LEAD and self._weigh(chosen, rival) <= TORN
            for rival in rivals
        )

    def _merge(self, ends: Ends, sentence: str, chance: float = 1.0) -> None:
        """Joins the clusters of two records, and keeps the reason for the merge."""
        a, b = (self._clusters.pop(self._sets.find(at)) for at in ends)
        left, right = (self._features[at].record.id for at in ends)
        a.members += b.members
        a.merges += [*b.merges, Reason(left, right, sentence, chance)]
        self._clusters[self._sets.join(*ends)] = a

    def _clusters_conflict(self, one: int, other: int, weakest: Strength) -> bool:
        """Tells whether records of two clusters have a conflict at least as strong as `weakest`.

        Whole clusters are compared so that a record which fits two works cannot chain them.
        """
        pairs = product(self._sample(one), self._sample(other))
        conflicts = (self._conflict_between(*ends) for ends in pairs)
        return any(conflict and conflict.strength >= weakest for conflict in conflicts)

    def _conflict_between(self, one: int, other: int) -> Rule | None:
        """Gives the rule that keeps two records apart, if any, and remembers the answer."""
        if (ends := (min(one, other), max(one, other))) not in self._conflicts:
            self._conflicts[ends] = rules.conflict(self._pair(*ends))
        return self._conflicts[ends]

    def _pair(self, one: int, other: int) -> Pair:
        if (ends := (min(one, other), max(one, other))) not in self._pairs:
            self._pairs[ends] = Pair(self._features[ends[0]], self._features[ends[1]])
        return self._pairs[ends]

    def _sample(self, cluster: int) -> list[int]:
        """Gives the records that stand for a cluster: all of a small one, or a few that differ."""
        members = self._clusters[cluster].members
        if len(members) <= MAX_COMPARED:
            return members
        unlike = {_distinguishing_fields(self._features[at]): at for at in members}
        return [at for _, at in sorted(unlike.items(), reverse=True)[:MAX_COMPARED]]


def _distinguishing_fields(record: MatchFeatures) -> tuple[object, ...]:
    """Gives the fields by which a large cluster's records are told apart for `_sample`."""
    work = record.work
    return work.dblp, work.dois, record.volume, record.first_page, work.year or 0, work.venue
