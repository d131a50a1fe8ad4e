"""The facts for which dblp has no term. Every graph has them, in swrc or Dublin Core."""

from kg.lift.quads import Quads, text, year
from kg.model import Kind, Publication, Volume


def volume(volume: Volume, node: str, out: Quads) -> None:
    container = volume.container
    out.add(node, "dcterms:issued", year(container.year))
    out.add_all(node, "swrc:editor", map(out.node, volume.editors))
    out.add_all(node, "swrc:isbn", map(text, container.isbns))
    out.add(node, "swrc:volume", text(container.number))


def publication(publication: Publication, node: str, out: Quads) -> None:
    work, add = publication.work, out.add
    if work.kind is not Kind.ARTICLE:
        add(node, "swrc:volume", text(work.volume))
        add(node, "swrc:number", text(work.issue))
    add(node, "swrc:edition", text(work.edition))
    add(node, "dcterms:abstract", text(work.abstract))
    add(node, "dcterms:language", text(work.language))
    out.add_all(node, "dcterms:subject", map(text, work.keywords))
    others = [text(other) + (language and f"@{language}") for other, language in work.other_titles]
    out.add_all(node, "dcterms:alternative", others)
