"""Finds what a plain-text reference says, by looking in its text for the title of a known work."""

import re
from functools import lru_cache

from rapidfuzz import fuzz

from kg.clean.name_lists import split_names
from kg.clean.names import ET_AL, parse_name
from kg.clean.text import distinct, fold, text_key
from kg.jobs.verify.comparing import Claim
from kg.model import Name, Work
from kg.readers.references import Reference

ADDRESS = re.compile(
    r"(?i)(?:\[online\]\.? ?)?"
    r"(?:(?:available(?: at| from)?|retrieved(?: \w+ \d+, \d+)? from|url|doi):? ?)?"
    r"(?:https?://\S+|\b10\.\d{4,}/\S+)|\barxiv: ?\S+|\babs/\S+"
)
YEAR = re.compile(r"(?<![\d–:-])(1[5-9]\d\d|2[01]\d\d)[a-z]?(?![\d–]|-\d{3})")
OWN_YEAR = re.compile(rf"\({YEAR.pattern}\)")  # Unlike the one in a conference's name.
SEEN_ON = re.compile(r"(?i)\[cited [^\]]*\]|\b(?:last )?(?:accessed|visited)\b.{0,20}?\d{4}")
ARXIV_ID = re.compile(r"(?i)arxiv: ?(\d{4}\.\d{4,5})")
PREPRINT = re.compile(r"(?i)arxiv|\bcorr\b|(?:bio|med|chem)rxiv|preprint")
# A title stands between such marks. One that goes on without them has a word more.
BEFORE_TITLE = re.compile(r'[.:)][\s“"‘\']+|,\s*[“"‘\']|^[“"‘\']?|, ')
QUOTED = re.compile(r'[“"]([^“”"]{10,})[”"]')
AFTER_TITLE = re.compile(r'[.?!,]*[”"’\'](?=\W|$)|[.?!](?=\s|$)|,\s| ?[(\[]|$')
LEAD_IN = re.compile(r"(?i)^\W*(?:in:?\s+)?(?:.{0,200}?\(eds?\.?\)[,.:]?\s*)?")
PIECE_END = re.compile(r"(?<=\w{5})\. |[,;:()]| \d|\. (?=\d)")
# What a style prints between a title and the end, besides a venue.
NO_VENUE = re.compile(r"(?i)\b(?:in|pp?|pages|vol|no|n\.d|\w+ \d\d?, \d{4})\b|[\W\d_]")
MONTH = re.compile(r"(?i)\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\b\.?")


def claim_in(reference: Reference, work: Work) -> Claim:
    """Reads the text as a reference to the work, around whatever is most like its title."""
    text = SEEN_ON.sub(" ", ADDRESS.sub(" ", reference.text))
    as_typed = (f"arxiv:{id}" for id in ARXIV_ID.findall(reference.text))  # Even an impossible one.
    claim = Claim(identifiers=distinct([*reference.identifiers, *as_typed]))
    if not text_key(text):
        return claim
    start, end = _title_span(text, work.title)
    before, after = text[:start], text[end:]
    years = YEAR.findall(before)[:1] or OWN_YEAR.findall(after)[-1:] or YEAR.findall(after)
    names, is_cut = _authors(YEAR.split(before)[0])
    return claim._replace(
        title=text[start:end].strip(' .,“”"'),
        authors=names,
        is_cut=is_cut,
        years=tuple(map(int, years)),
        venues=(venues := _venues(after) if before.strip() else ()),
        is_preprint=bool(PREPRINT.search(venues[0] if venues else reference.text)),
    )


def likely_titles(text: str) -> list[str]:
    """Gives the pieces of a reference that most styles would make of its title."""
    return [*QUOTED.findall(text), *re.split(r"[.?!] ", text)[:40]]


def _title_span(text: str, title: str) -> tuple[int, int]:
    """Gives the span of a reference's title: what it quotes, or what is most like `title`."""
    key = text_key(title)
    quoted = QUOTED.search(text)
    if quoted and re.search(r"[.,:] $", text[: quoted.start()]) and quoted[1][-1] in ",.?!":
        return quoted.span(1)
    starts = [mark.end() for mark in BEFORE_TITLE.finditer(text)]
    ends = [mark.start() for mark in AFTER_TITLE.finditer(text)]
    letters, places = _letters(text)
    near = fuzz.partial_ratio_alignment(key, letters)
    if not (near and key and near.dest_end):
        return 0, len(text)
    first, last = places[near.dest_start], places[near.dest_end - 1] + 1
    nearest_starts = sorted(starts, key=lambda start: abs(start - first))[:3]
    nearest_ends = sorted(ends, key=lambda end: abs(end - last))[:3]
    spans = [(start, end) for start in nearest_starts for end in nearest_ends if start < end]
    return max(
        spans or [(first, last)], key=lambda span: fuzz.ratio(key, text_key(text[slice(*span)]))
    )


@lru_cache(maxsize=8)
def _letters(text: str) -> tuple[str, list[int]]:
    """Gives the folded letters and digits, and the place of each in the text."""
    placed = [
        (letter, at) for at, sign in enumerate(text) for letter in fold(sign) if letter.isalnum()
    ]
    return "".join(letter for letter, _ in placed), [at for _, at in placed]


@lru_cache(maxsize=8)
def _authors(text: str) -> tuple[tuple[Name, ...], bool]:
    """Gives the names in the text before a title, and whether the list is cut short."""
    listed, cuts = re.subn(r"…|\. \. \.|\.\.\.", "", text.strip(' ,:(“"'))
    listed = re.sub(r"(?i),? \(?\b(?:eds?|n\.d)\.?\)?\W*$", "", listed)
    listed = re.sub(r"(?<=[^\W\d]{2})\.$|(?<=\.)\.$", "", listed)
    names = split_names(listed)
    parsed = (parse_name(name) for name in names if name != "others")
    return tuple(filter(None, parsed)), bool(cuts or "others" in names or ET_AL.search(text))


def _venues(after: str) -> tuple[str, ...]:
    """Gives what could be the venue's name in the text after a title, to compare with the known.

    That is all of it, each start up to a punctuation mark, and what stands in brackets.
    """
    rest = LEAD_IN.sub("", after).strip(" .,")
    if len(NO_VENUE.sub("", MONTH.sub("", rest))) < 2:
        return ()
    starts = (rest[: mark.start()] for mark in PIECE_END.finditer(rest))
    bracketed = re.findall(r"\(([^()]+)\)", rest)
    return rest, *(piece for piece in (*starts, *bracketed) if re.search(r"[^\W\d]", piece))
