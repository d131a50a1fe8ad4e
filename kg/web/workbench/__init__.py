"""The workbench, under `/edit`. Without `install`, the app has no route that writes."""

from flask import Flask

from kg.web.workbench import guard, pages
from kg.web.workbench.editor import Editor


def install(app: Flask, secret: str) -> None:
    editor = app.extensions["kg.editor"] = Editor(app.extensions["kg"])
    app.jinja_env.globals |= {"is_editing": True, "under_way": editor.under_way}
    guard.install(app, secret)
    app.register_blueprint(pages.routes)
