"""A project, which is a workspace with the user's files beside it, is copied, moved and cloned."""

import json
import re
import shutil
import subprocess

import pytest

from kg import Error, Library, create_app
from tests.faults import papers
from tests.helpers import column, lasting_files, program

YEARS = "SELECT ?year { ?p kg:year ?year } ORDER BY ?year"


@pytest.fixture(params=["refs/a.bib", "refs", "."])
def project(request, tmp_path):
    """Its one file is added by itself, by its folder, or with the whole project."""
    (folder := tmp_path / "one" / "project").joinpath("refs").mkdir(parents=True)
    (folder / "refs" / "a.bib").write_text(papers(0, 2))
    with Library(folder / "kg-data") as library:
        library.add(folder / request.param)
    return folder


def without_cache(workspace, has_cache):
    if not has_cache:
        shutil.rmtree(workspace / "cache")
    return Library(workspace)


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_copy_reads_and_guards_its_own_files(project, tmp_path, has_cache):
    copy = shutil.copytree(project, tmp_path / "copy")
    (project / "refs" / "a.bib").write_text(papers(0, 4))
    with without_cache(copy / "kg-data", has_cache) as library:
        with pytest.raises(Error, match="is the source"):
            library.export(copy / "refs" / "a.bib", "bibtex")
        (copy / "refs" / "a.bib").write_text(papers(0, 3))
        assert library.refresh().publications == 3
        (copy / "refs" / "a.bib").unlink()
        assert library.refresh().publications == 3


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_workspace_that_is_moved_alone_finds_its_files(project, tmp_path, has_cache):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "unrelated.bib").write_text(papers(9, 1))
    moved = shutil.move(project / "kg-data", tmp_path / "elsewhere")
    with without_cache(tmp_path / moved, has_cache) as library:
        for count in (3, 4):
            (project / "refs" / "a.bib").write_text(papers(0, count))
            assert library.refresh().publications == count


def test_a_copy_still_finds_a_file_outside_the_project(project, tmp_path):
    (outside := tmp_path / "one" / "zotero.bib").write_text(papers(5, 1))
    Library(project / "kg-data").add(outside)
    copy = shutil.copytree(project, tmp_path / "copy")
    outside.write_text(papers(5, 2))
    assert Library(copy / "kg-data").refresh().publications == 4


def git(folder, *arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    command = [program("git"), *identity, "-C", folder, *arguments]
    return subprocess.run(command, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "add", "--all"), git(folder, "commit", "--message", "Change")


@pytest.mark.parametrize("is_one_paper", [False, True])
def test_two_clones_each_get_a_fix_and_a_source_and_are_merged(project, tmp_path, is_one_paper):
    git(project, "init"), commit(project)
    fixes = {"year": 2001}, {"year": 2002} if not is_one_paper else {"volume": 7}
    for number, fields in enumerate(fixes):
        git(tmp_path, "clone", project, clone := tmp_path / f"clone-{number}")
        with Library(clone / "kg-data") as library:
            assert library.status().publications == 2 == library.refresh().publications
            assert git(clone, "status", "--porcelain") == ""
            library.fix(f"10.5555/{0 if is_one_paper else number}", **fields)
            (clone / f"new-{number}.bib").write_text(papers(5 + number, 1))
            library.add(clone / f"new-{number}.bib")
            library.fix(f"10.5555/{5 + number}", year=1990, doi=f"10.5555/moved{number}")
        commit(clone)
    git(clone, "pull", "--no-rebase", tmp_path / "clone-0")
    with Library(clone / "kg-data") as library:
        with pytest.raises(Error, match=r"manifest.json:\d+: git has left a conflict"):
            library.status()
        for name in git(clone, "diff", "--name-only", "--diff-filter=U").split():
            (clone / name).write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", (clone / name).read_text()))
        merged = lasting_files(library._workspace.folder)
        assert column(library, YEARS) == [1990, 1990, 2001, 2020 if is_one_paper else 2002]
        assert library.explain("10.5555/0").fields["volume"] == ("7" if is_one_paper else "")
        assert library.problems() == [] and library.check() == []
        assert all(str(clone) in source.location for source in library.status().sources)
        assert create_app(library).test_client().get("/rec/doi/10_5555/5").status_code == 301
        assert lasting_files(library._workspace.folder) == merged
        assert library.undo().publications == 4


def test_a_merge_may_repeat_a_source_or_give_two_files_one_name(make):
    library, other = make(papers(0, 1)), make(papers(1, 2))
    shutil.copytree(other.folder / "sources", library.folder / "sources", dirs_exist_ok=True)
    (start, ours, *end), (_, theirs, *_) = (
        (each.folder / "manifest.json").read_text().splitlines() for each in (library, other)
    )
    outdated = re.sub(r'"hash": "\w+"', '"hash": "gone"', ours)
    lines = start, ours, outdated, theirs.replace("../in/0", "../../1/in/0"), *end
    (library.folder / "manifest.json").write_text("\n".join(lines))
    assert [(s.name, s.read) for s in library.status().sources] == [("0", 1), ("0-2", 2)]
    assert library.refresh().problems == [] and library.check() == []


def test_a_copy_whose_folder_is_renamed_at_once_lets_go_of_the_original(project, tmp_path):
    copy = shutil.copytree(project, tmp_path / "copy")
    (copy / "refs").rename(copy / "papers")
    with Library(copy / "kg-data") as library:
        library.add(copy / "papers")
        (project / "refs" / "a.bib").write_text(papers(0, 4))
        assert (library.refresh().sources, library.status().publications) == (1, 2)


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_a_project_of_format_2_that_was_carried_elsewhere_reads_its_own_files(
    project, tmp_path, carry
):
    (stored,) = project.glob("kg-data/sources/*")
    source = {"name": "a.bib", "location": str(project / "refs" / "a.bib"), "hash": stored.stem}
    (project / "kg-data" / "manifest.json").write_text(
        json.dumps({"format": 2, "sources": [source]})
    )
    carry(project, new := tmp_path / "new")
    (new / "refs" / "a.bib").write_text(papers(0, 3))
    assert without_cache(new / "kg-data", has_cache=False).refresh().publications == 3
