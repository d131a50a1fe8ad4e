"""Puts the Flask app together."""

from flask import Flask, Response, send_file
from jinja2 import ChoiceLoader, FileSystemLoader
from werkzeug.middleware.proxy_fix import ProxyFix

from kg.view.hints import hint_for
from kg.view.workspace import Workspace
from kg.web import access, context, links, responses
from kg.web.api import canned, crawlers, descriptions, dumps, linked_data, openapi, protocol
from kg.web.pages import editor, home, resources, search, sources

API = (canned, crawlers, descriptions, dumps, linked_data, openapi)
PAGES = (editor, home, resources, search, sources)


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
        context.run,
        lambda: opened.settings.limits,
        descriptions.service,
        editor.page,
        editor.answer,
        lambda text, result: hint_for(context.view(), text, result),
    )
    app.register_blueprint(protocol.blueprint(endpoint))
    for module in (*API, *PAGES):
        app.register_blueprint(module.routes)
    if is_published and opened.settings.behind_proxy:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    return app
