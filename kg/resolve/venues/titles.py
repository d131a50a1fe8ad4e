"""Joins the long names of a venue: abbreviated, misspelled, or without the word "Conference"."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import combinations

from kg.clean.venues import abbreviates, initials, is_variant, venue_words
from kg.resolve.venues import rules
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import PERIODICALS, Form, Series, near_keys

MAX_BLOCK = 200
TELLING = 3  # A title of so many words is rarely that of two venues.
MEETINGS = {Form.CONFERENCE, Form.WORKSHOP, Form.PROCEEDINGS}


def _blocks(sets: KeySets, keys: Callable[[Series], Iterable[Hashable]]) -> Iterator[list[Series]]:
    """Yields the groups of long names that share a key, with large groups cut into windows."""
    blocks: dict[Hashable, list[Series]] = defaultdict(list)
    for series in sets.series.values():
        for key in keys(series) if series.form is not Form.ACRONYM else ():
            blocks[key].append(series)
    for block in (block for block in blocks.values() if len(block) > 1):
        # In a large one, each name meets its neighbours in the alphabet.
        starts = range(0, max(len(block) - MAX_BLOCK // 2, 1), MAX_BLOCK // 2)
        yield from (block[start : start + MAX_BLOCK] for start in starts)


def _subject(sets: KeySets, series: Series) -> tuple[str, ...]:
    """Gives the words that say what a series is about, without those for its form."""
    return venue_words(min(sets.names[series.key]))


def _length(series: Series) -> int:
    return sum(map(len, series.topic))


def _spelling_keys(series: Series) -> list[Hashable]:
    """Gives the key that a name shares with its abbreviations and most of its misspellings."""
    form = Form.PERIODICAL if series.form in PERIODICALS else series.form
    return [(initials(series.topic), form, series.track, series.host)]


def join_spellings(sets: KeySets) -> None:
    """Joins names that differ by abbreviations, and those of meetings that differ by a typo."""
    fuller: dict[Series, set[str]] = defaultdict(set)
    for block in _blocks(sets, _spelling_keys):
        for short, full in combinations(sorted(block, key=_length), 2):
            if short.form in PERIODICALS and (
                short.topic == full.topic or sets.find(short.key) == sets.find(full.key)
            ):
                continue
            if abbreviates(short.topic, full.topic) and (
                short.form not in PERIODICALS or sets.volumes_agree(short.key, full.key)
            ):
                fuller[short].add(full.key)
            elif all(map(is_variant, short.topic, full.topic)):
                # Two journals' titles differ by a single letter more often than two meetings'.
                is_long = len(short.topic) >= (
                    TELLING + 1 if short.form in PERIODICALS else TELLING
                )
                is_long &= short.form not in PERIODICALS or not abbreviates(short.topic, full.topic)
                if is_long and not (sets.is_identified(short.key) and sets.is_identified(full.key)):
                    sets.join(short.key, full.key, rules.SPELLING)
                else:
                    sets.doubt(short.key, full.key, rules.SPELLING, likelihood=0.7)
    for short in sorted(fuller, key=_length, reverse=True):
        sets.join_if_clear(short.key, fuller[short], rules.ABBREVIATION)


def join_forms(sets: KeySets) -> None:
    """Joins a name that does not say what it is to the one of the same words that does."""
    for block in _blocks(sets, lambda series: [(_subject(sets, series), series.track)]):
        for series in sorted(block, key=lambda series: list(Form).index(series.form)):
            if options := _keys_it_could_mean(sets, series, block):
                sets.join_if_clear(series.key, options, rules.SAME_TOPIC)
        for one, other in combinations(block, 2):
            forms = {one.form, other.form}
            are_alike = forms <= PERIODICALS or forms <= MEETINGS
            likelihood = (0.3 if are_alike else 0.05) * min(len(one.topic), TELLING)
            if not (Form.JOURNAL in forms and forms & {Form.CONFERENCE, Form.WORKSHOP}):
                sets.doubt(one.key, other.key, rules.SAME_TOPIC, likelihood * 0.7)


def _keys_it_could_mean(sets: KeySets, series: Series, block: list[Series]) -> list[str]:
    """Gives the keys of the names in a block of equal words that one name could stand for."""

    def keys_of(*forms: Form) -> list[str]:
        return [other.key for other in block if other.form in forms and other != series]

    is_telling = len(series.topic) >= TELLING
    meetings = keys_of(Form.CONFERENCE) or keys_of(Form.WORKSHOP)
    if series.form is Form.WORKSHOP and not series.host:
        return keys_of(Form.WORKSHOP) or (meetings if len(series.topic) > TELLING else [])
    if series.form is Form.PROCEEDINGS:
        return meetings or (keys_of(Form.PERIODICAL) if is_telling else [])
    if series.form is Form.PERIODICAL and not sets.is_identified(series.key):
        journals = [s.key for s in block if s.form is Form.JOURNAL and _is_journal_of(s, series)]
        agreeing = [key for key in journals if sets.volumes_agree(series.key, key)]
        return agreeing or (meetings if len(series.topic) > TELLING else [])
    if series.form is Form.JOURNAL and is_telling and not sets.is_identified(series.key):
        reordered = (s for s in block if s != series and sorted(s.topic) == sorted(series.topic))
        return [other.key for other in reordered if sets.volumes_agree(series.key, other.key)]
    if series.form is Form.BOOK and is_telling:
        return meetings or keys_of(Form.PROCEEDINGS) or keys_of(Form.PERIODICAL)
    return []


def _is_journal_of(journal: Series, subject: Series) -> bool:
    """Tells whether a journal's title is another title with the word "Journal" added."""
    return tuple(word for word in journal.topic if word != "journal") == subject.topic


def doubt_near_names(sets: KeySets) -> None:
    """Offers for review the names that differ by one word, or by the order of their words."""
    for block in _blocks(sets, lambda s: near_keys(_subject(sets, s), s.host)):
        for one, other in combinations([s for s in block if not sets.has_stream(s.key)], 2):
            if likelihood := _likelihood(sets, one, other):
                sets.doubt(one.key, other.key, rules.SIMILAR_NAME, likelihood)


def _likelihood(sets: KeySets, one: Series, other: Series) -> float:
    """Gives the likelihood that two similar names are one venue's, or 0 if it is too slight."""
    forms, acronyms = {one.form, other.form}, (sets.acronyms[one.key], sets.acronyms[other.key])
    is_mixed = Form.JOURNAL in forms and not forms <= PERIODICALS
    are_known = sets.is_identified(one.key) and sets.is_identified(other.key)
    if is_mixed or are_known or (all(acronyms) and not set.intersection(*acronyms)):
        return 0
    few, many = sorted((_subject(sets, one), _subject(sets, other)), key=len)
    shared = sum(any(is_variant(word, other_word) for other_word in many) for word in few)
    if shared == len(many):
        likelihood = 0.75 if shared > 1 else 0.2
    else:
        likelihood = min(0.7, (0.17 if shared == len(few) else 0.09) * (shared - 1))
    if one.host and one.host == other.host and shared == len(few):
        likelihood = max(likelihood, 0.6)
    is_like = one.track == other.track and (len(forms) == 1 or Form.WORKSHOP not in forms)
    likelihood *= (1 if is_like else 0.4) * (0.6 if forms <= PERIODICALS else 1)
    return likelihood if likelihood >= 0.1 else 0
