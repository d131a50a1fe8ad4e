"""The workbench's pages: sources, doubts, merges, one entity, and the history."""

from io import BytesIO
from itertools import islice
from typing import cast

from flask import Blueprint, abort, current_app, redirect, request, url_for
from werkzeug.wrappers import Response

from kg.errors import Error
from kg.export import FORMATS
from kg.jobs.exporting import bibliography
from kg.store.outputs import Outputs
from kg.view.explaining import explain
from kg.view.lookup import identify
from kg.view.status import status_of
from kg.web.context import view, workspace
from kg.web.responses import page, typed
from kg.web.workbench.editor import Editor

routes = Blueprint("workbench", __name__, url_prefix="/edit")
QUEUED = 50  # The pairs that come with one page, so that the next shows without a request.
MAX_PROBLEMS = 200


def editor() -> Editor:
    return cast(Editor, current_app.extensions["kg.editor"])


def _is_from_script() -> bool:
    """Tells a request of workbench.js from a form that the browser sent itself."""
    return request.headers.get("Sec-Fetch-Mode") == "cors"


@routes.errorhandler(Error)
def refused(error: Error) -> Response:
    if _is_from_script():
        return Response(str(error), 400, mimetype="text/plain")
    return page("error.html", 400, message=str(error), heading="That cannot be done")


@routes.get("/", strict_slashes=False)
def sources() -> Response:
    is_busy, state, status = editor().is_busy, editor().state, status_of(view())
    problems = view().index.problems(source.name for source in status.sources)
    values = {"status": status, "problems": problems[:MAX_PROBLEMS], "problem_count": len(problems)}
    return page("workbench/sources.html", is_busy=is_busy, state=state, **values)


@routes.get("/remove")
def confirm_removal() -> Response:
    named = (each for each in status_of(view()).sources if each.name == request.args.get("source"))
    return page(
        "workbench/remove.html", source=next(named, None) or abort(404, "there is no such source")
    )


@routes.post("/sources")
def change_sources() -> Response:
    if "remove" in request.form:
        editor().remove(view(), request.form["remove"])
    elif "refresh" in request.form:
        editor().refresh()
    else:
        files = [
            (each.filename, each.stream) for each in request.files.getlist("files") if each.filename
        ]
        editor().add(files, request.form.get("text", ""))
    return redirect(url_for(".sources"), 303)


@routes.get("/review")
def review() -> Response:
    doubts = editor().open_doubts(view(), request.args.get("kind", ""))
    rest = doubts[request.args.get("skip", 0, int) :]
    pairs = []
    for doubt in rest[:QUEUED]:
        sides = view().entities([doubt.left.iri]) + view().entities([doubt.right.iri])
        pairs.append((doubt.why, *(explain(view(), each) for each in sides)))
    return page("workbench/review.html", pairs=pairs, total=len(rest))


@routes.get("/merges")
def merges() -> Response:
    skip = max(request.args.get("skip", 0, int), 0)
    return page(
        "workbench/merges.html",
        merges=list(islice(editor().weakest_merges(view()), skip, skip + QUEUED)),
    )


@routes.get("/entity")
def entity() -> Response:
    chosen = identify(view(), request.args.get("iri", ""))
    return page(
        "workbench/entity.html",
        explanation=explain(view(), chosen),
        fields=editor().fixable(chosen),
    )


@routes.post("/decisions")
def decide() -> Response:
    form = request.form
    ids, fields = [each for each in form.getlist("id") if each.strip()], {}
    if form.get("action") == "fix" and ids:
        current = editor().fixable(identify(view(), ids[0]))
        fields = {name: form[name] for name, old in current.items() if form.get(name, old) != old}
    editor().decide(view(), form.get("action", ""), ids, fields)
    return Response(status=204) if _is_from_script() else redirect(url_for(".history"), 303)


@routes.get("/history")
def history() -> Response:
    view()  # The site's title needs an open generation.
    return page(
        "workbench/history.html",
        is_busy=editor().is_busy,
        state=editor().state,
        made=editor().history(),
    )


@routes.post("/undo")
def undo() -> Response:
    editor().undo(request.form.get("decision", ""))
    return redirect(url_for(".history"), 303)


@routes.get("/publications.<extension>")
def download(extension: str) -> Response:
    name = next((name for name, each in FORMATS.items() if each.extension == extension), None)
    if name is None:
        abort(404)
    texts = bibliography(map(view().as_cited, view().index.publications()), name, with_extras=True)
    with Outputs(workspace().folder).noting(body := BytesIO()) as file:
        file.writelines(text.encode() for text in texts)
    response = typed(body.getvalue(), FORMATS[name].media_type)
    response.headers["Content-Disposition"] = f'attachment; filename="publications.{extension}"'
    return response
