"""Finds the signatures, or names on papers, that a decision about people means.

Those are on its subjects, the papers that it was made about. A signature that arrives later is
matched like any other.

A decision is a user's merge, split or fix. Its terms are the names or identifiers that it lists,
and a side is what one term means now.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from kg.clean.names import dblp_number, parse_name
from kg.clean.spellings import could_be_same, is_abbreviated, spelling
from kg.model import Decision, Name, PersonMention, Signature, Subject
from kg.resolve.clusters import Cluster, connected
from kg.resolve.decisions import Clustering, Sides
from kg.resolve.people.compare import RARE_COAUTHOR, clues_in
from kg.resolve.people.mentions import AnyMention, identifier_in, identifiers, name_in, signatures


def is_spelled(signature: Signature, name: Name) -> bool:
    """Tells whether any record of the paper spells the signature as this name."""
    return spelling(name) in map(spelling, (signature.name, *signature.variants))


def is_telling(signature: Signature) -> bool:
    """Tells whether later signatures that are like this one are evidence of the same person."""
    return bool(identifiers(signature)) or not is_abbreviated(signature.name)


class SignatureClustering(Clustering[AnyMention]):
    """Clusters of signatures, to which the user's decisions about people are applied."""

    def __init__(
        self,
        mentions: Sequence[AnyMention],
        clusters: Iterable[Cluster],
        vague: Collection[int] = (),
    ) -> None:
        """`vague` are the members that could be several people's."""
        super().__init__(mentions, clusters)
        self._vague = vague

    def _signature(self, member: int) -> Signature:
        return signatures(self.mentions[member])[0]

    def name(self, member: int) -> str:
        return str(self._signature(member).name)

    @cached_property
    def _on_paper(self) -> dict[str, list[int]]:
        """Gives each paper's members, in the order in which they stand on it."""
        members = defaultdict(list)
        signed = ((m, at) for at, m in enumerate(self.mentions) if isinstance(m, PersonMention))
        for mention, at in sorted(signed, key=lambda pair: pair[0].position):
            members[mention.publication_path].append(at)
        return members

    def sides(self, decision: Decision) -> Sides:
        """Gives the signatures that each term means, on its subjects if those are noted."""
        subjects = dict(decision.subjects)
        return [self._side(term, subjects.get(term)) for term in decision.terms]

    def _side(self, term: str, subjects: Sequence[Subject] | None) -> list[int]:
        """Gives the signatures that one term of a decision means.

        A term such as "pid:1/2 = Ana Lund" means its identifier while some source has that
        identifier. Otherwise it means the signatures that its subjects describe.
        """
        goes_by_identifier = subjects is None or " = " in term
        identified = self._identified(identifier_in(term)) if goes_by_identifier else []
        return identified or [at for subject in subjects or () for at in self._signed(subject)]

    def _identified(self, identifier: str) -> list[int]:
        """Gives the positions of the mentions that carry an identifier, such as "pid:1/2"."""
        has_identifier = (
            any(identifier in identifiers(s) for s in signatures(m)) for m in self.mentions
        )
        return [at for at, is_meant in enumerate(has_identifier) if is_meant]

    def _signed(self, subject: Subject) -> list[int]:
        """Gives the one signature that a subject means on its paper, even if respelled, or none."""
        name, on_paper = name_in(subject), self._on_paper.get(subject.path, [])
        if spelled := [at for at in on_paper if is_spelled(self._signature(at), name)]:
            return spelled[subject.occurrence - 1 : subject.occurrence]
        respelled = [at for at in on_paper if could_be_same(self._signature(at).name, name)]
        if not respelled:
            fixed_names = list(filter(None, map(parse_name, self.new_names())))
            respelled = [at for at in on_paper if self._signature(at).name in fixed_names]
        return respelled if len(respelled) == subject.occurrence == 1 else []

    def fixed(self, side: list[int]) -> list[Cluster]:
        return [self._cluster_of[self.main_member(side)]]

    def joining(self, decision: Decision, sides: Sides) -> Sides:
        """Gives the signatures that each side brings into a merge.

        Two people whom dblp tells apart are not joined, unless the decision names dblp's
        identifiers and so shows that the user knew.
        """
        named = [
            *decision.terms,
            *(subject.name.partition(", ")[0] for subject in decision.all_subjects),
        ]
        seen = {identifier_in(text) or dblp_number(text) for text in named}
        parts: Sides = []
        known: set[str] = set()

        def surest_first(side: list[int]) -> tuple[bool, bool, bool]:
            is_named_by_id = bool(self._dblp_ids(side) & seen)
            return not is_named_by_id, side[0] in self._vague, not self._is_telling(side)

        for side in sorted(sides, key=surest_first):
            main = self.main_member(side)
            is_vague = main in self._vague and not self._cluster_of[main].is_decided
            is_whole = not is_vague and (self._is_telling(side) or not parts)
            part = (
                [main, *self._cluster_of[main].members] if is_whole else self._with_coauthors(side)
            )
            ids = self._dblp_ids(part)
            if known and ids and ids.isdisjoint(known | seen):
                part = [member for member in side if not self._dblp_ids([member])]
            known |= self._dblp_ids(part)
            parts.append(part)
        return parts

    def _is_telling(self, side: list[int]) -> bool:
        return any(is_telling(self._signature(member)) for member in side)

    def _dblp_ids(self, members: list[int]) -> set[str]:
        """Gives the pids and namesake numbers by which dblp identifies these members."""
        signed = [
            signature for member in members for signature in signatures(self.mentions[member])
        ]
        return {
            id for s in signed for id in (s.pid and f"pid:{s.pid}", dblp_number(s.dblp_name)) if id
        }

    def _with_coauthors(self, side: list[int]) -> list[int]:
        """Gives the side, plus the abbreviated signatures that rare co-authors tie to it."""
        near = (member for cluster in self._clusters_of(side) for member in cluster.members)
        members = [*side, *(m for m in near if m not in side and not self._is_telling([m]))]
        papers = (
            [m] if isinstance(m := self.mentions[at], PersonMention) else [] for at in members
        )
        clues = [[clue for clue, weight in clues_in(m) if weight == RARE_COAUTHOR] for m in papers]
        return [members[at] for group in connected(clues) if group[0] < len(side) for at in group]
