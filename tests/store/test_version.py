"""The stamp of a cache changes when results or the layout do, and a read makes do without."""

import hashlib
import json
import os

import msgspec
import pytest

from kg import Error, Library
from kg.model import Entity, Mention, Problem
from kg.store import cache, version
from kg.store.index import SCHEMA, SourceStats
from tests.helpers import CASES, EXAMPLES, entry, exported


def digest(lines):
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()[:12]


def test_other_results_come_with_another_number(tmp_path):
    with Library(tmp_path) as library:
        library.add(*EXAMPLES, *sorted(set(CASES.iterdir()) - {CASES / "expected.json"}))
        reasons = [f"{each.left.iri} {each.right.iri} {each.why}" for each in library.doubts()]
        results = [*sorted(exported(library).splitlines()), *map(str, library.problems()), *reasons]
    advice = "results have changed: raise RESULTS in kg/store/version.py, then both values here"
    assert (version.RESULTS, digest(results)) == (14, "e2a2a6e7cc14"), advice


def test_another_layout_comes_with_another_number():
    def without_prose(schema):
        if isinstance(schema, dict):
            return {k: without_prose(v) for k, v in schema.items() if k != "description"}
        return schema

    stored = msgspec.json.schema_components([Entity, Mention, Problem, SourceStats])[1]
    tables = [line for line in SCHEMA.splitlines() if not line.startswith("--")]
    layout = [*tables, json.dumps(without_prose(stored), sort_keys=True)]
    advice = "the layout has changed: raise LAYOUT in kg/store/version.py, then both values here"
    assert (version.LAYOUT, digest(layout)) == (12, "b38ab073a1b2"), advice


def test_after_an_upgrade_reads_go_on_and_say_so_once_and_a_refresh_rebuilds(make, monkeypatch):
    folder, notes = make(entry()).folder, []
    monkeypatch.setattr(version, "RESULTS", version.RESULTS + 1)
    version.current_version.cache_clear()
    with Library(
        folder, progress=lambda text, _, total: total < 0 and notes.append(text)
    ) as library:
        assert library.status().generation == 1 and library.search("ferry")
        assert library.refresh() and library.status().generation == 2
    version.current_version.cache_clear()
    assert len(notes) == 1 and "`kg refresh` improves it" in notes[0]


def test_a_read_only_workspace_that_needs_a_rebuild_says_so(make, monkeypatch):
    folder = make(entry()).folder
    monkeypatch.setattr(cache, "LAYOUT", version.LAYOUT + 1)
    monkeypatch.setattr(os, "access", lambda *_: False)  # Modes do not bind root.
    with pytest.raises(Error, match=r"built again.*read-only"):
        Library(folder).status()
