"""Loads the graph into another store: https://www.w3.org/TR/sparql11-http-rdf-update/"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from urllib.parse import quote

from msgspec.structs import replace

from kg import http
from kg.errors import Error
from kg.ingest import lifting
from kg.ingest.pool import Pool
from kg.sparql.canned.parameters import is_iri
from kg.sparql.formats import SOLUTIONS
from kg.store import pushes
from kg.view.state import View

BATCH_BYTES = 4_000_000  # Virtuoso refuses bodies over 10 MB.
SECONDS = 600
PROBE = "urn:bibkg-probe"
# What GraphDB, Neptune and Fuseki add to their query endpoint's address. QLever adds nothing.
GRAPH_STORE = re.compile("/(?:rdf-graphs/service|gsp|data)/?$")


class Push:
    """One upload of the graph to a store. It saves its progress, so that it can be resumed."""

    def __init__(self, view: View, url: str, merged: str) -> None:
        if not url.startswith(("http://", "https://")) or (merged and not is_iri(merged)):
            raise Error("a push needs the store's http(s) address, and an IRI as the graph's name")
        self._view, self._url, self._merged = view, url, merged
        self._request = partial(http.request, seconds=SECONDS, auth=http.StoreAuth())
        self._key = pushes.digest(url)
        self._state = pushes.read_states(view.folder).get(self._key, pushes.StoreState())

    def run(self, may_replace: bool) -> None:
        """Sends the graphs, going on from an unfinished push, and deletes those of gone sources.

        Without `may_replace`, it refuses to overwrite data that no push of ours has put there.
        """
        state, stamp = self._state, self._view.stamp
        if not self._merged:
            self._name_if_union()
        version = f"{stamp.version} {self._merged}"
        is_foreign = not may_replace and self._merged not in state.graphs
        if is_foreign and self._merged and self._has_data(self._merged):
            advice = "choose another --graph, or add --replace"
            raise Error(f"the graph {self._merged} of {self._url} holds other data; {advice}")
        if is_foreign and not self._merged and self._has_data(""):
            advice = "empty it, or give the merged view a name with --graph IRI"
            raise Error(f"the default graph of {self._url} holds other data; {advice}")
        if state.unfinished != version or not self._has_data(self._merged):
            state.unfinished, state.sent = version, 0
        ours = [self._merged, *self._view.source_graphs]
        state.graphs = sorted({*state.graphs, *ours})
        self._save()
        begun = set[str]()
        for number, (graph, batch) in enumerate(self._batches(), 1):
            if number > state.sent:
                self._send("POST" if graph in begun else "PUT", graph, batch)
                state.sent = number
                self._save()
            begun.add(graph)
        for graph in sorted({*state.graphs} - {*ours}):
            self._send("DELETE", graph, None)
        self._state = replace(state, graphs=ours, unfinished="", sent=0)
        self._save()

    def _name_if_union(self) -> None:
        """Gives the merged view a named graph if the store's default graph is the union of all.

        In such a store, as in QLever or GraphDB, the default graph would show the sources' graphs
        too. A probe triple in a graph of its own finds that out.
        """
        state, base = self._state, self._view.iris.base
        if not state.is_probed:
            self._send("PUT", PROBE, f"<{PROBE}> <{PROBE}> <{PROBE}> .\n".encode())
            try:
                # A store that cannot be asked is tried again at the next push.
                with suppress(http.RequestError):
                    state.union_host = pushes.host_digest(self._url) if self._sees_probe() else ""
                    state.is_probed = True
            finally:
                self._send("DELETE", PROBE, None)
        if state.union_host:
            if "" in state.graphs:
                self._send("DELETE", "", None)
                state.graphs.remove("")
            self._merged = base + pushes.MERGED
            note = f"its default graph is a union, so the merged view is named {self._merged}"
            self._view.progress(f"{note}; other clients must name it in FROM", 0, -1)

    def _sees_probe(self) -> bool:
        """Tells whether the probe triple shows in the store's default graph.

        It asks the query endpoint, since the Graph Store Protocol never shows the union.
        """
        url = self._view.settings.endpoint
        if pushes.host_digest(url) != pushes.host_digest(self._url):
            path, _, parameters = self._url.partition("?")
            url = f"{GRAPH_STORE.sub('', re.sub('/store$', '/query', path))}?{parameters}"
        headers = {"Accept": SOLUTIONS["json"], "Content-Type": "application/sparql-query"}
        question = f"ASK {{ <{PROBE}> ?p ?o }}".encode()
        with self._request("POST", url.removesuffix("?"), headers=headers, body=question) as reply:
            return bool(re.search(rb'"boolean"\s*:\s*true', b"".join(reply.chunks(1e6, ""))))

    def _batches(self) -> Iterator[tuple[str, bytes]]:
        """Yields each batch of N-Triples with the name of the graph that it belongs to."""
        view = self._view
        if not any(view.index.totals().values()):
            yield self._merged, b""
        with Pool(lambda _, done, total: view.progress("pushing", done, total)) as pool:
            for chunk in lifting.chunks(view.index, view.iris, pool, sources=True, named=False):
                graph = self._merged if chunk.source is None else view.iris.of_source(chunk.source)
                yield from ((graph, batch) for batch in _split(chunk.text))

    def _address(self, graph: str) -> str:
        separator = "&" if "?" in self._url else "?"
        return self._url + separator + (f"graph={quote(graph, safe='')}" if graph else "default")

    def _has_data(self, graph: str) -> bool:
        headers = {"Accept": "application/n-triples, text/turtle;q=0.5"}
        try:
            with self._request("GET", self._address(graph), headers=headers) as reply:
                return any(re.search(rb"(?m)^[^#@\s]", data) for data in reply.chunks(1e6, ""))
        except http.RequestError as error:
            if error.status == 404:
                return False
            raise self._explained(error, graph) from None

    def _send(self, method: str, graph: str, body: bytes | None) -> None:
        """Sends one batch, again after a server's failure: sending triples twice does no harm."""
        headers = {} if body is None else {"Content-Type": "text/turtle"}

        def send() -> None:
            with self._request(method, self._address(graph), headers=headers, body=body):
                pass

        try:
            http.retried(send, after_failures=True)
        except http.RequestError as error:
            if (method, error.status) != ("DELETE", 404):
                raise self._explained(error, graph) from None

    def _explained(self, error: http.RequestError, graph: str) -> Error:
        """Gives a failed request as an error that tells the user what to do next."""
        if error.status in (401, 403):
            return Error(f"{error}; set KG_STORE_USER and KG_STORE_PASSWORD, or KG_STORE_TOKEN")
        if error.status and not graph and not self._state.sent:
            return Error(f"{error}; if the store has no default graph, name one with --graph IRI")
        return Error(f"{error}; the same command goes on from here")

    def _save(self) -> None:
        pushes.save_states(self._view.folder, {self._key: self._state})


def _split(text: bytes) -> Iterator[bytes]:
    """Cuts N-Triples into batches. Blank nodes go in the first: a label holds for one request."""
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
