"""`Library`, the public API, and the internal names that `web` and `cli` may use beside it."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from kg.clean.numbers import counted, years_in
from kg.errors import Error
from kg.ingest.pool import Progress
from kg.library.binding import bound_text, noun_of, query_text
from kg.library.lookup import Hit, by_doi, hit, identify, search
from kg.library.reports import Report, Status, problems_of, report_of, status_of
from kg.library.view import View
from kg.library.workspace import Overrides, Workspace
from kg.model import Problem, Slice
from kg.sparql.canned import RESERVED, Canned
from kg.sparql.formats import ALIASES, GRAPHS, SOLUTIONS, formats_named
from kg.sparql.messages import READ_ONLY, Dataset
from kg.sparql.paging import is_select, paged
from kg.sparql.parameters import DATATYPES, MAX_VALUES, Parameter, is_iri
from kg.sparql.pool import Caller, too_long
from kg.sparql.results import Iri, Result, Row, first_rows
from kg.store.decisions import history
from kg.store.index import SUMMARY
from kg.store.outputs import Hashing, Outputs
from kg.store.search import Search

if TYPE_CHECKING:
    import rdflib

    from kg.export import FORMATS
    from kg.export.citation import Citation, inverted
    from kg.export.references import STYLES, references
    from kg.export.scholar import citation_tags
    from kg.export.table import spreadsheet_row
    from kg.ingest.writing import Write
    from kg.library.conflicts import Conflict
    from kg.library.editing import Editor
    from kg.library.emptiness import why_empty
    from kg.library.explaining import Doubt, Explanation, explain
    from kg.library.exporting import bibliography, dump
    from kg.library.freshness import is_store_behind
    from kg.library.own_data import own_statements
    from kg.library.review_counts import Screening, screening
    from kg.library.review_diagram import diagram

__all__ = [
    "ALIASES",
    "DATATYPES",
    "FORMATS",
    "GRAPHS",
    "MAX_VALUES",
    "READ_ONLY",
    "RESERVED",
    "SOLUTIONS",
    "STYLES",
    "SUMMARY",
    "Caller",
    "Canned",
    "Citation",
    "Dataset",
    "Doubt",
    "Editor",
    "Explanation",
    "Hashing",
    "Iri",
    "Library",
    "Outputs",
    "Parameter",
    "Place",
    "Report",
    "Result",
    "Row",
    "Search",
    "Status",
    "View",
    "Workspace",
    "bibliography",
    "bound_text",
    "by_doi",
    "citation_tags",
    "diagram",
    "dump",
    "explain",
    "first_rows",
    "formats_named",
    "hit",
    "identify",
    "inverted",
    "is_iri",
    "is_select",
    "is_store_behind",
    "noun_of",
    "own_statements",
    "paged",
    "references",
    "screening",
    "search",
    "spreadsheet_row",
    "status_of",
    "too_long",
    "why_empty",
    "workspace_of",
    "years_in",
]  # fmt: skip
# These are imported at their first use, so that `kg query` starts without them.
LAZY_MODULES = {
    "FORMATS": "kg.export",
    "spreadsheet_row": "kg.export.table",
    "own_statements": "kg.library.own_data",
    "is_store_behind": "kg.library.freshness",
    **dict.fromkeys(("Citation", "inverted"), "kg.export.citation"),
    "citation_tags": "kg.export.scholar",
    **dict.fromkeys(("STYLES", "references"), "kg.export.references"),
    "Editor": "kg.library.editing",
    "screening": "kg.library.review_counts",
    "diagram": "kg.library.review_diagram",
    "why_empty": "kg.library.emptiness",
    **dict.fromkeys(("Doubt", "Explanation", "explain"), "kg.library.explaining"),
    **dict.fromkeys(("bibliography", "dump"), "kg.library.exporting"),
}
Place = str | os.PathLike[str]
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
        folder = Path(workspace or os.environ.get("KG_WORKSPACE") or "kg-data").expanduser()
        overrides = Overrides(timeout, tuple(allow_services), endpoint, endpoint_graph)
        self._workspace = Workspace(folder, overrides, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.workers.close()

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
        with self._workspace.writing(scheduler, may_create=True) as write:
            write.intake.takes_all, write.intake.may_replace = all, replace
            for source in sources:
                write.intake.add(os.fspath(source), name, wanted, encoding)
            write.commit(strict)
        return self._report(write)

    def remove(self, *sources: Place) -> Report:
        with self._workspace.writing() as write:
            for source in sources:
                write.intake.remove(os.fspath(source))
            write.commit()
        return self._report(write)

    def refresh(self, *, scheduler: str | None = None) -> Report:
        """Reads again what has changed, and applies the decisions and settings as they are now."""
        with self._workspace.writing(scheduler) as write:
            write.verify_cache()
            write.intake.refresh()
            write.commit()
        return self._report(write)

    def _report(self, write: "Write") -> Report:
        with self._workspace.reading() as view:
            return report_of(view, write)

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
            return view.run(query_text(view, query, parameters or {}), formats)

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
        from kg.library.explaining import explain

        with self._workspace.reading() as view:
            return explain(view, identify(view, id))

    def doubts(self) -> "list[Doubt]":
        from kg.library.explaining import doubts

        with self._workspace.reading() as view:
            return list(doubts(view))

    def merge(self, *ids: str) -> Report:
        return self._decide("merge", ids, {})

    def split(self, *ids: str) -> Report:
        return self._decide("split", ids, {})

    def fix(self, id: str, /, **fields: object) -> Report:
        return self._decide("fix", (id,), fields)

    def _decide(self, action: str, ids: tuple[str, ...], fields: Parameters) -> Report:
        from kg.library.deciding import decision

        with self._workspace.reading() as view:
            decided = decision(view, action, ids, fields)
        with self._workspace.writing() as write:
            write.decide([decided])
        return self._report(write)

    def undo(self) -> Report:
        """Takes back the last decision."""
        with self._workspace.writing() as write:
            if not (made := history(self._workspace.folder)):
                raise Error("there is no decision to take back")
            write.undo(made[-1])
        self._workspace.progress(f"took back: {made[-1]}", 0, -1)
        return self._report(write)

    def review(self, answers: Place) -> Report:
        """Applies the column `decision` of a list of doubts, as `kg review` writes it."""
        from kg.library.deciding import decisions_in

        with self._workspace.reading() as view:
            decided = list(decisions_in(view, Path(answers)))
        with self._workspace.writing() as write:
            write.decide(decided)
        self._workspace.progress(counted(len(decided), "new decision"), 0, -1)
        return self._report(write)

    def report(self) -> "Screening":
        """Gives a review's counts: identified, duplicates, left to screen."""
        from kg.library.review_counts import screening

        with self._workspace.reading() as view:
            return screening(view)

    def conflicts(self, reviewers: Place, authors: Place, *, since: int = 0) -> "list[Conflict]":
        """Checks each reviewer in one CSV file against each submission's authors in another."""
        from kg.library.conflicts import conflicts

        with self._workspace.reading() as view:
            return conflicts(view, Path(reviewers), Path(authors), since)

    def site(self, folder: Place) -> int:
        """Writes a static site into the folder, and gives the number of files that changed."""
        from jinja2 import TemplateError

        from kg.library import site_files
        from kg.library.destination import Destination
        from kg.library.site import Site

        with self._workspace.reading() as view:
            try:
                return site_files.update(
                    Path(folder),
                    Site(view).files(),
                    Destination(view, advice="`kg remove` it").check,
                )
            except TemplateError as error:
                raise Error(f"a template in the workspace is wrong: {error}") from None

    def cite(
        self,
        style: Place = "apa",
        format: str = "text",
        *,
        query: Place | None = None,
        parameters: Parameters | None = None,
    ) -> list[str]:
        """Gives a formatted reference for each publication, or for those in a query's result."""
        from kg.export.references import references

        with self._workspace.reading() as view:
            if query is None:
                chosen = sorted(view.publications(), key=lambda p: (-(p.work.year or 0), p.path))
            else:
                chosen = view.publications_in(query_text(view, query, parameters or {}))
            return list(references(map(view.as_cited, chosen), os.fspath(style), format))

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
        """Writes the network of "coauthors", "institutions", "keywords" or "citations"."""
        from kg.library.exporting import export_network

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
        replace: bool = False,
    ) -> None:
        """Writes the graph, or the publications in a query's result. Shards go into a folder."""
        from kg.library import exporting

        with self._workspace.reading() as view:
            text = None if query is None else query_text(view, query, parameters or {})
            exporting.export(view, output, format, text, shard_mb, list(new_since), replace)

    def graph(self) -> "rdflib.Graph":
        """Gives a copy of the default graph, in memory."""
        from kg.library.exporting import as_rdflib

        with self._workspace.reading() as view:
            return as_rdflib(view)

    def check(self) -> list[str]:
        """Lists the faults of the stored sources and the graph."""
        from kg.library.checking import faults

        with self._workspace.reading() as view:
            return list(faults(view))

    def push(self, url: str, *, graph: str | None = None, replace: bool = False) -> None:
        """Loads the graph into the Graph Store at `url`; `graph` names the merged view there."""
        from kg.library.pushing import Push

        with self._workspace.reading() as view:
            Push(view, url, graph or view.settings.endpoint_graph).run(replace)


def workspace_of(library: Library) -> Workspace:
    """Gives `web` and `cli` the workspace, which the public API hides."""
    return library._workspace


def __getattr__(name: str) -> object:
    if name not in LAZY_MODULES:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(LAZY_MODULES[name]), name)
