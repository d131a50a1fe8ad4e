"""The page of a person."""

from collections.abc import Callable
from dataclasses import replace

from flask import Response

from kg.model import Kind, Person, Volume
from kg.web.context import PAGE_SIZE, view
from kg.web.pages import charts, schema_org
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, Panel, as_authors, panel

MAX_COAUTHORS = 16
# Of the people who could be this one, the first few are shown with some of their papers.
SAMPLED_PEOPLE, SAMPLED_PAPERS = 3, 3


def render(person: Person, iri: str) -> Response:
    return listing_page("person.html", person, iri, lambda: _panels(person, iri))


def _panels(person: Person, iri: str) -> dict[str, object]:
    """Gives what a person's page shows beside the list: venues, co-authors and similar people."""
    coauthors = panel("coauthors", MAX_COAUTHORS, author=iri, **filters())
    among = [str(row["coauthor"]) for row in coauthors.rows]
    shared = panel("coauthor-links", author=iri, among=among).rows if len(among) > 1 else []
    is_in_doubt = person.doubts or person.candidates
    return {
        "venues": panel("author-venues", TOP, author=iri, **filters()),
        "coauthors": coauthors,
        "network": charts.network(coauthors.rows, shared),
        "similar": _similar(iri) if is_in_doubt else None,
        "edited": _edited_without_record(iri),
        "schema": None if person.is_ambiguous else schema_org.of_person(person, iri),
    }


def _edited_without_record(iri: str) -> Panel:
    """Gives the volumes that are known only from their papers. The others are in the list."""
    edited = panel("edited-by", PAGE_SIZE, editor=iri)
    entities = view().entities(row["publication"] for row in edited.rows)
    shown = {
        view().iris.of(v.path) for v in entities if isinstance(v, Volume) and _passes_filters(v)
    }
    return replace(edited, rows=[row for row in edited.rows if row["publication"] in shown])


def _passes_filters(volume: Volume) -> bool:
    """Tells whether a volume without a record passes the request's filters.

    Such a volume has only a year, a kind and a venue, so any other filter leaves it out.
    """
    given = {name: str(value) for name, value in filters().items() if value}
    year = volume.container.year or 0
    tests: dict[str, Callable[[str], bool]] = {
        "year": lambda text: year == int(text),
        "since": lambda text: year >= int(text),
        "until": lambda text: 0 < year <= int(text),
        "kind": lambda text: text == Kind.PROCEEDINGS,
        "inVenue": lambda text: view().iris.path(text) == volume.venue,
        "hidePreprints": lambda _: True,
    }
    return all(name in tests and tests[name](text) for name, text in given.items())


def _similar(iri: str) -> Panel:
    """Gives the people who may be this person, the first few with some of their papers."""
    similar = panel("similar-people", TOP, person=iri)
    as_authors(similar, "other")
    for row in similar.rows[:SAMPLED_PEOPLE]:
        row["papers"] = panel("publications-by-author", SAMPLED_PAPERS, author=row["other"]).rows
    return similar
