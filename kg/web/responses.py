"""What every answer gets: errors in the client's form, validators, gzip and security headers."""

import gzip
import logging
import re
import zlib

from flask import Flask, Response, current_app, g, render_template, request
from werkzeug.exceptions import HTTPException
from werkzeug.http import HTTP_STATUS_CODES

from kg.errors import Error, NotFoundError, QueryError
from kg.web.negotiation import HTML, wants_page

POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"
# Advice for the command line, which is no help on a page.
FLAG_ADVICE = re.compile(r", or use --[a-z-]+|; `kg search` may find it")
# Advice that only the owner of a server can follow.
OWNER_ADVICE = re.compile(r"(?:;|, or) (?:raise \[limits\]|add it to \[federation\]).*")
ACCESS = logging.getLogger("kg.access")
MIN_GZIP = 1400  # Less fits one packet anyway.


def install(app: Flask) -> None:
    app.register_error_handler(HTTPException, _http_error_response)
    app.register_error_handler(Error, _our_error_response)
    app.after_request(_finish)


def typed(body: bytes | str, media_type: str) -> Response:
    """Gives a response of this media type, which names UTF-8 if the type is one of text."""
    is_text = media_type.startswith(("text/", "application/x-"))
    return Response(body, content_type=f"{media_type}; charset=utf-8" if is_text else media_type)


def page(template: str, status: int = 200, /, **values: object) -> Response:
    return Response(render_template(template, **values), status)


def _http_error_response(error: HTTPException) -> Response:
    response = _error(error.description or error.name, error.code or 500)
    response.headers.extend((name, text) for name, text in error.get_headers() if name == "Allow")
    return response


def shown(error: Error) -> str:
    """Gives an error's message without the advice that its reader cannot follow."""
    message = FLAG_ADVICE.sub("", str(error)) if wants_page() else str(error)
    return OWNER_ADVICE.sub("", message) if current_app.config.get("KG_IS_PUBLISHED") else message


def _our_error_response(error: Error) -> Response:
    """Answers with one of our errors. One that may name local files is only logged."""
    if isinstance(error, QueryError):
        return _error(shown(error), error.status)
    if isinstance(error, NotFoundError) and "view" in g:
        return _error(str(error), 404)
    current_app.logger.error("%s", error)  # It may name files, which are nobody else's business.
    return _error("the workspace cannot be opened; the server's log says why", 500)


def _error(message: str, status: int) -> Response:
    """Gives an error as a page for a browser, and as plain text for any other client."""
    if wants_page():
        texts = {"message": FLAG_ADVICE.sub("", message), "heading": HTTP_STATUS_CODES.get(status)}
        return page("error.html", status, has_failed=status >= 500, **texts)
    return Response(f"{message}\n", status, mimetype="text/plain")


def _finish(response: Response) -> Response:
    """Logs the request, adds security headers and an ETag, and answers 304 or gzips if it can."""
    # Without the parameters, which may hold a secret or a user's query.
    ACCESS.info(
        "%s %s %r %d", request.remote_addr, request.method, request.path, response.status_code
    )
    _add_policy_headers(response)
    if response.status_code == 503:
        response.headers["Retry-After"] = "1"
    if response.is_streamed or response.direct_passthrough:
        return response
    headers, body = response.headers, response.get_data()
    response.vary.update(["Accept", "Accept-Encoding"])
    if response.status_code == 200 and request.method in ("GET", "HEAD") and "view" in g:
        tag = f"{g.view.generation.number}-{len(body):x}-{zlib.crc32(body):x}"
        headers["ETag"] = f'W/"{tag}"'
        headers.setdefault("Cache-Control", "no-cache")
        if request.if_none_match.contains_weak(tag):
            response.status_code = 304
            return response
    if len(body) >= MIN_GZIP and request.accept_encodings["gzip"]:
        response.set_data(gzip.compress(body, 1, mtime=0))
        headers["Content-Encoding"] = "gzip"
    return response


def _add_policy_headers(response: Response) -> None:
    """Tells browsers what a page may load."""
    headers = response.headers
    headers["X-Content-Type-Options"] = "nosniff"
    if response.mimetype == HTML:
        headers.setdefault("Content-Security-Policy", POLICY)
