"""Clocks, scales and the data that the parts share."""

import json
import shutil
import subprocess
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlencode, urlsplit

import psutil

from kg.vocabulary import PREFIXES
from tests.servers import BIN

PROLOGUE = "".join(f"PREFIX {name}: <{PREFIXES[name]}> " for name in ("dblp", "rdfs", "kg", "xsd"))


@dataclass
class Bench:
    corpus: Path
    folder: Path
    full_build: tuple | None = None  # Its seconds, peak of memory and entries, once measured.

    @property
    def bibtex(self):
        return self.corpus / "dblp" / "bibtex"

    def workspace(self):
        """Of dblp's BibTeX; built if no other part has done so."""
        kg("add", self.bibtex, "-w", self.folder / "bibtex")
        return self.folder / "bibtex"


def report(what, measured):
    print(f"| {what} | {measured} |", flush=True)


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def kg(*arguments):
    """The seconds of the whole process."""
    start = time.perf_counter()
    subprocess.run([BIN / "kg", *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - start


def memory(process):
    """Of it and its children, in GB."""
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in (process, *process.children(True))) / 1e9
    return 0


def watched(command, **options):
    """Runs a command, and gives its seconds, the peak of its `memory`, and its exit status."""
    start, peak = time.perf_counter(), 0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen(list(map(str, command)), **quiet | options) as process:
        while process.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(0.5)
    return time.perf_counter() - start, peak, process.returncode


def weighed(*command):
    """Gives the seconds and the peak of memory of a command that must succeed."""
    seconds, peak, status = watched(command)
    assert status == 0, command
    return seconds, peak


@contextmanager
def disk_watched(folder):
    """Yields a list of how much more of the disk is in use, which also counts nameless files."""

    def watch():
        while not has_ended.wait(0.2):
            growth.append(shutil.disk_usage(folder).used - before)

    growth, has_ended, before = [], threading.Event(), shutil.disk_usage(folder).used
    (watcher := threading.Thread(target=watch)).start()
    try:
        yield growth
    finally:
        has_ended.set()
        watcher.join()
        growth.append(shutil.disk_usage(folder).used - before)


def temporary_share(growth):
    left, more = growth[-1], max(growth) - growth[-1]
    return f"{more / 1e9:.2f} GB on top of the {left / 1e9:.2f} GB that stay: {more / left:.0%}"


class Client:
    """One kept connection, with as little of its own cost as Python allows."""

    def __init__(self, url, **fixed):
        self._path, self._fixed = urlsplit(url).path, fixed
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=600)

    def get(self, target, accept="application/sparql-results+json", cached=False):
        """Milliseconds, and the body."""
        headers = {"Accept": accept} | ({} if cached else {"Cache-Control": "no-cache"})
        start = time.perf_counter()
        try:
            self._connection.request("GET", target, headers=headers)
            reply = self._connection.getresponse()
        except ConnectionError:  # It was idle for too long.
            self._connection.close()
            return self.get(target, accept, cached)
        body = reply.read()
        assert reply.status == 200, (target, body[:300])
        return (time.perf_counter() - start) * 1000, body

    def target(self, query):
        fixed = {} if " FROM <" in query else self._fixed  # They would overrule the query's own.
        return f"{self._path}?{urlencode({'query': PROLOGUE + query, **fixed})}"

    def ask(self, query, cached=False):
        took, body = self.get(self.target(query), cached=cached)
        return took, rows_in(body)


def rows_in(body):
    result = json.loads(body)
    names = result["head"]["vars"]
    return [
        tuple(row[name]["value"] if name in row else None for name in names)
        for row in result["results"]["bindings"]
    ]


def compared(clients, queries):
    """The median milliseconds of each client. They take turns of 50, and must give the same rows."""
    found = {name: [] for name in clients}
    for at in range(0, len(queries), 50):
        for name, client in clients.items():
            found[name] += map(client.ask, queries[at : at + 50])
    for query, *answers in zip(queries, *found.values(), strict=True):
        assert all(rows and Counter(rows) == Counter(answers[0][1]) for _, rows in answers), query
    return {name: median(took for took, _ in each) for name, each in found.items()}


def repeated(times, request, *arguments):
    found = [request(*arguments) for _ in range(times)]
    return median(took for took, _ in found), found[0][1]
