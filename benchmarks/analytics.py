"""Queries on the whole graph, over HTTP and uncached, beside Virtuoso and Oxigraph's server."""

import json
import re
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
OXIGRAPH_SECONDS, MAX_COMPARED = 2, 1_000_000  # The latter in bytes of an answer.
ROWS, TRIPLES = "application/sparql-results+json", "application/n-triples"
SET_ASIDE = "set aside"  # These were not timed while the engine was tuned.
OPEN = ("SAMPLE", "LIMIT")  # Where several answers are right, only their sizes are compared.


def timing(client, query):
    """The median milliseconds and the body, or None twice if the query fails."""
    times, is_graph = [], query.startswith("CONSTRUCT")
    with suppress(AssertionError, OSError):
        while len(times) < RUNS and sum(times) < PATIENCE:
            took, body = client.get(client.target(query), TRIPLES if is_graph else ROWS)
            assert body.rstrip()[-1:] in b"}.", "a time-out cuts an answer that has begun with 200"
            times.append(took)
        return median(times), body
    return None, None


def rows(query, body):
    if query.startswith("CONSTRUCT"):
        return Counter(body.splitlines())
    found = json.loads(body)["results"]["bindings"]
    for name in re.findall(r"GROUP_CONCAT.*?\) AS \?(\w+)", query):  # Its order is open.
        for cell in (row[name] for row in found if name in row):
            cell["value"] = sorted(set(re.split(r"\W+", cell["value"])))
    return Counter(json.dumps(row, sort_keys=True) for row in found)


def measure(name, queries, clients, library):
    times, from_columns, wrong = {each: {} for each in clients}, 0, []
    for label, query in queries:
        bodies = {}
        for each, client in clients.items():
            times[each][label], bodies[each] = timing(client, query)
        taken = (f"{its[label] or -1:.0f}" for its in times.values())
        print(label[:50], *taken, sep="\t", file=sys.stderr)
        if not bodies["bibkg"] or len(bodies["bibkg"]) > MAX_COMPARED:
            continue
        from_columns += library.query(PROLOGUE + query).engine.startswith("columns")
        if bodies["Oxigraph"]:
            ours, expected = rows(query, bodies["bibkg"]), rows(query, bodies["Oxigraph"])
            is_open = name == "Sparqloscope" and any(word in query for word in OPEN)
            if ours.total() != expected.total() or (ours != expected and not is_open):
                wrong.append(label)
    ours, virtuoso, oxigraph = times.values()
    both = [label for label in ours if ours[label] and virtuoso[label]]
    means = [geometric_mean(map(its.get, both)) for its in (ours, virtuoso)]
    report(
        f"{name}: {len(both)} of {len(queries)} that both answer",
        "bibkg {:.0f}, Virtuoso {:.0f} ms".format(*means),
    )
    report(f"{name}: Virtuoso is faster on", sum(virtuoso[label] < ours[label] for label in both))
    far = [label for label in both if ours[label] > 5 * virtuoso[label] + 50]
    report(f"{name}: over five times its time and 50 ms", far)
    report(f"{name}: answered from the columns", from_columns)
    for each in ("bibkg", "Virtuoso"):
        report(f"{name}: {each} fails", [label for label, took in times[each].items() if not took])
    in_time = [label for label, took in oxigraph.items() if took]
    slow = [label for label in in_time if not ours[label] or ours[label] > 2 * oxigraph[label] + 10]
    report(f"{name}: Oxigraph's server answers within {OXIGRAPH_SECONDS} s", len(in_time))
    report(f"{name}: of those, over twice its time and 10 ms", slow)
    report(f"{name}: of those, other answers than its", wrong)


def run(bench):
    workspace = bench.workspace()
    with ExitStack() as stack:
        location = "--location", graph_of(workspace), "--timeout-s", OXIGRAPH_SECONDS
        oxigraph = stack.enter_context(servers.oxigraph(*location, command="serve-read-only"))
        virtuoso = stack.enter_context(peers.virtuoso(workspace, bench.folder / "virtuoso"))
        clients = {
            "bibkg": Client(stack.enter_context(servers.bibkg(workspace)).url + "/sparql"),
            "Virtuoso": Client(f"{virtuoso.url}/sparql", **{"default-graph-uri": peers.GRAPH}),
            "Oxigraph": Client(f"{oxigraph}/query"),
        }
        library = stack.enter_context(Library(workspace))
        own, unusual = (read(Path(__file__).with_name(f"{n}.tsv")) for n in ("analytic", "unusual"))
        for name, queries in (
            ("our own", own),
            ("unusual forms", [each for each in unusual if not each[0].startswith(SET_ASIDE)]),
            (
                "unusual forms, set aside",
                [each for each in unusual if each[0].startswith(SET_ASIDE)],
            ),
            ("Sparqloscope", read(bench.corpus / "sparqloscope-dblp.tsv")),
        ):
            measure(name, queries, clients, library)


def read(path):
    return [line.split("\t") for line in path.read_text().splitlines()]
