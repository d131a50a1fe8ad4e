"""A cluster of one person's signatures, and the evidence that two clusters are one person."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import fsum

from kg.clean.name_forms import is_misspelling
from kg.clean.names import name_words
from kg.clean.spellings import COMMON_FAMILIES, blocks, could_be_same, fullness, spelling
from kg.model import Name, PersonMention, Reason
from kg.resolve.clusters import Cluster
from kg.resolve.people.likeness import coauthor_keys, name_keys
from kg.resolve.people.mentions import AnyMention, signatures
from kg.resolve.rules import Rule

Clue = tuple[object, int]  # A co-author, an institution or a venue, and the weight of sharing it.
RARE_COAUTHOR, INSTITUTION, COMMON_COAUTHOR, VENUE = 4, 3, 2, 1
RULE_CHANCE = 0.98  # The likelihood given to a merge that a rule made without weighing.


def clues_in(mentions: Iterable[PersonMention]) -> list[Clue]:
    """Gives the venues, institutions and co-authors of the mentions, each with its weight."""
    clues: list[Clue] = []
    for mention in mentions:
        if mention.venue_checksum:
            clues.append((mention.venue_checksum, VENUE))
        if mention.institutions:
            clues += [(name, INSTITUTION) for name in mention.institutions]
        for coauthor in mention.coauthors:
            clues += _coauthor_clues(coauthor)
    return clues


@lru_cache(maxsize=1 << 17)
def _coauthor_clues(coauthor: str) -> list[Clue]:
    """Gives the clues of one co-author. An initial with a common family name weighs less."""
    family, _, given = coauthor.partition(" ")
    initialled = f"{family} {given[:1]}"
    if family not in COMMON_FAMILIES:
        return [(initialled, RARE_COAUTHOR)]
    in_full: list[Clue] = [(coauthor, RARE_COAUTHOR)] if len(given) > 1 else []
    return [(initialled, COMMON_COAUTHOR), *in_full]


def _given_names_fit(one: str, other: str) -> bool:
    """Tells whether one given name begins the other, or is a misspelling of it."""
    return one.startswith(other) or other.startswith(one) or is_misspelling(one, other)


class PersonCluster:
    """The signatures taken to be one person's so far, with their names, papers and clues."""

    def __init__(self, cluster: Cluster, mentions: Sequence[AnyMention]) -> None:
        signed = [signature for at in cluster.members for signature in signatures(mentions[at])]
        self.cluster, self.members = cluster, cluster.members
        self.names = {spelling(signature.name): signature.name for signature in signed}
        self.name = max(self.names.values(), key=fullness)
        self.first_word = name_words(self.name)[0]
        self.is_identified = any(s.pid or s.orcid or s.dblp_name for s in signed)
        self._mentions = [m for at in self.members if isinstance(m := mentions[at], PersonMention)]
        self._papers = {(mention.publication_path, mention.is_author) for mention in self._mentions}
        self._clues: Counter[Clue] | None = None
        self._absorbed_by: PersonCluster | None = None

    @property
    def current(self) -> "PersonCluster":
        """The cluster that has these signatures now."""
        return self._absorbed_by.current if self._absorbed_by else self

    @property
    def papers(self) -> int:
        return len(self._papers)

    def fullest_names(self) -> list[Name]:
        """Gives the spellings that are not merely short for a fuller one, the most used first."""
        if len(self.names) == 1:
            return [self.name]
        fullest: list[Name] = []
        for name in sorted(self.names.values(), key=lambda n: (fullness(n), str(n)), reverse=True):
            if not any(could_be_same(name, fuller) for fuller in fullest):
                fullest.append(name)
        uses = Counter(mention.signature.name for mention in self._mentions) if fullest[1:] else {}
        return sorted(
            fullest, key=lambda name: -sum(uses[u] for u in uses if could_be_same(u, name))
        )

    def keys(self) -> set[str]:
        """Gives the blocking keys that it shares with people of similar names."""
        keys_of_names = {
            key for name in self.names.values() for key in (*blocks(name), *name_keys(name))
        }
        return keys_of_names.union(
            *(coauthor_keys(m.signature.name, m.coauthors) for m in self._mentions)
        )

    @property
    def clues(self) -> Counter[Clue]:
        if self._clues is None:
            self._clues = Counter(clues_in(self._mentions))
        return self._clues

    def evidence(self, other: "PersonCluster") -> float:
        """Adds up the weights of the shared clues. One that the other often has counts up to
        double.
        """
        shared = self.clues.keys() & other.clues.keys()
        return fsum(clue[1] * (2 - 1 / other.clues[clue]) for clue in shared)

    def false_evidence(self, other: "PersonCluster") -> float:
        """Gives the part of `evidence` from co-authors who share only a family name and initial."""
        ours, theirs = self._given_names(), other._given_names()
        shared = (clue for clue in self.clues.keys() & other.clues.keys() if clue[0] in ours)
        return fsum(
            clue[1] * (2 - 1 / other.clues[clue])
            for clue in shared
            if not any(_given_names_fit(a, b) for a in ours[clue[0]] for b in theirs[clue[0]])
        )

    def _given_names(self) -> dict[object, set[str]]:
        """Gives the co-authors' given names, by their family name and initial."""
        names: dict[object, set[str]] = defaultdict(set)
        for family, _, given in (c.partition(" ") for m in self._mentions for c in m.coauthors):
            names[f"{family} {given[:1]}"].add(given)
        return names

    def overlap(self, other: "PersonCluster") -> float:
        """Gives the share of its clues, by weight, that the other has too."""
        total = sum(weight for _, weight in self.clues)
        return sum(clue[1] for clue in self.clues if clue in other.clues) / max(total, 1)

    def fits(self, name: Name) -> bool:
        """Tells whether the person could be called so."""
        if self.is_identified:  # Its spellings are known to be one person's, even if they clash.
            return could_be_same(self.name, name)
        # It must fit each spelling, or "Y. X. Wang" would gather every Yan, Yi and Yu.
        return all(could_be_same(known_name, name) for known_name in self.names.values())

    def shares_no_paper_with(self, other: "PersonCluster") -> bool:
        return self._papers.isdisjoint(other._papers)

    def best_match(self, others: Iterable["PersonCluster"], enough: int) -> "PersonCluster | None":
        """Picks the one with the most evidence, if that is enough and no other has as much."""
        # Nobody signs a paper twice.
        candidates = [other for other in others if self.shares_no_paper_with(other)]
        scores = [self.evidence(candidate) for candidate in candidates]
        top = max(scores, default=0)
        return candidates[scores.index(top)] if top >= enough and scores.count(top) == 1 else None

    def absorb(self, other: "PersonCluster", rule: Rule, chance: float = RULE_CHANCE) -> None:
        """Takes over the other cluster's signatures, and notes the rule as the reason for the
        merge.
        """
        self.members += other.members
        self.cluster.merges += other.cluster.merges
        other._absorbed_by = self
        if other.names.keys() - self.names.keys() or self.is_identified:
            self.cluster.merges.append(
                Reason(str(self.name), str(other.name), rule.sentence, chance)
            )
        self.names = other.names | self.names
        self.name = max(self.name, other.name, key=fullness)
        self.first_word = name_words(self.name)[0]
        self._papers |= other._papers
        self._mentions += other._mentions
        if self._clues is not None:
            self._clues.update(other.clues)
