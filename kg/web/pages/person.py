"""The page of a person."""

from flask import Response

from kg.model import Person
from kg.web.context import PAGE_SIZE
from kg.web.pages import charts, schema_org
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, Panel, as_authors, panel, with_publications

MAX_COAUTHORS = 16
# Of the people who could be this one, the first few are shown with some of their papers.
SAMPLED_PEOPLE, SAMPLED_PAPERS = 3, 3


def render(person: Person, iri: str) -> Response:
    return listing_page("person.html", person, iri, lambda: _panels(person, iri))


def _panels(person: Person, iri: str) -> dict[str, object]:
    coauthors = panel("coauthors", MAX_COAUTHORS, author=iri, **filters())
    among = [str(row["coauthor"]) for row in coauthors.rows]
    shared = panel("coauthor-links", author=iri, among=among).rows if len(among) > 1 else []
    is_in_doubt = person.doubts or person.candidates
    return {
        "venues": panel("author-venues", TOP, author=iri, **filters()),
        "coauthors": coauthors,
        "network": charts.network(coauthors.rows, shared),
        "similar": _similar(iri) if is_in_doubt else None,
        "edited": with_publications(panel("edited-by", PAGE_SIZE, editor=iri)),
        "schema": None if person.is_ambiguous else schema_org.of_person(person, iri),
    }


def _similar(iri: str) -> Panel:
    similar = panel("similar-people", TOP, person=iri)
    as_authors(similar, "other")
    for row in similar.rows[:SAMPLED_PEOPLE]:
        row["papers"] = panel("publications-by-author", SAMPLED_PAPERS, author=row["other"]).rows
    return similar
