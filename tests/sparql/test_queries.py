"""The rows of each canned query that needs no other service, on the examples."""

import pytest
from rdflib.plugins.sparql import prepareQuery

from tests.helpers import BASE, ROOT, VARNHOLT, column, entry
from tests.resolve.test_rules import paper

TIDEWATCH = "Tidewatch: A Stream Engine for Coastal Data"
AT_FIVE = "Tidewatch at Five: Lessons from the Quay"
NOOR, LETTERS = {"author": "Noor Essendal"}, {"venue": "Invented Coastal Letters"}
PAPER, CSV = {"publication": "10.5555/lab.10"}, {"source": f"{BASE}sources/lab/annual-report.csv"}
NOORS = [("A Map of Lost Anchors", 2024), ("Counting Gulls by Radar", 2023)]
# Parameters, columns, the first rows, and the number of rows.
ROWS = {
    "ambiguous-names": ({}, "name publications", [("J. Halloran-Ube", 1)], 1),
    "author-per-year": (NOOR, "year publications", [(2023, 1), (2024, 1)], 2),
    "author-venues": (NOOR, "name publications", [("Invented Coastal Letters", 2)], 1),
    "authors-in-order": (PAPER, "position name", [(1, "Ilka M. Varnholt"), (2, "Tomas Okonde")], 4),
    "citers": (PAPER, "title", [("Gates that Explain Themselves",), (AT_FIVE,)], 2),
    "coauthor-links": ({"author": "Ren Sadowy", "among": [VARNHOLT]}, "coauthor", [(VARNHOLT,)], 7),
    "coauthors": ({"author": "Ren Sadowy"}, "name publications", [("Ilka Varnholt", 7), ("Tomas Okonde", 4)], 5),
    "conflict-of-interest": (
        {"firstPerson": "Mira Quellan", "secondPerson": "Tomas Okonde", "since": 2020},
        "verdict title", [("conflict", AT_FIVE), ("conflict", TIDEWATCH)], 2),
    "dcterms-documents": ({}, "title issued", [("A Clock for Drifting Sensors", 2023)], 43),
    "incoming-links": ({"resource": f"{BASE}rec/conf/ics/2008"}, "subject", [(f"{BASE}rec/conf/ics/BaskaranBKRRS08",)], 3),
    "most-cited": ({}, "title citations", [("Harbour Traffic as a Stream Join", 2), (TIDEWATCH, 2)], 5),
    "output-per-year": ({}, "year publications", [(None, 1), (2008, 1), (2013, 1), (2015, 2)], 14),
    "properties": ({"resource": f"{BASE}summary#year-2015"}, "value", [("urn:bibkg:Tally",), (2,), (2015,)], 3),
    "publication-by-doi": ({"doi": "https://doi.org/10.5555/Lab.10"}, "title year", [(TIDEWATCH, 2020)], 1),
    "publication-records": ({"publication": "10.5555/lab.5"}, "year", [(2017,), (2016,)], 2),
    "publications-by-author": (NOOR, "title year", NOORS, 2),
    "publications-by-keyword": ({"keyword": "TIDES"}, "year", [(2021,), (2020,), (2015,)], 3),
    "publications-by-venue": (LETTERS, "title year", NOORS, 2),
    "publications-by-year": ({"year": 2015}, "title", [("Tide Tables as a Cache Policy",), ("Why Ferries Wait",)], 2),
    "publications-in-volume": ({"volume": "conf/inventedwis/2021"}, "title", [("Late Events and Late Boats",)], 1),
    "publications-without-doi": ({}, "title", [("A Digital Twin of One Pier",)], 14),
    "references": (PAPER, "year", [(2018,), (2015,), (None,)], 3),
    "similar-people": ({"person": "J. Halloran-Ube"}, "name", [("Juno Halloran-Ube",), ("Jasper Halloran-Ube",)], 2),
    "source-contributions": ({}, "name described onlyHere", [("captures/affine-loops.txt", 1, 1)], 10),
    "source-disagreements": ({}, "field chosen said", [("year", 2017, 2016), ("pages", "90-122", "90-121")], 2),
    "source-overlap": ({}, "source shared", [(CSV["source"], 2)], 4),
    "source-records": (CSV, "key line", [("r1", 3), ("r2", 4)], 6),
    "swrc-papers": ({}, "title year author", [("A Compiler for Lock Schedules", "2016", "Ilka Varnholt")], 77),
    "top-authors": ({}, "name publications", [("Ilka Varnholt", 19), ("Tomas Okonde", 13)], 46),
    "top-keywords": ({}, "keyword publications", [("stream", 7)], 16),
    "top-venues": ({}, "name publications", [("WIS", 12), ("TIDE", 9)], 12),
    "totals": ({}, "publications people venues", [(44, 49, 12)], 1),
    "venue-newcomers": (LETTERS | {"since": 2024}, "name firstYear", [("Līga Krūmiņa", 2024)], 1),
    "venue-per-year": (LETTERS, "year publications", [(2023, 1), (2024, 1)], 2),
    "venue-top-authors": (LETTERS, "name publications", [("Noor Essendal", 2)], 3),
    "versions": ({"publication": "10.5555/lab.20"}, "version year", [("preprint", 2023)], 1),
}  # fmt: skip
GRAPHS = {
    "describe": ({"resource": "10.5555/lab.10"}, '#author-2> <https://dblp.org/rdf/schema#signatureDblpName> "Tomas Okonde"'),
    "source-graph": (CSV, '"Buoys that gossip"'),
}  # fmt: skip


@pytest.mark.parametrize("name", ROWS)
def test_rows(name, examples):
    parameters, columns, first, count = ROWS[name]
    rows = [
        tuple(row[each] for each in columns.split()) for row in examples.query(name, parameters)
    ]
    assert (rows[: len(first)], len(rows)) == (first, count)


@pytest.mark.parametrize("name", GRAPHS)
def test_graphs(name, examples):
    parameters, wanted = GRAPHS[name]
    assert wanted in examples.query(name, parameters, format="nt").body.decode()


ON_A_SEARCH = {
    "top-institutions": 3, "top-countries": 3, "country-collaboration": 2, "publications-by-institution": 2,
    "institution-per-year": 2, "institution-people": 1, "h-index": 3, "most-cited-overall": 3, "co-citation": 1,
    "bibliographic-coupling": 1, "keywords-per-year": 9, "keywords-together": 12, "top-funders": 1, "edited-by": 1,
    "most-cited-outside": 1, "publications-by-country": 2, "country-per-year": 2, "country-partners": 2,
    "country-institutions": 1, "selected-publications": 0, "open-access-per-year": 4,
}  # fmt: skip


def test_the_queries_on_a_search_of_two_databases(make):
    library = make(entry(kind="book", title="Moorings", author="", editor="Tomas Okonde"))
    library.add(ROOT / "examples" / "search")
    values = {"institution": "Esk Inst Technol", "publication": "10.5555/search.1", "country": "GB"}
    values |= dict.fromkeys(("author", "editor"), "Tomas Okonde")
    queries = (query for query in library.queries() if query.name in ON_A_SEARCH)
    needed = {
        q.name: {p.name: values[p.name] for p in q.parameters if p.is_needed} for q in queries
    }
    assert {name: len(library.query(name, its)) for name, its in needed.items()} == ON_A_SEARCH


def test_each_query_is_tested_and_is_sparql_that_stands_alone(examples):
    assert {q.name for q in examples.queries() if "federated" not in q.tags} == {
        *ROWS,
        *GRAPHS,
        *ON_A_SEARCH,
    }
    for query in examples.queries():
        assert query.summary and not query.error and prepareQuery(query.text)


def test_a_record_without_year_and_venue_stays_in_lists(examples):
    assert (
        column(examples, "publications-by-author", "title", author="Petra Drevnik")[-1]
        == "Notes on Mooring"
    )


def test_kept_counts_equal_the_aggregates(examples):
    counted = "SELECT ?author (COUNT(*) AS ?n) { ?p dblp:authoredBy ?author . ?author a ?t FILTER(?t IN (dblp:Person, dblp:Group)) } GROUP BY ?author"
    kept = {row["author"]: row["publications"] for row in examples.query("top-authors")}
    assert kept == {row["author"]: row["n"] for row in examples.query(counted)}


@pytest.mark.parametrize(
    ("first", "second", "since", "verdict"),
    [
        ("Ren Sadowy", "Joris van der Quell", 0, "no conflict found"),
        ("Ilka Varnholt", "Joris van der Quell", 2020, "no conflict found"),
        ("Ilka M. Varnholt", "Joris van der Quell", 2019, "conflict"),
        ("Tomas Okonde", "Petra Drevnik", 2025, "conflict"),
        ("Ilka Varnhold", "Ren Sadowy", 0, "possible conflict"),
        ("Noor Essendahl", "Ren Sadowy", 0, "unknown name"),
        (VARNHOLT, "Ren Sadowy", 0, "conflict"),
        ("Ren Sadowy", "Nobody", 0, "unknown name"),
        ("J. Halloran-Ube", "Joris van der Quell", 0, "no conflict found"),
        ("Noor Essendal", "Jasper Halloran-Ube", 0, "possible conflict"),
    ],
)
def test_conflicts_of_interest(examples, first, second, since, verdict):
    people = {"firstPerson": first, "secondPerson": second}
    (answer,) = set(column(examples, "conflict-of-interest", since=since, **people))
    assert answer.startswith(verdict)


@pytest.mark.parametrize(
    ("asked", "signed"),
    [
        ("Wei Zhang", "Zhang Wei"), ("Jürgen Müller", "Mueller, Juergen"), ("Maria Garcia-Lopez", "Maria Garcia"),
        ("Ann Wisniewska", "Ann Wisnieswka"), ("J. Paul Ferris", "Paul Ferris"), ("Robert Kowalczyk", "Bob Kowalczyk"),
        ("Pia Nord", "Pia Nord, Ola Berg"), ("Jun Chen", "J. Chen"),
    ],
)  # fmt: skip
def test_a_paper_signed_with_a_like_name_is_a_possible_conflict(make, asked, signed):
    library = make(
        paper(1, asked)
        + paper(2, f"{signed} and Ilka Varnholt")
        + paper(3, "Ren Sadowy and Jing Chen")
    )
    for other, verdicts in (
        ("Ilka Varnholt", ("conflict", "possible")),
        ("Ren Sadowy", "no conflict"),
    ):
        (answer,) = column(library, "conflict-of-interest", firstPerson=asked, secondPerson=other)
        assert answer.startswith(verdicts)


@pytest.mark.parametrize(
    "author", ["https://dblp.org/pid/i/InventedVarnholt", "https://orcid.org/0000-0000-0000-001X"]
)
def test_other_peoples_iris_name_our_entities(examples, author):
    coauthors = column(examples, "coauthors", "name", author=author)
    assert coauthors == column(examples, "coauthors", "name", author=VARNHOLT)
    assert coauthors[:2] == ["Ren Sadowy", "Tomas Okonde"]
