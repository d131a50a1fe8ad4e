"""The page of a venue. A panel is a file in queries/, an entry here, and a place in venue.html."""

from flask import Response

from kg.model import Venue
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, panel


def render(venue: Venue, iri: str) -> Response:
    def panels() -> dict[str, object]:
        return {"authors": panel("venue-top-authors", TOP, venue=iri, **filters())}

    return listing_page("venue.html", venue, iri, panels)
