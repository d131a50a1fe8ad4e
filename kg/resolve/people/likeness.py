"""How much two names say for being one person's, and the keys by which such names meet.

Weights are natural logarithms of odds. They add up with those of the evidence in `weighing.py`.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kg.clean.name_forms import (
    FORMAL_NAMES,
    FREQUENT_FAMILIES,
    as_personal,
    consonants,
    is_misspelling,
    is_nickname,
    is_syllabic,
)
from kg.clean.names import name_words
from kg.clean.organisations import PARTICLES
from kg.clean.spellings import COMMON_FAMILIES, could_be_same
from kg.clean.text import words
from kg.clean.typos import MIN_LETTERS
from kg.model import Name
from kg.resolve.people import rules
from kg.resolve.rules import Rule

# The weights of how the first given names compare, and then the middle names.
SAME_GIVEN, SHORTENED, NICKNAME, SAME_INITIAL, SLIP_IN_GIVEN = 3.0, 2.2, 1.5, 1.0, -0.5
SAME_MIDDLE, OTHER_MIDDLE = 1.7, -3.5
# The weights of a typo in the family name, and the letters that make such a name long.
SLIP_IN_FAMILY, SLIP_IN_LONG_FAMILY, LONG = -3.5, -2.5, 8
# The weights of dividing a name otherwise than its source did.
SWAPPED, JOINED, PART_LEFT_OUT = -1.5, -0.3, -2.2
COMMON, FREQUENT = -4.0, -1.5  # The weights of a family name that many people have.


class Likeness(NamedTuple):
    weight: float
    rule: Rule


class Division(NamedTuple):
    """One way to divide a name into given names and a family name."""

    given: tuple[str, ...]
    family: str
    weight: float = 0.0
    rule: Rule | None = None  # None for the name as it stands.


@lru_cache(maxsize=1 << 16)
def readings(name: Name) -> tuple[Division, ...]:
    """Gives the ways to divide a name into given and family names, the written one first.

    An organisation's name and a single name have none.
    """
    name = as_personal(name)
    *before, last = name_words(name)
    given = tuple(word for word in before if word not in PARTICLES) or tuple(before)
    if name.is_group or not given:
        return ()
    options = [Division(given, last)]
    # In "Ming-Yi Chang" no syllable can be left out, or moved, without naming someone else.
    if len(before) > 1 and (last in COMMON_FAMILIES or is_syllabic(before[0], last)):
        return tuple(options)
    if len(given[0]) > 1:
        options.append(Division((last, *given[1:]), given[0], SWAPPED, rules.SWAPPED))
    if len(before) > 1 and len(before[-1]) > 1:
        rest = tuple(before[:-1])
        options.append(Division(rest, before[-1] + last, JOINED, rules.DIVIDED))
        options.append(Division((last,), before[-1], SWAPPED, rules.SWAPPED))
        if before[-1] not in PARTICLES:
            options.append(Division(rest, before[-1], PART_LEFT_OUT, rules.PART_LEFT_OUT))
            options.append(Division((before[-1],), last, PART_LEFT_OUT, rules.PART_LEFT_OUT))
    return tuple(options)


@lru_cache(maxsize=1 << 17)
def name_keys(name: Name) -> tuple[str, ...]:
    """Gives the blocking keys by which a name meets its swapped, misspelled and nickname forms.

    The keys are narrow, so that they do not chain all blocks into one.
    """
    return tuple(dict.fromkeys(_name_keys(name)))


def _name_keys(name: Name) -> Iterator[str]:
    """Yields the keys of `name_keys` for each way to divide the name, some of them repeatedly."""
    for (first, *_), family, _, rule in readings(name):
        is_common = family in COMMON_FAMILIES
        # "Jean Pierre" would chain all whose given names are those.
        is_family = rule is not rules.PART_LEFT_OUT or family in words(name.family)
        if len(first) > 1 and is_family and not _is_reversible(first, family):
            yield " ".join(sorted((first, family)))
        if rule is rules.DIVIDED or (name.is_group and rule is None):
            yield f"{family}_{first[0]}"
        elif rule is rules.SWAPPED and len(first) == 1:
            yield f"{family}_{first}"
        elif rule is None and not is_common:
            formal = (
                formal_name
                for formal_name in FORMAL_NAMES.get(first, ())
                if formal_name[0] != first[0]
            )
            yield from (f"{family}_{formal_name[0]}" for formal_name in formal)
            if len(family) >= MIN_LETTERS:
                yield f"{first[0]}~{consonants(family)}"


def _is_reversible(given: str, family: str) -> bool:
    """Whether the name in the other order is as likely to be someone else's: Wei Zhang."""
    return is_syllabic(given, family) and is_syllabic(family, given)


def coauthor_keys(name: Name, coauthors: tuple[str, ...]) -> list[str]:
    """Gives a key of a name's first letters with a co-author, for typos that `name_keys` misses."""
    if not (coauthors and (divisions := readings(name))):
        return []
    (first, *_), family, *_ = divisions[0]
    if _is_reversible(first, family):
        name_key = "".join(sorted((first, family)))
    elif family in COMMON_FAMILIES or is_syllabic(first, family):
        return []
    else:
        cut = (division.family for division in divisions if division.rule is rules.PART_LEFT_OUT)
        name_key = first[0] + next(cut, family)[:2]
    families = (coauthor.partition(" ")[0] for coauthor in coauthors)
    return [f"{name_key}+{min(families, key=COMMON_FAMILIES.__contains__)}"]


@lru_cache(maxsize=1 << 17)
def likeness(one: Name, other: Name) -> Likeness | None:
    """Gives the most that any reading says for the two names, or None if they are unlike."""
    ones, others = readings(one), readings(other)
    if not (ones and others) or (
        one.suffix and other.suffix and one.suffix[:2] != other.suffix[:2]
    ):
        return None
    pairs = [(division, others[0]) for division in ones] + [
        (ones[0], division) for division in others[1:]
    ]
    fits = could_be_same(as_personal(one), as_personal(other))
    return max(filter(None, (_compare(*pair, fits) for pair in pairs)), default=None)


def _compare(one: Division, other: Division, fits: bool) -> Likeness | None:
    """Weighs two divided names as one person's, or gives None if they are unlike.

    `fits` says that one of the names, as they are written, could abbreviate the other.
    """
    families = {one.family, other.family}
    is_common = not families.isdisjoint(COMMON_FAMILIES)
    is_exact = is_common or any(
        is_syllabic(division.given[0], division.family) for division in (one, other)
    )
    if not (given := _compare_given(one.given[0], other.given[0], is_exact)):
        return None
    weight = given.weight + one.weight + other.weight
    rule = one.rule or other.rule or given.rule
    if len(families) == 2:
        if is_exact or rule is not rules.FITTING or not is_misspelling(*families):
            return None
        weight += SLIP_IN_LONG_FAMILY if min(map(len, families)) >= LONG else SLIP_IN_FAMILY
        rule = rules.SLIP
    elif rule is rules.FITTING and not fits:
        if is_exact:
            return None
        weight, rule = weight + OTHER_MIDDLE, rules.OTHER_MIDDLE
    if rule is not rules.OTHER_MIDDLE and one.given[1:] and other.given[1:]:
        weight += SAME_MIDDLE if one.given[1][0] == other.given[1][0] else OTHER_MIDDLE
    is_frequent = not families.isdisjoint(FREQUENT_FAMILIES)
    # Beside "Andrew" a common family name says more than it does beside "Wei" or "W.".
    is_telling = rule is rules.SWAPPED and not _is_reversible(one.given[0], one.family)
    is_common = is_common or (rule is rules.SWAPPED and not is_telling)
    rarity = COMMON if is_common and not is_telling else FREQUENT if is_frequent else 0
    return Likeness(weight + rarity, rule)


def _compare_given(one: str, other: str, is_exact: bool) -> Likeness | None:
    """Weighs two given names as one person's, or gives None if they are unlike.

    `is_exact` is for common and East Asian names, which allow no typo and no shortening.
    """
    short, long = sorted((one, other), key=len)
    if len(short) == 1:
        return Likeness(SAME_INITIAL, rules.FITTING) if long[0] == short else None
    if short == long:
        return Likeness(SAME_GIVEN, rules.FITTING)
    if is_nickname(short, long):
        return Likeness(NICKNAME, rules.NICKNAME)
    if is_exact:
        return None
    # Daniel and Daniela, and Mario and Maria, are two people.
    if short[:-1] == long[: len(short) - 1] and len(long) - len(short) < 2 and long[-1] in "aeo":
        return None
    if long.startswith(short):
        return Likeness(SHORTENED, rules.FITTING) if len(short) > 2 else None
    return Likeness(SLIP_IN_GIVEN, rules.SLIP) if is_misspelling(short, long) else None
