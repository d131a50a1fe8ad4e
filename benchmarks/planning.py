"""Every order of the patterns of ten typical queries."""

from itertools import permutations
from statistics import median

from benchmarks.measuring import Client, report
from benchmarks.serving import graph_of
from tests import servers

QUERIES = {
    "first-author papers": "?s dblp:signatureOrdinal 1 | ?s dblp:signatureCreator {author} | ?s dblp:signaturePublication ?p",
    "papers by name": "?a rdfs:label {name} | ?p dblp:authoredBy ?a | ?p dblp:title ?t",
    "papers of a year by name": "?a rdfs:label {name} | ?p dblp:authoredBy ?a | ?p kg:year 2020 | ?p a dblp:Publication",
    "co-authors": "?p dblp:authoredBy {author} | ?p dblp:authoredBy ?b | ?b rdfs:label ?n | ?b a dblp:Person",
    "by DOI": "?p dblp:doi {doi} | ?p a dblp:Inproceedings | ?p dblp:title ?t",
    "a venue's year": "?v rdfs:label 'CIDR' | ?p dblp:publishedInStream ?v | ?p kg:year 2020 | ?p dblp:title ?t",
    "authors in order": "?p dblp:doi {doi} | ?p dblp:hasSignature ?s | ?s a dblp:AuthorSignature | ?s dblp:signatureOrdinal ?i",
    "an author in a venue": "?p dblp:publishedInStream {venue} | ?p dblp:authoredBy {author} | ?p kg:year ?y",
    "an author by filter": "?p dblp:authoredBy ?a | ?p dblp:title ?t | ?p a dblp:Publication | FILTER(?a = {author})",
    "an author's venues": "?a rdfs:label {name} | ?p dblp:authoredBy ?a | ?p dblp:publishedInStream ?v | ?v a dblp:Stream",
}
SAMPLE = """SELECT ?a ?name ?doi ?v { ?a kg:publicationCount 30 ; rdfs:label ?name . ?s dblp:signatureCreator ?a ;
    dblp:signatureOrdinal 1 ; dblp:signaturePublication ?p . ?p kg:year 2020 ; dblp:doi ?doi ; dblp:publishedInStream ?v
} ORDER BY ?p LIMIT 1"""


def run(bench):
    workspace = bench.workspace()
    with (
        servers.bibkg(workspace) as server,
        servers.oxigraph("--location", graph_of(workspace), command="serve-read-only") as url,
    ):
        ours, plain = Client(f"{server.url}/sparql"), Client(f"{url}/query")
        ((author, name, doi, venue),) = ours.ask(SAMPLE)[1]
        terms = {
            "author": f"<{author}>",
            "name": f'"{name}"',
            "doi": f"<{doi}>",
            "venue": f"<{venue}>",
        }
        for what, patterns in QUERIES.items():
            orders = permutations(patterns.format(**terms).split(" | "))
            queries = [f"SELECT * {{ {' . '.join(order)} }}" for order in orders]
            # In rounds, so that a slow moment of the machine is not blamed on one order.
            rounds = [[ours.ask(query) for query in queries] for _ in range(7)]
            planned, unplanned = [], []
            for query, *answers in zip(queries, *rounds, strict=True):
                rows, (theirs, same) = answers[0][1], plain.ask(query)
                assert rows and sorted(map(sorted, rows)) == sorted(map(sorted, same)), query
                planned.append(median(took for took, _ in answers))
                unplanned.append(theirs)
            worst = max(planned)
            found = f"{min(planned):.1f} to {worst:.1f} ms; Oxigraph {min(unplanned):.1f} to {max(unplanned):.0f} ms"
            report(what, found)
