"""Reads the people and organisations in an author or editor field."""

import re
from collections.abc import Container
from functools import lru_cache

from kg.clean.latex import from_latex
from kg.clean.name_lists import with_capital_family
from kg.clean.names import ET_AL, INITIAL, SUFFIX
from kg.clean.organisations import is_organisation, sounds_personal
from kg.clean.text import excerpt, strip_markup
from kg.model import Signature, Trust
from kg.readers.bibtex.name_evidence import (
    GLUED_AND,
    WHOLLY_BRACED,
    Evidence,
    is_ambiguous,
    is_name_list,
    split_at_and,
)
from kg.readers.draft import Draft

BRACED_FAMILY = re.compile(r"([^,{}]+) \{([^\\{},]+ [^\\{},]+)\}")
NAMED_PART = re.compile(r"\b(family|given|prefix|suffix) ?= ?([^,]*)")
IN_BRACES = re.compile(r"\{[^{}]*\}")
# Spanish and Portuguese have these both between two people and within a family name.
IBERIAN_AND = re.compile(r"[^\s,]+ [^,]+ [ye] [A-Z][^\s,]* [^,]+")


class NameReader:
    """Reads name lists. Where a name is ambiguous, facts from the folder's other lists tell."""

    def __init__(self, facts: Container[str] = ()) -> None:
        self._evidence = Evidence(facts)
        self._cache: dict[str, list[Signature]] = {}

    def read(self, draft: Draft, raw: str) -> list[Signature]:
        """Gives the signatures in an author or editor field."""
        text = " ".join((strip_markup(raw) if "&" in raw else raw).split())
        if glued := GLUED_AND.search(text):
            name = text[glued.start() :].split()[0]
            draft.repairs.append(f"split {excerpt(name)}; write a space after 'and'")
        names = split_at_and(text)
        if len(names) == 1 and (inner := WHOLLY_BRACED.fullmatch(text)):
            inside = split_at_and(inner[1])
            personal = sum(_is_plainly_personal(from_latex(name)) for name in inside)
            names = inside if personal == len(inside) or personal > 2 else names
        given_first = with_capital_family(names) if len(names) > 1 else set()
        # More commas show that the list has family names first, as Web of Science's always have.
        if text.count(",") == 1 and not draft.is_from_wos:
            self._report_ambiguous_comma(draft, next((n for n in names if "," in n), ""))
        signatures = []
        for name in names:
            is_given_first = name in given_first or draft.trust is Trust.DBLP_BIBTEX
            signatures += self._cached_people(draft, name, is_given_first)
        return signatures

    def _cached_people(self, draft: Draft, name: str, is_given_first: bool) -> list[Signature]:
        """Gives the signatures for one name of a list, reusing an earlier result if possible."""
        if is_given_first and not draft.is_from_wos and (people := _given_first(name)):
            return people
        if is_given_first:
            return draft.person(name, given_first=True)
        key = f"{draft.is_from_wos} {name}"
        if key in self._cache:
            return self._cache[key]
        repairs_before = len(draft.repairs)
        people = self._people(draft, name)
        # A repair or an "et al." changes the draft too, which an answer from the cache would not.
        if len(draft.repairs) == repairs_before and not draft.truncated:
            self._cache[key] = people
        return people

    def _people(self, draft: Draft, text: str) -> list[Signature]:
        """Reads what stands between two "and"s, which should be one name."""
        plain = draft.text(text)
        if WHOLLY_BRACED.fullmatch(text):
            is_person = _is_plainly_personal(plain) or self._evidence.has_person(plain)
            return draft.person(text) if is_person else draft.group(text)
        if (braced := BRACED_FAMILY.fullmatch(text)) and not ET_AL.search(plain):
            return draft.person_in_parts(braced[1], braced[2])
        if parts := dict(NAMED_PART.findall(text)):
            family = f"{parts.get('prefix', '')} {parts.get('family', '')}"
            return draft.person_in_parts(parts.get("given", ""), family, parts.get("suffix", ""))
        if is_name_list(plain) or (is_ambiguous(text, plain) and self._evidence.shows_two(plain)):
            draft.repairs.append(f"split {excerpt(plain)} into names; write 'and' between them")
            return draft.people(text.rstrip(","))  # In BibTeX, braces mark an organisation.
        if _has_too_many_commas(text) or IBERIAN_AND.fullmatch(plain):
            _report_as_one(draft, plain)
        return draft.person(text)

    def _report_ambiguous_comma(self, draft: Draft, name: str) -> None:
        """Notes a repair if a name's comma may separate two people and no fact settles it."""
        plain, evidence = draft.text(name), self._evidence
        is_unclear = is_ambiguous(name, plain) and not is_name_list(plain)
        if is_unclear and not (evidence.shows_two(plain) or evidence.shows_one(plain)):
            _report_as_one(draft, plain)


@lru_cache(maxsize=1 << 17)
def _given_first(name: str) -> list[Signature]:
    """Gives the signatures for a "Given Family" name, as a result that can be cached.

    Gives none if the name needs a repair or ends in "et al.", which its own draft must record.
    """
    people = (draft := Draft(None, latex=True)).person(name, given_first=True)
    return [] if draft.repairs or draft.truncated else people


def _report_as_one(draft: Draft, name: str) -> None:
    """Notes that a text that may name two people was read as one, unless it is an organisation."""
    if not is_organisation(name):
        advice = "write 'and' between two, or braces around a family name"
        draft.repairs.append(f"read {excerpt(name)} as one name; {advice}")


def _has_too_many_commas(text: str) -> bool:
    """Tells whether a name has more parts than a family name, a suffix and given names."""
    parts = [part.strip() for part in IN_BRACES.sub("x", ET_AL.sub("", text)).split(",")]
    has_extra_part = any(" " in part and not SUFFIX.fullmatch(part) for part in parts[1:-1])
    return has_extra_part and all(parts)


def _is_plainly_personal(text: str) -> bool:
    """Tells whether a text is a person's name by its form: it has an initial, or is inverted."""
    return ("," in text or bool(INITIAL.search(text))) and sounds_personal(text)
