"""A process that is killed leaves the old state or the new. `kg add` has its turn in `faults.py`."""

import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import httpx
import pytest

from kg import Library
from tests import servers
from tests.faults import papers
from tests.helpers import column, quads
from tests.ingest.services import WHAT, StandIn

# Runs `kg`, and kills it just before the Nth of the steps that change what a folder shows.
KILLED_AT = """
import itertools, os, signal, sys
from kg.cli import main

last, steps = int(sys.argv.pop(1)), itertools.count(1)

def audit(event, arguments):
    ends_commit = event == "os.remove" and str(arguments[0]).endswith(".old") and os.path.exists(arguments[0])
    if (ends_commit or event in ("os.rename", "shutil.rmtree", "ctypes.dlopen")) and next(steps) == last:
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(audit)
main()
"""


def killed_at(step, *arguments):
    return [sys.executable, "-c", KILLED_AT, *map(str, (step, *arguments))]


def shown(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {
        name: path.read_bytes()
        for path in files
        if not (name := str(path.relative_to(folder))).startswith(".kg-site")
    }


@pytest.fixture
def outdated(make, tmp_path):
    """A library, and a folder with its site from before a change that touches most pages."""
    library, folder = make(papers(0, 2)), tmp_path / "www" / "site"
    library.site(folder)
    (folder / "CNAME").write_text("ours")
    (library.inbox / "0").write_text(papers(1, 2))
    library.refresh()
    return library, folder


def test_a_killed_site_is_the_old_one_or_the_new(outdated, tmp_path):
    library, folder = outdated
    start, old = shutil.copytree(folder, tmp_path / "start"), shown(folder)
    inode = folder.stat().st_ino
    library.site(folder)
    new, outcomes = shown(folder), []
    assert folder.stat().st_ino == inode
    for step in range(3, 200, 7):
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        if subprocess.run(killed_at(step, "site", folder, "-w", library.folder)).returncode == 0:
            break
        outcomes.append([old, new].index(shown(folder)))
        library.site(folder)
        assert shown(folder) == new and [each.name for each in folder.parent.iterdir()] == ["site"]
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def test_a_folder_that_cannot_be_swapped_is_changed_in_place(outdated, tmp_path, monkeypatch):
    def refuse(*folders):
        raise OSError("it is a mount point")

    library, folder = outdated
    library.site(fresh := tmp_path / "fresh")
    monkeypatch.setattr("kg.web.site.folder.exchange", refuse)
    library.site(folder)
    assert shown(folder) == shown(fresh) | {"CNAME": b"ours"}


def test_a_killed_harvest_leaves_the_old_graph(make):
    stand_in, is_midway, may_go_on = StandIn("openalex"), threading.Event(), threading.Event()

    def answer(request):
        if len(service.seen) == stalls_at:
            is_midway.set()
            may_go_on.wait(60)
        return stand_in(request)

    with servers.mock(answer) as service:
        library, stalls_at = make(toml=f'[services]\nopenalex = "{service.url}"'), 0
        library.add(f"openalex:{WHAT['openalex']}")
        old, stalls_at = quads(library), len(service.seen) + 2
        stand_in.change(added=7, deleted=1)
        with servers.process(servers.BIN / "kg", "refresh", "-w", library.folder):
            assert is_midway.wait(60)
        may_go_on.set()
        assert quads(library) == old and library.check() == []
        library.refresh()
    assert quads(library) != old and len(list(library.folder.glob("sources/*"))) == 1


# An upload is renamed twice into uploads/, its copy into the cache and into sources/, and then the
# manifest. A decision only replaces the decisions. Removing the backups ends the commit.
@pytest.mark.parametrize(
    ("write", "step", "years"),
    [
        ("sources", 3, [2020]),
        ("sources", 5, [2020]),
        ("sources", 6, [2020, 2020]),
        ("decisions", 1, [2020]),
        ("decisions", 2, [1999]),
    ],
)
def test_a_killed_workbench_leaves_the_old_state_or_the_new(make, write, step, years):
    folder = make(papers(0, 1)).folder
    (folder / "decisions.toml").touch()
    command = killed_at(step, "serve", "--edit", "--port", 0, "-w", folder)
    fix = {"action": "fix", "id": "10.5555/0", "year": "1999"}
    with servers.process(*command, stderr=subprocess.PIPE, text=True) as server:
        address = next(line.split()[-1] for line in server.stderr if "token=" in line)
        origin = address.partition("/edit")[0]
        with httpx.Client(headers={"Origin": origin}) as browser, suppress(httpx.TransportError):
            browser.get(address)
            browser.post(f"{origin}/edit/{write}", data=fix | {"text": papers(1, 1)})
        assert server.wait(60) == -signal.SIGKILL
    with Library(folder) as library:
        assert column(library, "SELECT ?year { ?p kg:year ?year }") == years
        assert library.check() == []
