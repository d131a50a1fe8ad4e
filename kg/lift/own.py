"""Our own terms, each defined in ontology/kg.ttl."""

from kg.lift.quads import Quads, integer, term, text
from kg.model import Genre, Person, Publication, Summary, Venue, Volume
from kg.model.showcase import Showcase

TRUE = f'"true"^^{term("xsd:boolean")}'


def publication(publication: Publication, node: str, out: Quads) -> None:
    work = publication.work
    out.add(node, "kg:title", text(work.title))
    out.add(node, "kg:venue", out.node(publication.venue))
    out.add(node, "kg:year", integer(work.year))
    out.add(node, "kg:authorList", text(work.author_list))
    out.add(node, "kg:hasMoreAuthors", TRUE if work.truncated else "")
    out.add_all(node, "kg:preprintOf", map(out.node, publication.version_of))
    if work.extra and any(key == "bibtex:selected" for key, _ in work.extra):
        out.add(node, "kg:isSelected", TRUE if Showcase.of(work).is_selected else "")
    if work.genre is Genre.PREPRINT:
        out.types(node, "kg:Preprint")


def volume(volume: Volume, node: str, out: Quads) -> None:
    out.types(node, "kg:Volume")


def person(person: Person, node: str, out: Quads) -> None:
    out.add(node, "kg:publicationCount", integer(person.publication_count))
    out.add_all(node, "kg:maybeSameAs", [out.node(doubt.right) for doubt in person.doubts])


def venue(venue: Venue, node: str, out: Quads) -> None:
    out.add(node, "kg:publicationCount", integer(venue.publication_count))


def summary(summary: Summary, node: str, out: Quads) -> None:
    out.types(node, "kg:Summary")
    out.add(node, "kg:publications", integer(summary.publications))
    out.add(node, "kg:people", integer(summary.people))
    out.add(node, "kg:venues", integer(summary.venues))
    out.add_all(node, "kg:topAuthor", map(out.node, summary.top_authors))
    for year, count in summary.years:
        part = f"{node[:-1]}#year-{year or 'unknown'}>"
        out.add(node, "kg:tally", part)
        out.types(part, "kg:Tally")
        out.add(part, "kg:tallyYear", integer(year or None))
        out.add(part, "kg:publications", integer(count))
