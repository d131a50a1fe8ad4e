"""A generation's SQLite index, for reading. Everything in the graph can be lifted from it."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any, cast

from msgspec import Struct, msgpack

from kg.clean.names import name_block
from kg.model import (
    Decision,
    Entity,
    Mention,
    Name,
    PersonMention,
    Problem,
    Profile,
    Publication,
    Record,
    Summary,
)

SCHEMA = """
-- What is resolved: records, signatures, names of venues. The id is a hash of the payload. The
-- anchor stays the same when a mention is edited, which is how retired IRIs find their successors.
CREATE TABLE mentions (id INTEGER PRIMARY KEY, stage, owner, anchor, keys, payload);
CREATE TABLE keys (key, mention, PRIMARY KEY (key, mention)) WITHOUT ROWID;
-- Who makes each mention: a source, a publication, a volume or the decisions.
CREATE TABLE links (holder, stage, slot, mention, PRIMARY KEY (holder, stage, slot)) WITHOUT ROWID;
CREATE INDEX links_by_mention ON links (mention);
CREATE TABLE entities (
    id INTEGER PRIMARY KEY, path UNIQUE, type, year, kind, venue, count, source, doubts, payload);
CREATE INDEX entities_by_year ON entities (type, year);
CREATE INDEX entities_by_count ON entities (type, count DESC, path) WHERE count > 0;
CREATE INDEX entities_by_source ON entities (source) WHERE source != '';
CREATE INDEX entities_by_venue ON entities (venue, year) WHERE venue != '';
CREATE INDEX entities_in_doubt ON entities (path) WHERE doubts;
CREATE INDEX entities_renamed ON entities (path) WHERE kind = 'renamed';
-- The identifiers that publications have, and those that they cite.
CREATE TABLE handles (identifier, cited, path, PRIMARY KEY (identifier, cited, path)) WITHOUT ROWID;
CREATE TABLE sources (name PRIMARY KEY, facts, problems, statements);
CREATE TABLE counts (term PRIMARY KEY, count);
CREATE VIRTUAL TABLE search USING fts5 (name, detail, content = '', tokenize = 'ascii');
"""
EACH = "(SELECT value FROM json_each(?))"
SUMMARY = "summary"
DECISIONS = "decisions"
RENAMED = "renamed"  # The kind of a person or venue whose name the user has corrected.
STALE = "!"  # The owner of a decision that no longer applies.
encode = msgpack.Encoder().encode
decode_entity = msgpack.Decoder(Entity).decode
decode_mention = msgpack.Decoder(Mention).decode
decode_record = msgpack.Decoder(Record | Profile).decode


class Stage(IntEnum):
    PUBLICATIONS = 0
    VOLUMES = 1
    VENUES = 2
    PEOPLE = 3


class SourceStats(Struct):
    """What reading a source gave."""

    version: str  # Of the bytes and the slice.
    formats: list[str] = []
    records: int = 0
    people: int = 0
    skipped: int = 0
    problems: int = 0
    neighbours: str | None = None  # Their versions, if it looked something up in them.


def key_number(stage: Stage, key: str) -> int:
    """A collision only has two groups resolved in one call, which changes neither."""
    return zlib.crc32(key.encode(errors="replace")) << 2 | stage


def source_holder(name: str) -> str:
    return f"sources/{name}"


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection

    @classmethod
    def read_only(cls, path: Path) -> "Index":
        uri = f"{path.absolute().as_uri()}?immutable=1"
        return cls(sqlite3.connect(uri, uri=True, check_same_thread=False))

    def close(self) -> None:
        self.db.close()

    def where_in(self, sql: str, values: Iterable[object], *more: object) -> Iterator[Any]:
        """Runs `sql`, whose `{}` stands for the values, however many they are."""
        return self.db.execute(sql.format(EACH), (json.dumps(list(values)), *more))

    def entity(self, path: str) -> Entity | None:
        return next(iter(self.entities([path])), None)

    def entities(self, paths: Iterable[str]) -> list[Entity]:
        """Those that exist, in the order asked for."""
        found = self.payloads(paths := list(paths))
        return [decode_entity(found[path]) for path in paths if path in found]

    def payloads(self, paths: Iterable[str]) -> dict[str, bytes]:
        return dict(self.where_in("SELECT path, payload FROM entities WHERE path IN {}", paths))

    def all_payloads(self, of_type: str = "%") -> Iterator[bytes]:
        sql = "SELECT payload FROM entities WHERE type LIKE ? ORDER BY path"
        return (payload for (payload,) in self.db.execute(sql, (of_type,)))

    def publications(self) -> Iterator[Publication]:
        return map(msgpack.Decoder(Publication).decode, self.all_payloads("publication"))

    def summary(self) -> Summary:
        found = self.entity(SUMMARY)
        return found if isinstance(found, Summary) else Summary(SUMMARY, 0, 0, 0, (), ())

    def first_in(self, venue: str) -> Publication:
        sql = "SELECT payload FROM entities WHERE venue = ? AND venue != '' ORDER BY path LIMIT 1"
        return cast(Publication, decode_entity(self.db.execute(sql, (venue,)).fetchone()[0]))

    def holders_of(self, person: str, name: Name, limit: int) -> list[str]:
        """Some of what the person has signed with that name."""
        found = self.mentions(Stage.PEOPLE, [name_block(name)])
        signed = (
            m.publication_path
            for m, owner in found
            if owner == person and isinstance(m, PersonMention)
        )
        return sorted(signed)[:limit]

    def paths(self) -> set[str]:
        return {path for (path,) in self.db.execute("SELECT path FROM entities")}

    def renamed(self) -> list[Entity]:
        rows = self.db.execute(f"SELECT payload FROM entities WHERE kind = '{RENAMED}'")
        return [decode_entity(payload) for (payload,) in rows]

    def in_doubt(self) -> list[str]:
        return [p for (p,) in self.db.execute("SELECT path FROM entities WHERE doubts ORDER BY 1")]

    def totals(self) -> dict[str, int]:
        """Of entities, by type."""
        return dict(self.db.execute("SELECT type, count(*) FROM entities GROUP BY type"))

    def led_by_source(self) -> dict[str, int]:
        """How many publications have their most trusted record in each source."""
        sql = "SELECT source, count(*) FROM entities WHERE source != '' GROUP BY source"
        return dict(self.db.execute(sql))

    def bearers(self, identifiers: Iterable[str]) -> dict[str, list[str]]:
        """The paths of the publications that have each identifier."""
        found: dict[str, list[str]] = {}
        sql = "SELECT identifier, path FROM handles WHERE identifier IN {} AND cited = 0"
        for identifier, path in self.where_in(sql, identifiers):
            found.setdefault(identifier, []).append(path)
        return found

    def mentions(self, stage: Stage, keys: Iterable[str]) -> list[tuple[Mention, str]]:
        """With their owners: all that have one of the keys, and rarely another."""
        sql = """SELECT payload, owner FROM mentions
            WHERE id IN (SELECT mention FROM keys WHERE key IN {})"""
        rows = self.where_in(sql, [key_number(stage, key) for key in keys])
        return [(decode_mention(payload), owner) for payload, owner in rows]

    def held_by(self, holder: str) -> Iterator[tuple[bytes, str]]:
        """The payload and owner of each of its mentions."""
        sql = """SELECT payload, owner FROM links JOIN mentions ON id = mention
            WHERE holder = ? ORDER BY links.stage, slot"""
        return self.db.execute(sql, (holder,))

    def anchors(self) -> Iterator[tuple[int, str]]:
        return self.db.execute("SELECT anchor, owner FROM mentions")

    def source_stats(self) -> dict[str, SourceStats]:
        rows = self.db.execute("SELECT name, facts FROM sources ORDER BY name")
        return {name: msgpack.decode(facts, type=SourceStats) for name, facts in rows}

    def statements(self, source: str) -> list[str]:
        (found,) = self.db.execute("SELECT statements FROM sources WHERE name = ?", (source,))
        return msgpack.decode(found[0], type=list[str])

    def problems(self, sources: Iterable[str]) -> list[Problem]:
        rows = self.where_in("SELECT problems FROM sources WHERE name IN {} ORDER BY name", sources)
        return [found for (data,) in rows for found in msgpack.decode(data, type=list[Problem])]

    def stale_decisions(self) -> list[Decision]:
        found = (decode_mention(data) for data, owner in self.held_by(DECISIONS) if owner == STALE)
        return sorted((each for each in found if isinstance(each, Decision)), key=lambda d: d.line)

    def properties(self) -> dict[str, int]:
        """The number of triples that the default graph has of each."""
        return self._counts("<")

    def classes(self) -> dict[str, int]:
        return self._counts("a <")

    def _counts(self, mark: str) -> dict[str, int]:
        rows = self.db.execute("SELECT term, count FROM counts WHERE count ORDER BY term")
        return {term[len(mark) : -1]: count for term, count in rows if term.startswith(mark)}

    def triples(self) -> int:
        return sum(self.properties().values())

    def is_intact(self) -> bool:
        return bool(self.db.execute("PRAGMA quick_check").fetchone() == ("ok",))
