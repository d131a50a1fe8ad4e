"""The workbench's pages: sources, doubts, merges, one entity, and the history."""

import secrets
from collections.abc import Callable
from io import BytesIO
from typing import Any, cast

from flask import Blueprint, abort, current_app, redirect, request, url_for
from werkzeug.wrappers import Response

from kg.errors import Error
from kg.export import FORMATS
from kg.jobs.bibliography.writing import Bibliography
from kg.jobs.deciding import decision
from kg.jobs.verify.checking import verify_offline
from kg.kinds import kind_of
from kg.model import Entity, Publication, Venue
from kg.store.decisions import ACTIONS, decision_in, id_of, table_for
from kg.store.outputs import Outputs
from kg.view.decisions import seen_in, why_lapsed
from kg.view.explaining import explain
from kg.view.lookup import identify
from kg.view.renaming import reach
from kg.view.state import View
from kg.view.status import problems_of, status_of
from kg.web.context import page_of, view, workspace
from kg.web.responses import FLAG_ADVICE, page, typed
from kg.web.workbench.editor import Editor
from kg.web.workbench.pairs import Pairs, open_doubts, open_merges

routes = Blueprint("workbench", __name__, url_prefix="/edit")
QUEUED = 50  # The pairs that come with one page, so that the next shows without a request.


def editor() -> Editor:
    return cast(Editor, current_app.extensions["kg.editor"])


def _is_from_script() -> bool:
    """Tells a request of workbench.js from a form that the browser sent itself."""
    return request.headers.get("Sec-Fetch-Mode") == "cors"


@routes.errorhandler(Error)
def refused(error: Error) -> Response:
    """Shows an error as plain text to the workbench's script, and as a page to a browser."""
    if _is_from_script():
        return Response(str(error), 400, mimetype="text/plain")
    return page("error.html", 400, message=str(error), heading="That cannot be done")


@routes.get("/", strict_slashes=False)
def sources() -> Response:
    is_busy, state, status = editor().is_busy, editor().state, status_of(view())
    problems = problems_of(view(), [source.name for source in status.sources])
    values = {"status": status, "problems": page_of(problems), "repeats": editor().repeats}
    return page("workbench/sources.html", reloads=is_busy, state=state, **values)


@routes.get("/remove")
def confirm_removal() -> Response:
    named = (
        source for source in status_of(view()).sources if source.name == request.args.get("source")
    )
    return page(
        "workbench/remove.html", source=next(named, None) or abort(404, "there is no such source")
    )


@routes.post("/sources")
def change_sources() -> Response:
    """Takes a form of the sources page: removes, refreshes or adds sources."""
    if "remove" in request.form:
        editor().remove(view(), request.form["remove"])
    elif "again" in request.form:
        editor().add_again(request.form["again"])
    elif "refresh" in request.form:
        editor().refresh()
    else:
        files = [
            (file.filename, file.stream) for file in request.files.getlist("files") if file.filename
        ]
        editor().add(view(), files, request.form.get("text", ""))
    return redirect(url_for(".sources"), 303)


@routes.route("/verify", methods=["GET", "POST"])
def verify() -> Response:
    if request.method == "GET":
        return page("workbench/verify.html")
    file = request.files.get("file")
    data = file.read() if file else request.form.get("text", "").encode()
    try:
        return page("workbench/verify.html", verdicts=verify_offline(view(), data))
    except Error as error:
        return page("workbench/verify.html", 400, error=str(error))


@routes.get("/review")
def review() -> Response:
    return _pairs_page("Doubts", open_doubts)


@routes.get("/merges")
def merges() -> Response:
    return _pairs_page("Merges", open_merges)


def _pairs_page(heading: str, open_pairs: Callable[[View, str], Pairs]) -> Response:
    """Renders one page of pairs for the user to judge as the same or different."""
    listed = page_of(open_pairs(view(), request.args.get("kind", "")), QUEUED)
    values = {"pairs": [pair() for pair in listed.items], "id_of": id_of, "table_for": table_for}
    return page("workbench/pairs.html", heading=heading, listed=listed, **values)


@routes.post("/answers")
def answer() -> Response:
    """Records the decision that the user chose for a pair."""
    editor().decide(decision_in(request.form.get("decision", "")))
    return _done(url_for(".review"))


@routes.get("/entity")
def entity() -> Response:
    return _entity_page(request.args.get("iri", ""))


def _entity_page(iri: str, error: str = "") -> Response:
    """Renders the page on which an entity is corrected, merged or split, with any error."""
    chosen = identify(view(), iri)
    values: dict[str, Any] = {
        "explanation": explain(view(), chosen),
        "fields": _present_values(chosen),
        "form_id": request.form.get("form") or secrets.token_hex(8),
    }
    values["reach"] = reach(view().index, chosen) if isinstance(chosen, Venue) else ""
    return page("workbench/entity.html", 400 if error else 200, error=error, **values)


def _present_values(entity: Entity) -> dict[str, str]:
    """Gives the current value of each field of the entity that the user can correct."""
    shown = view().as_shown(entity) if isinstance(entity, Publication) else entity
    return kind_of(entity).fixable(shown)


@routes.post("/decisions")
def decide() -> Response:
    """Records the merge, split or correction that a form on an entity's page submits."""
    form, action = request.form, request.form.get("action", "")
    ids = [id for id in form.getlist("id") if id.strip()]
    if action not in ACTIONS or not ids:
        raise Error("that is no decision")
    fields = _changes(identify(view(), ids[0])) if action == "fix" else {}
    try:
        if action == "fix" and not fields:
            raise Error("nothing was changed")
        editor().decide(decision(view(), action, ids, fields))
    except Error as error:
        return _entity_page(ids[0], FLAG_ADVICE.sub("", str(error)))
    if "form" in form:
        editor().saved_by_form.setdefault(form["form"], set()).update(fields)
    return _done(url_for(".history"))


def _changes(entity: Entity) -> dict[str, str]:
    """Gives the fields that differ from the present values, unless the user has left them alone.

    Somebody else may have changed those meanwhile. One that this form has saved before was not
    left alone, though it may be back at what the form first showed.
    """
    form = request.form
    saved_before, changes = editor().saved_by_form.get(form.get("form", ""), set()), {}
    for name, present in _present_values(entity).items():
        typed_words = form.get(name, present).split()
        is_left_alone = typed_words == form.get(f"was-{name}", present).split()
        if typed_words != present.split() and (name in saved_before or not is_left_alone):
            changes[name] = " ".join(typed_words)
    return changes


def _done(next_page: str) -> Response:
    """Confirms a change: with an empty response to the script, or a redirect to a browser."""
    return Response(status=204) if _is_from_script() else redirect(next_page, 303)


@routes.get("/history")
def history() -> Response:
    """Lists the decisions, the newest first, and says why any of them no longer applies."""
    is_busy, listed = editor().is_busy, page_of(list(view().index.decisions().items())[::-1])
    made = [
        (id_of(entry), entry, seen_in(view(), entry), is_lapsed and why_lapsed(view(), entry))
        for entry, is_lapsed in listed.items
    ]
    return page("workbench/history.html", reloads=is_busy, made=made, listed=listed)


@routes.post("/undo")
def undo() -> Response:
    """Takes back a decision, and returns to the queue of pairs it came from, or to the history."""
    editor().undo(request.form.get("decision", ""))
    queue = request.form.get("queue", "")
    is_queue = queue.partition("?")[0] in (url_for(".review"), url_for(".merges"))
    return _done(queue if is_queue else url_for(".history"))


@routes.get("/publications.<extension>")
def download(extension: str) -> Response:
    """Exports all publications in the extension's format, once pending changes are written."""
    name = next(
        (name for name, candidate in FORMATS.items() if candidate.extension == extension), None
    )
    if name is None:
        abort(404)
    editor().wait()
    texts = Bibliography(view()).text(name)
    with Outputs(workspace().folder).noting(body := BytesIO()) as file:
        file.writelines(text.encode() for text in texts)
    response = typed(body.getvalue(), FORMATS[name].media_type)
    response.headers["Content-Disposition"] = f'attachment; filename="publications.{extension}"'
    return response
