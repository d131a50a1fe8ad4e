"""Dublin Core, with the older dc: and foaf: terms that D2R Server used beside it."""

from kg.clean.identifiers import doi_url
from kg.lift.quads import Quads, text, year
from kg.model import Person, Publication, Venue, Volume


def volume(volume: Volume, node: str, out: Quads) -> None:
    container = volume.container
    out.add(node, "rdfs:label", text(container.title or container.dblp))
    out.add(node, "dcterms:title", text(container.title))
    out.add(node, "dcterms:issued", year(container.year))


def person(person: Person, node: str, out: Quads) -> None:
    kind = "foaf:Organization" if person.name.is_group else "foaf:Person"
    out.types(node, "foaf:Agent" if person.is_ambiguous else kind)
    out.add(node, "foaf:name", text(str(person.name)))


def venue(venue: Venue, node: str, out: Quads) -> None:
    out.add(node, "dc:title", text(venue.label))


def publication(publication: Publication, node: str, out: Quads) -> None:
    work, add = publication.work, out.add
    out.types(node, "foaf:Document")
    add(node, "dcterms:title", title := text(work.title))
    add(node, "dc:title", title)
    authors = [out.node(path) for path in publication.authors]
    for predicate in ("dcterms:creator", "dc:creator", "foaf:maker"):
        out.add_all(node, predicate, authors)
    add(node, "dcterms:issued", year(work.year))
    add(node, "dcterms:isPartOf", out.node(publication.part_of or publication.venue))
    out.add_all(node, "dcterms:identifier", [text(doi_url(doi)) for doi in work.dois])
    add(node, "dcterms:abstract", text(work.abstract))
    add(node, "dcterms:language", text(work.language))
    out.add_all(node, "dcterms:subject", map(text, work.keywords))
    others = [text(other) + (language and f"@{language}") for other, language in work.other_titles]
    out.add_all(node, "dcterms:alternative", others)
