"""The keys by which mentions know their venues, in sets that each name one venue."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from kg.clean.journal_titles import section_of
from kg.clean.venue_names import acronym_key, parse_venue
from kg.model import Reason, VenueMention
from kg.resolve.clusters import DisjointSets
from kg.resolve.rules import Rule, Strength
from kg.resolve.venues.mentions import Series, identity_keys, own_names, series_of

DOMINANT = 0.8  # A name that fits several venues means the one with this share of their papers.
CONTRADICTED_LIKELIHOOD = 0.2  # That two names are one venue's, if their sets contradict.


class KeySets:
    """Disjoint sets of venue keys (dblp streams, ISSNs and names), one set for each venue.

    Two dblp streams are never joined, and a weak rule never joins sets whose names contradict each
    other.
    """

    def __init__(self, uses: Mapping[VenueMention, int], dated: Mapping[VenueMention, int]) -> None:
        self.uses = uses
        self.keys = sorted({key for mention in uses for key in identity_keys(mention)})
        self.merges: list[Reason] = []
        self.doubts: list[Reason] = []
        self.series: dict[str, Series] = {}
        self.names: dict[str, set[str]] = defaultdict(set)  # As they were written.
        self.acronyms: dict[str, set[str]] = defaultdict(set)  # Those that the names marked.
        self._number = {key: at for at, key in enumerate(self.keys)}
        self._sets = DisjointSets(len(self.keys))
        self._papers: Counter[int] = Counter()
        for mention, count in uses.items():
            self._papers[self._number[identity_keys(mention)[0]]] += count
            for name in own_names(mention):
                series = series_of(name, mention.kind)
                self.series[series.key] = series
                self.names[series.key].add(name)
                self.acronyms[series.key] |= {acronym_key(parse_venue(name).acronym)} - {""}
        self.series = dict(sorted(self.series.items()))
        self._members = {at: [key] for key, at in self._number.items()}  # By the set's number.
        self._first_years: dict[str, Counter[int]] = defaultdict(Counter)
        for mention, count in dated.items():
            if mention.first_year:
                self._first_years[identity_keys(mention)[0]][mention.first_year] += count

    def volumes_agree(self, one: str, other: str) -> bool:
        """Tells whether two venues count their volumes from the same year.

        One volume may be mistyped, so most papers of one venue must agree with some of the other.
        """
        years = [
            sum((self._first_years[k] for k in self._members[self.find(key)]), Counter[int]())
            for key in (one, other)
        ]
        shares = sorted(_share_near(*pair) for pair in (years, years[::-1]))
        return shares[0] >= 1 / 4 and shares[1] > 1 / 2

    def contradict(self, one: str, other: str) -> bool:
        """Tells whether two journals have different societies, places, years or sections."""
        written = (
            [n for k in self._members[self.find(key)] for n in self.names.get(k, ())]
            for key in (one, other)
        )
        sections = [set(filter(None, map(section_of, names))) for names in written]
        if all(sections) and sections[0] != sections[1]:
            return True
        named = (
            [self.series.get(k) for k in self._members[self.find(key)]] for key in (one, other)
        )
        a, b = (
            [series.qualifier for series in series_list if series and series.qualifier]
            for series_list in named
        )
        return any(_differ(x, y) for x in a for y in b)

    def find(self, key: str) -> int:
        """Gives the number of the set that holds a key."""
        return self._sets.find(self._number[key])

    def papers(self, key: str) -> int:
        """Counts the publications of the venue that a key belongs to."""
        return self._papers[self.find(key)]

    # "dblp:" sorts first and "issn:" next, so a set that has such a key is named by it.
    def has_stream(self, key: str) -> bool:
        return self.keys[self.find(key)].startswith("dblp:")

    def is_identified(self, key: str) -> bool:
        """Tells whether a key's venue has a dblp stream or an ISSN."""
        return not self.keys[self.find(key)].startswith("name:")

    def join(self, one: str, other: str, rule: Rule) -> None:
        """Joins two keys' sets, unless both have streams or a weak rule meets a contradiction."""
        roots = self.find(one), self.find(other)
        if roots[0] == roots[1] or (self.has_stream(one) and self.has_stream(other)):
            return
        if rule.strength is Strength.WEAK and self.contradict(one, other):
            self.doubt(one, other, rule, CONTRADICTED_LIKELIHOOD)
            return
        self._papers[joined := self._sets.join(*roots)] = sum(self._papers[at] for at in roots)
        self._members[joined] = [key for root in roots for key in self._members.pop(root)]
        self.merges.append(Reason(one, other, rule.sentence))

    def doubt(self, one: str, other: str, rule: Rule, likelihood: float) -> None:
        """Notes that two keys may name one venue, unless dblp has them as two streams."""
        if not (self.has_stream(one) and self.has_stream(other)):
            self.doubts.append(Reason(one, other, rule.sentence, likelihood))

    def join_if_clear(self, key: str, options: Collection[str], rule: Rule) -> None:
        """Joins a key to its options if those are one venue, or nearly so. Else it is a doubt."""
        venues = {self.find(option): option for option in sorted(options, reverse=True)}
        if self.find(key) in venues:
            return
        total = sum(map(self.papers, venues.values())) or 1
        shares = {option: self.papers(option) / total for option in sorted(venues.values())}
        meant = [o for o, share in shares.items() if share >= DOMINANT or len(shares) == 1]
        if meant:
            self.join(key, meant[0], rule)
        for option, share in () if meant else shares.items():
            self.doubt(key, option, rule, 0.3 + 0.6 * share)


def _share_near(years: Counter[int], others: Counter[int]) -> float:
    """Gives the share of the counted years that lie within a year of one of the others."""
    near = (count for year, count in years.items() if others.keys() & {year - 1, year, year + 1})
    return sum(near) / (years.total() or 1)


def _differ(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Tells whether two qualifiers of a title, such as places or years, contradict each other.

    Years are compared with years, and words by their starts, since "Lond" is "London".
    """
    years = [{word for word in qualifier if word.isdigit()} for qualifier in (one, other)]
    starts = [{word[:3] for word in qualifier if not word.isdigit()} for qualifier in (one, other)]
    return any(not (a <= b or b <= a) for a, b in (years, starts))
