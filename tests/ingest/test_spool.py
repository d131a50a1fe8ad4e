"""A build gives the same graph when its values go to disk and its store is loaded in pieces."""

from kg.ingest import lifting, spool
from kg.sparql.columns import staging
from kg.store import graph
from tests.helpers import EXAMPLES, bag

EVERYTHING = (
    "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } FILTER(!isBlank(?s) && !isBlank(?o)) }"
)


def test_a_build_that_spills(make, monkeypatch):
    whole, spilled = make(), make()
    whole.add(*EXAMPLES)
    monkeypatch.setattr(spool, "BUFFER", 500)
    monkeypatch.setattr(lifting, "ENTITY_BATCH", 5000)
    monkeypatch.setattr(graph, "AMPLE_MEMORY", 10**15)
    monkeypatch.setattr(graph, "MEMORY_PER_PIECE", 10**15)
    monkeypatch.setattr(staging, "PIECE", 50_000)
    spilled.add(*EXAMPLES)
    assert bag(spilled.query(EVERYTHING)) == bag(whole.query(EVERYTHING))
    assert len(whole.query(EVERYTHING)) > 3000 and spilled.check() == []
