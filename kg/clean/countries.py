"""The country at the end of an address."""

import re
from functools import cache

from kg.clean.text import text_key

# What the databases write, and ISO 3166 does not.
SPELLINGS = {
    "GB": "England, Scotland, Wales, Northern Ireland, North Ireland, UK, Great Britain",
    "CN": "Peoples R China, PR China, People's Republic of China", "KR": "Korea, Republic of Korea",
    "RU": "Russia", "TR": "Turkey", "AE": "U Arab Emirates, UAE", "NL": "The Netherlands",
    "BA": "Bosnia & Herceg", "MK": "Macedonia", "PS": "Palestine", "BN": "Brunei", "MO": "Macau",
    "CI": "Cote Ivoire, Ivory Coast", "BY": "Byelarus", "CG": "Rep Congo, Congo Brazzaville",
    "CD": "Dem Rep Congo, Democratic Republic Congo, Congo Kinshasa, DR Congo, Zaire",
    "TT": "Trinidad Tobago", "DO": "Dominican Rep", "PG": "Papua N Guinea", "XK": "Kosovo",
    "DE": "Deutschland, Fed Rep Ger, West Germany", "BR": "Brasil", "ES": "España", "IT": "Italia",
    "US": "USA, US", "SZ": "Swaziland", "LY": "Libyan Arab Jamahiriya",
}  # fmt: skip
US_STATE = re.compile(
    r"^(?:A[LKZR]|C[AOT]|D[CE]|FL|GA|HI|I[DLNA]|K[SY]|LA|M[EDAINSOT]|N[EVHJMYCD]"
    r"|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[TA]|W[AVIY])(?: \d{5}(?:-\d{4})?)?(?: USA)?$"
)
# The country is meant only after one of its cities. After any other, Georgia is the state.
GEORGIAN = re.compile("Tbilisi|Batumi|Kutaisi|Rustavi|Telavi|Zugdidi|Gori\\b|Georgian")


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


@cache
def states() -> dict[str, str]:
    """Gives the country of each state or province, with which North Americans end an address."""
    import pycountry

    divisions = (each for each in pycountry.subdivisions if each.country_code in ("US", "CA"))
    return {text_key(each.name): each.country_code for each in divisions}


def split_off_country(parts: list[str]) -> tuple[list[str], str]:
    """Gives the parts before the country, and the country's code, if one of the last two is it."""
    for at in reversed(range(len(parts))[-2:]):
        key = text_key(re.sub(r"\d", "", parts[at]))
        is_state = key == "georgia" and not GEORGIAN.search(" ".join(parts))
        if key == "wa" and "Australia" in " ".join(parts):
            return parts[:at], "AU"
        if is_state or US_STATE.search(parts[at]):
            return parts[:at], "US"
        if code := _countries().get(key) or (at and states().get(key)):
            return parts[:at], code
    if parts and (match := re.fullmatch(r"(.+) (?:USA|U\.S\.A)", parts[-1])):
        return [*parts[:-1], match[1]], "US"
    return parts, ""
