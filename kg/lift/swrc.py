"""The Semantic Web for Research Communities ontology, linked as D2R Server linked it."""

from kg.lift.dblp import stream_class
from kg.lift.quads import Quads, only_with, text
from kg.model import Kind, Person, Publication, Venue, Volume

CLASSES = {
    Kind.ARTICLE: "swrc:Article",
    Kind.INPROCEEDINGS: "swrc:InProceedings",
    Kind.INCOLLECTION: "swrc:InCollection",
    Kind.BOOK: "swrc:Book",
    Kind.PROCEEDINGS: "swrc:Proceedings",
    Kind.PHD_THESIS: "swrc:PhDThesis",
    Kind.MASTERS_THESIS: "swrc:MasterThesis",
    Kind.REPORT: "swrc:TechnicalReport",
    Kind.MISC: "swrc:Misc",
}


@only_with("swrc")
def volume(volume: Volume, node: str, out: Quads) -> None:
    is_meeting = volume.container.kind is Kind.INPROCEEDINGS
    out.types(node, "swrc:Proceedings" if is_meeting else "swrc:Collection")
    out.add(node, "swrc:series", out.node(volume.venue))


@only_with("swrc")
def venue(venue: Venue, node: str, out: Quads) -> None:
    if (kind := stream_class(venue)) in ("Conference", "Journal"):
        out.types(node, f"swrc:{kind}")


@only_with("swrc")
def person(person: Person, node: str, out: Quads) -> None:
    if not person.is_ambiguous:
        out.types(node, "swrc:Organization" if person.name.is_group else "swrc:Person")
    out.add(node, "swrc:name", text(str(person.name)))


@only_with("swrc")
def publication(publication: Publication, node: str, out: Quads) -> None:
    work, add = publication.work, out.add
    out.types(node, CLASSES[work.kind])
    add(node, "swrc:title", text(work.title))
    add(node, "swrc:year", text(str(work.year or "")))
    out.add_all(node, "swrc:author", map(out.node, publication.authors))
    out.add_all(node, "swrc:editor", map(out.node, publication.editors))
    is_article = work.kind is Kind.ARTICLE
    add(node, "swrc:journal" if is_article else "swrc:series", out.node(publication.venue))
    if work.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        add(node, "swrc:booktitle", text(work.venue))
    if is_article:
        add(node, "swrc:volume", text(work.volume))
        add(node, "swrc:number", text(work.issue))
    add(node, "swrc:month", text(str(work.month or "")))
    add(node, "swrc:pages", text(work.pages))
    out.add_all(node, "swrc:isbn", map(text, work.isbns))
