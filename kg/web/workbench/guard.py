"""Lets only the person who started the server use the workbench."""

from secrets import compare_digest
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request
from werkzeug.wrappers import Response

from kg.web.links import here

MAX_UPLOAD = 60_000_000


def install(app: Flask, secret: str) -> None:
    """Makes every workbench request need the secret, and every change come from our own pages."""

    def is_secret(text: str) -> bool:
        return compare_digest(text.encode(errors="replace"), secret.encode())

    @app.before_request
    def check() -> Response | None:
        """Trades the token in the address for a cookie, and refuses requests without the cookie."""
        if request.blueprint != "workbench":
            return None
        cookie = f"kg-{urlsplit(request.host_url).port}"  # Browsers share cookies between ports.
        if request.method == "GET" and is_secret(request.args.get("token", "")):
            response = redirect(here(token=None), 303)
            response.set_cookie(cookie, secret, path="/edit", httponly=True, samesite="Lax")
            return response
        if not is_secret(request.cookies.get(cookie, "")):
            abort(403, "open the address that `kg serve --edit` printed")
        if request.method not in ("GET", "HEAD") and request.origin != request.host_url[:-1]:
            abort(403, "a change must come from the workbench's own pages")
        if (request.content_length or 0) > MAX_UPLOAD:
            abort(413, f"an upload may be {MAX_UPLOAD // 10**6} MB; use `kg add` for larger files")
        request.max_content_length = request.max_form_memory_size = MAX_UPLOAD
        return None

    @app.after_request
    def protect(response: Response) -> Response:
        if request.blueprint == "workbench":
            response.headers["X-Frame-Options"] = "DENY"
            response.headers["Cache-Control"] = "no-store"  # Back must not show an earlier state.
        return response
