"""What the pages of a person, a venue, an institution and a volume share: the list of their publications."""

from collections.abc import Callable

from flask import Response, abort, request

from kg.model import Entity, Institution, Person, Publication, Venue, Volume
from kg.web.context import PAGE_SIZE, positive_parameter, view
from kg.web.pages import charts
from kg.web.pages.panels import Panel, panel, query_text, with_publications
from kg.web.responses import page

# For each type: the query for its publications, that query's parameter, and the query by year.
QUERIES: dict[type, tuple[str, str, str]] = {
    Person: ("publications-by-author", "author", "author-per-year"),
    Venue: ("publications-by-venue", "venue", "venue-per-year"),
    Institution: ("publications-by-institution", "institution", "institution-per-year"),
    Volume: ("publications-in-volume", "volume", ""),
}
Panels = Callable[[], dict[str, object]]


def listing_page(template: str, entity: Entity, iri: str, own_panels: Panels = dict) -> Response:
    """Renders the list with the page's own panels; or, for `?embed`, the list alone."""
    (name, parameter, by_year), values = QUERIES[type(entity)], _values(entity, iri)
    if "embed" in request.args:
        publications = with_publications(panel(name, **values))
        if publications.error:  # On somebody else's site, it must not pass for an empty list.
            abort(504, publications.error)
        return page("embedded.html", publications=publications)
    number = positive_parameter("page", 1)
    shown: dict[str, object] = {"entity": entity, "iri": iri, "number": number}
    if by_year:
        years = panel(by_year, **{parameter: iri})
        shown |= {"years": years, "bars": charts.bars(years.columns, years.rows)}
        if not (values["year"] or values["hidePreprints"]):
            values["since"] = _oldest_year_needed(years, number * PAGE_SIZE)
    publications = with_publications(panel(name, PAGE_SIZE, number, **values))
    return page(template, publications=publications, **shown, **own_panels())


def publications_of(entity: Entity, iri: str) -> list[Publication]:
    return view().publications_in(query_text(QUERIES[type(entity)][0], **_values(entity, iri)))


def _values(entity: Entity, iri: str) -> dict[str, object]:
    """Gives the parameters of the list's query, narrowed as the request says."""
    _, parameter, by_year = QUERIES[type(entity)]
    filters = ("year", "hidePreprints") if by_year else ()
    return {parameter: iri, **{name: request.args.get(name) for name in filters}}


def _oldest_year_needed(years: Panel, rows: int) -> object:
    """Gives the year back to which the list has more than `rows`. Sorting older ones is slow."""
    for row in reversed(years.rows):
        if (rows := rows - row["publications"]) < 0:
            return row["year"]
    return None
