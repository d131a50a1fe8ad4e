"""Reads stored sources part by part on the pool. A part that the index knows is not read again."""

import gzip
from collections import Counter, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, cast

from msgspec import msgpack
from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.clean.text import distinct
from kg.errors import UnreadableError
from kg.harvest import service_of
from kg.ingest.contexts import Contexts, digest_of
from kg.ingest.harvesting import pages_of
from kg.ingest.pool import Pool
from kg.ingest.reading_jobs import Found, ReadingJob, Result, read_part
from kg.ingest.rows import as_row
from kg.ingest.spool import Scratch, Spool
from kg.kinds import PUBLICATIONS
from kg.model import Problem, Profile, Record
from kg.store.copies import Copies, unpacking
from kg.store.index import SourceStats, decode_record, encode
from kg.store.manifest import Source
from kg.store.writer import IndexWriter, Row

if TYPE_CHECKING:
    from kg.readers import Part

NO_PAGE = "the service lists none"
UNSERVED = (
    "left out {} about other things than publications, authorship and venues; "
    "to serve all, name the source in own_sources"
)
Parts = dict[bytes, Result]  # By the hash of the job.


class Step(NamedTuple):
    """One part of a source on its way through the reader."""

    source: str
    digest: bytes  # Of all that decides its result.
    part: bytes  # The digest of the part alone.
    context: bytes  # The digest of its context, if it has one.
    lines_before: int


@dataclass(eq=False)
class SourceContent:
    """All that one source gave."""

    stats: SourceStats
    lines: dict[int, int | None] = field(default_factory=dict)  # Of each record, by its mention.
    ids: dict[int, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    parts: Parts = field(default_factory=dict)
    error: str = ""
    why_empty: str = ""
    is_cut: bool = False  # Whether it ends within a record.
    unserved: int = 0  # Statements.
    unused_columns: tuple[str, ...] = ()

    def extend(self, part: Result, lines_before: int) -> None:
        """Adds one part's result, with its lines now counted from the start of the source."""
        stats = self.stats
        for record in part.records:
            self.lines[record.mention] = record.line and record.line + lines_before
            self.ids[record.mention] = record.id
            stats.records += record.stage == PUBLICATIONS.stage
        self.problems += (replace(p, line=p.line and p.line + lines_before) for p in part.problems)
        self.statements += part.statements
        self.error, self.why_empty = self.error or part.error, self.why_empty or part.why_empty
        self.is_cut, self.unserved = part.is_cut, self.unserved + part.unserved
        self.unused_columns = distinct([*self.unused_columns, *part.unused_columns])
        stats.formats = list(distinct(stats.formats + part.formats))
        stats.people, stats.problems = len(self.lines) - stats.records, len(self.problems)
        stats.skipped += sum(problem.skipped for problem in part.problems)

    def finish(self, name: str) -> None:
        """Adds the problems of the source as a whole."""
        messages = (
            [] if self.lines else [f"it has no records: {self.error or self.why_empty or NO_PAGE}"]
        )
        messages += [UNSERVED.format(counted(self.unserved, "statement"))] if self.unserved else []
        self.problems += (Problem(message, source=name) for message in messages)
        self.stats.problems, self.stats.statements = len(self.problems), len(self.statements)

    @property
    def failure(self) -> str:
        """Says why the source counts as unreadable, or is "" if it does not."""
        if self.error or self.lines or self.statements or self.unserved or not self.stats.skipped:
            return self.error
        first = next(problem for problem in self.problems if problem.skipped)
        return f"no record in it can be read; line {first.line or 1}: {first.message}"


class Reader:
    def __init__(
        self,
        copies: Copies,
        index: IndexWriter,
        pool: Pool,
        scratch: Scratch,
        own_sources: Collection[str],
        indexed: Sequence[Source],
    ) -> None:
        """`indexed` are the sources from which the index was built."""
        self._contexts = Contexts(index, pool, self._parts_of, indexed)
        self._results: dict[str, Parts] = {}  # Of each source's last reading in this write.
        self._copies, self._index, self._pool, self._own = copies, index, pool, own_sources
        self.scratch = scratch
        self.rows = Spool[int, Row](scratch, Row)  # Of all the records that it has read.

    def records(self, mentions: Sequence[int]) -> list[Record | Profile]:
        """Gives records that it has read, or that the index has."""
        stored = {
            row.id: row for row, _ in self._index.rows({i for i in mentions if i not in self.rows})
        }
        return [decode_record((self.rows.get(id) or stored[id]).payload) for id in mentions]

    def changed(
        self, sources: Sequence[Source], known: Mapping[str, SourceStats]
    ) -> dict[str, SourceContent]:
        """Reads the sources that are new or have changed, and those whose BibTeX context has."""
        new = [s for s in sources if s.name not in known or known[s.name].version != s.content]
        readings = self._read({source: {} for source in new})
        stats = {**known, **{name: reading.stats for name, reading in readings.items()}}
        outdated = self._contexts.outdated(sources, stats)
        has_copy = self._copies.is_intact
        return readings | self._read({s: new for s, new in outdated.items() if has_copy(s.hash)})

    def _read(self, sources: Mapping[Source, Mapping[int, bytes]]) -> dict[str, SourceContent]:
        """Reads sources, each given with the contexts of its parts by their numbers."""
        readings = {source.name: SourceContent(SourceStats(source.content)) for source in sources}
        uses = Counter[str]()
        for step, part in self._steps(sources):
            self.rows.update((row.id, row) for row in part.rows)
            records = [self._with_unique_id(record, uses) for record in part.records]
            reading = readings[step.source]
            reading.parts[step.digest] = part = replace(part, records=records, rows=[])
            reading.extend(part, step.lines_before)
            if part.needs_context or step.context:
                reading.stats.contexts[len(reading.stats.parts)] = step.context
            reading.stats.parts.append(step.part)
        for name, reading in readings.items():
            # That a part needs a context is worth knowing the next time too.
            tried = self._results.get(name, {}).items()
            reading.parts |= {digest: part for digest, part in tried if part.needs_context}
            self._results[name] = reading.parts
            reading.finish(name)
        return readings

    def _with_unique_id(self, record: Found, uses: Counter[str]) -> Found:
        """Gives the record with "~2", "~3" and so on after its id, if that id is taken."""
        id = record.key
        while count := uses[id]:
            uses[id], id = count + 1, f"{id}~{count + 1}"
        uses[id] = 1
        if id == record.id:
            return record
        row = as_row(replace(self.records([record.mention])[0], id=id))
        self.rows[row.id] = row
        return replace(record, id=id, mention=row.id)

    def _steps(
        self, sources: Mapping[Source, Mapping[int, bytes]]
    ) -> Iterator[tuple[Step, Result]]:
        """Yields the result of each part in order. Only the unknown parts are read."""
        waiting: deque[tuple[Step, Result | None]] = deque()
        done, total = 0, sum(self._copies.path(source.hash).stat().st_size for source in sources)

        def unknown_jobs() -> Iterator[ReadingJob]:
            """Queues every part in `waiting`, and yields a job for each with no known result."""
            nonlocal done
            for source, contexts in sources.items():
                known = msgpack.decode(self._index.parts(source.name) or encode({}), type=Parts)
                known |= self._results.get(source.name, {})
                lines, start = 0, done
                for number, (job, position) in enumerate(self._jobs(source)):
                    job = replace(job, context=contexts.get(number, b""))
                    part, context = digest_of(job.part), job.context and digest_of(job.context)
                    digest = digest_of((part, context, replace(job, part=None, context=b"")))
                    waiting.append(
                        (Step(source.name, digest, part, context, lines), known.get(digest))
                    )
                    lines += job.data.count(b"\n") if job.replaced is None else 0
                    self._pool.progress("reading", done := start + position, total)
                    if digest not in known:
                        yield job

        def known_parts() -> Iterator[tuple[Step, Result]]:
            """Yields the parts at the front of the queue whose results are known already."""
            while waiting and (result := waiting[0][1]):
                yield waiting.popleft()[0], result

        for data in self._pool.map(read_part, unknown_jobs(), lambda job: len(job.data)):
            yield from known_parts()
            yield waiting.popleft()[0], msgpack.decode(data, type=Result)
        yield from known_parts()

    def _parts_of(self, source: Source) -> Iterator["Part"]:
        """Yields the parts of a source's stored copy, or none if the copy is damaged."""
        jobs = self._jobs(source) if self._copies.is_intact(source.hash) else ()
        return (job.part for job, _ in jobs if job.part)

    def _jobs(self, source: Source) -> Iterator[tuple[ReadingJob, int]]:
        """Yields a job for each part, with the number of stored bytes that have been read."""
        from kg.readers.parts import Part, cut

        job, path = ReadingJob(source.name, source.slice), self._copies.path(source.hash)
        if service_of(source.location):
            for page, replaced in pages_of(source, self._copies):
                if page.records.keys() - replaced:
                    keys = sorted({*replaced, *filter(None, map(page.aliases.get, replaced))})
                    yield replace(job, part=Part(page.data), replaced=keys, owner=page.owner), 0
            return
        job = replace(job, is_own=job.source in self._own)
        try:
            with unpacking(), path.open("rb") as stored, gzip.open(stored) as stream:
                for part in cut(cast(BinaryIO, stream), source.encoding):
                    yield replace(job, part=part), stored.tell()
        except UnreadableError as error:
            yield replace(job, error=str(error)), 0
