"""The page of an institution."""

from flask import Response

from kg.kinds.countries import path_of
from kg.model import Institution
from kg.view.lookup import hit
from kg.web.context import view
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, panel


def render(institution: Institution, iri: str) -> Response:
    def panels() -> dict[str, object]:
        people = panel("institution-people", TOP, institution=iri, **filters())
        country = view().index.entity(path_of(institution.country))
        return {"people": people, "country": hit(view(), institution).detail, "place": country}

    return listing_page("institution.html", institution, iri, panels)
