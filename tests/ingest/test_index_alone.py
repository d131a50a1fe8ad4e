"""`store_graph = false`."""

import io

import pytest

from kg import Error, create_app
from tests.helpers import entry, exported, quads

PAPERS = entry(author="Ilka Varnholt and Bo Ek") + entry("b", title="Silt", author="I. Varnholt")


def test_the_jobs_work_without_a_graph_and_a_query_says_what_it_needs(make, tmp_path):
    library, whole = make(PAPERS, toml="store_graph = false"), make(PAPERS)
    assert not list(library.folder.glob("cache/*/graph"))
    assert library.verify(io.BytesIO(PAPERS.encode()))[0].verdict == "confirmed"
    assert library.search("varnhlot")[0].label.endswith("Varnholt")
    (reviewers := tmp_path / "pc.csv").write_text("name\nBo Ek\n")
    (authors := tmp_path / "authors.csv").write_text("paper,name\n1,Ilka Varnholt\n")
    assert library.conflicts(reviewers, authors) == whole.conflicts(reviewers, authors) != []
    assert library.report() == whole.report() and library.check() == []
    assert library.site(tmp_path / "site")
    for format in ("nq", "bibtex"):
        assert exported(library, format) == exported(whole, format)
    with pytest.raises(Error, match="store_graph"):
        library.query("totals")


def test_the_graph_is_built_from_the_index(make, monkeypatch):
    library, whole = make(PAPERS, toml="store_graph = false"), make(PAPERS)
    for changed in (library, whole):
        changed.fix("Silt", year=1999)
    (library.folder / "kg.toml").write_text("")
    monkeypatch.setattr("kg.readers.read", None)
    assert library.query("ASK { ?p kg:year 1999 }").boolean
    assert quads(library) == quads(whole) and library.schema() == whole.schema()
    (library.folder / "kg.toml").write_text("store_graph = false")
    library.refresh()
    assert not list(library.folder.glob("cache/*/graph"))


def test_a_server_without_a_graph_is_healthy(make):
    client = create_app(make(entry(), toml="store_graph = false")).test_client()
    assert client.get("/healthz").status_code == 200
