"""The graph's text, lifted from the index in chunks."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from kg.ingest.batches import batched_by_size
from kg.ingest.pool import Pool
from kg.iris import Iris
from kg.kinds import lift
from kg.lift.provenance import lift_records, lift_source
from kg.lift.version import checksum, lift_version, version_counts
from kg.store.index import CHECKSUM, SUMMARY, Index, Placed, decode_entity, with_line

TEXT_PER_BYTE = 10  # Of an entity's payload. For a record's it is about two.
# In bytes of payload.
ENTITY_BATCH, RECORD_BATCH = 400_000, 4_000_000
IN_CACHE = 15_000  # Lifting so little at a time stays in the processor's cache: twice as fast.


class LiftingJob(NamedTuple):
    iris: Iris
    source: str | None  # None for the default graph.
    named: bool
    entities: list[bytes]
    records: list[Placed]
    statements: list[str] | None = None
    gap: str = " "  # Between the terms of a line.


class Chunk(NamedTuple):
    source: str | None
    text: bytes
    counts: Counter[str]
    size: int  # In entities or records.


def lift_batch(job: LiftingJob) -> Chunk:
    """Turns a batch of entities, or of one source's records, into lines of RDF."""
    pieces: list[bytes] = []
    counts: Counter[str] = Counter()
    for payloads in batched_by_size(job.entities, IN_CACHE):
        quads = lift(map(decode_entity, payloads), job.iris)
        pieces.append("".join(quads.lines(job.gap)).encode())
        counts.update(quads.counts())
        counts[CHECKSUM] += checksum(pieces[-1])
    if job.source is None:
        return Chunk(None, b"".join(pieces), counts, len(job.entities))
    for batch in batched_by_size(job.records, IN_CACHE, _record_size):
        quads = lift_records(job.source, map(with_line, batch), job.iris, named=job.named)
        pieces.append("".join(quads.lines(job.gap)).encode())
    if job.statements is not None:
        lines = lift_source(job.source, job.statements, job.iris, named=job.named, gap=job.gap)
        pieces.append("".join(lines).encode())
    return Chunk(job.source, b"".join(pieces), counts, len(job.records))


def _record_size(record: Placed) -> int:
    return len(record[0])


def _job_size(job: LiftingJob) -> int:
    """Measures a job for the pool as half its bytes, since lifting is the quickest stage."""
    return (sum(map(len, job.entities)) + sum(map(_record_size, job.records))) // 2


def _source_jobs(index: Index, iris: Iris, source: str, named: bool) -> Iterator[LiftingJob]:
    """Yields the jobs that lift one source's graph. The first also has its statements."""
    # Blank nodes are shared only within one chunk, so the statements stay together.
    batches = batched_by_size(index.records_in(source), RECORD_BATCH, _record_size)
    yield LiftingJob(iris, source, named, [], next(batches, []), index.statements(source))
    yield from (LiftingJob(iris, source, named, [], batch) for batch in batches)


def chunks(
    index: Index, iris: Iris, pool: Pool, *, sources: bool, named: bool = True, gap: str = " "
) -> Iterator[Chunk]:
    """Yields the RDF text of the default graph and, if `sources` is set, of each source.

    The sources' lines are quads if `named` is set, and else triples.
    """
    stats = index.source_stats() if sources else {}

    def jobs() -> Iterator[LiftingJob]:
        for batch in batched_by_size(index.all_payloads(), ENTITY_BATCH):
            yield LiftingJob(iris, None, False, batch, [])
        for name in (name for name in stats if not stats[name].is_empty):
            yield from _source_jobs(index, iris, name, named)

    done, checksums, entities = 0, 0, sum(index.totals().values())
    total = entities + sum(source.records + source.people for source in stats.values())
    for chunk in pool.map(lift_batch, (job._replace(gap=gap) for job in jobs()), _job_size):
        yield chunk
        checksums += chunk.counts[CHECKSUM]
        pool.progress("writing the graph", done := done + chunk.size, total)
    if checksums:  # The version comes last, so that a store has it only if it has everything.
        (line,) = lift_version(SUMMARY, checksums, iris).lines(gap)
        yield Chunk(None, line.encode(), Counter(version_counts(checksums)), 0)
