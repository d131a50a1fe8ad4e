"""Reads one part of a source into rows for the index. It may run in another process."""

import hashlib
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec import Struct, msgpack
from msgspec.structs import replace

from kg.clean.text import distinct, text_key
from kg.errors import UnreadableError
from kg.harvest.service import Owner
from kg.ingest.harvesting import signed_by
from kg.ingest.rows import as_row
from kg.model import Problem, Profile, Record, Slice, Statement
from kg.store.index import encode
from kg.store.writer import Row

if TYPE_CHECKING:
    from kg.readers import Part

LOG = logging.getLogger(__name__)
OUTSIDE_SLICE = "none is within its --only and --years"
NO_PUBLICATION = "it describes no publication in a way that bibkg knows"


class ReadingJob(Struct, frozen=True):
    """Everything on which a part's result depends, which excludes its place in the source."""

    source: str
    slice: Slice | None = None
    part: "Part | None" = None
    context: bytes = b""  # What its BibTeX uses of the rest of its folder.
    error: str = ""
    replaced: Sequence[str] | None = None  # For a page of a harvest, the keys that no longer count.
    owner: Owner | None = None
    is_own: bool = False  # Whether it is in `own_sources`, so that all its statements are served.

    @property
    def data(self) -> bytes:
        return self.part.data if self.part else b""


class Found(Struct, array_like=True, gc=False):
    """One record of a part. Its `id` gets a number if an earlier record of the source has it."""

    key: str  # The id as it was read.
    id: str
    line: int | None
    stage: int
    mention: int


class Result(Struct):
    """What a part gave. Its lines count from the start of the part."""

    error: str = ""
    records: list[Found] = []
    rows: list[Row] = []
    problems: list[Problem] = []
    statements: list[str] = []
    formats: list[str] = []
    needs_context: bool = False  # If so, it was not read.
    why_empty: str = ""
    is_cut: bool = False
    unserved: int = 0  # Statements.
    unused_columns: list[str] = []

    def add(self, record: Record | Profile, source: str, key: str) -> None:
        id = f"{source}#{key}"
        self.rows.append(row := as_row(replace(record, source=source, id=id, line=None)))
        self.records.append(Found(id, id, record.line, row.stage, row.id))


def read_part(job: ReadingJob) -> bytes:
    """Reads a part and gives its encoded `Result`, which holds the error if the reader fails."""
    try:
        return encode(Result(job.error) if job.error else _read(job))
    except UnreadableError as error:
        return encode(Result(str(error)))
    except (OSError, MemoryError):
        raise
    except Exception as error:  # Else one such source would keep its workspace from opening.
        LOG.debug("reading %s failed", job.source, exc_info=True)
        return encode(Result(f"bibkg has a fault ({type(error).__name__}) that this file meets"))


def _read(job: ReadingJob) -> Result:
    """Parses a part, and sorts what it holds into records, statements and problems.

    Records outside the slice, and those that a later page of a harvest replaced, are left out.
    """
    from kg import readers  # Slow to import, and an unchanged workspace reads nothing.
    from kg.readers.bibliometrics import unused_columns
    from kg.readers.bibtex.context import Context, NeedsContextError
    from kg.readers.slices import keeps
    from kg.readers.source import is_partial

    assert job.part
    context = msgpack.decode(job.context, type=Context) if job.context else None
    try:
        if job.part.needs_context and not context:
            raise NeedsContextError
        reading = readers.read(job.part, context, stands_alone=job.replaced is not None)
    except NeedsContextError:
        return Result(formats=["BibTeX"], needs_context=True)
    result = Result(formats=reading.formats, is_cut=reading.is_cut)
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
            result.add(item, job.source, f"homepages/{item.pid}")
        elif not job.slice or keeps(job.slice, item):
            item = signed_by(job.owner, item) if job.owner else item
            result.add(item, job.source, item.key or _made_key(item))
            result.problems += [Problem(r, item.line, source=job.source) for r in item.repairs]
    if not {"table", "workbook"}.isdisjoint(reading.formats):
        extras = (item.work.extra for item in reading.items if isinstance(item, Record))
        result.unused_columns = list(
            distinct(column for extra in extras for column in unused_columns(extra))
        )
    return result


def survey_part(part: "Part") -> bytes:
    """Gives, encoded, what a BibTeX part defines and uses, for its folder's context."""
    from kg import readers

    try:
        return encode(readers.survey(part))
    except (OSError, MemoryError):
        raise
    except Exception:  # Reading the part will report it.
        return encode({})


def _made_key(record: Record) -> str:
    """Makes a key from a record's content, so that it outlives edits around the record."""
    work = record.work
    identity = text_key(work.title), work.year, work.dois, work.pages
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:10]
