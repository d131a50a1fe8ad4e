"""Changes the index of a generation that is being built."""

import shutil
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from kg.kinds import BY_STAGE, kind_of
from kg.model import Entity, Frozen, Problem, Summary
from kg.store.index import SCHEMA, SUMMARY, Index, SourceStats, decode_entity, encode
from kg.store.search import searchable

TOP_AUTHORS = 1000


class Row(Frozen, frozen=True):
    """A mention, still encoded: only the process that resolves it needs to look inside."""

    id: int
    trace: int
    keys: bytes  # An array of key numbers.
    payload: bytes

    @property
    def key_numbers(self) -> Sequence[int]:
        return array("q", self.keys)


class Entry(Frozen, frozen=True):
    """An entity as the index stores it."""

    path: str
    payload: bytes
    name: str
    detail: str
    columns: tuple[str | int | None, ...]  # Those of `entities` from `type` to `doubts`.


def as_entry(entity: Entity) -> Entry:
    kind = kind_of(entity)
    it, has_doubts = kind.listing(entity), 1 if kind.doubts(entity) else 0
    columns = it.type, it.year, it.kind, it.venue, it.count, it.source, has_doubts
    return Entry(entity.path, encode(entity), searchable(*it.name), searchable(*it.detail), columns)


class IndexWriter(Index):
    def __init__(self, connection: sqlite3.Connection, is_new: bool) -> None:
        super().__init__(connection)
        self.is_new = is_new

    @classmethod
    def create(cls, path: Path, previous: Path | None) -> "IndexWriter":
        if previous:
            shutil.copyfile(previous, path)
        # The bulk loader pulls its input, and with it rows of the index, from a thread of its own.
        db = sqlite3.connect(path, check_same_thread=False)
        # A build that fails is thrown away whole, so it needs no journal.
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
        db.execute("PRAGMA cache_size = -200000")
        if not previous:
            db.executescript(SCHEMA)
        return cls(db, is_new=not previous)

    def set_source(
        self, name: str, stats: SourceStats, problems: list[Problem], statements: list[str]
    ) -> None:
        row = name, encode(stats), encode(problems), encode(statements)
        self.db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?)", row)

    def drop_sources(self, names: Iterable[str]) -> None:
        self.where_in("DELETE FROM sources WHERE name IN {}", names)

    def relink(self, stage: int, made: Mapping[str, Sequence[Row]]) -> set[int]:
        """Replaces the mentions that each origin makes. Gives those whose origins changed."""
        before: dict[str, list[int]] = defaultdict(list)
        sql = "SELECT origin, mention FROM links WHERE origin IN {} AND stage = ? ORDER BY 1, slot"
        for origin, mention in self.where_in(sql, made, stage):
            before[origin].append(mention)
        after = {origin: [row.id for row in rows] for origin, rows in made.items()}
        changed = sorted(origin for origin in made if after[origin] != before.get(origin, []))
        self.where_in(
            "DELETE FROM links WHERE origin IN {} AND stage = ?", before.keys() & changed, stage
        )
        rows = ((o, stage, slot, m) for o in changed for slot, m in enumerate(after[o]))
        self.db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)
        return {m for o in changed for m in set(after[o]).symmetric_difference(before.get(o, ()))}

    def rows(self, ids: Iterable[int]) -> Iterable[tuple[Row, str]]:
        """Gives these mentions, each with the path of its entity."""
        sql = "SELECT id, trace, keys, payload, entity FROM mentions WHERE id IN {}"
        return ((Row(*row[:4]), row[4]) for row in self.where_in(sql, ids))

    def sharing(self, keys: Iterable[int]) -> set[int]:
        return {m for (m,) in self.where_in("SELECT mention FROM keys WHERE key IN {}", keys)}

    def uses(self, ids: Iterable[int]) -> dict[int, int]:
        sql = "SELECT mention, count(*) FROM links WHERE mention IN {} GROUP BY mention"
        return dict(self.where_in(sql, ids))

    def origins(self, ids: Iterable[int]) -> set[str]:
        return {o for (o,) in self.where_in("SELECT origin FROM links WHERE mention IN {}", ids)}

    def add_mentions(self, stage: int, rows: Collection[Row], entities: Mapping[int, str]) -> None:
        # In key order, which fills B-trees several times faster.
        ordered = sorted(rows, key=lambda row: row.id)
        self.db.executemany(
            "INSERT INTO mentions VALUES (?, ?, ?, ?, ?, ?)",
            ((r.id, stage, entities[r.id], r.trace, r.keys, r.payload) for r in ordered),
        )
        keys = sorted((key, row.id) for row in rows for key in row.key_numbers)
        self.db.executemany("INSERT INTO keys VALUES (?, ?)", keys)

    def drop_mentions(self, rows: Collection[Row]) -> None:
        self.where_in("DELETE FROM mentions WHERE id IN {}", [row.id for row in rows])
        keys = ((key, row.id) for row in rows for key in row.key_numbers)
        self.db.executemany("DELETE FROM keys WHERE key = ? AND mention = ?", keys)

    def set_entities(self, entities: Mapping[int, str]) -> None:
        self.db.executemany("UPDATE mentions SET entity = ?2 WHERE id = ?1", entities.items())

    def targets(self, origins: Iterable[str]) -> dict[str, dict[str, list[str]]]:
        """Gives the paths that each origin's mentions resolved to, by the noun of their kind."""
        paths: dict[str, dict[str, list[str]]] = defaultdict(dict)
        sql = """SELECT origin, links.stage, entity FROM links JOIN mentions ON id = mention
            WHERE origin IN {} ORDER BY origin, links.stage, slot"""
        for origin, stage, path in self.where_in(sql, origins):
            paths[origin].setdefault(BY_STAGE[stage].noun, []).append(path)
        return paths

    def change_identifiers(
        self, gone: Iterable[tuple[str, bool, str]], new: Iterable[tuple[str, bool, str]]
    ) -> None:
        sql = "DELETE FROM identifiers WHERE identifier = ? AND cited = ? AND path = ?"
        self.db.executemany(sql, gone)
        self.db.executemany("INSERT INTO identifiers VALUES (?, ?, ?)", sorted(new))

    def citers(self, identifiers: Iterable[str]) -> set[str]:
        sql = "SELECT path FROM identifiers WHERE identifier IN {} AND cited = 1"
        return {path for (path,) in self.where_in(sql, identifiers)}

    def drop_entities(self, paths: Collection[str]) -> None:
        sql = "SELECT id, payload FROM entities WHERE path IN {}"
        old = [(at, as_entry(decode_entity(data))) for at, data in self.where_in(sql, paths)]
        # An FTS5 table that keeps no text must be told the words that it is to forget.
        self.db.executemany(
            "INSERT INTO search (search, rowid, name, detail) VALUES ('delete', ?, ?, ?)",
            ((at, entry.name, entry.detail) for at, entry in old),
        )
        self.where_in("DELETE FROM entities WHERE path IN {}", paths)

    def add_entities(self, entries: Sequence[Entry]) -> None:
        (first,) = self.db.execute("SELECT ifnull(max(id), 0) + 1 FROM entities").fetchone()
        self.db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((at, e.path, *e.columns, e.payload) for at, e in enumerate(entries, first)),
        )
        self.db.executemany(
            "INSERT INTO search (rowid, name, detail) VALUES (?, ?, ?)",
            ((at, entry.name, entry.detail) for at, entry in enumerate(entries, first)),
        )

    def summarised(self) -> Summary | None:
        totals = self.totals()
        years = """SELECT ifnull(year, 0), count(*) FROM entities WHERE type = 'publication'
            GROUP BY year ORDER BY year"""
        top = """SELECT path FROM entities WHERE type = 'person' AND count > 0
            ORDER BY count DESC, path LIMIT ?"""
        sizes = [totals.get(name, 0) for name in ("publication", "person", "venue")]
        authors = tuple(path for (path,) in self.db.execute(top, (TOP_AUTHORS,)))
        tallies = tuple(self.db.execute(years))
        return (
            Summary(SUMMARY, sizes[0], sizes[1], sizes[2], tallies, authors) if any(sizes) else None
        )

    def add_counts(self, counts: Mapping[str, int], *, afresh: bool) -> None:
        if afresh:
            self.db.execute("DELETE FROM counts")
        sql = "INSERT INTO counts VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2"
        self.db.executemany(sql, counts.items())
