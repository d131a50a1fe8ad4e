"""What each source gave. Locations are private, and so are the errors that may quote them."""

from dataclasses import astuple, replace

from flask import Blueprint, Response, abort, request

from kg.export.table import spreadsheet_row
from kg.jobs.review.counts import REMOVED_COLUMNS, Screening, screening
from kg.jobs.review.diagram import diagram
from kg.view.status import Status, status_of
from kg.web.context import PAGE_SIZE, page_of, positive_parameter, run, view
from kg.web.negotiation import DOCUMENTS, RDF, choose
from kg.web.pages.panels import panel, query_text
from kg.web.pages.tables import table_of
from kg.web.responses import page, typed

routes = Blueprint("sources", __name__)
MAX_LISTED = 50


def _public_status() -> Status:
    status, public = status_of(view()), view().public_sources
    return replace(status, sources=[source for source in status.sources if source.name in public])


def _public_counts() -> Screening:
    return screening(view(), view().public_sources)


@routes.get("/sources", strict_slashes=False)
def listing() -> Response:
    overlap = panel("source-overlap", MAX_LISTED)
    contributions, status = panel("source-contributions"), _public_status()
    return page(
        "sources.html",
        status=status,
        contributions=contributions,
        only_here={row["name"]: row["onlyHere"] for row in contributions.rows},
        problems=view().index.problems(source.name for source in status.sources)[:MAX_LISTED],
        overlap=overlap,
        pairs=table_of(overlap.columns, overlap.rows),
    )


@routes.get("/sources/<path:name>")
def source(name: str) -> Response:
    """Shows a source's graph. Its name has an extension already, so `format` picks the syntax."""
    status = next((source for source in _public_status().sources if source.name == name), None)
    if status is None:
        abort(404, "there is no such source")
    iri = view().iris.of_source(name)
    if (extension := request.args.get("format") or choose(DOCUMENTS)) not in DOCUMENTS:
        abort(400, f"the parameter 'format' must be one of {', '.join(DOCUMENTS)}")
    if extension in RDF:
        answer = run(query_text("source-graph", source=iri), [RDF[extension]])
        return typed(answer.body, answer.media_type)
    number = positive_parameter("page", 1)
    records = panel("source-records", PAGE_SIZE, number, source=iri)
    problems = view().index.problems([name])[(number - 1) * PAGE_SIZE :]
    return page(
        "source.html",
        source=status,
        iri=iri,
        records=records,
        problems=problems[:PAGE_SIZE],
        number=number,
        has_more=records.has_more or len(problems) > PAGE_SIZE,
    )


@routes.get("/report")
def report() -> Response:
    """Shows a review's counts, and each duplicate that was removed beside the record kept."""
    counts = _public_counts()
    rows = [dict(zip(("what", "source", "count"), row, strict=True)) for row in counts.rows()]
    table = table_of(["what", "source", "count"], rows)
    listed = page_of(counts.removed)
    ids = {id for removed in listed.items for id in (removed.record, removed.kept)}
    records = {record.id: (record, path) for record, path in view().index.records_with(ids)}
    return page("report.html", counts=table, listed=listed, records=records)


@routes.get("/report.csv")
def removed_records() -> Response:
    rows = [REMOVED_COLUMNS, *map(astuple, _public_counts().removed)]
    return typed("".join(map(spreadsheet_row, rows)), "text/csv")


@routes.get("/report.svg")
def report_diagram() -> Response:
    return typed(diagram(_public_counts()), "image/svg+xml")
