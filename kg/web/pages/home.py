"""The home page. A program that asks for it gets the VoID description."""

from flask import Blueprint, Response

from kg.web.api import descriptions
from kg.web.context import view
from kg.web.negotiation import DOCUMENTS, choose
from kg.web.pages import charts
from kg.web.pages.panels import panel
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
    years = panel("output-per-year")
    return page(
        "home.html",
        totals=panel("totals"),
        years=years,
        bars=charts.bars(years.columns, years.rows),
        venues=panel("top-venues", TOP),
        authors=panel("top-authors", TOP),
        examples=[view().catalogue.shipped(name) for name in EXAMPLES],
        licence=view().settings.licence,
    )
