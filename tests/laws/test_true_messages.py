"""A message is true: "as it was" means as it was, wherever in a write the disk fills up."""

import errno
import os
import shutil
import sqlite3
import sys
from contextlib import contextmanager
from itertools import count

import pytest

from kg import Error
from kg.store import graph
from kg.store.writer import IndexWriter
from tests.faults import papers
from tests.helpers import column, entry, lasting_files

YEARS = "SELECT ?year { ?p kg:year ?year } ORDER BY ?year"
WRITING = os.O_WRONLY | os.O_RDWR


class Disk:
    """Is full from one step on. A `harsh` one then refuses to rename and to cut files too."""

    def __init__(self):
        self.room, self.is_harsh, self.was_full = None, False, False

    def step(self, error=None):
        if self.room is not None and (room := self.room) <= 0:
            self.was_full = True
            raise error or OSError(errno.ENOSPC, "No space left on device")
        if self.room is not None:
            self.room = room - 1

    def audit(self, event, arguments):
        if self.room is None:
            return
        is_new_file = event == "open" and arguments[2] & WRITING and arguments[0] != os.devnull
        is_new_folder = event == "os.mkdir" and not os.path.exists(arguments[0])
        if (
            is_new_file
            or is_new_folder
            or (self.is_harsh and event in ("os.rename", "os.truncate"))
        ):
            self.step()

    def guarding(self, function, error=None):
        return lambda *arguments: self.step(error) or function(*arguments)

    @contextmanager
    def full_after(self, steps, is_harsh):
        self.room, self.is_harsh, self.was_full = steps, is_harsh, False
        try:
            yield
        finally:
            self.room = None


@pytest.fixture(scope="module")
def disk():
    sys.addaudithook((disk := Disk()).audit)
    full = sqlite3.OperationalError("database or disk is full")
    with pytest.MonkeyPatch.context() as patch:
        for owner, name in ((os, "fsync"), (graph, "load"), (graph, "patch")):
            patch.setattr(owner, name, disk.guarding(getattr(owner, name)))
        for name in ("add_entities", "set_stamp", "commit"):
            patch.setattr(IndexWriter, name, disk.guarding(getattr(IndexWriter, name), full))
        yield disk


def add(library):
    (library.inbox / "new").write_text(entry(year=2021))
    return lambda: library.add(library.inbox / "new")


def refresh(library):
    (library.inbox / "1").write_text(papers(1, 2))
    return library.refresh


def add_and_pin(library):
    """A decision that waits for its paper makes the write change both lasting files."""
    with (library.folder / "decisions.toml").open("a") as file:
        file.write('[[fix]]\npublications = ["doi:10.5555/7"]\nyear = "1977"\n')
    library.refresh()
    (library.inbox / "new").write_text(papers(7, 1))
    return lambda: library.add(library.inbox / "new")


def remove_and_rebuild(library):
    (library.folder / "kg.toml").write_text('base_iri = "https://example.org/"')
    return lambda: library.remove("1")


WRITES = {
    "add": add,
    "refresh": refresh,
    "add and pin": add_and_pin,
    "remove and rebuild": remove_and_rebuild,
    "fix": lambda library: lambda: library.fix("10.5555/1", year=2001),
    "undo": lambda library: library.undo,
}


@pytest.mark.parametrize("is_harsh", [False, True])
@pytest.mark.parametrize("kind", WRITES)
def test_the_message_and_the_next_command_agree_on_a_full_disk(
    make, disk, tmp_path, kind, is_harsh
):
    told = []
    library = make(
        papers(0, 1), papers(1, 1), progress=lambda text, _, n: n < 0 and told.append(text)
    )
    library.fix("10.5555/0", year=1999)
    write = WRITES[kind](library)
    start, stored = (
        shutil.copytree(library.folder, tmp_path / "start"),
        lasting_files(library.folder),
    )
    old, _, new = column(library, YEARS), write(), column(library, YEARS)
    assert old != new
    for step in count():
        shutil.rmtree(library.folder)
        shutil.copytree(start, library.folder)
        assert column(library, YEARS) == old
        told.clear()
        with disk.full_after(step, is_harsh):
            try:
                write()
                expected = new
            except Error as error:
                assert "the workspace is as it was" in str(error) and not told
                assert is_harsh or lasting_files(library.folder) == stored
                expected = old
            is_said_to_be_behind = any(
                "before the workspace's last change" in line for line in told
            )
            assert column(library, YEARS) == (old if is_said_to_be_behind else expected)
            assert is_harsh or not is_said_to_be_behind
        assert column(library, YEARS) == expected
        if not disk.was_full:
            break
    assert step > 8 and library.check() == []


def test_a_first_add_on_a_full_disk_leaves_nothing(make, disk):
    library = make()
    (library.inbox / "a").write_text(entry())
    for step in count():
        shutil.rmtree(library.folder, ignore_errors=True)
        try:
            with disk.full_after(step, is_harsh=False):
                library.add(library.inbox / "a")
            break
        except Error:
            assert not library.folder.exists()
    assert step > 8 and column(library, YEARS) == [2020]


def test_a_decision_that_was_stored_before_a_kill_applies_at_the_next_read(make, tmp_path):
    library = make(papers(0, 1))
    cache = shutil.copytree(library.folder / "cache", tmp_path / "cache")
    library.fix("10.5555/0", year=1999)
    shutil.rmtree(library.folder / "cache")
    shutil.copytree(cache, library.folder / "cache")
    assert column(library, YEARS) == [1999]


def test_reads_go_on_while_the_decisions_are_half_typed_and_say_so(make):
    told = []
    library = make(papers(0, 1), progress=lambda text, _, n: n < 0 and told.append(text))
    (library.folder / "decisions.toml").write_text("[[fix]]\npublications = [")
    assert column(library, YEARS) == column(library, YEARS) == [2020]
    assert len(told) == 1 and "decisions.toml:2" in told[0]


@pytest.mark.parametrize("has_cache", [True, False])
def test_check_finds_an_emptied_history_and_a_refresh_fills_it_again(make, has_cache):
    library = make(papers(0, 3))
    lines = sorted((log := library.folder / "iris.jsonl").read_text().splitlines())
    log.write_text("")
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    (fault,) = library.check()
    assert "iris.jsonl lacks 3 IRIs" in fault and log.read_text() == ""
    library.refresh()
    assert library.check() == [] and sorted(log.read_text().splitlines()) == lines


def test_a_fault_of_our_own_is_not_called_a_damaged_cache(make, monkeypatch):
    def fail(*arguments):
        raise RuntimeError("a slip")

    told = []
    library = make(papers(0, 2), progress=lambda text, _, n: n < 0 and told.append(text))
    monkeypatch.setattr(graph, "patch", fail)
    with pytest.raises(Error, match="a slip; the workspace is as it was"):
        library.fix("10.5555/0", year=1999)
    assert told == []


def test_the_version_of_a_graph_follows_each_setting_that_changes_it(make):
    def version(toml):
        with make(entry(), toml=toml)._workspace.reading() as view:
            return view.stamp.version

    settings = [
        "",
        'own_sources = ["0"]',
        "keep_dblp_iris = true",
        'base_iri = "http://a.example/"',
    ]
    assert len(set(map(version, settings))) == 4
    assert version("") == version('endpoint = "http://127.0.0.1:1/"')
