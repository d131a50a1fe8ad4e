"""The docs' `sh`, `sparql`, `python` and `toml` blocks run, and a `text` block is the output of the
`sh` block before it. `shell` blocks need other machines."""

import inspect
import os
import re
import shutil
import subprocess
import sys

import pytest
import typer
from msgspec.structs import asdict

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


def run(*command, folder):
    environment = {"PATH": f"{BIN}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    result = subprocess.run(command, cwd=folder, env=environment, text=True, **merged)
    assert result.returncode == 0, result.stdout
    return result.stdout


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("name", PAGES)
def test_what_a_page_shows_works(name, examples, tmp_path):
    shutil.copytree(examples.folder, tmp_path / "kg-data")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for section in re.split(r"(?m)^## (?!\d)", PAGES[name]):
        exports, output = "", None  # A reader keeps one shell for a recipe, and for the tutorial.
        for language, code in blocks(section):
            if language == "sh":
                output = run("bash", "-euo", "pipefail", "-c", exports + code, folder=tmp_path)
                exports += "".join(re.findall(r"(?m)^export .*\n", code))
            elif language == "text" and output is not None:
                assert code == re.sub(r"(?m)^.*: \d+%\n", "", output)
            elif language == "python":
                printed = run(sys.executable, "-c", code, folder=tmp_path)
                assert set(re.findall(r"print\(.*\)  # (.*)", code)) <= set(printed.splitlines())
            elif language == "sparql" and "SERVICE" not in code:
                assert examples.query(code, {"year": 2020} if "?_year" in code else None), code
            elif language == "toml":
                takes_effect(code, tmp_path / "trial")


def takes_effect(toml, workspace):
    with Library(workspace) as library:
        library.add(ROOT / "examples" / "lab")
        before = exported(library)
        (workspace / ("decisions.toml" if "[[" in toml else "kg.toml")).write_text(toml)
        assert not [each for each in library.refresh().problems if each.source == "decisions.toml"]
        assert (exported(library) != before) == ("[[" in toml or "base_iri" in toml)


@pytest.mark.parametrize("name", PAGES)
def test_the_flags_and_links_on_a_page_exist(name):
    for _, code in blocks(PAGES[name]):
        for command, rest in re.findall(r"(?m)^kg (\w+)([^#\n]*)", code):
            assert set(re.findall(r" (--?[a-z-]+)", rest)) <= flags(command)
    page = ROOT / ("." if name == "README.md" else "docs") / name
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[name]):
        path = page.parent / (target or name)
        assert path.exists() and (not anchor or anchor in anchors(path)), (target, anchor)


def lacking(page, names):
    return sorted(name for name in names if name not in PAGES[page])


def test_everything_is_documented(examples):
    rows = PAGES["commands.md"].splitlines()
    for name in COMMANDS:
        (row,) = (row for row in rows if re.match(rf"\| [^|]*`kg {name}\b", row))
        own = {flag for flag in flags(name) if flag.startswith("--")} - {"--workspace"}
        assert set(re.findall(r"`(--[a-z-]+)", row)) == own, name
    sections = settings.Settings, settings.Limits, settings.Federation, settings.Services
    names = {name for each in sections for name in each.__struct_fields__}
    names -= {"limits", "federation", "services"}
    assert lacking("settings.md", [f"`{name}`" for name in names]) == []
    for name, default in asdict(settings.Limits()).items():
        assert re.search(rf"`{name}`[ ²]* \| {default} \|", PAGES["settings.md"]), name
    for name, method in inspect.getmembers(Library, inspect.isfunction):
        if not name.startswith("_"):
            (documented,) = re.findall(rf"`{name}\((.*?)\)`", PAGES["python.md"])
            assert re.findall(r"\w+", documented) == [*inspect.signature(method).parameters][1:]
    assert lacking("querying.md", [f"`{query.name}`" for query in examples.queries()]) == []
    assert lacking("matching.md", [r.sentence for r in rules.MATCHES | rules.CONFLICTS]) == []
    assert lacking("README.md", [f"docs/{name}" for name in PAGES if name != "README.md"]) == []


def test_each_term_of_ours_is_in_the_ontology(examples):
    used = set(re.findall(r"<urn:bibkg:(\w+)>", exported(examples)))
    assert used <= set(re.findall(r"(?m)^kg:(\w+) a ", (ROOT / "ontology" / "kg.ttl").read_text()))
