"""Standard SPARQL means what the standard says, and an extension holds in every spelling."""

import random
import re
from collections import Counter, defaultdict
from urllib.parse import urljoin, urlsplit

import pytest
import rdflib
from pyoxigraph import NamedNode, QueryResultsFormat, RdfFormat, Store, parse, parse_query_results

from kg import Error, Library
from kg.sparql.messages import Request, Target
from kg.sparql.workers.worker import answer
from kg.vocabulary import PREFIXES
from tests.helpers import seeds, w3c_manifests
from tests.laws import queries
from tests.sparql.both_engines import comparable

BASE = "http://localhost:8000/"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("standard")
    (folder / "kg.toml").write_text('own_sources = ["own.ttl"]')
    twin = queries.PAPERS.partition("\n}\n")[0] + "\n}\n"
    shared = "<https://doi.org/10.5555/a> <urn:prize> 1 .\n"
    files = {"a.bib": queries.PAPERS, "b.bib": twin, "own.ttl": queries.OWN + shared}
    for name, text in files.items():
        (folder / name).write_text(text)
    with Library(folder) as opened:
        opened.add(*(folder / name for name in files))
        opened.export(folder / "dump.nq", "nq")
        opened.dump = folder / "dump.nq"
        yield opened


@pytest.fixture(scope="module")
def oracle(library):
    store = Store()
    store.load(path=library.dump)
    for update in queries.WRITTEN_OUT:
        store.update(update, prefixes=PREFIXES)
    return store


def bag(results):
    """Gives results in a form that is equal whatever the order of their rows and columns."""
    if hasattr(results, "variables"):
        names = [variable.value for variable in results.variables]
        cells = (zip(names, map(comparable, row), strict=True) for row in results)
        return Counter(frozenset(cell for cell in row if cell[1]) for row in cells)
    if hasattr(results, "__iter__"):
        return {tuple(map(comparable, (t.subject, t.predicate, t.object))) for t in results}
    return bool(results)


def read(body, media_type):
    if "sparql-results" in media_type:
        return bag(parse_query_results(body, QueryResultsFormat.from_media_type(media_type)))
    return bag(parse(body, RdfFormat.from_media_type(media_type)))


def ours(library, text):
    result = library.query(text)
    return read(result.body, result.media_type)


@pytest.mark.parametrize("seed", seeds(4))
def test_generated_queries_give_the_standards_answer(library, oracle, seed):
    people = [
        f"<{row['a']}>" for row in library.query("SELECT ?a { ?a a dblp:Person } ORDER BY ?a")
    ]
    generator, outcomes = queries.Queries(random.Random(seed), people), Counter()
    for text in (generator.query() for _ in range(200)):
        expected = bag(oracle.query(text, base_iri=BASE, prefixes=PREFIXES))
        try:
            assert ours(library, text) == expected, text
            outcomes["rows" if expected else "none"] += 1
        except Error:
            outcomes["refused"] += 1
    assert outcomes["rows"] > 50 and outcomes["refused"] < 25, outcomes


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    "inner",
    [
        "SELECT (COUNT(*) AS ?n) { ?r a kg:Record }",
        "{ SELECT (MIN(?line) AS ?first) { ?r kg:line ?line } } ?r kg:line ?first",
        "SELECT DISTINCT ?year { ?r kg:year ?year } ORDER BY ?year LIMIT 1",
        "?r kg:key ?key MINUS { ?other kg:year 2019 }",
        "?r kg:key ?key FILTER EXISTS { SELECT ?r { ?r kg:year 2019 } }",
    ],
)
def test_a_pattern_under_graph_is_answered_for_each_graph(library, inner):
    """The oracle is rdflib, since Oxigraph is wrong here."""
    dataset, text = rdflib.Dataset(), f"SELECT * {{ GRAPH ?g {{ {inner} }} }}"
    dataset.parse(library.dump, format="nquads")
    rows = dataset.query(text, initNs=PREFIXES).serialize(format="json")
    assert ours(library, text) == read(rows, "application/sparql-results+json")


def test_the_graphs_of_from_are_merged(library):
    count = "SELECT (COUNT(*) AS ?n) FROM <sources/a.bib> {} {{ ?r kg:key [] }}".format
    assert list(library.query(count("FROM <sources/a.bib>"))) == [{"n": 5}]
    assert list(library.query(count("FROM <sources/b.bib>"))) == [{"n": 6}]


YEAR_TESTS = [
    "{y} >= 2020", "2020 <= {y}", "{y} >= ?min", "{y} > 2019.5", "{y} > 2.0195e3", "{y} >= ?text",
    "{y} IN (?min, 2021)", "{y} NOT IN (2019)", "{y} != 2019", "{y} - ?min >= 0", "-{y} < -2019",
    "xsd:integer({y}) > 2019", "xsd:int({y}) > 2019", "FLOOR({y} / 10) = 202", "{y} >= '2020'",
    "STRLEN({y}) = 4 && !STRENDS({y}, '9')", "CONTAINS('2020 2021', {y})", "REGEX({y}, '^202')",
    "SUBSTR({y}, 3, 1) = '2'", "REPLACE({y}, '^202', '') != {y}", "YEAR(xsd:dateTime({y})) > 2019",
]  # fmt: skip
YEAR_SPELLINGS = "?y", "?copy", "IF(BOUND(?y), ?y, 0)", "COALESCE(?none, ?y)", "STRDT(STR(?y), xsd:gYear)"  # fmt: skip


@pytest.mark.parametrize(
    "link", ["dblp:yearOfPublication ?y", "?any ?y FILTER(?any = dcterms:issued)"]
)
def test_a_year_is_a_number_and_a_text_in_every_spelling(library, link):
    given = "VALUES (?min ?text) { (2020 '2020') } BIND(?y AS ?copy)"
    for test in (test.format(y=year) for test in YEAR_TESTS for year in YEAR_SPELLINGS):
        text = f"SELECT ?t {{ ?p dblp:title ?t ; {link} {given} FILTER({test}) }}"
        found = sorted(row["t"] for row in library.query(text))
        assert found == ["Gulls", "Harbours", "Knots", "Ropes"], test


W3C_TESTS = """PREFIX qt: <http://www.w3.org/2001/sw/DataAccess/tests/test-query#>
    PREFIX mf: <http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#>
    SELECT ?query ?result (GROUP_CONCAT(STR(?data)) AS ?default) (GROUP_CONCAT(STR(?graph)) AS ?named) {
    ?test mf:action ?action ; mf:result ?result . ?action qt:query ?query
    OPTIONAL { ?action qt:data ?d } OPTIONAL { ?action qt:graphData ?g }
    BIND(COALESCE(?d, "") AS ?data) BIND(COALESCE(?g, "") AS ?graph) } GROUP BY ?test ?query ?result"""


def test_the_w3c_suites_pass_through_the_whole_path(corpus, tmp_path):
    """Where the suite's result differs from ours, bare Oxigraph must differ in the same way."""
    manifests, stores, outcomes = w3c_manifests(corpus, tmp_path), {}, Counter()
    for query, result, default, named in manifests.query(W3C_TESTS):
        text = (tmp_path / urlsplit(query.value).path).read_text()
        if any(word in text.upper() for word in ("SERVICE", "RAND", "UUID(", "NOW(")):
            continue
        listed = (
            urljoin(query.value, name) for name in re.findall(r"FROM (?:NAMED )?<(.*?)>", text)
        )
        files = frozenset(default.value.split()), frozenset([*named.value.split(), *listed])
        if files not in stores:
            stores[files] = stored(files, tmp_path / f"store{len(stores)}")
        store, folder = stores[files]
        reply = answer(Request(text, Target(folder), base=query.value))
        actual = read(reply.body, reply.media_type)
        if actual == expected_by(result.value):
            outcomes["as the suite says"] += 1
        else:
            assert actual == bag(store.query(text, base_iri=query.value)), query.value
            outcomes["as Oxigraph says"] += 1
    assert outcomes["as the suite says"] > 0.9 * outcomes.total() > 400


def expected_by(iri):
    if (path := urlsplit(iri).path).endswith((".srx", ".srj", ".tsv")):
        return bag(parse_query_results(path=path))
    if path.endswith(".csv"):  # It has no datatypes.
        return None
    graph, rs = Store(), {"rs": "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"}
    graph.load(path=path, base_iri=iri)
    if not graph.query("ASK { ?set a rs:ResultSet }", prefixes=rs):
        return bag(graph)
    if graph.query("ASK { ?set rs:boolean ?answer }", prefixes=rs):
        return bool(graph.query("ASK { ?set rs:boolean true }", prefixes=rs))
    rows = defaultdict(set)
    cells = "SELECT ?row ?name ?value { [] rs:solution ?row OPTIONAL { ?row rs:binding [ rs:variable ?name ; rs:value ?value ] } }"
    for row, name, value in graph.query(cells, prefixes=rs):
        rows[row] |= {(name.value, comparable(value))} if name else set()
    return Counter(map(frozenset, rows.values()))


def stored(files, folder):
    store = Store()
    for iris, is_named in zip(files, (False, True), strict=True):
        for iri in iris:
            store.load(
                path=urlsplit(iri).path, base_iri=iri, to_graph=NamedNode(iri) if is_named else None
            )
    on_disk = Store(folder)
    on_disk.extend(store)
    on_disk.flush()
    del on_disk
    return Store.read_only(str(folder)), str(folder)
