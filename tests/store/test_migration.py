"""What a release stored opens whole. Each folder stays as that release wrote it."""

import json
import shutil
import tarfile

import pytest

from kg import Library, create_app
from tests.helpers import ROOT, column, exported, lasting_files

WORKSPACES = ROOT / "tests" / "workspaces"


def released(name, folder, has_cache):
    shutil.copytree(WORKSPACES / name, folder)
    if has_cache:
        with tarfile.open(WORKSPACES / f"{name}-cache.tar.xz") as archive:
            archive.extractall(folder)
    return Library(folder)


@pytest.mark.parametrize("has_cache", [True, False])
def test_the_first_workspace_of_format_1(tmp_path, has_cache):
    with released("format-1", tmp_path / "old", has_cache) as library:
        status = library.status()
        assert [each.name for each in status.sources] == [
            "lab/group.bib",
            "lab/okonde.ris",
            "slice",
        ]
        assert (status.base_iri, status.publications) == ("https://example.org/kg/", 32)
        assert library.explain("10.5555/lab.2").fields["year"] == "2014"
        jasper, juno = (library.explain(f"{given} Halloran-Ube") for given in ("Jasper", "Juno"))
        assert jasper.entity == juno.entity
        assert library.explain("rec/doi/10_5555/lab_20").entity.iri.endswith("/SadowyHV24")
        assert library.search("replaying") == [] and column(library, "newest") == [2025]
        assert library.check() == []


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_workspace_of_format_1_with_decisions_and_retired_iris(tmp_path, has_cache):
    """`served.json` has what that release answered for each path, and what it counted."""
    served = json.loads((WORKSPACES / "format-1-decided-served.json").read_text())
    with released("format-1-decided", tmp_path / "old", has_cache) as library:
        for state in ("as it was stored", "as migrated", "without the new cache"):
            status, client = library.status(), create_app(library).test_client()
            assert [status.publications, status.people, status.venues] == served["counts"]
            now = {
                path: client.get(f"/{path}.bib", follow_redirects=True) for path in served["paths"]
            }
            ends = {(target, now[path].request.path) for path, target in served["paths"].items()}
            assert {reply.status_code for reply in now.values()} == {200}
            assert len(ends) == len(dict(ends))
            assert len({end for _, end in ends}) == len(ends) - 1  # WIS 2019 was two volumes.
            assert library.explain("10.5555/lab.2").fields["year"] == "2014"
            assert not [each for each in library.problems() if each.source == "decisions.toml"]
            assert "Waiting for Boats" in exported(library, "bibtex") and library.check() == []
            library.refresh()
            if state == "as migrated":
                shutil.rmtree(tmp_path / "old" / "cache")
    assert json.loads((tmp_path / "old" / "manifest.json").read_text())["format"] == 3
    assert not (tmp_path / "old" / "redirects.tsv").exists()


def test_what_only_the_old_cache_knew_is_taken_over(tmp_path):
    """A decision that was edited after the last build retires IRIs that only that cache has."""
    with released("format-1-decided", tmp_path / "old", has_cache=True) as library:
        (tmp_path / "old" / "decisions.toml").write_text("")
        client = create_app(library).test_client()
        for path in json.loads((WORKSPACES / "format-1-decided-served.json").read_text())["paths"]:
            assert client.get(f"/{path}.bib", follow_redirects=True).status_code == 200, path


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_workspace_of_format_2(tmp_path, has_cache):
    """It has a slice, an encoding, an upload, a removed file, decisions and retired IRIs."""
    served = json.loads((WORKSPACES / "format-2-served.json").read_text())
    folder = tmp_path / "old"
    with released("format-2", folder, has_cache) as library:
        stored = lasting_files(folder)
        for state in ("as it was stored", "as migrated", "without the new cache"):
            status, client = library.status(), create_app(library).test_client()
            assert [status.publications, status.people, status.venues] == served["counts"]
            for path, target in served["paths"].items():
                reply = client.get(f"/{path}.bib", follow_redirects=True)
                assert (reply.status_code, reply.request.path) == (200, f"/{target}.bib")
            assert library.explain("10.5555/lab.2").fields["year"] == "2014"
            assert library.search("Łódź") and library.check() == []
            assert not [each for each in library.problems() if each.source == "decisions.toml"]
            locations = {source.name: source.location for source in status.sources}
            assert locations["typed.bib"] == str(folder / "uploads" / "typed.bib")
            assert (lasting_files(folder) == stored) == (state == "as it was stored")
            library.refresh()
            if state == "as migrated":
                shutil.rmtree(folder / "cache")
    listed = json.loads((folder / "manifest.json").read_text())
    assert (listed["format"], listed["folder lab"]["removed"]) == (3, ["annual-report.csv"])


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_workspace_of_format_1_whose_names_would_get_one_path(tmp_path, has_cache):
    with released("format-1-namesakes", tmp_path / "old", has_cache) as library:
        assert library.status().publications == 2 == library.refresh().publications
