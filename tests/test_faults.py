"""Damage, load and oversized input."""

import gzip
import socket
import time
from urllib.parse import quote, urlsplit

import httpx
import psutil
import pytest

from kg import Error, Library
from kg.readers import parts
from tests import servers
from tests.helpers import column, entry, kg, read

SLOW = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"


def test_a_push_spares_a_graph_that_others_filled(make):
    library, graph = make(entry()), "urn:theirs"
    with servers.oxigraph() as url:
        httpx.put(
            f"{url}/store?graph={graph}",
            content="<a:s> <a:p> 1 .",
            headers={"Content-Type": "text/turtle"},
        )
        with pytest.raises(Error, match="holds other data"):
            library.push(f"{url}/store", graph=graph)
        library.push(f"{url}/store", graph=graph, replace=True)
        library.push(f"{url}/store", graph=graph)


@pytest.mark.parametrize("pattern", ["index-*.sqlite", "*/graph/*.sst"])
def test_damage_in_the_middle_of_the_cache_is_named_and_mended(make, pattern):
    library = make(
        "".join(entry(f"k{n}", title=f"Tide {n}", doi=f"10.5555/{n}") for n in range(200))
    )
    library.close()
    for path in library.folder.glob(f"cache/{pattern}"):
        if len(data := path.read_bytes()) > 15_000:
            path.write_bytes(data[:10_000] + bytes(len(data) - 15_000) + data[-5000:])
    with Library(library.folder) as damaged:
        assert "cache is damaged" in damaged.check()[0]
        with pytest.raises(Error, match="cache is damaged"):
            damaged.search("tide")
            damaged.query("SELECT * { ?s ?p ?o }")
        damaged.refresh()
        assert (
            damaged.check() == [] and len(column(damaged, "SELECT ?t { ?p dblp:title ?t }")) == 200
        )


def test_slow_and_half_sent_requests_block_nothing_and_end_with_their_clients(examples):
    def busy():
        workers = psutil.Process(server.process.pid).children()
        return [each for each in workers if each.cpu_percent(0.1) > 5]

    with servers.bibkg(examples.folder) as server:
        address = urlsplit(server.url).hostname, urlsplit(server.url).port
        clients = [socket.create_connection(address) for _ in range(304)]
        for number, client in enumerate(clients):
            client.sendall(
                f"GET /sparql?query={quote(SLOW)} HTTP/1.1\r\nHost: localhost\r\n".encode()
                + b"\r\n" * (number < 4)
            )
        for path in ("/healthz", "/"):
            assert httpx.get(server.url + path, timeout=25).status_code == 200
        assert busy()
        for client in clients:
            client.close()
        time.sleep(1)
        assert not busy()


@pytest.mark.parametrize(
    ("head", "record", "tail"),
    [
        ("", "TY  - JOUR\nTI  - {}\nAB  - {}\nER  - \n", ""),
        ("", "@book{{k, title = {{{}}}, abstract = {{{}}}}}\n", ""),
        ("title,year,abstract\n", "{},2020,{}\n", ""),
        ("<xml><records>", "<record><titles><title>{}</title></titles><abstract>{}</abstract></record>", "</records></xml>"),
    ],
    ids=["RIS", "BibTeX", "CSV", "XML"],
)  # fmt: skip
def test_an_oversized_field_costs_only_itself(head, record, tail):
    records = read(
        head + record.format("Tides", "a" * 11_000_000) + record.format("Silt", "Short.") + tail
    )
    assert [(r.work.title, r.work.abstract) for r in records] == [("Tides", ""), ("Silt", "Short.")]
    assert records[0].repairs == ("left out a field of over 1,000,000 characters",)


def test_a_gzip_file_that_unpacks_past_the_limit_is_refused(make, monkeypatch):
    monkeypatch.setattr(parts, "MAX_WHOLE_SIZE", 3 * parts.PART_SIZE)
    with pytest.raises(Error, match="split it"):
        make(gzip.compress(entry().encode() + b" " * 5 * parts.PART_SIZE))


def test_the_log_holds_no_secret(tmp_path):
    with servers.mock(lambda request: (200, {}, entry().encode())) as site:
        log = kg("--verbose", "add", f"{site.url}/a.bib?api_key=s3cret", "-w", tmp_path).stderr
    assert "GET" in log and "generation 1" in log and "s3cret" not in log
