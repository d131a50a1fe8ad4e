"""The workbench, under `/edit`. Without `install`, the app has no route that writes."""

from flask import Flask

from kg.library import Editor, Library
from kg.web.workbench import guard, pages


def install(app: Flask, library: Library, secret: str) -> None:
    app.extensions["kg.editor"] = Editor(library)
    app.jinja_env.globals["is_editing"] = True
    guard.install(app, secret)
    app.register_blueprint(pages.routes)
