"""The rules that decide whether two records describe one publication."""

from collections.abc import Callable

from kg.model import Kind
from kg.resolve.publications.compare import (
    ALIKE,
    MOST,
    RELATED,
    SIMILAR,
    Pair,
    differ,
    has_near_match,
)
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.rules import Rule, Strength

WHOLES = (Kind.BOOK, Kind.PROCEEDINGS)
THESES = (Kind.PHD_THESIS, Kind.MASTERS_THESIS)
PAPERS = (Kind.ARTICLE, Kind.INPROCEEDINGS, Kind.INCOLLECTION)


def _is_published(record: MatchFeatures) -> bool:
    work = record.work
    return not record.is_preprint and bool(work.venue or work.dois or work.dblp)


def _pages_clash(pair: Pair) -> bool:
    a, b = pair.a, pair.b
    if not differ(a.first_page, b.first_page) or a.last_page == b.last_page != "":
        return False
    # Pages from 1, and an article number beside real pages, are another way to count.
    otherwise = any(
        x.first_page == "1" or (len(x.first_page) > 4 and not x.last_page) for x in (a, b)
    )
    return not (otherwise and pair.same_volume and pair.title >= SIMILAR)


def _kinds_clash(pair: Pair) -> bool:
    kinds = {pair.a.work.kind, pair.b.work.kind}
    if kinds == {Kind.ARTICLE, Kind.INPROCEEDINGS}:
        return pair.venue is False and not pair.same_page
    is_long = not kinds.isdisjoint((*WHOLES, *THESES, Kind.REPORT))
    return is_long and not kinds.isdisjoint(PAPERS) and not (pair.same_page or pair.venue)


def _other_ids_clash(pair: Pair) -> bool:
    ids = [[i for i in each.work.other_ids if i.startswith("pmid:")] for each in (pair.a, pair.b)]
    return all(ids) and "pmid" not in pair.shared


def _years_clash(pair: Pair) -> bool:
    # A paper is online a year before print, and proceedings appear a year after the meeting.
    tolerance = 1 if pair.same_volume or pair.same_page or pair.venue else 0
    return pair.years_apart > tolerance


def _source_tells_apart(pair: Pair) -> bool:
    # Sources differ in how they name a venue or word a title, but one source does not.
    if pair.a.record.source != pair.b.record.source or pair.same_page:
        return False
    return (pair.venue is False and not pair.same_volume) or _words_clash(pair)


def _words_clash(pair: Pair) -> bool:
    """Tells whether each title has a word that the other lacks: "in adults" and "in children"."""
    return pair.title < 1 and all(
        any(
            len(word) > 3
            and word not in other.title
            and not has_near_match(word, other.title_words)
            for word in one.title_words
        )
        for one, other in ((pair.a, pair.b), (pair.b, pair.a))
    )


Rules = dict[Rule, Callable[[Pair], object]]
CERTAIN, STRONG, GOOD, WEAK = Strength.CERTAIN, Strength.STRONG, Strength.GOOD, Strength.WEAK
OTHER_DBLP_KEY = Rule("other-dblp-key", STRONG, "different dblp keys")
CONFLICTS: Rules = {
    OTHER_DBLP_KEY: lambda p: differ(p.a.work.dblp, p.b.work.dblp),
    Rule("preprint", STRONG, "a preprint and a published version"): lambda p: (
        "doi" not in p.shared
        and ((p.a.is_preprint and _is_published(p.b)) or (p.b.is_preprint and _is_published(p.a)))),
    Rule("other-doi", STRONG, "different DOIs"): lambda p: (
        p.a.work.dois and p.b.work.dois and "doi" not in p.shared),
    Rule("other-edition", STRONG, "different editions"): lambda p: differ(p.a.edition, p.b.edition),
    Rule("other-part", STRONG, "different parts"): lambda p: differ(p.a.part, p.b.part),
    Rule("follow-up", STRONG, "one is an erratum or a reply"): lambda p: (
        p.a.title and p.b.title and p.a.is_follow_up != p.b.is_follow_up),
    # Chapters carry their book's DOI, and meeting abstracts their supplement's.
    Rule("other-title", STRONG, "a shared identifier, but unrelated titles"): lambda p: (
        p.shared and 0 < p.title < RELATED
        and (p.authors == 0 or _pages_clash(p) or (p.authors is None and not p.same_page))),
    Rule("other-pmid", GOOD, "different PubMed ids"): _other_ids_clash,
    Rule("other-volume", GOOD, "different volumes"): lambda p: (
        differ(p.a.volume, p.b.volume)
        and not (p.same_page and p.a.last_page == p.b.last_page != "")),
    Rule("other-pages", GOOD, "different pages"): _pages_clash,
    Rule("other-issue", GOOD, "different issues"): lambda p: (
        differ(p.a.issue, p.b.issue) and not p.same_page),
    Rule("other-year", GOOD, "different years"): _years_clash,
    Rule("other-number", GOOD, "different numbers in the titles"): lambda p: (
        p.title < 1 and p.a.numbers - p.b.numbers and p.b.numbers - p.a.numbers),
    Rule("other-kind", GOOD, "different kinds"): _kinds_clash,
    Rule("listed-apart", GOOD, "one source lists both, with different venues or words"): (
        _source_tells_apart),
    Rule("other-authors", GOOD, "different authors"): lambda p: (
        p.authors == 0 and not (p.same_place and p.title >= SIMILAR)),
}  # fmt: skip
# The first that holds counts. The weak ones do not hold for a title that a venue uses repeatedly.
MATCHES: Rules = {
    Rule("dblp-key", CERTAIN, "same dblp key"): lambda p: "dblp" in p.shared,
    Rule("doi", STRONG, "same DOI"): lambda p: "doi" in p.shared,
    Rule("identifier", STRONG, "same identifier"): lambda p: p.shared,
    Rule("title-place", GOOD, "same title, volume and pages"): lambda p: (
        p.same_volume and p.same_page and p.title >= SIMILAR),
    Rule("authors-place", GOOD, "same authors, venue, volume and pages"): lambda p: (
        p.same_place and p.same_authors and p.venue and (p.title >= ALIKE
        or (p.title and not p.years_apart and p.a.last_page == p.b.last_page != ""))),
    Rule("title-authors", WEAK, "same title and authors"): lambda p: (
        p.title == 1 and (p.authors or 0) >= MOST),
    Rule("similar-title", WEAK, "similar title, same authors and year"): lambda p: (
        p.title >= SIMILAR and (p.same_year or p.same_volume) and p.same_authors),
    Rule("alike-title", WEAK, "alike title, same authors, year and venue"): lambda p: (
        p.title >= ALIKE and p.same_year and p.venue and p.authors == 1
        and len(p.a.people) == len(p.b.people) > 1 and not _words_clash(p)),
    Rule("title-venue", WEAK, "same title, year and venue"): lambda p: (
        p.title == 1 and p.same_year and p.venue),
    Rule("identical", WEAK, "identical records"): lambda p: p.a.work == p.b.work,
}  # fmt: skip
# Why a pair that no conflict parts is still only a doubt.
RECURRING = Rule("recurring", WEAK, "a recurring title")
NO_RULE = Rule("no-rule", WEAK, "alike, but no rule holds")
TORN = Rule("torn", WEAK, "it fits two different publications equally well")


def first(rules: Rules, pair: Pair, weakest: Strength) -> Rule | None:
    """Gives the first rule that holds for the pair, among those at least as strong as `weakest`."""
    return next((r for r, holds in rules.items() if r.strength >= weakest and holds(pair)), None)


def conflict(pair: Pair) -> Rule | None:
    """Gives the first conflict that no shared identifier overrules."""
    weakest = CERTAIN if "dblp" in pair.shared else STRONG if pair.shared else WEAK
    return first(CONFLICTS, pair, weakest)
