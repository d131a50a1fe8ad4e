"""Paces and retries the requests to one service."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlencode, urlsplit

from kg.errors import Error
from kg.settings import Settings

TIMEOUT_SECONDS = 300
ARXIV_INTERVAL = 3  # Seconds. It holds for all of arXiv's interfaces together.
MAX_BACKOFF = 600  # Seconds.
MAX_URL = 500  # Characters. A longer request is sent as a form, if the service takes one.
FORM = "application/x-www-form-urlencoded"
_next_turn: dict[str, float] = {}


def wait_for_turn(service: str, interval: float) -> None:
    """Sleeps until a service may be asked again, and puts its next turn `interval` later."""
    time.sleep(max(0, _next_turn.get(service, 0) - time.monotonic()))
    _next_turn[service] = time.monotonic() + interval


@dataclass(frozen=True)
class Endpoint:
    """What a client must know of a service: its pace, its API key and its use of HTTP."""

    name: str
    _: KW_ONLY
    interval: float  # Seconds between requests.
    key_variable: str = ""  # The environment variable that holds the API key.
    key_header: tuple[str, str] = ("Authorization", "Bearer ")  # Its name, and the key's prefix.
    also_accept: tuple[int, ...] = ()  # The HTTP errors whose body is a reply all the same.
    also_retry: tuple[int, ...] = ()  # The HTTP errors that only mean that it is busy.
    takes_post: bool = False  # Whether a long request goes as a form.


class Reply(NamedTuple):
    data: bytes
    headers: Mapping[str, str]
    content: Any  # Parsed.


class Client:
    """Sends the requests to one service, with its API key and no faster than it allows."""

    def __init__(self, service: Endpoint, settings: Settings) -> None:
        self.settings, self.contact = settings, settings.services.contact
        self.key = os.environ.get(service.key_variable, "").strip()
        self._service, self._interval = service, service.interval
        self._base = getattr(settings.services, service.name, "").rstrip("/")
        if not (self.key.isascii() and self.key.isprintable()):
            raise Error(f"{service.key_variable} holds characters that no key has")

    def json(self, path: str, query: Mapping[str, object] | None = None, **headers: str) -> Reply:
        return self.get(path, query, json.loads, {"Accept": "application/json", **headers})

    def xml(self, path: str, query: Mapping[str, object] | None = None, **headers: str) -> Reply:
        return self.get(path, query, _parse_xml, headers)

    def get(
        self,
        path: str,
        query: Mapping[str, object] | None,
        parse: Callable[[bytes], Any],
        headers: Mapping[str, str],
    ) -> Reply:
        """Gives the parsed reply for a path under the service's base, or for a whole URL.

        A whole URL may be another server's, so it is not sent the key.
        """
        from kg.http import RequestError, retried

        is_on_service = path.startswith("/")
        url = _with_query(self._base + path.rstrip("/") if is_on_service else path, query or {})
        fetch = partial(self._fetch, url)
        if self._service.takes_post and len(url) > MAX_URL:
            address, _, form = url.partition("?")
            fetch = partial(self._fetch, address, form=form.encode())
        header, prefix = self._service.key_header
        secret = {header: prefix + self.key} if is_on_service and self.key and header else {}
        try:
            return retried(
                lambda: fetch(parse, headers, secret),
                after_failures=True,
                also=self._service.also_retry,
            )
        except RequestError as error:
            message = str(error).replace(self.key, "…") if self.key else str(error)
            raise RequestError("", message, error.status) from None

    def _fetch(
        self,
        url: str,
        parse: Callable[[bytes], Any],
        headers: Mapping[str, str],
        secret: Mapping[str, str],
        form: bytes | None = None,
    ) -> Reply:
        """Waits for the service's turn, sends one request, and gives the parsed reply."""
        from kg import http

        is_arxiv = f".{urlsplit(url).hostname}".endswith(".arxiv.org")  # Also by OAI-PMH.
        if is_arxiv:
            wait_for_turn("arxiv", ARXIV_INTERVAL)
        else:
            wait_for_turn(self._service.name, self._interval)
        headers = {**headers, "User-Agent": http.user_agent(self.contact)}
        with http.request(
            "POST" if form else "GET",
            url,
            body=form,
            seconds=TIMEOUT_SECONDS,
            headers=headers | ({"Content-Type": FORM} if form else {}),
            secret_headers=secret,
            also_accept=self._service.also_accept,
        ) as reply:
            data = b"".join(reply.chunks(self.settings.limits.result_mb, "result_mb"))
        self._adjust_pace(reply.headers)
        if data[:1000].lstrip().lower().startswith((b"<!doctype html", b"<html")):
            page = "a bot check" if http.BOT_CHECK in data else "a web page, perhaps an error"
            raise http.RequestError(url, f"answered with {page}; {http.USE_BROWSER}", 200)
        try:
            return Reply(data, reply.headers, parse(data))
        except (ValueError, SyntaxError):
            raise http.RequestError(url, "sent a reply that is cut short or garbled") from None

    def _adjust_pace(self, headers: Mapping[str, str]) -> None:
        """Adapts the wait between requests to Crossref's rate headers and Zotero's Backoff."""
        limit, backoff = headers.get("x-rate-limit-limit", ""), headers.get("backoff", "")
        if limit.isdecimal() and int(limit) and headers.get("x-rate-limit-interval") == "1s":
            self._interval = 1 / int(limit)
        if backoff.isdecimal():
            _next_turn[self._service.name] = time.monotonic() + min(int(backoff), MAX_BACKOFF)


def _parse_xml(data: bytes) -> Any:
    """Gives the root of an XML reply, and raises ValueError if the reply is cut short.

    The parser recovers from stray characters, so that they spoil at most one record. It would also
    accept half a document, which is why the root's end is looked for in the bytes.
    """
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True, recover=True)
    root = etree.fromstring(data, parser)
    name = "" if root is None else etree.QName(root).localname
    root_end = rf"(?:</(?:\w+:)?{name}\s*|<{name}\b[^<>]*/)>".encode()
    if not (name and re.search(root_end, data[-5000:])):
        raise ValueError
    return root


def _with_query(url: str, query: Mapping[str, object]) -> str:
    """Gives the URL with those parameters added that are not empty."""
    encoded = urlencode({name: value for name, value in query.items() if value != ""})
    if not encoded:
        return url
    return f"{url}&{encoded}" if "?" in url else f"{url}?{encoded}"
