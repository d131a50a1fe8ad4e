"""The page of a publication, with what it tells reference managers and search engines."""

from flask import Response

from kg.clean.text import distinct
from kg.export.citation import Citation
from kg.export.scholar import citation_tags
from kg.jobs.exporting import bibliography
from kg.model import ORDER_UNKNOWN, Kind, Publication
from kg.model.works import KIND_NAMES
from kg.view.explaining import explain
from kg.view.lookup import hit
from kg.web.context import PAGE_SIZE, view
from kg.web.pages import schema_org
from kg.web.pages.panels import panel, with_publications
from kg.web.responses import page


def render(publication: Publication, iri: str) -> Response:
    related = {
        "Versions": panel("versions", PAGE_SIZE, publication=iri),
        "References": panel("references", PAGE_SIZE, publication=iri),
        "Cited by": panel("citers", PAGE_SIZE, publication=iri),
    }
    if publication.work.kind in (Kind.PROCEEDINGS, Kind.BOOK):
        related["Contents"] = panel("publications-in-volume", PAGE_SIZE, volume=iri)
    volume = view().index.entity(publication.part_of)
    institutions = map(view().index.entity, distinct(publication.institutions))
    cited = view().as_cited(publication)
    return page(
        "publication.html",
        entity=publication,
        work=view().as_shown(publication).work,
        corrected_name=view().corrected_name,
        iri=iri,
        creators=panel("authors-in-order", publication=iri),
        kinds=KIND_NAMES,
        institutions=[hit(view(), each) for each in institutions if each],
        urls=Citation.of(publication, with_extras=False).urls,
        order_unknown=ORDER_UNKNOWN,
        volume=volume and hit(view(), volume),
        related={heading: with_publications(each) for heading, each in related.items()},
        explanation=explain(view(), publication),
        bibtex="".join(bibliography([cited], "bibtex")),
        tags=citation_tags(cited.work),
        schema=schema_org.of_publication(cited, view().iris),
    )
