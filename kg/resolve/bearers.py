"""Finds who bears each name: by identifier, then by name with co-authors and venues as evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import fsum

from msgspec.structs import replace

from kg.clean.names import name_block, name_words
from kg.clean.spellings import (
    COMMON_FAMILIES,
    blocks,
    could_be_same,
    fullness,
    given_words,
    is_abbreviated,
    spelling,
)
from kg.model import Name, PersonMention, Profile, Reason, Signature
from kg.resolve.decisions import Group
from kg.resolve.groups import connected

Sighting = PersonMention | Profile
Clue = tuple[object, int]
# With this many given names beside one initial and family name, even full names have namesakes.
CROWDED = 20
STRONG, WEAK, VENUE = 4, 2, 1
MAX_DOUBTS = 10
IDENTIFIERS = {"pid": "same pid", "orcid": "same ORCID", "dblp_name": "same dblp name"}


def signatures(sighting: Sighting) -> Sequence[Signature]:
    if isinstance(sighting, PersonMention):
        return (sighting.signature,)
    return [replace(name, orcid=sighting.orcid) for name in sighting.names]


def _clues(appearances: Iterable[PersonMention]) -> list[Clue]:
    """What they may share with another appearance of the same person, and how much that proves."""
    found: list[Clue] = []
    for appearance in appearances:
        if appearance.venue_checksum:
            found.append((appearance.venue_checksum, VENUE))
        for coauthor in appearance.coauthors:
            found += _coauthor_clues(coauthor)
    return found


@lru_cache(maxsize=1 << 17)
def _coauthor_clues(coauthor: str) -> tuple[Clue, ...]:
    family, _, given = coauthor.partition(" ")
    initialled = f"{family} {given[:1]}"
    if family not in COMMON_FAMILIES:
        return ((initialled, STRONG),)
    return ((initialled, WEAK), (coauthor, STRONG))[: 1 + (len(given) > 1)]


class Bearer:
    """One person as far as is known, or a circle of signatures that belong together."""

    def __init__(self, group: Group, sightings: Sequence[Sighting]) -> None:
        members = group.members
        found = [signature for at in members for signature in signatures(sightings[at])]
        seen = [each for at in members if isinstance(each := sightings[at], PersonMention)]
        self.group = group
        self.names = {spelling(signature.name): signature.name for signature in found}
        self.name = max(self.names.values(), key=fullness)
        self.first_word = name_words(self.name)[0]
        self.is_identified = any(s.pid or s.orcid or s.dblp_name for s in found)
        self.places = {(each.publication_path, each.is_author) for each in seen}
        self._seen = seen
        self._clues: Counter[Clue] | None = None

    @property
    def clues(self) -> Counter[Clue]:
        if self._clues is None:
            self._clues = Counter(_clues(self._seen))
        return self._clues

    def evidence(self, other: "Bearer") -> float:
        """A clue that the other has again and again counts for up to twice as much."""
        shared = self.clues.keys() & other.clues.keys()
        return fsum(clue[1] * (2 - 1 / other.clues[clue]) for clue in shared)

    def could_bear(self, name: Name) -> bool:
        """It must fit each spelling, or "Y. X. Wang" would gather every Yan, Yi and Yu."""
        if self.is_identified:  # Its spellings are known to be one person's, even if they clash.
            return could_be_same(self.name, name)
        return all(could_be_same(own, name) for own in self.names.values())

    def admits(self, other: "Bearer") -> bool:
        """Nobody signs a paper twice."""
        return self.places.isdisjoint(other.places)

    def absorb(self, other: "Bearer", rule: str) -> None:
        self.group.members += other.group.members
        if other.names.keys() - self.names.keys() or self.is_identified:
            self.group.merges.append(Reason(str(self.name), str(other.name), rule))
        self.names = other.names | self.names
        self.name = max(self.name, other.name, key=fullness)
        self.first_word = name_words(self.name)[0]
        self.places |= other.places
        self._seen += other._seen
        if self._clues is not None:
            self._clues.update(other.clues)


class Bearers:
    """Finds `groups`, the first members of the `ambiguous` ones, and `doubts` between members."""

    def __init__(self, sightings: Sequence[Sighting], identifiers_only: bool) -> None:
        self.groups: list[Group] = []
        self.ambiguous: set[int] = set()
        self.doubts: list[tuple[int, int]] = []
        self._sightings = sightings
        self._identifiers_only = identifiers_only
        if len(sightings) == 1:
            self.groups.append(Group([0]))
            return
        known: dict[str, list[Bearer]] = defaultdict(list)
        unknown: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        identified = self._by_identifier()
        settled = {at for bearer in identified for at in bearer.group.members}
        for at in (at for at in range(len(sightings)) if at not in settled):
            unknown[name_block(name := self._name(at))][spelling(name)].append(at)
        for bearer in identified:
            self.groups.append(bearer.group)
            for block in {block for name in bearer.names.values() for block in blocks(name)}:
                known[block].append(bearer)
        for block in sorted(unknown, key=lambda block: (-len(block), block)):
            before = len(known[block])
            self._by_name(known[block], list(unknown[block].values()))
            for bearer in known[block][before:]:
                for shorter in blocks(bearer.name)[1:]:
                    known[shorter].append(bearer)

    def _by_identifier(self) -> list[Bearer]:
        firsts = (signatures(sighting)[0] for sighting in self._sightings)
        groups = [Group([at]) for at, s in enumerate(firsts) if s.pid or s.orcid or s.dblp_name]
        for field in IDENTIFIERS:
            sharing = connected([self._values(group, field) for group in groups])
            groups = [g for found in sharing for g in self._join([groups[p] for p in found], field)]
        return self._join_across_schemes(groups)

    def _join(self, groups: list[Group], field: str) -> list[Group]:
        """An ORCID joins no two pids, and a name no two of either: it is then just a name."""
        stronger = list(IDENTIFIERS)[: list(IDENTIFIERS).index(field)]
        held = [[group for group in groups if self._values(group, each)] for each in stronger]
        if len(groups) == 1 or all(len(bearing) < 2 for bearing in held):
            return [self._union(groups, IDENTIFIERS[field])]
        kept = [group for group in groups if any(self._values(group, f) for f in stronger)]
        free = [group for group in groups if not self._values(group, "pid")]
        return [*kept, self._union(free, IDENTIFIERS[field])] if field == "orcid" and free else kept

    def _values(self, group: Group, field: str) -> set[str]:
        found = (s for at in group.members for s in signatures(self._sightings[at]))
        return {getattr(signature, field) for signature in found} - {""}

    def _union(self, groups: list[Group], rule: str) -> Group:
        names = [str(self._name(group.members[0])) for group in groups]
        merges = [merge for group in groups for merge in group.merges]
        merges += [Reason(names[0], name, rule) for name in dict.fromkeys(names[1:])]
        return Group([at for group in groups for at in group.members], merges)

    def _join_across_schemes(self, groups: list[Group]) -> list[Bearer]:
        """One known to dblp alone and one known by ORCID alone may be the same person."""
        kept, by_orcid = [], []
        without_orcid: dict[str, list[Bearer]] = defaultdict(list)
        for group in groups:
            bearer = Bearer(group, self._sightings)
            if self._values(group, "pid") or self._values(group, "dblp_name"):
                kept.append(bearer)
                for name in () if self._values(group, "orcid") else bearer.names:
                    without_orcid[name].append(bearer)
            else:
                by_orcid.append(bearer)
        taken: list[Bearer] = []
        for bearer in by_orcid:
            equal = without_orcid[spelling(bearer.name)]
            best = _best(bearer, [b for b in equal if b not in taken and b.admits(bearer)], STRONG)
            if best and not self._identifiers_only:
                best.absorb(bearer, "same name and co-authors")
                taken.append(best)
            else:
                kept.append(bearer)
                self._doubt(bearer, equal)
        return kept

    def _name(self, at: int) -> Name:
        return signatures(self._sightings[at])[0].name

    def _by_name(self, known: list[Bearer], spellings: list[list[int]]) -> None:
        """Fuller spellings first, so that initials only ever join people, and never bridge two."""
        names = [self._name(members[0]) for members in spellings] + [b.name for b in known]
        is_crowded = len({given_words(name)[:1] for name in names}) >= CROWDED
        for members in sorted(
            spellings, key=lambda m: fullness(self._name(m[0]))[:2], reverse=True
        ):
            self._place(members, known, is_crowded)

    def _place(self, members: list[int], known: list[Bearer], is_crowded: bool) -> None:
        name = self._name(members[0])
        is_short, is_common = is_abbreviated(name), name_words(name)[-1] in COMMON_FAMILIES
        spelled, first = spelling(name), name_words(name)[0]
        equal = [bearer for bearer in known if spelled in bearer.names]
        # The cheap test first: "Y. Wang" has thousands of bearers.
        near = [
            b for b in known if b.first_word.startswith(first) or first.startswith(b.first_word)
        ]
        fitting = equal + [b for b in near if spelled not in b.names and b.could_bear(name)]
        has_namesakes = (is_crowded and is_common) or (is_short and is_common)
        if self._identifiers_only:
            fitting, has_namesakes = equal, False
        if not fitting and not has_namesakes:
            self._found(self._whole(members), known, [])
            return
        left = sorted(self._circles(members), key=lambda circle: -len(circle.group.members))
        chosen: list[Bearer] = []
        for enough in (
            STRONG,
            WEAK + VENUE if is_common else VENUE,
        ):  # The sure ones add to the evidence.
            for circle in left.copy():
                if best := _best(circle, [b for b in fitting if b.admits(circle)], enough):
                    best.absorb(circle, "a fitting name with shared co-authors or venues")
                    chosen += [best] if best not in chosen else []
                    left.remove(circle)
        # What holds for some signatures of a rare name holds for the rest.
        only = (
            equal if equal and not is_short else chosen if len(fitting) == 1 or not is_short else []
        )
        if len(only) == 1 and not has_namesakes:
            for circle in [circle for circle in left if only[0].admits(circle)]:
                only[0].absorb(circle, "same name")
                left.remove(circle)
        rest = sorted(at for circle in left for at in circle.group.members)
        if rest and len(fitting if is_short else equal) > 1:
            self.groups.append(Group(rest))
            self.ambiguous.update(rest)
            self.doubts += [(rest[0], bearer.group.members[0]) for bearer in fitting]
        elif rest:
            self._found(_gathered(left) if has_namesakes else self._whole(rest), known, fitting)

    def _whole(self, members: list[int]) -> list[Bearer]:
        """One person, but for a name that stands twice on one paper."""
        seen: dict[object, int] = defaultdict(int)
        layers: dict[int, list[int]] = defaultdict(list)
        for at in members:
            each = self._sightings[at]
            place = (
                (each.publication_path, each.is_author) if isinstance(each, PersonMention) else at
            )
            layers[seen[place]].append(at)
            seen[place] += 1
        return [Bearer(Group(layer), self._sightings) for layer in layers.values()]

    def _circles(self, members: list[int]) -> list[Bearer]:
        """The signatures of one spelling, grouped by shared co-authors."""
        if len(members) == 1:
            return [Bearer(Group(members), self._sightings)]
        seen = [each for at in members if isinstance(each := self._sightings[at], PersonMention)]
        clues = [[clue for clue, weight in _clues([each]) if weight == STRONG] for each in seen]
        return [b for places in connected(clues) for b in self._whole([members[p] for p in places])]

    def _found(self, bearers: list[Bearer], known: list[Bearer], similar: list[Bearer]) -> None:
        largest = sorted(bearers, key=lambda bearer: -len(bearer.group.members))
        for at, bearer in enumerate(largest):
            self.groups.append(bearer.group)
            self._doubt(bearer, [*largest[: min(at, 1)], *similar])
        known += bearers

    def _doubt(self, bearer: Bearer, others: list[Bearer]) -> None:
        self.doubts += [(bearer.group.members[0], o.group.members[0]) for o in others[:MAX_DOUBTS]]


def _gathered(circles: list[Bearer]) -> list[Bearer]:
    """Each circle joins the larger one that weaker evidence points to, if there is one."""
    kept: list[Bearer] = []
    for circle in circles:
        if best := _best(circle, [other for other in kept if other.admits(circle)], VENUE):
            best.absorb(circle, "same name")
        else:
            kept.append(circle)
    return kept


def _best(circle: Bearer, candidates: list[Bearer], enough: int) -> Bearer | None:
    """The candidate with the most evidence, if that is enough and no other has as much."""
    scores = [circle.evidence(candidate) for candidate in candidates]
    top = max(scores, default=0)
    return candidates[scores.index(top)] if top >= enough and scores.count(top) == 1 else None
