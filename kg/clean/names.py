"""Personal names in the orders that exports use, and lists of them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from kg.clean.organisations import PARTICLES, is_organisation, sounds_personal
from kg.clean.text import CJK, is_placeholder, words

SUFFIX = re.compile(r"(?:[JS]n?r\.?|II|III|IV|[23][nr]d)")
DEGREE = re.compile(r",\s(?:Ph\.? ?D|M\.?Sc|MPH|MBBS)\.?$")
MISCASED_SUFFIX = re.compile(r"(?<=\w )(?:[Ii]ii|[js]r\.?)$")  # Not "Ii", which is a family name.
ET_AL = re.compile(
    r"(?:^|[,;]? )(?:(?:and )?(?:others|(?-i:al\.))|et\.? ?al\.?|\.\.\.|…)$", re.IGNORECASE
)
ROLE = re.compile(r",? \(?(?:[eE]ditors?|eds?\.)\)?$")
# The stop that ends a list, as in "S. Bengio.", and not an abbreviation such as "Chr.".
FINAL_STOP = re.compile(r"(?<=[^\W\d_]{5})\.$")
CAPITAL_FAMILY = re.compile(r"[^,{]*[a-z][^,{]* ([^\W\d_a-z]{2,})")
SMALL_INITIAL = re.compile(r"\b[^\W\d_]\.")
LEADING_INITIALS = re.compile(r"((?:[A-Z]\. )+)(\w{2}.*)")
ANONYMOUS = re.compile(r"\[?(?:anon(?:ymous|\.)?|no authors? (?:name available|listed))\]?", re.I)
# Equal contribution, corresponding author and affiliation marks.
MARKS = re.compile(
    r"[*†‡§¶⋆∗★✉#^¹²³⁰⁴-⁹]+|(?<=[^\W\d_]{2})\d(?:,\d){0,9}$|\(\d{5,}\)|\([eE]ds?\.\)"
)
CONTRIBUTION_MARK = re.compile(r"[*†‡§¶⋆∗★]+")
LEGAL_FORM = re.compile(r"(?:Inc|Ltd|LLC|GmbH)\.?")
DBLP_NUMBER = re.compile(r" \d{4}$")
# Family names that look like initials when they are written in capitals: "Jian LI".
SHORT_FAMILIES = frozenset(
    re.split(" ", "LI WU XU YU LU HU HE MA NG LEE KIM LIU SUN GUO ZHU LIN GAO LUO TAN XIE HAN CAO")
)
UMLAUT = re.compile(r"(?<=[aou])e(?=[b-df-hj-np-tv-z]..)")  # Mueller is Müller, but Xue not Xu.
GLUED = re.compile(r"(?<=[^\W\d_]{2})(?<!Mc)(?<!Mac)(?<!\bD[eiau])(?<!\bL[ea])(?<!\bVan)(?=\w)")
ENDS_IN_INITIAL = re.compile(r"\b[^\W\d_]\.$")
AFTER_INITIALS = re.compile(r"(?<=\.)(?=[^\W\d_]['’]?[^\W\d_])")


class Name(Struct, frozen=True, gc=False, array_like=True):
    """A name as it is written. A single name and an organisation have `family` alone."""

    given: str
    family: str
    suffix: str = ""
    is_group: bool = False

    def __str__(self) -> str:
        return f"{self.given} {self.family} {self.suffix}".strip()


@lru_cache(maxsize=1 << 16)
def parse_name(text: str, *, given_first: bool = False) -> Name | None:
    """Gives the name in a text, or None. `given_first` is for dblp, which never inverts names."""
    text = " ".join(DEGREE.sub("", MARKS.sub("", text)).split()).strip(",; ")
    text = _with_cased_suffix(ROLE.sub("", text))
    if not words(text) or is_placeholder(text) or ANONYMOUS.fullmatch(text):
        return None
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if " " in text and is_organisation(text) and not is_initials(parts[-1]):
        return Name("", text, is_group=True)
    # "Silva, JR" has initials, not a suffix; SUFFIX is case-sensitive for that reason.
    suffix = next((part for part in parts[1:] if SUFFIX.fullmatch(part)), "")
    if suffix:
        parts.remove(suffix)
    if len(parts) > 1:
        return from_parts(" ".join(parts[1:]), parts[0], suffix)
    tokens = parts[0].split()
    if len(tokens) > 2 and SUFFIX.fullmatch(tokens[-1]):
        suffix = tokens.pop()
    if CJK.search(text):
        return Name("", parts[0])
    tokens[-1] = FINAL_STOP.sub("", tokens[-1])
    if not given_first and (cut := _start_of_trailing_initials(tokens)):
        return from_parts(" ".join(tokens[cut:]), " ".join(tokens[:cut]), suffix)
    cut = _start_of_family(tokens)
    given, family = " ".join(tokens[:cut]), " ".join(tokens[cut:])
    return Name(given, family, suffix) if given_first else from_parts(given, family, suffix)


def _start_of_family(tokens: list[str]) -> int:
    """Gives the index of the first particle after the given name, or else of the last word."""
    last = len(tokens) - 1
    start = next((at for at in range(1, last) if tokens[at] in PARTICLES), last)
    if start > 1 and tokens[start] in PARTICLES and tokens[start - 1] in ("Van", "Von", "De"):
        return start - 1  # "Van den Bout", "De la Torre".
    return start


def from_parts(given: str, family: str, suffix: str = "") -> Name:
    """Gives the name with its initials dotted, and misplaced initials and suffixes put right."""
    if CJK.search(family) and CJK.search(given):
        return Name("", family + given)
    if not family:
        return Name("", given, suffix)
    if given and (misplaced := LEADING_INITIALS.fullmatch(family)):  # "G. Howard, Paul".
        initials, family = misplaced[1].strip(), misplaced[2]
        given = given if given.endswith(initials) else f"{given} {initials}"
    tokens, family = given.split(), _with_cased_suffix(family)
    for part in (family.split(), tokens):
        if not suffix and len(part) > 1 and SUFFIX.fullmatch(part[-1]):
            suffix = part.pop()
            family = family.removesuffix(f" {suffix}")
    in_capitals = family.isupper() and len(family) > 2  # "LEE, KIM" has no initials.
    spelled = [
        _add_dots(token) if is_initials(token) and not (in_capitals and _is_word(token)) else token
        for token in tokens
    ]
    return Name(" ".join(spelled), family, suffix)


def _with_cased_suffix(text: str) -> str:
    """Writes "Daume iii" as "Daume III", and "Davis jr" as "Davis Jr"."""
    return MISCASED_SUFFIX.sub(lambda m: "III" if m[0].endswith("ii") else m[0].title(), text)


def _is_word(token: str) -> bool:
    return len(token) > 2 and token.isalpha() and any(vowel in token for vowel in "AEIOU")


def is_initials(text: str) -> bool:
    """Tells whether a text is only initials, like "IM", "I.M.", "I. M." or "J.-P."."""
    if not text.isupper() or len(text) > 20:
        return False
    runs = re.split(r"[.\s-]+", text.strip(". "))
    longest = 3 if len(runs) == 1 else 2
    return all(run.isalpha() and len(run) <= longest for run in runs)


def _add_dots(initials: str) -> str:
    parts = initials.replace(".", "").split("-")
    return "-".join(" ".join(f"{letter}." for letter in part) for part in parts)


def _start_of_trailing_initials(tokens: list[str]) -> int:
    """Gives the index at which the initials of "Dos Santos HB" begin, or 0 for another order."""
    cut = len(tokens)
    while cut and is_initials(tokens[cut - 1]):
        cut -= 1
    inverted = cut < len(tokens) and tokens[-1] not in SHORT_FAMILIES
    starts_with_initial = len(tokens[0]) <= 2 and tokens[0].endswith(".")
    return cut if inverted and not starts_with_initial else 0


def with_capital_family(names: Sequence[str]) -> set[str]:
    """Gives the names like "Wei CAI", if another in the list shows that those are no initials."""
    capitals = {
        name: match[1]
        for name in names
        if name[-2:].isupper() and (match := CAPITAL_FAMILY.fullmatch(name[:200]))
        if match[1].isupper() and not SUFFIX.fullmatch(match[1])
    }
    if any(len(family) > 3 and _is_word(family) for family in capitals.values()):
        return {name for name, family in capitals.items() if set(family) & set("AEIOUY")}
    return set()


def without_dblp_number(text: str) -> str:
    return DBLP_NUMBER.sub("", text)


def dblp_number(text: str) -> str:
    """Gives the " 0001" by which dblp tells namesakes apart, or "" if the name has none."""
    return text.removeprefix(without_dblp_number(text))


def split_names(text: str) -> list[str]:
    """Gives the names in a cell that holds a whole list, with whichever separator it uses."""
    text, et_al_count = ET_AL.subn("", text.strip())
    if text.islower():
        text = SMALL_INITIAL.sub(lambda initial: initial[0].upper(), text)
    if ";" in text or "|" in text:
        names = [re.sub(r"^\s*(?:and|&) ", "", name) for name in re.split(r"[;|]", text)]
    elif is_marked_as_organisation(text) or ("," not in text and _is_one_organisation(text)):
        names = [text]
    else:
        pieces = re.split(r",? (?:and|AND|&) ", text)
        inverted = len(pieces) > 1 and all(piece.count(",") == 1 for piece in pieces)
        names = pieces if inverted else [name for piece in pieces for name in _split_commas(piece)]
    return [name.strip() for name in names if name.strip()] + ["others"] * et_al_count


def is_marked_as_organisation(text: str) -> bool:
    """Tells whether a final comma marks one organisation, as in EndNote, and is not a stray one."""
    if not text.endswith(",") or ANONYMOUS.fullmatch(name := text[:-1].strip()):
        return False
    first, *others = re.split(r",|\s(?:and|&)\s", name)
    if not others:
        has_initial = "." in name and sounds_personal(name)
        return not (has_initial or is_placeholder(name) or ET_AL.search(name))
    if is_organisation(first) or LEGAL_FORM.fullmatch(",".join(others).strip()):
        return True
    # An inverted name and a list of people both begin with something that could be a name.
    if "," in name:
        return is_organisation(name) and not _starts_with_person(name)
    return not sounds_personal(first)


def _starts_with_person(text: str) -> bool:
    first, second, *_ = text.split(",")
    return sounds_personal(first) or sounds_personal(f"{first},{second}")


def _is_one_organisation(text: str) -> bool:
    pieces = text.split(" and ")
    return len(pieces) <= 2 and any(map(is_organisation, pieces))


def _split_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and (SUFFIX.fullmatch(part) or is_initials(part)):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    if len(parts) % 2 or CJK.search(text) or any("," in part for part in parts):
        return parts
    families, givens = parts[::2], parts[1::2]
    if all(map(_could_be_family, families)) or (len(parts) == 2 and " " not in givens[0]):
        return [f"{family}, {given}" for family, given in zip(families, givens, strict=True)]
    return parts


def _could_be_family(text: str) -> bool:
    return all(token.lower() in PARTICLES for token in text.split()[:-1])


def could_be_two(text: str) -> bool:
    """Tells whether what looks like one inverted name may be two people: "Pia Nord, Ola Berg"."""
    parts = split_names(text) if text.count(",") == 1 else []
    return len(parts) == 2 and all(len(p) > 1 and not is_initials(p.split()[-1]) for p in parts)


def split_glued_names(text: str) -> list[str]:
    """Gives the names that Springer's CSV joins with nothing: "Josef SpillnerCristian Mateos"."""
    if ENDS_IN_INITIAL.search(text):  # "Kuklev E.A.Shapkin V.S."
        return AFTER_INITIALS.split(text)
    names, start = [], 0
    for match in GLUED.finditer(text):
        at = match.start()
        if text[at - 1].islower() and text[at].isupper() and " " in text[start:at]:
            names.append(text[start:at])
            start = at
    return [*names, text[start:]]


@lru_cache(maxsize=1 << 17)
def name_words(name: Name) -> tuple[str, ...]:
    """Gives a name's folded words, which do not depend on where a source divided the name."""
    text = re.sub("['’ʼ]", "", f"{name.given} {name.family}")
    *given, family = words(text) or (text,)
    return (*given, UMLAUT.sub("", family))


@lru_cache(maxsize=1 << 17)
def name_block(name: Name) -> str:
    """Gives a key like "chen_j", which is equal for every way to abbreviate a name."""
    *given, family = name_words(name)
    if name.is_group:
        return "_".join([*given, family])
    return f"{family}_{given[0][0]}" if given else family
