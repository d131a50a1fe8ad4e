"""The page of a proceedings volume that no record describes."""

from flask import Response

from kg.model import Volume
from kg.web.pages.listing import listing_page


def render(volume: Volume, iri: str) -> Response:
    return listing_page("volume.html", volume, iri)
