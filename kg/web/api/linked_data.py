"""Each entity's IRI, and its documents: https://www.w3.org/TR/cooluris/#r303uri"""

from collections.abc import Callable, Iterator
from typing import Any

from flask import Blueprint, Response, abort, redirect, request, url_for
from pyoxigraph import NamedNode, RdfFormat, Triple, parse
from werkzeug.wrappers import Response as Redirect

from kg.clean.identifiers import doi_url
from kg.clean.text import words
from kg.export import FORMATS
from kg.jobs.exporting import bibliography
from kg.model import Country, Entity, Institution, Person, Publication, Summary, Venue, Volume
from kg.store.index import SUMMARY
from kg.view.lookup import by_doi, hit
from kg.view.retired import whereabouts
from kg.vocabulary import PREFIXES
from kg.web.api.descriptions import as_rdf, licence_iri
from kg.web.context import run, view
from kg.web.links import here, page_of
from kg.web.negotiation import DOCUMENTS, RDF, choose
from kg.web.pages import (
    listing,
    person,
    places,
    publication,
    resources,
)
from kg.web.pages.panels import query_text
from kg.web.responses import page, typed

routes = Blueprint("linked_data", __name__)
PAGES: dict[type, Callable[[Any, str], Response]] = {
    Publication: publication.render,
    Person: person.render,
    Venue: places.venue_page,
    Institution: places.institution_page,
    Country: places.country_page,
    Volume: places.volume_page,
    Summary: lambda summary, iri: resources.table_page(iri),
}
LISTS = {FORMATS[name].extension: name for name in ("bibtex", "ris", "csv")}
WITH_LISTS = DOCUMENTS | {ending: FORMATS[name].media_type for ending, name in LISTS.items()}
SAME_AS, SEE_ALSO = NamedNode(f"{PREFIXES['owl']}sameAs"), NamedNode(f"{PREFIXES['rdfs']}seeAlso")
MAX_LINKED_AUTHORS = 10  # Proxies refuse long headers.


@routes.get(f"/{SUMMARY}")
@routes.get(f"/{SUMMARY}.<rest>")
@routes.get("/rec/<path:rest>")
@routes.get("/pid/<path:rest>")
@routes.get("/streams/<path:rest>")
@routes.get("/org/<path:rest>")
@routes.get("/countries/<path:rest>")
def document(rest: str = "") -> Redirect:
    """Serves an entity in its extension's format, or redirects its IRI to the best format."""
    path, dot, extension = request.path[1:].partition(".")
    if (entity := view().index.entity(path)) is None:
        return _retired(path, f"{dot}{extension[:10]}")
    offers = DOCUMENTS if path == SUMMARY else WITH_LISTS
    if not dot:
        response = redirect(here(page_of(path, choose(offers))), 303)
    elif extension in offers:
        response = _document(entity, extension)
    else:
        abort(404, f"this is available as {', '.join(offers)}")
    response.headers["Link"] = ", ".join(_links(entity, offers, extension))
    return response


def _retired(path: str, ending: str) -> Redirect:
    """Answers for a path that no entity has: a redirect to its successor, a choice, 410 or 404."""
    candidates, was_published = whereabouts(view(), path)
    if not candidates and was_published:
        abort(410, "the records that this address stood for are no longer in this graph")
    if not candidates:
        abort(404, "this graph has nothing at this address")
    if len(candidates) > 1:
        return _choices("This address may mean any of these", candidates)
    moved = redirect(here(f"{request.script_root}/{candidates[0].path}{ending}"), 301)
    moved.headers["Cache-Control"] = "no-cache"  # A split may bring the address back.
    return moved


def _choices(heading: str, entities: list[Entity]) -> Response:
    return page(
        "choices.html", 300, heading=heading, hits=[hit(view(), entity) for entity in entities]
    )


def _document(entity: Entity, extension: str) -> Response:
    """Gives an entity as a page, as RDF or as a bibliography, according to the extension."""
    iri = view().iris.of(entity.path)
    if extension == "html":
        return PAGES[type(entity)](entity, iri)
    if extension in RDF:
        result = run(query_text("describe", resource=iri), [RDF[extension]])
        response = typed(result.body, result.media_type)
        if view().iris.keep_dblp:
            triples = [
                q.triple for q in parse(result.body, RdfFormat.from_media_type(RDF[extension]))
            ]
            response = as_rdf([*triples, *_links_back(triples)], extension)
        response.last_modified = view().modified
        return response
    return _bibliography(entity, iri, extension)


def _links_back(triples: list[Triple]) -> Iterator[Triple]:
    """Gives our own address of each entity that has dblp's IRI, so that a crawler can stay."""
    iris = view().iris
    nodes = (node for triple in triples for node in (triple.subject, triple.object))
    for entity in view().entities(node.value for node in nodes if isinstance(node, NamedNode)):
        if (iri := iris.of(entity.path)) != (local_iri := iris.base + entity.path):
            for link in (SAME_AS, SEE_ALSO):
                yield Triple(NamedNode(iri), link, NamedNode(local_iri))


def _bibliography(entity: Entity, iri: str, extension: str) -> Response:
    """Answers with the publication itself, or with those on the entity's page."""
    listed = [entity] if isinstance(entity, Publication) else listing.publications_of(entity, iri)
    texts = bibliography(map(view().as_cited, listed), LISTS[extension])
    response = typed("".join(texts), WITH_LISTS[extension])
    name = "-".join(word for word in words(hit(view(), entity).label)[:6] if word.isascii())
    filename = f"{name or 'publications'}.{extension}"
    response.headers["Content-Disposition"] = f'inline; filename="{filename}"'
    return response


def _links(entity: Entity, offers: dict[str, str], current_extension: str) -> list[str]:
    """Gives the Link headers: the other formats, and https://signposting.org/FAIR/"""
    iris, links = view().iris, []
    for ending in (offer for offer in offers if offer != current_extension):
        rel = "alternate" if ending == "html" else "alternate describedby"
        links.append(f'<{page_of(entity.path, ending)}>; rel="{rel}"; type="{offers[ending]}"')
    links.append(f'<{url_for("resources.ontology")}>; rel="http://www.w3.org/2002/07/owl#imports"')
    if licence := licence_iri():
        links.append(f'<{licence}>; rel="license"')
    if isinstance(entity, Publication):
        persistent = next(map(doi_url, entity.work.dois), iris.of(entity.path))
        links.append(f'<{persistent}>; rel="cite-as"')
        links.append('<https://schema.org/ScholarlyArticle>; rel="type"')
        links += [f'<{iris.of(p)}>; rel="author"' for p in entity.authors[:MAX_LINKED_AUTHORS]]
    return links


@routes.get("/doi/<path:doi>", merge_slashes=False)
def resolve_doi(doi: str) -> Redirect:
    if not (publications := by_doi(view(), doi)):
        abort(404, "no publication of this graph has that DOI")
    if len(publications) > 1:
        return _choices("Several publications have this DOI", publications)
    return redirect(f"{request.script_root}/{publications[0].path}", 303)
