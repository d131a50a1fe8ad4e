"""The rules for what is certain about two records. Whatever they leave open is weighed."""

from collections.abc import Callable

from kg.clean.text import text_key
from kg.clean.venue_names import parse_venue
from kg.model import Kind
from kg.resolve.publications.compare import Pair, differ
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.findings import Finding as F
from kg.resolve.rules import Rule, Strength

UNLIKE_TITLES = (F.OTHER_NOTE, F.TELLING_WORD, F.RELATED_TITLE, F.OTHER_TITLE)
CONTRADICTIONS = {F.OTHER_AUTHORS, F.OTHER_YEAR, F.OTHER_VOLUME, F.OTHER_PAGES}


def is_published(record: MatchFeatures) -> bool:
    work = record.work
    return not record.is_preprint and bool(work.venue or work.dois or work.dblp)


def _pmids_differ(pair: Pair) -> bool:
    ids = [
        [i for i in record.work.other_ids if i.startswith("pmid:")] for record in (pair.a, pair.b)
    ]
    return all(ids) and "pmid" not in pair.shared


def _numbers_differ(pair: Pair) -> bool:
    """Tells whether each title has a number that the other lacks, or only symbols differ."""
    one, other = pair.a.title, pair.b.title
    if one.whole.replace(" ", "") == other.whole.replace(" ", ""):
        return differ(one.symbols, other.symbols)
    return bool(one.numbers - other.numbers and other.numbers - one.numbers)


def _is_misplaced(pair: Pair) -> bool:
    """Tells whether the records share an identifier although they seem to be different works.

    Chapters carry their book's DOI, and an entry that was copied keeps the DOI of its model.
    """
    if not pair.shared:
        return False
    if pair.title in UNLIKE_TITLES:
        is_far = pair.title is F.OTHER_TITLE or (pair.title is F.RELATED_TITLE and not pair.authors)
        is_unsupported = is_far and not pair.is_placed
        return is_unsupported or not CONTRADICTIONS.isdisjoint(pair.findings)
    return _numbers_differ(pair) and not pair.is_placed


def _is_another_instance(pair: Pair) -> bool:
    """Tells whether two records with a recurring title differ in place, year or authors.

    Equal pages prove nothing here: the editorials of a volume's issues may all be on the same
    pages.
    """
    elsewhere = {F.OTHER_ISSUE, F.OTHER_VOLUME, F.OTHER_YEAR, F.OTHER_PAGES, F.OTHER_AUTHORS}
    recurs = pair.title in (F.RECURRING_TITLE, F.GENERIC_TITLE)
    return recurs and not elsewhere.isdisjoint(pair.findings)


def _are_two_web_pages(pair: Pair) -> bool:
    """Tells whether the records are web pages that differ in both address and title.

    A page that has merely moved keeps its title.
    """
    a, b = pair.a.work, pair.b.work
    if not (a.urls and b.urls and set(a.urls).isdisjoint(b.urls)):
        return False
    are_pages = all(work.kind is Kind.MISC and not work.venue for work in (a, b))
    # The chapters of a book on the web have no pages, and differ in the ends of their addresses.
    is_one_folder = (
        a.urls[0].rstrip("/").rpartition("/")[0] == b.urls[0].rstrip("/").rpartition("/")[0]
    )
    are_chapters = is_one_folder and not pair.pages and pair.title is not F.TYPO_IN_TITLE
    return (are_pages or are_chapters) and pair.a.title.key != pair.b.title.key


def _are_related(pair: Pair) -> bool:
    """Tells whether one entry names the other as related, such as its reprint, so they are two."""
    one, other = pair.a, pair.b
    return other.record.key in one.related or one.record.key in other.related


def _are_two_volumes(pair: Pair) -> bool:
    """Tells whether two books are different volumes of a set, by their letters or their ISBNs."""
    a, b = pair.a.work, pair.b.work
    if not (a.kind is b.kind is Kind.BOOK):
        return False
    is_lettered = any("/" in work.volume or not work.volume.isascii() for work in (a, b))
    has_other_isbn = bool(a.isbns and b.isbns) and set(a.isbns).isdisjoint(b.isbns)
    return (is_lettered and differ(text_key(a.volume), text_key(b.volume))) or (
        has_other_isbn
        and pair.a.title.whole != pair.b.title.whole
        and pair.title is not F.CUT_TITLE
    )


def _are_two_talks(pair: Pair) -> bool:
    """Tells whether the records are of a talk that was given in two months and two places."""
    a, b = pair.a.work, pair.b.work
    is_elsewhere = differ(text_key(a.address), text_key(b.address))
    return differ(a.month, b.month) and is_elsewhere and not pair.is_placed


Rules = dict[Rule, Callable[[Pair], object]]
CERTAIN, STRONG, GOOD, WEAK = Strength.CERTAIN, Strength.STRONG, Strength.GOOD, Strength.WEAK
MISPLACED = Rule("misplaced", STRONG, "a shared identifier, but different titles")
OTHER_DBLP_KEY = Rule("other-dblp-key", STRONG, "different dblp keys")
FOLLOW_UP = Rule("follow-up", STRONG, "one is an erratum or a reply")
RELATED = Rule("related", STRONG, "one names the other as related")
OTHER_PAGES = Rule("other-pages", WEAK, "different pages")
# A weak conflict parts two clusters only if most of their records have it.
CONFLICTS: Rules = {
    OTHER_DBLP_KEY: lambda p: differ(p.a.work.dblp, p.b.work.dblp),
    RELATED: _are_related,
    Rule("preprint", STRONG, "a preprint and a published version"): lambda p: (
        "doi" not in p.shared
        and ((p.a.is_preprint and is_published(p.b)) or (p.b.is_preprint and is_published(p.a)))),
    Rule("other-doi", STRONG, "different DOIs"): lambda p: (
        p.a.work.dois and p.b.work.dois and "doi" not in p.shared),
    Rule("other-edition", STRONG, "different editions"): lambda p: differ(p.a.edition, p.b.edition),
    Rule("other-part", STRONG, "different parts"): lambda p: differ(p.a.title.part, p.b.title.part),
    FOLLOW_UP: lambda p: (
        p.title and p.a.title.is_follow_up != p.b.title.is_follow_up),
    MISPLACED: _is_misplaced,
    Rule("other-pmid", GOOD, "different PubMed ids"): _pmids_differ,
    Rule("other-instance", GOOD, "a recurring title in another place"): _is_another_instance,
    Rule("other-volume", GOOD, "different volumes of a set"): _are_two_volumes,
    Rule("other-page", GOOD, "different web pages"): _are_two_web_pages,
    Rule("other-occasion", GOOD, "talks in different months and places"): _are_two_talks,
    Rule("other-track", GOOD, "different volumes of a meeting's proceedings"): lambda p: (
        Kind.PROCEEDINGS is p.a.work.kind is p.b.work.kind
        and parse_venue(p.a.work.title).track != parse_venue(p.b.work.title).track),
    Rule("other-number", WEAK, "different numbers or symbols in the titles"): lambda p: (
        _numbers_differ(p) and p.pages is not F.SAME_PAGES),
    Rule("telling-word", WEAK, "a telling word in the titles"): lambda p: (
        p.title in UNLIKE_TITLES and not (p.is_placed and p.volume is F.SAME_VOLUME)),
    Rule("other-venue", WEAK, "different venues"): lambda p: (
        p.venue is F.OTHER_VENUE and not p.is_placed and p.volume is not F.SAME_VOLUME),
    OTHER_PAGES: lambda p: p.pages is F.OTHER_PAGES and not p.outvoted,
}  # fmt: skip
MATCHES: Rules = {
    Rule("dblp-key", CERTAIN, "same dblp key"): lambda p: "dblp" in p.shared,
    Rule("doi", STRONG, "same DOI"): lambda p: "doi" in p.shared,
    Rule("identifier", STRONG, "same identifier"): lambda p: p.shared,
    Rule("identical", GOOD, "identical records"): lambda p: p.a.work == p.b.work and not p.recurs,
}
TORN = Rule("torn", WEAK, "it fits two different publications equally well")


def first(rules: Rules, pair: Pair, weakest: Strength) -> Rule | None:
    """Gives the first rule that holds for the pair, among those at least as strong as `weakest`."""
    return next((r for r, holds in rules.items() if r.strength >= weakest and holds(pair)), None)


def conflict(pair: Pair) -> Rule | None:
    """Gives the first conflict that no shared identifier overrules."""
    weakest = CERTAIN if "dblp" in pair.shared else STRONG if pair.shared else WEAK
    return first(CONFLICTS, pair, weakest)
