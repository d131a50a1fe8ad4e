"""The docs' `sh`, `sparql`, `python` and `toml` blocks run. `shell` blocks need other machines."""

import inspect
import os
import re
import shutil
import subprocess
import sys

import pytest
import typer

from kg import Library, settings
from kg.cli import app
from kg.resolve.publications import rules
from tests.helpers import ROOT, exported
from tests.servers import BIN

PAGES = {
    path.name: path.read_text() for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
}
COMMANDS = typer.main.get_command(app).commands


def blocks(text):
    return re.findall(r"(?ms)^```(\w+)\n(.*?)^```", text)


def flags(command):
    return {
        flag for parameter in COMMANDS[command].params for flag in parameter.opts if flag[0] == "-"
    }


@pytest.mark.parametrize("name", PAGES)
def test_what_a_page_shows_works(name, examples, tmp_path):
    shutil.copytree(examples.folder, tmp_path / "kg-data")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    options = {"cwd": tmp_path, "env": environment, "check": True}
    for language, code in blocks(PAGES[name]):
        if language == "sh":
            subprocess.run(["bash", "-euo", "pipefail", "-c", code], **options)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], **options)
        elif language == "sparql" and "SERVICE" not in code:
            assert examples.query(code, {"year": 2020} if "?_year" in code else None), code
        elif language == "toml":
            with Library(tmp_path / "trial") as library:
                library.add(ROOT / "examples" / "lab")
                (tmp_path / "trial" / ("decisions.toml" if "[[" in code else "kg.toml")).write_text(
                    code
                )
                assert not [p for p in library.refresh().problems if p.source == "decisions.toml"]
        for command, rest in re.findall(r"(?m)^kg (\w+)([^#\n]*)", code):
            assert set(re.findall(r" (--?[a-z-]+)", rest)) <= flags(command)
    for target in re.findall(r"\]\((?!http)([^)#]+)", PAGES[name]):
        assert (ROOT / ("." if name == "README.md" else "docs") / target).exists()


def lacking(page, names):
    return sorted(name for name in names if name not in PAGES[page])


def test_everything_is_documented(examples):
    assert lacking("commands.md", [f"`kg {name}" for name in COMMANDS]) == []
    assert (
        lacking(
            "commands.md", {flag for name in COMMANDS for flag in flags(name) if flag[1] == "-"}
        )
        == []
    )
    sections = (settings.Settings, settings.Limits, settings.Federation, settings.Services)
    fields = {name for each in sections for name in each.__struct_fields__} - {
        "limits",
        "federation",
        "services",
    }
    assert lacking("settings.md", [f"`{name}`" for name in fields]) == []
    assert (
        lacking("python.md", [f"`{n}(" for n, _ in inspect.getmembers(Library) if n[0] != "_"])
        == []
    )
    assert lacking("querying.md", [f"`{query.name}`" for query in examples.queries()]) == []
    assert lacking("matching.md", [r.sentence for r in rules.MATCHES | rules.CONFLICTS]) == []
    assert lacking("README.md", [f"docs/{name}" for name in PAGES if name != "README.md"]) == []


def test_each_term_of_ours_is_in_the_ontology(examples):
    used = set(re.findall(r"<urn:bibkg:(\w+)>", exported(examples)))
    assert used <= set(re.findall(r"(?m)^kg:(\w+) a ", (ROOT / "ontology" / "kg.ttl").read_text()))
