"""Weighs the people whom names alone left apart: joins the sure pairs, and doubts the likely."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import log
from typing import NamedTuple

from kg.resolve.clusters import Doubts
from kg.resolve.people import rules
from kg.resolve.people.compare import COMMON_COAUTHOR, RARE_COAUTHOR, Clue, PersonCluster
from kg.resolve.people.likeness import Likeness, likeness
from kg.resolve.rules import Rule, likelihood

# Weights are natural logarithms of the odds that two clusters are one person.
JOIN, DOUBT = 2.2, -2.0  # The least weights for a merge and for a doubt.
LEAD = 1.5  # By how much the best candidate must outweigh one who is a different person.
PER_CLUE, MOST_FOR_CLUES = 0.6, 5.0
ENOUGH_OVERLAP = 0.4  # Many people share one co-author with someone who has hundreds.
PER_LOG_PAPERS, MOST_FOR_PAPERS = 0.7, 1.6  # A stray signature is likelier a prolific person's.
PER_LOG_STRANGERS = -0.7  # The more papers both have, the more a lack of shared clues says.
PER_LOG_SLIPS = -1.0  # People seldom repeat a slip.
MISTAKES = (rules.SLIP, rules.OTHER_MIDDLE, rules.SWAPPED)
ON_ONE_PAPER = -5.0
PROLIFIC = 3  # Papers.
ALL_PAIRS_UP_TO = 30  # Among more people with one key, only those with a co-author in common meet.


class Weighed(NamedTuple):
    weight: float
    rule: Rule
    larger: PersonCluster
    smaller: PersonCluster


def weigh(one: PersonCluster, other: PersonCluster) -> Weighed | None:
    """Weighs the evidence that two clusters are one person, or gives None for unlike names."""
    smaller, larger = sorted((one, other), key=lambda p: (p.is_identified, p.papers, -p.members[0]))
    if not (names := _likeness(larger, smaller)):
        return None
    clues = smaller.evidence(larger)
    if clues and names.rule is rules.NICKNAME:  # Or two uncertain pairs would vouch for each other.
        clues -= smaller.false_evidence(larger)
    few, many = sorted((log(max(one.papers, 1)), log(max(other.papers, 1))))
    overlap = min(1, smaller.overlap(larger) / ENOUGH_OVERLAP)
    weight = names.weight + min(PER_CLUE * clues, MOST_FOR_CLUES) * overlap
    weight += min(PER_LOG_PAPERS * many, MOST_FOR_PAPERS)
    weight += 0 if clues >= COMMON_COAUTHOR else PER_LOG_STRANGERS * few
    weight += PER_LOG_SLIPS * few if names.rule in MISTAKES else 0
    weight += 0 if one.shares_no_paper_with(other) else ON_ONE_PAPER
    # That a name could be short for another is no evidence, unless its owner is prolific here.
    is_spelled_alike = one.first_word == other.first_word and len(one.first_word) > 1
    is_prolific = larger.papers >= PROLIFIC and len(larger.first_word) > 1
    if not (clues or is_spelled_alike or is_prolific):
        weight = min(weight, JOIN - 0.1)
    return Weighed(weight, names.rule, larger, smaller)


def _likeness(larger: PersonCluster, smaller: PersonCluster) -> Likeness | None:
    """Gives how alike two clusters' names are, or None if any of the smaller's names is unlike.

    Unless the larger has an identifier, only its usual name is compared, so that misspellings
    cannot chain.
    """
    names = larger.fullest_names()[: None if larger.is_identified else 1]
    best = [
        max(filter(None, (likeness(name, smaller_name) for name in names)), default=None)
        for smaller_name in smaller.fullest_names()
    ]
    return best[0] if all(best) else None


def join_likely(people: list[PersonCluster], doubts: Doubts) -> None:
    """Joins people, the surest pair first, and notes the pairs that stay in doubt."""
    candidates: dict[PersonCluster, list[PersonCluster]] = defaultdict(list)
    pairs = [pair for two_people in _pairs(people) if (pair := weigh(*two_people))]
    pairs.sort(key=lambda pair: (-pair.weight, pair.larger.members[0], pair.smaller.members[0]))
    for pair in pairs:
        candidates[pair.smaller].append(pair.larger)
        candidates[pair.larger].append(pair.smaller)
    # The second round sees what the first has joined.
    for earlier in (pair for _ in range(2) for pair in pairs if pair.weight >= DOUBT):
        now = _weigh_again(earlier)
        if now and now.weight >= JOIN and _is_unrivalled(now, candidates[earlier.smaller]):
            now.larger.absorb(now.smaller, now.rule, round(likelihood(now.weight), 3))
    for now in filter(None, map(_weigh_again, pairs)):
        if now.weight >= DOUBT:
            rivals = len(
                {candidate.current for candidate in candidates[now.smaller]} - {now.smaller}
            )
            chance = likelihood(min(now.weight, JOIN) - log(max(rivals, 1)))
            doubts.add(now.larger.members[0], now.smaller.members[0], now.rule.sentence, chance)


def _weigh_again(pair: Weighed) -> Weighed | None:
    """Weighs a pair's clusters as they are now, unless they are one or both have identifiers."""
    one, other = pair.larger.current, pair.smaller.current
    is_settled = one is other or (one.is_identified and other.is_identified)
    return None if is_settled else weigh(one, other)


def _is_unrivalled(pair: Weighed, candidates: list[PersonCluster]) -> bool:
    """Tells whether a pair may be joined: they share no paper, and no rival fits as well."""
    if not pair.larger.shares_no_paper_with(pair.smaller):
        return False
    for other in {candidate.current for candidate in candidates} - {pair.larger, pair.smaller}:
        rival, between = weigh(other, pair.smaller), weigh(other, pair.larger)
        are_identified = other.is_identified and pair.larger.is_identified
        is_another = are_identified or not between or between.weight < 0
        if is_another and rival and rival.weight > pair.weight - LEAD:
            return False
    return True


def _pairs(people: list[PersonCluster]) -> Iterator[tuple[PersonCluster, PersonCluster]]:
    """Yields the pairs that are worth weighing, each once."""
    by_key: dict[str, list[int]] = defaultdict(list)
    for at, person in enumerate(people):
        for key in person.keys():  # noqa: SIM118
            by_key[key].append(at)
    pairs: set[tuple[int, int]] = set()
    for block in {tuple(members) for members in by_key.values() if len(members) > 1}:
        parts = [block] if len(block) <= ALL_PAIRS_UP_TO else _by_coauthor(block, people)
        for part in parts:
            pairs.update(combinations(part[:ALL_PAIRS_UP_TO], 2))
    for one, other in ((people[a], people[b]) for a, b in pairs):
        if not (one.is_identified and other.is_identified):
            yield one, other


def _by_coauthor(block: Sequence[int], people: list[PersonCluster]) -> Iterable[Sequence[int]]:
    """Gives, for each rare co-author, the people of the block who have that co-author."""
    sharing: dict[Clue, list[int]] = defaultdict(list)
    for at in block:
        for clue in people[at].clues:
            if clue[1] == RARE_COAUTHOR:
                sharing[clue].append(at)
    return sharing.values()
