"""`kg push`, into Virtuoso and into Oxigraph's server."""

import os
import shutil

from benchmarks.measuring import kg, report
from kg import Library
from tests import servers


def run(bench):
    workspace, stores = bench.folder / "kdd", bench.folder / "stores"
    shutil.rmtree(stores, ignore_errors=True)
    kg("add", bench.bibtex / "kdd.bib.gz", "-w", workspace)
    triples = Library(workspace).status().triples
    os.environ.update(servers.VIRTUOSO_LOGIN)
    with (
        servers.virtuoso(stores / "virtuoso", buffers=400_000) as virtuoso,
        servers.oxigraph("--location", stores / "oxigraph") as oxigraph,
    ):
        for name, url in (
            ("Virtuoso", f"{virtuoso.url}/sparql-graph-crud-auth"),
            ("Oxigraph", f"{oxigraph}/store"),
        ):
            seconds = kg("push", url, "--graph", "urn:bench:pushed", "-w", workspace)
            measured = f"{triples:,} triples and their source's graph in {seconds:.0f} s"
            report(f"`kg push` to {name}", measured)
