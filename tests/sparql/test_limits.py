import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import quote

import httpx
import psutil
import pytest

from kg import Library, create_app
from kg.sparql.workers import pool
from tests import servers
from tests.faults import papers
from tests.helpers import EXAMPLES, entry

DIGITS = "{ 0 1 2 3 4 5 6 7 8 9 }"
MANY = " ".join(f"VALUES ?v{n} {DIGITS}" for n in range(10))
SLOW = f"SELECT (COUNT(*) AS ?n) {{ {MANY} }}"


def ask(client, query):
    return client.post("/sparql", data={"query": query})


@pytest.mark.parametrize(
    ("setting", "query", "status"),
    [
        ("timeout = 1", SLOW, 504),
        ("memory_mb = 150", f"SELECT * {{ {MANY} }} ORDER BY RAND()", 507),
        ("result_mb = 0.1", f"SELECT * {{ {MANY} }}", 507),
        ("query_kb = 1", "ASK {}" + " " * 1000, 413),
        ("query_kb = 1", "ASK {}" + " " * 600_000, 413),
    ],
    ids=range(5),
)
def test_a_limit_names_itself_and_the_next_query_is_answered(make, setting, query, status):
    client = create_app(make(entry(), toml=f"[limits]\n{setting}")).test_client()
    reply = ask(client, query)
    assert reply.status_code == status
    assert f"raise [limits] {setting.split()[0]} in kg.toml" in reply.text
    assert ask(client, "ASK { ?s ?p ?o }").json["boolean"]


def test_a_crash_of_the_engine_costs_one_query(client):
    reply = ask(client, "SELECT (" + "STR(" * 20_000 + "1" + ")" * 20_000 + " AS ?x) {}")
    assert reply.status_code in (400, 500) and "nested" in reply.text
    assert ask(client, "ASK { ?s ?p ?any }").json["boolean"]


def test_a_slow_query_holds_up_no_other_and_a_full_queue_says_so(make):
    release, held = threading.Event(), threading.Semaphore(0)

    def stall(request):
        held.release()
        release.wait(60)
        return 500, {}, b""

    with servers.mock(stall) as slow, ThreadPoolExecutor() as threads:
        app = create_app(
            make(entry(), toml="[limits]\nworkers = 2\nqueue = 0", allow_services=[slow.url])
        )
        query = f"ASK {{ SERVICE <{slow.url}> {{ ?s ?p ?o }} }}"
        try:
            for expected in (200, 503):
                threads.submit(ask, app.test_client(), query)
                assert held.acquire(timeout=60)
                reply = ask(app.test_client(), f"ASK {{ FILTER({expected}) }}")
                assert reply.status_code == expected
        finally:
            release.set()
    assert reply.headers["Retry-After"] == "1" and "[limits] queue" in reply.text


def test_workers_end_with_a_server_that_is_killed(tmp_path):
    with servers.bibkg(tmp_path, EXAMPLES[0]) as server:
        waiting = HTTPConnection(server.url.removeprefix("http://"))
        waiting.request("GET", f"/sparql?query={quote(SLOW)}")
        time.sleep(1)
        httpx.get(f"{server.url}/queries/totals").raise_for_status()
        workers = psutil.Process(server.process.pid).children()
        server.process.kill()
        assert len(workers) == 2
        servers.wait_until(lambda: not any(map(servers.is_alive, workers)))


def test_what_changes_by_itself_is_not_cached(client):
    assert len({ask(client, "SELECT (STRUUID() AS ?id) {}").text for _ in range(3)}) == 3


CROSS = "{ ?p dblp:title ?a . ?q dblp:title ?b . ?r dblp:title ?c FILTER(CONTAINS(CONCAT(?a, ?c), ?b)) }"
SLOW_ON_COLUMNS = f"SELECT (COUNT(*) AS ?n) {CROSS}"
LARGE_ON_COLUMNS = "SELECT (COUNT(DISTINCT CONCAT(?a, ?b, ?c)) AS ?n) { ?p dblp:title ?a . ?q dblp:title ?b . ?r dblp:title ?c }"


@pytest.fixture(scope="module")
def with_columns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    (folder / "a.bib").write_text(papers(0, 1600))
    Library(folder / "w").add(folder / "a.bib")
    return folder / "w"


@pytest.mark.parametrize(
    ("setting", "query", "status"),
    [("timeout = 4", SLOW_ON_COLUMNS, 504), ("memory_mb = 300", LARGE_ON_COLUMNS, 507)],
    ids=["time", "memory"],
)
def test_the_column_engine_at_a_limit(with_columns, setting, query, status):
    (with_columns / "kg.toml").write_text(f"[limits]\n{setting}")
    with Library(with_columns) as library:
        reply = ask(create_app(library).test_client(), query)
        assert reply.status_code == status and f"[limits] {setting.split()[0]}" in reply.text
        assert library.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").engine.startswith("columns")


def test_the_column_engine_stops_when_its_client_hangs_up(with_columns):
    (with_columns / "kg.toml").write_text("")
    with servers.bibkg(with_columns) as server:
        waiting = HTTPConnection(server.url.removeprefix("http://"))
        waiting.request("GET", f"/sparql?query={quote(SLOW_ON_COLUMNS)}")
        workers = psutil.Process(server.process.pid).children
        (busy,) = servers.wait_until(lambda: [w for w in workers() if w.cpu_times().user > 5])
        waiting.close()
        servers.wait_until(lambda: not servers.is_alive(busy), 10)


def test_nothing_that_a_library_prints_reaches_the_reply(make, monkeypatch):
    noisy = "import os, kg.sparql.workers.worker as w; answer = w.answer; w.answer = lambda r: (os.write(1, b'50%' * 9), answer(r))[1]; main()"
    monkeypatch.setattr(pool, "START", pool.START.removesuffix("main()") + noisy)
    assert make(entry()).query("ASK { ?s ?p ?o }").boolean
