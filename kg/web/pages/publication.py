"""The page of a publication, with what it tells reference managers and search engines."""

from flask import Response

from kg.clean.identifiers import doi_url
from kg.clean.names import name_block
from kg.clean.text import distinct
from kg.iris import Iris, dblp_iri
from kg.library import Citation, bibliography, citation_tags, explain, hit
from kg.model import ORDER_UNKNOWN, Kind, Name, Publication
from kg.model.works import KIND_NAMES
from kg.web.context import PAGE_SIZE, view
from kg.web.pages.panels import panel, with_publications
from kg.web.responses import page

SCHEMA_TYPES = {
    Kind.BOOK: "Book",
    Kind.PROCEEDINGS: "Book",
    Kind.INCOLLECTION: "Chapter",
    Kind.PHD_THESIS: "Thesis",
    Kind.MASTERS_THESIS: "Thesis",
    Kind.REPORT: "Report",
}


def render(publication: Publication, iri: str) -> Response:
    related = {
        "Versions": panel("versions", PAGE_SIZE, publication=iri),
        "References": panel("references", PAGE_SIZE, publication=iri),
        "Cited by": panel("citers", PAGE_SIZE, publication=iri),
    }
    if publication.work.kind in (Kind.PROCEEDINGS, Kind.BOOK):
        related["Contents"] = panel("publications-in-volume", PAGE_SIZE, volume=iri)
    volume = view().entity(publication.part_of)
    cited = view().as_cited(publication)
    return page(
        "publication.html",
        entity=publication,
        work=publication.work,
        iri=iri,
        creators=panel("authors-in-order", publication=iri),
        kinds=KIND_NAMES,
        institutions=[
            hit(view(), each)
            for each in map(view().entity, distinct(publication.institutions))
            if each
        ],
        urls=Citation.of(publication, with_extras=False).urls,
        order_unknown=ORDER_UNKNOWN,
        volume=volume and hit(view(), volume),
        related={heading: with_publications(each) for heading, each in related.items()},
        explanation=explain(view(), publication),
        bibtex="".join(bibliography([cited], "bibtex")),
        tags=citation_tags(cited.work),
        schema=_schema(cited, view().iris),
    )


def _schema(entity: Publication, iris: Iris) -> dict[str, object]:
    work = entity.work
    authors = [
        {"@type": agent_type(each.name), "@id": iris.of(path), "name": str(each.name)}
        | _affiliations(entity, each.name, iris)
        for each, path in zip(work.authors, entity.authors, strict=True)
    ]
    series = "Periodical" if work.kind is Kind.ARTICLE else "CreativeWorkSeries"
    venue = {"@type": series, "@id": iris.of(entity.venue), "name": work.venue}
    return schema_org(
        SCHEMA_TYPES.get(work.kind, "ScholarlyArticle"),
        iris.of(entity.path),
        name=work.label,
        author=authors,
        datePublished=str(work.year or ""),
        isPartOf=entity.venue and venue,
        pagination=work.pages,
        abstract=work.abstract,
        keywords=work.keywords,
        sameAs=list(filter(None, [*map(doi_url, work.dois), dblp_iri(entity.path)])),
    )


def _affiliations(entity: Publication, name: Name, iris: Iris) -> dict[str, object]:
    places = [
        {"@type": "Organization", "@id": iris.of(path), "name": each.name}
        for each, path in zip(entity.work.affiliations, entity.institutions, strict=True)
        if path and name_block(name) in each.signers
    ]
    return {"affiliation": places} if places else {}


def agent_type(name: Name) -> str:
    return "Organization" if name.is_group else "Person"


def schema_org(kind: str, iri: str, **fields: object) -> dict[str, object]:
    head: dict[str, object] = {"@context": "https://schema.org", "@type": kind, "@id": iri}
    return head | {name: value for name, value in fields.items() if value}
