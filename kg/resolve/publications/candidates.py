"""Picks the pairs of records that are worth comparing, and the titles that prove nothing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import combinations, product

from kg.clean.venues import venue_key
from kg.model import Kind, Mention, Record
from kg.resolve.publications.compare import Pair, differ
from kg.resolve.publications.features import MatchFeatures
from kg.resolve.publications.findings import Finding as F
from kg.resolve.publications.fuse import content

MAX_BLOCK = 40  # In a larger one, each record meets only its neighbours in two sort orders.
WINDOW = 4  # How many neighbours on each side.
FRONT_PAGES = 10  # A regular column, such as an editorial, may start on one of these pages.
COLUMN_WORDS = 6  # A regular column's title has at most this many words.


def candidates(records: list[MatchFeatures]) -> Iterator[tuple[int, int]]:
    """Yields the positions of the pairs of records that share a blocking key, some repeatedly."""
    blocks: dict[str, list[int]] = defaultdict(list)
    for at, record in enumerate(records):
        for key in set(record.block_keys()):
            blocks[key].append(at)
    for block in blocks.values():
        if len(block) <= MAX_BLOCK:
            yield from combinations(block, 2)
            continue
        by_place = sorted(block, key=lambda at: (records[at].volume, records[at].first_page))
        by_title = sorted(block, key=lambda at: (records[at].title.key, records[at].families[:1]))
        for order, step in product((by_place, by_title), range(1, WINDOW + 1)):
            yield from ((min(pair), max(pair)) for pair in zip(order, order[step:], strict=False))


def is_hopeless(pair: Pair) -> bool:
    """Tells whether a pair is too unlike to be one work, two versions of one, or even a doubt."""
    a, b = pair.a, pair.b
    if a.is_preprint == b.is_preprint and differ(a.work.dblp, b.work.dblp):
        return True
    return pair.title is F.OTHER_TITLE and not pair.shared and pair.pages is not F.SAME_PAGES


def affects(one: Mention, other: Mention, block_size: int) -> bool:
    """Tells whether two mentions in one block must be resolved together.

    Most only share a common name and a few words. Through such pairs, a tenth of a large graph
    would be resolved again whenever one of its records changes.
    """
    if block_size > MAX_BLOCK or not (isinstance(one, Record) and isinstance(other, Record)):
        return True
    records = sorted((one, other), key=lambda record: (record.key, content(record)))
    pair = Pair(*map(MatchFeatures, records))
    return bool(pair.shared) or pair.a.title.key == pair.b.title.key or not is_hopeless(pair)


def mark_recurring(records: list[MatchFeatures]) -> None:
    """Marks the titles that one venue uses for publications that are known to be different."""
    by_title: dict[str, list[MatchFeatures]] = defaultdict(list)
    for record in records:
        by_title[record.title.key].append(record)
    for alike in (namesakes for namesakes in by_title.values() if len(namesakes) > 1):
        uses: dict[tuple[str, Kind], list[MatchFeatures]] = defaultdict(list)
        for record in (
            namesake for namesake in alike if namesake.work.venue and not namesake.is_preprint
        ):
            uses[venue_key(record.work.venue), record.work.kind].append(record)
        recurs = any(map(_are_distinct_works, uses.values()))
        for record in alike:
            record.recurs = recurs


def _are_distinct_works(uses: list[MatchFeatures]) -> bool:
    """Tells whether records with one title in one venue are several works, as editorials are."""
    places: list[Hashable] = [(use.volume, use.issue) for use in uses if use.volume and use.issue]
    years: list[Hashable] = [use.work.year for use in uses if use.work.year]
    dblp_keys = {use.work.dblp for use in uses if use.work.dblp}
    pages = [use.first_page for use in uses if use.first_page]
    # One scattered field may be garbage. But a column may well open each issue, on the same page.
    is_long = len(uses[0].title.words) > COLUMN_WORDS
    is_one_page = len(set(pages)) == 1 and (_page_number(pages[0]) > FRONT_PAGES or is_long)
    volumes = {use.volume for use in uses if use.volume}
    spans_years = _has_many_values(years) and len(set(pages)) != 1 and len(volumes) != 1
    return len(dblp_keys) > 1 or (_has_many_values(places) and not is_one_page) or spans_years


def _page_number(page: str) -> int:
    """Gives a page as a number. Of "12:3", which is an article and its page, it gives 12."""
    return int(page[:9].partition(":")[0] or 0)


def _has_many_values(values: list[Hashable]) -> bool:
    """Tells whether there are three or more different values, and none has a majority.

    Citations of a single paper disagree too, but most of them agree.
    """
    counts = Counter(values)
    return len(counts) > 2 and 2 * max(counts.values()) <= len(values)
