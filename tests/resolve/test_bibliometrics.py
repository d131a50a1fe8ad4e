"""Institutions, countries, citations, topics, networks and the user's own RDF."""

import json

import networkx
import pytest
from lxml import html

from kg import Library, create_app
from kg.clean.addresses import parse_address
from kg.clean.institution_names import institution_key
from kg.clean.keywords import folded_keyword
from tests.helpers import ROOT, column, entry, exported, publications

LAB = "PREFIX lab: <https://lab.example/> "


@pytest.fixture
def search(tmp_path):
    with Library(tmp_path / "search") as library:
        library.add(ROOT / "examples" / "search")
        yield library


def pairs(library, query, *names, **values):
    return [tuple(row[name] for name in names) for row in library.query(query, values)]


@pytest.mark.parametrize(
    ("address", "name", "country"),
    [
        ("Dept. of Tides, Norvik University, 1 Quay Rd, Peoples R China.", "Norvik University", "CN"),
        ("Quay Lab, Port Ayre, NY 10027 USA", "Quay Lab", "US"),
        ("Esk Hospital, Eskmouth, Scotland. Electronic address: a@b.example.", "Esk Hospital", "GB"),
        ("Quay Lab", "Quay Lab", ""),
    ],
)  # fmt: skip
def test_an_address_gives_its_institution_and_country(address, name, country):
    assert parse_address(address) == (name, country)


def test_spellings_fold():
    assert institution_key("Norvik Univ Sci & Technol") == institution_key(
        "Norvík University of Science and Technology"
    )
    assert institution_key("Univ Norvik") != institution_key("Norvik State Univ")
    folded = map(
        folded_keyword, ["Neural-Networks", "case studies", "Analysis", "time series", "logistics"]
    )
    assert list(folded) == ["neural network", "case study", "analysis", "time series", "logistics"]


def test_an_institutions_page_lists_its_papers(search):
    page = search.explain("University of Norvik").entity.iri + ".html"
    shown = html.fromstring(create_app(search).test_client().get(page).text)
    assert shown.findtext(".//h1") == "University of Norvik"
    titles = column(search, "publications-by-institution", "title", institution="Univ Norvik")
    assert len(titles) == 2 and shown.xpath("//a[@class='title']/text()") == titles


def test_two_databases_give_one_count(search):
    assert pairs(search, "top-institutions", "name", "country", "publications") == [
        ("Esk Institute of Technology", "GB", 2),
        ("University of Norvik", "NO", 2),
        ("Quay Lab", "US", 1),
    ]
    assert pairs(search, "top-countries", "country", "percent") == [
        ("GB", 66.7),
        ("NO", 66.7),
        ("US", 33.3),
    ]
    assert pairs(search, "institution-people", "name", institution="Esk Inst Technol") == [
        ("Tomas Okonde",)
    ]
    assert column(search, "most-cited-overall", "citations") == [12, 3, 0]
    assert pairs(search, "h-index", "hIndex", "withData", author="Tomas Okonde")[-1] == (1, 2)
    assert pairs(search, "top-keywords", "keyword", "publications")[0] == ("tidal window", 3)
    assert column(search, "top-funders", "funder") == ["Harbour Trust"]
    assert sorted(column(search, "SELECT ?t { ?p kg:indexTerm ?t }")) == [
        "PORTS",
        "Ports and harbors",
        "Tides",
    ]
    assert search.check() == []


def test_a_keyword_can_be_exact(search):
    counts = [
        len(search.query("publications-by-keyword", {"keyword": k, "exact": True}))
        for k in ("Tidal-windows", "tidal")
    ]
    assert counts == [3, 0]


def test_references_without_a_doi_are_kept_in_order_and_matched(search):
    assert column(search, "most-cited", "citations") == [2, 1]
    texts = column(
        search,
        "SELECT ?t { ?p kg:year 2021 ; kg:reference [ kg:ordinal ?n ; kg:text ?t ] } ORDER BY ?n",
    )
    assert [text[:6] for text in texts] == ["Varnho", "Sadowy"]
    assert search.status().publications == 3
    assert column(search, "bibliographic-coupling", "shared", publication="10.5555/search.1") == [1]
    assert column(search, "co-citation", "together", publication="10.5555/search.1") == [1]


def test_institutions_take_decisions_as_a_fresh_build_does(search, tmp_path):
    search.merge("Quay Lab", "Esk Inst Technol")
    search.fix("Quay Lab", name="Esk", country="IE")
    search.split("Univ Norvik", "University of Norvik")
    assert ("Esk", "IE", 2) in pairs(search, "top-institutions", "name", "country", "publications")
    assert len(search.query("top-institutions")) == 3
    (tmp_path / "fresh").mkdir()
    (tmp_path / "fresh" / "decisions.toml").write_text(
        (tmp_path / "search" / "decisions.toml").read_text()
    )
    with Library(tmp_path / "fresh") as fresh:
        fresh.add(ROOT / "examples" / "search")
        assert sorted(exported(fresh).splitlines()) == sorted(exported(search).splitlines())


@pytest.mark.parametrize(
    ("kind", "pattern"),
    [
        ("coauthors", "?p dblp:authoredBy ?a , ?b FILTER(STR(?a) < STR(?b))"),
        ("institutions", "?p a dblp:Publication ; kg:institution ?a , ?b FILTER(STR(?a) < STR(?b))"),
        ("keywords", "?p kg:keyword ?a , ?b FILTER(?a < ?b)"),
        ("citations", "?a cito:cites ?b . ?b a dblp:Publication"),
    ],
)  # fmt: skip
def test_a_networks_weights_equal_a_count(search, tmp_path, kind, pattern):
    rows = search.query(f"SELECT ?a ?b (COUNT(*) AS ?n) {{ {pattern} }} GROUP BY ?a ?b")
    counted = {frozenset((row["a"], row["b"])): row["n"] for row in rows}
    for name, read in (("n.gexf", networkx.read_gexf), ("n.graphml", networkx.read_graphml)):
        search.network(kind, tmp_path / name)
        assert {
            frozenset(e[:2]): e[2] for e in read(tmp_path / name).edges(data="weight")
        } == counted
    search.network(kind, tmp_path / "n.json")
    links = json.loads((tmp_path / "n.json").read_text())["network"]["links"]
    assert sorted(link["strength"] for link in links) == sorted(counted.values())


def test_a_paper_of_over_a_hundred_authors_makes_no_links(make, tmp_path):
    def paper(size):
        authors = " and ".join(f"Jun Chen {n + 1:04}" for n in range(size))
        return entry(f"k{size}", doi=f"10.5555/{size}", author=authors)

    make(paper(100) + paper(101)).network("coauthors", tmp_path / "n.gexf")
    assert networkx.read_gexf(tmp_path / "n.gexf").number_of_edges() == 100 * 99 // 2


def test_own_statements_are_linked_and_follow_a_merge(make):
    library = make(
        entry(doi="10.5555/lab.1") + entry("b", title="Gulls", author="Ren Sadowy"),
        toml='own_sources = ["own.ttl"]',
    )
    gulls = library.explain("Gulls").entity.iri
    own = (ROOT / "examples" / "members.ttl").read_text() + f"[] :likes <{gulls}> ."
    (library.inbox / "own.ttl").write_text(own)
    library.add(library.inbox / "own.ttl")
    assert column(library, LAB + "SELECT ?r { ?p dblp:authoredBy/lab:role ?r }") == [
        "head of the lab"
    ]
    page = library.explain("Ilka Varnholt").entity.iri + ".html"
    shown = html.fromstring(create_app(library).test_client().get(page).text)
    assert shown.xpath("//dt[.='role']/following::dd[1]/text()") == ["head of the lab"]
    library.merge("10.5555/lab.1", "Gulls")
    assert len(library.query(LAB + "SELECT * { ?x lab:likes ?p . ?project lab:produced ?p }")) == 1
    library.remove("own.ttl")
    assert "lab.example" not in exported(library)
    assert len(library.query("SELECT * { ?a a foaf:Person ; foaf:name ?name }")) == 1


@pytest.mark.parametrize(
    "pattern",
    ["wos-plain/*", "wos-tab/*", "dimensions-csv/*", "../bibliometrics/openalex.*",
     "../exports/ris/scopus.ris", "../exports/ris/webofscience.ris", "../exports/csv/scopus.csv"],
)  # fmt: skip
def test_real_exports_give_countries(corpus, tmp_path, pattern):
    with Library(tmp_path) as library:
        library.add(*(corpus / "more-formats").glob(pattern))
        placed = [
            each.work.affiliations for each in publications(library) if each.work.affiliations
        ]
    assert sum(any(a.country and a.name for a in its) for its in placed) >= 0.8 * len(placed) > 0
