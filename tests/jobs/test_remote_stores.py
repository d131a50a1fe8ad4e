"""Pushing to, and serving from, the Oxigraph server and Virtuoso."""

import subprocess
from types import SimpleNamespace

import httpx
import pytest

from kg import Error, Library, create_app, http
from kg.jobs.push import sending
from kg.vocabulary import PREFIXES
from tests import servers
from tests.helpers import BASE, EXAMPLES, HTML, VARNHOLT, bag, column, entry, exported, program
from tests.sparql.test_federation import FEDERATED, PUBLIC, on_loopback
from tests.sparql.test_queries import GRAPHS, ROWS

MERGED = "urn:test:merged"
NOTICE = "<code>kg push</code> mends"
PAPER = "/rec/doi/10_5555/a.html"
PAGES = ("/", PAPER, "/search?q=ferry", "/sources", "/queries", "/sparql", "/rec/none")


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def store(request, tmp_path_factory):
    if request.param == "oxigraph":
        with servers.oxigraph() as url:
            yield SimpleNamespace(graphs=f"{url}/store", endpoint=f"{url}/query", merged=None)
        return
    program("virtuoso-t")
    with (
        servers.virtuoso(tmp_path_factory.mktemp("virtuoso"), rows=2000) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name, value in servers.VIRTUOSO_LOGIN.items():
            patch.setenv(name, value)
        yield SimpleNamespace(
            graphs=f"{server.url}/sparql-graph-crud-auth",
            endpoint=f"{server.url}/sparql",
            merged=MERGED,
        )


@pytest.fixture(scope="module")
def public():
    with servers.oxigraph() as url:
        servers.put_turtle(url, PUBLIC)
        yield f"{url}/query"


@pytest.fixture(scope="module")
def remote(store, public, tmp_path_factory):
    folder = tmp_path_factory.mktemp("remote")
    (folder / "kg.toml").write_text(
        f'endpoint = "{store.endpoint}"\nendpoint_graph = "{store.merged or ""}"'
    )
    with Library(folder, allow_services=[public]) as library:
        library.add(*EXAMPLES)
        library.push(store.graphs)
        assert not list(folder.glob("cache/*/graph"))
        yield library


@pytest.mark.parametrize("name", ROWS)
def test_each_canned_query_gives_the_same_rows(name, remote, examples):
    assert bag(remote.query(name, ROWS[name][0])) == bag(examples.query(name, ROWS[name][0]))


@pytest.mark.parametrize(
    "pattern",
    [
        "?p text:query 'queue* ferry' ; dblp:title ?t",
        "?p dblp:title ?t . ?x ql:contains-entity ?t ; ql:contains-word 'queue*'",
        "?p dblp:title ?t ; dblp:yearOfPublication ?y FILTER(?y > 2022)",
        "?p dblp:coAuthorWith/rdfs:label ?t",
    ],
)
def test_extensions_give_the_same_rows(pattern, remote, examples):
    query = f"SELECT ?p ?t {{ {pattern} }}"
    assert bag(remote.query(query)) == bag(examples.query(query)) and examples.query(query)


@pytest.mark.parametrize("name", GRAPHS)
def test_each_canned_query_gives_the_same_graph(name, remote, examples):
    theirs, ours = (
        each.query(name, GRAPHS[name][0], format="nt").body for each in (remote, examples)
    )
    assert set(theirs.splitlines()) == set(ours.splitlines())


@pytest.mark.parametrize("name", FEDERATED)
def test_each_federated_query_gives_the_same_rows(name, remote, public):
    wanted, rows = FEDERATED[name]
    assert column(remote, on_loopback(name, public), wanted, author=VARNHOLT) == rows


def test_pages_are_the_same(remote, client):
    theirs = create_app(remote).test_client()
    for path in (
        "/",
        "/pid/i/InventedVarnholt.html",
        "/rec/doi/10_5555/lab_10.html",
        "/streams/conf/inventedwis.html",
        "/sources",
    ):
        assert theirs.get(path, headers=HTML).text == client.get(path, headers=HTML).text, path


def pages_with_notice(library, endpoint, graph=None):
    with Library(library.folder, endpoint=endpoint, endpoint_graph=graph) as remote:
        client = create_app(remote).test_client()
        return tuple(path for path in PAGES if NOTICE in client.get(path, headers=HTML).text)


def test_every_page_says_when_a_fix_is_not_pushed(store, make):
    graph = "urn:test:fixed"
    paper = entry(doi="10.5555/a", author="Ilka Varnhölt and others", journal="Ports", month=3)
    library = make(paper, toml='base_iri = "http://fixed.example/"')
    library.push(store.graphs, graph=graph)
    assert pages_with_notice(library, store.endpoint, graph) == ()
    library.fix("10.5555/a", title="Queue Lengths in Ferry Terminalz")
    assert pages_with_notice(library, store.endpoint, graph) == PAGES
    library.push(store.graphs, graph=graph)
    assert pages_with_notice(library, store.endpoint, graph) == ()


def test_programs_are_told_when_the_store_is_behind(make):
    def warnings():
        said = []
        with Library(
            library.folder, endpoint=f"{url}/query", progress=lambda text, *_: said.append(text)
        ) as remote:
            client = create_app(remote).test_client()
            remote.query("totals")
            paths = "/sparql?query=ASK {}", "/queries/totals.json", "/rec/doi/10_5555/a.ttl"
            return [*said, *(client.get(path).headers.get("Warning") for path in paths)]

    library = make(entry(doi="10.5555/a"))
    with servers.oxigraph() as url:
        library.push(f"{url}/store")
        assert warnings() == [None] * 3
        library.fix("10.5555/a", title="Ferry Queues")
        assert ["is behind" in warning for warning in warnings()] == [True] * 4
        (library.folder / "kg.toml").write_text(f'endpoint = "{url}/query"')
        command = [servers.BIN / "kg", "query", "totals", "-w", library.folder]
        assert "is behind" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_store_that_a_bulk_loader_fills(make):
    def load():
        httpx.delete(f"{url}/store").raise_for_status()
        headers = {"Content-Type": "application/n-quads"}
        httpx.post(f"{url}/store", content=exported(library), headers=headers).raise_for_status()

    library = make(entry(doi="10.5555/a", pages="1--2"))
    with servers.oxigraph() as url:
        assert pages_with_notice(library, f"{url}/query") == PAGES
        library.push(f"{url}/store")
        for change in ({"title": "Ferry Queues"}, {"pages": ""}):
            library.fix("10.5555/a", **change)
            assert pages_with_notice(library, f"{url}/query") == PAGES
            exported(library)  # Not loaded yet, which only the store can tell.
            assert pages_with_notice(library, f"{url}/query") == PAGES
            load()
            assert pages_with_notice(library, f"{url}/query") == ()


def test_every_page_says_when_a_push_broke_off_after_the_merged_view(make):
    def refusing(request):
        is_source = b"urn:bibkg:Record" in (request.body or b"")
        return (400, {}, b"") if is_source else servers.forward(request, url)

    library = make(entry(doi="10.5555/a"))
    with servers.oxigraph() as url, servers.mock(refusing) as front:
        with pytest.raises(Error, match="goes on from here"):
            library.push(f"{front.url}/store")
        assert pages_with_notice(library, f"{front.url}/query") == PAGES


def test_the_allow_list_holds_for_a_remote_store(remote):
    with (
        servers.mock(lambda request: (500, {}, b"")) as server,
        pytest.raises(Error, match="not an allowed"),
    ):
        remote.query(f"ASK {{ SERVICE <{server.url}> {{ ?s ?p ?o }} }}")
    assert server.seen == []


def test_a_result_is_whole_or_a_502(remote, store, examples):
    reply = create_app(remote).test_client().get("/sparql?query=SELECT * { ?s ?p ?o }")
    if store.merged:
        assert reply.status_code == 502 and "ResultSetMaxRows" in reply.text
    else:
        assert len(reply.json["results"]["bindings"]) == examples.status().triples


def test_a_push_touches_only_our_graphs_and_removes_those_that_are_gone(store, make):
    def titles(graph):
        query = f"SELECT ?t {{ GRAPH <{graph}> {{ ?s <http://purl.org/dc/terms/title> ?t }} }}"
        reply = httpx.post(store.endpoint, data={"query": query}, headers={"Accept": "text/csv"})
        return sorted(line.strip('"') for line in reply.text.splitlines()[1:])

    make(entry(title="Theirs"), toml='base_iri = "http://other.example/"').push(
        store.graphs, graph="urn:test:theirs"
    )
    library = make(entry(title="Stays"), entry(title="Goes", year=1999))
    library.push(store.graphs, graph="urn:test:ours")
    assert titles(f"{BASE}sources/1") == ["Goes"]
    library.remove("1")
    library.push(store.graphs, graph="urn:test:ours")
    assert (titles("urn:test:ours"), titles(f"{BASE}sources/1"), titles("urn:test:theirs")) == (
        ["Stays"],
        [],
        ["Theirs"],
    )


def test_a_push_tries_again_and_goes_on_where_it_broke_off(make, monkeypatch):
    monkeypatch.setattr(sending, "BATCH_BYTES", 20_000)
    monkeypatch.setattr(http, "FIRST_PAUSE", 0)
    library = make()
    library.add(*EXAMPLES)

    def flaky(request):
        return (
            (500, {}, b"")
            if len(front.seen) in (6, 12, 13, 14, 15)
            else servers.forward(request, url)
        )

    with servers.oxigraph() as url, servers.mock(flaky) as front:
        with pytest.raises(Error, match="goes on from here"):
            library.push(f"{front.url}/store")
        library.push(f"{front.url}/store")
        assert front.seen[4].body not in [request.body for request in front.seen[15:]]
        assert max(len(request.body) for request in front.seen) < 21_000
        everything = "SELECT * { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } }"
        with Library(library.folder, endpoint=f"{url}/query") as remote:
            assert bag(remote.query(everything)) == bag(library.query(everything))
        with pytest.raises(Error, match="holds other data"):
            make(entry()).push(f"{url}/store")


def test_a_store_whose_default_graph_is_a_union_gives_the_same_answers(make):
    library = make(entry(), entry("b", year=2021))
    titles = "SELECT ?title { ?paper dblp:title ?title }"
    with servers.oxigraph("--union-default-graph") as url:
        for _ in range(2):
            library.push(f"{url}/store")
            with Library(library.folder, endpoint=f"{url}/query") as remote:
                assert bag(remote.query(titles)) == bag(library.query(titles))
        assert "probe" not in httpx.get(f"{url}/store", headers={"Accept": "text/x-nquads"}).text


def test_a_store_that_is_down_is_a_502(make):
    library = make(entry())
    with (
        servers.mock(lambda request: (503, {}, b"")) as down,
        servers.bibkg(library.folder, "--endpoint", down.url) as server,
    ):
        assert {
            httpx.get(server.url + path).status_code
            for path in ("/", "/healthz", "/queries/totals")
        } == {502}


def test_a_service_finds_a_string_once_whether_it_is_typed_or_not(store, examples):
    data = '<urn:a> <urn:p> "a"^^<http://www.w3.org/2001/XMLSchema#string> . <urn:b> <urn:p> "b" .'
    httpx.post(
        f"{store.graphs}?graph=urn:test:strings",
        content=data,
        headers={"Content-Type": "text/turtle"},
        auth=httpx.DigestAuth(*servers.VIRTUOSO_LOGIN.values()),
    ).raise_for_status()
    url = f"{store.endpoint}?default-graph-uri=urn:test:strings"
    query = f"SELECT ?s {{ VALUES ?text {{ 'a' 'b' }} SERVICE <{url}> {{ ?s <urn:p> ?text }} }}"
    with Library(examples.folder, allow_services=[url]) as library:
        assert sorted(column(library, query, "s")) == ["urn:a", "urn:b"]


def test_a_blank_node_stays_one_node_across_the_batches_of_a_push(make, monkeypatch):
    notes = "".join(f"_:note <urn:says> {n} . <urn:x{n}> <urn:says> {n} .\n" for n in range(50))
    library = make(
        f"<urn:p> a <{PREFIXES['dblp']}Article> ; <{PREFIXES['dblp']}title> 'Ebb' . {notes}",
        toml='own_sources = ["0"]',
    )
    monkeypatch.setattr(sending, "BATCH_BYTES", 200)
    query = "SELECT (COUNT(DISTINCT ?s) AS ?n) { GRAPH ?g { ?s <urn:says> ?o } }"
    with servers.oxigraph() as url:
        library.push(f"{url}/store")
        reply = httpx.get(f"{url}/query", params={"query": query}, headers={"Accept": "text/csv"})
    assert reply.text.split() == ["n", "51"]
