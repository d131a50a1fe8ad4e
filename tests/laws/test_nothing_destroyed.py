"""Whatever bibkg overwrites, it first keeps. A command that only reads changes no lasting file."""

import shutil
import zipfile

import pytest

from kg import Error, create_app
from tests.formats import listing
from tests.helpers import column, entry, exported, kg, lasting_files, quads

TITLES = "SELECT ?title { ?p dblp:title ?title }"


def uploads(library):
    return [path.read_bytes() for path in sorted(library.folder.glob("uploads/*"))]


def test_an_export_does_not_replace_a_source_that_has_changed_since_it_was_read(make):
    library = make(listing([1]))
    (path := library.inbox / "0").write_text(text := listing([1, 2]))
    with pytest.raises(Error, match=r"has changed since it was read.*kg refresh"):
        library.export(path, "bibtex", replace=True)
    assert path.read_text() == text


def test_an_export_over_a_source_keeps_what_the_graph_lacks_and_says_where(make):
    library = make()
    (path := library.inbox / "refs.bib").write_text(text := listing(range(1, 9)) + "@misc{a, b = {")
    library.add(path, years="1991")
    for _ in range(2):
        done = kg("export", "-o", path, "--replace", "-w", library.folder, check=True)
    assert uploads(library)[-1] == text.encode()
    assert f"as {library.folder}/uploads/refs-2.bib" in done.stderr


@pytest.mark.parametrize("other", ["Wybrzeże", "潮汐"])
def test_an_export_over_a_source_is_read_rightly_under_its_remembered_encoding(make, other):
    library = make(entry("b", title=other, author="Bo Lund"))
    (path := library.inbox / "polish.bib").write_text(entry(title="Łódź"), "cp1250")
    library.add(path, encoding="cp1250")
    library.export(path, "bibtex", replace=True)
    library.refresh(), library.remove("0")
    assert set(column(library, TITLES)) == {"Łódź", other}


@pytest.mark.parametrize("is_refreshed_between", [False, True])
def test_a_source_that_an_export_has_replaced_is_followed_when_it_is_renamed(
    make, is_refreshed_between
):
    library = make()
    (path := library.inbox / "a.bib").write_text(listing(range(1, 9)))
    library.add(library.inbox)
    library.export(library.inbox / "preview.ris", "ris")
    library.export(path, "bibtex", replace=True)
    if is_refreshed_between:
        library.refresh()
    for name in ("b.bib", "c.bib"):
        path = path.rename(path.with_name(name))
        assert library.refresh().problems == []
        assert [source.name for source in library.status().sources] == [f"in/{name}"]


def test_an_export_keeps_any_file_of_the_users_but_not_its_own_last_one(make, tmp_path):
    library = make(entry())
    (path := tmp_path / "thesis.bib").write_text("years of work")
    for format in ("bibtex", "ris", "csv"):
        library.export(path, format)
    assert uploads(library) == [b"years of work"]


def test_an_export_in_place_of_a_file_that_is_gone_keeps_its_last_copy(make):
    library = make(text := entry() + "% a remark")
    (library.inbox / "0").unlink()
    library.export(library.inbox / "0", "ris", replace=True)
    assert uploads(library) == [text.encode()]


@pytest.mark.parametrize(
    "name", ["uploads", "sources", "cache", "queries", "static", "templates", "."]
)
def test_no_site_goes_into_the_workspaces_own_folders(make, name):
    library = make(entry())
    before = lasting_files(library.folder)
    with pytest.raises(Error, match="belongs to the workspace"):
        library.site(library.folder / name)
    assert lasting_files(library.folder) == before


def test_no_export_goes_into_uploads(make):
    library = make(entry())
    for options in ({"format": "bibtex", "replace": True}, {"format": "parquet"}, {"shard_mb": 1}):
        with pytest.raises(Error, match="belongs to the workspace"):
            library.export(library.folder / "uploads" / "refs", **options)
    assert not (library.folder / "uploads").exists()


def test_a_site_keeps_a_published_file_whose_original_is_out_of_reach(make, tmp_path):
    library = make(entry(pdf="paper.pdf"))
    (library.inbox / "paper.pdf").write_bytes(b"%PDF")
    library.site(site := tmp_path / "site")
    library.inbox.rename(tmp_path / "unmounted")
    assert library.site(site) == 0 and (site / "files" / "paper.pdf").read_bytes() == b"%PDF"


def test_a_site_keeps_the_pages_that_were_edited_by_hand(make, tmp_path):
    library = make(entry())
    library.site(site := tmp_path / "site")
    (site / "index.html").write_text("Welcome")
    assert library.site(site) == 1 and library.site(site) == 0
    (kept,) = library.folder.glob("uploads/*")
    assert zipfile.ZipFile(kept).read("index.html") == b"Welcome"


def test_an_older_manifest_costs_no_stored_copy(make):
    library = make(listing(range(1, 5)))
    older = (listed := library.folder / "manifest.json").read_bytes()
    (library.inbox / "0").write_text(listing(range(1, 6)))
    (library.inbox / "1").write_text(listing([9]))
    library.add(library.inbox / "0", library.inbox / "1")
    (library.inbox / "1").unlink()
    newer = listed.read_bytes()
    listed.write_bytes(older)
    before = lasting_files(library.folder)
    assert library.status().publications == 5 and lasting_files(library.folder) == before
    library.refresh()
    listed.write_bytes(newer)
    assert library.status().publications == 6 and library.check() == []


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("damage", [None, b"damage"])
def test_a_lost_copy_is_taken_from_its_file_again(make, has_cache, damage):
    library = make(entry())
    before, stored, text = (
        quads(library),
        lasting_files(library.folder),
        exported(library, "bibtex"),
    )
    (copy,) = library.folder.glob("sources/*")
    copy.write_bytes(damage) if damage else copy.unlink()
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    assert quads(library) == before and exported(library, "bibtex") == text
    library.refresh()
    assert lasting_files(library.folder) == stored and library.check() == []


def test_a_lost_copy_whose_file_is_gone_costs_that_source_alone_until_it_is_back(make):
    library = make(listing([1]))
    (copy,) = library.folder.glob("sources/*")
    (library.inbox / "1").write_text(listing([2, 3]))
    library.add(library.inbox / "1")
    content = copy.read_bytes()
    copy.unlink(), (library.inbox / "0").unlink()
    assert exported(library, "bibtex").count("@") == 3  # The cache still has its records.
    shutil.rmtree(library.folder / "cache")
    assert library.status().publications == 2 == library.refresh().publications
    assert "stored copy is missing" in library.problems()[0].message and library.check()
    copy.write_bytes(content)
    assert library.refresh().publications == 3


@pytest.mark.parametrize("has_cache", [True, False])
def test_no_command_that_reads_changes_a_lasting_file(make, tmp_path, has_cache):
    library = make(listing(range(1, 5)))
    typed = '[[fix]]\npublications = ["0#k0"]\nyear = "1900"\n'
    (library.folder / "decisions.toml").write_text(typed)
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    before = lasting_files(library.folder)
    assert library.explain("0#k0").fields["year"] == "1900" and library.check() == []
    library.export(tmp_path / "graph.nt"), library.site(tmp_path / "site"), create_app(library)
    library.network("coauthors", tmp_path / "network.gexf"), library.doubts(), library.report()
    assert lasting_files(library.folder) == before
    # What the decision meant when it was first applied still holds when the keys move.
    (library.inbox / "0").write_text(listing(range(4, 0, -1)))
    library.refresh()
    assert library.explain("0#k3").fields["year"] == "1900"
