"""Any records make a graph: no content of a source can fail a write."""

import shutil

import pytest

from kg import Library, create_app, readers
from kg.resolve import paths
from tests.helpers import IS_THOROUGH, column, entry, publications, quads, seeds
from tests.laws.colliding import Colliding


def linked_but_missing(library):
    return [fault for fault in library.check() if "linked to, but missing" in fault]


def records_in(library):
    return sum(len(paper.records) for paper in publications(library))


@pytest.mark.parametrize("seed", seeds(25))
def test_colliding_records_make_one_graph_whether_they_come_at_once_or_in_turn(make, seed):
    files = Colliding(seed).files()
    at_once, in_turn = make(files=files), make()
    for name in reversed(files):
        report = in_turn.add(shutil.copy(at_once.inbox / name, in_turn.inbox))
    assert report.records > 45 and records_in(in_turn) == report.records
    assert quads(in_turn) == quads(at_once) and not linked_but_missing(at_once)
    in_turn.remove("a.bib", "d.xml")
    del files["a.bib"], files["d.xml"]
    assert quads(in_turn) == quads(make(files=files))


def test_a_name_in_braces_and_the_same_words_without(make):
    name = "Harbour Board of the Northern Coast"
    library = make(entry("a", author=f"{{{name}}}") + entry("b", title="Tides", author=name))
    assert len(column(library, "SELECT ?a { ?p dblp:authoredBy ?a }")) == 2


@pytest.mark.parametrize("seed", seeds(4))
def test_entities_stay_apart_even_if_the_hashes_in_their_paths_collide(make, monkeypatch, seed):
    files = Colliding(seed).files()
    expected = make(files=files).status()
    monkeypatch.setattr(paths, "HASH_DIGITS", 0)
    library = make()
    for name, text in files.items():
        (library.inbox / name).write_text(text)
        report = library.add(library.inbox / name)
    assert (report.publications, report.venues) == (expected.publications, expected.venues)
    assert records_in(library) == report.records and not linked_but_missing(library)


def test_a_fault_in_a_reader_costs_only_the_file_that_meets_it(make, monkeypatch):
    def read(part, *more, read=readers.read, **options):
        return 1 / 0 if b"Tides" in part.data else read(part, *more, **options)

    library = make(entry(), entry(title="Tides"))
    shutil.rmtree(library.folder / "cache")
    monkeypatch.setattr(readers, "read", read)
    assert library.status().publications == 1
    assert "ZeroDivisionError" in library.problems()[0].message


def test_other_peoples_bibliographies_go_into_one_workspace_and_are_served(corpus, tmp_path):
    files = sorted((corpus / "wide" / "bibtex").iterdir())
    files = [file for file in files if IS_THOROUGH or file.stat().st_size < 60_000]
    with Library(tmp_path) as library:
        report = library.add(*files)
        assert report.sources == len(files)
        client = create_app(library).test_client()
        papers = publications(library)[:: report.publications // 20]
        pages = [path for paper in papers for path in (paper.path, paper.venue, *paper.authors[:1])]
        for address in ("/", "/sources", *(f"/{path}.html" for path in pages if path)):
            assert client.get(address).status_code == 200, address
