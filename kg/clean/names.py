"""Personal names in the orders that exports use, and lists of them."""

import re
from functools import lru_cache

from msgspec import Struct

from kg.clean.organisations import ORGANISATION, PARTICLES, is_brand, is_organisation
from kg.clean.text import CJK, is_placeholder, words

SUFFIX = re.compile(r"(?:[JS]n?r\.?|II|III|IV|[23][nr]d)")
DEGREE = re.compile(r",\s(?:Ph\.? ?D|M\.?Sc|MPH|MBBS)\.?$")
MISCASED_SUFFIX = re.compile(r"(?<=\w )(?:[Ii]ii|[js]r\.?)$")  # Not "Ii", which is a family name.
# "And others" in several languages, and the marks with which Google Scholar cuts a list.
ET_AL = re.compile(
    r"(?i)(?:^|[,;]? )(?:(?:and |& )?(?:others|(?-i:al\.))|et\.? ?al(?:ii)?\.?|u\. ?a\.|и др\.?"
    r"|(?:[ey] )?ou?tros|(?:et )?autres|(?:und )?andere)[.,]?$|[,;]? ?(?:\.\.\.|…|(?<=[,; ])等)$"
)
INITIAL = re.compile(r"(?<!\S)[A-Z]\.")
# A role, or a remark such as the name in another script. The bracket may have been cut off.
ROLE = re.compile(
    r",? (?:[eE]ditors?|eds?\.|Hrsg\.|dir\.)$|(?<=\S) ?\([^()]*\)?(?=,|$)|^\[|\]$|^null | null$"
)
GLUED_INITIAL = re.compile(r"(?<![^\s.-][A-Z]\.)(?<=[A-Z]\.)(?=[A-Z][a-z]{2})")
# A link, a text without letters, one initial, or a trial's number such as NCT02333240.
NO_NAME = re.compile(r"(?i:https?:|www\.).*|[\W\d_]*|[A-Z]\.|[A-Za-z/-]*[A-Z]{2}[/-]?\d{4}\S*")
# The stop that ends a list, as in "S. Bengio.", and not an abbreviation such as "Chr.".
FINAL_STOP = re.compile(r"(?<=[^\W\d_]{5})\.$")
LEADING_INITIALS = re.compile(r"((?:[A-Z]\. )+)(\w{2}.*)")
ANONYMOUS = re.compile(r"\[?(?:anon(?:ymous|\.)?|no authors? (?:name available|listed))\]?", re.I)
# Equal contribution, corresponding author and affiliation marks.
MARKS = re.compile(
    r"[*†‡§¶⋆∗★✉#^¹²³⁰⁴-⁹]+|(?<=[^\W\d_]{2})\d(?:,\d){0,9}$|\(\d{5,}\)|\([eE]ds?\.\)"
)
CONTRIBUTION_MARK = re.compile(r"[*†‡§¶⋆∗★]+")
DBLP_NUMBER = re.compile(r" \d{4}$")
# Family names that look like initials when they are written in capitals: "Jian LI".
SHORT_FAMILIES = frozenset(
    re.split(" ", "LI WU XU YU LU HU HE MA NG LEE KIM LIU SUN GUO ZHU LIN GAO LUO TAN XIE HAN CAO")
)
UMLAUT = re.compile(r"(?<=[aou])e(?=[b-df-hj-np-tv-z]..)")  # Mueller is Müller, but Xue not Xu.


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
    if NO_NAME.fullmatch(text.strip(",; ")):
        return None
    whole = " ".join(DEGREE.sub("", MARKS.sub("", text)).split()).strip(",; ")
    text = _with_cased_suffix(GLUED_INITIAL.sub(" ", ROLE.sub("", whole)))
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if not words(text) or is_placeholder(text) or ANONYMOUS.fullmatch(text):
        return None
    if is_organisation(text) and not ("," in text and is_initials(parts[-1])):
        return group_named(whole)
    # "Silva, JR" has initials, not a suffix; SUFFIX is case-sensitive for that reason.
    suffix = next((part for part in parts[1:] if SUFFIX.fullmatch(part)), "")
    if suffix and (len(parts) > 2 or " " in parts[0] or not is_initials(suffix)):
        parts.remove(suffix)
    else:
        suffix = ""  # "Fomin, IV" has initials too.
    if len(parts) > 1:
        return from_parts(" ".join(parts[1:]), parts[0], suffix)
    tokens = parts[0].split()
    if len(tokens) > 2 and SUFFIX.fullmatch(tokens[-1]):
        suffix = tokens.pop()
    if CJK.search(text):
        return Name("", parts[0])
    if len(tokens) == 1 and is_brand(tokens[0]) and not given_first:
        return Name("", tokens[0], is_group=True)
    tokens[-1] = FINAL_STOP.sub("", tokens[-1])
    if not given_first and (cut := _start_of_trailing_initials(tokens)):
        return from_parts(" ".join(tokens[cut:]), " ".join(tokens[:cut]), suffix)
    cut = _start_of_family(tokens)
    given, family = " ".join(tokens[:cut]), " ".join(tokens[cut:])
    return Name(given, family, suffix) if given_first else from_parts(given, family, suffix)


def group_named(text: str) -> Name:
    """Gives a group's name, and undoes a program's inversion of it, as in "Team, Harbour"."""
    last, comma, rest = text.partition(", ")
    is_inverted = last[:1].islower() or (" " not in last and ORGANISATION.fullmatch(last))
    if comma and is_inverted and "," not in rest:
        text = f"{rest} {last}"
    return Name("", text, is_group=True)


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
        _add_dots(token) if is_initials(token) and not (in_capitals and is_word(token)) else token
        for token in tokens
    ]
    return Name(" ".join(spelled), family, suffix)


def _with_cased_suffix(text: str) -> str:
    """Writes "Daume iii" as "Daume III", and "Davis jr" as "Davis Jr"."""
    return MISCASED_SUFFIX.sub(lambda m: "III" if m[0].endswith("ii") else m[0].title(), text)


def is_word(token: str) -> bool:
    """Tells whether a token in capitals reads as a word, such as "KIM", and not as initials."""
    return len(token) > 2 and token.isalpha() and any(vowel in token for vowel in "AEIOU")


def is_initials(text: str) -> bool:
    """Tells whether a text is only initials, like "IM", "I.M.", "I. M." or "J.-P."."""
    if not text.isupper() or len(text) > 20:
        return False
    runs = re.split(r"[.\s-]+", text.strip(". "))
    longest = 3 if len(runs) == 1 else 2
    return all(run.isalpha() and len(run) <= longest for run in runs)


def _add_dots(initials: str) -> str:
    """Writes "JP" as "J. P.", and "J-P" as "J.-P."."""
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


def without_dblp_number(text: str) -> str:
    return DBLP_NUMBER.sub("", text)


def dblp_number(text: str) -> str:
    """Gives the " 0001" by which dblp tells namesakes apart, or "" if the name has none."""
    return text.removeprefix(without_dblp_number(text))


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
