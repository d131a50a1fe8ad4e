"""Finds what people type: names in any order, initials, typos, years and pasted citations."""

import re
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from kg.clean.names import without_dblp_number
from kg.clean.text import text_key, words
from kg.model import Entity, Person, Publication, Venue
from kg.store.index import Index, decode_entity
from kg.store.search import MAX_WORDS, Search, search

YEAR = re.compile(r"(?:19|20)\d\d")
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe"})
MAX_NAME_WORDS, MAX_NAMESAKES, MIN_CITATION, TELLING_WORDS = 5, 2000, 5, 12
MAX_CORRECTED = 8  # Words. A longer text is found sooner by those that are right.


class Found(NamedTuple):
    entities: list[Entity]
    corrected: str = ""  # The words that were searched instead.


def find(index: Index, wanted: Search, limit: int) -> Found:
    """Tries each reading of the text in turn, the most literal first."""
    hits, typed = _as_typed(index, wanted, limit), list(words(wanted.text[:1000])[: 3 * MAX_WORDS])
    # A misspelt name may still be the beginning of words in some publication.
    is_name = not wanted.kind and 2 <= len(typed) <= 3 and wanted.text.istitle()
    if hits and not (is_name and all(isinstance(each, Publication) for each in hits)):
        return Found(hits)
    counts, is_filtered = _counts(index, typed), wanted.years or wanted.venue
    options = _corrections(index, wanted.text, typed, counts) if len(typed) <= MAX_CORRECTED else ()
    for option in options:
        corrected = wanted._replace(text=" ".join(option))
        if not hits and (better := _as_typed(index, corrected, limit)):
            return Found(better, corrected.text)
        if hits and not is_filtered and (people := _people(index, tuple(option))):
            return Found([*people[:3], *hits][:limit], corrected.text)
    if hits or len(typed) < MIN_CITATION:
        return Found(hits)
    return Found(_as_citation(index, wanted, counts, limit))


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
    sql = """SELECT payload FROM search CROSS JOIN entities ON id = search.rowid
        WHERE search MATCH ? AND type = 'person' ORDER BY count DESC, path LIMIT ?"""
    rows = index.db.execute(sql, (" ".join(f'"{word}"' for word in whole), MAX_NAMESAKES))
    people = [each for (payload,) in rows if isinstance(each := decode_entity(payload), Person)]
    fits = ((min(_misfit(typed, name) for name in each.names), each) for each in people)
    return [each for misfit, each in sorted(fits, key=lambda fit: fit[0]) if misfit < 2]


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
    """Gives the year's publications, if the text is a venue's name."""
    if wanted.kind not in ("", "publication"):
        return []
    sql = "SELECT payload FROM entities WHERE venue = ? AND venue != '' AND year = ? ORDER BY path"
    for venue in search(index, Search(wanted.text, "venue"), 5):
        names = (*venue.titles, venue.path.rpartition("/")[2]) if isinstance(venue, Venue) else ()
        if text_key(wanted.text) in map(text_key, names):
            rows = index.db.execute(f"{sql} LIMIT ?", (venue.path, year, limit))
            return [decode_entity(payload) for (payload,) in rows]
    return []


def _counts(index: Index, terms: list[str]) -> dict[str, int]:
    """Gives the number of entities that have each of those terms which any has."""
    index.db.execute("PRAGMA temp_store = MEMORY")
    index.db.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, search, row)"
    )
    return dict(index.where_in("SELECT term, doc FROM temp.terms WHERE term IN {}", terms))


def _corrections(
    index: Index, text: str, typed: list[str], counts: dict[str, int]
) -> Iterator[list[str]]:
    """Yields what the words may have been meant as: with other umlauts, then without a typo."""
    spelled_out = list(words(text[:1000].lower().translate(UMLAUTS)))
    folded = [re.sub("(?<=[aou])e", "", word) for word in typed]
    yield from (each for each in (spelled_out, folded) if each != typed)
    # A typo is mostly an unknown word, but in a name it may be somebody else's.
    unknown = [word for word in typed if word not in counts]
    suspects = sorted(unknown or typed[:MAX_NAME_WORDS], key=lambda word: counts.get(word, 0))
    suspects = [
        word for word in suspects if word.isascii() and word.isalpha() and 1 < len(word) < 25
    ][:3]
    options = {word: _counts(index, _slips(word)) for word in suspects}
    likeliest = {word: sorted(its, key=lambda term: -its[term]) for word, its in options.items()}
    best = {word: its[0] for word, its in likeliest.items() if its and word in unknown}
    for word, its in likeliest.items():
        for option in its[: 12 if len(typed) <= MAX_NAME_WORDS else 3]:
            yield [option if each == word else best.get(each, each) for each in typed]


def _slips(word: str) -> list[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    dropped = [start + rest[1:] for start, rest in cuts]
    swapped = [start + rest[1::-1] + rest[2:] for start, rest in cuts]
    typed = [
        start + letter + rest[skip:]
        for start, rest in cuts
        for letter in ascii_lowercase
        for skip in (0, 1)
    ]
    return sorted({*dropped, *swapped, *typed} - {word})
