"""The other tools, each run as `python -m benchmarks.peers NAME ARGUMENT…`."""

import gzip
import subprocess
import sys
from contextlib import contextmanager

from tests import servers

PEER = [sys.executable, "-m", "benchmarks.peers"]
GRAPH = "urn:bench:merged"


def bulk_load(dump, folder):
    from pyoxigraph import RdfFormat, Store

    store = Store(folder)
    store.bulk_load(path=dump, format=RdfFormat.N_QUADS)
    store.optimize()


def script(path, folder):
    """What one writes in an afternoon: no merging, no sources, no search."""
    import bibtexparser
    from bibtexparser import middlewares
    from rdflib import RDF, RDFS, Graph, Literal, Namespace, URIRef

    dblp, graph = Namespace("https://dblp.org/rdf/schema#"), Graph("Oxigraph")
    graph.open(folder, create=True)
    steps = [middlewares.LatexDecodingMiddleware(), middlewares.SeparateCoAuthors()]
    with gzip.open(path, "rt") as file:
        entries = bibtexparser.parse_string(file.read(), append_middleware=steps).entries
    for number, entry in enumerate(entries):
        paper = URIRef(f"urn:paper:{number}")
        graph.add((paper, RDF.type, dblp.Publication))
        for name in ("title", "year", "booktitle", "pages", "doi", "url", "publisher"):
            if name in entry:
                graph.add((paper, dblp[name], Literal(entry[name])))
        for at, name in enumerate(getattr(entry.get("author"), "value", ()), 1):
            person, signature = URIRef(f"urn:person:{name.encode().hex()}"), URIRef(f"{paper}#{at}")
            graph.add((paper, dblp.authoredBy, person))
            graph.add((paper, dblp.hasSignature, signature))
            graph.add((person, RDF.type, dblp.Person))
            graph.add((person, RDFS.label, Literal(name)))
            graph.add((signature, dblp.signatureCreator, person))
            graph.add((signature, dblp.signatureOrdinal, Literal(at)))
            graph.add((signature, dblp.signatureDblpName, Literal(name)))


def rdflib_endpoint(folder, port):
    """On Oxigraph, which is its fastest store."""
    import uvicorn
    from oxrdflib import OxigraphStore
    from pyoxigraph import Store
    from rdflib import Dataset
    from rdflib_endpoint import SparqlEndpoint

    app = SparqlEndpoint(graph=Dataset(OxigraphStore(store=Store.read_only(folder))))
    uvicorn.run(app, host="127.0.0.1", port=int(port), log_level="error")


@contextmanager
def virtuoso(workspace, folder):
    """Runs it with the whole graph, which `kg export` and its bulk loader bring there."""
    from benchmarks.measuring import kg, report, timed
    from kg import Library

    if is_new := not (folder / "virtuoso.db").exists():
        kg("export", "-w", workspace, "-o", folder / "shards", "--shard-mb", 200, "-f", "nq")
    with servers.virtuoso(folder, rows=1_000_000, buffers=400_000) as server:
        if is_new:
            load = (
                f"exec=ld_dir('{folder}/shards', '*.gz', '{GRAPH}'); rdf_loader_run(); checkpoint;"
            )
            seconds, _ = timed(subprocess.check_output, ["isql-vt", server.sql, "dba", "dba", load])
            triples = Library(workspace).status().triples
            report(
                "Virtuoso's bulk loader",
                f"{triples:,} triples and the sources' graphs in {seconds:.0f} s",
            )
        yield server


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
