"""Loads the graph into another store: https://www.w3.org/TR/sparql11-http-rdf-update/"""

import hashlib
import re
import time
from collections.abc import Iterator
from urllib.parse import quote

import msgspec
from msgspec import Struct

from kg import http
from kg.errors import Error
from kg.ingest import lifting
from kg.ingest.pool import Pool
from kg.library.view import View
from kg.sparql.parameters import is_iri
from kg.store.files import replacing

NAME = "pushes.json"
BATCH_BYTES = 4_000_000  # Virtuoso refuses bodies over 10 MB.
SECONDS = 600
WAITS = (0.5, 2, 8)


class State(Struct):
    """What is known of one store."""

    graphs: list[str] = []  # Ours; "" is its default graph.
    unfinished: str = ""  # The generation whose push broke off.
    sent: int = 0  # Its batches that arrived.


class Push:
    def __init__(self, view: View, url: str, merged: str) -> None:
        if not url.startswith(("http://", "https://")) or (merged and not is_iri(merged)):
            raise Error("a push needs the store's http(s) address, and an IRI as the graph's name")
        self._view, self._url, self._merged = view, url, merged
        self._auth = http.StoreAuth()
        self._file = view.published.folder / NAME
        self._key = hashlib.sha256(url.encode()).hexdigest()[:16]  # The address may hold a secret.
        self._state = self._states().get(self._key, State())

    def run(self) -> None:
        state, stamp = self._state, self._view.published.stamp
        version = f"{stamp.inputs} {stamp.recipe} {self._merged}"
        if not self._merged and "" not in state.graphs and self._holds(""):
            advice = "empty it, or give the merged view a name with --graph IRI"
            raise Error(f"the default graph of {self._url} holds other data; {advice}")
        if state.unfinished != version or not self._holds(self._merged):
            state.unfinished, state.sent = version, 0
        ours = [self._merged, *self._view.published.graphs]
        state.graphs = sorted({*state.graphs, *ours})
        self._save()
        last = None
        for number, (graph, batch) in enumerate(self._batches(), 1):
            if number > state.sent:
                self._send("POST" if graph == last else "PUT", graph, batch)
                state.sent = number
                self._save()
            last = graph
        for graph in sorted({*state.graphs} - {*ours}):
            self._send("DELETE", graph, None)
        self._state = State(ours)
        self._save()

    def _batches(self) -> Iterator[tuple[str, bytes]]:
        view = self._view
        if not view.index.triples():
            yield self._merged, b""
        with Pool(lambda _, done, total: view.progress("pushing", done, total)) as pool:
            for chunk in lifting.chunks(view.index, view.iris, pool, sources=True, named=False):
                graph = self._merged if chunk.source is None else view.iris.of_source(chunk.source)
                yield from ((graph, batch) for batch in _cut(chunk.text))

    def _address(self, graph: str) -> str:
        joint = "&" if "?" in self._url else "?"
        return self._url + joint + (f"graph={quote(graph, safe='')}" if graph else "default")

    def _holds(self, graph: str) -> bool:
        headers = {"Accept": "application/n-triples, text/turtle;q=0.5"}
        url = self._address(graph)
        try:
            with http.request("GET", url, seconds=SECONDS, headers=headers, auth=self._auth) as got:
                return any(re.search(rb"(?m)^[^#@\s]", data) for data in got.chunks(1e6, ""))
        except http.RequestError as error:
            if error.status == 404:
                return False
            raise self._explained(error, graph) from None

    def _send(self, method: str, graph: str, body: bytes | None) -> None:
        """Sending triples twice does no harm, so whatever may pass is tried again."""
        url, headers = (
            self._address(graph),
            {"Content-Type": "text/turtle"} if body is not None else {},
        )
        for wait in (*WAITS, None):
            try:
                with http.request(
                    method, url, seconds=SECONDS, headers=headers, body=body, auth=self._auth
                ):
                    return
            except http.RequestError as error:
                if error.status == 404 and method == "DELETE":
                    return
                if wait is None or 400 <= (error.status or 500) < 500:
                    raise self._explained(error, graph) from None
                time.sleep(wait)

    def _explained(self, error: http.RequestError, graph: str) -> Error:
        if error.status in (401, 403):
            return Error(f"{error}; set KG_STORE_USER and KG_STORE_PASSWORD, or KG_STORE_TOKEN")
        if error.status and not graph and not self._state.sent:
            return Error(f"{error}; if the store has no default graph, name one with --graph IRI")
        return Error(f"{error}; the same command goes on from here")

    def _states(self) -> dict[str, State]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, State])
        except FileNotFoundError:
            return {}
        except msgspec.DecodeError as error:
            raise Error(f"{self._file} is damaged ({error}); delete it") from None

    def _save(self) -> None:
        try:
            with replacing(self._file) as file:
                file.write(msgspec.json.encode(self._states() | {self._key: self._state}))
        except OSError as error:
            raise Error(f"cannot note the push in {self._file}: {error.strerror}") from None


def _cut(text: bytes) -> Iterator[bytes]:
    """At line ends. Blank nodes all go first, since their labels hold within one request."""
    blank = b""
    if b"_:" in text:
        lines = text.splitlines(True)
        blank = b"".join(line for line in lines if b"_:" in line)
        text = b"".join(line for line in lines if b"_:" not in line)
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + BATCH_BYTES) + 1 or len(text)
        yield blank + text[start:end]
        blank, start = b"", end
