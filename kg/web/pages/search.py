"""The search page, and the same hits as JSON for suggestions."""

from dataclasses import asdict
from itertools import islice

from flask import Blueprint, abort, jsonify, redirect, request
from werkzeug.wrappers import Response

from kg.clean.keywords import folded_keyword
from kg.clean.numbers import years_in
from kg.errors import Error
from kg.model import Entity, Publication
from kg.model.works import KIND_NAMES
from kg.store.search import Search
from kg.view.lookup import by_doi, hit, identify, search
from kg.web.context import positive_parameter, run, view
from kg.web.links import href, page_of
from kg.web.pages.listing import venue_typed
from kg.web.pages.panels import query_text
from kg.web.responses import page, shown

routes = Blueprint("search", __name__)
SIZE, MAX_SIZE = 25, 200
TYPES = {
    "": "Anything",
    "person": "Person",
    "venue": "Venue",
    "institution": "Institution",
    "country": "Country",
    "publication": "Publication",
}


@routes.get("/search")
def results() -> Response:
    """Answers a search as a page, or as JSON for suggestions. A DOI leads straight to its page."""
    text, kind, years, venue_name = (
        request.args.get(parameter, "") for parameter in ("q", "kind", "years", "venue")
    )
    number = positive_parameter("page", 1)
    size = min(positive_parameter("pageSize", SIZE), MAX_SIZE)
    if kind == "keyword":
        return jsonify(_keywords(text, size))
    opened, error, venue = view(), "", None
    entities, corrected = list[Entity](), ""
    try:
        venue = (
            identify(opened, venue_typed(venue_name.strip()), "venues")
            if venue_name.strip()
            else None
        )
        wanted = Search(text, kind, years_in(years), venue.path if venue else "")
        entities, corrected = search(opened, wanted, size + 1, (number - 1) * size)
    except Error as failure:
        error = shown(failure)
    hits = [hit(opened, entity) for entity in entities[:size]]
    if request.args.get("format") == "json":
        if error:
            abort(400, error)
        return jsonify([asdict(match) | {"page": href(match.iri)} for match in hits])
    if len(entities) == 1 and by_doi(opened, text):
        return redirect(page_of(entities[0].path), 303)
    publications = [
        opened.as_shown(entity) if isinstance(entity, Publication) else None for entity in entities
    ]
    return page(
        "search.html",
        400 if error else 200,
        results=list(zip(hits, publications, strict=False)),
        venue=venue and hit(opened, venue),
        kinds=TYPES | KIND_NAMES,
        error=error,
        corrected=corrected,
        number=number,
        has_more=len(entities) > size,
    )


def _keywords(text: str, size: int) -> list[dict[str, str]]:
    """Suggests the most used keywords in which a word begins with the text."""
    start, rows = f" {folded_keyword(text[:200])}", run(query_text("top-keywords"))
    fitting = islice((row["keyword"] for row in rows if start in f" {row['keyword']}"), size)
    return [{"label": keyword, "detail": ""} for keyword in fitting]
