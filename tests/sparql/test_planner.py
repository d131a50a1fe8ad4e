"""The same answers with and without the planner."""

import random

import pytest

from kg import Error, Library
from kg.sparql.rewrites.planner import Planner
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import scan_query
from kg.sparql.syntax.writer import written
from tests.helpers import EXAMPLES, VARNHOLT, bag

PATTERNS = [
    "?p dblp:authoredBy ?a", "?p kg:year ?y", "?p kg:year 2020", "?p a dblp:Article", "?a rdfs:label ?n",
    "?p dblp:doi ?d", "?p dblp:publishedInStream ?v", "?v rdfs:label 'WIS'", "?p cito:cites ?q",
    "?q kg:year ?y", f"?p dblp:authoredBy <{VARNHOLT}> , ?a", "?a dblp:orcid ?o ; rdfs:label ?n",
    "?p dblp:hasSignature [ dblp:signatureOrdinal 1 ; dblp:signatureCreator ?a ]",
    "?p cito:cites/kg:year ?y", "?p ?rel ?a FILTER(isIRI(?a) && ?rel = dblp:editedBy)",
]  # fmt: skip
OTHERS = [
    f"FILTER(?a = <{VARNHOLT}>)", f"FILTER(<{VARNHOLT}> = ?a || ?y = 2020)", "FILTER(?y > 2019)",
    f"FILTER(?a IN (<{VARNHOLT}>, <urn:x>) && BOUND(?y))", "FILTER(!BOUND(?d))", "VALUES ?y { 2020 UNDEF }",
]  # fmt: skip
WRAPPERS = [
    "OPTIONAL {{ {} }}", "OPTIONAL {{ {} }}", "MINUS {{ {} }}", "{{ {} }}", "FILTER NOT EXISTS {{ {} }}",
    "{{ {} }} UNION {{ ?p dblp:editedBy ?a }}", "{{ SELECT DISTINCT ?p {{ {} }} }}",
]  # fmt: skip


def group(chance, depth=0):
    parts = [chance.choice([p for p in PATTERNS if p.startswith("?p")]) + " ."]
    for _ in range(chance.randint(0, 3 - depth)):
        kind = chance.random()
        if kind < 0.5:
            parts.append(chance.choice(PATTERNS) + " .")
        elif kind < 0.7 or depth > 1:
            parts.append(chance.choice(OTHERS))
        else:
            parts.append(chance.choice(WRAPPERS).format(group(chance, depth + 1)))
    chance.shuffle(parts)
    return " ".join(parts)


@pytest.fixture(scope="module")
def unplanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unplanned")
    (folder / "kg.toml").write_text("plan_queries = false")
    with Library(folder) as library:
        library.add(*EXAMPLES)
        yield library


@pytest.mark.parametrize("seed", range(8))
def test_generated_queries(seed, examples, unplanned):
    chance = random.Random(seed)
    for _ in range(60):
        query = f"SELECT * {{ ?p dblp:authoredBy ?a . {group(chance)} }}"
        assert bag(examples.query(query)) == bag(unplanned.query(query)), query


def test_queries_written_for_dblp(corpus, examples, unplanned):
    def outcome(library, query):
        try:
            result = library.query(query)
        except Error as error:
            return str(error)
        return len(result) if "LIMIT" in query else bag(result)

    for line in (corpus / "sparqloscope-dblp.tsv").read_text().splitlines():
        name, query = line.split("\t")
        assert outcome(examples, query) == outcome(unplanned, query), name


def planned(text):
    planner = Planner(lambda pattern, cap: 1 if "rare" in pattern.predicate else cap)
    return " ".join(written(planner.planned(parse(scan_query(text)))).split())


def test_the_rarest_pattern_goes_first_and_a_filter_binds_early():
    assert "{ ?s <a:rare> 2 . ?s <a:b> 1 . }" in planned("ASK { ?s <a:b> 1 ; <a:rare> 2 }")
    assert "VALUES (?o) { (<a:c>) } ?s <a:b> ?o" in planned(
        "ASK { ?s <a:b> ?o FILTER(?o = <a:c>) }"
    )


def test_a_path_is_left_in_its_place():
    assert "{ ?s <a:b>/<a:c> ?o . ?s <a:rare> 2 . }" in planned(
        "ASK { ?s <a:b>/<a:c> ?o ; <a:rare> 2 }"
    )


@pytest.mark.parametrize("wrong", ["?s <a:b> 1 . . ?s <a:c> 2", "?s ?p ?o ?s <a:b> 1 ; <a:c> 2"])
def test_planning_mends_no_syntax_error(examples, wrong):
    with pytest.raises(Error, match="syntax error"):
        examples.query(f"ASK {{ {wrong} }}")


@pytest.mark.parametrize(
    "query",
    [
        "BASE <https://dblp.org/rdf/> PREFIX d: <schema#> SELECT * { ?p d:authoredBy ?a; kg:year ?y }",
        "SELECT * { ?p kg:year ?y; dblp:numberOfCreators ?z FILTER(?y<2021&&?z>1) }",
        f"SELECT * {{ ?p dblp:authoredBy ?a FILTER(?a IN (<{VARNHOLT}>, <\\u0068{VARNHOLT[1:]}>)) }}",
    ],
)
def test_any_spelling_of_a_query_is_planned_alike(examples, unplanned, query):
    assert bag(examples.query(query)) == bag(unplanned.query(query))
    assert len(examples.query(query)) > 0
