"""Finds what people type: names in any order, initials, typos, years and pasted citations."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from kg.clean.names import without_dblp_number
from kg.clean.text import text_key, words
from kg.clean.typos import typos_of
from kg.kinds import kind_of
from kg.model import Entity, Person, Publication, Venue
from kg.store.index import Index, decode_entity
from kg.store.search import MAX_WORDS, Search, search, spelled_out, term_counts

YEAR = re.compile(r"(?:19|20)\d\d")
MAX_NAME_WORDS, MAX_NAMESAKES, MIN_CITATION, TELLING_WORDS = 5, 2000, 5, 12
MAX_GUESSES, MAX_LETTERS = 5, 25
COMMON = 3  # Entities with a word.
MAX_CORRECTED = 8  # Words. A longer text is found sooner by those that are right.


class Found(NamedTuple):
    entities: list[Entity]
    corrected: str = ""  # The words that were searched instead.


def find(index: Index, wanted: Search, limit: int) -> Found:
    """Tries each reading of the text in turn, the most literal first."""
    hits, typed = _as_typed(index, wanted, limit), list(words(wanted.text[:1000])[: 3 * MAX_WORDS])
    people = _people_meant(index, typed) if _may_be_misspelt_name(wanted, typed, hits) else []
    if people:
        name = " ".join(words(str(people[0].name) if typed[1:] else people[0].name.family))
        return Found(list({each.path: each for each in (*people, *hits)}.values())[:limit], name)
    if hits:
        return Found(hits)
    counts = term_counts(index, typed)
    for option in _corrections(index, typed, counts) if len(typed) <= MAX_CORRECTED else ():
        corrected = wanted._replace(text=" ".join(option))
        if better := _as_typed(index, corrected, limit):
            return Found(better, corrected.text)
    if len(typed) < MIN_CITATION:
        return Found(hits)
    return Found(_as_citation(index, wanted, counts, limit))


def _may_be_misspelt_name(wanted: Search, typed: list[str], hits: list[Entity]) -> bool:
    """Such a name finds hits too: as the beginnings of other words, or among a paper's authors."""
    is_open = wanted.kind in ("", "person") and not (wanted.years or wanted.venue)
    # One word is exact only as a name's, since titles have many that are a slip from one.
    named = (hit for hit in hits if typed[1:] or not isinstance(hit, Publication))
    names = (name for hit in named for name in kind_of(hit).names(hit))
    is_exact = any(_misfit(tuple(typed), form) < 2 for n in names for form in (n, spelled_out(n)))
    return is_open and 1 <= len(typed) <= MAX_NAME_WORDS and not is_exact


def _is_common(index: Index, word: str) -> bool:
    """Tells whether enough titles have a word for it to be meant as it is."""
    return term_counts(index, [word]).get(word, 0) >= COMMON


def _people_meant(index: Index, typed: list[str]) -> list[Person]:
    if len(typed) > 1:
        return _respaced_people(index, typed) or _misspelt_people(index, typed)
    if _is_common(index, typed[0]):
        return []
    return _in_turns([*_respaced_people(index, typed), *_of_like_families(index, typed[0])])


def _respaced_people(index: Index, typed: list[str]) -> list[Person]:
    """Finds Garcia-Molina as "GarciaMolina", and DeWitt as "De Witt"."""
    options = []
    for at, word in enumerate(typed):
        before, after = typed[:at], typed[at + 1 :]
        options += [(*before, word + after[0], *after[1:])] if after else []
        cuts = range(2, min(len(word), MAX_LETTERS) - 1)
        options += [(*before, word[:cut], word[cut:], *after) for cut in cuts]
    known = term_counts(index, sorted({word for option in options for word in option}))
    return [
        person
        for option in options
        if all(word in known for word in option)
        for person in _matching(index, " ".join(f'"{word}"' for word in option))
        if any(_misfit(option, name) < 2 for name in _spellings(person))
    ][:MAX_GUESSES]


def _of_like_families(index: Index, word: str) -> list[Person]:
    """Gives the people whose family names are one slip away, the most prolific first."""
    known = term_counts(index, typos_of(word)) if _is_correctable(word) else {}
    people = _matching(index, " OR ".join(f'"{term}"' for term in known)) if known else []
    return [person for person in people if not known.keys().isdisjoint(words(person.name.family))]


def _is_correctable(word: str) -> bool:
    return word.isascii() and word.isalpha() and 1 < len(word) < MAX_LETTERS


def _in_turns(people: list[Person]) -> list[Person]:
    """Puts one of each family name first, so that a common one does not crowd out the others."""
    families = defaultdict(list)
    for person in people:
        families[text_key(person.name.family)].append(person)
    return [person for turn in zip_longest(*families.values()) for person in turn if person]


def _misspelt_people(index: Index, typed: list[str]) -> list[Person]:
    """Gives the people whose names are one slip away: those with no further word first."""
    found: dict[str, tuple[int, int, Person]] = {}
    for at, word in enumerate(typed):
        others = typed[:at] + typed[at + 1 :]
        is_plain = word.isascii() and 1 < len(word) < MAX_LETTERS
        known = term_counts(index, typos_of(word)) if is_plain else {}
        options = " OR ".join(f'"{each}"' for each in known)
        whole = [f'"{each}"' for each in others if len(each) > 1]
        for person in _matching(index, " AND ".join([*whole, f"({options})"])) if known else ():
            names = ((name, each) for name in _spellings(person) for each in words(name))
            fits = (_misfit((*others, each), name) for name, each in names if each in known)
            if (misfit := min(fits, default=2)) < 2:
                found[person.path] = misfit, -person.publication_count, person
    return [person for *_, person in sorted(found.values(), key=lambda fit: fit[:2])[:MAX_GUESSES]]


def _as_citation(index: Index, wanted: Search, counts: dict[str, int], limit: int) -> list[Entity]:
    """Searches for any of the rarest words: some, such as those of the venue, are not indexed."""
    telling = sorted((w for w in counts if w.isalpha() and len(w) > 2), key=counts.__getitem__)
    text, kind = " ".join(telling[:TELLING_WORDS]), wanted.kind or "publication"
    return search(index, wanted._replace(text=text, kind=kind), limit, needs_all=False)


def _as_typed(index: Index, wanted: Search, limit: int) -> list[Entity]:
    typed = words(wanted.text[:1000])
    is_open = wanted.kind in ("", "person") and not (wanted.years or wanted.venue)
    people = _people(index, typed) if is_open and len(typed) <= MAX_NAME_WORDS else []
    hits = search(index, wanted, limit)
    if (spelled := spelled_out(wanted.text)) != wanted.text.lower():
        hits += _as_typed(index, wanted._replace(text=spelled), limit)
    years = [int(word) for word in typed if YEAR.fullmatch(word)]
    rest = [word for word in typed if not YEAR.fullmatch(word)]
    if len(years) == 1 and rest and not wanted.years:
        dated = wanted._replace(text=" ".join(rest), years=(years[0], years[0]))
        hits = [*_of_venue(index, dated, years[0], limit), *hits, *search(index, dated, limit)]
    return list({each.path: each for each in (*people, *hits)}.values())[:limit]


def _people(index: Index, typed: tuple[str, ...]) -> list[Entity]:
    """Gives those whose name has the words and initials, the closest and most prolific first."""
    whole = [word for word in typed if len(word) > 1]
    if not whole or len(typed) < 2:
        return []
    people = _matching(index, " ".join(f'"{word}"' for word in whole))
    fits = ((min(_misfit(typed, name) for name in _spellings(person)), person) for person in people)
    return [each for misfit, each in sorted(fits, key=lambda fit: fit[0]) if misfit < 2]


def _matching(index: Index, expression: str) -> list[Person]:
    sql = """SELECT payload FROM search CROSS JOIN entities ON id = search.rowid
        WHERE search MATCH ? AND type = 'person' ORDER BY count DESC, path LIMIT ?"""
    rows = index.db.execute(sql, (expression, MAX_NAMESAKES))
    return [each for (payload,) in rows if isinstance(each := decode_entity(payload), Person)]


def _spellings(person: Person) -> set[str]:
    return {*person.names, *map(spelled_out, person.names)}


def _misfit(typed: tuple[str, ...], name: str) -> int:
    """0 if the name has just these words or initials, 1 if it has more, and 2 if it lacks one."""
    rest = list(words(without_dblp_number(name)))
    for word in sorted(typed, key=len, reverse=True):
        fitting = [each for each in rest if word in (each, each[0])]
        if not fitting:
            return 2
        rest.remove(fitting[0])
    return int(bool(rest) and all(len(word) > 1 for word in typed))


def _of_venue(index: Index, wanted: Search, year: int, limit: int) -> list[Entity]:
    """Gives the year's publications of each venue whose label or key has the words, in turns."""
    if wanted.kind not in ("", "publication") or wanted.venue:
        return []
    lists, typed = [], set(words(wanted.text))
    for venue in search(index, Search(wanted.text, "venue"), 10):
        names = (*venue.titles, venue.path.rpartition("/")[2]) if isinstance(venue, Venue) else ()
        if text_key(wanted.text) in map(text_key, names) or typed <= set(words(names[0])):
            lists.append(search(index, Search("", "", (year, year), venue.path), limit))
    return [each for turn in zip_longest(*lists) for each in turn if each]


def _corrections(index: Index, typed: list[str], counts: dict[str, int]) -> Iterator[list[str]]:
    """Yields what the words may have been meant as: with other umlauts, then without a typo."""
    if (folded := [re.sub("(?<=[aou])e", "", word) for word in typed]) != typed:
        yield folded
    # A typo is mostly an unknown word, but in a name it may be somebody else's.
    unknown = [word for word in typed if word not in counts]
    suspects = sorted(unknown or typed[:MAX_NAME_WORDS], key=lambda word: counts.get(word, 0))
    suspects = list(filter(_is_correctable, suspects))[:3]
    options = {word: term_counts(index, typos_of(word)) for word in suspects}
    likeliest = {word: sorted(its, key=lambda term: -its[term]) for word, its in options.items()}
    best = {word: its[0] for word, its in likeliest.items() if its and word in unknown}
    for word, its in likeliest.items():
        for option in its[: 12 if len(typed) <= MAX_NAME_WORDS else 3]:
            yield [option if each == word else best.get(each, each) for each in typed]
