"""The list of publications on the page of a person, a venue, an institution or a volume."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from flask import Response, abort, g, request

from kg.clean.text import excerpt
from kg.errors import Error, QueryError
from kg.export.references import STYLES
from kg.model import Country, Entity, Institution, Person, Publication, Venue, Volume
from kg.model.works import KIND_NAMES
from kg.sparql.canned.parameters import is_iri
from kg.store.search import Search
from kg.view.binding import as_in_graph
from kg.view.lookup import hit, identify, search
from kg.web.context import PAGE_SIZE, positive_parameter, run, view
from kg.web.pages import charts
from kg.web.pages.panels import Panel, panel, query_text, with_publications
from kg.web.pages.styling import styled_list
from kg.web.responses import page


class Queries(NamedTuple):
    """The canned queries behind the list of publications of one type of entity."""

    publications: str
    parameter: str  # The one that takes the entity.
    per_year: str = ""  # A list without this has no chart and no filters.

    def values(self, iri: str) -> dict[str, object]:
        return {self.parameter: iri, **(filters() if self.per_year else {})}


QUERIES: dict[type, Queries] = {
    Person: Queries("publications-by-author", "author", "author-per-year"),
    Venue: Queries("publications-by-venue", "venue", "venue-per-year"),
    Institution: Queries("publications-by-institution", "institution", "institution-per-year"),
    Country: Queries("publications-by-country", "country", "country-per-year"),
    Volume: Queries("publications-in-volume", "volume"),
}
FILTERS = (
    "year",
    "since",
    "until",
    "kind",
    "keyword",
    "hidePreprints",
    "withAuthor",
    "withCountry",
)
Panels = Callable[[], dict[str, object]]
MAX_CHOICES = 20


def listing_page(template: str, entity: Entity, iri: str, own_panels: Panels = dict) -> Response:
    """Renders the list with the page's own panels; or, for `?embed`, the list alone."""
    queries = QUERIES[type(entity)]
    values, style = queries.values(iri), request.args.get("style", "")
    styled = styled_list(publications_of(entity, iri), style, entity) if style in STYLES else []
    if "embed" in request.args:
        publications = with_publications(panel(queries.publications, **values))
        if publications.error:  # On somebody else's site, it must not pass for an empty list.
            abort(504, publications.error)
        return page("embedded.html", publications=publications, references=styled)
    number = positive_parameter("page", 1)
    shown: dict[str, object] = {"entity": entity, "iri": iri, "number": number, "kinds": KIND_NAMES}
    shown["references"] = styled[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]
    if queries.per_year:
        years = panel(queries.per_year, **values)
        shown |= {"years": years, "bars": charts.bars(years.columns, years.rows), **_narrowing()}
        values["since"] = _oldest_year_needed(years, number * PAGE_SIZE) or values["since"]
    publications = with_publications(panel(queries.publications, PAGE_SIZE, number, **values))
    return page(template, publications=publications, styles=STYLES, **shown, **own_panels())


def size_of(volume_iri: str) -> int:
    """Gives the number of publications in a volume."""
    (row,) = run(f"SELECT (COUNT(*) AS ?n) {{ ?paper dblp:publishedAsPartOf <{volume_iri}> }}")
    return int(row["n"])


def publications_of(entity: Entity, iri: str) -> list[Publication]:
    """Gives all the publications on an entity's page that pass the request's filters."""
    queries = QUERIES[type(entity)]
    return view().publications_in(query_text(queries.publications, **queries.values(iri)))


def filters() -> dict[str, object]:
    """Gives the request's filters as parameters, which every panel of a list's page takes."""
    if "filters" not in g:
        typed = {name: request.args.get(name, "").strip() for name in FILTERS}
        typed["inVenue"] = venue_typed(request.args.get("venue", "").strip())
        query = view().catalogue.shipped(QUERIES[Person].publications)
        parsed = as_in_graph(view(), query, {name: [text] for name, text in typed.items()})
        g.filters = {name: next(iter(values), "") for name, values in parsed.items()}
    return dict(g.filters)


def venue_typed(text: str) -> str:
    """Gives the IRI of the venue with that name or a part of it. Of several, the user chooses."""
    if not text or is_iri(text):
        return text
    with suppress(Error):
        return view().iris.of(identify(view(), text, "venues").path)
    venues = search(view(), Search(text, "venue"), MAX_CHOICES).entities
    if not (hits := [hit(view(), venue) for venue in venues]):
        raise QueryError(f"no venue has {excerpt(text)} in its name; try fewer words")
    if len(hits) > 1:
        abort(page("choices.html", 300, heading="Which venue?", hits=hits, parameter="venue"))
    return hits[0].iri


def _narrowing() -> dict[str, object]:
    """Gives what the form shows of the filters: the entities among them by their names."""
    given = filters()
    iris = {
        "venue": given["inVenue"],
        **{name: given[name] for name in ("withAuthor", "withCountry")},
    }
    narrowed = {
        name: hit(view(), entity)
        for name, iri in iris.items()
        for entity in view().entities([str(iri)])
    }
    return {"narrowed": narrowed, "is_narrowed": any(given.values()), "kind": given["kind"]}


def _oldest_year_needed(years: Panel, rows: int) -> object:
    """Gives the latest year since which there are more than `rows` publications, or None.

    The list's query can then leave out older ones, which are slow to sort.
    """
    for row in reversed(years.rows):
        rows -= row["publications"]
        if rows < 0:
            return row["year"]
    return None
