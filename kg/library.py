"""The public API. Each method of `Library` opens the workspace and calls one thing.

Jobs are imported where they are called, so that `kg query` starts without them.
"""

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from kg.clean.numbers import years_in
from kg.errors import Error
from kg.ingest.pool import Progress
from kg.model import Problem, Slice
from kg.sparql.canned.files import Canned
from kg.sparql.formats import formats_named
from kg.sparql.results import Result
from kg.store.search import Search
from kg.view.binding import query_text
from kg.view.hints import hint_for
from kg.view.lookup import Hit, hit, identify, search
from kg.view.schema import Schema, schema_of
from kg.view.status import Report, Status, problems_of, status_of
from kg.view.workspace import Overrides, Place, Workspace

if TYPE_CHECKING:
    import rdflib
    from flask import Flask

    from kg.ingest.writing import Write
    from kg.jobs.conflicts.verdicts import Conflict
    from kg.jobs.review.counts import Screening
    from kg.jobs.verify.verdicts import Verdict
    from kg.view.explaining import Doubt, Explanation

Parameters = Mapping[str, object]


class Library:
    """A workspace. Safe to share between threads; `close` ends its query workers."""

    def __init__(
        self,
        workspace: Place | None = None,
        *,
        timeout: float | None = None,
        allow_services: Iterable[str] = (),
        endpoint: str | None = None,
        endpoint_graph: str | None = None,
        progress: Progress = lambda doing, done, total: None,
    ) -> None:
        """`timeout`, `allow_services` and the endpoint override `kg.toml`, for queries only."""
        overrides = Overrides(timeout, tuple(allow_services), endpoint, endpoint_graph)
        self._workspace = Workspace(workspace, progress, overrides)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    def add(
        self,
        *sources: Place,
        name: str | None = None,
        only: Iterable[str] = (),
        years: str | None = None,
        encoding: str | None = None,
        strict: bool = False,
        scheduler: str | None = None,
        all: bool = False,
        replace: bool = False,
    ) -> Report:
        """Adds files, folders, URLs, DOIs and harvests. `only` and `years` keep a slice of each."""
        if name is not None and len(sources) != 1:
            raise Error("a name can be given to one source at a time")
        keys = sorted({key.strip("/") for key in ([only] if isinstance(only, str) else only)})
        wanted = Slice(tuple(keys), years_in(years)) if keys or years else None

        def change(write: "Write") -> None:
            write.intake.takes_all, write.intake.may_replace, write.is_strict = all, replace, strict
            write.intake.add((os.fspath(source) for source in sources), name, wanted, encoding)

        return self._workspace.write(change, scheduler, may_create=True)

    def remove(self, *sources: Place) -> Report:
        return self._workspace.write(
            lambda write: write.intake.remove(*(os.fspath(source) for source in sources))
        )

    def refresh(self, *, scheduler: str | None = None) -> Report:
        """Reads again what has changed, and applies the decisions and settings as they are now."""
        return self._workspace.write(lambda write: write.refresh(), scheduler)

    def status(self) -> Status:
        with self._workspace.reading() as view:
            return status_of(view)

    def problems(self) -> list[Problem]:
        with self._workspace.reading() as view:
            return problems_of(view, {source.name for source in view.manifest.sources})

    def queries(self) -> list[Canned]:
        return self._workspace.queries()

    def query(
        self, query: Place, parameters: Parameters | None = None, *, format: str | None = None
    ) -> Result:
        """Runs SPARQL, the canned query of that name, or the query file at a `Path`."""
        formats = formats_named(format) if format else ("json", "ttl")
        if not formats:
            raise Error(f"'{format}' is no result format; use json, csv, tsv, xml, ttl or nt")
        with self._workspace.reading() as view:
            result = view.run(query_text(view, query, parameters or {}), formats)
            view.warn_if_behind()
            return result

    def hint(self, query: str, result: Result) -> str:
        """Says why some SPARQL's result is empty, or which term is misspelt, if that is known."""
        with self._workspace.reading() as view:
            return hint_for(view, query, result)

    def schema(self) -> Schema:
        """Gives the graph's classes, the properties of each, and what the terms mean."""
        with self._workspace.reading() as view:
            return schema_of(view)

    def search(
        self,
        words: str,
        *,
        kind: str = "",
        years: str | None = None,
        venue: str = "",
        limit: int = 20,
    ) -> list[Hit]:
        with self._workspace.reading() as view:
            venue_path = venue and identify(view, venue, "venues").path
            found = search(view, Search(words, kind, years_in(years), venue_path), limit)
            if found.corrected:
                view.progress(f"showing results for '{found.corrected}'", 0, -1)
            return [hit(view, entity) for entity in found.entities]

    def explain(self, id: str) -> "Explanation":
        """Gives the records and merges behind an IRI, a DOI, a key or a name."""
        from kg.view.explaining import explain

        with self._workspace.reading() as view:
            return explain(view, identify(view, id))

    def doubts(self) -> "list[Doubt]":
        from kg.view.explaining import doubts

        with self._workspace.reading() as view:
            return list(doubts(view))

    def merge(self, *ids: str) -> Report:
        return self._decide("merge", ids, {})

    def split(self, *ids: str) -> Report:
        return self._decide("split", ids, {})

    def fix(self, id: str, /, **fields: object) -> Report:
        return self._decide("fix", (id,), fields)

    def _decide(self, action: str, ids: tuple[str, ...], fields: Parameters) -> Report:
        from kg.jobs.deciding import decision

        return self._workspace.decide(lambda view: [decision(view, action, ids, fields)])

    def undo(self) -> Report:
        """Takes back the last decision."""
        return self._workspace.write(lambda write: write.undo())

    def review(self, answers: Place) -> Report:
        """Applies the column `decision` of a list of doubts, as `kg review` writes it."""
        from kg.jobs.answers import decisions_in

        return self._workspace.decide(lambda view: decisions_in(view, Path(answers)))

    def report(self) -> "Screening":
        """Gives a review's counts: identified, duplicates, left to screen."""
        from kg.jobs.review.counts import screening

        with self._workspace.reading() as view:
            return screening(view)

    def conflicts(self, reviewers: Place, authors: Place, *, since: int = 0) -> "list[Conflict]":
        """Checks each reviewer in one CSV file against each submission's authors in another."""
        from kg.jobs.conflicts.verdicts import conflicts

        with self._workspace.reading() as view:
            return conflicts(view, Path(reviewers), Path(authors), since)

    def verify(self, references: Place | BinaryIO, *, online: bool = False) -> "list[Verdict]":
        """Checks each reference of a file against the graph, and if `online`, the services."""
        from kg.jobs.verify.checking import verify

        return verify(self._workspace, references, online)

    def site(self, folder: Place) -> int:
        """Writes a static site into the folder, and gives the number of files that changed."""
        from kg.web.site.pages import write_site

        with self._workspace.reading() as view:
            return write_site(view, Path(folder))

    def cite(
        self,
        style: Place = "apa",
        format: str = "text",
        *,
        query: Place | None = None,
        parameters: Parameters | None = None,
        by: str | None = None,
    ) -> list[str]:
        """Gives a formatted reference for each publication, and with `by` headings among them."""
        from kg.jobs.references import reference_list

        with self._workspace.reading() as view:
            text = None if query is None else query_text(view, query, parameters or {})
            return reference_list(view, text, os.fspath(style), format, by)

    def bibtex(self, query: Place, parameters: Parameters | None = None) -> str:
        """Gives the publications in a query's result as a page does: without private fields."""
        from kg.jobs.exporting import bibliography

        with self._workspace.reading() as view:
            chosen = view.publications_in(query_text(view, query, parameters or {}))
            return "".join(bibliography(map(view.as_cited, chosen), "bibtex"))

    def network(
        self,
        kind: str,
        output: Place,
        format: str | None = None,
        *,
        min_weight: int = 1,
        query: Place | None = None,
        parameters: Parameters | None = None,
        replace: bool = False,
    ) -> None:
        """Writes a network, such as that of "coauthors" or "cocitation"."""
        from kg.jobs.networks import export_network

        with self._workspace.reading() as view:
            text = None if query is None else query_text(view, query, parameters or {})
            export_network(view, kind, Path(output), format, text, min_weight, replace)

    def export(
        self,
        output: Place | BinaryIO,
        format: str = "nt",
        *,
        query: Place | None = None,
        parameters: Parameters | None = None,
        shard_mb: float | None = None,
        new_since: Iterable[str] = (),
        source: str | None = None,
        keys: str = "own",
        replace: bool = False,
    ) -> list[str]:
        """Writes the graph or its publications, and gives notes on changed keys and entries."""
        from kg.jobs.exporting import Choice, export

        with self._workspace.reading() as view:
            text = None if query is None else query_text(view, query, parameters or {})
            choice = Choice(text, list(new_since), source, keys)
            return export(view, output, format, choice, shard_mb, replace)

    def graph(self) -> "rdflib.Graph":
        """Gives a copy of the default graph, in memory."""
        from kg.jobs.exporting import as_rdflib

        with self._workspace.reading() as view:
            return as_rdflib(view)

    def check(self) -> list[str]:
        """Lists the faults of the stored sources and the graph."""
        from kg.jobs.checking import faults

        with self._workspace.reading() as view:
            return list(faults(view))

    def push(self, url: str, *, graph: str | None = None, replace: bool = False) -> None:
        """Loads the graph into the Graph Store at `url`; `graph` names the merged view there."""
        from kg.jobs.push.sending import Push

        with self._workspace.reading() as view:
            Push(view, url, graph or view.settings.endpoint_graph).run(replace)


def create_app(workspace: Place | Library | None = None) -> "Flask":
    """Gives a WSGI app over an existing workspace. It follows what is added while it runs."""
    from kg.web.access import has_public_address
    from kg.web.app import app_for

    library = workspace if isinstance(workspace, Library) else Library(workspace, progress=_log)
    library._workspace.update()
    return app_for(library._workspace, is_published=has_public_address(library._workspace.settings))


def _log(message: str, done: int, total: int) -> None:
    if total < 0:  # A plain message, not progress.
        logging.getLogger("kg.web").warning("%s", message)
