"""What queries for dblp, QLever and Jena take for granted, on both engines."""

import pytest

from kg import Error, Library
from tests import formats
from tests.helpers import entry

PAPERS = (
    entry("a", title="Graphs of Tides", author="Ada Lind and Ren Sadowy", year=2014, doi="10.5555/a")
    + entry("b", title="Graphical Ropes", author="Ada Lind and Ren Sadowy", year=2016, abstract="Of hemp.", references="Lind, A., Graphs of Tides (2014) DOI 10.5555/a")
    + entry("c", title="Tides and Ropes in Malmö", author="Ada Lind and Mira Quellan", year=2016)
    + entry("d", "proceedings", title="Knots", author="", editor="Ren Sadowy and Mira Quellan", year=2018)
)  # fmt: skip
TITLE, ADA = "?p dblp:title ?t", '?a rdfs:label "Ada Lind"'
YEAR = f"{TITLE} ; dblp:yearOfPublication ?y"
GRAPHS, ROPES, MALMO = "Graphs of Tides", "Graphical Ropes", "Tides and Ropes in Malmö"
CASES = [
    (f"?t {{ {ADA} ; dblp:authorOf ?p . {TITLE} }}", [GRAPHS, ROPES, MALMO]),
    ("?t { [] dblp:editorOf/dblp:title ?t }", ["Knots", "Knots"]),
    (f"?n {{ {ADA} ; dblp:coAuthorWith [ rdfs:label ?n ] }}", ["Mira Quellan", "Ren Sadowy"]),
    ("(COUNT(*) AS ?n) { ?a dblp:coCreatorWith ?b }", [6]),
    ("?n { ?a dblp:coEditorWith/rdfs:label ?n }", ["Mira Quellan", "Ren Sadowy"]),
    (f"?t {{ {TITLE} ; dblp:omid ?o . ?c a cito:Citation ; cito:hasCitedEntity ?o }}", [GRAPHS]),
    ("?t { ?c cito:hasCitingEntity/^dblp:omid/dblp:title ?t }", [ROPES]),
    (f"(COUNT(?c) AS ?n) {{ {TITLE} ; dblp:omid ?o OPTIONAL {{ ?c cito:hasCitedEntity ?o }} }} GROUP BY ?t", [0, 0, 0, 1]),
    (f"?t {{ {YEAR} FILTER(?y > 2016) }}", ["Knots"]),
    (f"?t {{ {YEAR} FILTER('2015' >= ?y) }}", [GRAPHS]),
    (f"?t {{ {YEAR} FILTER(?y IN (2014, 2018)) }}", [GRAPHS, "Knots"]),
    (f"?t {{ {YEAR} FILTER(?y > '2016'^^xsd:gYear) }}", ["Knots"]),
    (f"?t {{ {TITLE} ; dblp:yearOfPublication '2014'^^xsd:gYear }}", [GRAPHS]),
    (f"(xsd:integer(?y) AS ?n) {{ {YEAR} }}", [2014, 2016, 2016, 2018]),
    (f"(MAX(?y) - MIN(?y) AS ?n) {{ {YEAR} }}", [4]),
    (f"(COUNT(*) AS ?n) {{ {YEAR} }} GROUP BY ?y HAVING (?n > 1)", [2]),
    (f"(COUNT(*) AS ?n) (?n * 2 AS ?m) {{ {YEAR} }}", [8]),
    (f"?t {{ ?p text:query 'graph*' . {TITLE} }}", [GRAPHS, ROPES]),
    (f"?t {{ ?p text:query 'graphs knots' . {TITLE} }}", [GRAPHS, "Knots"]),
    (f"?t {{ ?p text:query 'tides AND malmo' . {TITLE} }}", [MALMO]),
    (f"?t {{ ?p text:query 'tides -ropes' . {TITLE} }}", [GRAPHS]),
    (f"?t {{ ?p text:query '\"and ropes\"' . {TITLE} }}", [MALMO]),
    ("?t { (?p ?score ?t) text:query (dblp:title 'tides ropes' 1) FILTER(?score > 0) }", [MALMO]),
    ("?n { ?p text:query 'graphs' ; dblp:authoredBy/rdfs:label ?n }", ["Ada Lind", "Ren Sadowy"]),
    (f"?t {{ {TITLE} . ?x ql:contains-entity ?t ; ql:contains-word 'rope* tides' }}", [MALMO]),
    (f"?t {{ ?p text:query '(graphs OR ropes) AND tides' . {TITLE} }}", [GRAPHS, MALMO]),
    (f"?t {{ ?p text:query 'knots tides AND NOT ropes' . {TITLE} }}", [GRAPHS]),
    (f"?t {{ ?p text:query 'tides -(ropes OR knots)' . {TITLE} }}", [GRAPHS]),
    (f"?t {{ ?p text:query 'tides !ropes' . {TITLE} }}", [GRAPHS]),
    (f"?t {{ ?p text:query 'tides && ropes' . {TITLE} }}", [MALMO]),
    (f"?t {{ ?p text:query 'knots || graphs' . {TITLE} }}", [GRAPHS, "Knots"]),
    (f"?t {{ ?p text:query (dcterms:abstract 'hemp') . {TITLE} }}", [ROPES]),
    (f"?t {{ ?p text:query (dblp:title 'lind knots' 1) . {TITLE} }}", ["Knots"]),
    (f"?t {{ {TITLE} . ?t ql:has-word 'tides' }}", [GRAPHS, MALMO]),
    (f"?t {{ {TITLE} ; dcterms:abstract ?a . ?a ql:has-word 'hemp' }}", [ROPES]),
    (f"?t {{ VALUES ?link {{ dblp:editorOf }} ?a ?link ?p . {TITLE} }}", ["Knots", "Knots"]),
    ("(COUNT(DISTINCT *) AS ?n) { ?a dblp:coAuthorWith/dblp:coAuthorWith ?a }", [3]),
    (f"?t {{ ?x kg:year 2014 ; (^cito:hasCitedEntity/cito:hasCitingEntity)+ ?p . {TITLE} }}", [ROPES]),
    (f"?t {{ {TITLE} ; kg:year 2014 ; dblp:omid ?o . ?o <https://schema.org/url> ?u }}", [GRAPHS]),
    (f"?t {{ {YEAR} OPTIONAL {{ ?p dblp:yearOfEvent ?e }} FILTER(COALESCE(?e, ?y) > 2016) }}", ["Knots"]),
    (f"?t {{ {TITLE} ; dblp:yearOfEvent|dblp:yearOfPublication ?y FILTER(?y > 2016) }}", ["Knots"]),
    (f"?t {{ {YEAR} FILTER(?y < 2015) FILTER REGEX(?y, '^201') }}", [GRAPHS]),
    ("(COUNT(*) AS ?n) { ?c cito:hasCitedEntity ?a , ?b FILTER(?a = ?b) }", [1]),
    ("(COUNT(?c) AS ?n) { ?c a ?type FILTER(?type = cito:Citation) }", [1]),
    ("(COUNT(?u) AS ?n) { ?c cito:hasCitedEntity ?x . ?x <https://schema.org/url> ?u }", [1]),
    ("(GROUP_CONCAT(?y) AS ?n) { ?p kg:year ?y FILTER(?y = 2014) }", ["2014"]),
    (f"?t {{ {YEAR} FILTER(xsd:int(?y) = 2014) }}", [GRAPHS]),
]  # fmt: skip


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    (path := tmp_path_factory.mktemp("small") / "a.bib").write_text(PAPERS)
    with Library(path.parent / "w") as library:
        library.add(path)
        yield library


@pytest.mark.parametrize(("query", "expected"), CASES)
def test_a_query_gives_the_rows_that_its_author_meant(small, query, expected):
    rows = small.query(f"SELECT {query}")
    assert sorted(list(row.values())[-1] for row in rows) == sorted(expected)


def test_a_star_selects_only_the_users_variables(small):
    rows = list(small.query("SELECT * { ?a dblp:coEditorWith [] . ?p text:query 'knots' }"))
    assert [sorted(row) for row in rows] == [["a", "p"]] * 2


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT ?y (COUNT(*) AS ?n) { ?p kg:year ?y }", r"\?y is selected .* GROUP BY"),
        ("SELECT * { ?p text:query 'tides) OR (' }", "misplaced"),
        ("SELECT * { ?p text:query 'title:tides' }", "no fields"),
        ("SELECT * { ?a (dblp:coAuthorWith|dblp:title) ?b }", "cannot stand in this path"),
        ("SELECT * { ?p text:query ?words }", "plain quotes"),
        ("SELECT * { ?p text:query (dblp:pagination 'tides') }", "titles, main names and abstracts"),
        ("SELECT * { ?p text:query 'ti*es' }", "no wildcards"),
        ("SELECT * { ?p text:query '\"and ropes\"~2' }", "no fuzzy"),
        ("SELECT * { ?p text:query '-ropes' }", "a word that is wanted"),
        ("SELECT * { ?p text:query 'ropes AND' }", "misplaced"),
        ("SELECT * { GRAPH ?g { ?p text:query 'ropes' } }", "outside GRAPH"),
        ("SELECT * { ?t bif:contains 'ropes' }", "not supported; to search"),
        ("SELECT ?ql_score_t_var_x { ?t ql:contains-word 'ropes' ; ql:contains-entity ?x }", "not supported"),
        ("SELECT * { ?a !dblp:authorOf ?p }", "never matches"),
        ("SELECT * { ?p dblp:yearOfPublication 2014 }", "use kg:year 2014"),
        ("SELECT * { VALUES ?y { '2014' } ?p dcterms:issued ?y }", "use kg:year 2014"),
        ("SELECT * { ?x ql:contains-entity ?t }", "needs a ql:contains-word"),
        ("SELECT * { ?a dblp:authorOf ?p ?p ?q ?r }", "syntax error"),
    ],
)  # fmt: skip
def test_a_wrong_query_is_told_why(small, query, cause):
    with pytest.raises(Error, match=cause):
        small.query(query)


def test_the_engines_agree(make):
    text = formats.listing(range(1, 1600)) + PAPERS
    columns, oxigraph = make(text), make(text, toml="column_engine = false")
    engines = set()
    for query, _ in CASES:
        results = [each.query(f"SELECT {query}") for each in (columns, oxigraph)]
        assert sorted(map(str, results[0])) == sorted(map(str, results[1])), query
        engines.add(results[0].engine.partition(",")[0])
    assert engines == {"columns", "Oxigraph"}


@pytest.mark.parametrize(
    "query",
    ["DESCRIBE <rec/doi/10_5555/a>", "DESCRIBE ?p { ?p kg:year 2014 }", "DESCRIBE * { ?p kg:year ?y OPTIONAL { ?p kg:no ?q } } ORDER BY ?y LIMIT 1"],
)  # fmt: skip
def test_a_papers_description_has_the_order_of_its_authors(small, query):
    text = small.query(query, format="nt").body.decode()
    assert text.count("signatureOrdinal") == 2 and GRAPHS in text and ROPES not in text


def test_subclasses_and_subproperties_can_be_queried(small):
    query = "SELECT ?p { ?p a/rdfs:subClassOf dblp:Publication ; ?by ?a . ?by rdfs:subPropertyOf dblp:createdBy }"
    assert len(small.query(query)) == 8


def test_a_record_of_dblp_has_dblps_terms(make):
    title = "Proceedings of the 3rd Conference on Tides, TiCo 2020, Norvik"
    paper = entry(
        "DBLP:conf/tico/V20", "inproceedings", booktitle=title, series="LNT", volume=7, month="apr"
    )
    library = make(paper, "key,title,year\nconf/tico/L20,Gulls,2020\n")
    (row,) = library.query(
        """SELECT * { ?p dblp:publishedIn "TiCo" ; swrc:booktitle ?title ; swrc:month "4" ; dblp:yearOfEvent "2020"^^xsd:gYear ;
        dblp:publishedInSeries "LNT" ; dblp:publishedInSeriesVolume "7" ; dblp:monthOfPublication "--04"^^xsd:gMonth }"""
    )
    assert row["title"] == title
    assert len(library.query("SELECT ?p { ?p a dblp:Inproceedings }")) == 2


@pytest.mark.parametrize(
    ("query", "value"),
    [
        ("((1/3) * 0.5 AS ?x) {}", 1 / 6),
        ("(AVG(?n) * 0.5 AS ?x) { VALUES ?n { 0 1 1 } }", 1 / 3),
        ("(?a * ?a AS ?x) { VALUES ?a { 0.3333333333333 } }", 1 / 9),
        ("(?a * 0.5 + 0.5 * ?a + 1 AS ?x) { VALUES ?a { 0 } }", 1),
        ("?x { BIND(1/3 AS ?third) BIND(?third * ?third AS ?x) }", 1 / 9),
    ],
)
def test_a_product_of_fractions_has_a_value(small, query, value):
    assert [float(row["x"]) for row in small.query(f"SELECT {query}")] == [pytest.approx(value)]


def test_a_regular_expression_that_is_too_large_is_an_error(small):
    query = 'SELECT * { ?a foaf:name ?n FILTER REGEX(?n, "^\\\\w{1,%d} Lind$") }'
    assert len(small.query(query % 5)) == 1
    with pytest.raises(Error, match="too large"):
        small.query(query % 20)


def test_a_canned_query_may_omit_its_limit_and_name_its_variables_freely(small):
    text = "SELECT ?publication { ?publication a ?type ; dblp:title ?t FILTER(?type = dblp:Publication)\n#narrow\n} LIMIT ?__most_integer"
    assert len(small.query(text, {"kind": "Article"})) == 3
    assert len(small.query(text, {"most": 1})) == 1
    assert len(small.query("publication-by-doi", {"doi": " 10.5555/A "})) == 1


def test_a_record_is_in_each_of_its_streams_and_has_dblps_label(tmp_path):
    (tmp_path / "kg.toml").write_text('keep_dblp_iris = true\nvocabularies = ["dblp"]')
    (tmp_path / "a.xml").write_text("""<dblp><article key="journals/tide/Lund20">
      <author>Ana Lund</author><author>Bo Ek</author><title>Ropes.</title><year>2020</year>
      <journal>Tides</journal><stream>streams/journals/tide</stream>
      <stream>streams/conf/knot</stream></article>
      <www key="homepages/1/2"><author>Ana Lund</author><url>https://lund.example/</url>
      <url>https://scholar.google.com/citations?user=a</url></www></dblp>""")
    with Library(tmp_path) as library:
        library.add(tmp_path / "a.xml")
        rows = library.query(
            "SELECT * { ?p rdfs:label ?label ; dblp:publishedInStream ?in . ?in kg:publicationCount 1 }"
        )
        assert sorted((row["in"], row["label"]) for row in rows) == [
            (f"https://dblp.org/streams/{key}", "Ana Lund and Bo Ek: Ropes. (2020)")
            for key in ("conf/knot", "journals/tide")
        ]
        assert [row["title"] for row in library.query("publications-by-year", {"year": 2020})] == [
            "Ropes"
        ]
        kinds = library.query(
            "SELECT ?t { ?p dblp:title [] ; a ?t FILTER(?t != dblp:Publication) }"
        )
        assert [row["t"] for row in kinds] == ["https://dblp.org/rdf/schema#Article"]
        assert len(library.query("SELECT * { ?person dblp:webpage ?page }")) == 2
        scheme = "[] datacite:usesIdentifierScheme datacite:google-scholar ; litre:hasLiteralValue"
        assert list(library.query(f"SELECT ?id {{ {scheme} ?id }}")) == [{"id": "a"}]


@pytest.mark.parametrize(
    ("start", "path", "reached"),
    [("Oda Brenvik", "+", 3), ("Oda Brenvik", "?", 2), ("Tor Elm", "+", 0), ("Tor Elm", "*", 1)],
)
def test_a_walk_along_coauthors(make, start, path, reached):
    teams = "Oda Brenvik and Pia Nord", "Pia Nord and Luis Tarrago", "Tor Elm"
    library = make(
        "".join(entry(f"k{n}", title=f"Tide {n}", author=t) for n, t in enumerate(teams))
    )
    query = f'SELECT ?b {{ ?a rdfs:label "{start}" ; dblp:coAuthorWith{path} ?b }}'
    assert len(library.query(query)) == reached
