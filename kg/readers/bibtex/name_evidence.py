"""Tells "Pia Nord, Ola Berg" (two people) from "Ruiz Sol, Ana Luz" (one) by other names.

Each unambiguous name in a folder yields facts, which are strings such as "given ola" (Ola occurs as
a given name). An ambiguous name is judged by looking such facts up.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from kg.clean.latex import from_latex
from kg.clean.name_lists import FOREIGN_AND, could_be_two, has_initials_last, split_names
from kg.clean.names import ET_AL, INITIAL, SUFFIX, Name, name_block, name_words, parse_name
from kg.clean.organisations import is_organisation, sounds_personal
from kg.clean.text import clean_text, words
from kg.clean.word_lists import word_list
from kg.readers.bibtex.syntax import DEPTH_CHANGE
from kg.readers.draft import MAX_NAME_LENGTH

GLUED_AND = re.compile(r"(?<=\s)and(?=[A-Z][a-z.])")
AND = re.compile(  # The first look ahead only makes it faster.
    r"(?=[{}aA])(?:[{}]|(?<=[\s}.,])(?i:and)(?:(?=[\s{])|,|$)|" + GLUED_AND.pattern + ")"
)
WHOLLY_BRACED = re.compile(r"\{(?!\\)((?:[^{}]++|\{[^{}]*+\})*+)\}")


def split_at_and(text: str) -> list[str]:
    """Splits a list of names at each "and" that is not within braces."""
    if "and" not in text.lower():  # Most texts are one name, and this is faster than `AND`.
        return [text.strip()]
    names, start, depth = [], 0, 0
    for mark in AND.finditer(text):
        depth += DEPTH_CHANGE.get(mark[0], 0)
        if depth == 0 and mark[0] not in DEPTH_CHANGE:
            names.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*names, text[start:].strip()]


def is_ambiguous(written: str, plain: str) -> bool:
    """Tells whether a name's comma may separate two people, as in "Pia Nord, Ola Berg"."""
    is_braced = written.startswith("{") and not written.startswith("{\\")
    if is_braced or plain[:1].islower() or "=" in plain:
        return False
    return could_be_two(ET_AL.sub("", plain))


def is_name_list(text: str) -> bool:
    """Tells whether a text without "and" nevertheless holds several names."""
    if len(names := split_names(ET_AL.sub("", text))) < 2:
        return False
    if ";" in text:
        return True
    if text.count(",") == 1 and not (" & " in text or FOREIGN_AND.search(text)):
        # No family name holds an initial.
        first = text.partition(",")[0]
        is_pubmeds = all(map(has_initials_last, names)) and not SUFFIX.search(first)
        return is_pubmeds or (could_be_two(text) and bool(INITIAL.search(first)))
    is_one_organisation = is_organisation(text) and not any(map(sounds_personal, names))
    # "Alves Lima, Jr., Rui Paulo" is one name, and so is "Procter & Gamble".
    is_one_name = len(names) == 2 and (
        any(" " not in name or SUFFIX.fullmatch(name.partition(", ")[2]) for name in names)
    )
    return not (is_one_organisation or is_one_name)


def _names_in(raw: str) -> Iterator[tuple[str, str]]:
    """Yields each name in a list, as it is written and as plain text."""
    for written in split_at_and(" ".join(raw.split())):
        if len(written) <= MAX_NAME_LENGTH:
            yield written, _plain(written)


@lru_cache(maxsize=1 << 16)
def _plain(written: str) -> str:
    return clean_text(from_latex(written))


def facts_in(raw: str) -> Iterator[str]:
    """Yields the facts of those names in a list that can be read in only one way."""
    for written, plain in _names_in(raw):
        if not (WHOLLY_BRACED.fullmatch(written) or is_ambiguous(written, plain)):
            yield from _facts_of(plain)


@lru_cache(maxsize=1 << 16)
def _facts_of(plain: str) -> tuple[str, ...]:
    """Gives the facts that a name yields: its whole form, its block, and its words' roles."""
    names = map(parse_name, split_names(plain) if is_name_list(plain) else [plain])
    return tuple(
        fact
        for name in names
        if name and name.given
        for fact in (_whole_name_fact(name), _block_fact(name), *_role_facts(name))
    )


def _role_facts(name: Name) -> Iterator[str]:
    """Yields the facts that say which words are a given name and which a family name."""
    yield from (f"given {word}" for word in words(name.given)[:1] if len(word) > 2)
    yield from (f"family {word}" for word in words(name.family))


def _whole_name_fact(name: Name | None) -> str:
    """Gives the fact that says that this whole name occurs, or "" for no name."""
    return f"name {' '.join(name_words(name))}" if name else ""


def _block_fact(name: Name | None) -> str:
    """Gives the fact that says that this family name occurs with this initial, or ""."""
    return f"block {name_block(name)}" if name else ""


def questions_in(raw: str) -> Iterator[str]:
    """Yields the facts that `Evidence` may ask for when it judges the names in a list."""
    for written, plain in _names_in(raw) if "," in raw or "{" in raw else ():
        if WHOLLY_BRACED.fullmatch(written):
            yield _whole_name_fact(parse_name(plain))
        elif is_ambiguous(written, plain):
            for name in map(parse_name, (plain, *split_names(plain))):
                yield from (_whole_name_fact(name), _block_fact(name))
            yield from (f"{role} {word}" for role in ("given", "family") for word in words(plain))


class Evidence:
    """Judges whether a text with a comma names one person or two, by the folder's facts."""

    def __init__(self, facts: Container[str]) -> None:
        self._facts = facts

    def has_person(self, text: str) -> bool:
        """Tells whether this name stands elsewhere, where it is clearly one person's."""
        return sounds_personal(text) and _whole_name_fact(parse_name(text)) in self._facts

    def shows_two(self, text: str) -> bool:
        """Tells whether the facts show that the comma in a text separates two people.

        They do if one half occurs elsewhere as a whole name, or each half's family name and initial
        do.
        """
        halves = split_names(ET_AL.sub("", text))
        if self.has_person(text):
            return False
        return any(map(self.has_person, halves)) or all(
            _block_fact(parse_name(half)) in self._facts for half in halves
        )

    def shows_one(self, text: str) -> bool:
        """Tells whether the facts show that a text with a comma is one "Family, Given" name.

        They do if the name is known, or if its last word is a given name and its first is not.
        """
        first, *_, last = words(ET_AL.sub("", text))
        return self.has_person(text) or (self._is_given(last) and not self._is_given(first))

    def _is_given(self, word: str) -> bool:
        """Tells whether a word is a listed given name, or occurs in the folder only as one."""
        if word in word_list("iberian-given-names"):
            return True
        return f"given {word}" in self._facts and f"family {word}" not in self._facts
