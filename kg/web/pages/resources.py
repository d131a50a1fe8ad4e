"""A property table for any IRI, and the ontology."""

from collections import defaultdict
from functools import cache

from flask import Blueprint, Response, abort, redirect, request
from pyoxigraph import NamedNode, RdfFormat, parse
from werkzeug.wrappers import Response as Redirect

from kg.sparql.canned.parameters import is_iri
from kg.sparql.results import Iri, Row
from kg.view.schema import DEFINING, UNSTORED, ontology_triples, said
from kg.vocabulary import shorten
from kg.web.api.descriptions import as_rdf
from kg.web.context import PAGE_SIZE, positive_parameter, run, view
from kg.web.links import here
from kg.web.negotiation import DOCUMENTS, choose
from kg.web.pages.panels import panel, query_text
from kg.web.pages.tables import table_of
from kg.web.responses import page

routes = Blueprint("resources", __name__)
UNKNOWN = "this graph says nothing about that IRI"


@cache
def _rows_by_subject(name: str) -> dict[str, list[Row]]:
    """Gives the triples of a shipped ontology file as table rows, by their subject."""
    rows = defaultdict(list)
    for subject, predicate, value in ontology_triples(name):
        text = Iri(value.value) if isinstance(value, NamedNode) else value.value
        rows[subject.value].append({"property": Iri(predicate.value), "value": text})
    return dict(rows)


@routes.get("/ontology")
@routes.get("/ontology.<any(ttl, nt, rdf, jsonld):extension>")
def ontology(extension: str = "") -> Response:
    if (extension := extension or choose(DOCUMENTS)) != "html":
        files = (*DEFINING, "alignment.ttl", "shapes.ttl")
        return as_rdf([triple for name in files for triple in ontology_triples(name)], extension)
    comments, (classes, properties) = said("comment"), view().term_counts()
    our_terms = [(iri, comments[iri]) for iri in _rows_by_subject("kg.ttl")]
    unstored = [(iri, comments[iri]) for iri in UNSTORED]
    used = [{"term": Iri(term), "uses": n} for term, n in (classes | properties).items()]
    aligned = _rows_by_subject("alignment.ttl")
    return page(
        "ontology.html",
        own=our_terms,
        unstored=unstored,
        aligned=aligned,
        used=table_of(["term", "uses"], used),
    )


@routes.get("/resource")
def resource() -> Redirect:
    """Describes the IRI in the request, as a page or as RDF. A retired one is redirected."""
    if not is_iri(iri := request.args.get("iri", "")):
        abort(400, "the parameter 'iri' must be an IRI")
    path = view().iris.path(iri)
    if path and not view().index.entity(path) and (successor := view().successor(path)):
        return redirect(here(iri=view().iris.of(successor)), 307)
    if (extension := choose(DOCUMENTS)) == "html":
        return table_page(iri)
    quads = parse(run(query_text("describe", resource=iri), ["nt"]).body, RdfFormat.N_TRIPLES)
    defined = [triple for triple in ontology_triples("kg.ttl") if triple.subject == NamedNode(iri)]
    if not (triples := defined + [quad.triple for quad in quads]):
        abort(404, UNKNOWN)
    return as_rdf(triples, extension)


def table_page(iri: str) -> Response:
    """Renders a page with an IRI's properties and the triples that link to it."""
    number = positive_parameter("page", 1)
    properties = panel("properties", PAGE_SIZE, number, resource=iri)
    incoming = panel("incoming-links", PAGE_SIZE, number, resource=iri)
    rows = _rows_by_subject("kg.ttl").get(iri, []) + properties.rows
    if not (rows or incoming.rows or properties.error or incoming.error):
        abort(404, UNKNOWN)
    return page(
        "resource.html",
        iri=iri,
        label=shorten(iri).removeprefix(view().iris.base),
        properties=properties,
        described=table_of(["property", "value"], rows),
        incoming=incoming,
        linking=table_of(["subject", "property"], incoming.rows),
        number=number,
    )
