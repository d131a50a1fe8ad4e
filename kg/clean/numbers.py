"""Numbers in text: years, pages, editions and counts."""

import re

from kg.clean.text import Report, excerpt, fold, ignore, words
from kg.errors import Error

YEAR = re.compile(r"(?<![\d,])(1[0-9]\d\d|20\d\d|21\d\d)(?!\d)", re.ASCII)
COMPACT_DATE = re.compile(r"(?<!\d)(1[89]\d\d|20\d\d)(0\d|1[0-2])(?:[0-3]\d)?(?!\d)", re.ASCII)
GROUPED_YEAR = re.compile(r"([12])[,.' \u00a0\u202f](\d{3})(?:[.,]0+)?", re.ASCII)
SHORT_DATE = re.compile(r"\w{1,3}[-/.](?:\w{1,3}[-/.])?\d{1,2}")
DASH = re.compile(" ?[-‐‑‒–—−]+ ?")
PAGE_RANGE = re.compile(r"([a-zA-Z]{0,2})(\d{1,9})-\1?(\d{1,9})", re.ASCII)
MONTHS = words("jan feb mar apr may jun jul aug sep oct nov dec")
NAMED_MONTH = re.compile(rf"\b({'|'.join(MONTHS)})", re.ASCII | re.IGNORECASE)
NUMBERED_MONTH = re.compile(r"(?:\d{4}[-/年]|(?=\d+$))(0?[1-9]|1[0-2])(?!\d)", re.ASCII)
MONTH_AND_YEAR = re.compile(r"(0?[1-9]|1[0-2])[-/.]\d{4}$", re.ASCII)
YEAR_LAST = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d{4}", re.ASCII)
ORDINALS = words("first second third fourth fifth sixth seventh eighth ninth tenth")


def clean_year(text: str, report: Report = ignore) -> int | None:
    """Gives the first year of a date or a range, in any spelling that writes the year out."""
    if grouped := GROUPED_YEAR.fullmatch(text.strip()):
        return int(grouped[1] + grouped[2])
    if match := YEAR.search(text) or COMPACT_DATE.search(text):
        return int(match[1])
    if SHORT_DATE.fullmatch(text.strip()):
        report(f"the date {excerpt(text)} does not say which year it means; write four digits")
    else:
        report(f"found no year in {excerpt(text)}; write four digits, or remove it")
    return None


def month_in(text: str) -> int | None:
    """Gives the month of a date or a month field, unless it could also be a day, as in 3/5/2020."""
    if number := NUMBERED_MONTH.match(text) or MONTH_AND_YEAR.match(text):
        return int(number[1])
    if date := COMPACT_DATE.fullmatch(text):
        return int(date[2]) or None
    if date := YEAR_LAST.match(text):
        months = {number for number in map(int, date.groups()) if 1 <= number <= len(MONTHS)}
        return months.pop() if len(months) == 1 else None
    return MONTHS.index(name[1].lower()) + 1 if (name := NAMED_MONTH.search(fold(text))) else None


def clean_pages(text: str) -> str:
    """Pages in the form "444-446", also from "pp. 444--446" and from MEDLINE's "444-6"."""
    text = DASH.sub("-", re.sub(r"^(?:pp?\.|pp |pages? ) ?", "", text, flags=re.I)).strip("- ")
    if not any(char.isdigit() for char in text) and not re.fullmatch("(?i)[ivxlc-]*", text):
        return ""  # "No Pagination Specified", "n/a-n/a".
    if match := PAGE_RANGE.fullmatch(text):
        letter, first, last = match.groups()
        last = first[: -len(last)] + last  # The digits that it leaves out are those of the first.
        if int(last) == int(first):
            return letter + first
        if int(last) > int(first):
            return f"{letter}{first}-{letter}{last}"
    return text


def edition_number(text: str) -> str:
    """Gives a key that is equal for "2nd", "2" and "Second edition"."""
    if digits := re.search(r"\d+", text):
        return digits[0]
    folded = fold(text)
    return next((str(n) for n, word in enumerate(ORDINALS, 1) if word in folded), folded)


def years_in(text: str | None) -> tuple[int, int] | None:
    """Gives the first and the last year of a range that a user typed, or None for no text."""
    if not (text := str(text or "").strip()):
        return None
    if match := re.fullmatch(r"([0-9]{4})?\s*([-–]|\.\.)?\s*([0-9]{4})?", text[:40]):
        start, dash, end = match.groups()
        if start and not (dash or end):
            return int(start), int(start)
        first, last = int(start or 0), int(end or 9999)
        if dash and (start or end) and first <= last:
            return first, last
    raise Error(f"{excerpt(text)} is no range of years; write 2020, 2015-2024, 2015- or -2010")


def counted(count: int, noun: str, plural: str = "") -> str:
    """Gives "1 record" or "1,200 records"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
