"""Finds every paper that could be a named person's, and tells those that surely are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache
from typing import cast

from kg.clean.names import name_block, name_words, parse_name, without_dblp_number
from kg.clean.spellings import (
    COMMON_FAMILIES,
    differ_only_in_form,
    is_abbreviated,
    spelling,
    without_umlauts,
)
from kg.clean.typos import MIN_LETTERS, typos_of
from kg.errors import Error
from kg.model import Name, Person
from kg.resolve.people.cluster import SHARED_FAMILIES
from kg.resolve.people.likeness import likeness, name_keys
from kg.resolve.people.rules import SWAPPED
from kg.resolve.people.weighing import DOUBT
from kg.store.index import Index, name_blocks
from kg.store.search import Search, search
from kg.view.indexed import IndexView
from kg.view.lookup import identify

MAX_LETTERS, MAX_OFFERED = 40, 50
Signed = dict[Name, set[tuple[str, str]]]  # The paths of the person and the paper, by name.


class Fit(IntEnum):
    """How surely a paper is someone's."""

    ALIKE = 1  # It is signed with a name that differs by a typo, or by its order.
    NAMED = 2  # It is signed with their name, or a form of it, which may be somebody else's.
    SURE = 3


def papers_signed_as(view: IndexView, text: str) -> dict[str, Fit]:
    """Gives the papers of a typed name, or of the one person whom an IRI or identifier means."""
    name = parse_name(without_dblp_number(text := text[:500].strip()))
    if re.search(r"[\d/]", text):
        with suppress(Error):
            person = cast(Person, identify(view, text, "people"))
            return Authorship(view.index).papers_of(person.name, (person.path,))
    return Authorship(view.index).papers_of(name, ()) if name else {}


class Authorship:
    """Finds the papers of names in one index, and remembers what it has read."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._signed_under = cache(self._read_signatures)
        self.papers_of = cache(self._find_papers)

    def _read_signatures(self, *keys: str) -> Signed:
        """Gives the signatures in these name blocks: by name, the paths of person and paper."""
        signed: Signed = defaultdict(set)
        for mention, person in self._index.signatures(keys):
            signed[mention.signature.name].add((person, mention.publication_path))
        return signed

    def _find_papers(self, name: Name, identified: tuple[str, ...]) -> dict[str, Fit]:
        """Gives the path of each paper or volume that could be theirs.

        `identified` has the paths of the people whom an ORCID or the like says they are.
        """
        fits, namesakes = dict[str, Fit](), set[str]()
        for signed_name, signers in self._signed_like(name).items():
            fit = Fit.NAMED if _is_form_of(name, signed_name) else Fit.ALIKE
            fits |= {paper: max(fit, fits.get(paper, fit)) for _, paper in signers}
            if spelling(signed_name) == spelling(name):
                namesakes.update(person for person, _ in signers)
        offered = self._offered_for(name)
        namesakes |= {person.path for person in offered if spelling(person.name) == spelling(name)}
        is_unique = len(namesakes) == 1 and not is_abbreviated(name)
        sure = set(identified) or (namesakes if is_unique else set())
        people = self._people({*identified, *namesakes})
        doubted = self._people({doubt.right for person in people for doubt in person.doubts})
        for person in (*offered, *doubted, *people):
            fit = Fit.SURE if person.path in sure and not person.is_ambiguous else Fit.NAMED
            fits |= {paper: max(fit, fits.get(paper, fit)) for paper in self._papers_by(person)}
        return fits

    def _people(self, paths: set[str]) -> list[Person]:
        return [entity for entity in self._index.entities(paths) if isinstance(entity, Person)]

    def _offered_for(self, name: Name) -> list[Person]:
        """Gives the people whom a search finds by all its words, also under a corrected name."""
        if is_abbreviated(name):
            return []
        typed = Counter(name_words(name))
        hits = search(self._index, Search(str(name), "person"), MAX_OFFERED)
        people = (hit for hit in hits if isinstance(hit, Person))
        return [person for person in people if typed <= Counter(name_words(person.name))]

    def _signed_like(self, name: Name) -> Signed:
        """Gives the signatures whose names may be this one, also misspelt or in swapped order."""
        keys = name_block(name), *name_keys(name), name_block(swapped(name))
        unusual = *_misspelt_blocks(name), *_divided_blocks(name)
        blocks = self._read_signatures(*unusual), *map(self._signed_under, keys)
        near = {signed: signers for block in blocks for signed, signers in block.items()}
        return {signed: signers for signed, signers in near.items() if _may_be(name, signed)}

    def _papers_by(self, person: Person) -> Iterator[str]:
        for block in name_blocks(person):
            for signers in self._signed_under(block).values():
                yield from (paper for signer, paper in signers if signer == person.path)


def swapped(name: Name) -> Name:
    return Name(name.family, name.given or name.family)


def _misspelt_blocks(name: Name) -> list[str]:
    """Gives the name blocks of an uncommon family name's typos, which the resolver's keys miss."""
    family, _, initial = name_block(name).partition("_")
    is_telling = MIN_LETTERS <= len(family) < MAX_LETTERS and family not in COMMON_FAMILIES
    return [f"{typo}_{initial}" for typo in typos_of(family)] if is_telling else []


def _divided_blocks(name: Name) -> list[str]:
    """Gives the blocks of "van der Berg" for "Vanderberg", and the other way round."""
    *given, family = name_words(name)
    ends = [family[at:] for at in range(1, min(len(family), MAX_LETTERS) - 1)]
    joined = ["".join((*given[at:], family)) for at in range(1, len(given))]
    spelled = [without_umlauts(family), family.replace("a", "aa", 1), *_respelled(family)]
    return [f"{other}_{given[0][0]}" for other in (*ends, *joined, *spelled)] if given else []


def _respelled(word: str) -> list[str]:
    """Gives the word with an "e" after one "a", "o" or "u", as umlauts are written in ASCII."""
    return [
        word[: m.end()] + "e" + word[m.end() :] for m in re.finditer("[aou]", word[:MAX_LETTERS])
    ]


def _is_form_of(typed: Name, signed: Name) -> bool:
    """Tells whether a signature shows that somebody with the typed name is known."""
    if is_abbreviated(signed) and not is_abbreviated(typed):
        # Somebody else signs "X. Zhang", so that does not show that any Xaver Zhang is known.
        return name_words(signed)[-1] not in SHARED_FAMILIES and differ_only_in_form(typed, signed)
    return differ_only_in_form(typed, signed)


def _may_be(typed: Name, signed: Name) -> bool:
    """Tells whether a signed name is a form of the typed one, or alike enough to be a doubt."""
    if differ_only_in_form(typed, signed):
        return True
    alike = likeness(typed, signed)
    return alike is not None and (alike.weight >= DOUBT or alike.rule is SWAPPED)
