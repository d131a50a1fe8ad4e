"""The canned queries for programs. A browser is handed on to pages/queries.py."""

from flask import Blueprint, Response, abort, jsonify, request, url_for
from werkzeug.urls import iri_to_uri

from kg.export.table import spreadsheet_row
from kg.sparql.canned.files import Canned
from kg.sparql.formats import GRAPHS, SOLUTIONS, formats_named
from kg.sparql.results import Result, first_rows
from kg.sparql.rewrites.paging import paged
from kg.web.context import PAGE_SIZE, positive_parameter, run, view, workspace
from kg.web.links import here
from kg.web.negotiation import result_formats, wants_page
from kg.web.pages.queries import filled_in, form_page, gallery_page
from kg.web.responses import typed

routes = Blueprint("canned", __name__)


@routes.get("/queries", strict_slashes=False)
def gallery() -> Response:
    queries = workspace().queries()
    return gallery_page(queries) if wants_page() else jsonify([_listed(q) for q in queries])


def _listed(query: Canned) -> dict[str, object]:
    """Describes a canned query and its parameters for the JSON list of queries."""
    parameters = [
        {
            "name": p.name,
            "type": p.type,
            "required": p.is_needed,
            "repeatable": p.is_list,
            "default": p.default,
        }
        for p in query.parameters
    ]
    return {
        "name": query.name,
        "url": url_for(".answer", name=query.name, _external=True),
        "summary": query.summary,
        "description": query.description,
        "tags": query.tags,
        "parameters": parameters,
        "error": query.error or None,
    }


@routes.get("/queries/<name>")
def answer(name: str) -> Response:
    """Answers a canned query with its result, its form for a browser, or its text for `.rq`."""
    stem, dot, extension = name.partition(".")
    query = view().catalogue.get(stem)
    if extension == "rq":
        return typed(query.text, "text/plain")
    if extension == "html" or (not dot and wants_page()):
        return form_page(query)
    formats = list(formats_named(extension)) if dot else result_formats()
    if dot and not formats:
        abort(404, f"results are available as {', '.join(SOLUTIONS | GRAPHS)}")
    is_paged = "page" in request.args or "pageSize" in request.args
    if query.form == "SELECT":
        return _rows(filled_in(query), formats, is_paged)
    if is_paged:
        abort(400, "only the result of a SELECT has pages")
    result = run(filled_in(query), formats)
    return typed(result.body, result.media_type)


def _rows(text: str, formats: list[str], is_paged: bool) -> Response:
    """Answers with a SELECT's rows: all, or one page with links to its neighbours."""
    names = (
        name for wanted in formats for name, media in SOLUTIONS.items() if wanted in (name, media)
    )
    if (format_name := next(names, None)) is None:
        abort(406, f"the formats of this query's result are {', '.join(SOLUTIONS)}")
    # CSV is written here, so that a spreadsheet takes no cell for a formula.
    asked = "json" if format_name == "csv" else format_name
    pages: dict[str, int] = {}
    if is_paged:
        result, pages = _one_page(text, asked)
    else:
        result = run(text, [asked])
    body: bytes | str = result.body
    if format_name == "csv":
        body = spreadsheet_row(result.columns) + "".join(map(spreadsheet_row, result.cells()))
    response, url = typed(body, SOLUTIONS[format_name]), iri_to_uri(request.base_url)
    if links := [f'<{here(url, page=n)}>; rel="{rel}"' for rel, n in pages.items()]:
        response.headers["Link"] = ", ".join(links)
    return response


def _one_page(text: str, format_name: str) -> tuple[Result, dict[str, int]]:
    """Gives the requested page of a SELECT, and the numbers of the pages to link to."""
    number, size = positive_parameter("page", 1), positive_parameter("pageSize", PAGE_SIZE)
    result = run(paged(text, (number - 1) * size, size + 1))  # The extra row shows a next page.
    pages = {"first": 1}
    if number > 1:
        pages["prev"] = number - 1
    if len(result) > size:
        pages["next"] = number + 1
    return first_rows(result, size, format_name), pages
