"""The stamp of a cache changes when results or the layout do, and a read makes do without."""

import hashlib
import json
import os
import shutil
import tarfile

import msgspec
import pytest

from kg import Error, Library, create_app
from kg.model import Entity, Mention, Problem
from kg.store import version
from kg.store.index import SCHEMA, SourceStats
from tests.helpers import CASES, EXAMPLES, ROOT, column, entry, exported

WORKSPACES = ROOT / "tests" / "workspaces"


def digest(lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def test_other_results_come_with_another_number(tmp_path):
    with Library(tmp_path) as library:
        library.add(*EXAMPLES, *sorted(set(CASES.iterdir()) - {CASES / "expected.json"}))
        reasons = [f"{each.left.iri} {each.right.iri} {each.why}" for each in library.doubts()]
        results = [*sorted(exported(library).splitlines()), *map(str, library.problems()), *reasons]
    advice = "results have changed: raise RESULTS in kg/store/version.py, then both values here"
    assert (version.RESULTS, digest(results)) == (6, "92ebb81ff0d4"), advice


def test_another_layout_comes_with_another_number():
    def without_prose(schema):
        if isinstance(schema, dict):
            return {k: without_prose(v) for k, v in schema.items() if k != "description"}
        return schema

    stored = msgspec.json.schema_components([Entity, Mention, Problem, SourceStats])[1]
    tables = [line for line in SCHEMA.splitlines() if not line.startswith("--")]
    layout = [*tables, json.dumps(without_prose(stored), sort_keys=True)]
    advice = "the layout has changed: raise LAYOUT in kg/store/version.py, then both values here"
    assert (version.LAYOUT, digest(layout)) == (6, "fce1a454136f"), advice


@pytest.fixture
def released(tmp_path):
    """A workspace of format 1 with the cache that its release built."""
    folder = shutil.copytree(WORKSPACES / "format-1", tmp_path / "old")
    with tarfile.open(WORKSPACES / "format-1-cache.tar.xz") as archive:
        archive.extractall(folder)
    return folder


def test_a_read_answers_from_an_older_cache_and_says_so_once(released):
    notes = []
    with Library(released, progress=lambda text, *_: notes.append(text)) as library:
        assert column(library, "newest") == [2025]
        assert library.explain("10.5555/lab.2").fields["year"] == "2014"
        assert library.explain("rec/doi/10_5555/lab_20").entity.iri.endswith("/SadowyHV24")
        assert library.search("varnholt")[0].label == "Ilka Varnholt"
        assert library.problems() and library.status().generation == 4
        assert len(notes) == 1 and "`kg refresh` improves it" in notes[0]
        assert (
            create_app(library).test_client().get("/pid/i/InventedVarnholt.html").status == "200 OK"
        )
        assert library.status().generation == 4
        library.refresh()
    notes.clear()
    with Library(released, progress=lambda text, *_: notes.append(text)) as library:
        assert library.status().generation == 5 and notes == []


def test_a_refresh_rebuilds_after_an_upgrade_of_a_library_that_shapes_results(make):
    library = make(entry())
    assert library.refresh() and library.status().generation == 1
    stamp = library.folder / "cache" / "1" / "stamp.json"
    stamp.write_text(stamp.read_text().replace('"ftfy ', '"ftfy 0.'))
    assert library.refresh() and library.status().generation == 2


def test_a_read_only_workspace_that_needs_a_rebuild_says_so(released, monkeypatch):
    stamp = released / "cache" / "4" / "stamp.json"
    newer = json.loads(stamp.read_text())
    newer["recipe"]["version"] = {"layout": version.LAYOUT + 1}
    stamp.write_text(json.dumps(newer))
    with monkeypatch.context() as patch, pytest.raises(Error, match=r"built again.*read-only"):
        patch.setattr(os, "access", lambda *_: False)  # Modes do not bind root.
        Library(released).status()
    assert Library(released).status().publications == 32
