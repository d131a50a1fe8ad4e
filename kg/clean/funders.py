"""The funders in a database's list, without their acronyms and the numbers of their grants."""

import re
from itertools import takewhile

MAX_LENGTH = 150
# Web of Science has grants in brackets, and Scopus after a colon or in parentheses.
GRANTS = re.compile(r"\[[^\]]*\]|Funding Source:[^;]*|,? \([^()]*\d[^()]*\)|(?<=\S): [^;]*\d[^;]*")
REPEATED = re.compile(r"^(.{4,200}?)\1.*")  # Scopus's BibTeX has each name twice.
ACRONYM = re.compile(r"\S*[A-Z]\S*[A-Z]\S*|[A-Z\s.&-]+")
WORD = re.compile(r"(?<![\w-])(?:[^\W\d][^\W\dA-Z]{3,}|[^\0-\x7f]{2,})(?![\w-]*\d)")


def funders_in(text: str) -> list[str]:
    """Gives the funders' names in a list that semicolons separate."""
    names = (
        _name(REPEATED.sub(r"\1", item.strip(" ."))) for item in GRANTS.sub("", text).split(";")
    )
    return [name for name in names if 0 < len(name) < MAX_LENGTH]


def _name(item: str) -> str:
    """Gives an item up to its acronym or its first number. A name may have commas of its own."""
    first, *others = item.split(", ")
    if _is_number(first):
        return ""
    is_in_capitals = first.isupper() and " " in first
    before_numbers = takewhile(
        lambda part: not (_is_number(part) or (ACRONYM.fullmatch(part) and not is_in_capitals)),
        others,
    )
    name = ", ".join(
        [
            first,
            *takewhile(lambda part: not part[:1].islower() or part[:4] == "and ", before_numbers),
        ]
    )
    return (name if len(name) < MAX_LENGTH else first).strip(" ,.")


def _is_number(text: str) -> bool:
    """Tells whether a text is a grant's number: it has several digits and no ordinary word."""
    return len(re.findall(r"\d", text)) > 1 and not WORD.search(text)
