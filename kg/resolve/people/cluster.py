"""Clusters signatures into people: by identifier, then by name with co-authors and venues."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kg.clean.name_forms import FREQUENT_FAMILIES
from kg.clean.names import name_block, name_words
from kg.clean.spellings import (
    COMMON_FAMILIES,
    blocks,
    fullness,
    given_words,
    is_abbreviated,
    spelling,
)
from kg.model import Name, PersonMention
from kg.resolve.clusters import Cluster, Doubts, connected
from kg.resolve.people import rules
from kg.resolve.people.compare import COMMON_COAUTHOR, RARE_COAUTHOR, VENUE, PersonCluster, clues_in
from kg.resolve.people.identifiers import by_identifiers, identifiers_in
from kg.resolve.people.mentions import AnyMention, signatures
from kg.resolve.people.weighing import join_likely

# With this many given names beside one initial and a common family name, a given name of one
# syllable has namesakes too.
CROWDED, ONE_SYLLABLE = 5, 4
MAX_DOUBTS = 10  # For one person, on the grounds of a fitting name alone.
SLIGHT_DOUBT = 0.15  # The likelihood that all those doubts share.
SHARED_FAMILIES = {*COMMON_FAMILIES, *FREQUENT_FAMILIES}
People = list[PersonCluster]


class Matcher:
    """Clusters the signatures of one group.

    Calling `cluster` also fills in `doubts`, and the `candidates` whom each ambiguous signature
    could mean.
    """

    def __init__(self, mentions: Sequence[AnyMention], identifiers_only: bool) -> None:
        self.doubts = Doubts()
        self.candidates: dict[int, list[int]] = {}
        self._people: People = []
        self._ambiguous: dict[PersonCluster, People] = {}
        self._mentions, self._identifiers_only = mentions, identifiers_only

    def cluster(self) -> list[Cluster]:
        """Gives a cluster for each person, and one for each name that could be several people's."""
        if len(self._mentions) == 1:
            return [Cluster([0])]
        self._by_blocks()
        if not self._identifiers_only and not all(person.is_identified for person in self._people):
            self._by_weight()
        for name, people in self._ambiguous.items():
            self.candidates |= {at: [person.members[0] for person in people] for at in name.members}
        return [
            person.cluster
            for person in (*self._people, *self._ambiguous)
            if person.current is person
        ]

    def _by_blocks(self) -> None:
        """Makes people from identifiers, then assigns the other signatures by their names."""
        known: dict[str, People] = defaultdict(list)
        unknown: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._people = self._join_across_schemes(by_identifiers(self._mentions))
        settled = {at for person in self._people for at in person.members}
        for at in (at for at in range(len(self._mentions)) if at not in settled):
            unknown[name_block(name := self._name(at))][spelling(name)].append(at)
        for person in self._people:
            for block in {block for name in person.names.values() for block in blocks(name)}:
                known[block].append(person)
        for block in sorted(unknown, key=lambda block: (-len(block), block)):
            before = len(known[block])
            self._by_name(known[block], list(unknown[block].values()))
            for person in known[block][before:]:
                for shorter in blocks(person.name)[1:]:
                    known[shorter].append(person)

    def _by_weight(self) -> None:
        """Joins the people whom the evidence shows to be one, then retries names that were
        ambiguous.
        """
        join_likely(self._people, self.doubts)
        # A name is no longer ambiguous once the people whom it could mean have become one.
        clear = [
            name
            for name, candidates in self._ambiguous.items()
            if len({p.current for p in candidates}) == 1
        ]
        if clear:
            self._ambiguous = {
                name: candidates
                for name, candidates in self._ambiguous.items()
                if name not in clear
            }
            self._people = [person for person in self._people if person.current is person] + clear
            join_likely(self._people, self.doubts)

    def _join_across_schemes(self, clusters: list[Cluster]) -> People:
        """Joins a person known to dblp alone with one known by ORCID alone, given evidence."""
        kept, by_orcid = [], []
        without_orcid: dict[str, People] = defaultdict(list)
        for cluster in clusters:
            person = PersonCluster(cluster, self._mentions)
            schemes = {
                scheme
                for scheme in rules.BY_IDENTIFIER
                if identifiers_in(cluster, scheme, self._mentions)
            }
            if "pid" in schemes or "dblp_name" in schemes:
                kept.append(person)
                for name in () if "orcid" in schemes else person.names:
                    without_orcid[name].append(person)
            else:
                by_orcid.append(person)
        taken: People = []
        for person in by_orcid:
            equal = without_orcid[spelling(person.name)]
            best = person.best_match(
                (namesake for namesake in equal if namesake not in taken), RARE_COAUTHOR
            )
            if best and not self._identifiers_only:
                best.absorb(person, rules.NAME_AND_COAUTHORS)
                taken.append(best)
            else:
                kept.append(person)
                self._doubt(person, equal)
        return kept

    def _name(self, at: int) -> Name:
        return signatures(self._mentions[at])[0].name

    def _by_name(self, known: People, spellings: list[list[int]]) -> None:
        """Assigns the signatures of one block, spelling by spelling, and adds new people to
        `known`.
        """
        names = [self._name(members[0]) for members in spellings] + [
            person.name for person in known
        ]
        is_crowded = len({given_words(name)[:1] for name in names}) >= CROWDED
        # Fuller spellings go first, so that initials only ever join people, and never bridge two.
        spellings.sort(key=lambda members: fullness(self._name(members[0]))[:2], reverse=True)
        for members in spellings:
            self._assign(members, known, is_crowded)

    def _assign(self, members: list[int], known: People, is_crowded: bool) -> None:
        """Gives the signatures of one spelling to known people, to new ones, or to neither."""
        name = self._name(members[0])
        is_short, is_common = is_abbreviated(name), name_words(name)[-1] in COMMON_FAMILIES
        spelled, first = spelling(name), name_words(name)[0]
        equal = [person for person in known if spelled in person.names]
        # The cheap test goes first: thousands of people could be "Y. Wang".
        near = [
            p for p in known if p.first_word.startswith(first) or first.startswith(p.first_word)
        ]
        fitting = equal + [p for p in near if spelled not in p.names and p.fits(name)]
        is_plain = is_crowded and len("".join(given_words(name))) <= ONE_SYLLABLE
        has_namesakes = is_common and (is_short or is_plain)
        if self._identifiers_only:
            fitting, has_namesakes = equal, False
        if not fitting and not has_namesakes:
            self._add_people(self._as_one_person(members), known, [])
            return
        unassigned = sorted(self._by_coauthors(members), key=lambda part: -len(part.members))
        chosen: People = []
        # The sure matches go first, since they add to the evidence for the others.
        for enough in (RARE_COAUTHOR, COMMON_COAUTHOR + VENUE if is_common else VENUE):
            for part in unassigned.copy():
                if best := part.best_match(fitting, enough):
                    best.absorb(part, rules.FITTING_WITH_CLUES)
                    chosen += [best] if best not in chosen else []
                    unassigned.remove(part)
        # What holds for some signatures of a rare name holds for the rest.
        bearers = equal or chosen
        if is_short:
            bearers = chosen if len(fitting) == 1 else []
        if len(bearers) == 1 and not has_namesakes:
            for part in [part for part in unassigned if bearers[0].shares_no_paper_with(part)]:
                bearers[0].absorb(part, rules.SAME_NAME)
                unassigned.remove(part)
        rest = sorted(at for part in unassigned for at in part.members)
        if rest and len(fitting if is_short else equal) > 1:
            self._ambiguous[PersonCluster(Cluster(rest), self._mentions)] = fitting
        elif rest:
            people = _joined_on_any_clue(unassigned) if has_namesakes else self._as_one_person(rest)
            self._add_people(people, known, fitting)

    def _as_one_person(self, members: list[int]) -> People:
        """Makes one person of the members, or more if a common name stands twice on one paper."""
        if name_words(self._name(members[0]))[-1] not in SHARED_FAMILIES:
            return [PersonCluster(Cluster(members), self._mentions)]
        seen: Counter[object] = Counter()
        layers: dict[int, list[int]] = defaultdict(list)
        for at in members:
            m = self._mentions[at]
            paper = (m.publication_path, m.is_author) if isinstance(m, PersonMention) else at
            layers[seen[paper]].append(at)
            seen[paper] += 1
        return [PersonCluster(Cluster(layer), self._mentions) for layer in layers.values()]

    def _by_coauthors(self, members: list[int]) -> People:
        """Splits the signatures of one spelling into groups that rare co-authors connect."""
        if len(members) == 1:
            return [PersonCluster(Cluster(members), self._mentions)]
        mentions = [m for at in members if isinstance(m := self._mentions[at], PersonMention)]
        clues = [
            [clue for clue, weight in clues_in([m]) if weight == RARE_COAUTHOR] for m in mentions
        ]
        return [
            person
            for group in connected(clues)
            for person in self._as_one_person([members[i] for i in group])
        ]

    def _add_people(self, people: People, known: People, similar: People) -> None:
        """Adds new people, each with doubts about the largest of them and the `similar` ones."""
        largest = sorted(people, key=lambda person: -len(person.members))
        for at, person in enumerate(largest):
            self._people.append(person)
            self._doubt(person, [*largest[: min(at, 1)], *similar])
        known += people

    def _doubt(self, person: PersonCluster, others: People) -> None:
        """Notes fitting names as slight doubts. Weighing them later may find them likelier."""
        for other in others[:MAX_DOUBTS]:
            chance = SLIGHT_DOUBT / len(others)
            self.doubts.add(person.members[0], other.members[0], rules.FITTING.sentence, chance)


def _joined_on_any_clue(parts: People) -> People:
    """Joins each part to the larger one that even weak evidence points to, if there is one."""
    kept: People = []
    for part in parts:
        if best := part.best_match(kept, VENUE):
            best.absorb(part, rules.SAME_NAME)
        else:
            kept.append(part)
    return kept
