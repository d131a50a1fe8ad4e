"""Other forms that one person's name takes: nicknames, transliterations and typos."""

import re
from functools import lru_cache

from kg.clean.names import Name, parse_name
from kg.clean.organisations import is_organisation
from kg.clean.text import words
from kg.clean.typos import MIN_LETTERS, is_typo

# Each name, then the forms of it that are not simply its beginning.
_NICKNAMES = """
    alexander sasha sandy alec; andrew andy drew; anthony tony; barbara barb; benjamin benny;
    catherine cathy kate katie kathy katherine kathryn; charles chuck charlie; daniel danny;
    david dave; deborah debbie; donald donnie; edward ed ted eddie ned; eleftherios lefteris;
    elizabeth liz beth betsy betty lisa; emmanouil manolis manos; eugene gene;
    evgeny yevgeny evgenii evgeni yevgeniy; francis frank; francisco paco; frederick fritz;
    georgios george yorgos giorgos; gerald jerry gerry; giuseppe beppe pino; harold hal harry;
    henry hank harry; ioannis yannis giannis yiannis; jacob jake koby kobi; james jim jimmy jamie;
    jennifer jenny; john jack johnny; jose pepe; joseph joe yossi yosef; judith judy;
    kenneth kenny; konstantinos kostas costas; lawrence larry laurence; margaret peggy meg maggie;
    michael mike mick; mikhail misha; nicholas nick; nikolaos nikos; panagiotis panos;
    patricia patty trish; rebecca becky; richard dick rick; robert bob bobby; ronald ronnie;
    shmuel mooly; stephen steve steven; susan sue; theodore ted; thomas tom tommy;
    vasileios vassilis vasilis; vladimir volodya; william bill billy; yitzhak isaac itzik;
    yuri iouri juri yury yuriy iurii; zachary zack; yulia julia iuliia
"""
FORMAL_NAMES: dict[str, tuple[str, ...]] = {}
for _formal, *_others in map(str.split, _NICKNAMES.split(";")):
    for _form in (_formal, *_others):
        FORMAL_NAMES[_form] = (*FORMAL_NAMES.get(_form, ()), _formal)

# Many people have these family names, though far fewer than have one of `COMMON_FAMILIES`.
FREQUENT_FAMILIES = frozenset(words(
    "johnson williams brown jones miller davis wilson anderson taylor thomas moore martin jackson "
    "thompson white harris clark lewis robinson walker young allen king wright scott hill green "
    "adams nelson baker hall campbell mitchell carter roberts phillips evans turner parker edwards "
    "collins stewart morris murphy cook rogers morgan cooper bell kelly ward watson cohen levy "
    "garcia rodriguez martinez hernandez lopez gonzalez perez sanchez ramirez torres gomez diaz "
    "fernandez silva santos oliveira souza costa pereira ferreira lima rodrigues almeida carvalho "
    "muller schmidt schneider fischer weber meyer wagner becker schulz hoffmann koch richter klein "
    "wolf hansen jensen nielsen andersson johansson rossi russo ferrari ivanov petrov popov novak "
    "sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi kato yoshida yamada "
    "patel shah das roy jain agarwal mishra reddy rao ghosh ahmed ahmad hassan rahman islam "
    "hussain mohamed yilmaz kaya pham hoang yoon lim shin kwon hong oh seo hwang tsai hsu ho lai "
    "chiang chou chung liao lau lam leung cheung qin qian dai xia hou meng xiong bai zhong fang"
))  # fmt: skip
SOUNDS = {
    "tsch": "c", "tch": "c", "sch": "s", "ch": "c", "sh": "s", "cz": "c", "ck": "k", "kh": "h",
    "dt": "t", "ks": "x", "ph": "f", "ff": "v", "th": "t", "w": "v", "j": "i", "y": "i", "z": "s",
}  # fmt: skip
SOUND = re.compile("|".join(SOUNDS))
DOUBLED = re.compile(r"(.)\1+")
SYLLABLE = (
    r"(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
    r"(?:[iu]?(?:ang|eng|ong|ai|ao|an|ei|en|ou|a|e|o)|ing|in|un|ui|i|u)"
)
PINYIN = re.compile(f"(?:{SYLLABLE}){{1,2}}")
KOREAN = frozenset(words("kim lee park choi jung kang cho yoon lim shin kwon oh seo hwang ahn ko"))


@lru_cache(maxsize=1 << 16)
def sound(word: str) -> str:
    """Gives a key that is equal for a word's transliterations, like Tchebycheff and Chebychev."""
    spoken = SOUND.sub(lambda match: SOUNDS[match[0]], word).replace("ou", "u")
    return DOUBLED.sub(r"\1", spoken)


@lru_cache(maxsize=1 << 16)
def consonants(word: str) -> str:
    """Gives a key of a word that most typos leave as it is."""
    spoken = sound(word).replace("m", "n")
    return DOUBLED.sub(r"\1", spoken[0] + re.sub("[aeiou]", "", spoken[1:]))


def is_misspelling(one: str, other: str) -> bool:
    """Tells whether two words of names differ by a typo, as they are written or as they sound."""
    if min(len(one), len(other)) < MIN_LETTERS:
        return False
    return is_typo(one, other) or is_typo(sound(one), sound(other), min_letters=0)


@lru_cache(maxsize=1 << 16)
def is_syllabic(given: str, family: str) -> bool:
    """Tells whether a name looks East Asian, where one other syllable makes it another name."""
    return family in KOREAN or bool(re.fullmatch(SYLLABLE, family) and PINYIN.fullmatch(given))


def is_nickname(one: str, other: str) -> bool:
    """Tells whether two folded given names are forms of one name, as Bob and Robert are."""
    return not set(FORMAL_NAMES.get(one, ())).isdisjoint(FORMAL_NAMES.get(other, ()))


def as_personal(name: Name) -> Name:
    """Reads a name that was marked as an organisation's as a person's, if it could be one."""
    if name.is_group and len(name.family.split()) <= 4 and not is_organisation(name.family):
        return parse_name(name.family) or name
    return name
