"""The JSON-LD in which a page describes its subject to search engines: https://schema.org/"""

from kg.clean.identifiers import doi_url
from kg.clean.names import name_block
from kg.iris import Iris, dblp_iri
from kg.model import Kind, Name, Person, Publication

SCHEMA_TYPES = {
    Kind.BOOK: "Book",
    Kind.PROCEEDINGS: "Book",
    Kind.INCOLLECTION: "Chapter",
    Kind.PHD_THESIS: "Thesis",
    Kind.MASTERS_THESIS: "Thesis",
    Kind.REPORT: "Report",
}


def of_person(person: Person, iri: str) -> dict[str, object]:
    orcid = person.orcid and f"https://orcid.org/{person.orcid}"
    same = list(filter(None, [orcid, dblp_iri(person.path)]))
    return _thing(_agent_type(person.name), iri, name=str(person.name), sameAs=same)


def of_publication(entity: Publication, iris: Iris) -> dict[str, object]:
    work = entity.work
    authors = [
        {"@type": _agent_type(author.name), "@id": iris.of(path), "name": str(author.name)}
        | _affiliations(entity, author.name, iris)
        for author, path in zip(work.authors, entity.authors, strict=True)
    ]
    series = "Periodical" if work.kind is Kind.ARTICLE else "CreativeWorkSeries"
    venue = {"@type": series, "@id": iris.of(entity.venue), "name": work.venue}
    return _thing(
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
    """Gives the `affiliation` property of one of a publication's authors, or {} for none."""
    places = [
        {"@type": "Organization", "@id": iris.of(path), "name": affiliation.name}
        for affiliation, path in zip(entity.work.affiliations, entity.institutions, strict=True)
        if path and name_block(name) in affiliation.signers
    ]
    return {"affiliation": places} if places else {}


def _agent_type(name: Name) -> str:
    return "Organization" if name.is_group else "Person"


def _thing(kind: str, iri: str, **fields: object) -> dict[str, object]:
    """Gives a schema.org object of a type, without its empty fields."""
    head: dict[str, object] = {"@context": "https://schema.org", "@type": kind, "@id": iri}
    return head | {name: value for name, value in fields.items() if value}
