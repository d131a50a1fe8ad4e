"""Clusters signatures into people: by identifier, then by name with co-authors and venues."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kg.clean.names import name_block, name_words
from kg.clean.spellings import (
    COMMON_FAMILIES,
    blocks,
    fullness,
    given_words,
    is_abbreviated,
    spelling,
)
from kg.model import Name, PersonMention, Reason
from kg.resolve.clusters import Cluster, connected
from kg.resolve.people import rules
from kg.resolve.people.compare import COMMON_COAUTHOR, RARE_COAUTHOR, VENUE, PersonCluster, clues_in
from kg.resolve.people.mentions import AnyMention, signatures

# With this many given names beside one initial and family name, even full names have namesakes.
CROWDED = 20
MAX_DOUBTS = 10
People = list[PersonCluster]


class Matcher:
    """`cluster` also notes the `ambiguous` members, and `doubts` between members."""

    def __init__(self, mentions: Sequence[AnyMention], identifiers_only: bool) -> None:
        self.ambiguous: set[int] = set()
        self.doubts: list[tuple[int, int]] = []
        self._clusters: list[Cluster] = []
        self._mentions, self._identifiers_only = mentions, identifiers_only

    def cluster(self) -> list[Cluster]:
        if len(self._mentions) == 1:
            return [Cluster([0])]
        known: dict[str, People] = defaultdict(list)
        unknown: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        identified = self._by_identifier()
        settled = {at for person in identified for at in person.members}
        for at in (at for at in range(len(self._mentions)) if at not in settled):
            unknown[name_block(name := self._name(at))][spelling(name)].append(at)
        for person in identified:
            self._clusters.append(person.cluster)
            for block in {block for name in person.names.values() for block in blocks(name)}:
                known[block].append(person)
        for block in sorted(unknown, key=lambda block: (-len(block), block)):
            before = len(known[block])
            self._by_name(known[block], list(unknown[block].values()))
            for person in known[block][before:]:
                for shorter in blocks(person.name)[1:]:
                    known[shorter].append(person)
        return self._clusters

    def _by_identifier(self) -> People:
        firsts = (signatures(mention)[0] for mention in self._mentions)
        clusters = [Cluster([at]) for at, s in enumerate(firsts) if s.pid or s.orcid or s.dblp_name]
        for field in rules.BY_IDENTIFIER:
            sharing = connected([self._values(cluster, field) for cluster in clusters])
            clusters = [c for its in sharing for c in self._join([clusters[p] for p in its], field)]
        return self._join_across_schemes(clusters)

    def _join(self, clusters: list[Cluster], field: str) -> list[Cluster]:
        """Joins clusters that share an identifier, unless a stronger one tells them apart."""
        stronger = list(rules.BY_IDENTIFIER)[: list(rules.BY_IDENTIFIER).index(field)]
        having = [[c for c in clusters if self._values(c, each)] for each in stronger]
        if len(clusters) == 1 or all(len(each) < 2 for each in having):
            return [self._union(clusters, field)]
        kept = [c for c in clusters if any(self._values(c, each) for each in stronger)]
        free = [cluster for cluster in clusters if not self._values(cluster, "pid")]
        return [*kept, self._union(free, field)] if field == "orcid" and free else kept

    def _values(self, cluster: Cluster, field: str) -> set[str]:
        signed = (s for at in cluster.members for s in signatures(self._mentions[at]))
        return {getattr(signature, field) for signature in signed} - {""}

    def _union(self, clusters: list[Cluster], field: str) -> Cluster:
        names = [str(self._name(cluster.members[0])) for cluster in clusters]
        merges = [merge for cluster in clusters for merge in cluster.merges]
        why = rules.BY_IDENTIFIER[field].sentence
        merges += [Reason(names[0], name, why) for name in dict.fromkeys(names[1:])]
        return Cluster([at for cluster in clusters for at in cluster.members], merges)

    def _join_across_schemes(self, clusters: list[Cluster]) -> People:
        """Joins a person known to dblp alone with one known by ORCID alone, given evidence."""
        kept, by_orcid = [], []
        without_orcid: dict[str, People] = defaultdict(list)
        for cluster in clusters:
            person = PersonCluster(cluster, self._mentions)
            if self._values(cluster, "pid") or self._values(cluster, "dblp_name"):
                kept.append(person)
                for name in () if self._values(cluster, "orcid") else person.names:
                    without_orcid[name].append(person)
            else:
                by_orcid.append(person)
        taken: People = []
        for person in by_orcid:
            equal = without_orcid[spelling(person.name)]
            best = person.best_match((each for each in equal if each not in taken), RARE_COAUTHOR)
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
        names = [self._name(members[0]) for members in spellings] + [each.name for each in known]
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
        has_namesakes = is_common and (is_crowded or is_short)
        if self._identifiers_only:
            fitting, has_namesakes = equal, False
        if not fitting and not has_namesakes:
            self._add_people(self._as_one_person(members), known, [])
            return
        left = sorted(self._by_coauthors(members), key=lambda part: -len(part.members))
        chosen: People = []
        # The sure matches go first, since they add to the evidence for the others.
        for enough in (RARE_COAUTHOR, COMMON_COAUTHOR + VENUE if is_common else VENUE):
            for part in left.copy():
                if best := part.best_match(fitting, enough):
                    best.absorb(part, rules.FITTING_NAME)
                    chosen += [best] if best not in chosen else []
                    left.remove(part)
        # What holds for some signatures of a rare name holds for the rest.
        only = (equal or chosen) if not is_short else chosen if len(fitting) == 1 else []
        if len(only) == 1 and not has_namesakes:
            for part in [part for part in left if only[0].shares_no_paper_with(part)]:
                only[0].absorb(part, rules.SAME_NAME)
                left.remove(part)
        rest = sorted(at for part in left for at in part.members)
        if rest and len(fitting if is_short else equal) > 1:
            self._clusters.append(Cluster(rest))
            self.ambiguous.update(rest)
            self.doubts += [(rest[0], person.members[0]) for person in fitting]
        elif rest:
            people = _joined_on_any_clue(left) if has_namesakes else self._as_one_person(rest)
            self._add_people(people, known, fitting)

    def _as_one_person(self, members: list[int]) -> People:
        """Makes one person of the members, or more if the name stands twice on one paper."""
        seen: Counter[object] = Counter()
        layers: dict[int, list[int]] = defaultdict(list)
        for at in members:
            m = self._mentions[at]
            paper = (m.publication_path, m.is_author) if isinstance(m, PersonMention) else at
            layers[seen[paper]].append(at)
            seen[paper] += 1
        return [PersonCluster(Cluster(layer), self._mentions) for layer in layers.values()]

    def _by_coauthors(self, members: list[int]) -> People:
        """Parts the signatures of one spelling into those that rare co-authors connect."""
        if len(members) == 1:
            return [PersonCluster(Cluster(members), self._mentions)]
        mentions = [m for at in members if isinstance(m := self._mentions[at], PersonMention)]
        clues = [[c for c, weight in clues_in([m]) if weight == RARE_COAUTHOR] for m in mentions]
        return [
            p for its in connected(clues) for p in self._as_one_person([members[i] for i in its])
        ]

    def _add_people(self, people: People, known: People, similar: People) -> None:
        largest = sorted(people, key=lambda person: -len(person.members))
        for at, person in enumerate(largest):
            self._clusters.append(person.cluster)
            self._doubt(person, [*largest[: min(at, 1)], *similar])
        known += people

    def _doubt(self, person: PersonCluster, others: People) -> None:
        self.doubts += [(person.members[0], other.members[0]) for other in others[:MAX_DOUBTS]]


def _joined_on_any_clue(parts: People) -> People:
    """Joins each part to the larger one that even weak evidence points to, if there is one."""
    kept: People = []
    for part in parts:
        if best := part.best_match(kept, VENUE):
            best.absorb(part, rules.SAME_NAME)
        else:
            kept.append(part)
    return kept
