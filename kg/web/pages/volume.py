"""The page of a volume that no record describes. One with a record is a publication."""

from flask import Response

from kg.model import Volume
from kg.web.pages.listing import listing_page, publications_of, size_of


def render(volume: Volume, iri: str) -> Response:
    def panels() -> dict[str, object]:
        venue = volume.venue or next((p.venue for p in publications_of(volume, iri) if p.venue), "")
        return {"venue": venue, "total": size_of(iri)}

    return listing_page("volume.html", volume, iri, panels)
