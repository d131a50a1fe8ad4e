"""Makes every outgoing request, with limits on time and size, and honours `Retry-After`."""

import logging
import os
import re
import time
from collections.abc import Callable, Collection, Generator, Iterator, Mapping
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from itertools import islice
from math import inf
from typing import TypeVar

import httpx
import tenacity

from kg.clean.text import clean_text, excerpt
from kg.errors import Error

T = TypeVar("T")
LOG = logging.getLogger(__name__)
MAX_REDIRECTS = 5
MAX_SILENCE = 60  # Seconds. A longer `Retry-After` is not waited for.
TRIES, FIRST_PAUSE = 4, 1
BOT_CHECK = b"/.within.website/"  # In the page of Anubis, which dblp uses.
USE_BROWSER = "save the list from a browser, and add that file"
SECRETS = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?i:(?<=key=)|(?<=token=)|(?<=secret=))[^&\s']+")


class RequestError(Error):
    """A request that failed. `status` is that of the reply, and `wait` its `Retry-After`."""

    def __init__(
        self, url: str, cause: str, status: int | None = None, wait: float | None = None
    ) -> None:
        super().__init__(SECRETS.sub("…", f"{url} {cause}").lstrip())
        self.status, self.wait = status, wait


class Reply:
    def __init__(self, url: str, response: httpx.Response, deadline: float) -> None:
        self.headers = response.headers
        self._url, self._response, self._deadline = url, response, deadline

    def chunks(self, limit_mb: float, setting: str) -> Iterator[bytes]:
        """Gives the body in chunks. Past `limit_mb` it raises, and names the `setting` to raise."""
        too_large = f"sent more than {limit_mb:g} MB; raise [limits] {setting} in kg.toml"
        size = 0
        for chunk in self._response.iter_bytes():
            size += len(chunk)
            if size > limit_mb * 1e6:
                raise RequestError(self._url, too_large)
            if time.monotonic() > self._deadline:
                raise httpx.ReadTimeout("")
            yield chunk


class StoreAuth(httpx.Auth):
    """Logs in to a store with the token, or the user and password, in the environment."""

    def __init__(self) -> None:
        self._token = os.environ.get("KG_STORE_TOKEN")
        self._login = os.environ.get("KG_STORE_USER", ""), os.environ.get("KG_STORE_PASSWORD", "")
        self._scheme: httpx.Auth | None = None

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        # Virtuoso names its scheme only to a request without a login.
        if self._scheme is None:
            response = yield request
            if response.status_code != 401 or not self._login[0]:
                return
            is_digest = "digest" in response.headers.get("WWW-Authenticate", "").lower()
            self._scheme = (httpx.DigestAuth if is_digest else httpx.BasicAuth)(*self._login)
        yield from self._scheme.auth_flow(request)


@cache
def user_agent(contact: str = "") -> str:
    comment = f"mailto:{contact}" if contact else "bibliographic tool"
    return f"bibkg/{version('bibkg')} ({comment})"


@cache
def _client() -> httpx.Client:
    return httpx.Client(headers={"User-Agent": user_agent()})


def _origin(url: str) -> tuple[str, bytes]:
    return httpx.URL(url).scheme, httpx.URL(url).netloc


@contextmanager
def request(
    method: str,
    url: str,
    *,
    seconds: float,
    headers: Mapping[str, str],
    body: bytes | None = None,
    auth: httpx.Auth | None = None,
    may_follow: Callable[[str], bool] = lambda url: True,
    secret_headers: Mapping[str, str] | None = None,
    also_accept: Collection[int] = (),
) -> Iterator[Reply]:
    """Gives a 2xx reply within `seconds`, or raises RequestError.

    `secret_headers` do not follow a redirect to another server.
    """
    deadline = time.monotonic() + seconds
    target, redirects = url, 0
    try:
        while True:
            left = deadline - time.monotonic()
            timeout = max(0.01, left if body else min(left, MAX_SILENCE))
            sent = dict(headers)
            if _origin(target) == _origin(url):
                sent.update(secret_headers or {})
            with _client().stream(
                method, target, headers=sent, content=body, auth=auth, timeout=timeout
            ) as response:
                LOG.debug("%s %s %d", method, SECRETS.sub("…", target), response.status_code)
                if response.is_success or response.status_code in also_accept:
                    yield Reply(url, response, deadline)
                    return
                if not response.next_request:
                    raise _refusal(url, response)
                if redirects == MAX_REDIRECTS:
                    raise RequestError(url, f"redirects more than {MAX_REDIRECTS} times")
                target, redirects = str(response.next_request.url), redirects + 1
                if not may_follow(target):
                    raise RequestError(url, f"redirects to {target}, which is not allowed")
                if response.status_code == 303:
                    method, body = "GET", None
    except httpx.TimeoutException:
        raise RequestError(url, "did not answer in time") from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        raise RequestError(url, f"failed: {error}") from None


def retried(
    action: Callable[[], T],
    *,
    after_failures: bool,
    within: float = inf,
    also: Collection[int] = (),
) -> T:
    """Gives the result of a request, which is repeated after a failure that may pass.

    That is a reply with `Retry-After`, with status 429 or with one in `also`; and with
    `after_failures`, any failure of the server or the network. No try starts after `within`
    seconds.
    """

    def pause(state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, RequestError):
            return inf
        if error.wait is not None:
            return error.wait
        is_transient = error.status in (429, *also) or (
            after_failures and (error.status or 500) >= 500
        )
        return FIRST_PAUSE * 2.0 ** (state.attempt_number - 1) if is_transient else inf

    return tenacity.Retrying(
        retry=lambda state: pause(state) <= MAX_SILENCE,
        wait=pause,
        stop=tenacity.stop_after_attempt(TRIES) | tenacity.stop_before_delay(within),
        reraise=True,
    )(action)


def _retry_after(response: httpx.Response) -> float | None:
    """Gives the seconds that a 429 or 503 reply asks us to wait, or None if it names none."""
    # https://www.rfc-editor.org/rfc/rfc9110#field.retry-after
    value = response.headers.get("Retry-After", "")
    if response.status_code not in (429, 503) or not value:
        return None
    try:
        if value.isdecimal():
            return int(value)
        return max(0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


def _refusal(url: str, response: httpx.Response) -> RequestError:
    """Gives the error for an unsuccessful reply, with the server's own reason if it has one."""
    status, wait = response.status_code, _retry_after(response)
    body = b"".join(islice(response.iter_bytes(4096), 16))
    if BOT_CHECK in body:  # Asking again would not help.
        return RequestError(url, f"answered with a bot check; {USE_BROWSER}", status, inf)
    cause = f"answered {status} {response.reason_phrase}".rstrip()
    cause += "" if wait is None else f" and asks to wait {wait:.0f} s"
    is_text = "html" not in response.headers.get("Content-Type", "")
    reason = clean_text(_reason(body)[:400]) if is_text else ""
    return RequestError(url, f"{cause}: {excerpt(reason, 300)}" if reason else cause, status, wait)


def _reason(body: bytes) -> str:
    """Gives the words of an error's body. JSON has them under "message", perhaps nested."""
    text = body.decode(errors="replace")
    return " ".join(re.findall(r'"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.)+)"', text)) or text
