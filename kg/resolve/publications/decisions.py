"""Finds the records that a user's decision is about.

Records are found by what they say, since citation keys change. A key only breaks a tie.

A decision is a user's merge, split or fix. Its terms are the names or identifiers that it lists,
and a side is what one term means now.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from kg.clean.text import text_key
from kg.clean.venues import venues_agree
from kg.model import Decision, Fingerprint, Name, Record, Signature, Subject, Work
from kg.resolve.clusters import Cluster
from kg.resolve.decisions import Clustering, Sides
from kg.resolve.publications.compare import Pair
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.fingerprints import REPLACED, block_keys, distance
from kg.resolve.publications.fuse import corrected
from kg.resolve.publications.titles import Title

RESPELLED = 0.01  # A tiny cost, so that an exact fit wins over one that is only written otherwise.
PER_SHARED_IDENTIFIER = 100  # Outweighs all the findings together.
Rank = tuple[float, bool, bool]  # The cost, and whether the id and the key differ from the term.
# A record that a subject could mean: the rank, the number of the side, the number of the subject
# on that side, and the record's id and position.
Claim = tuple[Rank, int, int, str, int]


def subject_keys(subject: Subject) -> list[str]:
    """Gives the keys that a subject shares with the records that could fit it."""
    fingerprint = subject.fingerprint
    authors = (Signature(Name("", fingerprint.family)),) if fingerprint.family else ()
    work = Work(
        title=fingerprint.title,
        authors=authors,
        year=fingerprint.year,
        other_ids=fingerprint.identifiers,
    )
    return MatchFeatures(Record(work)).block_keys()


def as_fixed(subject: Subject, fixes: Sequence[Decision]) -> Subject:
    """Gives the subject as it would be read from a file into which the fixes have been written."""
    fields = {label: value for fix in fixes for label, value in fix.fields}
    new, old = Subject.of(corrected(Work(), fields)), subject.fingerprint
    kept = tuple(id for id in old.identifiers if "doi" not in fields or not id.startswith("doi:"))
    fingerprint = Fingerprint(
        new.fingerprint.title or old.title,
        new.fingerprint.family or old.family,
        new.fingerprint.year or old.year,
        (*new.fingerprint.identifiers, *kept),
    )
    venue, volume, pages = (a or b for a, b in zip(new.place, subject.place, strict=True))
    return Subject(fingerprint, (venue, volume, pages))


def cost(old: Subject, new: Subject) -> float | None:
    """Gives the size of the edit between two papers, or None if they are two works.

    A talk and its journal version, or two issues' editorials, differ in little but their places.
    So without a common identifier, only one of a place's parts, the year and the author may change.
    """
    if old == new:
        return 0
    parts = list(zip(old.place, new.place, strict=True))
    differ = [bool(a and b) and text_key(a) != text_key(b) for a, b in parts]
    moved = sum(differ[1:]) + (differ[0] and not venues_agree(*parts[0]))
    has_same_pages = not moved and all(a and b for a, b in parts)
    if (edit := distance(old.fingerprint, new.fingerprint, has_same_pages=has_same_pages)) is None:
        return None
    shared = set(old.fingerprint.identifiers).intersection(new.fingerprint.identifiers)
    allowed = 0 if Title(old.fingerprint.title).is_generic else 1
    if not (has_same_pages or shared) and moved + (edit >= REPLACED) > allowed:
        return None
    return edit + moved + RESPELLED * (1 + sum(a != b for a, b in parts))


class RecordClustering(Clustering[Record]):
    """Clusters of records, to which the user's decisions about publications are applied."""

    def name(self, member: int) -> str:
        return self.mentions[member].id

    @cached_property
    def _blocks(self) -> dict[str, list[tuple[int, Subject]]]:
        """Gives each record's position and subject, under every blocking key of its fingerprint."""
        blocks = defaultdict(list)
        for at, record in enumerate(self.mentions):
            subject = Subject.of(record.work)
            for key in block_keys(subject.fingerprint):
                blocks[key].append((at, subject))
        return blocks

    def fitting(self, subject: Subject) -> dict[int, float]:
        """Gives the cost of each record that fits a subject, before or after the user's fixes to
        it.
        """
        costs = self._fitting_as_written(subject)
        fixes = [fix for fix in self.fixes if subject.paper in fix.all_subjects]
        for form in (as_fixed(subject, fixes[:count]) for count in range(1, len(fixes) + 1)):
            costs = {
                at: cost + RESPELLED for at, cost in self._fitting_as_written(form).items()
            } | costs
        return costs

    def _fitting_as_written(self, subject: Subject) -> dict[int, float]:
        """Gives the cost of each record that fits a subject, taking no fixes into account."""
        near = dict(
            entry for key in block_keys(subject.fingerprint) for entry in self._blocks.get(key, ())
        )
        return {
            at: edit
            for at, candidate in near.items()
            if (edit := cost(subject, candidate)) is not None
        }

    def _ranked(
        self, term: str, subject: Subject, rivals: Sequence[dict[int, float]]
    ) -> Iterator[tuple[Rank, int]]:
        """Yields the rank and position of each record that fits the subject and no rival better."""
        for at, edit_cost in self.fitting(subject).items():
            record = self.mentions[at]
            if all(edit_cost <= rival.get(at, edit_cost) for rival in rivals):
                is_named = term in (record.id, *record.work.identifiers)
                yield (edit_cost, not is_named, term.partition("#")[2] != record.key), at

    def sides(self, decision: Decision) -> Sides:
        """Gives each subject the record that fits it best, and no record to two subjects.

        A subject gets none if a record of another cluster fits it equally well.
        """
        subjects, rivals = dict(decision.subjects), list(map(self.fitting, decision.rivals))
        claims: list[Claim] = sorted(
            (rank, side, number, self.name(at), at)
            for side, term in enumerate(decision.terms)
            for number, subject in enumerate(subjects.get(term, ()))
            for rank, at in self._ranked(term, subject, rivals)
        )
        if decision.action == "merge":
            claims = self._claims_by_id(decision, {side for _, side, *_ in claims}) + claims
        chosen: dict[tuple[int, int], tuple[Rank, int]] = {}
        taken: set[int] = set()
        for rank, side, number, _, at in claims:
            if (side, number) not in chosen and at not in taken:
                chosen[side, number] = rank, at
                taken.add(at)
        meant = {member for cluster in self._clusters_of(taken) for member in cluster.members}
        ambiguous = {
            (s, n) for rank, s, n, _, at in claims if at not in meant and rank == chosen[s, n][0]
        }
        sides: Sides = [[] for _ in decision.terms]
        for side, number in sorted(chosen.keys() - ambiguous):
            sides[side].append(chosen[side, number][1])
        return sides

    def _claims_by_id(self, merge: Decision, claimed_sides: set[int]) -> list[Claim]:
        """Gives claims by record id for the sides of a merge whose subjects fit no record.

        That happens when a record has been edited to say the same as the one it was merged with.
        """
        fitting = {at for subject in merge.all_subjects for at in self.fitting(subject)}
        return [
            ((0, False, False), side, 0, term, at)
            for side, term in enumerate(merge.terms)
            for at in fitting
            if side not in claimed_sides and self.name(at) == term
        ]

    def is_absorbed(self, decision: Decision, sides: Sides) -> bool:
        """Tells whether the entries that a merge names have since become one entry.

        An export writes merged entries as one, which lists the others' keys in its `ids` field.
        """
        records = [self.mentions[member] for side in sides for member in side]
        aliases = (dict(record.work.extra).get("bibtex:ids", "").split(",") for record in records)
        keys = {key.strip() for alias_keys in aliases for key in alias_keys} | {
            record.key for record in records
        }
        named = {term.partition("#")[2] for term in decision.terms}
        return decision.action == "merge" and len(named) == len(decision.terms) and named <= keys

    def joining(self, decision: Decision, sides: Sides) -> Sides:
        # A side's further records only stand in for its first. They may have been split off since.
        return [[side[0], *self._cluster_of[side[0]].members] for side in sides]

    def fixed(self, side: list[int]) -> list[Cluster]:
        return [self._cluster_of[side[0]]]

    def fit(self, member: int, other: int) -> float:
        records = self.mentions[member], self.mentions[other]
        if records[0].work == records[1].work:
            return float("inf")
        pair = Pair(*map(MatchFeatures, records))
        return PER_SHARED_IDENTIFIER * len(pair.shared) + sum(
            finding.weight for finding in pair.findings if finding
        )
