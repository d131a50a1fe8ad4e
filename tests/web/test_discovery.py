"""What crawlers, catalogues and the authors of failing queries are told."""

from urllib.robotparser import RobotFileParser

import pytest
import rdflib
from lxml import etree

from kg import create_app
from kg.web.api import crawlers
from tests.helpers import entry, kg


@pytest.fixture
def client(make):
    return create_app(make(entry(doi="10.5555/a", journal="Tides"))).test_client()


def listed(client, path):
    return [each.text for each in etree.fromstring(client.get(path).data).iter("{*}loc")]


def test_the_sitemap_lists_every_page_and_robots_may_fetch_those(client, monkeypatch):
    pages, robots = listed(client, "/sitemap.xml"), RobotFileParser()
    robots.parse(client.get("/robots.txt").text.splitlines())
    assert len(pages) == 3 and {client.get(each).status_code for each in pages} == {200}
    assert all(robots.can_fetch("*", each) for each in pages)
    assert not robots.can_fetch("*", "/sparql?query=ASK{}")
    monkeypatch.setattr(crawlers, "PER_SITEMAP", 2)
    assert [
        page for part in listed(client, "/sitemap.xml") for page in listed(client, part)
    ] == pages


def test_an_unchanged_dump_is_not_sent_again(client):
    with client.get("/dump.nt.gz") as first:
        tags = {
            "If-None-Match": first.headers["ETag"],
            "If-Modified-Since": first.headers["Last-Modified"],
        }
    for name, value in tags.items():
        assert client.get("/dump.nt.gz", headers={name: value}).status_code == 304


def test_void_has_a_date_linksets_and_examples_that_run(client):
    void, shapes = (
        rdflib.Graph().parse(data=client.get(p).text) for p in ("/.well-known/void", "/shapes")
    )
    assert (None, rdflib.DCTERMS.modified, None) in void and (
        None,
        None,
        rdflib.VOID.Linkset,
    ) in void
    assert (None, None, rdflib.SH.NodeShape) in shapes
    examples = [str(each) for each in void.objects(None, rdflib.SH.select) if "SERVICE" not in each]
    assert {client.post("/sparql", data={"query": each}).status_code for each in examples} == {200}


@pytest.mark.parametrize(("toml", "is_told"), [("", True), ("behind_proxy = true\n", False)])
def test_only_the_owner_is_told_to_edit_the_settings(make, toml, is_told):
    client = create_app(make(entry(), toml=f"{toml}[limits]\nquery_kb = 1")).test_client()
    text = client.post("/sparql", data={"query": "ASK {}" + " " * 2000}).text
    assert "limit" in text and ("kg.toml" in text) == is_told


@pytest.mark.parametrize(
    ("pattern", "hint"),
    [
        ("(COUNT(*) AS ?n) { ?p rdfs:lable ?l }", "did you mean rdfs:label?"),
        ("* { [ foaf:nmae ?n ] a ?c }", "did you mean foaf:name?"),
        ("* { ?r kg:describes ?p }", "GRAPH ?source"),
        ("* { ?p kg:year 1066 OPTIONAL { ?p dblp:isbn ?i } { ?p dblp:no ?a } UNION { ?p ?b ?c } }", ""),
        ("* { ?a dblp:authorOf/kg:year 1066 }", ""),
    ],
)  # fmt: skip
def test_an_empty_answer_gets_a_hint_only_where_one_is_true(make, pattern, hint):
    said = kg("query", f"SELECT {pattern}", "-w", make(entry()).folder).stderr
    assert hint in said if hint else "graph" not in said
