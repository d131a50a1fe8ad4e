"""Leads crawlers to the entities' pages, and away from queries and filters."""

from collections.abc import Iterable
from math import ceil

from flask import Blueprint, Response, abort, request, url_for
from markupsafe import escape

from kg.web.context import positive_parameter, view
from kg.web.responses import typed

routes = Blueprint("crawlers", __name__)
PER_SITEMAP = 50_000  # The protocol's limit.
LISTED = ("publication", "person", "venue", "institution", "country")
CLOSED = ("*?", "sparql", "queries/", "search", "resource", "report", "dump.", "edit")


@routes.get("/robots.txt")
def robots() -> Response:
    root, sitemap = f"{request.script_root}/", url_for(".sitemap", _external=True)
    rules = [f"Allow: {root}sitemap.xml", *(f"Disallow: {root}{path}" for path in CLOSED)]
    return typed("\n".join(["User-agent: *", *rules, f"Sitemap: {sitemap}\n"]), "text/plain")


@routes.get("/sitemap.xml")
def sitemap() -> Response:
    """Lists the entities' pages, or gives an index of sitemaps if they are too many for one."""
    totals = view().index.totals()
    pages = ceil(sum(totals.get(noun, 0) for noun in LISTED) / PER_SITEMAP)
    if pages > 1 and "page" not in request.args:
        parts = (url_for(".sitemap", page=n + 1, _external=True) for n in range(pages))
        return _listing("sitemapindex", "sitemap", list(parts))
    if (number := positive_parameter("page", 1)) > max(pages, 1):
        abort(404)
    paths = view().index.paths_of(LISTED, (number - 1) * PER_SITEMAP, PER_SITEMAP)
    return _listing("urlset", "url", [f"{request.url_root}{path}.html" for path in paths])


def _listing(root: str, item: str, addresses: list[str]) -> Response:
    return typed(sitemap_xml(root, item, addresses), "application/xml")


def sitemap_xml(root: str, item: str, addresses: Iterable[str]) -> str:
    items = "".join(f"<{item}><loc>{escape(address)}</loc></{item}>\n" for address in addresses)
    namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
    return f'<{root} xmlns="{namespace}">\n{items}</{root}>\n'
