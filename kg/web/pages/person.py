"""The page of a person."""

from flask import Response

from kg.iris import dblp_iri
from kg.model import Person
from kg.web.context import PAGE_SIZE
from kg.web.pages import charts
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, Panel, panel, with_publications
from kg.web.pages.publication import agent_type, schema_org

MAX_COAUTHORS = 16
SAMPLED = 3  # So many of the people who could be this one show so many of their papers.


def render(person: Person, iri: str) -> Response:
    return listing_page("person.html", person, iri, lambda: _panels(person, iri))


def _panels(person: Person, iri: str) -> dict[str, object]:
    coauthors = panel("coauthors", MAX_COAUTHORS, author=iri, **filters())
    among = [str(row["coauthor"]) for row in coauthors.rows]
    shared = panel("coauthor-links", author=iri, among=among).rows if len(among) > 1 else []
    is_in_doubt = person.doubts or person.candidates
    orcid = person.orcid and f"https://orcid.org/{person.orcid}"
    same = list(filter(None, [orcid, dblp_iri(person.path)]))
    schema = schema_org(agent_type(person.name), iri, name=str(person.name), sameAs=same)
    return {
        "venues": panel("author-venues", TOP, author=iri, **filters()),
        "coauthors": coauthors,
        "network": charts.network(coauthors.rows, shared),
        "similar": _similar(iri) if is_in_doubt else None,
        "edited": with_publications(panel("edited-by", PAGE_SIZE, editor=iri)),
        "schema": None if person.is_ambiguous else schema,
    }


def _similar(iri: str) -> Panel:
    similar = panel("similar-people", TOP, person=iri)
    for row in similar.rows[:SAMPLED]:
        row["papers"] = panel("publications-by-author", SAMPLED, author=row["other"]).rows
    return similar
