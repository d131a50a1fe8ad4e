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
MAX_QUERY = 400


class Hit(NamedTuple):
    record: Record  # Its source is the service's name.
    document: bytes


class Lookup:
    """`failures` has the reason for each service that has failed. That one is not asked again."""

    def __init__(self, settings: Settings) -> None:
        services = {**SERVICES, "doi": lookup.REGISTRY}
        self._clients = {name: Client(services[name], settings) for name in (*NAMES, "dblp")}
        self.failures: dict[str, str] = {}
        self.hits: dict[str, list[Hit]] = defaultdict(list)  # By identifier.
        self.is_registered: dict[str, bool] = {}  # Of the DOIs for which no service has a record.

    def fetch(self, identifiers: Sequence[str]) -> None:
        def missing(scheme: str) -> list[str]:
            wanted = (id for id in dict.fromkeys(identifiers) if id.startswith(f"{scheme}:"))
            open_ids = (id for id in wanted if id not in self.hits and not id.startswith(ARXIV_DOI))
            return [id.partition(":")[2] for id in open_ids]

        for name, ask, scheme, size in (
            ("crossref", lookup.crossref_dois, "doi", 50),
            ("openalex", lookup.openalex_dois, "doi", 100),
            ("arxiv", lookup.arxiv_ids, "arxiv", 100),
        ):
            for batch in lookup.batches(missing(scheme), size):
                self._keep(self._hits(name, ask, batch))
        for doi in missing("doi"):
            if (exists := self._asked("doi", lookup.is_registered, doi)) is not None:
                self.is_registered[f"doi:{doi}"] = exists
            # Some registries give no record, but lead on to a publisher who refuses us.
            with suppress(Error):
                self._keep(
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

    def _keep(self, hits: list[Hit]) -> None:
        for hit in hits:
            for identifier in hit.record.work.identifiers:
                self.hits[identifier].append(hit)

    def _hits(self, name: str, ask: Callable[[Client, T], list[bytes]], what: T) -> list[Hit]:
        return _read(name, self._asked(name, ask, what) or [])

    def _asked(self, name: str, ask: Callable[[Client, T], R], what: T) -> R | None:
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
    """Gives the pages of the harvest `lookup:FILE`."""
    try:
        references = references_in(Path(run.what).read_bytes())
    except OSError as error:
        raise Error(f"cannot read {run.what}: {error.strerror}") from None
    looked = Lookup(run.client.settings)
    looked.fetch([id for reference in references for id in reference.identifiers])
    documents: dict[bytes, dict[str, str]] = defaultdict(dict)
    missed = []
    for reference in references:
        hits = [hit for id in reference.identifiers for hit in looked.hits.get(id, ())]
        for found in looked.searches(reference) if reference.record and not hits else ():
            if hits := [hit for hit in found if _would_merge(reference, hit.record)]:
                break
        missed += [] if hits else [reference.key]
        for record, document in hits:
            documents[document][record.key] = digest(repr(record.work))
    if looked.failures:  # A harvest is stored whole or not at all.
        raise Error("; ".join(looked.failures.values()))
    if missed:
        run.notes.append(f"found nothing for {', '.join(missed)}")
    seen: set[str] = set()
    for document, records in documents.items():
        if not seen.issuperset(records):
            yield Page(document, records)
        seen.update(records)


def _would_merge(reference: Reference, record: Record) -> bool:
    assert reference.record
    return len(Matcher([reference.record, record], identifiers_only=False).cluster()) == 1
