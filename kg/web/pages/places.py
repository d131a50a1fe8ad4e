"""The pages that list the publications of a venue, a volume, an institution or a country.

A panel is a file in queries/, an entry here, and a place in the page's template.
"""

from urllib.parse import urlencode

from flask import Response, request

from kg.kinds.countries import path_of
from kg.model import Country, Institution, Venue, Volume
from kg.view.lookup import hit
from kg.web.context import view
from kg.web.links import href
from kg.web.pages.listing import filters, listing_page, publications_of, size_of
from kg.web.pages.panels import TOP, panel


def venue_page(venue: Venue, iri: str) -> Response:
    def panels() -> dict[str, object]:
        return {"authors": panel("venue-top-authors", TOP, venue=iri, **filters())}

    return listing_page("venue.html", venue, iri, panels)


def volume_page(volume: Volume, iri: str) -> Response:
    """Renders a volume that no record describes. One with a record is a publication."""

    def panels() -> dict[str, object]:
        venue = volume.venue or next((p.venue for p in publications_of(volume, iri) if p.venue), "")
        return {"venue": venue, "total": size_of(iri)}

    return listing_page("volume.html", volume, iri, panels)


def institution_page(institution: Institution, iri: str) -> Response:
    def panels() -> dict[str, object]:
        people = panel("institution-people", TOP, institution=iri, **filters())
        country = view().index.entity(path_of(institution.country))
        return {"people": people, "country": hit(view(), institution).detail, "place": country}

    return listing_page("institution.html", institution, iri, panels)


def country_page(country: Country, iri: str) -> Response:
    def panels() -> dict[str, object]:
        institutions = panel("country-institutions", TOP, country=iri, **filters())
        narrowing = urlencode([pair for pair in request.args.items() if pair[0] != "page"])
        for row in institutions.rows:
            row["list"] = f"{href(row['institution'])}?{narrowing}".rstrip("?")
        partners = panel("country-partners", TOP, country=iri, **filters())
        return {"institutions": institutions, "partners": partners}

    return listing_page("country.html", country, iri, panels)
