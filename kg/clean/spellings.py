"""Whether two spellings could be one person's name, and which spelling is the fuller."""

import re
from functools import lru_cache

from kg.clean.name_forms import is_syllabic
from kg.clean.names import Name, name_block, name_words
from kg.clean.organisations import PARTICLES
from kg.clean.text import words

# So many people have these family names that one with an initial proves little.
COMMON_FAMILIES = frozenset(words(
    "wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng "
    "liang xie song tang han feng deng cao peng zeng xiao tian dong pan yuan cai jiang yu du "
    "ye cheng wei su lu ding ren shen yao cui tan fan jin shi fu yan gu chang chan wong ng "
    "kim lee park choi jung kang cho nguyen tran le kumar singh sharma gupta khan ali smith"
))  # fmt: skip
FEMININE_ENDINGS = ("a", "e", "ia", "ina", "ine", "la", "le", "na", "ne")  # Daniel, Daniela.


@lru_cache(maxsize=1 << 17)
def given_words(name: Name) -> tuple[str, ...]:
    """Gives the folded words of a name's given names, without particles such as "van"."""
    return tuple(word for word in name_words(name)[:-1] if word not in PARTICLES or name.is_group)


@lru_cache(maxsize=1 << 17)
def spelling(name: Name) -> str:
    """Gives a key that equates "Xiao-Ming Li" and "Xiaoming LI", not "A. L. Li" and "Al Li"."""
    *given, family = name_words(name)
    letters = "".join(word if len(word) > 1 else f"{word}." for word in given)
    return f"{letters} {family} {name.suffix.lower().rstrip('.')}".rstrip()


def blocks(name: Name) -> list[str]:
    """Gives a name's blocking keys. "Wagner Meira Jr." also gets that of BibTeX's "W. M. Jr."."""
    block = name_block(name)
    family, _, initial = block.partition("_")
    return [block, f"{family[0]}_{initial}"] if name.suffix and len(family) > 1 else [block]


def is_abbreviated(name: Name) -> bool:
    """Tells whether the given name, as the source divided the name, is only initials."""
    return not name.is_group and all(len(word) == 1 for word in words(name.given))


@lru_cache(maxsize=1 << 17)
def fullness(name: Name) -> tuple[int, int, bool, bool]:
    """Gives a spelling's rank, which is higher if it is fuller, accented and not in capitals."""
    given, text = given_words(name), str(name)
    return sum(map(len, given)), len(given), not text.isascii(), not name.family.isupper()


@lru_cache(maxsize=1 << 17)
def could_be_same(one: Name, other: Name) -> bool:
    """Tells whether two names are equal, or one abbreviates the other's given names."""
    if spelling(one) == spelling(other):
        return True
    short, family = sorted((name_words(one)[-1], name_words(other)[-1]), key=len)
    is_initial = bool(one.suffix and other.suffix) and short == family[:1]
    if one.is_group or other.is_group or not (short == family or is_initial):
        return False
    if one.suffix and other.suffix and one.suffix[:2] != other.suffix[:2]:
        return False
    # A program that abbreviates makes "D. d. Oliveira" of "Daniel de Oliveira".
    pairs = (given_words(one), given_words(other)), (name_words(one)[:-1], name_words(other)[:-1])
    return any(_given_names_agree(*pair, family) for pair in pairs)


def _given_names_agree(one: tuple[str, ...], other: tuple[str, ...], family: str) -> bool:
    """Tells whether two lists of given names could be one person's, with middle names left out."""
    few, many = sorted((one, other), key=len)
    if not few or not _words_agree(few[0], many[0], family):
        return False
    # In "Xiao Ming Li" the second word is no middle name that "Xiao Li" could leave out.
    is_exact = family in COMMON_FAMILIES or is_syllabic(few[0], family)
    if is_exact and len(few) < len(many) and len(few[0]) > 1 and len(many[1]) > 1:
        return False
    # Someone who spells out "Ann Marie" has not shortened "Annabel".
    if len(few) < len(many) and 1 < len(many[0]) < len(few[0]) and len(many[1]) > 1:
        return False
    # Someone who signs "D. Scott Mackay" goes by Scott, and does not sign "David Mackay".
    goes_by_middle_name = len(many[0]) == 1 and any(len(word) > 1 for word in many)
    if goes_by_middle_name and len(few) == 1 and len(few[0]) > 1:
        return False
    rest = iter(many[1:])  # Each match uses it up that far, so the middle names keep their order.
    return all(any(_words_agree(word, middle, family) for middle in rest) for word in few[1:])


def _words_agree(one: str, other: str, family: str) -> bool:
    """Tells whether one given name may be short for the other: "Chris", but not "Jian" Wang."""
    short, long = sorted((one, other), key=len)
    is_exact = family in COMMON_FAMILIES or is_syllabic(short, family)
    may_shorten = len(short) == 1 or (len(short) > 2 and not is_exact)
    return short == long or (may_shorten and is_start_of_name(short, long))


def is_start_of_name(short: str, long: str) -> bool:
    """Tells whether a given name begins another, and is not just its masculine form."""
    is_feminine = len(short) > 3 and long[len(short) :] in FEMININE_ENDINGS
    return long.startswith(short) and not is_feminine


def differ_only_in_form(typed: Name, signed: Name) -> bool:
    """Tells whether two names differ only by middle names, initials, accents and spaces."""
    if could_be_same(typed, signed):
        return True
    one, other = _transliterated(typed), _transliterated(signed)
    short, long = (one[0], other[0]) if len(one[0]) < len(other[0]) else (other[0], one[0])
    if typed.is_group or signed.is_group or short not in (long, long[0]):
        return False
    # A family name may have several words, so the middle names end where both names start to agree.
    family = max(_endings(one) & _endings(other), key=len, default="")
    middles = ["".join(name_parts[1:]).removesuffix(family) for name_parts in (one, other)]
    # "Xin Yi Li" and "Xin Lu Li" are two, though either may also sign as "Xin Li".
    clash = one[-1] == other[-1] and all(middles) and middles[0][0] != middles[1][0]
    return bool(family) and not clash


@lru_cache(maxsize=1 << 17)
def _transliterated(name: Name) -> tuple[str, ...]:
    return tuple(map(without_umlauts, name_words(name)))


def _endings(name: tuple[str, ...]) -> set[str]:
    """Gives all that may be the family name, written as one word."""
    return {"".join(name[at:]) for at in range(1, len(name))}


def without_umlauts(word: str) -> str:
    """Gives "jorg" for "joerg", as folding gives it for "jörg"."""
    return re.sub("(?<=[aou])e|(?<=a)a", "", word)
