"""The same answers with and without the planner."""

import random

import pytest

from kg import Error, Library
from kg.sparql.planner import Planner
from kg.sparql.scanner import scan_query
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
    return Planner(scan_query(text), lambda pattern, cap: 1 if "rare" in pattern else cap).planned()


def test_the_rarest_pattern_goes_first_and_a_filter_binds_early():
    assert planned("ASK { ?s <a:b> 1 ; <a:rare> 2 }") == "ASK { ?s <a:rare> 2 . ?s <a:b> 1 . }"
    assert "VALUES ?o { <a:c> } ?s <a:b> ?o" in planned("ASK { ?s <a:b> ?o FILTER(?o = <a:c>) }")


def test_what_it_does_not_understand_is_untouched():
    text = "ASK { ?s <a:b>/<a:c> [] ; <a:rare> 2 }"
    assert planned(text) == text
    wrong = "ASK { ?s <a:b> 1 . . ?s <a:rare> 2 }"
    assert planned(wrong) == wrong
