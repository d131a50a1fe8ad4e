"""Nothing is lost, whatever happens to a workspace."""

import json
import os
import resource
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from kg import Error, Library, create_app
from kg.jobs.checking import violations
from kg.store.copies import Copies
from tests import servers
from tests.faults import interrupt_writes, papers, serve_while_writing
from tests.helpers import column, entry, exported, kg, program, quads


def names(library):
    return [source.name for source in library.status().sources]


def test_a_folder_is_remembered_and_a_file_that_is_gone_keeps_its_data(make):
    library = make()
    (library.inbox / "a.bib").write_text(papers(0, 1))
    library.add(library.inbox.parent)
    (library.inbox / "a.bib").unlink()
    (library.inbox / "b.bib").write_text(papers(1, 1))
    report = library.refresh()
    assert (report.publications, names(library)) == (2, ["0/in/a.bib", "0/in/b.bib"])
    assert "kept what it gave before" in report.problems[0].message
    library.remove("0/in/b.bib")
    assert library.refresh().publications == 1


def test_names_are_unique_and_a_source_replaces_itself(make):
    library, other = make(papers(0, 1)), make(papers(1, 2))
    library.add(other.inbox / "0")
    (other.inbox / "0").write_text(papers(5, 1))
    assert library.add(other.inbox / "0").publications == 2
    library.add(other.inbox / "0", name="theirs")
    assert names(library) == ["0", "theirs"]


def test_unchanged_sources_make_no_generation(make):
    library = make(entry())
    generation = library.status().generation
    library.add(library.inbox / "0")
    assert library.status().generation == generation


def test_new_settings_rebuild_from_the_stored_sources(make):
    library = make(entry(doi="10.5555/a"))
    (library.inbox / "0").unlink()
    (library.folder / "kg.toml").write_text('base_iri = "https://example.org/kg"')
    create_app(library)
    assert column(library, "publications-by-year", year=2020) == [
        "https://example.org/kg/rec/doi/10_5555/a"
    ]


def test_a_writer_that_is_killed_leaves_the_old_graph_or_the_new(tmp_path):
    assert interrupt_writes(tmp_path, 8, 40).total() == 8


def test_each_answer_is_of_one_generation(tmp_path):
    _, writes, _ = serve_while_writing(tmp_path, 6, 4)
    assert writes >= 2


@pytest.mark.parametrize("room", [1000, 50_000, 900_000])
def test_a_full_disk(make, room):
    library = make(entry())
    before = quads(library)
    (library.inbox / "many").write_text(papers(0, 1500))

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = kg("add", library.inbox / "many", "-w", library.folder, preexec_fn=limit)
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "as it was" in done.stderr
    assert quads(library) == before and len(list(library.folder.glob("sources/*"))) == 1
    assert [path.name for path in library.folder.glob("cache/[0-9]*")] == ["1"]


def test_a_read_only_workspace_is_queried_and_served(make):
    library, port = make(entry()), servers.free_port()
    subprocess.run(["chmod", "-R", "a-w", library.folder], check=True)
    # Root would write all the same.
    humble = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*humble, servers.BIN / "kg", "-w", library.folder]
    refused = subprocess.run([*command, "remove", "0"], capture_output=True, text=True)
    assert refused.returncode == 1 and "Permission denied" in refused.stderr
    assert subprocess.check_output([*command, "query", "ASK { ?s ?p ?o }"]) == b"true\n"
    with servers.process(*command, "serve", "--port", port) as server:
        assert servers.wait_for_http(f"http://127.0.0.1:{port}/healthz", server).status_code == 200
    subprocess.run(["chmod", "-R", "u+w", library.folder], check=True)


@pytest.mark.parametrize("changes", [1, 99])
def test_a_source_that_changes_while_it_is_read(make, monkeypatch, changes):
    library, keep, left = make(entry()), Copies.keep, list(range(changes))
    path = library.inbox / "growing"
    path.write_text(papers(100, 1))

    def keep_and_grow(*arguments, **options):
        digest = keep(*arguments, **options)
        if left:
            path.write_text(path.read_text() + papers(left.pop(), 1))
        return digest

    monkeypatch.setattr(Copies, "keep", keep_and_grow)
    if changes == 1:
        assert library.add(path).publications == 3
    else:
        with pytest.raises(Error, match="keeps changing"):
            library.add(path)


def test_a_second_writer_says_who_holds_the_lock_and_waits(make):
    library = make(papers(0, 1), papers(1, 1))
    with ExitStack() as lock:
        lock.enter_context(library._workspace._writing())
        with servers.process(
            servers.BIN / "kg", "remove", "1", "-w", library.folder, stderr=subprocess.PIPE
        ) as second:
            assert f"waiting for process {os.getpid()}" in second.stderr.readline().decode()
            assert names(library) == ["0", "1"]
            lock.close()
            assert second.wait(60) == 0
    assert names(library) == ["0"]


@pytest.mark.parametrize(
    "damaged", ["cache", "cache/index-*.sqlite", "cache/*/graph/*.sst", "cache/*/lease"]
)
def test_a_damaged_cache_is_rebuilt(make, damaged):
    library = make(entry())
    before = quads(library)
    (library.inbox / "0").unlink()
    for path in library.folder.glob(damaged):
        shutil.rmtree(path) if path.is_dir() else path.write_bytes(b"damage")
    assert quads(Library(library.folder)) == before


def test_check_finds_a_damaged_source_and_a_graph_that_breaks_its_shapes(make):
    library = make(entry())
    next(library.folder.glob("sources/*")).write_bytes(b"damage")
    done = kg("check", "-w", library.folder)
    assert done.returncode == 1 and "0: its stored copy is damaged" in done.stdout
    assert violations(exported(make(entry()), "nt").replace("XMLSchema#gYear", "XMLSchema#string"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("kg.toml", "\ntitle = Ours", "kg.toml:2: Invalid value"),
        (
            "kg.toml",
            "\n[limits]\ntimeuot = 3",
            "kg.toml:3: timeuot is not a setting; is timeout meant",
        ),
        ("kg.toml", "[limits]\nstore_graph = false", "wrong section; put it above the first"),
        ("kg.toml", "timeout = 3", "wrong section; put it under"),
        ("kg.toml", 'vocabularies = "dblp"', "vocabularies must be a list"),
        ("kg.toml", '[limits]\ntimeout = "long"', "kg.toml:2: timeout is wrong"),
        ("decisions.toml", '\n\n[[merge]]\npeople = ["A"]', "decisions.toml:3: a merge needs"),
        ("manifest.json", json.dumps({"format": 99, "new": "things"}), "format 99, which is newer"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_cause(make, name, text, cause):
    library = make(entry())
    (library.folder / name).write_text(text)
    with pytest.raises(Error, match=cause):
        library.refresh()


def test_a_workspace_can_be_moved(make, tmp_path):
    library = make(entry())
    before = quads(library)
    moved = Library(shutil.move(library.folder, tmp_path / "moved #1 é?"))
    assert quads(moved) == before and moved.check() == []
    assert moved.remove("0").publications == 0


def test_a_cache_that_a_kill_or_a_restore_left_behind_the_manifest_catches_up(make, tmp_path):
    library = make(papers(0, 3))
    old = shutil.copytree(library.folder, tmp_path / "old")
    library.remove("0")
    library.close()
    shutil.rmtree(library.folder / "cache")
    shutil.copytree(old / "cache", library.folder / "cache")
    assert library.status().publications == 0 and library.check() == []


def test_a_reader_keeps_its_state_while_writes_go_on(make):
    library = make(papers(0, 3), papers(3, 3))
    with library._workspace.reading() as view:
        for name in "01":
            kg("remove", name, "-w", library.folder, check=True)
        assert len(list(view.index.publications())) == 6 == view.index.summary().publications
        assert len(view.run("SELECT * { ?p a dblp:Publication }")) == 6
    assert library.status().publications == 0


def test_a_file_name_that_is_not_utf_8_costs_only_its_file(make):
    library = make(entry())
    try:
        (library.inbox / os.fsdecode(b"caf\xe9.bib")).write_text(entry())
    except OSError:
        pytest.skip("this file system takes no such name")
    library.add(library.inbox)
    (problem,) = library.refresh().problems
    assert "rename it" in problem.message
