"""What a tool can learn from the endpoint by itself, and what a slip in a form is told."""

import re
from collections import Counter
from html import unescape
from urllib.parse import quote, unquote

import pytest
from pyoxigraph import RdfFormat, Store

from kg import create_app
from kg.errors import Error
from kg.view.schema import OF_SOURCES, UNSTORED, said
from tests.helpers import BASE, HTML, ROOT, column, entry

PROLOGUE = """PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX void: <http://rdfs.org/ns/void#>
PREFIX sd: <http://www.w3.org/ns/sparql-service-description#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> """
BRITISH = entry(affiliation="Harbour University, Leeds, United Kingdom", journal="Tides")


def described(client, query, path="/sparql"):
    (store := Store()).load(
        client.get(path, headers={"Accept": "text/turtle"}).data, RdfFormat.TURTLE
    )
    return [[term.value for term in row] for row in store.query(PROLOGUE + query)]


def test_the_description_has_prefixes_examples_and_the_unstored_terms(client):
    prefixes = dict(described(client, "SELECT ?p ?n { [] sh:prefix ?p ; sh:namespace ?n }"))
    assert prefixes["kg"] == "urn:bibkg:" and "text" in prefixes
    examples = described(
        client, "SELECT ?q { [] a sh:SPARQLExecutable ; rdfs:comment ?c ; sh:select ?q }"
    )
    assert {client.post("/sparql", data={"query": text}).status_code for (text,) in examples} == {
        200
    }
    for path in ("/sparql", "/ontology"):
        commented = {iri for (iri,) in described(client, "SELECT ?t { ?t rdfs:comment [] }", path)}
        assert set(UNSTORED) <= commented
    assert described(client, "SELECT ?o { [] rdfs:seeAlso ?o }", "/")[0][0].endswith("/ontology")


def test_the_schema_by_class_is_what_the_graph_has(client, examples):
    partitions = "[] void:class ?c ; void:propertyPartition [ void:property ?p ; void:triples ?n ]"
    told = {(c, p): int(n) for c, p, n in described(client, f"SELECT ?c ?p ?n {{ {partitions} }}")}
    pattern = "?s a ?c ; ?p ?o"
    assert told == Counter(
        (row["c"], row["p"]) for row in examples.query(f"SELECT ?c ?p {{ {pattern} }}")
    )


def test_the_terms_of_the_sources_graphs_are_listed(examples):
    query = "SELECT DISTINCT ?t { GRAPH ?g { { ?s ?t ?o } UNION { ?s a ?t } } FILTER(STRSTARTS(STR(?t), 'urn:'))}"
    merged = column(examples, "SELECT DISTINCT ?t { { ?s ?t ?o } UNION { ?s a ?t } }")
    assert set(column(examples, query)) - set(merged) == set(OF_SOURCES) <= said("comment").keys()


def test_the_default_graph_can_be_asked_for_by_its_name(client):
    ((graph,),) = described(client, "SELECT ?g { [] sd:defaultGraph ?g }")
    asked = {
        "query": "ASK { ?p kg:year 2015 GRAPH ?g { ?r kg:describes ?p } }",
        "default-graph-uri": graph,
    }
    assert client.get("/sparql", query_string=asked).json["boolean"]


@pytest.mark.parametrize(
    ("query", "format", "hint"),
    [
        *(("SELECT * { ?p dblp:titel ?t }", name, "mean dblp:title?") for name in ("json", "xml", "csv", "tsv")),
        *(("CONSTRUCT WHERE { ?p dblp:titel ?t }", name, "mean dblp:title?") for name in ("ttl", "nt", "rdf", "jsonld")),
        *(("ASK { ?p dblp:titel ?t }", name, "mean dblp:title?") for name in ("json", "xml", "csv", "tsv")),
        ("SELECT * { GRAPH ?g { ?r kg:descibes ?p } }", "json", "mean kg:describes?"),
        ("SELECT * { { ?p dblp:titel ?t } UNION { ?p kg:year 1066 } }", "json", "mean dblp:title?"),
        ("SELECT * { ?p dblp:títle ?t }", "json", "no dblp:títle"),
        ("SELECT * { ?p a swrc:Journal ; kg:year 1066 }", "json", ""),
        ("SELECT * { ?p a swrc:Volume }", "json", "no swrc:Volume"),
        ("SELECT * FROM <urn:x> { ?s ?p ?o }", "json", "no graph <urn:x>"),
        ("CONSTRUCT { ?p foaf:nam ?p } { ?p kg:year 1066 }", "nt", ""),
    ],
)  # fmt: skip
def test_an_empty_answer_has_its_hint_in_a_header(client, query, format, hint):
    reply = client.get("/sparql", query_string={"query": query, "format": format})
    told = unquote(reply.headers.get("Query-Hint", ""))
    assert reply.status_code == 200 and (hint in told if hint else not told)
    assert "swrc:volume" not in told


def test_a_misspelt_optional_is_named_though_there_are_rows(client):
    query = "SELECT * { ?p kg:year 2015 OPTIONAL { ?p dblp:titel ?t } }"
    assert (
        "mean dblp:title?"
        in client.get("/sparql", query_string={"query": query}, headers=HTML).text
    )


def test_a_copy_of_any_of_our_queries_is_not_broken(make):
    (folder := (library := make(entry())).folder / "queries").mkdir(exist_ok=True)
    for path in (ROOT / "queries").glob("*.rq"):
        (folder / f"my-{path.name}").write_bytes(path.read_bytes())
    (folder / "words.rq").write_text("SELECT ?p { ?p text:query ?_words }")
    assert {query.name: query.error for query in library.queries() if query.error} == {}


def test_a_default_is_read_like_a_typed_value(make):
    (folder := (library := make(entry())).folder / "queries").mkdir(exist_ok=True)
    text = (
        "#+ defaults:\n#+   - author: varnholt, ilka\nSELECT ?p { ?p dblp:authoredBy ?_author_iri }"
    )
    (folder / "mine.rq").write_text(text)
    assert len(library.query("mine")) == len(library.query("mine", {"author": ""})) == 1
    assert (
        "Queue Lengths" in create_app(library).test_client().get("/queries/mine", headers=HTML).text
    )


@pytest.mark.parametrize(
    ("query", "name", "value"),
    [
        ("coauthors", "author", "https://orcid.org/0000-0002-1825-0097"),
        ("coauthors", "author", "https://dblp.org/pid/00/0000.html"),
        ("coauthors", "author", f"{BASE}pid/name/nobody"),
        ("citers", "publication", "https://doi.org/10.5555/none"),
        ("publications-by-venue", "venue", "https://dblp.org/db/conf/none/index.html"),
    ],
)
def test_an_unknown_address_is_said_to_be_unknown(examples, query, name, value):
    with pytest.raises(Error, match="is known as"):
        examples.query(query, {name: value})


def test_a_retired_iri_and_a_pages_address_lead_to_the_entity(make):
    library = make(entry() + entry("b", title="Silt", author="Ren Sadowy"))
    before = [library.explain(name).entity.iri for name in ("Ilka Varnholt", "Ren Sadowy")]
    library.merge("Ilka Varnholt", "Ren Sadowy")
    for iri in before:
        for typed in (
            iri,
            f"{iri}.html",
            f"{iri.replace('localhost', '127.0.0.1')}.html?year=2020#top",
        ):
            assert len(library.query("publications-by-author", {"author": typed})) == 2
        assert library.query("properties", {"resource": f"{iri}.html"})


def test_a_country_is_found_by_its_everyday_names(make):
    library = make(BRITISH)
    for typed in (
        "uk",
        "U.K.",
        "GB",
        "gb",
        "Great Britain",
        "united kingdom",
        f"{BASE}countries/GB.html",
    ):
        assert len(library.query("publications-by-country", {"country": typed})) == 1, typed
    assert library.search("UK")[0].label == "United Kingdom"


def test_years_are_not_drawn_as_amounts(client):
    query = "SELECT ?title ?year { ?p dblp:title ?title ; kg:year ?year } LIMIT 5"
    assert (
        'class="ranks"'
        not in client.get("/sparql", query_string={"query": query}, headers=HTML).text
    )


def test_a_final_slash_and_a_percent_sign_lead_to_their_pages(make):
    client = create_app(make(files={"top 10%25 100%.bib": entry()})).test_client()
    assert client.get("/queries/").status_code == client.get("/sources/").status_code == 200
    page = client.get(f"/sources/{quote('top 10%25 100%.bib')}", headers=HTML).text
    assert "Queue Lengths" in client.get(unescape(re.search('href="([^"]+)">Turtle', page)[1])).text
