"""Asks a remote store or a service: https://www.w3.org/TR/sparql11-protocol/"""

import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from pyoxigraph import QueryResultsFormat, QuerySolutions, RdfFormat, parse, parse_query_results

from kg.errors import QueryError
from kg.sparql.engines.embedded import Results
from kg.sparql.formats import GRAPHS, SOLUTIONS
from kg.sparql.messages import Dataset, Request
from kg.sparql.syntax import checking
from kg.sparql.syntax.scanner import Scanned, edited, has_word, scan_query

if TYPE_CHECKING:
    import httpx

NO_GRAPH = "urn:bibkg:nothing"  # Sent for an empty list, which a store would take for all graphs.


class Remote:
    """The engine for a remote store. It lets a query see only our own graphs there."""

    verdict = "the remote store that kg.toml names"
    steps = ()

    def __init__(self, request: Request, deadline: float) -> None:
        self._request, self._deadline = request, deadline

    def query(self, text: str) -> Results:
        from kg.http import StoreAuth

        request, target = self._request, self._request.target
        # Also keeps the store's own extensions, and its own SERVICE, from our users.
        checking.check(text, request.base)
        query = scan_query(text, request.base)
        body, dataset = _without_from(query)
        fields = {"query": [query.prologue(query.body) + body]}
        our_dataset = Dataset((target.merged,), target.graphs) if target.merged else None
        if dataset := request.dataset or dataset or our_dataset:
            ours = {target.merged, *target.graphs} - {""}
            fields["default-graph-uri"] = [g for g in dataset.default if g in ours] or [NO_GRAPH]
            if has_word(query.body, ["GRAPH"]):
                fields["named-graph-uri"] = [g for g in dataset.named if g in ours] or [NO_GRAPH]
        return call(target.endpoint, query.form, fields, request, self._deadline, StoreAuth())


def _without_from(query: Scanned) -> tuple[str, Dataset | None]:
    """Gives the query without its declarations and FROM clauses, and the dataset that they name."""
    default, named, edits = list[str](), list[str](), []
    for at, node in enumerate(query.body):
        if node.is_word("FROM"):
            is_named = query.body[at + 1].is_word("NAMED")
            graph = query.body[at + 2 if is_named else at + 1]
            iris = named if is_named else default
            iris.append(query.iri(graph) or "")
            edits.append((node.start, graph.end, ""))
    dataset = Dataset(tuple(default), tuple(named)) if edits else None
    return edited(query.text, edits, query.body[0].start), dataset


def call(
    endpoint: str,
    form: str,
    fields: Mapping[str, list[str]],
    request: Request,
    deadline: float,
    auth: "httpx.Auth | None" = None,
) -> Results:
    """Gives the results of one SPARQL Protocol request. Less than a whole answer is a 502."""
    from kg import http

    is_graph = form in ("CONSTRUCT", "DESCRIBE")
    accept = GRAPHS["ttl"] if is_graph else f"{SOLUTIONS['json']}, {SOLUTIONS['xml']};q=0.8"
    headers = {"Accept": accept, "User-Agent": http.user_agent(request.contact)}

    def ask() -> tuple[http.Reply, bytes]:
        with http.request(
            "POST",
            endpoint,
            seconds=deadline - time.monotonic(),
            headers=headers | {"Content-Type": "application/x-www-form-urlencoded"},
            body=urlencode(fields, doseq=True).encode(),
            auth=auth,
            may_follow=lambda url: is_allowed(url, request.allowed),
        ) as reply:
            return reply, b"".join(reply.chunks(request.limits.result_mb, "result_mb"))

    try:
        reply, data = http.retried(ask, after_failures=False, within=deadline - time.monotonic())
    except http.RequestError as error:
        raise QueryError(str(error), 502) from None
    # Virtuoso answers 200 when it stops at its row limit or its time limit.
    if rows := reply.headers.get("X-SPARQL-MaxRows"):
        advice = "raise its ResultSetMaxRows"
        raise QueryError(f"{endpoint} cut the result at {rows} rows; {advice}", 502)
    if reply.headers.get("X-SQL-State") == "S1TAT":
        raise QueryError(f"{endpoint} ran out of time and cut the result short", 502)
    try:
        return _parsed(data, reply.headers.get("Content-Type", ""), is_graph)
    except SyntaxError as error:
        message = f"{endpoint} answered 200, but with no whole result: {error.msg[:200]}"
        raise QueryError(message, 502) from None


def _parsed(data: bytes, media_type: str, is_graph: bool) -> Results:
    """Parses a reply's body, and raises SyntaxError at once if it is malformed or cut short."""
    if is_graph:
        return [quad.triple for quad in parse(data, RdfFormat.TURTLE)]
    is_xml = "xml" in media_type
    if is_xml and not data.rstrip().endswith(b"sparql>"):  # The parser takes a cut for the end.
        raise SyntaxError("it breaks off")
    results_format = QueryResultsFormat.XML if is_xml else QueryResultsFormat.JSON
    # The parser is lazy, and a fault must show here, not in the middle of our own answer.
    if isinstance(trial := parse_query_results(data, results_format), QuerySolutions):
        for _ in trial:
            pass
    return parse_query_results(data, results_format)


def is_allowed(url: str, allowed: Iterable[str]) -> bool:
    return url.rstrip("/") in [endpoint.rstrip("/") for endpoint in allowed]
