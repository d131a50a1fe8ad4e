"""The Flask app: `api` for programs, `pages` for people, and here what every request needs."""

import logging

from flask import Flask, Response, send_file
from jinja2 import ChoiceLoader, FileSystemLoader
from werkzeug.middleware.proxy_fix import ProxyFix

from kg.library import Library, Place, Workspace, workspace_of
from kg.web import access, context, links, responses
from kg.web.api import canned, descriptions, dumps, linked_data, openapi, protocol
from kg.web.pages import editor, home, resources, search, sources

API = (canned, descriptions, dumps, linked_data, openapi)
PAGES = (editor, home, resources, search, sources)


def create_app(workspace: Place | Library | None = None) -> Flask:
    """Gives a WSGI app over an existing workspace. It follows what is added while it runs."""
    library = workspace if isinstance(workspace, Library) else Library(workspace, progress=_log)
    opened = workspace_of(library)
    opened.update(may_create=False)
    settings = opened.settings
    has_public_base = not access.is_loopback(access.host_of(settings.base))
    return app_for(opened, is_published=settings.behind_proxy or has_public_base)


def app_for(opened: Workspace, *, is_published: bool) -> Flask:
    """Gives the app. One that is not published answers only this machine's own pages."""
    app = Flask(__name__)
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    own_templates = FileSystemLoader(opened.folder / "templates")
    app.jinja_loader = ChoiceLoader([own_templates, app.jinja_loader or own_templates])

    @app.get("/static/style.css")
    def stylesheet() -> Response:
        own = opened.folder / "static" / "style.css"
        return send_file(own) if own.is_file() else app.send_static_file("style.css")

    context.install(app, opened)
    access.install(app, is_published=is_published)
    responses.install(app)
    links.install(app)
    endpoint = protocol.Endpoint(
        context.run, lambda: opened.settings.limits, descriptions.service, editor.page
    )
    app.register_blueprint(protocol.blueprint(endpoint))
    for module in (*API, *PAGES):
        app.register_blueprint(module.routes)
    if is_published and opened.settings.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    return app


def _log(message: str, done: int, total: int) -> None:
    if total < 0:  # A plain message, not progress.
        logging.getLogger(__name__).warning("%s", message)
