"""The workspace as an object: the one place that joins the stages."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Self

from kg.clean.numbers import years_in
from kg.errors import Error
from kg.ingest.pool import Progress
from kg.library import lookup
from kg.library.binding import query_text
from kg.library.reports import Report, Status, problems_of, report_of, status_of
from kg.library.workspace import Overrides, Workspace
from kg.model import Problem, Slice
from kg.sparql import canned
from kg.sparql.formats import formats_named
from kg.sparql.results import Result
from kg.store.search import Search

if TYPE_CHECKING:
    import rdflib

    from kg.library.explaining import Doubt, Explanation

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
        """`timeout`, `allow_services` and the endpoint go over `kg.toml`, for queries alone."""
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
        strict: bool = False,
        scheduler: str | None = None,
    ) -> Report:
        """Files, folders, URLs and DOIs. `only` and `years` keep a slice of each."""
        if name is not None and len(sources) != 1:
            raise Error("a name can be given to one source at a time")
        keys = sorted({key.strip("/") for key in ([only] if isinstance(only, str) else only)})
        wanted = Slice(tuple(keys), years_in(years)) if keys or years else None
        with self._workspace.writing(scheduler, may_create=True) as write:
            for source in sources:
                write.intake.add(os.fspath(source), name, wanted)
            write.commit(strict)
        return self._report(write.intake.touched)

    def remove(self, *sources: Place) -> Report:
        with self._workspace.writing() as write:
            for source in sources:
                write.intake.remove(os.fspath(source))
            write.commit()
        return self._report(())

    def refresh(self, *, scheduler: str | None = None) -> Report:
        """Reads again what has changed, and applies the decisions and settings as they are now."""
        with self._workspace.writing(scheduler) as write:
            write.intake.refresh()
            write.commit()
        return self._report(write.intake.touched)

    def _report(self, sources: Iterable[str]) -> Report:
        with self._workspace.reading() as view:
            return report_of(view, set(sources))

    def status(self) -> Status:
        with self._workspace.reading() as view:
            return status_of(view)

    def problems(self) -> list[Problem]:
        with self._workspace.reading() as view:
            return problems_of(view, {source.name for source in view.manifest.sources})

    def queries(self) -> list[canned.Canned]:
        return self._workspace.queries()

    def query(
        self, query: Place, parameters: Parameters | None = None, *, format: str | None = None
    ) -> Result:
        """`query` is SPARQL, the name of a canned query, or a `Path` to a query file."""
        formats = formats_named(format) if format else ("json", "ttl")
        if not formats:
            raise Error(f"'{format}' is no result format; use json, csv, tsv, xml, ttl or nt")
        with self._workspace.reading() as view:
            answer = view.run(query_text(view, query, parameters or {}), formats)
        return Result(answer.body, answer.media_type)

    def search(
        self,
        words: str,
        *,
        kind: str = "",
        years: str | None = None,
        venue: str = "",
        limit: int = 20,
    ) -> list[lookup.Hit]:
        with self._workspace.reading() as view:
            stream = venue and lookup.identify(view, venue, "venues").path
            found = lookup.search(view, Search(words, kind, years_in(years), stream), limit)
            return [lookup.hit(view, entity) for entity in found]

    def explain(self, id: str) -> "Explanation":
        """`id` is an IRI, a DOI, a key or a name, here and in the decisions below."""
        from kg.library.explaining import explain

        with self._workspace.reading() as view:
            return explain(view, lookup.identify(view, id))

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
            write.decide(decided)
            write.commit()
        return self._report(())

    def export(
        self,
        output: Place | BinaryIO,
        format: str = "nt",
        *,
        query: Place | None = None,
        parameters: Parameters | None = None,
        shard_mb: float | None = None,
    ) -> None:
        """Everything, or the publications in a query's result. With `shard_mb`, into a folder."""
        from kg.library import exporting

        with self._workspace.reading() as view:
            text = None if query is None else query_text(view, query, parameters or {})
            exporting.export(view, output, format, text, shard_mb)

    def graph(self) -> "rdflib.Graph":
        """A copy of the default graph, in memory."""
        from kg.library.exporting import as_rdflib

        with self._workspace.reading() as view:
            return as_rdflib(view)

    def check(self) -> list[str]:
        """What is wrong with the stored sources and the graph; nothing, if all is well."""
        from kg.library.checking import faults

        with self._workspace.reading() as view:
            return list(faults(view))

    def push(self, url: str, *, graph: str | None = None) -> None:
        """`url` speaks the Graph Store Protocol; `graph` names the merged view there."""
        from kg.library.pushing import Push

        with self._workspace.reading() as view:
            Push(view, url, graph or view.settings.endpoint_graph).run()


def workspace_of(library: Library) -> Workspace:
    """For the web app and the commands, which see more than the public API shows."""
    return library._workspace
