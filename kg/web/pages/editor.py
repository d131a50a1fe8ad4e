"""The query editor: a form that works by itself, and what YASGUI needs to take its place."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from flask import Blueprint, Response, abort, render_template, request, send_from_directory, url_for

from kg.errors import QueryError
from kg.sparql.formats import SOLUTIONS
from kg.sparql.messages import Dataset
from kg.sparql.results import Result
from kg.view import schema
from kg.vocabulary import KNOWN_PREFIXES
from kg.web import responses
from kg.web.context import run, view, workspace
from kg.web.pages.results import NO_TRIPLES, notes, result_values

routes = Blueprint("editor", __name__)
CDN = "https://cdn.jsdelivr.net/npm/@zazuko/yasgui@4.6.2/build/"
INTEGRITY = {
    "js": "sha384-PHnh6NwOkxapuqrOSGWoU3gL5yzpM3UyH8b61pBZa2CGVBIx3zaMRua0OjVzxTE5",
    "css": "sha384-XrXS+j7Q5QPO5/8oDm3teEl9OpxieOPoG+28Qw1GpFjZcEGvZw++uYGBsSy/E3df",
}
FIRST_QUERY = """SELECT ?publication ?title ?year WHERE {
  ?publication dblp:title ?title ;
               kg:year ?year .
}
LIMIT 20
"""


def page(text: str, dataset: Dataset | None) -> Response:
    """Renders the query editor, with the query's result or error if there is a query."""
    outcome: dict[str, object] = {}
    status = 200
    try:
        outcome = result_values(text, dataset, is_own=True) if text.strip() else {}
    except QueryError as error:
        status = error.status
        outcome = {"error": responses.shown(error), "place": _place(str(error), text)}
    examples = list(schema.examples(view(), workspace().queries()))
    if yasgui := _yasgui():
        yasgui["answer"] = outcome.get("whole_answer")  # So that it need not ask again.
    response = responses.page(
        "editor.html", status, text=text or FIRST_QUERY, examples=examples, yasgui=yasgui, **outcome
    )
    if yasgui:
        cdn = f" {CDN}" if view().settings.yasgui == "cdn" else ""
        sources = f"; script-src 'self'{cdn}; style-src 'self' 'unsafe-inline'{cdn}"
        response.headers["Content-Security-Policy"] = responses.POLICY + sources
    return response


def answer(text: str, formats: Sequence[str], dataset: Dataset | None) -> Result:
    """Answers YASGUI. A result in JSON also has the notes that the plain editor shows, as HTML."""
    result = run(text, formats, dataset, explain=True)
    if result.media_type != SOLUTIONS["json"]:
        # YASGUI shows its own reply object in place of an empty body.
        return Result(result.body or NO_TRIPLES.encode(), result.media_type)
    html = json.dumps(render_template("notes.html", **notes(text, result))).encode()
    # The notes go before the closing brace, which spares parsing the whole result.
    return Result(result.body.rstrip()[:-1] + b',"notes":' + html + b"}", result.media_type)


def _place(message: str, text: str) -> tuple[int, int, str] | None:
    """Gives the line and column that a syntax error names, and the text of that line."""
    if not (match := re.match(r"syntax error at line (\d+), column (\d+)", message)):
        return None
    line, column = int(match[1]), int(match[2])
    return line, column, "".join(text.split("\n")[line - 1 : line]).rstrip("\r")


def _yasgui() -> dict[str, object] | None:
    """Gives the settings for editor.js, or None if the plain form is to be the editor."""
    source = view().settings.yasgui
    if source == "off" or "plain" in request.args:
        return None
    terms = schema.usable_terms(view())
    return {
        "js": _asset_link("js", source),
        "css": _asset_link("css", source),
        "classes": [term for term in terms if schema.is_class(term)],
        "properties": [term for term in terms if not schema.is_class(term)],
        "prefixes": KNOWN_PREFIXES,
        "base": view().iris.base,
    }


def _asset_link(kind: str, source: str) -> dict[str, str]:
    if source == "cdn":
        return {"url": f"{CDN}yasgui.min.{kind}", "integrity": INTEGRITY[kind]}
    return {"url": url_for("editor.asset", kind=kind), "integrity": ""}


@routes.get("/yasgui.<any(js, css):kind>")
def asset(kind: str) -> Response:
    """Serves YASGUI's script or style sheet from the local folder that the settings name."""
    source = view().settings.yasgui
    if source in ("cdn", "off"):
        abort(404)
    folder = workspace().folder / Path(source).expanduser()
    return send_from_directory(folder / "build", f"yasgui.min.{kind}")
