"""1,000 local DOIs joined with a remote store of a million triples."""

import json

from benchmarks.measuring import Client, kg, repeated, report
from benchmarks.serving import graph_of
from tests import servers


def run(bench):
    papers, workspace = bench.folder / "thousand.csv", bench.folder / "thousand"
    bench.folder.mkdir(exist_ok=True)
    papers.write_text(
        "title,doi\n" + "".join(f"Paper {n},10.5555/{n * 500}\n" for n in range(1000))
    )
    kg("add", papers, "-w", workspace)
    works = (
        f"<urn:w:{n}> <urn:doi> <https://doi.org/10.5555/{n}> ; <urn:cited> {n % 97} .\n"
        for n in range(500_000)
    )
    with (
        servers.oxigraph() as remote,
        servers.mock(lambda request: servers.forward(request, remote)) as counter,
    ):
        servers.put_turtle(remote, "".join(works))
        allowed = [
            part for url in (remote, counter.url) for part in ("--allow-service", f"{url}/query")
        ]
        with (
            servers.bibkg(workspace, *allowed) as server,
            servers.oxigraph("--location", graph_of(workspace), command="serve-read-only") as plain,
        ):
            query = f"SELECT ?p ?n {{ ?p dblp:doi ?d SERVICE <{remote}/query> {{ ?w <urn:doi> ?d ; <urn:cited> ?n }} }}"
            ours, rows = repeated(5, Client(f"{server.url}/sparql").ask, query)
            theirs, same = Client(f"{plain}/query").ask(query)
            Client(f"{server.url}/sparql").ask(query.replace(remote, counter.url))
    assert len(rows) == 1000 and sorted(rows) == sorted(same)
    calls, moved = (
        len(counter.seen),
        sum(len(json.loads(r.reply)["results"]["bindings"]) for r in counter.seen),
    )
    report("requests and rows", f"{calls} and {moved:,}")
    report("time", f"{ours:.0f} ms, Oxigraph {theirs:,.0f} ms: {theirs / ours:.0f}×")
