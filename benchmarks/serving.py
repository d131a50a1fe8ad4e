"""Look-ups, counts, search and pages over HTTP."""

import random
from contextlib import ExitStack
from statistics import median
from urllib.parse import urlsplit

from benchmarks import peers
from benchmarks.measuring import Client, compared, kg, repeated, report, rows_in, timed
from kg.library import Library
from tests import servers

LOOKUPS = {
    "one resource": "SELECT ?p ?o {{ <{paper}> ?p ?o }}",
    "an author's papers": "SELECT ?p ?t {{ ?p dblp:authoredBy <{author}> ; dblp:title ?t }}",
    "co-authors": "SELECT DISTINCT ?a ?n {{ ?p dblp:authoredBy <{author}> , ?a . ?a rdfs:label ?n }}",
}
AGGREGATES = {
    "top-authors": """SELECT ?a ?name ?n { { SELECT ?a (COUNT(*) AS ?n) { ?p dblp:authoredBy ?a } GROUP BY ?a }
        ?a a dblp:Person ; rdfs:label ?name } ORDER BY DESC(?n) ?name LIMIT 10""",
    "top-venues": """SELECT ?v ?name ?n { { SELECT ?v (COUNT(*) AS ?n) { ?p dblp:publishedInStream ?v } GROUP BY ?v }
        ?v rdfs:label ?name } ORDER BY DESC(?n) ?name LIMIT 10""",
    "totals": """SELECT ?a ?b ?c { { SELECT (COUNT(*) AS ?a) { ?p a dblp:Publication } }
        { SELECT (COUNT(*) AS ?b) { { ?x a dblp:Person } UNION { ?x a dblp:Group } } }
        { SELECT (COUNT(*) AS ?c) { ?v a dblp:Stream } } }""",
}
WORDS = ["submodular", "recommendation", "privacy", "quantum", "wikipedia", "bandits", "blockchain"]


def graph_of(workspace):
    with Library(workspace)._workspace.reading() as view:
        return view.generation.graph


def run(bench):
    workspace = bench.workspace()
    with ExitStack() as stack:
        graph, port = graph_of(workspace), servers.free_port()
        oxigraph = stack.enter_context(
            servers.oxigraph("--location", graph, command="serve-read-only")
        )
        endpoint = stack.enter_context(servers.process(*peers.PEER, "rdflib_endpoint", graph, port))
        servers.wait_for_http(f"http://127.0.0.1:{port}/", endpoint)
        virtuoso = stack.enter_context(peers.virtuoso(workspace, bench.folder / "virtuoso"))
        clients = {
            "bibkg": Client(stack.enter_context(servers.bibkg(workspace)).url + "/sparql"),
            "Oxigraph": Client(f"{oxigraph}/query"),
            "Virtuoso": Client(f"{virtuoso.url}/sparql", **{"default-graph-uri": peers.GRAPH}),
            "rdflib-endpoint": Client(f"http://127.0.0.1:{port}/"),
        }
        lookups(clients, workspace)
        aggregates(clients)
        search(clients["bibkg"], clients["Oxigraph"], workspace)
        pages(clients["bibkg"])


def lookups(clients, workspace):
    ours = clients["bibkg"]
    # Authors are drawn by signature, so the prolific ones come up as often as they do in use.
    signed = random.Random(1).sample(
        sorted(ours.ask("SELECT ?p ?a { ?p dblp:authoredBy ?a }")[1]), 300
    )
    for what, template in LOOKUPS.items():
        queries = [template.format(paper=paper, author=author) for paper, author in signed]
        ms = compared(clients, queries)
        report(what, ", ".join(f"{name} {took:.1f}" for name, took in ms.items()) + " ms")
    again, _ = repeated(50, ours.ask, AGGREGATES["top-authors"], True)
    report("a repeated aggregate", f"{again:.1f} ms")
    seconds = median(kg("query", query, "-w", workspace) for query in queries[:7])
    report("`kg query`, whole process", f"{seconds:.2f} s")


def aggregates(clients):
    """The same query goes to each. Our canned form reads an answer that the build has computed."""
    for name, query in AGGREGATES.items():
        canned, body = repeated(9, clients["bibkg"].get, f"/queries/{name}?pageSize=10")
        times = []
        for each in ("bibkg", "Virtuoso", "Oxigraph"):
            took, rows = repeated(3, clients[each].ask, query)
            assert rows == rows_in(body), (name, each)
            times.append(f"{each} {took:.0f}")
        report(f"{name}, ad hoc", f"{', '.join(times)} ms; canned, so precomputed, {canned:.0f} ms")


def search(ours, oxigraph, workspace):
    pages, calls, filters = [], [], []
    library = Library(workspace)
    for word in WORDS:
        took, rows = oxigraph.ask(
            f"SELECT ?p {{ ?p dblp:title ?t FILTER(CONTAINS(LCASE(?t), '{word}')) }}"
        )
        filters.append(took)
        pages.append(repeated(5, ours.get, f"/search?q={word}", "text/html")[0])
        seconds, hits = timed(lambda word=word: library.search(word, kind="publication"))
        calls.append(seconds * 1000)
        assert hits and {(hit.iri,) for hit in hits} <= set(rows), word
    for what, ms in (
        ("`/search`", median(pages)),
        ("`kg search`, without starting Python", median(calls)),
    ):
        found = f"{ms:.1f} ms, `CONTAINS` {median(filters):.0f} ms: {median(filters) / ms:.0f}×"
        report(what, found)
    report(
        "`kg search`, whole process",
        f"{median(kg('search', word, '-w', workspace) for word in WORDS):.2f} s",
    )


def pages(ours):
    for what, kind in (("person", "Person"), ("venue", "Stream")):
        _, ranked = ours.ask(
            f"SELECT ?x ?n {{ ?x a dblp:{kind} ; kg:publicationCount ?n FILTER(?n > 0) }} ORDER BY DESC(?n) ?x"
        )
        sizes = [ranked[0], ranked[len(ranked) // 2]]
        largest, typical = (
            repeated(9, ours.get, f"{urlsplit(iri).path}.html", "text/html")[0] for iri, _ in sizes
        )
        found = f"{sizes[0][1]} papers {largest:.0f} ms, the median's {sizes[1][1]} {typical:.0f} ms: {largest / typical:.1f}×"
        report(f"the largest {what} page", found)
