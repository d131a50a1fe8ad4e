"""Reads one part of a source into rows for the index. It may run in another process."""

import hashlib
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from kg.clean.text import text_key
from kg.errors import UnreadableError
from kg.harvest.service import Owner
from kg.ingest.harvesting import signed_by
from kg.ingest.rows import as_row
from kg.kinds import PEOPLE, PUBLICATIONS
from kg.model import Problem, Profile, Record, Slice, Statement
from kg.store.index import encode
from kg.store.writer import Row

OUTSIDE_SLICE = "none is within its --only and --years"
NO_PUBLICATION = "it describes no publication in a way that bibkg knows"


class Job(Struct):
    source: str
    slice: Slice | None
    data: bytes = b""
    first_line: int = 1
    encoding: str = ""
    neighbours: Sequence[tuple[str, bytes, str]] = ()  # Name, data and encoding.
    error: str = ""
    stored_size: int = 0
    replaced: Sequence[str] | None = None  # For a page of a harvest, the keys that no longer count.
    owner: Owner | None = None
    is_own: bool = False  # Whether it is in `own_sources`, so that all its statements are served.


class Result(Struct):
    source: str
    stored_size: int
    error: str = ""
    rows: list[tuple[int, str, Row]] = []  # Stage, id and row.
    problems: list[Problem] = []
    statements: list[str] = []
    formats: list[str] = []
    needs_neighbours: bool = False
    why_empty: str = ""
    is_cut: bool = False
    unserved: int = 0  # Statements.


def read_part(job: Job) -> bytes:
    from kg import readers  # Slow to import, and an unchanged workspace reads nothing.
    from kg.readers.slices import keeps
    from kg.readers.source import is_partial

    result = Result(job.source, job.stored_size, job.error)
    try:
        if job.error:
            return encode(result)
        beside = [(name, readers.Part(data, 1, codec)) for name, data, codec in job.neighbours]
        reading = readers.read(readers.Part(job.data, job.first_line, job.encoding), beside)
    except UnreadableError as error:
        return encode(replace(result, error=str(error)))
    result.formats, result.needs_neighbours = reading.formats, reading.needs_neighbours
    result.is_cut = reading.is_cut
    result.why_empty = OUTSIDE_SLICE if job.slice else reading.why_empty or NO_PUBLICATION
    for item in reading.items:
        is_replaced = getattr(item, "key", None) in (job.replaced or ())
        # Each page of a harvest is a part of a longer list, so that is no problem.
        if is_replaced or (job.replaced is not None and is_partial(item)):
            continue
        if isinstance(item, Problem):
            result.problems.append(replace(item, source=job.source))
        elif isinstance(item, Statement):
            is_served = item.is_public or job.is_own
            result.statements += [item.text] if is_served and not job.slice else []
            result.unserved += not is_served
        elif isinstance(item, Profile):
            item = replace(item, source=job.source, id=f"{job.source}#homepages/{item.pid}")
            result.rows.append((PEOPLE.stage, item.id, as_row(item)))
        elif not job.slice or keeps(job.slice, item):
            item = signed_by(job.owner, item) if job.owner else item
            item = replace(
                item, source=job.source, id=f"{job.source}#{item.key or _made_key(item)}"
            )
            result.rows.append((PUBLICATIONS.stage, item.id, as_row(item)))
            result.problems += [Problem(r, item.line, source=job.source) for r in item.repairs]
    return encode(result)


def _made_key(record: Record) -> str:
    """Makes a key from a record's content, so that decisions outlive edits around the record."""
    work = record.work
    identity = text_key(work.title), work.year, work.dois, work.pages
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
