"""Compares two records, field by field. Each comparison ends in a finding, or in none."""

from functools import cached_property

from rapidfuzz import fuzz, process

from kg.clean.text import text_key
from kg.clean.venue_names import VenueName, parse_venue
from kg.clean.venues import venues_agree
from kg.model import Kind
from kg.resolve.publications import titles
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.findings import Finding as F

OUTVOTED = -0.5  # The weight of the only field that differs.
ALIKE, RELATED = 0.8, 0.6  # The least `titles.likeness` of titles that are called so.
DISTINCTIVE = 25  # A title with fewer letters counts as short.
MAX_AUTHORS_COMPARED = 20
MIN_FAMILY_SIMILARITY = 75  # Out of 100, for two spellings of one family name.
PAPERS = {Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION}
LONG_FORMS = {Kind.BOOK, Kind.PROCEEDINGS, Kind.PHD_THESIS, Kind.MASTERS_THESIS, Kind.REPORT}
EQUAL_TITLES = (F.SAME_TITLE, F.SAME_SHORT_TITLE, F.NOTE_MORE, F.TYPO_IN_TITLE)
EQUAL_AUTHORS = (F.SAME_AUTHORS, F.SAME_AUTHOR, F.CUT_AUTHORS, F.AUTHOR_MORE, F.MOST_AUTHORS)
Findings = tuple[F | None, ...]


def differ(one: object, other: object) -> bool:
    """Tells whether both values are known and unequal. A missing value contradicts nothing."""
    return bool(one and other) and one != other


class Pair:
    """Two records, with each comparison made when it is first asked for."""

    def __init__(self, a: MatchFeatures, b: MatchFeatures) -> None:
        self.a, self.b = a, b

    @cached_property
    def findings(self) -> Findings:
        return self.title, self.authors, self.year, self.venue, self.kind, *self._place

    @cached_property
    def weights(self) -> list[float | None]:
        """Gives the weight of each finding, with a milder one for a field that is outvoted."""
        outvoted = self.outvoted
        return [
            finding and (max(finding.weight, OUTVOTED) if finding is outvoted else finding.weight)
            for finding in self.findings
        ]

    @property
    def _place(self) -> Findings:
        return self.volume, self.issue, self.pages

    @cached_property
    def outvoted(self) -> F | None:
        """Gives the finding of the only field that differs, if enough others agree.

        That finding counts for less, since any one column of an export may be garbage.
        """
        if self.title not in (*EQUAL_TITLES, F.CUT_TITLE) or self.authors not in EQUAL_AUTHORS:
            return None
        compared = [finding for finding in (self.year, self.venue, *self._place) if finding]
        differing = [finding for finding in compared if finding.weight < 0]
        if len(differing) != 1:
            return None
        agreeing_needed = 3 if differing[0] is F.OTHER_PAGES else 2
        if len(compared) - 1 < agreeing_needed:
            return None
        # A meeting's abstract has a single page, and may be in a supplement to its paper's volume.
        is_abstract = not self.issue and bool(self.a.last_page) != bool(self.b.last_page)
        return None if differing[0] is F.OTHER_PAGES and is_abstract else differing[0]

    @property
    def is_namesake(self) -> bool:
        """Tells whether the title, the authors, the kind and about the year are the same."""
        is_named_alike = self.title in EQUAL_TITLES and self.authors in EQUAL_AUTHORS
        return is_named_alike and self.year is not F.OTHER_YEAR and not self.kind

    @cached_property
    def shared(self) -> set[str]:
        """Gives the schemes in which they share an identifier."""
        common = set(self.a.work.identifiers).intersection(self.b.work.identifiers)
        return {identifier.partition(":")[0] for identifier in common}

    @cached_property
    def title(self) -> F | None:
        one, other = self.a.title, self.b.title
        if not (one.key and other.key):
            return None
        if not (one.key == other.key or self._is_translated()):
            return self._other_title(one, other)
        if self.recurs:
            return F.GENERIC_TITLE if one.is_generic else F.RECURRING_TITLE
        if one.whole != other.whole and one.key == other.key:
            has_other_note = titles.extra_words(one, other)[0]
            return F.OTHER_NOTE if has_other_note else F.NOTE_MORE
        return F.SAME_TITLE if len(one.key) >= DISTINCTIVE else F.SAME_SHORT_TITLE

    def _is_translated(self) -> bool:
        """Tells whether one record's title is among the other's titles in other languages."""
        both = (self.a, self.b), (self.b, self.a)
        return any(text_key(t) == y.title.key for x, y in both for t, _ in x.work.other_titles)

    def _other_title(self, one: titles.Title, other: titles.Title) -> F:
        """Gives the finding for two unequal titles, by the words in which they differ."""
        likeness, is_cut = titles.likeness(one, other), titles.is_cut_from(one, other)
        if likeness < RELATED and not is_cut:
            return F.OTHER_TITLE
        match titles.extra_words(one, other):
            case (0, _) if self.recurs:
                return F.GENERIC_TITLE
            case (0, 0):
                return F.TYPO_IN_TITLE
            case (0, _) if is_cut:
                return F.CUT_TITLE
            case (0, _) if min(len(one.words), len(other.words)) == 1:
                return F.TELLING_WORD  # A title of one word is a name, and may be that of a topic.
            case (0, 1):
                return F.WORD_MORE
            case (0, _):
                return F.WORDS_MORE
        return F.TELLING_WORD if likeness >= ALIKE else F.RELATED_TITLE

    @property
    def recurs(self) -> bool:
        """Tells whether either title is generic, or is one that a venue uses again and again."""
        return any(record.recurs or record.title.is_generic for record in (self.a, self.b))

    @cached_property
    def authors(self) -> F | None:
        """Grades the overlap of the two lists of family names, from all to none."""
        if not (self.a.families and self.b.families):
            return None
        least, most = sorted(
            (_share_of_authors_among(self.a, self.b), _share_of_authors_among(self.b, self.a))
        )
        if least == 1:
            return F.SAME_AUTHORS if len(self.a.people) > 1 else F.SAME_AUTHOR
        if most == 1:  # One list is a part of the other.
            shorter = min(self.a, self.b, key=lambda record: len(record.people))
            return F.CUT_AUTHORS if shorter.work.truncated else F.AUTHOR_MORE
        if most >= 0.5:
            return F.MOST_AUTHORS
        return F.FEW_AUTHORS if most else F.OTHER_AUTHORS

    @cached_property
    def year(self) -> F | None:
        one, other = self.a.work.year, self.b.work.year
        if not (one and other):
            return None
        if abs(one - other) != 1:
            return F.SAME_YEAR if one == other else F.OTHER_YEAR
        # A paper is online a year before print, and proceedings appear a year after the meeting.
        has_place = self.is_placed or self.venue is F.SAME_VENUE or self.volume is F.SAME_VOLUME
        return F.NEXT_YEAR if has_place else F.NEXT_YEAR_ELSEWHERE

    @cached_property
    def venue(self) -> F | None:
        one, other = self.a.work, self.b.work
        if one.stream == other.stream != "" or set(one.issns) & set(other.issns):
            return F.SAME_VENUE
        if not (self.a.venue and self.b.venue):
            return None
        names = (self.b.venue, *other.venue_aliases)
        a, b = parse_venue(self.a.venue), parse_venue(self.b.venue)
        is_one_a_workshop = _is_workshop(a) != _is_workshop(b)
        if any(venues_agree(x, y) for x in (self.a.venue, *one.venue_aliases) for y in names):
            is_side_track = is_one_a_workshop and a.form and b.form
            return F.OTHER_VENUE if is_side_track else F.SAME_VENUE
        is_bare = any(not x.title and not y.acronym for x, y in ((a, b), (b, a)))
        return F.UNMATCHED_VENUE if is_bare and not is_one_a_workshop else F.OTHER_VENUE

    @cached_property
    def kind(self) -> F | None:
        """Gives a finding if the kinds of publication differ, unless the venue or the pages agree.

        People and databases choose kinds loosely, so a kind alone says little.
        """
        kinds = {self.a.kind, self.b.kind}
        if self.venue is F.SAME_VENUE or self.pages is F.SAME_PAGES:
            return None
        if kinds == {Kind.ARTICLE, Kind.INPROCEEDINGS}:
            return F.JOURNAL_AND_CONFERENCE
        return F.OTHER_KIND if kinds & LONG_FORMS and len(kinds - {Kind.MISC}) == 2 else None

    @property
    def volume(self) -> F | None:
        return _equality(self.a.volume, self.b.volume, F.SAME_VOLUME, F.OTHER_VOLUME)

    @property
    def issue(self) -> F | None:
        if self._is_shifted:
            return None
        return _equality(self.a.issue, self.b.issue, F.SAME_ISSUE, F.OTHER_ISSUE)

    @cached_property
    def _is_shifted(self) -> bool:
        """Tells whether an export has put the volume under issue, and the issue under pages."""
        return any(
            x.issue and not x.volume and (x.issue, x.first_page) == (y.volume, y.issue)
            for x, y in ((self.a, self.b), (self.b, self.a))
        )

    @property
    def is_placed(self) -> bool:
        """Tells whether the records agree on their first page, their last page, or both."""
        return self.pages in (F.SAME_PAGES, F.ONE_PAGE_AGREES)

    @cached_property
    def pages(self) -> F | None:
        a, b = self.a, self.b
        if not (a.first_page and b.first_page) or self._is_shifted:
            return None
        if a.first_page == b.first_page:
            is_whole = a.last_page == b.last_page != ""
            return F.SAME_PAGES if is_whole else F.ONE_PAGE_AGREES
        if a.last_page == b.last_page != "":
            return F.ONE_PAGE_AGREES
        has_article_number = [len(x.first_page) > 5 and not x.last_page for x in (a, b)]
        if any(has_article_number) and len(a.first_page) != len(b.first_page):
            return None  # A publisher's number for the article, which other databases lack.
        # Pages from 1, and an article number beside real pages, are another way to count.
        is_counted_otherwise = (
            x.first_page == "1" or (len(x.first_page) > 4 and not x.last_page) for x in (a, b)
        )
        return (
            F.COUNTED_OTHERWISE
            if self.volume is F.SAME_VOLUME and any(is_counted_otherwise)
            else F.OTHER_PAGES
        )


def _is_workshop(name: VenueName) -> bool:
    return name.form == "workshop" or bool(name.track)


def _equality(one: str, other: str, same: F, different: F) -> F | None:
    """Gives the finding `same` or `different` for two values, or None if either is missing."""
    if not (one and other):
        return None
    return same if one == other else different


def _share_of_authors_among(few: MatchFeatures, many: MatchFeatures) -> float:
    """Gives the share of one record's family names that the other has too, allowing for typos."""
    families = few.families[:MAX_AUTHORS_COMPARED]
    shared = sum(
        family in many.name_parts
        or bool(
            process.extractOne(
                family, many.families, scorer=fuzz.ratio, score_cutoff=MIN_FAMILY_SIMILARITY
            )
        )
        for family in families
    )
    return shared / len(families)
