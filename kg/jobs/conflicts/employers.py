"""Compares affiliations as people type them into a form: "MIT CSAIL", "Technion; NVIDIA".

The graph's resolver says which are one. Acronyms and parts of names can only make that possible.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from kg.clean.addresses import parse_address
from kg.clean.identifiers import institution_ids
from kg.clean.institution_names import STEMS, institution_key, institution_words
from kg.clean.text import is_placeholder, words
from kg.clean.word_lists import SMALL_WORDS
from kg.kinds import INSTITUTIONS
from kg.model import InstitutionMention
from kg.resolve import institutions
from kg.store.index import Index

SEPARATOR = re.compile(r"[;|\n]| / | \+ ")
NO_EMPLOYER = re.compile(r"(?i)none|unaffiliated|independent(?: researcher| scholar)?|retired")
OPTIONAL_WORDS = frozenset({"res", "lab", "labs", "ai", "inc", "corp", "ltd", "llc", "gmbh"})
GENERIC_WORDS = OPTIONAL_WORDS.union(STEMS.values(), ("state", "new", "dept", "department"))
MIN_ACRONYM = 3
SECOND_LEVELS = ("ac", "edu", "co", "com", "org", "gov")  # As in ac.uk and edu.cn.


class Employer(NamedTuple):
    text: str  # As it was typed.
    name: str
    mention: InstitutionMention
    campus: str  # What follows a university's name, as in "University of California, Berkeley".

    @property
    def words(self) -> set[str]:
        return set(institution_words(self.name))

    def short_forms(self) -> Iterator[set[str]]:
        """Yields the words by which others may call it, such as {"uc", "berkeley"} and {"ucb"}."""
        name_words = institution_words(self.name)
        if not GENERIC_WORDS.issuperset(name_words):
            yield set(name_words) - OPTIONAL_WORDS
        for text in {self.name, f"{self.name} {self.campus}"}:
            whole = [word for word in words(text) if word not in SMALL_WORDS]
            for cut in range(2, len(whole) + 1):
                acronym = "".join(word[0] for word in whole[:cut])
                rest = institution_words(" ".join(whole[cut:]))
                if len(acronym) >= MIN_ACRONYM or not GENERIC_WORDS.issuperset(rest):
                    yield {acronym, *rest}

    def keys(self) -> set[str]:
        """Gives blocking keys: two employers that may be the same share at least one."""
        telling = self.words.union(*self.short_forms()) - GENERIC_WORDS
        return {institution_key(self.name), *telling}


@lru_cache(maxsize=1 << 14)
def employers_in(affiliation: str) -> tuple[Employer, ...]:
    """Gives the employers in a typed affiliation, without placeholders such as "none"."""
    texts = (text.strip() for text in SEPARATOR.split(affiliation[:1000]))
    known = (text for text in texts if not (NO_EMPLOYER.fullmatch(text) or is_placeholder(text)))
    return tuple(_employer(text) for text in known if parse_address(text)[0])


def _employer(text: str) -> Employer:
    """Parses one typed employer into its name, its country and a university's campus."""
    mention = InstitutionMention(*parse_address(text), institution_ids(text))
    name = mention.name.partition(", ")[0]
    following = text.partition(f"{name},")[2].partition(",")[0].strip()
    place, _ = parse_address(following)  # It is empty for a country.
    return Employer(text, name, mention, place if "univ" in institution_words(name) else "")


class Employers:
    """Resolves the typed institutions among those of the graph, with its names and merges."""

    def __init__(self, index: Index, affiliations: Iterable[str]) -> None:
        typed = {employer.mention for text in affiliations for employer in employers_in(text)}
        stored = index.mentions(
            INSTITUTIONS, {k for mention in typed for k in INSTITUTIONS.keys(mention)}
        )
        paths = {
            mention: path for mention, path in stored if isinstance(mention, InstitutionMention)
        }
        self._numbers = institutions.numbered(typed, paths)

    def keys(self, affiliation: str) -> set[str]:
        """Gives blocking keys: two affiliations that may share an employer share at least one."""
        employers = employers_in(affiliation)
        return {key for e in employers for key in (*e.keys(), str(self._numbers[e.mention]))}

    def shared(self, one: str, other: str) -> tuple[bool, str] | None:
        """Gives whether two affiliations surely share an employer, and why; None if they cannot."""
        pairs = list(product(employers_in(one), employers_in(other)))
        for a, b in pairs:
            if self._numbers[a.mention] == self._numbers[b.mention]:
                return True, f"both are at {a.mention.name}"
        for a, b in pairs:
            if a.words == b.words or _is_named_in(a, b) or _is_named_in(b, a):
                return False, f"“{a.text}” may be “{b.text}”"
        return None


def _is_named_in(one: Employer, other: Employer) -> bool:
    """Tells whether the other employer's name contains a short form of the first one's."""
    return any(form <= other.words for form in one.short_forms())


def mail_domain(email: str) -> str:
    """Gives "tau.ac.il" for an address at cs.tau.ac.il."""
    labels = email.lower().rpartition("@")[2].split(".")
    has_long_suffix = len(labels) > 2 and labels[-2] in SECOND_LEVELS
    return ".".join(labels[-3:] if has_long_suffix else labels[-2:])


def is_domain_of(domain: str, affiliation: str) -> bool:
    """Tells an employer's own domain, such as ualberta.ca, from that of a mail provider."""
    label = domain.partition(".")[0]
    keys = (
        key
        for employer in employers_in(affiliation)
        for key in (*employer.keys(), *words(employer.campus))
    )
    is_academic = not {"edu", "ac"}.isdisjoint(domain.split(".")[1:])
    return is_academic or any(key == label or (len(key) > 4 and key in label) for key in keys)
