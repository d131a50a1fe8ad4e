"""Reads the people and organisations in an author or editor field."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from kg.clean.latex import from_latex
from kg.clean.names import (
    ET_AL,
    Name,
    could_be_two,
    name_block,
    name_words,
    parse_name,
    split_names,
    with_capital_family,
)
from kg.clean.organisations import is_organisation, sounds_personal
from kg.clean.text import excerpt, strip_markup
from kg.model import Signature, Trust
from kg.readers.bibtex.syntax import DEPTH_CHANGE
from kg.readers.draft import MAX_NAME_LENGTH, Draft

GLUED_AND = re.compile(r"(?<=\s)and(?=[A-Z][a-z.])")
AND = re.compile(r"[{}]|(?<=[\s}.,])(?i:and)(?:(?=[\s{])|,|$)|" + GLUED_AND.pattern)
WHOLLY_BRACED = re.compile(r"\{(?!\\)((?:[^{}]++|\{[^{}]*+\})*+)\}")
BRACED_FAMILY = re.compile(r"([^,{}]+) \{([^\\{},]+ [^\\{},]+)\}")
NAMED_PART = re.compile(r"\b(family|given|prefix|suffix) ?= ?([^,]*)")
INITIAL = re.compile(r"(?<!\S)[A-Z]\.")


class NameReader:
    """Reads the name lists of one file. Where a name is ambiguous, the file's other lists tell."""

    def __init__(self, all_lists: Iterable[str] = ()) -> None:
        self._all_lists = all_lists  # Read only when the first ambiguous name needs them.
        self._cache: dict[str, list[Signature]] = {}

    def read(self, draft: Draft, raw: str) -> list[Signature]:
        """Gives the signatures in an author or editor field."""
        signatures = self._people(draft, raw)
        if glued := GLUED_AND.search(raw):
            name = raw[glued.start() :].split()[0]
            draft.repairs.append(f"split {excerpt(name)}; write a space after 'and'")
        # More commas show that the list has family names first, as Web of Science's always have.
        if raw.count(",") == 1 and not draft.is_from_wos:
            self._report_ambiguous_comma(draft, raw)
        return signatures

    def _people(self, draft: Draft, raw: str) -> list[Signature]:
        if raw in self._cache:
            return self._cache[raw].copy()
        repairs_before = len(draft.repairs)
        text = " ".join((strip_markup(raw) if "&" in raw else raw).split())
        names = _split_at_and(text)
        if len(names) == 1 and (inner := WHOLLY_BRACED.fullmatch(text)):
            names = _split_at_and(inner[1])
            if not all(_is_plainly_personal(from_latex(name)) for name in names):
                names = [text]
        if len(names) > 1:
            given_first = with_capital_family(names)
            people = []
            for name in names:
                if name in given_first:
                    people += draft.person(name, given_first=True)
                else:
                    people += self._people(draft, name)
        else:
            people = self._person(draft, text)
        # A repair or an "et al." changes the draft too, which an answer from the cache would not.
        if len(draft.repairs) == repairs_before and not draft.truncated:
            self._cache[raw] = people.copy()
        return people

    def _person(self, draft: Draft, text: str) -> list[Signature]:
        if draft.trust is Trust.DBLP_BIBTEX:
            return draft.person(text, given_first=True)
        plain = draft.text(text)
        if WHOLLY_BRACED.fullmatch(text):
            is_person = plain == "others" or _is_plainly_personal(plain) or self._knows(plain)
            return draft.person(text) if is_person else draft.group(text)
        if (braced := BRACED_FAMILY.fullmatch(text)) and not ET_AL.search(plain):
            return draft.person_in_parts(braced[1], braced[2])
        if parts := dict(NAMED_PART.findall(text)):
            family = f"{parts.get('prefix', '')} {parts.get('family', '')}"
            return draft.person_in_parts(parts.get("given", ""), family, parts.get("suffix", ""))
        if _is_name_list(plain) or (_is_ambiguous(text, plain) and self._knows_as_two(plain)):
            draft.repairs.append(f"split {excerpt(plain)} into names; write 'and' between them")
            return draft.people(text.rstrip(","))  # In BibTeX, braces mark an organisation.
        return draft.person(text)

    def _report_ambiguous_comma(self, draft: Draft, raw: str) -> None:
        name = next((name for name in _split_at_and(raw) if "," in name), "")
        plain = draft.text(name)
        if not _is_ambiguous(name, plain) or _is_name_list(plain):
            return
        if not (self._knows_as_two(plain) or self._knows(plain)):
            advice = "write 'and' between two, or braces around a family name"
            draft.repairs.append(f"read {excerpt(plain)} as one name; {advice}")

    def _knows(self, text: str) -> bool:
        """Tells whether the file has this name elsewhere, where it is clearly one person's."""
        name = parse_name(text) if sounds_personal(text) else None
        return name is not None and name_words(name) in self._known_words

    def _knows_as_two(self, text: str) -> bool:
        """Tells whether the file has one half as a whole name, or both halves with initials."""
        if self._knows(text):
            return False
        halves = split_names(text)
        blocks = {name and name_block(name) for name in map(parse_name, halves)}
        return any(map(self._knows, halves)) or blocks <= self._known_blocks

    @cached_property
    def _known(self) -> set[Name]:
        return {name for name in _clear_names(self._all_lists) if name.given}

    @cached_property
    def _known_words(self) -> set[tuple[str, ...]]:
        return set(map(name_words, self._known))

    @cached_property
    def _known_blocks(self) -> set[str]:
        return set(map(name_block, self._known))


def _clear_names(lists: Iterable[str]) -> Iterator[Name]:
    """Gives the names in these lists that can be read in only one way."""
    for text in {name for raw in lists for name in _split_at_and(" ".join(raw.split()))}:
        if len(text) > MAX_NAME_LENGTH or WHOLLY_BRACED.fullmatch(text):
            continue
        plain = from_latex(text)
        if not _is_ambiguous(text, plain):
            names = split_names(plain) if _is_name_list(plain) else [plain]
            yield from filter(None, map(parse_name, names))


def _split_at_and(text: str) -> list[str]:
    if "and" not in text.lower():  # Most texts are one name, and this is faster than `AND`.
        return [text.strip()]
    names, start, depth = [], 0, 0
    for mark in AND.finditer(text):
        depth += DEPTH_CHANGE.get(mark[0], 0)
        if depth == 0 and mark[0] not in DEPTH_CHANGE:
            names.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*names, text[start:].strip()]


def _is_plainly_personal(text: str) -> bool:
    """Tells whether a text is a person's name by its form: it has an initial, or is inverted."""
    return ("," in text or bool(INITIAL.search(text))) and sounds_personal(text)


def _is_ambiguous(written: str, plain: str) -> bool:
    """Tells whether a name's comma may separate two people, as in "Pia Nord, Ola Berg"."""
    is_braced = written.startswith("{") and not written.startswith("{\\")
    starts_with_particle = plain[:1].islower()
    return not (is_braced or starts_with_particle or "=" in plain) and could_be_two(plain)


def _is_name_list(text: str) -> bool:
    """Tells whether a text without "and" nevertheless holds several names."""
    if " & " in text and not is_organisation(text):
        return all(" " in name and sounds_personal(name) for name in split_names(text))
    if ";" not in text and text.count(",") < 2:  # No family name holds an initial.
        return could_be_two(text) and bool(INITIAL.search(text.partition(",")[0]))
    names = split_names(text)
    if len(names) != 2:
        return len(names) > 2
    has_bare_family = ";" not in text and " " not in names[0]  # As in "Taylor, Graham, W.".
    return not (has_bare_family or re.search(r"\b[JS]r\b|\bI[IV]+\b", text))
