"""Every canned query that stays in the graph, uncached, for the entities that cost it most."""

from urllib.parse import urlencode

from benchmarks.measuring import Client, kg, repeated, report
from kg import Library
from tests import servers

# For each parameter, the pattern whose commonest ?x is its value.
COMMONEST = {
    "author": "?p dblp:authoredBy ?x",
    "editor": "?p dblp:editedBy ?x",
    "venue": "?p dblp:publishedInStream ?x",
    "volume": "?p dblp:publishedAsPartOf ?x",
    "publication": "?x kg:reference|dblp:authoredBy ?p",
    "institution": "?p kg:institution ?x",
    "country": "?p kg:authorCountry ?code . ?x kg:code ?code",
    "keyword": "?p kg:keyword ?x",
    "year": "?p kg:year ?x",
    "doi": "?p dblp:doi ?x",
    "source": "GRAPH ?x { ?p a kg:Record }",
    "firstPerson": "?p dblp:authoredBy/rdfs:label ?x",
}
ALIKE = {"person": "author", "resource": "venue", "among": "author", "secondPerson": "firstPerson"}


def run(bench):
    kg("add", bench.corpus / "bibliometrics", "-w", small := bench.folder / "bibliometrics")
    for name, workspace in (("bibliometrics", small), ("dblp", bench.workspace())):
        with servers.bibkg(workspace) as server, Library(workspace) as library:
            times = dict(timings(Client(f"{server.url}/sparql"), library.queries()))
        slowest = sorted(times, key=times.get, reverse=True)[:6]
        report(
            f"{name}: the slowest of {len(times)}",
            ", ".join(f"{q} {times[q]:.0f} ms" for q in slowest),
        )


def timings(client, queries):
    values = {"since": 2015}
    for name, pattern in COMMONEST.items():
        _, rows = client.ask(
            f"SELECT ?x {{ {pattern} }} GROUP BY ?x ORDER BY DESC(COUNT(*)) ?x LIMIT 1"
        )
        values[name] = rows[0][0] if rows else "urn:bench:none"
    for query in (each for each in queries if "federated" not in each.tags):
        needed = (each.name for each in query.parameters if each.is_needed)
        given = {name: values[ALIKE.get(name, name)] for name in needed}
        yield (
            query.name,
            repeated(3, client.get, f"/queries/{query.name}?{urlencode(given)}", "*/*")[0],
        )
