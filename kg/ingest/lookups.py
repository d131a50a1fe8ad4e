"""Looks up the works that references name: identifiers in batches, and searches for the rest."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from kg import readers
from kg.clean.text import words
from kg.errors import Error, UnreadableError
from kg.harvest import SERVICES, lookup
from kg.harvest.client import Client
from kg.harvest.service import Page, Run, digest
from kg.model import Record
from kg.readers.references import Reference, references_in
from kg.resolve.publications.cluster import Matcher
from kg.settings import Settings

T = TypeVar("T")
R = TypeVar("R")
ARXIV_DOI = "doi:10.48550/"
NAMES = {"crossref": "Crossref", "openalex": "OpenAlex", "arxiv": "arXiv", "doi": "doi.org"}
MAX_QUERY = 400  # Characters.


class Hit(NamedTuple):
    record: Record  # Its source is the service's name.
    document: bytes


class Lookup:
    """Asks the services for works, and remembers their answers.

    `failures` has the reason for each service that has failed. That one is not asked again.
    """

    def __init__(self, settings: Settings) -> None:
        services = {**SERVICES, "doi": lookup.REGISTRY}
        self._clients = {name: Client(services[name], settings) for name in (*NAMES, "dblp")}
        self.failures: dict[str, str] = {}
        self.hits: dict[str, list[Hit]] = defaultdict(list)  # By identifier.
        self.is_registered: dict[str, bool] = {}  # Of the DOIs for which no service has a record.

    def fetch(self, identifiers: Sequence[str]) -> None:
        """Looks up DOIs and arXiv ids in batches, and asks doi.org about the DOIs that are left."""

        def missing(scheme: str) -> list[str]:
            """Gives the bare identifiers of a scheme for which no record has been found yet."""
            wanted = (id for id in dict.fromkeys(identifiers) if id.startswith(f"{scheme}:"))
            open_ids = (id for id in wanted if id not in self.hits and not id.startswith(ARXIV_DOI))
            return [id.partition(":")[2] for id in open_ids]

        for name, ask, scheme, size in (
            ("crossref", lookup.crossref_dois, "doi", 50),
            ("openalex", lookup.openalex_dois, "doi", 100),
            ("arxiv", lookup.arxiv_ids, "arxiv", 100),
        ):
            for batch in lookup.batches(missing(scheme), size):
                self._index_by_identifier(self._hits(name, ask, batch))
        for doi in missing("doi"):
            if (exists := self._ask_service("doi", lookup.is_registered, doi)) is not None:
                self.is_registered[f"doi:{doi}"] = exists
            # Some registries give no record, but lead on to a publisher who refuses us.
            with suppress(Error):
                self._index_by_identifier(
                    _read("doi", lookup.registered(self._clients["doi"], doi) if exists else [])
                )

    def searches(self, reference: Reference) -> Iterator[list[Hit]]:
        """Yields each service's hits in turn, so that the caller can stop at the first that fit."""
        work = reference.record.work if reference.record else None
        if work and not work.title:
            return
        lead = str(work.authors[0].name) if work and work.authors else ""
        text = f"{work.title}, {lead} {work.year or ''}" if work else reference.text
        yield self._hits("crossref", lookup.crossref_search, text[:MAX_QUERY].strip())
        title = " ".join(words(work.title if work else _likely_title(text)))[:MAX_QUERY]
        if title:
            yield self._hits("openalex", lookup.openalex_search, title)
            yield self._hits("dblp", lookup.dblp_search, title)

    def _index_by_identifier(self, hits: list[Hit]) -> None:
        for hit in hits:
            for identifier in hit.record.work.identifiers:
                self.hits[identifier].append(hit)

    def _hits(self, name: str, ask: Callable[[Client, T], list[bytes]], what: T) -> list[Hit]:
        return _read(name, self._ask_service(name, ask, what) or [])

    def _ask_service(self, name: str, ask: Callable[[Client, T], R], what: T) -> R | None:
        """Gives a service's answer, or None if it fails now or has failed before."""
        if name not in self.failures:
            try:
                return ask(self._clients[name], what)
            except Error as error:
                # The address holds the reference, and says no more than the service's name.
                cause = str(error).split(" ", 1)[1] if str(error).startswith("http") else error
                self.failures[name] = f"{NAMES.get(name, name)} {cause}"
            except (LookupError, TypeError, AttributeError, ValueError):
                self.failures[name] = f"{NAMES.get(name, name)} answered with no list of works"
        return None


def _read(service: str, documents: list[bytes]) -> list[Hit]:
    """Gives the records in a service's answers, and skips the answers that cannot be read."""
    hits = []
    for document in documents:
        with suppress(UnreadableError):
            records = (
                r for r in readers.read(readers.Part(document)).items if isinstance(r, Record)
            )
            hits += [Hit(replace(r, source=NAMES.get(service, service)), document) for r in records]
    return hits


def _likely_title(text: str) -> str:
    """Gives what stands in quotes, or else the first long sentence that is no list of names."""
    if quoted := re.search(r'[“"](.{10,}?)[”"]', text):
        return quoted[1]
    sentences = re.split(r"(?<=[\w)]{2})[.?] ", text)
    return next((s for s in sentences[1:] if len(s.split()) > 2), sentences[0])


def pages(run: Run) -> Iterator[Page]:
    """Yields the pages of the harvest `lookup:FILE`: the services' records of the file's works."""
    try:
        references = references_in(Path(run.what).read_bytes())
    except OSError as error:
        raise Error(f"cannot read {run.what}: {error.strerror}") from None
    searcher = Lookup(run.client.settings)
    searcher.fetch([id for reference in references for id in reference.identifiers])
    documents: dict[bytes, dict[str, str]] = defaultdict(dict)
    missed = []
    for reference in references:
        hits = [hit for id in reference.identifiers for hit in searcher.hits.get(id, ())]
        for candidates in searcher.searches(reference) if reference.record and not hits else ():
            if hits := [hit for hit in candidates if _would_merge(reference, hit.record)]:
                break
        missed += [] if hits else [reference.key]
        for record, document in hits:
            documents[document][record.key] = digest(repr(record.work))
    if searcher.failures:  # A harvest is stored whole or not at all.
        raise Error("; ".join(searcher.failures.values()))
    if missed:
        run.notes.append(f"found nothing for {', '.join(missed)}")
    seen: set[str] = set()
    for document, records in documents.items():
        if not seen.issuperset(records):
            yield Page(document, records)
        seen.update(records)


def _would_merge(reference: Reference, record: Record) -> bool:
    """Tells whether the resolver would take a search hit and the reference for one work."""
    assert reference.record
    return len(Matcher([reference.record, record], identifiers_only=False).cluster()) == 1
