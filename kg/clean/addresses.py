"""The institution and the country in an author's address."""

import re
from functools import cache, lru_cache

from kg.clean.privacy import without_secrets
from kg.clean.text import text_key, words

# What the databases write, and ISO 3166 does not.
SPELLINGS = {
    "GB": "England, Scotland, Wales, Northern Ireland, North Ireland, UK, Great Britain",
    "CN": "Peoples R China, PR China, People's Republic of China", "KR": "Korea, Republic of Korea",
    "RU": "Russia", "TR": "Turkey", "AE": "U Arab Emirates, UAE", "NL": "The Netherlands",
    "BA": "Bosnia & Herceg", "MK": "Macedonia", "PS": "Palestine", "BN": "Brunei", "MO": "Macau",
    "CI": "Cote Ivoire, Ivory Coast", "CD": "Dem Rep Congo, Democratic Republic Congo",
    "TT": "Trinidad Tobago", "DO": "Dominican Rep", "PG": "Papua N Guinea", "XK": "Kosovo",
    "DE": "Deutschland, Fed Rep Ger, West Germany", "BR": "Brasil", "ES": "España", "IT": "Italia",
    "US": "USA, US", "SZ": "Swaziland", "LY": "Libyan Arab Jamahiriya",
}  # fmt: skip
US_STATE = re.compile(
    r"(?:^| )USA$|^(?:A[LKZR]|C[AOT]|D[CE]|FL|GA|HI|I[DLNA]|K[SY]|LA|M[EDAINSOT]|N[EVHJMYCD]"
    r"|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[TA]|W[AVIY])(?: \d{5}(?:-\d{4})?)?$"
)
LEGAL_FORM = re.compile(r", (?=(?:Inc|Ltd|LLC|GmbH)\b)")
UNIT = re.compile(
    r"(?i)^(?:the )?(?:d[eé]p(?:t\b|art)|dip(?:art|\.)|fac(?:ul|ol|\b)|div(?:ision|\b)|chair"
    r"|section|unit\b|program|lehrstuhl|fachbereich|(?:graduate |business )?school (?:of|for)"
    r"|college of|sch\b)"
)
# The kinds of institution. A part of an address that names an earlier kind is the likelier name.
KINDS = tuple(re.compile(pattern, re.IGNORECASE) for pattern in (
    r"univ|uniw|[ií]nstitute? (?:of|de) tec|pol[iy]t[eé]c|hochschule|\bETH\b|\bKU\b|\bTU\b",
    r"academy of|council|\bCNRS\b|\bINRIA\b|business school|college$|[eé]cole",
    r"inst|hospital|clinic|college|school|foundation|ministry|agency|\b(?:inc|ltd|gmbh|corp)\b",
    r"cent(?:er|re|ro)|laborator|research|museum",
))  # fmt: skip
FILLERS = frozenset(words(
    "the of and for at in de del della di do da dos des du d la le los degli studi y e et fur zu"
))  # fmt: skip
# Web of Science's abbreviation of a word, then how that word begins, in any language.
ABBREVIATED = """univ uniw; inst istitu; tech technol tecn; ctr center centre centro cent central;
natl national nacional nacl nazl nazional; sci scien cien; acad; coll college; sch school; hosp;
med medic; fed federal; polytech politec polytec; econ; int internation; res research; agr agric;
engn engineer; informat; commun; telecommun; elect electr; aeronaut; astronaut; syst; lab laborator;
polit; adm admin; hlth health; def defen; environm environ; appl; adv advanc; assoc; fdn foundat;
minist; transportat transport; nat natur; ind industr; educ; chem; phys; math; pharmaceut;
pharmacol; petr petroleum; min mining; financ; st saint; autonom; catol; management manag; vocat;
dev develop; corp; intellig; agcy agency; grp group; bur bureau; commiss; disabil; aquat; soc socia;
s south; n north; e east; w west; cathol; biol; comp comput; evaluat; innovat; reg region;
org organi; lisbon lisboa; milan; rome roma; turin torino; naples napoli; munich munchen"""
STEMS = {stem: forms[0] for forms in map(str.split, ABBREVIATED.split(";")) for stem in forms}
# These stems count only as whole words, since unrelated words begin with them too.
WHOLE_WORDS = frozenset(words(
    "int st nat min ind cent sch ctr res med fed def dev lab coll elect bur reg org comp soc roma "
    "rome east west"
))  # fmt: skip


@cache
def _countries() -> dict[str, str]:
    import pycountry

    codes = {
        text_key(name): country.alpha_2
        for country in pycountry.countries
        for attribute in ("name", "common_name", "official_name")
        if (name := getattr(country, attribute, ""))
    }
    for code, spellings in SPELLINGS.items():
        codes |= dict.fromkeys(map(text_key, spellings.split(",")), code)
    return codes


@cache
def country_name(code: str) -> str:
    import pycountry

    known = pycountry.countries.get(alpha_2=code)
    return str(getattr(known, "common_name", None) or getattr(known, "name", code))


def _split_off_country(parts: list[str]) -> tuple[list[str], str]:
    """Gives the parts before the country, and the country's code, if one of the last two is it."""
    for at in reversed(range(len(parts))[-2:]):
        if code := _countries().get(text_key(re.sub(r"\d", "", parts[at]))):
            return parts[:at], code
        if US_STATE.search(parts[at]):
            return parts[:at], "US"
    return parts, ""


@lru_cache(maxsize=1 << 15)
def parse_address(text: str, *, leads_with_name: bool = False) -> tuple[str, str]:
    """Gives the institution's name and the country's code.

    `leads_with_name` says that the institution comes first, as Web of Science writes addresses.
    """
    parts = [
        part.strip(" .")
        for part in LEGAL_FORM.sub(" ", without_secrets(text[:1000])).split(",")
        if words(part)
    ]
    parts, country = _split_off_country(parts)
    if not parts:
        return "", country
    if leads_with_name and not UNIT.match(parts[0]):
        return parts[0], country
    named = [part for part in parts if not UNIT.match(part)]
    likely = (part for kind in KINDS for part in named if kind.search(part))
    name = next(likely, parts[0]).partition(" - ")[0]
    return re.sub(r"\s*\([^()]*\)$", "", name) or name, country


@lru_cache(maxsize=1 << 15)
def institution_words(name: str) -> tuple[str, ...]:
    """Gives words that are equal for "Poznan Univ Tech" and "Poznań University of Technology"."""
    kept = [word for word in words(re.sub(r"\([^()]*\)|['’.]", "", name)) if word not in FILLERS]
    if kept and kept[0] == "tu":  # "TU Delft" is a technical university.
        kept = ["tech", "univ", *kept[1:]]
    return tuple(map(_stem, kept)) or words(name)


def _stem(word: str) -> str:
    starts = (word[:length] for length in range(len(word), 2, -1))
    longest = next((each for each in starts if each in STEMS and each not in WHOLE_WORDS), "")
    return STEMS.get(word) or STEMS.get(longest, word)


def institution_key(name: str) -> str:
    """Gives a key with "univ" last, so that it is equal for "Univ Tehran" and "Tehran Univ"."""
    return "".join(sorted(institution_words(name), key=lambda word: word == "univ"))
