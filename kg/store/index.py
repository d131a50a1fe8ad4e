"""The SQLite index, for reading. Everything in the graph can be lifted from it."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from msgspec import Struct, msgpack
from msgspec.structs import replace

from kg.clean.names import name_block, parse_name, without_dblp_number
from kg.kinds import INSTITUTIONS, PEOPLE, PUBLICATIONS, RESOLVED, VENUES
from kg.kinds.description import RENAMED, ResolvedKind
from kg.model import (
    Decision,
    Entity,
    Mention,
    Name,
    Person,
    PersonMention,
    Problem,
    Profile,
    Publication,
    Record,
    Summary,
)
from kg.store.history import line_of

CHECKSUM = "checksum"  # Its row in `counts`.
SCHEMA = """
CREATE TABLE state (layout, token, stamp);
-- What is resolved: records, signatures, names of venues. The id is a hash of the payload, and
-- `entity` is the path that it resolved to.
CREATE TABLE mentions (id INTEGER PRIMARY KEY, stage, entity, keys, payload);
CREATE TABLE keys (key, mention, PRIMARY KEY (key, mention)) WITHOUT ROWID;
-- A record's line is not in its payload, so that a record which only moves stays the same mention.
CREATE TABLE records (mention INTEGER PRIMARY KEY, source, line);
CREATE INDEX records_by_source ON records (source);
-- Every other mention is made by an origin: a publication, a volume or the decisions.
CREATE TABLE links (origin, stage, slot, mention, PRIMARY KEY (origin, stage, slot)) WITHOUT ROWID;
CREATE INDEX links_by_mention ON links (mention);
CREATE TABLE entities (
    id INTEGER PRIMARY KEY, path UNIQUE, type, year, kind, venue, count, source, doubts, merges,
    payload);
CREATE INDEX entities_by_count ON entities (type, count DESC, path) WHERE count > 0;
CREATE INDEX entities_by_source ON entities (source) WHERE source != '';
CREATE INDEX entities_by_venue ON entities (venue, year) WHERE venue != '';
CREATE INDEX entities_in_doubt ON entities (path) WHERE doubts;
CREATE INDEX entities_with_open_merges ON entities (path) WHERE merges;
CREATE INDEX entities_renamed ON entities (path) WHERE kind = 'renamed';
-- The identifiers that publications have, and those that they cite.
CREATE TABLE identifiers (
    identifier, cited, path, PRIMARY KEY (identifier, cited, path)) WITHOUT ROWID;
CREATE TABLE sources (name PRIMARY KEY, stats, problems, statements, parts);
-- What each part of a BibTeX file defines and uses, if some part in its folder needs to know.
CREATE TABLE surveys (part PRIMARY KEY, survey);
-- Running counts: of triples and instances by term, and of entities and their bytes.
CREATE TABLE counts (term PRIMARY KEY, count);
CREATE TABLE tallies (type, year, count, size, PRIMARY KEY (type, year));
-- The lines of `iris.jsonl` that no longer hold, and the paths that each one names.
CREATE TABLE history (id INTEGER PRIMARY KEY, line);
CREATE TABLE former (path, history, PRIMARY KEY (path, history)) WITHOUT ROWID;
CREATE VIRTUAL TABLE search USING fts5 (name, detail, abstract, content = '', tokenize = 'ascii');
"""
EACH = "(SELECT value FROM json_each(?))"
PLACED = "SELECT payload, entity, line FROM records JOIN mentions ON id = mention"
SUMMARY = "summary"
OWN_STATEMENTS = "own-statements"
DECISIONS = "decisions"
LAPSED = "!"  # Stands for the entity of a decision that no longer applies.
SCHEMES: dict[str, ResolvedKind[Any]] = {
    "orcid": PEOPLE, "pid": PEOPLE, "issn": VENUES, "ror": INSTITUTIONS, "openalex": INSTITUTIONS,
}  # fmt: skip
encode = msgpack.Encoder().encode
decode_entity = msgpack.Decoder(Entity).decode
decode_mention = msgpack.Decoder(Mention).decode
decode_record = msgpack.Decoder(Record | Profile).decode


Placed = tuple[bytes, str, int | None]  # A record's payload, its entity's path, and its line.


def with_line(placed: Placed) -> tuple[Record | Profile, str]:
    """Decodes a stored record and puts its line back. Gives it with its entity's path."""
    payload, path, line = placed
    return replace(decode_record(payload), line=line), path


class SourceStats(Struct):
    """What reading a source gave."""

    version: str  # Of the bytes and the slice.
    formats: list[str] = []
    records: int = 0
    people: int = 0
    skipped: int = 0
    problems: int = 0
    statements: int = 0
    parts: list[bytes] = []  # Their digests.
    contexts: dict[int, bytes] = {}  # For each part that needs a context, the digest of that.

    @property
    def is_empty(self) -> bool:
        return not (self.records or self.people or self.statements)


def key_number(stage: int, key: str) -> int:
    """Hashes a key. A collision only has two groups resolved in one call, which changes neither."""
    return zlib.crc32(key.encode(errors="replace")) * len(RESOLVED) + stage


class Index:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection

    @classmethod
    def read_only(cls, path: Path) -> "Index":
        # WAL mode needs two files beside the index. If a copy lacks them, nobody writes to it.
        is_frozen = not (os.access(path.parent, os.W_OK) or os.path.exists(f"{path}-shm"))
        uri = f"{path.absolute().as_uri()}?{'immutable=1' if is_frozen else 'mode=ro'}"
        return cls(sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False))

    def close(self) -> None:
        self.db.close()

    def where_in(self, sql: str, values: Iterable[object], *more: object) -> Iterator[Any]:
        """Runs `sql`, whose `{}` stands for the values, however many they are."""
        return self.db.execute(sql.format(EACH), (json.dumps(list(values)), *more))

    def entity(self, path: str) -> Entity | None:
        return next(iter(self.entities([path])), None)

    def has(self, path: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM entities WHERE path = ?", (path,)).fetchone())

    def entities(self, paths: Iterable[str]) -> list[Entity]:
        """Gives those of the entities that exist, in the order asked for."""
        payloads = self.payloads(paths := list(paths))
        return [decode_entity(payloads[path]) for path in paths if path in payloads]

    def payloads(self, paths: Iterable[str]) -> dict[str, bytes]:
        return dict(self.where_in("SELECT path, payload FROM entities WHERE path IN {}", paths))

    def all_payloads(self, of_type: str = "%") -> Iterator[bytes]:
        sql = "SELECT payload FROM entities WHERE type LIKE ? ORDER BY path"
        return (payload for (payload,) in self.db.execute(sql, (of_type,)))

    def publications(self) -> Iterator[Publication]:
        return map(msgpack.Decoder(Publication).decode, self.all_payloads("publication"))

    def publications_in(self, venue: str) -> Iterator[Publication]:
        rows = self.db.execute(
            "SELECT payload FROM entities WHERE venue = ? AND venue != ''", (venue,)
        )
        return (msgpack.decode(payload, type=Publication) for (payload,) in rows)

    def count_in(self, venue: str, year: int) -> int:
        sql = "SELECT count(*) FROM entities WHERE venue = ? AND venue != '' AND year = ?"
        return int(self.db.execute(sql, (venue, year)).fetchone()[0])

    def summary(self) -> Summary:
        return cast(Summary, self.entity(SUMMARY) or Summary(SUMMARY, 0, 0, 0, (), ()))

    def signatures(self, keys: Iterable[str]) -> list[tuple[PersonMention, str]]:
        """Gives the signatures under keys such as a `name_block`, each with its person's path."""
        mentions = self.mentions(PEOPLE, keys)
        return [(mention, path) for mention, path in mentions if isinstance(mention, PersonMention)]

    def names_like(self, name: Name) -> set[tuple[Name, str]]:
        """Gives the signed names in a name's block, each with its person's path."""
        return {
            (mention.signature.name, path) for mention, path in self.signatures([name_block(name)])
        }

    def signatures_like(self, person: Person) -> list[tuple[PersonMention, str]]:
        """Gives the person's signatures and those of namesakes, each with its person's path."""
        signed = self.signatures(name_blocks(person))
        return sorted(signed, key=lambda pair: (pair[0].publication_path, pair[0].position))

    def signatures_of(self, person: Person) -> list[PersonMention]:
        return [mention for mention, path in self.signatures_like(person) if path == person.path]

    def paths(self) -> set[str]:
        return {path for (path,) in self.db.execute("SELECT path FROM entities")}

    def paths_of(self, types: Iterable[str], offset: int, limit: int) -> list[str]:
        sql = "SELECT path FROM entities WHERE +type IN {} ORDER BY path LIMIT ? OFFSET ?"
        return [path for (path,) in self.where_in(sql, types, limit, offset)]

    def renamed(self) -> list[Entity]:
        rows = self.db.execute(f"SELECT payload FROM entities WHERE kind = '{RENAMED}'")
        return [decode_entity(payload) for (payload,) in rows]

    def in_doubt(self) -> list[str]:
        return [p for (p,) in self.db.execute("SELECT path FROM entities WHERE doubts ORDER BY 1")]

    def with_open_merges(self) -> list[str]:
        return [p for (p,) in self.db.execute("SELECT path FROM entities WHERE merges ORDER BY 1")]

    def totals(self) -> dict[str, int]:
        """Counts the entities of each type."""
        return dict(self.db.execute("SELECT type, sum(count) FROM tallies GROUP BY type"))

    def size(self) -> int:
        """Gives the bytes in all entities' payloads, which is a measure of the graph's size."""
        return int(self.db.execute("SELECT total(size) FROM tallies").fetchone()[0])

    def led_by_source(self) -> dict[str, int]:
        """Counts the publications that have their most trusted record in each source."""
        sql = "SELECT source, count(*) FROM entities WHERE source != '' GROUP BY source"
        return dict(self.db.execute(sql))

    def identified_by(self, identifiers: Iterable[str]) -> dict[str, list[str]]:
        """Gives the paths of the publications that have each identifier."""
        paths: dict[str, list[str]] = {}
        sql = "SELECT identifier, path FROM identifiers WHERE identifier IN {} AND cited = 0"
        for identifier, path in self.where_in(sql, identifiers):
            paths.setdefault(identifier, []).append(path)
        return paths

    def having(self, identifier: str) -> list[str]:
        """Gives the paths of the entities with an identifier, such as "doi:10.…" or "orcid:…"."""
        paths = set(self.identified_by([identifier]).get(identifier, ()))
        if kind := SCHEMES.get(identifier.partition(":")[0]):
            mentions = self.mentions(kind, [identifier])
            paths.update(path for mention, path in mentions if identifier in kind.keys(mention))
        return sorted(paths - {"", LAPSED})

    def mentions(self, kind: ResolvedKind[Any], keys: Iterable[str]) -> list[tuple[Mention, str]]:
        """Gives the mentions that have one of the keys, and rarely another, with their entities."""
        sql = """SELECT payload, entity FROM mentions
            WHERE id IN (SELECT mention FROM keys WHERE key IN {})"""
        rows = self.where_in(sql, [key_number(kind.stage, key) for key in keys])
        return [(decode_mention(payload), path) for payload, path in rows]

    def lines_in(self, source: str) -> dict[int, int | None]:
        """Gives the line of each of a source's records, by its id as a mention."""
        return dict(
            self.db.execute("SELECT mention, line FROM records WHERE source = ?", (source,))
        )

    def records(self, ids: Iterable[int]) -> Iterator[Placed]:
        return self.where_in(PLACED + " WHERE id IN {}", ids)

    def records_in(self, source: str) -> Iterator[Placed]:
        return self.db.execute(f"{PLACED} WHERE source = ? ORDER BY mention", (source,))

    def records_with(self, keys: Iterable[str]) -> list[tuple[Record, str]]:
        """Gives the records that have one of the keys, and rarely another, with their entities."""
        sql = "SELECT mention FROM keys WHERE key IN {}"
        ids = self.where_in(sql, [key_number(PUBLICATIONS.stage, key) for key in keys])
        records = map(with_line, self.records({id for (id,) in ids}))
        return [(record, path) for record, path in records if isinstance(record, Record)]

    def source_stats(self) -> dict[str, SourceStats]:
        rows = self.db.execute("SELECT name, stats FROM sources ORDER BY name")
        return {name: msgpack.decode(stats, type=SourceStats) for name, stats in rows}

    def statements(self, source: str) -> list[str]:
        rows = self.db.execute("SELECT statements FROM sources WHERE name = ?", (source,))
        return [statement for (data,) in rows for statement in msgpack.decode(data, type=list[str])]

    def problems(self, sources: Iterable[str]) -> list[Problem]:
        rows = self.where_in("SELECT problems FROM sources WHERE name IN {} ORDER BY name", sources)
        return [problem for (data,) in rows for problem in msgpack.decode(data, type=list[Problem])]

    def decisions(self) -> dict[Decision, bool]:
        """Gives the decisions in the file's order, and whether each has lapsed."""
        sql = "SELECT payload, entity FROM links JOIN mentions ON id = mention WHERE origin = ?"
        rows = ((decode_mention(data), path) for data, path in self.db.execute(sql, (DECISIONS,)))
        made = [
            (mention, path == LAPSED) for mention, path in rows if isinstance(mention, Decision)
        ]
        return dict(sorted(made, key=lambda pair: pair[0].line))

    def outdated_lines(self) -> Iterator[bytes]:
        """Yields the lines of `iris.jsonl` that no longer hold, the earliest first."""
        return (line for (line,) in self.db.execute("SELECT line FROM history ORDER BY id"))

    def history_lines(self) -> Iterator[bytes]:
        """Yields all the lines that `iris.jsonl` should have."""
        yield from self.outdated_lines()
        yield from filter(None, (line_of(decode_entity(data)) for data in self.all_payloads()))

    def properties(self) -> dict[str, int]:
        """Counts the triples of each property in the default graph."""
        return self._counts("<")

    def classes(self) -> dict[str, int]:
        return self._counts("a <")

    def properties_by_class(self) -> dict[str, dict[str, int]]:
        by_class: dict[str, dict[str, int]] = {}
        for pair, count in self._counts("of <").items():
            own_class, _, own_property = pair.partition("> <")
            by_class.setdefault(own_class, {})[own_property] = count
        return by_class

    def _counts(self, mark: str) -> dict[str, int]:
        """Gives the counts whose terms start with `mark`, without the mark and the closing ">"."""
        sql = "SELECT term, count FROM counts WHERE count AND term GLOB ? ORDER BY term"
        return {term[len(mark) : -1]: count for term, count in self.db.execute(sql, [f"{mark}*"])}

    def checksum(self) -> int:
        """Gives the sum of the checksums of the merged view's triples, or 0 if they are unknown."""
        sql = "SELECT coalesce(sum(count), 0) FROM counts WHERE term = ?"
        return int(self.db.execute(sql, [CHECKSUM]).fetchone()[0])

    def triples(self) -> int:
        return sum(self.properties().values())

    def is_intact(self) -> bool:
        with suppress(sqlite3.DatabaseError):
            return bool(self.db.execute("PRAGMA quick_check").fetchone() == ("ok",))
        return False


def name_blocks(person: Person) -> set[str]:
    """Gives the keys under which the index has all of a person's signatures."""
    parsed = (parse_name(without_dblp_number(text), given_first=True) for text in person.names)
    return {name_block(name) for name in (person.name, *parsed) if name}
