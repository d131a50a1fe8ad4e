"""Reference lists, retractions, and the tables and networks of bibliometrics."""

import json
import subprocess

import duckdb
import networkx
import pytest
from pypandoc import get_pandoc_path

from kg.export.references import STYLES, _path_of
from tests.helpers import column, entry, exported, kg

CV = (
    entry("a", title="Anchors", author="Ana B. van Lund and Bo Ek", journal="Tides", year=2019)
    + entry("b", "inproceedings", title="Buoys", author="Al Lund and van Lund, Ana B.", booktitle="Knots", year=2021)
    + entry("c", "book", title="Chains", author="", editor="Ana B. van Lund", edition="2", translator="Cy Dal", year="")
)  # fmt: skip
BY_LUND = {"query": "publications-by-author", "parameters": {"author": "Ana B. van Lund"}}


@pytest.mark.parametrize("style", STYLES)
def test_a_list_is_pandocs_rendering_of_the_export(examples, tmp_path, style):
    (tmp_path / "all.json").write_text(exported(examples, "csl"))
    options = ["-C", "--csl", _path_of(style), "--bibliography", tmp_path / "all.json"]
    command = [get_pandoc_path(), *options, "-t", "plain", "--wrap=none"]
    done = subprocess.run(command, input="---\nnocite: '@*'\n---", text=True, capture_output=True)
    theirs, ours = (
        {line.rpartition("] ")[2] if line[0] == "[" else line for line in lines}
        for lines in (done.stdout.strip().split("\n\n"), examples.cite(style))
    )
    assert len(ours) > 40 and ours == theirs


def test_editors_editions_translators_and_no_date(make):
    assert "van Lund, A. B. (Ed.). (n.d.). Chains (C. Dal, Trans.; 2nd ed.)." in make(CV).cite()


def test_a_cv_has_sections_numbers_that_run_on_and_its_owner_in_bold(make):
    library = make(CV)
    lines = library.cite("acm", "markdown", by="year", **BY_LUND)
    assert [line.partition(". 20")[0].partition(" (")[0] for line in lines] == [
        "## 2021", r"\[1\] Al Lund and **Ana B. van Lund**",
        "## 2019", r"\[2\] **Ana B. van Lund** and Bo Ek",
        "## No date", r"\[3\] **Ana B. van Lund**",
    ]  # fmt: skip
    chosen = "--query", "publications-by-author", "-p", "author=Ana B. van Lund"
    html = kg("-w", library.folder, "cite", "--by", "kind", "-f", "html", *chosen).stdout
    assert (
        "<h2>Conference papers</h2>\n\n<ul>\n<li>Lund, A., &amp; <b>van Lund, A. B.</b> (2021)"
        in html
    )
    assert "<b>" not in "".join(library.cite("apa", "html"))


@pytest.mark.parametrize(
    "source",
    [
        "Title,Authors,Year,DOI,Document Type\nSalt,Lund A.,2020,10.5555/s,Retracted",
        "PT\tAU\tTI\tPY\tDI\tDT\nJ\tLund, A\tSalt\t2020\t10.5555/s\tArticle; Retracted Publication",
        "PMID- 7\nTI  - Salt\nDP  - 2020\nAU  - Lund A\nPT  - Journal Article\nPT  - Retracted Publication\nLID - 10.5555/s [doi]",
        json.dumps({"id": "https://openalex.org/W1", "title": "Salt", "doi": "10.5555/s", "type": "article", "is_retracted": True}),
    ],
)  # fmt: skip
def test_a_retraction_outlasts_a_merge_and_every_export(make, source):
    library = make(entry(title="Salt", author="Ana Lund", journal="Tides", doi="10.5555/s"), source)
    is_marked = "ASK { ?p a dblp:Withdrawn }"
    assert library.query(is_marked).boolean and library.cite()[0].endswith(
        "[Retracted or withdrawn]"
    )
    for format in ("bibtex", "ris", "csl", "csv", "nt"):
        assert make(exported(library, format)).query(is_marked).boolean, format


def test_a_notice_of_retraction_is_not_retracted(make):
    library = make("PMID- 7\nTI  - Retraction: Salt\nPT  - Retraction of Publication")
    assert not library.query("ASK { ?p a dblp:Withdrawn }").boolean


CITING = """Title,Authors,Year,DOI,Affiliations,Author Keywords,Index Keywords,References
Anchors,Lund A.,2020,10.5555/a,"Northquay University, Bergen, Norway",Mud; Ropes,Ships; Ropes,"Ek B, 1980, BOOK OF KNOTS; Dal C, 1990, TIDES, DOI 10.5555/x"
Buoys,Moen I.,2021,10.5555/b,,Mud; rope,Ships,"Ek B, 1980, Book of Knots; Dal C, 1990, TIDES, DOI 10.5555/x; Lund A, 2020, DOI 10.5555/a"
"""


@pytest.mark.parametrize(
    ("kind", "ends", "weight"),
    [
        ("cocitation", {"Ek B, 1980, Book of Knots", "Dal C, 1990, TIDES, DOI 10.5555/x"}, 2),
        ("coupling", {"Anchors", "Buoys"}, 2),
        ("author-keywords", {"mud", "rope"}, 2),
    ],
)
def test_a_network_has_its_one_link(make, tmp_path, kind, ends, weight):
    make(CITING).network(kind, tmp_path / "n.graphml")
    graph = networkx.read_graphml(tmp_path / "n.graphml")
    ((*nodes, data),) = graph.edges(data=True)
    assert ({graph.nodes[node]["label"] for node in nodes}, data["weight"]) == (ends, weight)


def test_rankings_of_outside_works_authors_keywords_and_countries(make):
    library = make(CITING)
    assert column(library, "most-cited-outside", "citations") == [2, 2]
    assert column(library, "top-keywords") == ["mud", "rope", "ship"]
    assert column(library, "top-keywords", authorsOnly=True) == ["mud", "rope"]
    assert column(library, "top-countries", "countryName") == ["Norway"]


def test_the_bibliometric_tables(make, tmp_path):
    make(CITING).export(tmp_path / "t", "parquet")
    tables = {path.stem: duckdb.read_parquet(str(path)) for path in (tmp_path / "t").iterdir()}
    sizes = {"citations": 1, "references": 5, "keywords": 6, "institutions": 1, "countries": 1}
    assert {name: len(tables[name]) for name in sizes} == sizes
    assert tables["institutions"].select("name, country_name").fetchall() == [
        ("Northquay University", "Norway")
    ]


def test_a_work_is_one_whether_it_is_cited_by_its_doi_or_its_place(make):
    rows = (
        'A,Lund A.,2020,"Dal C, 1990, TIDES, V3, P12, DOI 10.5555/x"',
        'B,Ek B.,2021,"Dal C, 1990, TIDES, V3, P12"',
    )
    library = make("\n".join(["Title,Authors,Year,References", *rows]))
    assert [(r["work"], r["citations"]) for r in library.query("most-cited-outside")] == [
        ("doi:10.5555/x", 2)
    ]
