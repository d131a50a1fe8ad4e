"""The column engine gives Oxigraph's answers, and is chosen for the queries that need it."""

import random
from collections import Counter
from urllib.parse import urlsplit

import duckdb
import pytest
from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Store, parse, parse_query_results

from kg import Error, Library
from kg.sparql.columns import database, loading, staging
from kg.sparql.syntax.parser import parse as parse_query
from kg.sparql.syntax.scanner import scan_query
from kg.sparql.syntax.tree import UnsupportedError
from kg.sparql.syntax.writer import written
from tests.helpers import bag, entry, kg, w3c_manifests
from tests.sparql import generated
from tests.sparql.both_engines import BASE, Both, rows_of

COUNT = "SELECT ?y (COUNT(*) AS ?n) { ?p kg:year ?y ; dblp:authoredBy ?a } GROUP BY ?y"
W3C_TESTS = """PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
    SELECT ?query (GROUP_CONCAT(STR(?data)) AS ?default) (GROUP_CONCAT(STR(?graph)) AS ?named) {
    ?action qt:query ?query OPTIONAL { ?action qt:data ?d } OPTIONAL { ?action qt:graphData ?g }
    BIND(COALESCE(?d, "") AS ?data) BIND(COALESCE(?g, "") AS ?graph) } GROUP BY ?action ?query"""


def is_valid(both, text, base=BASE):
    try:
        both.ask(text, base)
    except (SyntaxError, RuntimeError):
        return False
    return True


def check_generated(seed, folder, count):
    chance = random.Random(seed)
    both = Both.of(generated.graph(chance), folder)
    queries = (generated.Queries(chance).query() for _ in range(count))
    return Counter(both.check(text) for text in queries if is_valid(both, text))


@pytest.mark.parametrize("seed", range(4))
def test_generated_queries(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(loading, "MIN_TABLE", 9)
    declined = check_generated(seed, tmp_path / "columns", 150)
    assert declined[""] > 0.75 * declined.total()


def check_w3c(corpus, folder):
    """Also checks that a query means the same after it has been parsed and written."""
    manifests, graphs, declined = w3c_manifests(corpus, folder), {}, Counter()
    for query, default, named in manifests.query(W3C_TESTS):
        files = tuple(frozenset(each.value.split()) for each in (default, named))
        if files not in graphs:
            store = Store()
            for iris, is_named in zip(files, (False, True), strict=True):
                for iri in iris:
                    graph = NamedNode(iri) if is_named else None
                    store.load(path=urlsplit(iri).path, base_iri=iri, to_graph=graph)
            graphs[files] = Both.of(store, folder / f"columns{len(graphs)}")
        both, text = graphs[files], (folder / urlsplit(query.value).path).read_text()
        if "SERVICE" in text.upper() or not is_valid(both, text, query.value):
            continue
        again = written(parse_query(scan_query(text, query.value)))
        if not any(word in text for word in ("UUID", "RAND", "NOW")):
            ours, theirs = (rows_of(both.ask(each, query.value)) for each in (again, text))
            assert Counter(ours) == Counter(theirs), text
        declined[both.check(text, query.value)] += 1
    return declined


def test_the_w3c_suites(corpus, tmp_path):
    assert check_w3c(corpus, tmp_path)[""] > 200


def papers(numbers):
    return "".join(
        entry(f"k{n}", title=f"Survey {n}", doi=f"10.5555/{n}", year=2000 + n % 7,
              author=f"Ilka Varnholt and Ren Sadowy{'abc'[n % 3]}x")
        for n in numbers
    )  # fmt: skip


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large [1]")
    (folder / "a.bib").write_text(papers(range(1600)))
    with Library(folder / "workspace") as library:
        library.add(folder / "a.bib")
        library.folder = folder / "workspace"
        yield library


def both_of(library):
    with library._workspace.reading() as view:
        generation = view.generation
        return Both(Store.read_only(str(generation.graph)), generation.columns)


def test_the_engine_is_chosen_and_explained(large):
    assert large.query(COUNT).engine.startswith("columns")
    assert "few triples" in large.query("SELECT * { ?p dblp:title 'Survey 7' ; kg:year ?y }").engine
    declined = large.query("SELECT (COUNT(UUID()) AS ?n) { ?p dblp:title ?t }")
    assert "UUID" in declined.engine and list(declined) == [{"n": 1600}]
    assert "engine: columns" in kg("query", COUNT, "--explain", "-w", large.folder).stderr


def test_a_wrong_query_is_refused_by_either_engine(large):
    with pytest.raises(Error, match="syntax error"):
        large.query("SELECT ?p (COUNT(*) AS ?n) { ?p kg:year ?y } GROUP BY ?y")


def test_text_in_a_query_stays_text(large):
    text = """SELECT (COUNT(*) AS ?n) { ?p dblp:title ?t FILTER(CONTAINS(CONCAT(?t, "'); $x0"), "');")) }"""
    result = large.query(text)
    assert result.engine.startswith("columns") and list(result) == [{"n": 1600}]


def test_duckdb_can_reach_no_file(large):
    with pytest.raises(duckdb.PermissionException):
        both_of(large).columns._db.execute("FROM read_text(?)", [str(large.folder / "kg.toml")])


def test_changes_reach_the_columns_and_a_setting_turns_them_off(make):
    library = make(papers(range(1450)))
    assert "small" in library.query(COUNT).engine
    for name, numbers in (("b", range(1450, 1550)), ("c", range(1540, 1560)), ("c", [1600])):
        (library.inbox / name).write_text(papers(numbers) + entry("odd", title='A "Tab\tΣ'))
        library.add(library.inbox / name, replace=True)
    both = both_of(library)
    for pattern in (
        "?s ?p ?o",
        "GRAPH ?g { ?s ?p ?o }",
        "?s dblp:title ?o FILTER(STRLEN(?o) != 10)",
    ):
        assert both.check(f"SELECT * {{ {pattern} }}") == ""
    (library.folder / "kg.toml").write_text("column_engine = false")
    with Library(library.folder) as plain:
        assert "is off" in plain.query(COUNT).engine
        assert bag(plain.query(COUNT)) == bag(library.query(COUNT))


def test_terms_beyond_sparql_1_1_are_stored(tmp_path):
    quads = parse('<a:s> <a:p> <<( <a:s> <a:p> "x y" )>> , "a"@en--ltr , _:b .', RdfFormat.TURTLE)
    both = Both.of(quads, tmp_path / "columns")
    assert both.check("SELECT * { ?s ?p ?o }") == ""
    with pytest.raises(UnsupportedError):
        parse_query(scan_query("SELECT * { ?s ?p <<( ?a ?b ?c )>> }"))


@pytest.mark.parametrize(
    "query",
    [
        f"CONSTRUCT {{ <a:years> kg:count ?n }} {{ {COUNT} }}",
        f"SELECT ?y ?n ?p {{ {{ {COUNT} }} LATERAL {{ SELECT ?y (MIN(?q) AS ?p) {{ ?q kg:year ?y }} GROUP BY ?y }} }}",
        "SELECT (COUNT(*) AS ?n) FROM <http://localhost:8000/sources/a.bib> { ?r kg:year ?y }",
        "SELECT (COUNT(*) AS ?n) { ?p dblp:title 'Survey 7' ; (dblp:authoredBy/^dblp:authoredBy)+ ?q }",
        "SELECT ?o { ?s ?p ?o FILTER(isNumeric(?o)) } GROUP BY ?o ORDER BY DESC(?o) LIMIT 3",
        "SELECT DISTINCT ?t { ?p dblp:title ?t ; kg:year ?y } ORDER BY ?y LCASE(?t) LIMIT 5",
        "SELECT (MIN(YEAR(NOW()) > ?y) AS ?is_past) { ?p kg:year ?y }",
        f"SELECT (COUNT(*) AS ?n) {{ VALUES ?y {{ {' '.join(map(str, range(2003)))} }} ?p kg:year ?y }}",
    ],
)
def test_other_forms_reach_the_columns_whole_or_in_part(large, query):
    result, expected = large.query(query), both_of(large).ask(query)
    assert result.engine.startswith("columns")
    if query.startswith("CONSTRUCT"):
        assert {quad.triple for quad in parse(result.body, RdfFormat.TURTLE)} == set(expected)
    else:
        found = parse_query_results(result.body, QueryResultsFormat.JSON)
        assert Counter(rows_of(found)) == Counter(rows_of(expected))


def test_loading_starts_again_with_more_memory(tmp_path, monkeypatch):
    def load_with_little_memory(folder, staged):
        for module in (loading, database):
            monkeypatch.setattr(module, "MIN_MEMORY", 2_000_000)
        monkeypatch.setattr(database, "THREAD_MEMORY", 2_000_000)
        loading.load(folder, staged)

    monkeypatch.setattr("tests.sparql.both_engines.load", load_with_little_memory)
    both = Both.of(generated.graph(random.Random(0)), tmp_path / "columns")
    assert both.check("SELECT * { ?s ?p ?o }") == ""


def test_a_graph_that_is_staged_in_many_pieces_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "PIECE", 100)
    lines = [f'<a:s{n % 7}>\t<a:p>\t"{"x" * (n % 5) * 40}{n}"\t.\n' for n in range(40)]
    with staging.Staging(tmp_path) as staged:
        for line in (*lines, lines[0]):
            staged.add(line.encode(), is_named=False)
        loading.load(tmp_path / "columns", staged)
    (store := Store()).load("".join(lines), RdfFormat.N_TRIPLES)
    assert Both(store, tmp_path / "columns").check("SELECT * { ?s ?p ?o }") == ""
    assert [path.name for path in tmp_path.iterdir()] == ["columns"]
