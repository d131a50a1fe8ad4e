"""Joins the names of a venue by its acronym, whether they mark it or only spell it."""

import re
from collections import defaultdict
from itertools import combinations

from kg.clean.venue_names import acronym_key, parse_venue
from kg.clean.venue_terms import REGIONS
from kg.clean.venues import is_variant, possible_acronyms
from kg.resolve.venues import rules
from kg.resolve.venues.key_sets import KeySets
from kg.resolve.venues.mentions import PERIODICALS, Form, Series, capitals

DISTINCTIVE = 5  # An acronym of so many letters is rarely that of two venues in one library.
MAX_COMPARED = 50
TWO_MEANINGS_LIKELIHOOD = 0.4  # That names with one acronym but other words are one venue.
HOSTED_LIKELIHOOD = 0.6  # That "X Workshops" means one of the workshops held at X.
TITLED = re.compile(r"^[A-Z]+ (?:[:;] |\([A-Z][a-z])")
ByAcronym = dict[tuple[str, str], list[Series]]  # By its key, and the track.


def _series_by_marked_acronym(sets: KeySets) -> ByAcronym:
    """Gives the long names by the acronym that they state, as in "… (ICSE)", and by track."""
    marking: ByAcronym = defaultdict(list)
    for series in sets.series.values():
        for acronym in sorted(sets.acronyms[series.key]) if series.form is not Form.ACRONYM else ():
            marking[acronym, series.track].append(series)
    return marking


def join_long_names(sets: KeySets) -> None:
    """Joins the names that mark one acronym, unless their words show that it has two meanings."""
    for (acronym, _), marking in _series_by_marked_acronym(sets).items():
        for one, other in combinations(marking[:MAX_COMPARED], 2):
            few, many = sorted((one.topic, other.topic), key=len)
            shared = sum(
                any(is_variant(word, other_word) for other_word in many)
                for word in set(few) - REGIONS
            )
            forms = {one.form, other.form}
            if len(forms) > 1 and Form.JOURNAL in forms:
                continue
            if Form.WORKSHOP in forms and len(forms) > 1:
                is_one = 2 * shared > len(few)
            else:
                is_one = shared > 0 or len(acronym) >= DISTINCTIVE
            if is_one:
                sets.join(one.key, other.key, rules.ACRONYM)
            else:
                sets.doubt(one.key, other.key, rules.ACRONYM, TWO_MEANINGS_LIKELIHOOD)


def join_short_names(sets: KeySets) -> None:
    """Joins each bare acronym to the name that marks it, else to one whose initials it is."""
    marking, spelling = _series_by_marked_acronym(sets), _series_by_initials(sets)
    streams, hosted = defaultdict(list), defaultdict(list)
    for series in sets.series.values():
        hosted[series.host].append(series)
    for key in (key for key in sets.keys if key.startswith("dblp:")):
        streams[key.partition("/")[2]].append(key)
    for (acronym, _), long_names in marking.items():  # A stream's key outranks the other names.
        for series in long_names if len(streams[acronym]) == 1 else ():
            sets.join(streams[acronym][0], series.key, rules.ACRONYM)
    for short in (series for series in sets.series.values() if series.form is Form.ACRONYM):
        (acronym, *_), written = short.topic, parse_venue(min(sets.names[short.key])).acronym
        marked = marking[acronym, short.track] or marking[capitals(written).lower(), short.track]
        if short.track == "Workshops" and not marked:  # "SPIN Workshop" is the workshop SPIN.
            marked = [series for series in marking[acronym, ""] if series.form is Form.WORKSHOP]
            for series in () if marked else hosted[acronym]:
                sets.doubt(
                    short.key, series.key, rules.ACRONYM, HOSTED_LIKELIHOOD / len(hosted[acronym])
                )
        if options := streams[acronym] or [series.key for series in marked]:
            sets.join_if_clear(short.key, options, rules.ACRONYM)
        _join_by_initials(sets, short, spelling[acronym, short.track], is_explained=bool(options))
    for (acronym, track), long_names in marking.items():
        for series in spelling[acronym, track] if long_names else ():
            if not sets.acronyms[series.key]:
                sets.doubt(
                    long_names[0].key, series.key, rules.INITIALS, _initials_likelihood(acronym)
                )


def _initials_likelihood(acronym: str) -> float:
    """Gives the likelihood that an acronym means a name with those initials, by its length."""
    return 0.1 * min(len(acronym), 6)


def _join_by_initials(
    sets: KeySets, short: Series, fitting: list[Series], is_explained: bool
) -> None:
    """Joins a bare acronym to the name whose initials it is, or notes doubts if that is unsafe.

    `is_explained` says that a dblp stream or another name already accounts for the acronym.
    """
    acronym = short.topic[0]
    free = [series.key for series in fitting if sets.acronyms[series.key] <= {acronym}]
    # A catalogue's "PAN (Nigeria)" or "SBC : newsletter" is a title, and stands for no other.
    is_title = any(TITLED.search(name) for name in sets.names[short.key])
    # Some journals have initials for their whole title, so there the volumes must agree too.
    is_unsupported = all(
        sets.series[key].form in PERIODICALS and not sets.volumes_agree(short.key, key)
        for key in free
    )
    if is_explained or is_title or is_unsupported or sets.has_stream(short.key):
        for key in free:
            sets.doubt(short.key, key, rules.INITIALS, _initials_likelihood(acronym))
    else:
        sets.join_if_clear(short.key, free, rules.INITIALS)


def _series_by_initials(sets: KeySets) -> ByAcronym:
    """Gives the names by each acronym that their initials could spell, and by track."""
    spelling: ByAcronym = defaultdict(list)
    for series in sets.series.values():
        names = sets.names[series.key]
        options = {acronym for name in names for acronym in possible_acronyms(name)}
        if series.form is not Form.WORKSHOP:
            options |= {acronym_key(parse_venue(name).sponsor) for name in names}
        if series.form is Form.PROCEEDINGS and len(series.topic) == 1:  # "Interspeech".
            options.add(series.topic[0])
        for acronym in options - {""}:
            spelling[acronym, series.track].append(series)
    return spelling
