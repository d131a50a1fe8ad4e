"""Changes the index, in one transaction for each write."""

import secrets
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

import msgspec

from kg.kinds import RESOLVED, kind_of
from kg.model import Entity, Frozen, Summary
from kg.store.history import line_of
from kg.store.index import SCHEMA, SUMMARY, Index, decode_entity, encode
from kg.store.search import with_spellings
from kg.store.version import LAYOUT

TOP_AUTHORS, INSERTED_AT_ONCE = 1000, 100
KEY_RANGE = 27  # Bits. Keys fall into about 200 ranges of that width.


class Row(Frozen, frozen=True):
    """A mention, still encoded: only the process that resolves it needs to look inside."""

    id: int
    stage: int
    keys: bytes  # An array of key numbers.
    payload: bytes

    @property
    def key_numbers(self) -> Sequence[int]:
        return array("q", self.keys)


class Entry(Frozen, frozen=True):
    """An entity as the index stores it."""

    path: str
    payload: bytes
    texts: tuple[str, str, str]  # The columns of `search`.
    columns: tuple[str | int | None, ...]  # Those of `entities` from `type` to `merges`.
    meaning: bytes = b""  # Its line in `iris.jsonl`, if it has one.


def as_entry(entity: Entity) -> Entry:
    """Encodes an entity with the columns, search texts and history line that the index stores."""
    kind = kind_of(entity)
    listing, has_doubts = kind.listing(entity), 1 if kind.doubts(entity) else 0
    has_merges = 1 if any(merge.is_open for merge in kind.merges(entity)) else 0
    columns = (
        listing.type,
        listing.year,
        listing.kind,
        listing.venue,
        listing.count,
        listing.source,
        has_doubts,
        has_merges,
    )
    texts = (
        with_spellings(listing.name),
        with_spellings(listing.detail),
        with_spellings([listing.abstract]),
    )
    return Entry(entity.path, encode(entity), texts, columns, line_of(entity))


class IndexWriter(Index):
    def __init__(self, path: Path) -> None:
        self._path, self.is_new = path, not path.exists()
        self.is_empty = self.is_new  # Whether nothing has been resolved into it yet.
        # The bulk loader pulls its input, and with it rows of the index, from a thread of its own.
        super().__init__(sqlite3.connect(path, isolation_level=None, check_same_thread=False))
        self.db.executescript("PRAGMA cache_size = -200000; PRAGMA synchronous = NORMAL")
        if self.is_new:  # If its build fails it is thrown away whole, so it needs no journal.
            self.db.executescript(f"PRAGMA journal_mode = OFF; {SCHEMA}")
        self.db.execute("BEGIN IMMEDIATE")

    def set_stamp(self, stamp: object) -> None:
        row = LAYOUT, secrets.token_hex(8), msgspec.json.encode(stamp)
        self.db.execute("REPLACE INTO state (rowid, layout, token, stamp) VALUES (1, ?, ?, ?)", row)

    def commit(self) -> None:
        self.db.commit()
        self.db.executescript("PRAGMA journal_mode = WAL; PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError):  # A later write can do this just as well.
            self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        # A writer that is the last to close deletes the WAL's files, which a reader without the
        # right to write cannot make again.
        with suppress(sqlite3.Error), closing(Index.read_only(self._path)) as last:
            last.db.executescript("PRAGMA busy_timeout = 0; PRAGMA schema_version")
            self.db.close()
        self.db.close()

    def set_source(self, name: str, *values: object) -> None:
        """Stores a source's stats, problems, statements and parts."""
        self.db.execute("REPLACE INTO sources VALUES (?, ?, ?, ?, ?)", (name, *map(encode, values)))

    def parts(self, source: str) -> bytes | None:
        rows = self.db.execute("SELECT parts FROM sources WHERE name = ?", (source,)).fetchall()
        return bytes(rows[0][0]) if rows else None

    def survey(self, part: bytes) -> bytes | None:
        rows = self.db.execute("SELECT survey FROM surveys WHERE part = ?", (part,)).fetchall()
        return bytes(rows[0][0]) if rows else None

    def add_survey(self, part: bytes, survey: bytes) -> None:
        self.db.execute("REPLACE INTO surveys VALUES (?, ?)", (part, survey))

    def drop_unused_surveys(self) -> None:
        used = {part for stats in self.source_stats().values() for part in stats.parts}
        unused = [row for row in self.db.execute("SELECT part FROM surveys") if row[0] not in used]
        self.db.executemany("DELETE FROM surveys WHERE part = ?", unused)

    def drop_sources(self, names: Iterable[str]) -> None:
        self.where_in("DELETE FROM sources WHERE name IN {}", names)

    def place_records(
        self, source: str, gone: Iterable[int], lines: Mapping[int, int | None]
    ) -> None:
        """Takes records out of a source, and puts others into it or onto another line."""
        self.where_in("DELETE FROM records WHERE mention IN {}", gone)
        sql = "INSERT INTO records VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET line = ?3"
        self.db.executemany(sql, ((id, source, lines[id]) for id in sorted(lines)))

    def relink(self, stage: int, made: Mapping[str, Sequence[Row]]) -> set[int]:
        """Replaces the mentions that each origin makes. Gives those whose origins changed."""
        before: dict[str, list[int]] = defaultdict(list)
        sql = "SELECT origin, mention FROM links WHERE origin IN {} AND stage = ? ORDER BY 1, slot"
        for origin, mention in () if self.is_empty else self.where_in(sql, made, stage):
            before[origin].append(mention)
        after = {origin: [row.id for row in rows] for origin, rows in made.items()}
        changed = sorted(origin for origin in made if after[origin] != before.get(origin, []))
        self.where_in(
            "DELETE FROM links WHERE origin IN {} AND stage = ?", before.keys() & changed, stage
        )
        rows = ((o, stage, slot, m) for o in changed for slot, m in enumerate(after[o]))
        self._insert("links", rows)
        return {m for o in changed for m in set(after[o]).symmetric_difference(before.get(o, ()))}

    def rows(self, ids: Iterable[int]) -> Iterable[tuple[Row, str]]:
        """Gives these mentions, each with the path of its entity."""
        sql = "SELECT id, stage, keys, payload, entity FROM mentions WHERE id IN {}"
        return ((Row(*row[:4]), row[4]) for row in self.where_in(sql, ids))

    def sharing(self, keys: Iterable[int]) -> set[int]:
        """Gives the ids of the mentions that have any of these keys."""
        return {m for (m,) in self.where_in("SELECT mention FROM keys WHERE key IN {}", keys)}

    def uses(self, ids: Iterable[int]) -> dict[int, int]:
        """Counts how often each mention is made. Those that nothing makes are left out."""
        sql = "SELECT mention, count(*) FROM links WHERE mention IN {} GROUP BY mention"
        return dict(self.where_in(sql, ids))

    def origins(self, ids: Iterable[int]) -> set[str]:
        """Gives the publications, volumes or decisions that make these mentions."""
        return {o for (o,) in self.where_in("SELECT origin FROM links WHERE mention IN {}", ids)}

    def add_mentions(self, rows: Iterable[Row], entities: Mapping[int, str]) -> None:
        """Stores mentions and their keys. Rows sorted by id fill B-trees several times faster."""
        # Pairs of a key and a mention. As arrays, which are sorted one by one, they are small.
        keys: dict[int, array[int]] = defaultdict(lambda: array("q"))

        def noted(row: Row) -> tuple[object, ...]:
            for key in row.key_numbers:
                keys[key >> KEY_RANGE].extend((key, row.id))
            return row.id, row.stage, entities[row.id], row.keys, row.payload

        self._insert("mentions", map(noted, rows))
        for _, pairs in sorted(keys.items()):
            self._insert("keys", sorted(zip(pairs[::2], pairs[1::2], strict=True)))

    def _insert(self, table: str, rows: Iterable[Sequence[object]]) -> None:
        """Inserts rows, many in each statement, which takes half the time."""
        rest = iter(rows)
        while batch := list(islice(rest, INSERTED_AT_ONCE)):
            marks = f"({', '.join('?' * len(batch[0]))})"
            if len(batch) < INSERTED_AT_ONCE:
                self.db.executemany(f"INSERT INTO {table} VALUES {marks}", batch)
            else:
                sql = f"INSERT INTO {table} VALUES {', '.join([marks] * len(batch))}"
                self.db.execute(sql, list(chain.from_iterable(batch)))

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
            paths[origin].setdefault(RESOLVED[stage].noun, []).append(path)
        return paths

    def change_identifiers(
        self, gone: Iterable[tuple[str, bool, str]], new: Iterable[tuple[str, bool, str]]
    ) -> None:
        sql = "DELETE FROM identifiers WHERE identifier = ? AND cited = ? AND path = ?"
        self.db.executemany(sql, gone)
        self._insert("identifiers", sorted(new))

    def citers(self, identifiers: Iterable[str]) -> set[str]:
        sql = "SELECT path FROM identifiers WHERE identifier IN {} AND cited = 1"
        return {path for (path,) in self.where_in(sql, identifiers)}

    def drop_entities(self, paths: Collection[str]) -> list[Entry]:
        """Removes entities from the table, the text search and the tallies. Gives their entries."""
        sql = "SELECT id, payload FROM entities WHERE path IN {}"
        old = [(at, as_entry(decode_entity(data))) for at, data in self.where_in(sql, paths)]
        # An FTS5 table that keeps no text must be told the words that it is to forget.
        self.db.executemany(
            "INSERT INTO search (search, rowid, name, detail, abstract) "
            "VALUES ('delete', ?, ?, ?, ?)",
            ((at, *entry.texts) for at, entry in old),
        )
        self.where_in("DELETE FROM entities WHERE path IN {}", paths)
        self._tally(entries := [entry for _, entry in old], -1)
        return entries

    def add_entities(self, entries: Sequence[Entry]) -> None:
        (first,) = self.db.execute("SELECT ifnull(max(id), 0) + 1 FROM entities").fetchone()
        self.db.executemany(
            "INSERT INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((at, e.path, *e.columns, e.payload) for at, e in enumerate(entries, first)),
        )
        self.db.executemany(
            "INSERT INTO search (rowid, name, detail, abstract) VALUES (?, ?, ?, ?)",
            ((at, *entry.texts) for at, entry in enumerate(entries, first)),
        )
        self._tally(entries, 1)

    def _tally(self, entries: Sequence[Entry], sign: int) -> None:
        """Adds entries to the tallies by type and year, or subtracts them if `sign` is -1."""
        sizes: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for entry in entries:
            sizes[entry.columns[:2]].append(len(entry.payload))
        sql = """INSERT INTO tallies VALUES (?1, ifnull(?2, 0), ?3, ?4)
            ON CONFLICT DO UPDATE SET count = count + ?3, size = size + ?4"""
        self.db.executemany(sql, ((*at, sign * len(n), sign * sum(n)) for at, n in sizes.items()))

    def add_history(self, line: bytes, paths: Iterable[str]) -> None:
        id = self.db.execute("INSERT INTO history (line) VALUES (?)", (line,)).lastrowid
        self.db.executemany("INSERT INTO former VALUES (?, ?)", ((path, id) for path in set(paths)))

    def summarised(self) -> Summary | None:
        """Computes the graph's totals, years and top authors, or gives None if it is empty."""
        totals = self.totals()
        years = "SELECT year, count FROM tallies WHERE type = 'publication' AND count ORDER BY year"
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
