"""No write loses records unasked, and each says what it changed."""

import shutil
import subprocess

import pytest

from kg import Error
from kg.model import Change
from tests import formats
from tests.formats import listing
from tests.helpers import column, entry, kg
from tests.servers import BIN


def names(library):
    return [source.name for source in library.status().sources]


def volumes(library):
    return sorted(map(int, column(library, "SELECT ?v { ?p a dblp:Publication ; swrc:volume ?v }")))


@pytest.fixture
def watching(make):
    """Makes a library that has added the folder `in`, with these files."""

    def made(**files):
        library = make()
        for name, text in files.items():
            (library.inbox / name).write_text(text)
        library.add(library.inbox)
        return library

    return made


@pytest.mark.parametrize("has_cache", [True, False])
def test_another_file_under_a_known_name_is_refused_until_replace(make, has_cache):
    library = make(listing(range(1, 4)))
    (other := library.inbox / "other").write_text(listing(range(3, 9), formats.ris))
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    with pytest.raises(
        Error, match=r"0 stays as it was.*fits 1 of its 3.*another --name.*--replace"
    ):
        library.add(other, name="0")
    assert volumes(library) == [1, 2, 3]
    assert library.add(other, name="0", replace=True).changes == [Change("0", 5, 0, 2)]


def test_the_same_records_from_another_place_need_no_replace(make):
    library = make(listing(range(1, 9)))
    (other := library.inbox / "other").write_text(listing(range(9, 1, -1)))
    assert library.add(other, name="0").changes == [Change("0", 1, 0, 1)]


def test_a_download_that_took_the_place_of_the_last_is_kept_beside_it_under_a_new_name(make):
    library = make(listing(range(1, 9)))
    (library.inbox / "0").write_text(listing(range(8, 12)))
    done = kg("refresh", "-w", library.folder)
    assert done.returncode == 1 and "seems to be another file" in done.stderr
    assert library.add(library.inbox / "0", name="second").changes == [Change("second", 4, 0, 0)]
    assert not library.refresh().failed
    assert names(library) == ["0", "second"] and volumes(library) == [*range(1, 12)]


@pytest.mark.parametrize(
    ("before", "after"), [([1], [2]), ([1, 2], [3]), ([1, 2, 3], [1]), (range(1, 6), [5, 6])]
)
def test_a_small_file_is_easy_to_edit(make, before, after):
    library = make(listing(before))
    (library.inbox / "0").write_text(listing(after))
    assert not library.refresh().failed and volumes(library) == after


def test_a_narrower_slice_is_no_loss(make):
    library = make(listing(range(1, 20)))
    assert library.add(library.inbox / "0", years="1991").changes == [Change("0", 0, 0, 18)]


@pytest.mark.parametrize("writer", formats.WRITERS)
def test_a_file_that_ends_in_mid_record_keeps_its_old_state(make, writer):
    whole = listing(range(1, 21), writer)
    library = make(whole)
    start = whole.index(formats.paper(17).title)
    for end in (start + 9, start + len(formats.paper(17).title) + 3):
        (library.inbox / "0").write_text(whole[:end])
        for report in (library.refresh(), library.refresh()):
            assert (report.records, report.failed) == (20, ["0"])
            assert "ends in mid-record" in report.problems[0].message
    (library.inbox / "0").write_text(listing(range(1, 18), writer))
    assert library.refresh().changes == [Change("0", 0, 0, 3)]


@pytest.mark.parametrize("writer", [formats.medline, formats.table])
def test_a_format_without_end_marks_is_known_to_be_cut_by_its_last_record(make, writer):
    whole = listing(range(101, 121), writer)
    library = make(whole)
    (library.inbox / "0").write_text(whole[: whole.rindex("116") + 1] + "\n")
    assert library.refresh().failed == ["0"]


def test_a_half_written_file_fails_the_refresh_but_not_the_other_sources(watching):
    library = watching(a=listing(range(1, 101)), b=listing([200]))
    (library.inbox / "a").write_text(listing(range(1, 7))[:-40])
    (library.inbox / "b").write_text(listing([200, 201]))
    done = kg("refresh", "-w", library.folder)
    assert done.returncode == 1 and done.stdout.startswith("102 publications")
    assert "in/b: 1 record gained, 0 changed, 0 lost" in done.stderr
    assert kg("add", "--replace", library.inbox, "-w", library.folder).returncode == 0
    assert library.status().publications < 10


def test_a_forgotten_last_brace_loses_nothing_and_so_is_taken(make):
    library = make(listing(range(1, 9)))
    (library.inbox / "0").write_text(listing(range(1, 10))[:-2])
    assert library.refresh().changes == [Change("0", 1, 0, 0)]


def test_a_write_counts_records_by_what_they_say(make):
    library = make(listing(range(1, 9)), listing([20]))
    papers = [formats.paper(number) for number in (9, 8, 7, 6, 5, 4, 3)]
    papers[1] = papers[1]._replace(title=papers[1].title + "s", year=2001)
    papers[2] = papers[2]._replace(doi="10.5555/new")
    (library.inbox / "0").write_text(formats.bibtex(papers))
    assert library.refresh().changes == [Change("0", 1, 2, 2)]
    assert library.refresh().changes == []
    assert library.remove("1").changes == [Change("1", 0, 0, 1)]


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("numbers", [range(1, 9), range(9, 1, -1)])
def test_a_renamed_file_is_followed(watching, numbers, has_cache):
    library = watching(old=listing(range(1, 9)))
    (library.inbox / "old").unlink()
    (library.inbox / "sub").mkdir()
    (new := library.inbox / "sub" / "new").write_text(listing(numbers))
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    (change,) = library.refresh().changes
    assert (change.source, change.was, names(library)) == ("in/sub/new", "in/old", ["in/sub/new"])
    new.write_text(listing(range(4, 9)))
    assert not library.refresh().problems and volumes(library) == [4, 5, 6, 7, 8]


def test_a_renamed_file_that_is_half_written_keeps_its_old_state(watching):
    library = watching(old=listing(range(1, 21)))
    (library.inbox / "old").unlink()
    (library.inbox / "new").write_text(listing(range(1, 16))[:-40])
    assert library.refresh().failed == ["in/new"] and len(volumes(library)) == 20


def test_rdf_that_is_cut_before_its_authors_keeps_its_old_state(make):
    authors = '<urn:p1> dc:creator "Ann Berg" .\n<urn:p2> dc:creator "Bo Lund" .\n'
    library = make((papers := listing([1, 2], formats.turtle)) + authors)
    (library.inbox / "0").write_text(papers + authors[:15])
    assert (library.refresh().failed, library.status().people) == (["0"], 2)


def test_a_file_that_was_copied_first_and_deleted_later_is_followed(watching):
    library = watching(old=listing(range(1, 9)))
    shutil.copy(library.inbox / "old", library.inbox / "new")
    library.refresh()
    (library.inbox / "old").unlink()
    assert not library.refresh().problems and names(library) == ["in/new"]


def test_another_databases_export_is_no_rename(watching):
    library = watching(scopus=listing(range(1, 9)))
    (library.inbox / "scopus").unlink()
    (library.inbox / "wos").write_text(listing(range(3, 12), formats.wos))
    library.refresh()
    assert names(library) == ["in/scopus", "in/wos"]


def test_a_file_may_be_moved_aside_for_a_new_one(watching):
    library = watching(refs=listing(range(1, 9)))
    (library.inbox / "refs").rename(library.inbox / "refs-old")
    (library.inbox / "refs").write_text(listing([20]))
    assert not library.refresh().failed and len(volumes(library)) == 9


def test_removing_a_folder_leaves_its_namesake_watched(make, tmp_path):
    library = make()
    for number, parent in enumerate("ab", 1):
        (folder := tmp_path / parent / "lab").mkdir(parents=True)
        (folder / f"{parent}.bib").write_text(listing([number]))
        library.add(folder)
    library.remove("lab")
    (folder / "later.bib").write_text(listing([3]))
    library.refresh()
    assert names(library) == ["b/lab/b.bib", "b/lab/later.bib"]


@pytest.mark.parametrize("by", ["path", "symbolic link", "hard link"])
def test_no_command_writes_over_a_source(make, tmp_path, by):
    library = make(text := listing(range(1, 9)))
    target = source = library.inbox / "0"
    if by != "path":
        target = tmp_path / "link"
        target.symlink_to(source) if by == "symbolic link" else target.hardlink_to(source)
    for command in (["export", "-f", "bibtex"], ["network", "coauthors", "-f", "gexf"]):
        done = kg(*command, "-o", target, "-w", library.folder)
        assert done.returncode == 1 and "is the source 0" in done.stderr
        assert source.read_text() == text
    library.export(target, "ris", replace=True)
    assert target.read_text().startswith("TY  - ")


def test_no_export_writes_over_the_workspace(make):
    library = make(entry())
    with pytest.raises(Error, match="belongs to the workspace"):
        library.export(library.folder / "manifest.json", "csl", replace=True)


def test_what_bibkg_wrote_into_an_added_folder_is_not_read_back(watching):
    library = watching(refs=listing(range(1, 4)))
    for format in ("bibtex", "nt", "parquet"):
        library.export(library.inbox / f"all-{format}", format)
    library.export(library.inbox / "all.ris.gz", "ris")
    library.site(library.inbox / "public")
    library.network("coauthors", library.inbox / "network.json")
    titles = "SELECT ?title ?year { ?p dblp:title ?title ; kg:year ?year }"
    for name, command in (
        ("piped", ["export", "-f", "csv"]),
        ("rows", ["query", titles, "-f", "csv"]),
    ):
        with (library.inbox / name).open("w") as file:
            subprocess.run([BIN / "kg", *command, "-w", library.folder], stdout=file, check=True)
    (library.inbox / "refs").write_text(listing([1, 2]))
    library.refresh()
    assert names(library) == ["in/refs"] and volumes(library) == [1, 2]
    assert library.add(library.inbox / "all-bibtex").publications == 3


def test_a_file_that_is_replaced_keeps_its_mode_and_its_link(make, tmp_path):
    library = make(entry(doi="10.5555/a"))
    for name in ("decisions.toml", "out.bib"):
        (tmp_path / name).touch(0o600)
        (library.folder / name).symlink_to(tmp_path / name)
    (library.folder / "manifest.json").chmod(0o600)
    library.fix("10.5555/a", year=1999)
    library.export(library.folder / "out.bib", "bibtex")
    assert all("1999" in (tmp_path / name).read_text() for name in ("decisions.toml", "out.bib"))
    library.undo()
    assert (library.folder / "decisions.toml").is_symlink()
    for name in ("decisions.toml", "out.bib", "manifest.json"):
        assert (library.folder / name).stat().st_mode & 0o777 == 0o600
