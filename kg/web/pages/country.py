"""The page of a country."""

from urllib.parse import urlencode

from flask import Response, request

from kg.model import Country
from kg.web.links import href
from kg.web.pages.listing import filters, listing_page
from kg.web.pages.panels import TOP, panel


def render(country: Country, iri: str) -> Response:
    def panels() -> dict[str, object]:
        institutions = panel("country-institutions", TOP, country=iri, **filters())
        narrowing = urlencode([pair for pair in request.args.items() if pair[0] != "page"])
        for row in institutions.rows:
            row["list"] = f"{href(row['institution'])}?{narrowing}".rstrip("?")
        partners = panel("country-partners", TOP, country=iri, **filters())
        return {"institutions": institutions, "partners": partners}

    return listing_page("country.html", country, iri, panels)
