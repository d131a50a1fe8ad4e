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
MAX_NAME_WORDS = 5  # A longer text is not taken for a person's name.
MAX_NAMESAKES = 2000  # The people who are read for one name.
MIN_CITATION = 5  # Words. A shorter text is not taken for a pasted citation.
TELLING_WORDS = 12  # A citation is searched by so many of its rarest words.
MAX_GUESSES = 5  # The people who are offered for a misspelt name.
MAX_LETTERS = 25  # Only shorter words are corrected.
COMMON = 3  # A word that so many entities have is not taken for a typo.
LACKS_WORD = 2  # The misfit of a name that lacks one of the typed words.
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
        by_path = {entity.path: entity for entity in (*people, *hits)}
        return Found(list(by_path.values())[:limit], name)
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
    """Tells whether the text could be a person's name that none of the hits has exactly.

    Having hits proves nothing: a misspelt name may begin other words, or be a paper's author.
    """
    is_open = wanted.kind in ("", "person") and not (wanted.years or wanted.venue)
    # A single word is not compared with titles, since many have a word one typo from a name.
    named = (hit for hit in hits if typed[1:] or not isinstance(hit, Publication))
    names = (name for hit in named for name in kind_of(hit).names(hit))
    is_exact = any(
        _misfit(tuple(typed), form) < LACKS_WORD for n in names for form in (n, spelled_out(n))
    )
    return is_open and 1 <= len(typed) <= MAX_NAME_WORDS and not is_exact


def _is_common(index: Index, word: str) -> bool:
    """Tells whether enough titles have a word for it to be meant as it is."""
    return term_counts(index, [word]).get(word, 0) >= COMMON


def _people_meant(index: Index, typed: list[str]) -> list[Person]:
    """Gives the people whose names differ from the typed words by spacing or by one typo."""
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
        if any(_misfit(option, name) < LACKS_WORD for name in _spellings(person))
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
    ranked: dict[str, tuple[int, int, Person]] = {}
    for at, word in enumerate(typed):
        others = typed[:at] + typed[at + 1 :]
        is_plain = word.isascii() and 1 < len(word) < MAX_LETTERS
        known = term_counts(index, typos_of(word)) if is_plain else {}
        options = " OR ".join(f'"{term}"' for term in known)
        whole = [f'"{other}"' for other in others if len(other) > 1]
        for person in _matching(index, " AND ".join([*whole, f"({options})"])) if known else ():
            names = ((name, name_word) for name in _spellings(person) for name_word in words(name))
            fits = (
                _misfit((*others, name_word), name)
                for name, name_word in names
                if name_word in known
            )
            if (misfit := min(fits, default=LACKS_WORD)) < LACKS_WORD:
                ranked[person.path] = misfit, -person.publication_count, person
    return [person for *_, person in sorted(ranked.values(), key=lambda fit: fit[:2])[:MAX_GUESSES]]


def _as_citation(index: Index, wanted: Search, counts: dict[str, int], limit: int) -> list[Entity]:
    """Finds a pasted citation by any of its rarest words, since not all of them are indexed."""
    telling = sorted((w for w in counts if w.isalpha() and len(w) > 2), key=counts.__getitem__)
    text, kind = " ".join(telling[:TELLING_WORDS]), wanted.kind or "publication"
    return search(index, wanted._replace(text=text, kind=kind), limit, needs_all=False)


def _as_typed(index: Index, wanted: Search, limit: int) -> list[Entity]:
    """Gives the hits for the uncorrected text, people first. A year in it may also be a date."""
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
    return list({entity.path: entity for entity in (*people, *hits)}.values())[:limit]


def _people(index: Index, typed: tuple[str, ...]) -> list[Entity]:
    """Gives those whose name has the words and initials, the closest and most prolific first."""
    whole = [word for word in typed if len(word) > 1]
    if not whole or len(typed) < 2:
        return []
    people = _matching(index, " ".join(f'"{word}"' for word in whole))
    fits = ((min(_misfit(typed, name) for name in _spellings(person)), person) for person in people)
    return [
        person for misfit, person in sorted(fits, key=lambda fit: fit[0]) if misfit < LACKS_WORD
    ]


def _matching(index: Index, expression: str) -> list[Person]:
    """Gives the people who match a full-text expression, the most prolific first."""
    sql = """SELECT payload FROM search CROSS JOIN entities ON id = search.rowid
        WHERE search MATCH ? AND type = 'person' ORDER BY count DESC, path LIMIT ?"""
    rows = index.db.execute(sql, (expression, MAX_NAMESAKES))
    return [entity for (payload,) in rows if isinstance(entity := decode_entity(payload), Person)]


def _spellings(person: Person) -> set[str]:
    """Gives a person's names, also as people without umlauts type them."""
    return {*person.names, *map(spelled_out, person.names)}


def _misfit(typed: tuple[str, ...], name: str) -> int:
    """Scores how badly a name fits the typed words and initials.

    It is `LACKS_WORD` if the name lacks one of them, 1 if it has further words and no initial was
    typed, and else 0.
    """
    rest = list(words(without_dblp_number(name)))
    for word in sorted(typed, key=len, reverse=True):
        fitting = [name_word for name_word in rest if word in (name_word, name_word[0])]
        if not fitting:
            return LACKS_WORD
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
    return [paper for turn in zip_longest(*lists) for paper in turn if paper]


def _corrections(index: Index, typed: list[str], counts: dict[str, int]) -> Iterator[list[str]]:
    """Yields what the words may have been meant as: with other umlauts, then without a typo."""
    if (folded := [re.sub("(?<=[aou])e", "", word) for word in typed]) != typed:
        yield folded
    # A typo is mostly an unknown word, but in a name it may be somebody else's.
    unknown = [word for word in typed if word not in counts]
    suspects = sorted(unknown or typed[:MAX_NAME_WORDS], key=lambda word: counts.get(word, 0))
    suspects = list(filter(_is_correctable, suspects))[:3]
    options = {word: term_counts(index, typos_of(word)) for word in suspects}
    likeliest = {
        word: sorted(typos, key=lambda term: -typos[term]) for word, typos in options.items()
    }
    best = {word: typos[0] for word, typos in likeliest.items() if typos and word in unknown}
    for word, typos in likeliest.items():
        for option in typos[: 12 if len(typed) <= MAX_NAME_WORDS else 3]:
            yield [
                option if typed_word == word else best.get(typed_word, typed_word)
                for typed_word in typed
            ]
