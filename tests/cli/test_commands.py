import json
import os
import socket
import subprocess
import sys

import pytest

from tests.helpers import CASES, EXAMPLES, entry, kg


def test_results_go_to_stdout_and_problems_to_stderr(tmp_path):
    done = kg("add", CASES / "bib_broken_entry_in_middle.bib", cwd=tmp_path)
    assert done.returncode == 0 and done.stdout.startswith("2 publications")
    assert done.stderr.startswith("bib_broken_entry_in_middle.bib:7: entry 'b' skipped")
    elsewhere = {"env": os.environ | {"KG_WORKSPACE": str(tmp_path / "kg-data")}}
    change = "bib_broken_entry_in_middle.bib: 2 records gained, 0 changed, 0 lost\n"
    assert kg("problems", **elsewhere).stdout + change == done.stderr
    assert json.loads(kg("status", "--json", **elsewhere).stdout)["sources"][0]["skipped"] == 1


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["add", "missing.bib"], 1, "no such file"),
        (["add", "--strict", CASES / "bib_broken_entry_in_middle.bib"], 1, "because of --strict"),
        (["add", EXAMPLES[0], "--years", "soon"], 1, "no range of years"),
        (["remove", "nothing"], 1, "no source 'nothing'"),
        (["query", "SELECT * { ?s ?p }"], 1, "line 1, column 18"),
        (["query", "top-author"], 1, "no canned query 'top-author'"),
        (["query", "missing.rq"], 1, "no query file"),
        (["query", "coauthors"], 1, "'author' is required"),
        (["explain", "nothing"], 1, "no publication, person or venue"),
        (["query", "totals", "-p", "novalue"], 2, "NAME=VALUE"),
        (["export", "--format", "pdf"], 2, "pdf"),
    ],
)
def test_a_failure_is_one_line_and_changes_nothing(make, arguments, code, cause):
    library = make(entry())
    before, done = library.status(), kg(*arguments, "-w", library.folder)
    assert (done.returncode, done.stdout) == (code, "") and cause in done.stderr
    assert code == 2 or done.stderr.count("\n") == 1
    assert library.status() == before


def test_a_failed_first_add_leaves_no_workspace(tmp_path):
    assert kg("add", "missing.bib", cwd=tmp_path).returncode == 1
    assert "kg add" in kg("status", cwd=tmp_path).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_taken_port(examples):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = kg("serve", "--port", taken.getsockname()[1], "-w", examples.folder)
    assert done.returncode == 1 and "try another --port" in done.stderr


def test_a_query_from_a_file_in_any_locale(examples, tmp_path):
    (tmp_path / "mine.rq").write_text("SELECT ?n { ?p foaf:name ?n FILTER(CONTAINS(?n, ?_part)) }")
    done = kg(
        "query",
        tmp_path / "mine.rq",
        "-p",
        "part=rnvik",
        "-w",
        examples.folder,
        env=os.environ | {"LC_ALL": "C"},
    )
    assert done.stdout.splitlines() == ["n", "Åsne Ørnvik"]


def test_no_escape_sequence_reaches_the_terminal(examples):
    done = kg("query", r'SELECT ("\u001B[2J" AS ?x) {}', "-w", examples.folder)
    assert "[2J" in done.stdout and "\x1b" not in done.stdout


def test_a_command_starts_without_the_readers():
    """Importing them would take a third of a short command's time."""
    script = "import sys, kg.cli; sys.exit('kg.readers' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
