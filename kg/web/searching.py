"""The search page, and the same hits as JSON for suggestions."""

from dataclasses import asdict

from flask import Blueprint, abort, jsonify, redirect, request
from werkzeug.wrappers import Response

from kg.clean.numbers import years_in
from kg.errors import Error
from kg.library import lookup
from kg.model import Entity, Publication
from kg.store.search import Search
from kg.web.context import view
from kg.web.entity_pages import KINDS
from kg.web.links import href, page_of
from kg.web.panels import positive
from kg.web.responses import page

routes = Blueprint("searching", __name__)
SIZE, MAX_SIZE = 25, 200
CHOICES = {
    "": "Anything",
    "person": "Person",
    "venue": "Venue",
    "publication": "Publication",
    **KINDS,
}


@routes.get("/search")
def search() -> Response:
    text, kind, years, venue = (
        request.args.get(name, "") for name in ("q", "kind", "years", "venue")
    )
    number, size = positive("page", 1), min(positive("pageSize", SIZE), MAX_SIZE)
    opened, error, stream = view(), "", None
    found: list[Entity] = []
    try:
        stream = lookup.identify(opened, venue, "venues") if venue.strip() else None
        wanted = Search(text, kind, years_in(years), stream.path if stream else "")
        found = lookup.search(opened, wanted, size + 1, (number - 1) * size)
    except Error as failure:
        error = str(failure)
    hits = [lookup.hit(opened, entity) for entity in found[:size]]
    if request.args.get("format") == "json":
        if error:
            abort(400, error)
        return jsonify([asdict(hit) | {"page": href(hit.iri)} for hit in hits])
    if len(found) == 1 and lookup.by_doi(opened, text):
        return redirect(page_of(found[0].path), 303)
    return page(
        "search.html",
        400 if error else 200,
        results=[
            (h, e if isinstance(e, Publication) else None)
            for h, e in zip(hits, found, strict=False)
        ],
        venue=stream and lookup.hit(opened, stream),
        kinds=CHOICES,
        error=error,
        number=number,
        has_more=len(found) > size,
    )
