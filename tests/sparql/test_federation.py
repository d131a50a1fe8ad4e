"""Every endpoint here is a server that the test starts on 127.0.0.1."""

import json
import re
from contextlib import ExitStack

import pytest
import rdflib
from pyoxigraph import QueryResultsFormat, RdfFormat, Store, parse_query_results

from kg import Error, Library
from kg.errors import QueryError
from kg.settings import Federation
from kg.sparql.messages import Request, Target
from kg.sparql.results import Result
from kg.sparql.workers.pool import Workers
from kg.vocabulary import PREFIXES
from tests import servers
from tests.helpers import ROOT, VARNHOLT, bag, column, entry, exported, kg

REMOTE = """@prefix : <urn:r:> . @prefix dblp: <https://dblp.org/rdf/schema#> .
:a :doi <https://doi.org/10.5555/LAB.1> ; :cited 3, 4 ; :year 2015 ; :by [ :name "A" ] .
:b :doi <https://doi.org/10.5555/LAB.10> ; :cited 3 ; :note "é \\" }"@fr ; :by _:shared .
:c :doi <https://doi.org/10.5555/OTHER> ; :year 2020 ; :by _:shared . _:shared :name "S" .
"""
JOINS = [
    "VALUES ?w { r:z } { OPTIONAL { SERVICE <X> { ?w r:doi ?d } } }",
    "?p dblp:doi ?d . SERVICE <X> { ?w r:doi ?d }",
    "?p dblp:doi ?d . OPTIONAL { SERVICE <X> { ?w r:doi ?d ; r:cited ?n } }",
    "?p dblp:doi ?d ; dblp:authoredBy ?a . SERVICE <X> { ?w r:doi ?d OPTIONAL { ?w r:note ?note } }",
    "SERVICE <X> { ?w r:doi ?d } ?p dblp:doi ?d",
    "SERVICE <X> { ?w r:doi ?d } OPTIONAL { ?p dblp:doi ?d }",
    "?p kg:year ?y . OPTIONAL { ?p dblp:doi ?d } SERVICE <X> { ?w r:doi ?d }",
    "?p kg:year ?y . SERVICE <X> { ?w r:doi ?d OPTIONAL { ?w r:year ?y } }",
    "?p kg:year ?x . BIND(?x - 1 AS ?y) FILTER(?x > 2016) SERVICE <X> { ?w r:year ?y }",
    "?p dblp:doi ?d . SERVICE <X> { ?w r:doi ?d } SERVICE <X> { ?w r:cited ?n } FILTER(?n > 3)",
    "?p dblp:doi ?d . MINUS { SERVICE <X> { ?w r:doi ?d } }",
    "?p dblp:doi ?d . FILTER EXISTS { SERVICE <X> { ?w r:doi ?d } }",
    "?p dblp:doi ?d . { SERVICE <X> { ?w r:doi ?d } } UNION { ?p kg:year 2024 }",
    "?p dblp:doi ?d . SERVICE <X> { SELECT ?d (SUM(?c) AS ?n) { ?w r:doi ?d ; r:cited ?c } GROUP BY ?d }",
    "?p dblp:doi ?d . SERVICE <X> { SELECT ?d { ?w r:doi ?d } ORDER BY DESC(?d) LIMIT 2 }",
    "?p dblp:doi ?d . SERVICE <X> { ?w r:cited ?n FILTER(!BOUND(?d)) }",
    "?p dblp:doi ?d . SERVICE <X> { [] r:doi ?d ; r:by [ r:name ?name ] }",
    "?p kg:year 1066 . OPTIONAL { SERVICE <X> { ?p r:doi ?d } }",
    "{ SELECT (COUNT(DISTINCT ?b) AS ?n) (SUM(IF(isBlank(?b), 1, 0)) AS ?blank) { SERVICE <X> { ?w r:by ?b } } }",
]


@pytest.fixture(scope="module")
def remote():
    with servers.oxigraph() as url:
        servers.put_turtle(url, REMOTE)
        yield f"{url}/query"


@pytest.fixture
def allowing(examples):
    with ExitStack() as stack:
        yield lambda *urls, **more: stack.enter_context(
            Library(examples.folder, allow_services=urls, **more)
        )


@pytest.mark.parametrize("pattern", JOINS)
def test_the_answer_is_that_of_one_store_with_both(pattern, examples, remote, allowing):
    both, query = Store(), f"PREFIX r: <urn:r:> SELECT * {{ {pattern} }}"
    both.load(exported(examples, "nt") + REMOTE, RdfFormat.TURTLE)
    local = both.query(query.replace("SERVICE <X>", ""), prefixes=PREFIXES)
    ours = allowing(remote).query(query.replace("<X>", f"<{remote}>"))
    assert bag(ours) == bag(
        Result(local.serialize(format=QueryResultsFormat.JSON), ours.media_type)
    )


def test_a_join_sends_its_bindings_and_moves_only_matching_rows(make):
    papers = "".join(
        entry(f"k{n}", title=f"Paper {n}", author="", doi=f"10.5555/{n}") for n in range(1000)
    )
    with servers.oxigraph() as url, servers.mock(lambda r: servers.forward(r, url)) as front:
        servers.put_turtle(
            url,
            "".join(
                f"<urn:w:{n}> <urn:doi> <https://doi.org/10.5555/{n}> ." for n in range(500, 9000)
            ),
        )
        query = f"SELECT ?w {{ ?p dblp:doi ?d SERVICE <{front.url}/query> {{ ?w <urn:doi> ?d }} }}"
        assert len(make(papers, allow_services=[f"{front.url}/query"]).query(query)) == 500
    assert len(front.seen) <= 20
    assert sum(len(json.loads(r.reply)["results"]["bindings"]) for r in front.seen) == 500
    assert front.seen[0].headers["User-Agent"].startswith("bibkg/")


def test_a_second_bibkg_from_the_command_line(make, site):
    query = f"SELECT ?title {{ ?p dblp:doi ?d SERVICE <{site}/sparql> {{ ?q dblp:doi ?d ; dcterms:title ?title }} }}"
    done = kg(
        "query",
        query,
        "-f",
        "csv",
        "--allow-service",
        f"{site}/sparql",
        "-w",
        make(entry(doi="10.5555/lab.2")).folder,
    )
    assert done.stdout.splitlines() == ["title", "Why Ferries Wait"]


@pytest.mark.parametrize(
    "spelling",
    [
        "SERVICE <X> {}", "service SILENT <X> {}", "SERVICESILENT<X> {}", "SERVICEe:a {}", "service:a {}",
        "?s ?p trueSERVICE <X> {}", "?s ?p 1SERVICE<X>{}", "?s ?p ?o.SERVICE<X>{}", "#\rSERVICE <X> {}",
        "\\u0053ERVICE <X> {}", "VALUES ?x { <X> } SERVICE ?x {}", "FILTER EXISTS { SeRvIcE <X> {} }",
        "FILTER(1<2&&EXISTS{SERVICE<X>{}}&&2>1)", "FILTER(1<2)SERVICE#>\n<X>{}",
    ],
)  # fmt: skip
def test_no_spelling_reaches_an_endpoint_that_is_not_allowed(spelling, examples):
    with servers.mock(lambda request: (500, {}, b"")) as server:
        prologue = f"PREFIX e: <{server.url}/> PREFIX : <{server.url}/> "
        with pytest.raises(QueryError) as caught:
            examples.query(f"{prologue}SELECT * {{ {spelling.replace('<X>', f'<{server.url}>')} }}")
    assert caught.value.status in (400, 403) and server.seen == []


def test_the_word_service_is_free_to_use(examples):
    assert column(examples, 'SELECT ?service { BIND("SERVICE <x> {}" AS ?service) } # service') == [
        "SERVICE <x> {}"
    ]


def test_a_redirect_is_checked_against_the_list(allowing):
    with (
        servers.mock(lambda request: (500, {}, b"")) as other,
        servers.mock(lambda request: (307, {"Location": other.url}, b"")) as allowed,
        pytest.raises(Error, match="not allowed"),
    ):
        allowing(allowed.url).query(f"ASK {{ SERVICE <{allowed.url}> {{ ?s ?p ?o }} }}")
    assert other.seen == []


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((500, {}, b""), "answered 500"),
        ((429, {"Retry-After": 900}, b""), "answered 429"),
        ((200, {}, b"<html>Log in"), "no whole result"),
        ((200, {}, b'{"head": {"vars": ["s"]}, "results": {"bindings": [{}'), "no whole result"),
    ],
)
def test_a_failure_names_the_endpoint_unless_it_is_silent(allowing, reply, cause):
    with servers.mock(lambda request: reply) as server:
        library = allowing(server.url)
        with pytest.raises(QueryError, match=f"{server.url} .*{cause}"):
            library.query(f"SELECT * {{ OPTIONAL {{ SERVICE <{server.url}> {{ ?s ?p ?o }} }} }}")
        silent = f"SELECT * {{ ?p kg:year 2015 SERVICE SILENT <{server.url}> {{ ?p ?q ?o }} }}"
        assert len(library.query(silent)) == 2


def test_a_nested_service_is_the_remotes_business(allowing):
    empty = json.dumps({"head": {"vars": []}, "results": {"bindings": []}}).encode()
    with servers.mock(lambda request: (200, {}, empty)) as server:
        allowing(server.url).query(
            f"PREFIX wikibase: <urn:w:> ASK {{ SERVICE <{server.url}> {{ SERVICE wikibase:label {{}} }} }}"
        )
    assert b"SERVICE+%3Curn%3Aw%3Alabel%3E" in server.seen[0].body


# What each service documents of its data, about the examples' invented publications.
PUBLIC = """@prefix dblp: <https://dblp.org/rdf/schema#> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
<urn:q1> wdt:P356 "10.5555/LAB.10" . <urn:q2> wdt:P496 "0000-0000-0000-0028" .
<urn:id> <http://www.essepuntato.it/2010/06/literalreification/hasLiteralValue> "10.5555/lab.10" .
<urn:br> <http://purl.org/spar/datacite/hasIdentifier> <urn:id> .
<urn:c1> <http://purl.org/spar/cito/hasCitedEntity> <urn:br> . <urn:c2> <http://purl.org/spar/cito/hasCitedEntity> <urn:br> .
<https://dblp.org/rec/conf/inventedwis/VarnholtB20> dblp:title "By key" ; dblp:authoredBy <https://dblp.org/pid/i/InventedVarnholt> .
<urn:d1> dblp:title "By DOI" ; dblp:doi <https://doi.org/10.5555/LAB.1> ; dblp:authoredBy <https://dblp.org/pid/i/InventedVarnholt> .
<urn:d2> dblp:title "Missing" ; dblp:authoredBy <https://dblp.org/pid/i/InventedVarnholt> .
"""
FEDERATED = {
    "opencitations-counts": ("citations", [2, *[None] * 18]),
    "wikidata-publications": ("item", ["urn:q1"]),
    "wikidata-people": ("name", ["Mira Quellan"]),
    "dblp-missing": ("title", ["Missing"]),
}


def on_loopback(name, url):
    return re.sub(
        r"SERVICE <[^>]+>", f"SERVICE <{url}>", (ROOT / "queries" / f"{name}.rq").read_text()
    )


def test_the_federated_canned_queries(examples, allowing):
    federated = [query for query in examples.queries() if "federated" in query.tags]
    assert {query.name for query in federated} == FEDERATED.keys()
    assert {url for q in federated for url in re.findall(r"SERVICE <(.*?)>", q.text)} <= set(
        Federation().allow
    )
    with servers.oxigraph() as url:
        servers.put_turtle(url, PUBLIC)
        library = allowing(f"{url}/query")
        for name, (wanted, rows) in FEDERATED.items():
            assert (
                column(library, on_loopback(name, f"{url}/query"), wanted, author=VARNHOLT) == rows
            ), name


def test_a_work_with_two_dois_counts_each_citation_once_and_the_call_has_a_contact(make):
    library = make(entry(doi="10.5555/lab.10"), entry(doi="10.5555/twin"))
    library.merge("0#k", "1#k")
    twin = """<urn:twin> <http://www.essepuntato.it/2010/06/literalreification/hasLiteralValue> "10.5555/twin" .
        <urn:br> <http://purl.org/spar/datacite/hasIdentifier> <urn:twin> ."""
    with servers.oxigraph() as url, servers.mock(lambda r: servers.forward(r, url)) as front:
        servers.put_turtle(url, PUBLIC + twin)
        (library.folder / "kg.toml").write_text('[services]\ncontact = "desk@x.example"')
        with Library(library.folder, allow_services=[f"{front.url}/query"]) as asking:
            assert len(column(asking, "SELECT ?doi { ?paper dblp:doi ?doi }")) == 2
            query = on_loopback("opencitations-counts", f"{front.url}/query")
            assert column(asking, query, "citations") == [2]
    assert all("desk@x.example" in request.headers["User-Agent"] for request in front.seen)


@pytest.mark.parametrize("number", range(7))
def test_w3c_suite(number, corpus, tmp_path):
    mf = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
    qt = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-query#")
    manifest = rdflib.Graph().parse(corpus / "w3c" / "service" / "manifest.ttl")
    test = list(manifest.items(next(manifest.objects(None, mf.entries))))[number]
    action = manifest.value(test, mf.action)
    with ExitStack() as stack:
        failing = stack.enter_context(servers.mock(lambda request: (404, {}, b""))).url
        services = list(manifest.objects(action, qt.serviceData))
        urls = {
            str(manifest.value(s, qt.endpoint)): stack.enter_context(servers.oxigraph())
            for s in services
        }

        def text(file):
            def local(match):
                return f"{urls[match[0]]}/query" if match[0] in urls else failing

            if not file:
                return ""
            original = (corpus / "w3c" / "service" / file.rpartition("/")[2]).read_text()
            return re.sub(r"https?://[\w.]+/sparql\b(?![-#])", local, original)

        for service in services:
            servers.put_turtle(
                urls[str(manifest.value(service, qt.endpoint))],
                text(manifest.value(service, qt.data)),
            )
        store = Store(tmp_path / "store")
        store.load(text(manifest.value(action, qt.data)), RdfFormat.TURTLE)
        store.flush()
        del store
        query, allowed = (
            text(manifest.value(action, qt.query)),
            (failing, *(f"{url}/query" for url in urls.values())),
        )
        assert all(url in allowed for url in re.findall(r"SERVICE (?:SILENT )?<(.*?)>", query))
        workers = Workers()
        stack.callback(workers.close)
        answer = workers.run(Request(query, Target(str(tmp_path / "store")), allowed=allowed))
        expected = parse_query_results(
            text(manifest.value(test, mf.result)), QueryResultsFormat.XML
        )
    body = expected.serialize(format=QueryResultsFormat.JSON)
    actual, wanted = (
        [{k: v for k, v in row.items() if v} for row in Result(b, answer.media_type)]
        for b in (answer.body, body)
    )
    assert bag(actual) == bag(wanted)


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("VALUES ?y { 2015 2021 } FILTER(?y<2020&&?z>2) SERVICE <X> { ?w r:year ?y ; r:cited ?z }", 2),
        ("VALUES ?y { 2014 2021 } FILTER EXISTS { SERVICE <X> { ?w r:year ?z FILTER(?z > ?y) } }", 1),
        ("VALUES ?y { 2014 2021 } FILTER EXISTS { SERVICE <X> { ?w r:year ?z } FILTER(?z > ?y) }", 1),
    ],
)  # fmt: skip
def test_filters_see_the_variables_on_both_sides(allowing, remote, pattern, count):
    query = f"PREFIX r: <urn:r:> SELECT * {{ {pattern.replace('<X>', f'<{remote}>')} }}"
    assert len(allowing(remote).query(query)) == count


@pytest.mark.parametrize("first", ["r:year", "r:none"])
def test_the_columns_of_a_service_are_its_variables_in_scope(allowing, remote, first):
    pattern = f"?w {first} ?y OPTIONAL {{ ?w r:none ?never }} MINUS {{ ?w r:none ?hidden }}"
    query = f"PREFIX r: <urn:r:> SELECT * {{ SERVICE <{remote}> {{ {pattern} }} }}"
    assert allowing(remote).query(query).columns == ["never", "w", "y"]


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELECT * { SERVICE <X> { ?s ?p ?o } } LIMIT 3", 3),
        ("SELECT * { SERVICE <X> { ?w <urn:doi> ?d } ?p dblp:doi ?d FILTER(isIRI(?w)) }", 1),
    ],
)
def test_a_service_sends_no_more_than_the_query_needs(make, query, rows):
    with servers.oxigraph() as url, servers.mock(lambda r: servers.forward(r, url)) as front:
        triples = (f"<urn:w:{n}> <urn:doi> <https://doi.org/10.5555/{n}> ." for n in range(99))
        servers.put_turtle(url, "".join(triples))
        library = make(entry(doi="10.5555/7"), allow_services=[endpoint := f"{front.url}/query"])
        assert len(library.query(query.replace("<X>", f"<{endpoint}>"))) == rows
    assert sum(len(json.loads(r.reply)["results"]["bindings"]) for r in front.seen) == rows
