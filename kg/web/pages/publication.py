"""The page of a publication, with what it tells reference managers and search engines."""

from flask import Response

from kg.clean.text import distinct, text_key
from kg.export.scholar import citation_tags
from kg.jobs.exporting import bibliography
from kg.model import ORDER_UNKNOWN, Kind, Publication
from kg.model.works import KIND_NAMES
from kg.view.explaining import explain
from kg.view.lookup import hit
from kg.web.context import PAGE_SIZE, positive_parameter, view
from kg.web.pages import schema_org
from kg.web.pages.listing import size_of
from kg.web.pages.panels import panel, with_publications
from kg.web.responses import page


def render(publication: Publication, iri: str) -> Response:
    related = {
        "Versions": panel("versions", PAGE_SIZE, publication=iri),
        "Cited by": panel("citers", PAGE_SIZE, publication=iri),
    }
    number = positive_parameter("page", 1)
    total = size_of(iri) if publication.work.kind in (Kind.PROCEEDINGS, Kind.BOOK) else 0
    contents = total and panel("publications-in-volume", PAGE_SIZE, number, volume=iri)
    volume = view().index.entity(publication.part_of)
    institutions = map(view().index.entity, distinct(publication.institutions))
    cited = view().as_cited(publication)
    signed = zip(publication.authors, publication.work.authors, strict=True)
    return page(
        "publication.html",
        entity=publication,
        work=view().as_shown(publication).work,
        corrected_name=view().corrected_name,
        iri=iri,
        publications=contents and with_publications(contents),
        total=total,
        number=number,
        creators=panel("authors-in-order", publication=iri),
        kinds=KIND_NAMES,
        institutions=[hit(view(), institution) for institution in institutions if institution],
        marks={view().iris.of(path): author.mark for path, author in signed},
        references=_references(publication),
        is_volume_named=volume
        and text_key(hit(view(), volume).label) != text_key(cited.work.venue),
        order_unknown=ORDER_UNKNOWN,
        volume=volume and hit(view(), volume),
        related={heading: with_publications(listed) for heading, listed in related.items()},
        explanation=explain(view(), publication),
        bibtex="".join(bibliography([cited], "bibtex")),
        tags=citation_tags(cited.work),
        schema=schema_org.of_publication(cited, view().iris),
    )


def _references(publication: Publication) -> list[tuple[Publication | None, str, str]]:
    """Gives for each cited work our publication, the source's text and the DOI, where known."""
    works = publication.cited_works
    listed = zip(publication.work.reference_list, publication.referenced, strict=True)
    keys = distinct([*(path or reference.key for reference, path in listed), *works])
    known = {
        entity.path: view().as_shown(entity)
        for entity in view().index.entities(keys)
        if isinstance(entity, Publication)
    }
    return [
        (known.get(key), works.get(key, ""), key[4:] if key[:4] == "doi:" else "") for key in keys
    ]
