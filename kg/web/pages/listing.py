"""The list of publications on the page of a person, a venue, an institution or a volume."""

from collections.abc import Callable
from typing import NamedTuple

from flask import Response, abort, request

from kg.export.references import STYLES, references
from kg.model import Entity, Institution, Person, Publication, Venue, Volume
from kg.model.works import KIND_NAMES
from kg.view.binding import as_in_graph
from kg.web.context import PAGE_SIZE, positive_parameter, view
from kg.web.pages import charts
from kg.web.pages.panels import Panel, panel, query_text, with_publications
from kg.web.responses import page


class Queries(NamedTuple):
    publications: str
    parameter: str  # The one that takes the entity.
    per_year: str = ""  # A list without this has no chart and no filters.

    def values(self, iri: str) -> dict[str, object]:
        return {self.parameter: iri, **(filters() if self.per_year else {})}


QUERIES: dict[type, Queries] = {
    Person: Queries("publications-by-author", "author", "author-per-year"),
    Venue: Queries("publications-by-venue", "venue", "venue-per-year"),
    Institution: Queries("publications-by-institution", "institution", "institution-per-year"),
    Volume: Queries("publications-in-volume", "volume"),
}
FILTERS = ("year", "since", "until", "kind", "keyword", "hidePreprints")
Panels = Callable[[], dict[str, object]]


def listing_page(template: str, entity: Entity, iri: str, own_panels: Panels = dict) -> Response:
    """Renders the list with the page's own panels; or, for `?embed`, the list alone."""
    queries = QUERIES[type(entity)]
    values = queries.values(iri)
    if "embed" in request.args:
        publications = with_publications(panel(queries.publications, **values))
        if publications.error:  # On somebody else's site, it must not pass for an empty list.
            abort(504, publications.error)
        return page("embedded.html", publications=publications)
    number = positive_parameter("page", 1)
    shown: dict[str, object] = {"entity": entity, "iri": iri, "number": number, "kinds": KIND_NAMES}
    if queries.per_year:
        years = panel(queries.per_year, **values)
        shown |= {"years": years, "bars": charts.bars(years.columns, years.rows)}
        values["since"] = _oldest_year_needed(years, number * PAGE_SIZE) or values["since"]
    publications = with_publications(panel(queries.publications, PAGE_SIZE, number, **values))
    if (style := request.args.get("style", "")) in STYLES:
        listed = [row["entity"] for row in publications.rows if row["entity"]]
        shown["references"] = [each.text("text") for each in references(listed, style)]
    return page(template, publications=publications, styles=STYLES, **shown, **own_panels())


def publications_of(entity: Entity, iri: str) -> list[Publication]:
    queries = QUERIES[type(entity)]
    return view().publications_in(query_text(queries.publications, **queries.values(iri)))


def filters() -> dict[str, object]:
    """Gives the request's filters as parameters, which every panel of a list's page takes."""
    typed = {name: request.args.get(name, "").strip() for name in FILTERS}
    values = {**typed, "inVenue": request.args.get("venue", "").strip()}
    query = view().catalogue.shipped(QUERIES[Person].publications)
    parsed = as_in_graph(view(), query, {name: [text] for name, text in values.items()})
    return {name: next(iter(its), "") for name, its in parsed.items()}


def _oldest_year_needed(years: Panel, rows: int) -> object:
    """Gives the year back to which the list has more than `rows`. Sorting older ones is slow."""
    for row in reversed(years.rows):
        rows -= row["publications"]
        if rows < 0:
            return row["year"]
    return None
