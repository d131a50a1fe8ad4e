"""Compares two records, field by field."""

from collections.abc import Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from kg.clean.text import text_key
from kg.clean.venues import venues_agree
from kg.resolve.publications.features import MatchFeatures

SIMILAR = 0.9
ALIKE = 0.8
RELATED = 0.6
MOST = 0.5


def differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other


def _share_among(few: MatchFeatures, many: MatchFeatures) -> float:
    families = few.families[:20]
    shared = [f for f in families if f in many.name_parts or has_near_match(f, many.families)]
    return len(shared) / len(families)


def has_near_match(word: str, others: Sequence[str]) -> bool:
    """Tells whether one of `others` is `word`, allowing a typo."""
    return process.extractOne(word, others, scorer=fuzz.ratio, score_cutoff=80) is not None


class Pair:
    """Two records, with each comparison made when a rule first asks for it."""

    def __init__(self, a: MatchFeatures, b: MatchFeatures) -> None:
        self.a, self.b = a, b

    @cached_property
    def shared(self) -> set[str]:
        """Gives the schemes in which they share an identifier."""
        common = set(self.a.work.identifiers).intersection(self.b.work.identifiers)
        return {identifier.partition(":")[0] for identifier in common}

    @cached_property
    def title(self) -> float:
        """Rates the titles from 0 to 1. One that only lacks the other's subtitle is similar."""
        short, long = sorted((self.a.title, self.b.title), key=len)
        if not short or short == long:
            return 1.0 if short else 0.0
        for one, other in ((self.a, self.b), (self.b, self.a)):
            if any(text_key(title) == other.title for title, _ in one.work.other_titles):
                return 1.0
        likeness = fuzz.ratio(short, long) / 100
        is_cut = len(short) >= 12 and (long.startswith(short) or long.endswith(short))
        is_cut = is_cut or (len(short) >= 25 and fuzz.partial_ratio(short, long) >= 95)
        return max(likeness, SIMILAR) if is_cut else likeness

    @cached_property
    def authors(self) -> float | None:
        """Gives the larger share of one list of authors that is in the other, if both have one."""
        if not (self.a.families and self.b.families):
            return None
        return max(_share_among(self.a, self.b), _share_among(self.b, self.a))

    @cached_property
    def venue(self) -> bool | None:
        one, other = self.a.work, self.b.work
        if one.stream == other.stream != "" or set(one.issns) & set(other.issns):
            return True
        if not (one.venue and other.venue):
            return None
        names = (other.venue, *other.venue_aliases)
        return any(venues_agree(x, y) for x in (one.venue, *one.venue_aliases) for y in names)

    @property
    def years_apart(self) -> int:
        one, other = self.a.work.year, self.b.work.year
        return abs(one - other) if one and other else 0

    @property
    def same_year(self) -> bool:
        return self.a.work.year == self.b.work.year is not None

    @property
    def same_volume(self) -> bool:
        return self.a.volume == self.b.volume != ""

    @property
    def same_page(self) -> bool:
        return self.a.first_page == self.b.first_page != ""

    @property
    def same_place(self) -> bool:
        return self.same_volume and self.same_page and not differ(self.a.issue, self.b.issue)

    @property
    def same_authors(self) -> bool:
        return (self.authors or 0) > MOST

    @property
    def closeness(self) -> float:
        """Scores the pair, to order those that one rule accepts."""
        venue = {True: 2, None: 0, False: -1}[self.venue]
        fields = [self.same_year, self.same_volume, self.same_page].count(True)
        a, b = self.a, self.b
        details = [len(a.people) == len(b.people), a.whole_title == b.whole_title].count(True)
        return venue + fields + 5 * self.title + (self.authors or 0) + details / 4
