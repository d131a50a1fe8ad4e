from kg.ingest import lifting
from kg.ingest.batches import batched_by_size
from kg.jobs.exporting import dump
from tests.helpers import entry


def test_a_batch_ends_when_it_has_reached_the_size():
    items = ["aaaa", "b", "cc", "d", "e"]
    assert list(batched_by_size(items, 3)) == [["aaaa"], ["b", "cc"], ["d", "e"]]


def test_papers_with_long_lists_of_authors_are_lifted_one_by_one(make, monkeypatch):
    authors = " and ".join(f"Ann {'B' + 'e' * (n % 20) + 'r' * (n // 20)}g" for n in range(200))
    papers = (
        entry(f"k{n}", title=f"Boson {n}", doi=f"10.5555/{n}", author=authors) for n in range(3)
    )
    monkeypatch.setattr(lifting, "ENTITY_BATCH", 5000)
    with make("".join(papers))._workspace.reading() as view:
        chunks = list(dump(view, with_sources=False, progress=view.progress))
    assert [n for chunk in chunks if (n := chunk.count(b"#hasSignature> <http://localhost"))] == [
        200,
        200,
        200,
    ]
