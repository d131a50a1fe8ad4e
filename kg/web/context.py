"""What one request works with: its parameters, and one generation from start to end."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Generic, NamedTuple, TypeVar, cast

from flask import Flask, Response, abort, current_app, g, request

from kg.sparql.messages import Dataset
from kg.sparql.results import Result
from kg.sparql.workers.pool import Caller
from kg.view.own_data import own_statements
from kg.view.state import BEHIND, View
from kg.view.workspace import Workspace

PAGE_SIZE = 100
T = TypeVar("T")


class Listed(NamedTuple, Generic[T]):
    """The part of a long list that one page shows."""

    items: Sequence[T]
    total: int
    skipped: int


def install(app: Flask, opened: Workspace) -> None:
    app.extensions["kg"] = opened
    app.jinja_env.globals["needs_push"] = _needs_push
    app.jinja_env.globals["own_statements"] = lambda iri: own_statements(view(), iri)
    app.after_request(_warn_if_behind)
    app.teardown_request(_release)


def _release(error: BaseException | None) -> None:
    if lease := g.pop("lease", None):
        lease.close()


def workspace() -> Workspace:
    return cast(Workspace, current_app.extensions["kg"])


def view() -> View:
    """Gives the generation that this request reads, which stays open until the request ends."""
    if "view" not in g:
        g.lease = ExitStack()
        g.view = g.lease.enter_context(workspace().reading())
    return cast(View, g.view)


def run(
    text: str,
    formats: Sequence[str] = ("json",),
    dataset: Dataset | None = None,
    explain: bool = False,
) -> Result:
    is_fresh = "no-cache" in request.headers.get("Cache-Control", "")
    is_page = request.blueprint not in ("protocol", "canned")
    has_left = request.environ.get("waitress.client_disconnected", lambda: False)
    return view().run(text, formats, dataset, is_fresh, Caller(is_page, has_left), explain)


def _needs_push() -> bool:
    return "view" in g and view().is_store_behind


def _warn_if_behind(response: Response) -> Response:
    """Tells programs what a page's notice tells people."""
    if response.status_code == 200 and _needs_push():
        response.headers["Warning"] = f'110 - "{BEHIND}"'
    return response


def positive_parameter(name: str, default: int) -> int:
    value = request.args.get(name) or str(default)
    if not (value.isascii() and value.isdecimal() and len(value) < 10 and int(value) > 0):
        abort(400, f"the parameter '{name}' must be a whole number from 1 to 999999999")
    return int(value)


def page_of(items: Sequence[T], size: int = PAGE_SIZE) -> Listed[T]:
    skip = max(request.args.get("skip", 0, int), 0)
    return Listed(items[skip : skip + size], len(items), skip)
