"""Stores a harvest as one source's copy, and tells its records' reader whose they are."""

import dataclasses
import gzip
from collections.abc import Iterator
from functools import partial
from typing import IO, cast

from msgspec.structs import replace

from kg.clean.names import parse_name
from kg.clean.spellings import could_be_same
from kg.harvest import lookup, stored
from kg.harvest.client import Client
from kg.harvest.loop import Harvest
from kg.harvest.service import Owner, Page, Run, Service
from kg.ingest.pool import Progress
from kg.model import Record, Signature
from kg.settings import Settings
from kg.store.copies import Copies
from kg.store.manifest import Source


def pages_of(source: Source, copies: Copies) -> Iterator[tuple[Page, set[str]]]:
    """Yields each stored page of a harvest, with its keys that are replaced or deleted."""
    with gzip.open(copies.path(source.hash)) as file:
        yield from stored.read(cast(IO[bytes], file))


def harvested(
    source: Source,
    service: Service,
    copies: Copies,
    settings: Settings,
    progress: Progress,
    is_limited: bool,
) -> tuple[str, str]:
    """Harvests a service and stores the pages as the source's copy.

    Gives the copy's hash, which is the old one if no record has changed, and the mark from which
    the next harvest goes on.
    """
    if service is lookup.SERVICE:
        from kg.ingest import lookups  # It needs the readers, which are slow to import.

        service = dataclasses.replace(service, pages=lookups.pages)
    has_copy = bool(source.hash) and copies.is_intact(source.hash)
    old_pages = partial(pages_of, source, copies) if has_copy else tuple
    known = {
        key: checksum
        for page, replaced in old_pages()
        for key, checksum in page.records.items()
        if key not in replaced
    }
    mark = source.seen if has_copy else ""
    run = Run(source.location.partition(":")[2], Client(service, settings), mark)
    harvest = Harvest(service, run, known)

    def chunks() -> Iterator[bytes]:
        """Yields the new pages and then, for an update, the old pages that are still needed."""
        fetched_keys = set[str]()
        for page in harvest.pages(is_limited, partial(progress, f"harvesting {source.name}")):
            fetched_keys.update(page.records)
            yield stored.encoded(page)
        for page, replaced in old_pages() if run.is_update else ():
            is_needed = any(
                key in harvest.current for key in page.records.keys() - replaced - fetched_keys
            )
            if is_needed or page.gone:
                kept = page if is_needed else Page(b"", {}, gone=page.gone)
                yield stored.encoded(kept)

    digest = copies.keep(chunks(), is_gzipped=False)
    for note in run.notes:
        progress(f"{source.name}: {note}", 0, -1)
    return source.hash if has_copy and harvest.current == known else digest, run.mark


def signed_by(owner: Owner, record: Record) -> Record:
    """Gives the owner's ORCID to the one author with their name, or makes them the only author."""
    work, names = record.work, [name for name in map(parse_name, owner.names) if name]
    if not (work.authors or work.editors) and names:
        alone = (Signature(names[0], orcid=owner.orcid),)
        return replace(record, work=replace(work, authors=alone, truncated=True))
    fitting = [
        author for author in work.authors if any(could_be_same(author.name, n) for n in names)
    ]
    if len(fitting) != 1 or fitting[0].orcid or any(s.orcid == owner.orcid for s in work.authors):
        return record
    authors = (
        replace(author, orcid=owner.orcid) if author in fitting else author
        for author in work.authors
    )
    return replace(record, work=replace(work, authors=tuple(authors)))
