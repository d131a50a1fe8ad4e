"""Where an IRI leads on this server. Links are paths, so that pages work on any host or port."""

import re
from urllib.parse import quote, urlencode

from flask import Flask, current_app, g, request

from kg.clean.text import without_quotations
from kg.errors import Error
from kg.iris import AREAS, dblp_iri
from kg.model import Venue
from kg.view.members import members_of
from kg.vocabulary import PREFIXES, shorten
from kg.web.context import view
from kg.web.showing import GLOBALS


def install(app: Flask) -> None:
    helpers = (
        href,
        page_of,
        here,
        source_page,
        dblp_iri,
        shorten,
        site_title,
        member_paths,
        venue_label,
    )
    app.jinja_env.globals.update({helper.__name__: helper for helper in helpers}, **GLOBALS)
    # The server hands out none of the user's files, and its pages load no other site's pictures.
    app.jinja_env.globals.update(file_of=lambda *_: "", picture_of=lambda *_: "")
    app.jinja_env.filters.update(
        number="{:,}".format, public=without_quotations, readable=_readable
    )


def _readable(name: str) -> str:
    """Gives a name in camelCase as words."""
    return re.sub("(?=[A-Z])", " ", name).capitalize()


def _root() -> str:
    """Gives the start of every link, with the host if the page is embedded in another site."""
    return request.root_url if "embed" in request.args else f"{request.script_root}/"


def page_of(path: str, extension: str = "html") -> str:
    return f"{_root()}{path}.{extension}"


def source_page(name: str) -> str:
    return href(view().iris.of_source(name))


def href(iri: str) -> str:
    """Gives the address to which an IRI links, or "" if it must not become a link."""
    path = view().iris.path(iri)
    if path is None and not iri.startswith(PREFIXES["kg"]):
        return iri if iri.startswith(("http://", "https://")) else ""
    if path and "#" not in path:
        if path.startswith((*AREAS, "org/", "countries/")):
            return page_of(path)
        if path.startswith("sources/"):
            return _root() + path
    return f"{_root()}resource?{urlencode({'iri': iri})}"


def here(path: str | None = None, /, **changes: object) -> str:
    """Gives this request's address with changed parameters; None takes one away."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in changes]
    changed = [(name, value) for name, value in changes.items() if value is not None]
    query = urlencode(kept + changed)
    path = path or quote(request.script_root + request.path, "/!$&'()*+,;=:@")
    return f"{path}?{query}" if query else path


def member_paths() -> list[str]:
    """Gives the members' paths. Looking up their names is slow, so the last answer is kept."""
    opened, app_state = view(), current_app.extensions
    state = opened.stamp.build, opened.settings.members
    if (last := app_state.get("kg.members", (None, [])))[0] != state:
        try:
            paths = [member.path for member in members_of(opened)]
        except Error as error:
            current_app.logger.warning("%s", error)
            paths = []
        app_state["kg.members"] = last = state, paths
    return list(last[1])


def venue_label(path: str) -> str:
    """Gives the label of the venue at a path, or "". It is looked up once in each request."""
    labels = g.setdefault("venue_labels", {})
    if path not in labels:
        venue = view().index.entity(path) if path else None
        labels[path] = venue.label if isinstance(venue, Venue) else ""
    return str(labels[path])


def site_title() -> str:
    """Gives the site's title, or the default if the workspace could not be opened."""
    return str(g.view.settings.title) if "view" in g else "bibkg"
