"""The query operation of https://www.w3.org/TR/sparql11-protocol/, over any store."""

import string
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import quote

from flask import Blueprint, Response, abort, request

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.messages import READ_ONLY, Dataset
from kg.sparql.results import Result
from kg.sparql.workers.pool import too_long
from kg.web.negotiation import result_formats, wants_page
from kg.web.responses import typed

FORM, DIRECT = "application/x-www-form-urlencoded", "application/sparql-query"
RDFLIB_DEFAULT = "urn:x-rdflib:default"  # What rdflib's Dataset calls the default graph.
HINT, MAX_HINT = "Query-Hint", 500


class Endpoint(NamedTuple):
    """What the protocol needs: a way to run a query, its limits, and its description and editor."""

    run: Callable[[str, Sequence[str], Dataset | None], Result]
    limits: Callable[[], Limits]
    describe: Callable[[], Response]
    edit: Callable[[str, Dataset | None], Response]
    run_for_editor: Callable[[str, Sequence[str], Dataset | None], Result]
    hint: Callable[[str, Result], str]


def blueprint(endpoint: Endpoint) -> Blueprint:
    routes = Blueprint("protocol", __name__)

    @routes.route("/sparql/", endpoint="sparql_with_slash", methods=["GET", "POST"])
    @routes.route("/sparql", methods=["GET", "POST"])
    def sparql() -> Response:
        """Answers a query. A browser gets the editor, and a GET without a query the description."""
        text = _query(endpoint.limits())
        if request.method != "POST" and wants_page():
            return endpoint.edit(text or "", _dataset())
        if text is None:
            return endpoint.describe()
        run = endpoint.run_for_editor if request.headers.get("Prefer") == "notes" else endpoint.run
        answer = run(text, result_formats(), _dataset())
        response = typed(answer.body, answer.media_type)
        if answer.is_empty and (hint := endpoint.hint(text, answer)):
            response.headers[HINT] = quote(hint[:MAX_HINT], string.punctuation.replace("%", " "))
        return response

    return routes


def encoded_size(limits: Limits) -> int:
    """Gives the size in bytes of a request with the longest allowed query, percent-encoded."""
    # Percent-encoding makes up to three bytes of one, and the other parameters need room too.
    return int(limits.query_kb * 3000) + 65_536


def _query(limits: Limits) -> str | None:
    """Gives the request's query, or None for a GET that has none."""
    if (request.content_length or 0) > encoded_size(limits):
        raise too_long(limits)
    request.max_content_length = request.max_form_memory_size = encoded_size(limits)
    if request.mimetype == "application/sparql-update" or "update" in request.values:
        raise QueryError(READ_ONLY)
    texts = request.values.getlist("query")
    if request.method == "POST":
        if request.mimetype not in (FORM, DIRECT):
            abort(415, f"send the query as {FORM} or {DIRECT}")
        if request.mimetype_params.get("charset", "utf-8").lower() not in ("utf-8", "utf8"):
            abort(415, "send the query in UTF-8")
        if request.mimetype == DIRECT:
            texts.append(request.get_data().decode("utf-8-sig", "surrogateescape"))
        if not texts:
            abort(400, "the parameter 'query' is missing")
    if len(texts) > 1:
        abort(400, "send one query at a time")
    return texts[0] if texts else None


def _dataset() -> Dataset | None:
    """Gives the graphs that the request's parameters name, or None for the usual dataset."""
    default, named = (
        tuple(iri for iri in request.values.getlist(name) if iri and iri != RDFLIB_DEFAULT)
        for name in ("default-graph-uri", "named-graph-uri")
    )
    if default and merged_view_iri() in default:
        if len(set(default)) > 1 or named:
            abort(400, "name the merged view alone; the sources' graphs are then the named ones")
        return None
    return Dataset(default, named) if default or named else None


def merged_view_iri() -> str:
    """Gives the name that the service description has for the default graph."""
    return f"{request.url_root}.well-known/void#dataset"
