"""Clusters records into publications: the best matches first, and none over a conflict."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from kg.clean.venues import venue_key
from kg.model import Reason, Record
from kg.resolve.clusters import Cluster, DisjointSets
from kg.resolve.publications import rules
from kg.resolve.publications.compare import ALIKE, RELATED, SIMILAR, Pair
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.rules import Rule, Strength

MAX_BLOCK = 40  # In a larger one, each record meets only its neighbours in two sort orders.
WINDOW = 4
MAX_COMPARED = 12  # How many records of a cluster are checked for conflicts.
RANKS = {rule: rank for rank, rule in enumerate(rules.MATCHES)}


class Match(NamedTuple):
    rank: int
    distance: float
    one: int
    other: int
    rule: Rule


class Matcher:
    """`cluster` also notes the `doubts` and `versions` between records of different clusters."""

    def __init__(self, records: Sequence[Record], identifiers_only: bool) -> None:
        self.doubts: dict[tuple[int, int], Rule] = {}
        self.versions: list[tuple[int, int]] = []  # The preprint first.
        self._features = [MatchFeatures(record) for record in records]
        self._identifiers_only = identifiers_only
        self._conflicts: dict[tuple[int, int], Rule | None] = {}
        self._sets = DisjointSets(len(records))
        self._clusters = {at: Cluster([at]) for at in range(len(records))}

    def cluster(self) -> list[Cluster]:
        recurring, pairs = _recurring_titles(self._features), set(_candidates(self._features))
        matches = sorted(filter(None, (self._judge(*pair, recurring) for pair in pairs)))
        ties: dict[tuple[int, float, int], list[int]] = defaultdict(list)
        for rank, distance, one, other, _ in matches:
            ties[rank, distance, one].append(other)
            ties[rank, distance, other].append(one)
        for match in matches:
            self._merge(match, ties)
        return list(self._clusters.values())

    def _judge(self, one: int, other: int, recurring: set[str]) -> Match | None:
        a, b = self._features[one], self._features[other]
        pair = Pair(a, b)
        if not (pair.shared or pair.title >= RELATED or pair.same_place):
            return None
        recurs = any(each.is_generic or each.title in recurring for each in (a, b))
        weakest = Strength.GOOD if recurs else Strength.WEAK
        rule = rules.first(rules.MATCHES, pair, rules.STRONG if self._identifiers_only else weakest)
        looks_alike = pair.same_authors and (pair.title >= ALIKE or pair.same_place)
        if not (rule or looks_alike):
            return None
        conflict = self._conflicts[one, other] = rules.conflict(pair)
        if rule and not conflict:
            return Match(RANKS[rule], -round(pair.closeness, 3), one, other, rule)
        if conflict and a.is_preprint != b.is_preprint:
            if "arxiv" in pair.shared or (pair.title >= SIMILAR and looks_alike):
                self.versions.append((one, other) if a.is_preprint else (other, one))
        elif conflict and pair.shared and conflict is not rules.OTHER_DBLP_KEY:
            self.doubts[one, other] = conflict
        elif not _is_hard(conflict) and pair.years_apart <= (0 if recurs else 1):
            self.doubts[one, other] = conflict or (rules.RECURRING if recurs else rules.NO_RULE)
        return None

    def _merge(self, match: Match, ties: dict[tuple[int, float, int], list[int]]) -> None:
        one, other = self._sets.find(match.one), self._sets.find(match.other)
        if one == other:
            return
        strength = match.rule.strength
        conflict = None if strength is Strength.CERTAIN else self._conflict(one, other, strength)
        for sparse, chosen in ((match.one, other), (match.other, one)):
            rivals = ties[match.rank, match.distance, sparse][:MAX_COMPARED]
            if (
                not conflict
                and strength < Strength.STRONG
                and self._is_torn(sparse, chosen, rivals)
            ):
                conflict = rules.TORN
        if conflict:
            if not _is_hard(conflict):
                self.doubts[match.one, match.other] = conflict
            return
        a, b = self._clusters.pop(one), self._clusters.pop(other)
        left, right = (self._features[at].record.id for at in (match.one, match.other))
        a.members += b.members
        a.merges += [*b.merges, Reason(left, right, match.rule.sentence)]
        self._clusters[self._sets.join(one, other)] = a

    def _is_torn(self, record: int, chosen: int, rivals: list[int]) -> bool:
        """Tells whether the record fits a cluster that conflicts with the chosen one as well."""
        own = self._sets.find(record)
        others = set(map(self._sets.find, rivals)) - {own, chosen}
        return any(self._conflict(chosen, o) and not self._conflict(own, o) for o in others)

    def _conflict(self, one: int, other: int, weakest: Strength = Strength.WEAK) -> Rule | None:
        """Finds a conflict between any records of two clusters, so that none chains two works."""
        for pair in product(self._sample(one), self._sample(other)):
            key = (min(pair), max(pair))
            if key not in self._conflicts:
                self._conflicts[key] = rules.conflict(Pair(*(self._features[at] for at in key)))
            if (conflict := self._conflicts[key]) and conflict.strength >= weakest:
                return conflict
        return None

    def _sample(self, cluster: int) -> list[int]:
        members = self._clusters[cluster].members
        if len(members) <= MAX_COMPARED:
            return members
        unlike = {_distinctions(self._features[at]): at for at in members}
        return [at for _, at in sorted(unlike.items(), reverse=True)[:MAX_COMPARED]]


def _is_hard(conflict: Rule | None) -> bool:
    return conflict is not None and conflict.strength >= Strength.STRONG


def _distinctions(record: MatchFeatures) -> tuple[object, ...]:
    work = record.work
    return work.dblp, work.dois, record.volume, record.first_page, work.year or 0, work.venue


def _candidates(records: list[MatchFeatures]) -> Iterator[tuple[int, int]]:
    blocks: dict[str, list[int]] = defaultdict(list)
    for at, record in enumerate(records):
        for key in set(record.block_keys()):
            blocks[key].append(at)
    for block in blocks.values():
        if len(block) <= MAX_BLOCK:
            yield from combinations(block, 2)
            continue
        by_place = sorted(block, key=lambda at: (records[at].volume, records[at].first_page))
        by_title = sorted(block, key=lambda at: (records[at].title, records[at].families[:1]))
        for order, step in product((by_place, by_title), range(1, WINDOW + 1)):
            yield from ((min(pair), max(pair)) for pair in zip(order, order[step:], strict=False))


def _recurring_titles(records: list[MatchFeatures]) -> set[str]:
    """Gives the titles that one venue uses for publications that are known to be different."""
    uses: dict[tuple[str, str], list[MatchFeatures]] = defaultdict(list)
    for record in records:
        if record.work.venue and not record.is_preprint:
            uses[record.title, venue_key(record.work.venue)].append(record)
    return {title for (title, _), its_uses in uses.items() if _are_several(its_uses)}


def _are_several(uses: list[MatchFeatures]) -> bool:
    places = {(use.volume, use.issue) for use in uses if use.volume and use.issue}
    years = {use.work.year for use in uses if use.work.year}
    keys = {use.work.dblp for use in uses if use.work.dblp}
    return len(keys) > 1 or len(years) > 2 or len(places) > 2
