"""Tells whether two fingerprints fit: whether they are one work before and after an ordinary edit.

That is stricter than matching, since two works of one author often differ in a single word.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from kg.clean.text import text_key, words
from kg.clean.typos import is_typo
from kg.clean.word_lists import SMALL_WORDS
from kg.model import Fingerprint
from kg.resolve.publications.titles import Title

# What each difference costs. Two fingerprints fit if the sum stays within the allowance.
FILLED_IN, TYPO, REPLACED, ANOTHER_WORK = 0.25, 1, 2, 100
ALLOWED, ALLOWED_WITH_IDENTIFIER = 3.5, 5.5
DISTINCTIVE = 25  # Letters. Several authors may each write a work under a shorter title.
TITLE_END = 10  # Letters. An edit rarely changes both ends of a title.
MAX_COMPARED = 50
SUBTITLE = re.compile(r"\s*[:?(\[]|\.\s|\s[-–—]+\s")


def distance(old: Fingerprint, new: Fingerprint, *, has_same_pages: bool = False) -> float | None:
    """Gives the size of the edit that turns one into the other, or None if they do not fit.

    The same pages of one volume vouch for an edit as an identifier does.
    """
    if old == new:
        return 0
    is_identified = has_same_pages or not set(old.identifiers).isdisjoint(new.identifiers)
    if not (is_identified or (old.title and new.title)):
        return None
    title = Title(old.title)
    is_common = len(title.key) < DISTINCTIVE and not is_identified
    cost = _title_cost(old.title, new.title, is_identified)
    cost += _family_cost(text_key(old.family), text_key(new.family)) * (2 if is_common else 1)
    if old.year != new.year:
        cost += REPLACED * (2 if title.is_generic else 1) if old.year and new.year else FILLED_IN
    if not is_identified and old.identifiers != new.identifiers:
        schemes = [
            {identifier.partition(":")[0] for identifier in side.identifiers} for side in (old, new)
        ]
        cost += REPLACED if schemes[0] & schemes[1] else FILLED_IN
    return cost if cost <= (ALLOWED_WITH_IDENTIFIER if is_identified else ALLOWED) else None


def _family_cost(old: str, new: str) -> float:
    """Gives the cost of the edit between two folded family names."""
    if old == new or not (old and new):
        return 0 if old == new else FILLED_IN
    return TYPO if old in new or new in old or _is_typo(old, new) else REPLACED


def _title_cost(old: str, new: str, is_identified: bool) -> float:
    """Gives the cost of the edit between two titles, which is prohibitive for two works."""
    one, other = Title(old), Title(new)
    if (
        one.part != other.part
        or one.symbols != other.symbols
        or one.is_follow_up != other.is_follow_up
    ):
        return ANOTHER_WORK if old and new else FILLED_IN
    if text_key(old) == text_key(new) or not (old and new):
        return 0 if old and new else FILLED_IN
    short, long = sorted((old, new), key=len)
    if any(text_key(long[: m.start()]) == text_key(short) for m in SUBTITLE.finditer(long[:1000])):
        return TYPO
    cost = 0.0
    for before, after in _differences(words(old[:1000]), words(new[:1000])):
        if SMALL_WORDS.issuperset((*before, *after)) or _is_typo("".join(before), "".join(after)):
            cost += TYPO
        elif len(before) == len(after) and all(map(_is_typo, before, after)):
            cost += TYPO * len(before)
        else:  # Words that are only added or left out are an edit if an identifier vouches for it.
            cost += REPLACED if is_identified and not (before and after) else ANOTHER_WORK
    return cost


def _differences(
    old: Sequence[str], new: Sequence[str]
) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    """Yields each run of old words that was changed, with the new words in its place."""
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield old[start:end], new[new_start:new_end]


def _is_typo(old: str, new: str) -> bool:
    """Tells whether two words differ by a typo, and not as numbers do, such as "II" and "I"."""
    if re.findall(r"\d+", old) != re.findall(r"\d+", new):
        return False
    return is_typo(old, new, min_letters=0) if max(len(old), len(new)) > 3 else old == new


def block_keys(fingerprint: Fingerprint) -> list[str]:
    """Gives keys of which two fingerprints that fit nearly always share one."""
    title, family = text_key(fingerprint.title), text_key(fingerprint.family)
    ends = [f"{title[:TITLE_END]}… {family}", f"…{title[-TITLE_END:]} {family}"]
    return [*fingerprint.identifiers, f"{title}.", *ends, f"{family} {fingerprint.year}"]


def paired(old: Sequence[Fingerprint], new: Sequence[Fingerprint]) -> dict[int, int]:
    """Maps the position of each old fingerprint to that of the new one it has become, if any.

    Equal fingerprints are paired first, and then those with the smallest edits.
    """
    pairs: dict[int, int] = {}
    free: dict[Fingerprint, list[int]] = defaultdict(list)
    for at, fingerprint in enumerate(new):
        free[fingerprint].append(at)
    for at, fingerprint in enumerate(old):
        if free.get(fingerprint):
            pairs[at] = free[fingerprint].pop()
    blocks: dict[str, list[int]] = defaultdict(list)
    for fingerprint, positions in free.items() if len(pairs) < len(old) else ():
        for key in block_keys(fingerprint) if positions else ():
            blocks[key] += positions
    edits = [
        (cost, at, other)
        for at, fingerprint in enumerate(old)
        if at not in pairs
        for other in {
            o for key in block_keys(fingerprint) for o in blocks.get(key, [])[:MAX_COMPARED]
        }
        if (cost := distance(fingerprint, new[other])) is not None
    ]
    taken: set[int] = set()
    for _, at, other in sorted(edits):
        if at not in pairs and other not in taken:
            pairs[at] = other
            taken.add(other)
    return pairs
