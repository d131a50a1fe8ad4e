"""Tells whether a name is a journal's title as ISO 4 abbreviates it, or as a catalogue cuts it."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from kg.clean.text import distinct, fold, words
from kg.clean.venues import is_short_for
from kg.clean.word_lists import FUNCTION_WORDS

# What an abbreviation leaves out. The very short ones are told from initials by their place.
LEFT_OUT = FUNCTION_WORDS.union(words("l d y o os e em no ed i w z v"))
SECTION = re.compile(
    r"\b(?i:part|pt|section|sect|series|ser|serie|reihe|teil|abteilung|abt)\b\.? ?"
    r"(?=(?:[A-Z]|[IVX]+|\d+)\b)"
)
NUMBERED_SECTION = re.compile(
    rf"(?:{SECTION.pattern}|\[(?=.\])|\w{{3}}\. (?=[A-H],))([A-H]|\d\d?)\b"
)
NUMBERING = re.compile(r"[a-hs]|[ivx]+|\d\d?")
# What follows is a subtitle, a translation, or the body that issues the journal.
BOUNDARY = re.compile(r"(?<=\w{3})\. |\s*[:;=/|(\[\]]\s*| [-–—]+ |, ")
# After these a catalogue only describes the title. A stop or a colon may lead to a sister journal.
DESCRIPTION = re.compile(r" [/=:] |\||; ")
SPELLED_OUT = re.compile(r"\b(?:[A-Z]\. ?){2,}(?=[a-z])")
INFLECTIONS = ("s", "es", "ing", "al")


class Short(NamedTuple):
    """A name that is read as a possible abbreviation of a journal's title."""

    words: tuple[str, ...]
    whole: frozenset[str]  # Acronyms, and words without a stop in a name that has stops.
    is_marked: bool  # Whether it has stops.


def _words(text: str) -> tuple[str, ...]:
    """Gives a title's folded words, with dotted initials joined and two-letter acronyms split."""
    joined = SPELLED_OUT.sub(lambda match: re.sub("[. ]", "", match[0]) + " ", text)
    if not text.isupper():  # "NZ" stands for two words.
        joined = re.sub(r"\b([A-Z])(?<![IVX])([A-Z])\b", r"\1 \2", joined)
    return words(re.sub(r"(?<!\b[dlDL])['’]", "", joined))


@lru_cache(maxsize=1 << 15)
def beginnings(title: str) -> tuple[tuple[str, ...], ...]:
    """Gives the words of the whole title, then of each shorter start that could stand for it."""
    pieces = list(filter(None, map(_words, BOUNDARY.split(SECTION.sub("", title)))))
    starts = list(accumulate(pieces))
    # A section's letter is part of the name, though what follows it is not.
    kept = [
        start
        for start, (first, *more) in zip(starts, pieces[1:], strict=False)
        if not NUMBERING.fullmatch(first) or (first == "a" and more and not SECTION.search(title))
    ]
    whole = starts[-1] if starts else ()
    lettered = [whole[: at + 1] for at, word in enumerate(whole) if at and _is_section(word, title)]
    # A supplement is a journal of its own.
    cut = (s for s in (*kept, *lettered) if not any(w.startswith("suppl") for w in whole[len(s) :]))
    return distinct([whole, *sorted(cut, key=len, reverse=True)])


def section_of(name: str) -> str:
    """Gives the "B" of "Harbour Theory. Part B, Docks", or "" for a journal that is not divided."""
    match = NUMBERED_SECTION.search(name)
    return match[1] if match else ""


def _is_section(word: str, title: str) -> bool:
    """Tells whether a word is the letter or number of a section in the title, such as "B"."""
    return len(word) < 3 and bool(
        NUMBERING.fullmatch(word) and re.search(rf"(?<![:;.] )\b{word.upper()}\b", title)
    )


@lru_cache(maxsize=1 << 15)
def as_short(name: str) -> Short:
    """Reads a name as an abbreviation: its words, and which of them are surely not shortened."""
    name_words = _words(re.sub(r"\((?!.*Suppl)[^()]*\)$", "", SECTION.sub("", name)))
    marked = set(re.findall(r"(\w+)\.", fold(name)))
    return Short(
        name_words, frozenset(name_words if marked else _acronyms(name)) - marked, bool(marked)
    )


def _acronyms(name: str) -> frozenset[str]:
    """Gives the words in capitals, which are never shortened further."""
    return frozenset(() if name.isupper() else words(" ".join(re.findall(r"\b[A-Z]{3,}\b", name))))


@lru_cache(maxsize=1 << 15)
def title_keys(name: str) -> tuple[str, ...]:
    """Gives keys of which a title and its abbreviation share one."""
    telling = (
        [word for word in beginning if word not in LEFT_OUT] for beginning in beginnings(name)
    )
    options = [*telling, as_short(name).words]
    return distinct(
        option[0] if len(option) == 1 else "".join(w[0] for w in option)
        for option in options
        if option
    )


def cost_of_abbreviating(name: str, title: str) -> tuple[bool, int] | None:
    """Gives how poorly a name abbreviates a title, or None if it does not abbreviate it at all.

    The cost is whether the name leaves out the title's end, then how many words it shortens in an
    unusual way.
    """
    short = as_short(name)
    for cut, full in enumerate(beginnings(title)):
        if (pairs := _aligned(short.words, full)) is None:
            continue
        if shortened := [(a, b) for a, b in pairs if a != b]:
            fits = len(pairs) > 1 and _are_abbreviations(short, shortened)
            fits &= _acronyms(title).isdisjoint(word for _, word in shortened)
            # A title without its section is that of the journal before it was divided.
            fits &= not (cut and section_of(title) and not NUMBERING.fullmatch(full[-1]))
        else:
            is_namesake = short.words == full and (name.endswith(")") or title.endswith(")"))
            is_whole = not cut or full in (
                _words(DESCRIPTION.split(title)[0]),
                as_short(title).words,
            )
            is_section = _is_section(full[-1], title) and len(beginnings(title)[0]) > len(full) + 1
            fits = (is_whole or is_section) and not is_namesake
        if fits:
            return bool(cut), sum(a in short.whole or not is_short_for(a, b) for a, b in shortened)
    return None


def _aligned(short: tuple[str, ...], full: tuple[str, ...]) -> list[tuple[str, str]] | None:
    """Pairs each short word with a full one. Only function words may be left over."""
    if not (short and full):
        return [] if not short and all(w in LEFT_OUT and len(w) > 1 for w in full) else None
    is_numbering = (
        len(short) == 1 and NUMBERING.fullmatch(short[0]) and NUMBERING.fullmatch(full[0])
    )
    fits = short[0] == full[0] or (not is_numbering and _contracts(short[0], full[0]))
    if fits and (rest := _aligned(short[1:], full[1:])) is not None:
        return [(short[0], full[0]), *rest]
    return _aligned(short, full[1:]) if full[0] in LEFT_OUT else None


def _contracts(short: str, full: str) -> bool:
    """Tells whether a word is the start of another, then perhaps some consonants: "Dtsch"."""
    start = Prefix.similarity(short, full)
    rest, letters = short[start:], iter(full[start:])
    is_contracted = (
        start and set(rest).isdisjoint("aeiou") and all(letter in letters for letter in rest)
    )
    return bool(is_contracted) or is_short_for(short, full)


def _are_abbreviations(short: Short, shortened: list[tuple[str, str]]) -> bool:
    """Tells whether the shortened words are abbreviations, and not whole words of another title.

    "Anim Genet" abbreviates "Animal Genetics", but "Animal Gene" does not.
    """

    def is_word(word: str, full: str) -> bool:
        is_stem = len(word) > 5 and full.removeprefix(word) in INFLECTIONS
        is_plain = len(word) > 3 and (word[-1] == "e" or not LEFT_OUT.isdisjoint(short.words))
        return word in short.whole or (not short.is_marked and (is_stem or is_plain))

    return len(shortened) > 2 or not all(is_word(*pair) for pair in shortened)
