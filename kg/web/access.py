"""Who may read the server's answers: any site if it is published, else only this machine's."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from kg.errors import Error
from kg.settings import Settings
from kg.web.context import workspace

EXPOSED = "Query-Hint, Link, ETag, Retry-After, Warning"
PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST",
    "Access-Control-Allow-Headers": "*, Authorization",
    "Access-Control-Max-Age": "86400",
}


def is_loopback(host: str) -> bool:
    """Tells whether a name or an address can only mean this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return f".{host}".endswith(".localhost")


def host_of(url: str) -> str:
    with suppress(ValueError):
        return (urlsplit(url).hostname or "").rstrip(".")
    return ""


def has_public_address(settings: Settings) -> bool:
    """Tells whether the settings show that others reach the server: a proxy or a public IRI."""
    return settings.behind_proxy or not is_loopback(host_of(settings.base))


def install(app: Flask, *, is_published: bool) -> None:
    """Adds the CORS headers, and makes a private server refuse other hosts and sites."""
    app.config["KG_IS_PUBLISHED"] = is_published
    if not is_published:
        app.before_request(_refuse_strangers)

    @app.after_request
    def allow_origin(response: Response) -> Response:
        headers, origin = response.headers, "*" if is_published else request.origin
        if not is_published:
            response.vary.add("Origin")
        if request.blueprint != "workbench" and origin and (is_published or _is_allowed(origin)):
            headers["Access-Control-Allow-Origin"] = origin
            headers["Access-Control-Expose-Headers"] = EXPOSED
            if request.method == "OPTIONS":
                headers.extend(PREFLIGHT)
        return response


def _refuse_strangers() -> None:
    """Answers 403 if a request to a private server names another host or is from another site."""
    # A foreign page can point its own name at 127.0.0.1, and then needs no permission to read.
    host = host_of(request.host_url)
    if not (is_loopback(host) or (host and host in map(host_of, _settings().origins))):
        advice = "ask at localhost, or set behind_proxy in kg.toml to publish it"
        abort(403, f"this server is private, and does not answer to the name '{host}'; {advice}")
    # An image or a script has no Origin and cannot be read, but a page could time it.
    site, mode = (request.headers.get(f"Sec-Fetch-{name}") for name in ("Site", "Mode"))
    is_hidden = site == "cross-site" and mode == "no-cors"
    origin = request.origin or ((request.referrer or "null") if is_hidden else "")
    if origin and not _is_allowed(origin):
        advice = "to let that site query it, add the site to origins in kg.toml"
        abort(403, f"this server is private, and does not answer other sites' pages; {advice}")


def _is_allowed(origin: str) -> bool:
    """Tells whether a page of this origin may read a private server: it is local or listed."""
    listed, site = _settings().origins, "/".join(origin.lower().split("/")[:3])
    is_listed = "*" in listed or site in (entry.lower().rstrip("/") for entry in listed)
    return is_listed or is_loopback(host_of(origin))


def _settings() -> Settings:
    """Gives the settings, or the defaults, which allow least, while `kg.toml` is broken."""
    with suppress(Error):
        return workspace().settings
    return Settings()
