"""Keys and comparisons for the many ways to write a venue's name."""

import re
from functools import lru_cache

from kg.clean.text import words

FILLERS = words(
    "the of on in and for a an to de la le des du der die und fur et di "
    "proceedings proc annual acm ieee"
)
ORDINAL = re.compile(
    r"\d+(?:st|nd|rd|th)?|first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf)th"
    r"|\w+teenth|(?:twent|thirt|fort|fift|sixt)(?:y|ieth)"
)
MEETING_WORDS = frozenset({"conference", "conf", "international", "int", "intl", "symposium"})
# Publishers, societies and places, which look like a meeting's acronym but are none.
NO_ACRONYM = re.compile(r"ACM|IEEE|IFIP|SIAM|CVF|RSJ|USENIX|USA|UK|[IVX]+|LNCS|PMLR|[A-Z]{2}")
ACRONYM = r"[A-Za-z][a-z]{0,4}[A-Z][\w+&-]{0,12}"
MARKED_ACRONYM = re.compile(
    rf"\(({ACRONYM})(?:[ '’-]{{1,2}}\d\d(?:\d\d)?)?\)"
    rf"|(?:^|[,:@-] ?)({ACRONYM}?)(?:[ -]?['’]\d\d|[ -](?:19|20)\d\d)\b(?! [A-Za-z])"
    rf"|@ ?({ACRONYM})$"
)
LEADING_ACRONYM = re.compile(rf"^{ACRONYM} ?['’]?\d+ ?: ")
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
DATED = re.compile(rf"\b{MONTH}\.? \d|\d {MONTH}|, (?:{ACRONYM} ?)?['’]?\d\d")
SERIES = re.compile(
    r"(?i)lecture notes|proceedings? series|ceur|communications in computer and information"
    r"|advances in intelligent systems|procedia|sigplan not|machine learning research\W*\d"
)


@lru_cache(maxsize=1 << 15)
def venue_words(name: str) -> tuple[str, ...]:
    """The words that identify a venue, without year, ordinal, place, date, bracket or subtitle."""
    text = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", " ", name)
    separator = r",| [-–—] | : " if DATED.search(text) else r" [—:] |\. ?Conference: "
    pieces = [LEADING_ACRONYM.sub("", piece) for piece in re.split(separator, text)]
    for piece in pieces:
        if kept := tuple(w for w in words(piece) if w not in FILLERS and not ORDINAL.fullmatch(w)):
            return kept
    return words(name)


@lru_cache(maxsize=1 << 15)
def venue_key(name: str) -> str:
    kept = venue_words(name)
    if len(kept) == 2 and kept[1] in ("conference", "conf") and name.split()[0].isupper():
        return kept[0]  # dblp's "SIGMOD Conference".
    return " ".join(kept)


@lru_cache(maxsize=1 << 15)
def venue_acronym(name: str) -> str:
    """The acronym that a name marks, as in "…, PPoPP 2023", "(PPoPP '23)" or "PPoPP '23: …"."""
    marked = (next(filter(None, match.groups())) for match in MARKED_ACRONYM.finditer(name))
    acronyms = (re.sub(r"-\d+$", "", text) for text in marked)
    return next((text for text in acronyms if not NO_ACRONYM.fullmatch(text)), "")


@lru_cache(maxsize=1 << 15)
def is_series(name: str) -> bool:
    """Whether a name is that of a publisher's series, in which many venues appear."""
    return SERIES.search(name) is not None


def venue_initials(name: str) -> str:
    return "".join(word[0] for word in venue_words(name))


def abbreviates(short: str, full: str) -> bool:
    """Whether `short` abbreviates each of the several words of `full`, like "Natl Acad Sci"."""
    shorts, fulls = venue_words(short), venue_words(full)
    return len(shorts) == len(fulls) > 1 and all(map(_is_short_for, shorts, fulls))


def _is_short_for(short: str, full: str) -> bool:
    if full.startswith(short):
        return True
    letters = iter(full)
    is_contraction = len(short) <= 5 and short[0] == full[0] and short[-1] == full[-1]
    return is_contraction and all(letter in letters for letter in short)


@lru_cache(maxsize=1 << 16)
def venues_agree(one: str, other: str) -> bool:
    """Whether two names could mean one venue. This is too loose a test to merge venues by."""
    for short, full in ((one, other), (other, one)):
        shorts = [word for word in venue_words(short) if word not in MEETING_WORDS]
        fulls = [word for word in venue_words(full) if word not in MEETING_WORDS]
        initials = (venue_initials(full), "".join(word[0] for word in fulls))
        keys = (venue_key(full), venue_acronym(full).lower(), *initials)
        if venue_key(short) in keys or abbreviates(short, full):
            return True
        starts = range(len(fulls) - len(shorts) + 1)[:3]
        if len(shorts) > 1 and any(all(map(_is_short_for, shorts, fulls[at:])) for at in starts):
            return True
    return venue_acronym(one).lower() == venue_acronym(other).lower() != ""
