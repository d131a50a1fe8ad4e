"""The country at the end of an address."""

import re
from functools import cache, lru_cache

from kg.clean.text import text_key, words
from kg.clean.word_lists import SMALL_WORDS

# What the databases write, and ISO 3166 does not.
SPELLINGS = {
    "GB": "England, Scotland, Wales, Northern Ireland, North Ireland, UK, Great Britain",
    "CN": "Peoples R China, PR China, People's Republic of China", "KR": "Korea, Republic of Korea",
    "RU": "Russia", "TR": "Turkey", "AE": "UAE", "NL": "The Netherlands",
    "BA": "Bosnia & Herceg", "CV": "Cape Verde", "MM": "Burma", "VA": "Vatican", "FM": "Micronesia",
    "MK": "Macedonia", "PS": "Palestine", "BN": "Brunei", "MO": "Macau",
    "CI": "Cote Ivoire, Ivory Coast", "BY": "Byelarus", "CG": "Congo Brazzaville",
    "CD": "Congo Kinshasa, DR Congo, Zaire",
    "XK": "Kosovo", "FK": "Falkland Islands", "VC": "Saint Vincent", "SH": "Saint Helena",
    "DE": "Deutschland, West Germany, Ger Dem Rep", "BR": "Brasil", "ES": "España", "IT": "Italia",
    "US": "USA, US", "SZ": "Swaziland", "LY": "Libyan Arab Jamahiriya",
}  # fmt: skip
US_STATE = re.compile(
    r"^(?:A[LKZR]|C[AOT]|D[CE]|FL|GA|HI|I[DLNA]|K[SY]|LA|M[EDAINSOT]|N[EVHJMYCD]"
    r"|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[TA]|W[AVIY])(?: \d{5}(?:-\d{4})?)?(?: USA)?$"
)
# The country is meant only after one of its cities. After any other, Georgia is the state.
GEORGIAN = re.compile("Tbilisi|Batumi|Kutaisi|Rustavi|Telavi|Zugdidi|Gori\\b|Georgian")

CONGOLESE = re.compile("Kinshasa|Lubumbashi|Kisangani|Bukavu|Goma|Butembo|Mbuji|Kananga|Kivu")


def _key(name: str) -> tuple[str, ...]:
    """Gives a name's words sorted, so that "Congo, Republic of the" equals the usual order."""
    name_words = (word for word in words(re.sub(r"[\d'’]", "", name)) if word not in SMALL_WORDS)
    return tuple(sorted("saint" if word == "st" else word for word in name_words))


@lru_cache(maxsize=1 << 12)
def country_code(name: str) -> str:
    """Gives a country's code. Web of Science cuts words short, as in "Cent Afr Republ"."""
    if code := _countries().get(key := _key(name)):
        return code
    if not 1 < len(key) < 5 or max(map(len, key)) < 3:
        return ""
    fitting = {
        code
        for full, code in _countries().items()
        if len(full) == len(key) and all(map(str.startswith, full, key))
    }
    return fitting.pop() if len(fitting) == 1 else ""


@cache
def _countries() -> dict[tuple[str, ...], str]:
    """Gives the code of each country, by the `_key` of each of its names."""
    import pycountry

    codes = {
        _key(name): country.alpha_2
        for country in pycountry.countries
        for attribute in ("name", "common_name", "official_name")
        if (name := getattr(country, attribute, ""))
    }
    for code, spellings in SPELLINGS.items():
        codes |= dict.fromkeys(map(_key, spellings.split(",")), code)
    return codes


@cache
def country_name(code: str) -> str:
    import pycountry

    known = pycountry.countries.get(alpha_2=code)
    return str(getattr(known, "common_name", None) or getattr(known, "name", code))


@cache
def states() -> dict[str, str]:
    """Gives the country of each state or province, with which North Americans end an address."""
    import pycountry

    divisions = (
        division for division in pycountry.subdivisions if division.country_code in ("US", "CA")
    )
    return {text_key(division.name): division.country_code for division in divisions}


def split_off_country(parts: list[str]) -> tuple[list[str], str]:
    """Gives the parts before the country, and the country's code, if one of the last two is it."""
    if (
        len(parts) > 1
        and re.search("(?i)rep|islands", parts[-1])
        and (code := country_code(" ".join(parts[-2:])))
    ):
        return parts[:-2], code
    for at in reversed(range(len(parts))[-2:]):
        key = text_key(re.sub(r"\d", "", parts[at]))
        is_state = key == "georgia" and not GEORGIAN.search(" ".join(parts))
        if key == "wa" and "Australia" in " ".join(parts):
            return parts[:at], "AU"
        if is_state or US_STATE.search(parts[at]):
            return parts[:at], "US"
        if key == "congo" and CONGOLESE.search(" ".join(parts)):
            return parts[:at], "CD"
        if (
            code := country_code(parts[at])
            or _countries().get((key,), "")
            or (states().get(key, "") if at else "")
        ):
            return parts[:at], code
    if parts and (match := re.fullmatch(r"(.+) (?:USA|U\.S\.A)", parts[-1])):
        return [*parts[:-1], match[1]], "US"
    # Some leave out the commas, so that the country follows the postcode.
    if (
        parts
        and (match := re.fullmatch(r"(.*\d) (\D+)", parts[-1]))
        and (code := country_code(match[2]))
    ):
        return [*parts[:-1], match[1]], code
    return parts, ""
