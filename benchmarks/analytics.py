"""Queries on the whole graph, over HTTP and uncached, beside Virtuoso and Oxigraph's server."""

import json
import sys
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import peers
from benchmarks.measuring import PROLOGUE, Client, report
from benchmarks.serving import graph_of
from kg import Library
from tests import servers

RUNS, PATIENCE = 3, 300  # A query that takes more milliseconds than that is run only once.
OPEN = ("SAMPLE", "LIMIT")  # Where several answers are right, only their sizes are compared.


def timing(client, query):
    """The median milliseconds and the body, or None twice if the query fails."""
    times = []
    with suppress(AssertionError, OSError):
        while len(times) < RUNS and sum(times) < PATIENCE:
            took, body = client.get(client.target(query))
            times.append(took)
        return median(times), body
    return None, None


def rows(body):
    found = json.loads(body)["results"]["bindings"]
    return Counter(json.dumps(row, sort_keys=True) for row in found)


def measure(name, queries, clients, library):
    times, taken, slow, wrong = {each: {} for each in clients}, 0, [], []
    for label, query in queries:
        bodies = {}
        for each, client in clients.items():
            times[each][label], bodies[each] = timing(client, query)
        ours, plain = times["bibkg"][label], times["Oxigraph"][label]
        print(
            label[:50],
            *(f"{t[label] or -1:.0f}" for t in times.values()),
            sep="\t",
            file=sys.stderr,
        )
        if plain and (not ours or ours > 2 * plain + 10):
            slow.append(label)
        if plain and ours and len(bodies["bibkg"]) < 1e6:
            taken += library.query(PROLOGUE + query).engine.startswith("columns")
            found, expected = rows(bodies["bibkg"]), rows(bodies["Oxigraph"])
            is_open = name == "Sparqloscope" and any(word in query for word in OPEN)
            if found.total() != expected.total() or (found != expected and not is_open):
                wrong.append(label)
    answered = [label for label, _ in queries if all(each[label] for each in times.values())]
    means = {each: geometric_mean(map(its.get, answered)) for each, its in times.items()}
    shown = ", ".join(f"{each} {ms:.1f}" for each, ms in means.items())
    is_met = means["bibkg"] <= means["Virtuoso"]
    report(f"{name}: {len(answered)} that all answer", f"{shown} ms", "≤ Virtuoso", is_met)
    report(f"{name}: answered from the columns", f"{taken} of {len(queries)}")
    report(f"{name}: failed, or over twice Oxigraph's time", slow, "none", not slow)
    report(f"{name}: other answers than Oxigraph's", wrong, "none", not wrong)


def run(bench):
    workspace = bench.workspace()
    with ExitStack() as stack:
        location = "--location", graph_of(workspace), "--timeout-s", 30
        oxigraph = stack.enter_context(servers.oxigraph(*location, command="serve-read-only"))
        virtuoso, _ = stack.enter_context(peers.virtuoso(workspace, bench.folder / "virtuoso"))
        clients = {
            "bibkg": Client(stack.enter_context(servers.bibkg(workspace)).url + "/sparql"),
            "Virtuoso": Client(f"{virtuoso.url}/sparql", **{"default-graph-uri": peers.GRAPH}),
            "Oxigraph": Client(f"{oxigraph}/query"),
        }
        library = stack.enter_context(Library(workspace))
        for name, path in (
            ("our own", Path(__file__).with_name("analytic.tsv")),
            ("Sparqloscope", bench.corpus / "sparqloscope-dblp.tsv"),
        ):
            queries = [line.split("\t") for line in path.read_text().splitlines()]
            measure(name, queries, clients, library)
