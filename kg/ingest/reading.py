"""Reads the stored sources that have changed, part by part on the pool."""

import gzip
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import BinaryIO, cast

from msgspec import msgpack
from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.clean.text import distinct
from kg.errors import Error, UnreadableError
from kg.harvest import service_of
from kg.ingest.harvesting import pages_of
from kg.ingest.pool import Pool
from kg.ingest.reading_jobs import Job, Result, read_part
from kg.ingest.rows import RowsByStage, as_row
from kg.kinds import PEOPLE, PUBLICATIONS
from kg.model import Problem
from kg.store.copies import Copies, unpacking
from kg.store.index import SourceStats, decode_mention
from kg.store.manifest import Source
from kg.store.writer import Row

LARGE = 600_000  # Gzipped bytes.
UNSERVED = (
    "left out {} about other things than publications, authorship and venues; "
    "to serve all, name the source in own_sources"
)


@dataclass(eq=False)
class Reading:
    """All that one source gave."""

    stats: SourceStats
    rows: RowsByStage = field(default_factory=lambda: {PUBLICATIONS.stage: [], PEOPLE.stage: []})
    problems: list[Problem] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    error: str = ""
    why_empty: str = ""
    is_cut: bool = False  # Whether it ends within a record.
    unserved: int = 0  # Statements.
    _ids: Counter[str] = field(default_factory=Counter)

    def extend(self, result: Result) -> None:
        for stage, record_id, row in result.rows:
            self.rows[stage].append(self._unique(record_id, row))
        self.problems += result.problems
        self.statements += result.statements
        self.error = self.error or result.error
        self.why_empty = self.why_empty or result.why_empty
        self.is_cut, self.unserved = result.is_cut, self.unserved + result.unserved
        stats = self.stats
        stats.formats = list(distinct(stats.formats + result.formats))
        stats.records, stats.people = map(len, self.rows.values())
        stats.skipped += sum(1 for problem in result.problems if problem.skipped)
        stats.problems = len(self.problems)
        if result.needs_neighbours and stats.neighbours is None:
            stats.neighbours = ""

    def _unique(self, record_id: str, row: Row) -> Row:
        self._ids[record_id] += 1
        if (count := self._ids[record_id]) == 1:
            return row
        record_id = f"{record_id}~{count}"
        row = as_row(replace(decode_mention(row.payload), id=record_id))
        return self._unique(record_id, row)

    def add_problem(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.stats.problems += 1

    @property
    def payloads(self) -> list[bytes]:
        return [row.payload for rows in self.rows.values() for row in rows]

    @property
    def is_empty(self) -> bool:
        return not any(self.rows.values())

    @property
    def failure(self) -> str:
        """Says why the source counts as unreadable, or is "" if it does not."""
        if (
            self.error
            or not self.is_empty
            or self.statements
            or self.unserved
            or not self.stats.skipped
        ):
            return self.error
        first = next(problem for problem in self.problems if problem.skipped)
        return f"no record in it can be read; line {first.line or 1}: {first.message}"


def _versions(sources: list[Source]) -> str:
    return " ".join(sorted(f"{source.name} {source.content}" for source in sources))


@dataclass(frozen=True)
class Reader:
    copies: Copies
    pool: Pool
    own_sources: Collection[str]

    def changed(
        self, sources: Sequence[Source], known: Mapping[str, SourceStats]
    ) -> dict[str, Reading]:
        """Reads the sources that differ from what is `known`, and those whose macros may."""
        new = [s for s in sources if s.name not in known or known[s.name].version != s.content]
        readings = self._read({source: [] for source in new})
        stats = {**known, **{name: reading.stats for name, reading in readings.items()}}
        bibtex = [s for s in sources if "BibTeX" in stats[s.name].formats and not s.is_remote]
        again = {}
        for source in (source for source in bibtex if stats[source.name].neighbours is not None):
            folder = PurePath(source.location).parent
            beside = [s for s in bibtex if s != source and PurePath(s.location).parent == folder]
            if _versions(beside) != stats[source.name].neighbours:
                again[source] = beside
        readings |= self._read(again)
        for source, beside in again.items():
            readings[source.name].stats.neighbours = _versions(beside)
        return readings

    def _read(self, sources: Mapping[Source, list[Source]]) -> dict[str, Reading]:
        for source in sources:
            if not self.copies.is_intact(source.hash):
                advice = "add it again or remove it"
                raise Error(f"the stored copy of {source.name} is damaged; {advice}")
        readings = {source.name: Reading(SourceStats(source.content)) for source in sources}
        done, total = 0, sum(self.copies.path(source.hash).stat().st_size for source in sources)
        jobs = (job for source, beside in sources.items() for job in self._jobs(source, beside))
        for data in self.pool.map(read_part, jobs, is_large=total > LARGE):
            result = msgpack.decode(data, type=Result)
            readings[result.source].extend(result)
            self.pool.progress("reading", done := done + result.stored_size, total)
        for name, reading in readings.items():
            if reading.is_empty:
                why = reading.error or reading.why_empty
                reading.add_problem(Problem(f"it has no records: {why}", source=name))
            if reading.unserved:
                message = UNSERVED.format(counted(reading.unserved, "statement"))
                reading.add_problem(Problem(message, source=name))
        return readings

    def _jobs(self, source: Source, beside: list[Source]) -> Iterator[Job]:
        if service_of(source.location):
            yield from _page_jobs(source, self.copies)
            return
        try:
            with unpacking():
                for job in _part_jobs(source, beside, self.copies):
                    yield replace(job, is_own=source.name in self.own_sources)
        except UnreadableError as error:
            yield Job(source.name, None, error=str(error))


def _page_jobs(harvest: Source, copies: Copies) -> Iterator[Job]:
    for page, replaced in pages_of(harvest, copies):
        if page.records.keys() - replaced:
            keys = [*replaced, *filter(None, map(page.aliases.get, replaced))]
            yield Job(harvest.name, harvest.slice, page.data, replaced=keys, owner=page.owner)


def _part_jobs(source: Source, beside: list[Source], copies: Copies) -> Iterator[Job]:
    from kg.readers.parts import cut

    neighbours = [
        (s.name, gzip.decompress(copies.path(s.hash).read_bytes()), s.encoding) for s in beside
    ]
    done = 0
    with copies.path(source.hash).open("rb") as stored, gzip.open(stored) as stream:
        for part in cut(cast(BinaryIO, stream)):
            size, done = stored.tell() - done, stored.tell()
            place = part.data, part.first_line, source.encoding
            yield Job(source.name, source.slice, *place, neighbours, stored_size=size)
