"""Full-text search with SQLite's FTS5. Text is folded here, so that both sides fold alike."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from kg.clean.text import CJK, WORD, excerpt, fold
from kg.errors import Error, QueryError
from kg.model import Entity, Kind
from kg.store.index import Index, decode_entity

MAX_WORDS = 20
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe"})
TYPES = {
    "person": ("person", "ambiguous"),
    **{t: (t,) for t in ("venue", "publication", "institution", "country", "volume")},
}


class Search(NamedTuple):
    """`kind` is "person", "venue", "publication" or a kind of publication; `venue` is a path."""

    text: str
    kind: str = ""
    years: tuple[int, int] | None = None
    venue: str = ""


def searchable(*texts: str) -> str:
    """Folds texts into the form that both the index and the queries use."""
    text = fold(" ".join(texts))
    if text.isascii():
        return text
    # Scripts without spaces are indexed by character, and found as phrases.
    return " ".join(WORD.findall(CJK.sub(r" \g<0> ", text)))


def spelled_out(text: str) -> str:
    """Gives "boehm" for "Böhm", as people without the letter write it."""
    return text.lower().translate(UMLAUTS)


def with_spellings(texts: Sequence[str]) -> str:
    """Gives the texts for the index, followed by those of their words that can be spelled out."""
    if (text := " ".join(texts)).isascii():
        return text.lower()
    others = (new for word in text.lower().split() if (new := spelled_out(word)) != word)
    return searchable(text, *others)


def _expression(text: str, star: str) -> str:
    """Gives an FTS5 query. Only quoted letters and digits are in it, so no text is syntax."""
    phrases = [" ".join(WORD.findall(searchable(word))) for word in WORD.findall(fold(text[:1000]))]
    # One letter begins too many words to be worth ranking them.
    return " ".join(f'"{p}"{star if len(p) > 1 else ""}' for p in phrases[:MAX_WORDS] if p)


def matching(
    index: Index, column: str, expression: str, entity_type: str, limit: int
) -> list[tuple[str, float]]:
    """Gives the paths and scores of the entities that an FTS5 query finds, the best first."""
    types = TYPES[entity_type] if entity_type else ()
    of_type = f"AND type IN ({', '.join('?' * len(types))})" if types else ""
    sql = f"""SELECT path, -rank FROM search CROSS JOIN entities ON id = search.rowid
        WHERE search.{column} MATCH ? {of_type} ORDER BY rank, path LIMIT ?"""
    try:
        return index.db.execute(sql, (expression, *types, limit)).fetchall() if expression else []
    except sqlite3.OperationalError:
        raise QueryError("the brackets of the text search are nested too deeply") from None


def search(index: Index, wanted: Search, limit: int, *, needs_all: bool = True) -> list[Entity]:
    """Gives the entities that best fit a search.

    Ranks whole words above prefixes, names above details, and prolific people above others.
    """
    if wanted.kind and wanted.kind not in (kinds := [*TYPES, *Kind]):
        raise Error(f"{excerpt(wanted.kind)} is no kind; use one of {', '.join(kinds)}")
    if not ((prefixes := _expression(wanted.text, "*")) or wanted.years or wanted.venue):
        return []
    whole = _expression(wanted.text, "")
    match = f"({whole}) OR ({prefixes})" if needs_all else whole.replace('" "', '" OR "')
    conditions, values = (["search MATCH ?"], list[object]([match])) if prefixes else ([], [])
    if wanted.kind == "volume":
        conditions.append("(type = 'volume' OR kind IN ('proceedings', 'book'))")
    elif not wanted.kind:
        conditions.append("type != 'volume'")
    elif wanted.kind in TYPES:
        conditions.append(f"type IN ({', '.join('?' * len(TYPES[wanted.kind]))})")
        values += TYPES[wanted.kind]
    for condition, parameters in (
        ("kind = ?", [wanted.kind] if wanted.kind and wanted.kind not in TYPES else None),
        ("year BETWEEN ? AND ?", wanted.years),
        ("venue = ?", [wanted.venue] if wanted.venue else None),
    ):
        if parameters:
            conditions.append(condition)
            values += parameters
    tables = "search CROSS JOIN entities ON id = search.rowid"
    rank = "bm25(search, 10, 1, 1) * (1 + count / (count + 10.0)),"
    if not prefixes:
        tables, rank = "entities", ""
    where = " AND ".join(conditions)
    sql = f"SELECT id FROM {tables} WHERE {where} ORDER BY {rank} year DESC, path LIMIT ?"
    ids = [at for (at,) in index.db.execute(sql, (*values, limit))]
    payloads = dict(index.where_in("SELECT id, payload FROM entities WHERE id IN {}", ids))
    return [decode_entity(payloads[at]) for at in ids]


def term_counts(index: Index, terms: list[str]) -> dict[str, int]:
    """Counts the entities that have each term. Terms that none has are left out."""
    index.db.execute("PRAGMA temp_store = MEMORY")
    index.db.execute(
        "CREATE VIRTUAL TABLE IF NOT EXISTS temp.terms USING fts5vocab(main, search, row)"
    )
    return dict(index.where_in("SELECT term, doc FROM temp.terms WHERE term IN {}", terms))
