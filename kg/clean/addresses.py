"""The institution and the country in an author's address."""

import re
from functools import lru_cache

from kg.clean.countries import split_off_country, states
from kg.clean.institution_names import institution_words
from kg.clean.privacy import without_secrets
from kg.clean.text import text_key, words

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
    r"\binst|hospital|clinic|college|school|foundation|ministry|agency|\b(?:inc|ltd|gmbh|corp)\b",
    r"cent(?:er|re|ro)|laborator|research|museum",
))  # fmt: skip
# PubMed appends the first, and OpenAlex has kept the second from Microsoft Academic.
# Publishers add ids, and the American Psychiatric Association the authors' names.
CLUTTER = re.compile(
    r"(?i:\.? ?(?:electronic address|e-?mail):.*)|#[A-Z]+#|\.? (?:GRID|ISNI|ROR|RINGGOLD): .*"
    r"|^\d+(?=[A-Z][A-Za-z]{2})|^\(?\d\) |(?<=[a-z.]) \((?:[A-Z][a-z]|van )[^()]*\)\.?$"
)
NO_NAME = re.compile(
    r"(?i)^\d+\w?\b(?!.*(?:univ|inst|hosp|lab|gmbh|inc\b|ltd))|\b(?:p\.? ?o\.? )?box \d"
    r"|^\(?deemed\b|^\(?autonomous\)?$"
    r"|\b(?:street|st|road|avenue|ave|rd|drive|boulevard|blvd|lane|way|str|cedex)\.?(?: \d+\w?)?$"
    # Streets and rooms in other languages: a word for them and a name, or a compound and a number.
    r"|^(?:via|viale|piazza|rua|rue|calle|carrer|av|avda|avenida|ul|ulica|jl|jalan|km|bp)\b\.? "
    r"|^(?:room|rm|building|bldg|suite|floor|block|no)\b\.? ?\w*\d"
    r"|^[\w .-]*(?:stra(?:ss|ß)?e|weg|platz|allee|gasse|laan|straat|gatan?|vägen|veien|vej|katu)"
    r" \d[\w-]*$"
    r"|^univ\w* (?:park|campus|town|city)$"
)
POSTAL = re.compile(r"[A-Z]{2}(?: \d{5}\S*)?$|(?:[A-Z]{1,2}-)?\d{4,6}$")
SCHOOL = re.compile("(?i)school|college|univ")
GENERIC = frozenset(institution_words("University Institute Technology College School"))
# Many institutions are called by these words alone, and are told apart by their cities.
SYSTEM = GENERIC | frozenset(
    institution_words("National Indian State Information Management General Children's Hospital")
)
MAX_ITEMS = 5
CONJUNCTION = r"(?:and|&|und|et|e|y) "


@lru_cache(maxsize=1 << 15)
def parse_address(text: str, *, leads_with_name: bool = False) -> tuple[str, str]:
    """Gives the institution's name and the country's code.

    `leads_with_name` says that the institution comes first, as Web of Science writes addresses.
    """
    plain = LEGAL_FORM.sub(" ", CLUTTER.sub("", without_secrets(text[:1000])))
    pieces = [piece.strip(" .*[]") for piece in plain.split(",") if words(piece)]
    parts, country = split_off_country(pieces)
    if len(pieces) > 1 and len(pieces[0].split()) < 3 and POSTAL.match(pieces[1]):
        parts = parts if any(kind.search(pieces[0]) for kind in KINDS) else []  # Only a town.
    if parts and leads_with_name and not (UNIT.match(parts[0]) or NO_NAME.search(parts[0])):
        return parts[0], country
    parts = _with_whole_names(parts)
    named = [part for part in parts if not (UNIT.match(part) or NO_NAME.search(part))]
    likely = (part for kind in KINDS for part in named if kind.search(part))
    # Without a telling word, a name is told from a city by standing first, or before the city.
    others = (part for part in named if part is parts[0] or part.isupper() or named[1:])
    name = (
        next(likely, "")
        or next(others, "")
        or next(filter(SCHOOL.search, filter(UNIT.match, parts)), "")
    )
    campus = _campus(name, named[named.index(name) + 1 :]) if name in named else ""
    name = re.sub(r"^\d+ ?(?=Univ)", "", name.partition(" - ")[0])
    name = re.sub(r"\s*\([^()]*\)$", "", name) or name
    return f"{name}, {campus}" if campus else name, country


def _with_whole_names(parts: list[str]) -> list[str]:
    """Joins the parts that a name's own commas have made, as in "Rope, Sail, and Mast Lab"."""
    joined: list[str] = []
    for part in parts:
        last = joined[-1] if joined else ""
        if last and re.match(CONJUNCTION, part):
            while joined[1:] and " " not in joined[-1]:
                part = f"{joined.pop()}, {part}"
            part = f"{joined.pop()}, {part}"
        elif count := _count_list_items_before(joined, part):
            part = ", ".join([*joined[-count:], part])
            del joined[-count:]
        elif last.endswith(" of") or (
            last and GENERIC.issuperset(institution_words(part)) and " " not in last
        ):
            part = f"{joined.pop()} {part}"
        joined.append(part)
    return joined


def _count_list_items_before(before: list[str], part: str) -> int:
    """Counts the parts that lead up to a list's end, as in "Ministry of Ports, Sea and Air"."""
    if not re.match(rf"\S+(?: \S+)? {CONJUNCTION}", part) or "Univ" in part or UNIT.match(part):
        return 0
    for count, earlier in enumerate(reversed(before[-MAX_ITEMS:]), 1):
        if re.search(r" (?:of|for|de|für) \S+(?: \S+)?$", earlier):
            is_short = re.match(rf"\S+ {CONJUNCTION}", part) and re.search(
                r" (?:of|for|de|für) \S+$", earlier
            )
            is_own_name = any(kind.search(part) for kind in KINDS[:3])
            return count if "Univ" not in earlier and (is_short or not is_own_name) else 0
        if len(earlier.split()) > 2 or any(kind.search(earlier) for kind in KINDS):
            break
    return 0


def split_addresses(text: str) -> list[str]:
    """Splits addresses at semicolons, except where one only parts an institution from its town."""
    addresses: list[str] = []
    for piece in re.split(r"; (?![^()]*\))", text):
        if addresses and not parse_address(addresses[-1])[1] and not parse_address(piece)[0]:
            addresses[-1] += f", {piece}"
        else:
            addresses.append(piece)
    return addresses


def _campus(name: str, later: list[str]) -> str:
    """Gives the city that tells one campus of "University of California" from another."""
    state = re.fullmatch(r"(?:The )?Univ(?:ersity|\.)? of (.+)", name)
    is_common = SYSTEM.issuperset(institution_words(name)) or re.match(r"(?:St\.?|Saint) ", name)
    if not (text_key(state[1]) in states() if state else is_common):
        return ""
    places = (re.sub(r"[\d\s-]+$", "", part) for part in later)
    return next(
        (
            place
            for place in places
            if re.fullmatch(r"[^\W\d][\w .-]+", place)
            and not any(kind.search(place) for kind in KINDS)
        ),
        "",
    )
