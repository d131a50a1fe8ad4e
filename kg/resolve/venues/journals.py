"""Joins the names of a journal: abbreviated, without a subtitle, or without a qualifier."""

from collections import defaultdict
from itertools import combinations

from kg.clean.journal_titles import as_short, cost_of_abbreviating, title_keys
from kg.clean.venue_terms import SOCIETIES
from kg.resolve.venues import rules
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import PERIODICALS, Form, Series

MAX_BLOCK = 1000
MAX_NAMESAKES = 50  # Only so many qualified forms of one title are compared with each other.


def join_qualified(sets: KeySets) -> None:
    """Joins a journal's bare title to the same title with a society, if there is only one such.

    A catalogue adds a place or a year where another journal has the same title, so joining those
    takes volumes that agree.
    """
    namesakes: dict[Series, list[Series]] = defaultdict(list)
    for series in (series for series in sets.series.values() if series.qualifier):
        namesakes[series._replace(qualifier=())].append(series)
    for bare, qualified in namesakes.items():
        for one, other in combinations(qualified[:MAX_NAMESAKES], 2):
            is_society = not SOCIETIES.isdisjoint((*one.qualifier, *other.qualifier))
            if is_society or one.qualifier[0][:3] == other.qualifier[0][:3]:
                sets.join(one.key, other.key, rules.SAME_TOPIC)
        for namesake in qualified if bare.key in sets.series else ():
            sets.doubt(bare.key, namesake.key, rules.SAME_TOPIC, 0.7 / len(qualified))
            is_clear = len(qualified) == 1 and SOCIETIES.issuperset(namesake.qualifier)
            if is_clear or sets.volumes_agree(bare.key, namesake.key):
                sets.join(bare.key, namesake.key, rules.SAME_TOPIC)


def join_abbreviations(sets: KeySets) -> None:
    """Joins each abbreviation to the title that it fits best, the longest abbreviations first."""
    periodicals = (
        series for series in sets.series.values() if series.form in (*PERIODICALS, Form.ACRONYM)
    )
    names = {name: series.key for series in periodicals for name in sorted(sets.names[series.key])}
    blocks: dict[str, list[str]] = defaultdict(list)
    for name in names:
        for key in title_keys(name):
            blocks[key].append(name)
    abbreviated: set[int] = set()
    for name in sorted(names, key=lambda name: (_length(name), name), reverse=True):
        near = {title for key in title_keys(name) for title in blocks[key][:MAX_BLOCK]}
        costs = {
            title: cost
            for title in near
            if (_length(title), title) > (_length(name), name)
            and (cost := cost_of_abbreviating(name, title))
        }
        # A title that has an abbreviation of its own is less likely to be meant by another.
        ranks = {t: (*cost, sets.find(names[t]) in abbreviated) for t, cost in costs.items()}
        best = {names[title] for title, rank in ranks.items() if rank == min(ranks.values())}
        if best and not any(sets.find(names[title]) == sets.find(names[name]) for title in costs):
            sets.join_if_clear(names[name], best, rules.ABBREVIATION)
            abbreviated.add(sets.find(names[name]))


def _length(name: str) -> int:
    """Counts the letters in a name's words, so that abbreviations sort below their titles."""
    return sum(map(len, as_short(name).words))
