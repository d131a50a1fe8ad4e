"""The gallery of canned queries, and the form of each."""

import re
from collections import defaultdict

from flask import Response, request

from kg.errors import QueryError
from kg.model.works import KIND_NAMES
from kg.sparql.canned.files import RESERVED, Canned
from kg.sparql.canned.narrowing import narrows
from kg.sparql.canned.parameters import Parameter
from kg.view.binding import bound_text, noun_of
from kg.view.lookup import hit
from kg.web.context import view
from kg.web.pages.results import result_values
from kg.web.responses import page, shown

TRACKING = re.compile("utm_|fbclid$|gclid$")  # What other sites add to a link.


def gallery_page(queries: list[Canned]) -> Response:
    view()  # The site's title and the notice about the store need an open generation.
    by_tag = defaultdict(list)
    for query in queries:
        tags = ["broken"] if query.error else (query.tags or ["other"])
        for tag in tags:
            by_tag[tag].append(query)
    in_order = sorted(by_tag, key=lambda tag: (tag == "panels", tag))  # Parts of pages come last.
    return page("gallery.html", groups=[(tag, by_tag[tag]) for tag in in_order])


def filled_in(query: Canned) -> str:
    """Gives the query's SPARQL with the values of the request's parameters."""
    values = {
        name: texts
        for name, texts in request.args.lists()
        if name not in RESERVED and not TRACKING.match(name)
    }
    return bound_text(view(), query, values)


def form_page(query: Canned) -> Response:
    """Renders a canned query's form, with its result if the parameters allow it to be run."""
    values = {
        "query": query,
        "kinds": narrows(query.text) and KIND_NAMES,
        "fields": [_field(parameter) for parameter in query.parameters],
    }
    is_filled = bool(request.args) or not any(parameter.is_needed for parameter in query.parameters)
    if not (is_filled or query.error):
        return page("canned.html", 200, **values)
    try:
        text = filled_in(query)
        return page("canned.html", 200, text=text, **values, **result_values(text))
    except QueryError as error:
        return page("canned.html", error.status, error=shown(error), **values)


def _field(parameter: Parameter) -> tuple[Parameter, str, list[tuple[str, str]]]:
    """Gives the parameter, the type of entity to suggest, and each input's text and IRI."""
    texts = [text for text in request.args.getlist(parameter.name) if text] or parameter.default
    entities = view().entities(texts)
    labels = {view().iris.of(entity.path): hit(view(), entity).label for entity in entities}
    inputs = [(labels[text], text) if text in labels else (text, "") for text in texts]
    if parameter.is_list or not inputs:
        inputs.append(("", ""))
    suggested = noun_of(parameter) if parameter.type in ("iri", "literal") else ""
    return parameter, suggested, inputs
