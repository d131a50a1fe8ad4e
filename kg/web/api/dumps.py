"""The whole graph as one download, made while it is sent."""

import threading
import zlib
from collections.abc import Iterator

from flask import Blueprint, Response, abort, request
from werkzeug.http import is_resource_modified

from kg.jobs.exporting import dump
from kg.view.workspace import Workspace
from kg.web.context import view, workspace

routes = Blueprint("dumps", __name__)
MAX_AT_ONCE = 2  # Each takes a core for as long as it runs.
_slots = threading.BoundedSemaphore(MAX_AT_ONCE)


@routes.get("/dump.<any(nt, nq):syntax>.gz")
def download(syntax: str) -> Response:
    """Streams the gzipped graph, unless the client has this version or too many dumps run."""
    tag, modified = view().stamp.version, view().modified
    if not is_resource_modified(request.environ, tag, last_modified=modified):
        return Response(status=304)
    if not _slots.acquire(blocking=False):
        abort(503, f"{MAX_AT_ONCE} dumps are being sent already; try again")
    response = Response(_gzipped(workspace(), syntax == "nq"), mimetype="application/gzip")
    response.set_etag(tag, weak=True)
    response.last_modified = modified
    response.call_on_close(_slots.release)
    return response


def _gzipped(opened: Workspace, with_sources: bool) -> Iterator[bytes]:
    """Yields the dump. A failure leaves out gzip's trailer, so no client takes a part for all."""
    packer = zlib.compressobj(1, wbits=31)  # The fastest level, in gzip's container.
    with opened.reading() as view:
        for chunk in dump(view, with_sources=with_sources, progress=lambda *_: None):
            yield packer.compress(chunk)
    yield packer.flush()
