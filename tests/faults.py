"""Two ordeals, which the tests run briefly and the benchmarks at length."""

import random
import shutil
import signal
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from kg import Library
from tests import servers
from tests.helpers import entry, kg, quads


def papers(first, count):
    return "".join(
        entry(f"k{n}", title=f"Paper {n}", doi=f"10.5555/{n}", author=f"Ann B{'abcdefg'[n % 7]}son")
        for n in range(first, first + count)
    )


def interrupt_writes(folder, times, size, seed=0):
    """Gives how often the workspace was left with the old graph, and with the new."""
    chance, outcomes = random.Random(seed), Counter()
    start, workspace = folder / "start", folder / "killed"
    files = [folder / f"{name}.bib" for name in ("kept", "changed", "new")]
    for at, path in enumerate(files):
        path.write_text(papers(at * size, size))
    Library(start).add(*files[:2])
    files[1].write_text(papers(size + size // 10, size))

    def reset():
        shutil.rmtree(workspace, ignore_errors=True)
        shutil.copytree(start, workspace)

    old, plans = quads(Library(start)), []
    for command in (["add", files[2]], ["remove", files[0]], ["refresh"]):
        reset()
        began = time.monotonic()
        kg(*command, "-w", workspace, check=True)
        plans.append((command, time.monotonic() - began, quads(Library(workspace))))
    for turn in range(times):
        command, seconds, new = plans[turn % 3]
        reset()
        is_polite = turn % 4 == 3
        with servers.process(
            servers.BIN / "kg", *command, "-w", workspace, stderr=subprocess.PIPE
        ) as writer:
            servers.wait_until(lambda: (workspace / ".lock").exists() or writer.poll() is not None)
            time.sleep(chance.uniform(0, seconds))
            writer.send_signal(signal.SIGINT if is_polite else signal.SIGKILL)
            assert b"Traceback" not in writer.communicate(timeout=60)[1]
        library = Library(workspace)
        found = quads(library)
        assert found in (old, new) and library.check() == []
        outcomes["old" if found == old else "new"] += 1
        library.refresh()
        assert len(list(workspace.glob("cache/[0-9]*"))) == 1 and not list(workspace.glob(".*"))
        assert len(list(workspace.glob("sources/*"))) == len(library.status().sources)
    return outcomes


def serve_while_writing(folder, clients, seconds):
    """Gives the statuses of valid requests, the number of writes, and samples of MB and open files."""
    base, extra, workspace = folder / "base.bib", folder / "extra.bib", folder / "served"
    base.write_text(papers(0, 300))
    extra.write_text(papers(300, 100))
    done = threading.Event()
    query = "SELECT ?kept (COUNT(*) AS ?n) { ?s kg:people [] ; kg:publications ?kept . ?p a dblp:Publication } GROUP BY ?kept"

    def ask(number):
        chance, statuses = random.Random(number), Counter()
        with httpx.Client(
            base_url=server.url, timeout=60, headers={"Cache-Control": "no-cache"}
        ) as client:
            while not done.is_set():
                if chance.random() < 0.2:
                    bad = chance.choice(["SELECT {", "DROP ALL", "ASK { no:a ?p ?o }"])
                    assert client.get("/sparql", params={"query": bad}).status_code in (400, 503)
                    continue
                if is_page := chance.random() < 0.2:
                    reply = client.get(
                        chance.choice(["/", "/rec/doi/10_5555/7.html", "/search?q=paper"])
                    )
                else:
                    reply = client.get("/sparql", params={"query": query, "format": "csv"})
                statuses[reply.status_code] += 1
                assert (
                    is_page
                    or reply.status_code == 503
                    or reply.text.split()[1] in ("300,300", "400,400")
                )
        return statuses

    with servers.bibkg(workspace, base) as server, ThreadPoolExecutor(clients) as threads:
        asking, samples = [threads.submit(ask, number) for number in range(clients)], []
        main, deadline = psutil.Process(server.process.pid), time.monotonic() + seconds
        try:
            while time.monotonic() < deadline:
                for command in ("add", "remove"):
                    kg(command, extra, "-w", workspace, check=True)
                    everyone = [main, *main.children()]
                    samples.append(
                        (
                            sum(p.memory_info().rss for p in everyone) / 1e6,
                            sum(p.num_fds() for p in everyone),
                        )
                    )
        finally:
            done.set()
        statuses = sum((each.result() for each in asking), Counter())
        kg("refresh", "-w", workspace, check=True)
        assert len(list(workspace.glob("cache/[0-9]*"))) == 1
    assert statuses[200] and statuses.keys() <= {200, 503}
    return statuses, len(samples), samples
