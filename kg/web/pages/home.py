"""The home page. A program that asks for it gets the VoID description."""

from flask import Blueprint, Response

from kg.web.api import descriptions
from kg.web.context import PAGE_SIZE, view
from kg.web.links import member_paths
from kg.web.negotiation import DOCUMENTS, choose
from kg.web.pages import charts
from kg.web.pages.panels import as_authors, panel, with_publications
from kg.web.responses import page

routes = Blueprint("home", __name__)
TOP = 10
EXAMPLES = (
    "conflict-of-interest",
    "venue-newcomers",
    "publications-without-doi",
    "source-disagreements",
)


@routes.get("/")
def home() -> Response:
    if choose(DOCUMENTS) != "html":
        return descriptions.void()
    years, authors = panel("output-per-year"), panel("top-authors", TOP)
    as_authors(authors, "author")
    return page(
        "home.html",
        totals=panel("totals"),
        years=years,
        bars=charts.bars(years.columns, years.rows),
        venues=panel("top-venues", TOP),
        authors=authors,
        selected=with_publications(panel("selected-publications", PAGE_SIZE)),
        members=view().index.entities(member_paths()),
        examples=[view().catalogue.shipped(name) for name in EXAMPLES],
        licence=view().settings.licence,
    )
