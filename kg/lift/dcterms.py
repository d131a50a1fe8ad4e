"""Dublin Core, with the older dc: and foaf: terms as D2R Server used them for dblp."""

from urllib.parse import quote

from kg.clean.identifiers import doi_url
from kg.lift.dblp import document_pages
from kg.lift.quads import Quads, link, only_with, text, year
from kg.model import Person, Publication, Venue, Volume

TEXT, BIBTEX = "<http://purl.org/dc/dcmitype/Text>", "http://dblp.uni-trier.de/rec/bibtex/"


@only_with("dcterms")
def volume(volume: Volume, node: str, out: Quads) -> None:
    container = volume.container
    out.add(node, "dcterms:title", text(container.title))
    out.add(node, "dc:title", text(container.title))
    out.add(node, "dc:publisher", text(container.publisher))


@only_with("dcterms")
def person(person: Person, node: str, out: Quads) -> None:
    out.types(node, "foaf:Agent")
    if not person.is_ambiguous:
        out.types(node, "foaf:Organization" if person.name.is_group else "foaf:Person")
    out.add(node, "foaf:name", text(str(person.name)))
    out.add_all(node, "foaf:homepage", map(link, person.homepages))


@only_with("dcterms")
def venue(venue: Venue, node: str, out: Quads) -> None:
    out.add(node, "dc:title", text(venue.label))


@only_with("dcterms")
def publication(publication: Publication, node: str, out: Quads) -> None:
    work, add = publication.work, out.add
    out.types(node, "foaf:Document")
    add(node, "dc:type", TEXT)
    add(node, "dcterms:title", title := text(work.title))
    add(node, "dc:title", title)
    authors = [out.node(path) for path in publication.authors]
    for predicate in ("dcterms:creator", "dc:creator", "foaf:maker"):
        out.add_all(node, predicate, authors)
    add(node, "dcterms:issued", year(work.year))
    add(node, "dcterms:isPartOf", out.node(publication.part_of or publication.venue))
    add(node, "dcterms:partOf", out.node(publication.part_of))
    add(node, "dc:publisher", text(work.publisher))
    add(node, "dc:subject", text(", ".join(work.keywords)))
    cited = (out.node(path) for path in publication.cites if not path.startswith("doi:"))
    out.add_all(node, "dcterms:references", cited)
    out.add_all(node, "dcterms:identifier", [text(doi_url(doi)) for doi in work.dois])
    identifiers = [work.dblp and f"DBLP {work.dblp}", *(f"DOI {doi}" for doi in work.dois)]
    out.add_all(node, "dc:identifier", map(text, identifiers))
    add(node, "dcterms:bibliographicCitation", link(work.dblp and BIBTEX + quote(work.dblp)))
    out.add_all(node, "foaf:homepage", pages := document_pages(work))
    out.add_all(node, "rdfs:seeAlso", [*pages, link(work.toc_page)])
