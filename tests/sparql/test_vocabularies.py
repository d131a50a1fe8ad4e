"""The terms of dblp's D2R server and of its schema, and a graph that has only dblp's."""

import re
from pathlib import Path

import pytest
from pyoxigraph import RdfFormat, parse

from kg import Error, Library, create_app
from kg.sparql.rewrites import derived
from kg.vocabulary import shorten
from tests.helpers import entry, kg

ROOT = Path(__file__).parents[2]
CAPTURES = ROOT / "examples" / "captures"


@pytest.mark.parametrize("name", ["kokkos.txt", "affine-loops.txt"])
def test_each_property_of_a_d2r_page_answers_for_its_paper(make, name):
    library = make(page := (CAPTURES / name).read_text())
    (key,) = re.findall(r"dc:identifier (DBLP \S+)", page)
    rows = library.query(f'SELECT * {{ [] dc:identifier "{key}" ; ?property ?value }}')
    said = {(shorten(row["property"]), shorten(str(row["value"]))) for row in rows}
    assert set(re.findall(r"(?m)^\w+:\w+", page)) <= {name for name, _ in said}
    kept = r"(?m)^(dcterms:bib\w+|dc:type|dc:subject|rdf:type|swrc:pages) <?(.*?)(?:>| \(xsd.*)?$"
    assert set(re.findall(kept, page)) <= said
    around = "dc:creator/a foaf:Agent ; swrc:series ?s ; dcterms:partOf/swrc:series ?s . ?s a swrc:Conference"
    assert library.query(f"ASK {{ [] {around} }}").boolean


def test_each_of_dblps_terms_in_use_has_a_label_and_a_comment(make):
    library = make((CAPTURES / "kokkos.txt").read_text(), entry("a", school="Norvik", month=3))
    used = "{ [] ?term [] } UNION { [] a ?term } FILTER STRSTARTS(STR(?term), STR(dblp:))"
    terms = " ".join(term for term in derived.TERMS if "dblp.org" in term)
    for pattern in (used, f"VALUES ?term {{ {terms} }}"):
        text = f"SELECT DISTINCT ?term {{ {pattern} MINUS {{ ?term rdfs:label [] ; rdfs:comment [] }} }}"
        assert not list(library.query(text))


def test_the_manual_names_each_derived_term():
    section = (
        (ROOT / "docs" / "model.md").read_text().partition("## Derived")[2].partition("\n## ")[0]
    )
    assert all(re.split("[#/]", term[:-1])[-1] in section for term in derived.DEFINITIONS)


def test_with_dblps_vocabulary_alone_the_canned_queries_give_the_same_rows(tmp_path):
    answers = []
    for at, toml in enumerate(("", 'vocabularies = ["dblp"]')):
        (folder := tmp_path / str(at)).mkdir()
        (folder / "kg.toml").write_text(toml)
        with Library(folder) as library:
            library.add(ROOT / "examples")
            (top, *_) = library.query("top-authors")
            calls = {"publications-by-author": {"author": top["author"]}, "top-venues": {},
                     "publications-by-keyword": {"keyword": "a"}, "source-disagreements": {}}  # fmt: skip
            answers.append(
                {name: list(library.query(name, given)) for name, given in calls.items()}
            )
            types = {
                shorten(row["t"]).partition(":")[0]
                for row in library.query("SELECT ?t { [] a ?t }")
            }
        assert ({"swrc", "foaf"} <= types) != bool(toml) and bool(types & {"swrc", "foaf"}) != bool(
            toml
        )
    assert answers[0] == answers[1] and all(answers[0].values())
    result = kg("query", "SELECT * { ?p dc:creator ?a }", "-w", folder)
    assert 'add "dcterms" to vocabularies' in result.stderr


@pytest.mark.parametrize(
    ("given", "cause"), [('["swrc"]', 'needs "dblp"'), ('["dblp", "foaf"]', "may have only")]
)
def test_a_wrong_list_of_vocabularies_is_told_why(make, given, cause):
    with pytest.raises(Error, match=f"kg.toml:1: vocabularies .*{cause}"):
        make(entry("a"), toml=f"vocabularies = {given}")


def test_a_document_with_dblps_iris_links_back_to_our_server(make):
    library = make((CAPTURES / "kokkos.txt").read_text(), toml="keep_dblp_iris = true")
    client = create_app(library).test_client()
    triples = parse(client.get("/rec/conf/iwomp/GayatriOTDCL23.nt").data, RdfFormat.N_TRIPLES)
    ours = {t.object.value for t in triples if t.predicate.value.endswith("#seeAlso")}
    assert "http://localhost:8000/streams/conf/iwomp" in ours


@pytest.mark.parametrize(
    "query",
    ["SELECT * " + "{" * 1000 + "?s ?p ?o" + "}" * 1000, "SELECT * { ?s ?p " + "[ ?p " * 1000 + "1" + "]" * 1000 + " }",
     "SELECT * { ?s ?p ?o FILTER(" + "STR(" * 1000 + "?s" + ")" * 1001 + " }", "SELECT * " + "{ ?s ?p ?_x OPTIONAL " * 1000 + "{}" + "}" * 1000],
    ids=["groups", "blank nodes", "functions", "with a parameter"],
)  # fmt: skip
def test_a_query_that_is_nested_deeply_gives_no_traceback(tmp_path, query):
    kg("add", CAPTURES / "kokkos.txt", "-w", tmp_path)
    (tmp_path / "deep.rq").write_text(query)
    for given in (query, tmp_path / "deep.rq"):
        result = kg(
            "query",
            given,
            "--explain",
            "--timeout",
            2,
            "-w",
            tmp_path,
            *(["-p", "x=1"] * ("?_x" in query)),
        )
        assert "Traceback" not in result.stderr and result.returncode in (0, 1)


@pytest.mark.parametrize("toml", ['vocabularies = ["dblp"]', 'own_sources = ["members.ttl"]'])
def test_a_sound_graph_passes_the_check_under_any_settings(make, toml):
    library = make(toml=toml)
    library.add(ROOT / "examples" / "lab", ROOT / "examples" / "members.ttl")
    assert library.check() == []
