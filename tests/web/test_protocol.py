import gzip
import json
import re
from contextlib import closing

import httpx
import pytest
import rdflib
from flask import Flask
from pyoxigraph import NamedNode, RdfFormat, Store
from rdflib import RDF, RDFS, SH, VOID

from kg import create_app
from kg.settings import Limits
from kg.sparql.messages import Request, Target
from kg.sparql.results import Result
from kg.sparql.workers.pool import Workers
from kg.web import responses
from kg.web.api import protocol
from tests import servers
from tests.helpers import BASE, HTML, entry, exported

LOCAL_PAGE = {"Origin": "http://localhost:3000"}
SELECT, CONSTRUCT = "SELECT * { ?s kg:year 2015 }", "CONSTRUCT WHERE { ?s kg:year 2015 }"
MF = rdflib.Namespace("http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#")
HT = rdflib.Namespace("http://www.w3.org/2011/http#")
CNT = rdflib.Namespace("http://www.w3.org/2011/content#")
UT = rdflib.Namespace("http://www.w3.org/2009/sparql/tests/test-update#")
SD = rdflib.Namespace("http://www.w3.org/ns/sparql-service-description#")


def test_w3c_suite(corpus, tmp_path):
    folder = corpus / "w3c" / "protocol"
    manifest, store = rdflib.Graph().parse(folder / "manifest.ttl"), Store(tmp_path)
    value = manifest.value
    for data in manifest.objects(None, UT.graphData):
        path = folder / value(data, UT.graph).rpartition("/")[2]
        store.load(
            path=path, format=RdfFormat.N_TRIPLES, to_graph=NamedNode(value(data, RDFS.label))
        )
    store.flush()
    del store
    passed, app = [], Flask(__name__)
    with closing(Workers()) as workers:

        def run(text, formats, dataset):
            answer = workers.run(Request(text, Target(str(tmp_path)), tuple(formats), dataset))
            return Result(answer.body, answer.media_type)

        responses.install(app)
        app.register_blueprint(
            protocol.blueprint(protocol.Endpoint(run, Limits, None, None, run, lambda *_: ""))
        )
        for test in manifest.items(next(manifest.objects(None, MF.entries))):
            request = next(manifest.items(value(value(test, MF.action), HT.requests)))
            body, wanted = value(request, HT.body), value(request, HT.resp)
            headers = (
                manifest.items(value(request, HT.headers)) if value(request, HT.headers) else ()
            )
            reply = app.test_client().open(
                str(value(request, HT.absolutePath)),
                method=str(value(request, HT.methodName)),
                headers={
                    str(value(h, HT.fieldName)): str(value(h, HT.fieldValue)) for h in headers
                },
                data=value(body, CNT.chars).encode(value(body, CNT.characterEncoding))
                if body
                else None,
            )
            if "#update_" in test:
                assert reply.status_code == 400 and "kg add" in reply.text, test
                continue
            statuses = {status[-3] for status in manifest.objects(wanted, MF.expectedStatus)}
            assert str(reply.status_code)[0] in statuses, test
            if (boolean := value(wanted, MF.expectedBoolean)) is not None:
                assert reply.json["boolean"] is boolean.toPython(), test
            if kind := value(wanted, MF.expectedFormat):
                assert reply.mimetype == (
                    "text/turtle" if str(kind) == "RDF" else "application/sparql-results+json"
                )
            passed.append(test)
    assert len(passed) == 27


def test_captured_requests_of_real_clients(corpus, client):
    for sent in json.loads((corpus / "client-requests.json").read_text()):
        headers = {
            name: v for name, v in sent["headers"].items() if name.lower() != "content-length"
        }
        reply = client.open(
            sent["target"], method=sent["method"], headers=headers, data=sent["body"]
        )
        is_ours = sent["target"].partition("?")[0] == "/sparql"
        is_refused_update = reply.status_code == 400 and "kg add" in reply.text
        assert reply.status_code == (200 if is_ours else 404) or is_refused_update, sent["client"]


@pytest.mark.parametrize(
    ("query", "accept", "more", "media_type"),
    [
        (SELECT, "", {}, "application/sparql-results+json"),
        (SELECT, "text/csv;q=0.5, text/tab-separated-values", {}, "text/tab-separated-values"),
        (SELECT, "application/rdf+xml, text/csv;q=0.1", {}, "text/csv"),
        (
            SELECT,
            "application/sparql-results+json;q=0, application/*",
            {},
            "application/sparql-results+xml",
        ),
        (SELECT, "text/html", {"output": "xml"}, "application/sparql-results+xml"),
        (CONSTRUCT, "*/*", {}, "text/turtle"),
        (CONSTRUCT, "application/n-triples; charset=utf-8", {}, "application/n-triples"),
        (CONSTRUCT, "application/json", {}, "application/ld+json"),
        (CONSTRUCT, "", {"format": "xml"}, "application/rdf+xml"),
    ],
)
def test_negotiation(client, query, accept, more, media_type):
    reply = client.get("/sparql", query_string={"query": query, **more}, headers={"Accept": accept})
    assert (reply.status_code, reply.mimetype) == (200, media_type)


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"query": "SELECT *\n{ ?s ?p }"}, 400, "line 2, column 9"),
        ({"query": "ASK { no:a ?p ?o }"}, 400, "'no:' is not declared"),
        ({"query": "DROP ALL"}, 400, "kg add"),
        ({"query": SELECT, "format": "pdf"}, 400, "no result format"),
        ({"query": SELECT, "default-graph-uri": "no iri"}, 400, "no IRI"),
    ],
)
def test_an_error_is_one_line_with_cors(client, sent, status, cause):
    reply = client.post("/sparql", data=sent, headers=LOCAL_PAGE)
    assert (reply.status_code, reply.text.count("\n")) == (status, 1) and cause in reply.text
    assert reply.headers["Access-Control-Allow-Origin"] == LOCAL_PAGE["Origin"]


def test_what_cannot_be_given_is_a_406(client):
    reply = client.get("/sparql", query_string={"query": SELECT}, headers={"Accept": "image/png"})
    assert reply.status_code == 406


def test_a_source_as_the_default_graph(client):
    sent = {
        "query": "SELECT * { ?r a kg:Record }",
        "default-graph-uri": f"{BASE}sources/lab/okonde.ris",
    }
    assert len(client.post("/sparql", data=sent).json["results"]["bindings"]) == 5


def test_head_preflight_and_gzip(client):
    target = "/sparql?query=SELECT * { ?s kg:year ?y }"
    plain, head = client.get(target), client.head(target)
    assert (head.data, head.content_length) == (b"", len(plain.data))
    assert (
        gzip.decompress(client.get(target, headers={"Accept-Encoding": "gzip"}).data) == plain.data
    )
    assert (
        "POST"
        in client.options("/sparql", headers=LOCAL_PAGE).headers["Access-Control-Allow-Methods"]
    )


def test_etags_and_answers_follow_the_generation(make):
    library = make(entry(), entry(title="Gulls"))
    client = create_app(library).test_client()
    headers = {"If-None-Match": client.get("/queries/totals.csv").headers["ETag"]}
    assert client.get("/queries/totals.csv", headers=headers).status_code == 304
    library.remove("1")
    assert client.get("/queries/totals.csv", headers=headers).text.splitlines()[1] == "1,1,0"


def test_the_service_and_the_data_describe_themselves(client, examples):
    service = rdflib.Graph().parse(data=client.get("/sparql").data, format="ttl")
    assert (None, SD.endpoint, rdflib.URIRef("http://localhost/sparql")) in service
    void = rdflib.Graph().parse(data=client.get("/.well-known/void").data, format="ttl")
    for kind, size, pattern in (
        ("class", "entities", "?s a ?x"),
        ("property", "triples", "?s ?x ?o"),
    ):
        told = {
            str(x): int(void.value(part, VOID[size]))
            for part, x in void.subject_objects(VOID[kind])
            if (rdflib.URIRef("http://localhost/.well-known/void#dataset"), None, part) in void
        }
        counted = examples.query(f"SELECT ?x (COUNT(*) AS ?n) {{ {pattern} }} GROUP BY ?x")
        assert told == {row["x"]: row["n"] for row in counted}
    assert 15 < len(list(void.subjects(RDF.type, SH.SPARQLExecutable))) < len(examples.queries())


@pytest.mark.parametrize("syntax", ["nt", "nq"])
def test_dumps(client, examples, syntax):
    for _ in range(3):
        with client.get(f"/dump.{syntax}.gz") as reply:
            assert gzip.decompress(reply.data).decode() == exported(examples, syntax)


def test_behind_a_proxy_under_a_prefix(make):
    forwarded = {
        "X-Forwarded-Proto": "https",
        "X-Forwarded-Host": "example.org",
        "X-Forwarded-Prefix": "/kg",
    }
    library = make(
        entry(doi="10.5555/a"), toml='base_iri = "https://example.org/kg/"\nbehind_proxy = true'
    )
    with (
        servers.bibkg(library.folder) as server,
        httpx.Client(base_url=server.url, headers=forwarded) as proxy,
    ):
        assert proxy.get("/rec/doi/10_5555/a").headers["Location"] == "/kg/rec/doi/10_5555/a.html"
        assert "<https://example.org/kg/sparql>" in proxy.get("/sparql").text
        for path in (
            "/",
            "/rec/doi/10_5555/a.html",
            "/queries/top-authors",
            "/sparql",
            "/sources/0",
        ):
            local = re.findall(r'(?:href|src|action)="(/[^"]*)', proxy.get(path, headers=HTML).text)
            assert local and all(link.startswith("/kg/") for link in local)
    assert (
        "example.org/kg/sparql"
        not in create_app(make(entry())).test_client().get("/sparql", headers=forwarded).text
    )
