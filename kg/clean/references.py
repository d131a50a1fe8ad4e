"""Keys by which a reference without a DOI finds the paper that it means."""

import re

from kg.clean.names import name_words, parse_name
from kg.clean.text import text_key

# "Wallenius J, 2008, MANAGE SCI, V54, P1336", or with a comma before the initials or given names.
WEB_OF_SCIENCE = re.compile(
    r"([^,]+)(, [^,\d]{1,40})?, (\d{4}), .*?, V(\w+), (?:P|ARTN )[A-Za-z]?(\d+)"
)
# "Tang, S., Zong, C., A title (2021) Tsinghua Sci. Technol., 27 (1), pp. 41-57"
AUTHORS = r"(?:[^,]{1,40}, (?:(?:[^\W\d_]{1,2}\.-? ?){1,5}|[A-Z][A-Z-]{0,3}), )++"
SCOPUS = re.compile(rf"({AUTHORS})(.*?) ?\((\d{{4}})\)(.*)")
# "Tang S., Zong C., A title, Tsinghua Sci. Technol., 27, 1, pp. 41-57, (2021)"
NEWER_SCOPUS = re.compile(r"((?:[^,]{1,40} (?:[^\W\d_]\.-?){1,5}, )++)([^,]+)(.*)\((\d{4})\)")
PLACE = re.compile(r", (\d+)(?: \([^()]*\)|, [\d-]+)?, pp?\. [A-Za-z]?(\d+)")
MIN_TITLE = 20


def paper_keys(family: str, year: object, volume: str, page: str, title: str) -> tuple[str, ...]:
    """Gives a paper's keys: its first author's family name with its place, and with its title."""
    keys = []
    if family and year and volume and page:
        keys.append(f"place:{family} {year} {volume} {page}")
    if len(title_key := text_key(title)) >= MIN_TITLE:
        keys.append(f"title:{family} {year} {title_key}")
    return tuple(keys)


def reference_keys(text: str) -> tuple[str, ...]:
    """Gives the `paper_keys` of a reference in the style of Web of Science or of Scopus."""
    text = text[:1500]
    if match := WEB_OF_SCIENCE.match(text):
        author, given, year, volume, page = match.groups()
        family = re.sub(r"(?: [A-Z][A-Z.-]{0,5})+$", "", author)
        if family == author and not given:  # No initials, so a given name may follow the family's.
            family = author.strip().partition(" ")[0]
        return paper_keys(_family(family), year, volume, page, "")
    if match := SCOPUS.match(text):
        author, title, year, rest = match.groups()
    elif match := NEWER_SCOPUS.match(text):
        author, title, rest, year = match.groups()
    else:
        return ()
    volume, page = place.groups() if (place := PLACE.search(rest)) else ("", "")
    family = re.sub(r"(?: \S+\.)+$", "", author.partition(",")[0])
    keys = paper_keys(_family(family), year, volume, page, title)
    # A paper is often cited by the year in which it was first online.
    adjacent_years = (
        paper_keys(_family(family), int(year) + step, "", "", title) for step in (1, -1)
    )
    return (*keys, *(key for year_keys in adjacent_years for key in year_keys))


def _family(text: str) -> str:
    """Gives the folded last word of a family name, as `paper_keys` takes it."""
    name = parse_name(text, given_first=True)
    return name_words(name)[-1] if name else ""
