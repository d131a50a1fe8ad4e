import gzip
import json

import pytest

from kg import Error
from kg.model import Problem
from tests.helpers import column, entry, names, publications, read, works

CROSSREF = {
    "DOI": "10.5555/A", "type": "journal-article", "title": ["Cafés by the Quay"],
    "author": [{"given": "Jörn", "family": "Mörlund"}, {"given": "Ilka", "family": "Varnholt"}],
    "container-title": ["Tides"], "issued": {"date-parts": [[2020, 3]]},
}  # fmt: skip
SAME = {
    "bibtex": entry(title="Cafés by the Quay", author="Mörlund, Jörn and Ilka Varnholt", journal="Tides", doi="10.5555/A"),
    "ris": "TY  - JOUR\nTI  - Cafés by the Quay\nAU  - Mörlund, Jörn\nAU  - Varnholt, Ilka\nJO  - Tides\n"
    "PY  - 2020/03/01\nDO  - 10.5555/A\nER  - \n",
    "medline": "PMID- 123456\nDP  - 2020 Mar\nTI  - Cafés by the\n      Quay.\nLID - 10.5555/A [doi]\n"
    "FAU - Mörlund, Jörn\nAU  - Mörlund J\nFAU - Varnholt, Ilka\nAU  - Varnholt I\nJT  - Tides\n",
    "crossref": json.dumps({"status": "ok", "message": CROSSREF}, ensure_ascii=False, indent=1),
    "csl": json.dumps([CROSSREF | {"type": "article-journal", "title": "Cafés by the Quay", "container-title": "Tides"}]),
    "openalex": json.dumps({"results": [{
        "id": "https://openalex.org/W1", "doi": "https://doi.org/10.5555/a", "title": "Cafés by the Quay",
        "publication_year": 2020, "primary_location": {"source": {"display_name": "Tides"}},
        "authorships": [{"author": {"display_name": name}} for name in ("Jörn Mörlund", "Ilka Varnholt")],
    }]}),
    "semantic scholar": json.dumps({"data": [{
        "paperId": "ab12", "externalIds": {"DOI": "10.5555/A"}, "title": "Cafés by the Quay", "year": 2020,
        "venue": "Tides", "authors": [{"name": "Jörn Mörlund"}, {"name": "Ilka Varnholt"}],
    }]}),
    "csv": 'title,authors,venue,year,doi\nCafés by the Quay,"Jörn Mörlund, Ilka Varnholt",Tides,2020,10.5555/A\n',
    "csv from Excel": "Our list;;;;\n;;;;\nTITLE;Authors;Venue;YEAR;DOI\n;;;;\n"
    'Cafés by the Quay;"Mörlund, Jörn; Varnholt, Ilka";Tides;01.03.2020;10.5555/A\n',
    "tsv": "Title\tAuthor\tJournal\tDate\tDOI\nCafés by the Quay\tJörn Mörlund and Ilka Varnholt\tTides\tMarch 1, 2020\t10.5555/A\n",
    "xml": '<dblp>\n<article key="journals/t/A20"><author>J&ouml;rn Mörlund</author><author>Ilka Varnholt</author>\n'
    "<title>Cafés by the Quay.</title><journal>Tides</journal><year>2020</year>\n"
    "<ee>https://doi.org/10.5555/A</ee></article>\n</dblp>\n",
}  # fmt: skip
SAVED = {
    "plain": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "empty lines": lambda text: f"\n\n{text}\n\n".encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format", SAME)
def test_every_format_however_it_was_saved(format, saved):
    (work,) = works(SAVED[saved](SAME[format]))
    assert (work.title, work.year, work.venue, work.dois) == (
        "Cafés by the Quay",
        2020,
        "Tides",
        ("10.5555/a",),
    )
    assert names(work.authors) == ["Jörn Mörlund", "Ilka Varnholt"]


def test_numbers_as_a_spreadsheet_writes_them():
    (work,) = works('title,volume,page start,page end\nTides,12.0,"1,084","1,092"')
    assert (work.volume, work.pages) == ("12", "1084-1092")


def test_json_lines():
    lines = [json.dumps(CROSSREF | {"DOI": f"10.5555/{n}"}) for n in range(3)]
    assert [work.dois for work in works("\n".join(lines))] == [(f"10.5555/{n}",) for n in range(3)]


def test_gzip_whatever_the_extension(make):
    library = make(files={"papers.pdf": gzip.compress(SAME["ris"].encode())})
    assert [each.work.title for each in publications(library)] == ["Cafés by the Quay"]


@pytest.mark.parametrize(
    ("data", "advice"),
    [
        (b"%PDF-1.7\n", "a PDF"),
        (b"PK\x03\x04....xl/workbook.xml", "xlsx.*CSV"),
        (b"<!DOCTYPE html><html><p>Papers", "HTML"),
        (b"<modsCollection><mods><titleInfo>", "MODS.*RIS"),
        (b"", "empty"),
        (gzip.compress(entry().encode())[:-12], "cut short"),
        (b'{"title": ' + b"[" * 100_000, "nest|JSON"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_is_named_and_changes_nothing(make, data, advice):
    library = make(entry())
    before = library.status()
    (library.inbox / "odd").write_bytes(data)
    (library.inbox / "good").write_text(entry(title="Another"))
    with pytest.raises(Error, match=f"cannot read odd: .*({advice})"):
        library.add(library.inbox / "good", library.inbox / "odd")
    assert library.status() == before
    report = library.add(library.inbox)
    assert report.publications == 2
    assert [problem.source for problem in report.problems] == ["in/odd"]


def test_macros_and_crossrefs_come_from_the_files_beside(make):
    paper = "@inproceedings{a, title = {Tides}, author = ilka # { and Ren Sadowy}, crossref = {w}}"
    shared = (
        "@string{ilka = {Ilka Varnholt}}\n@proceedings{w, title = {Workshop on Quays}, year = 2019}"
    )
    library = make(
        files={"a.bib": paper, "b.bib": shared, "c.bib": "@string{ilka = {Someone Else}}"}
    )
    (work,) = [each.work for each in publications(library) if each.work.authors]
    assert (names(work.authors), work.year, work.venue) == (
        ["Ilka Varnholt", "Ren Sadowy"],
        2019,
        "Workshop on Quays",
    )
    differs = "the macro 'ilka' differs in 'b.bib' and 'c.bib'; used the first"
    assert any(differs in problem.message for problem in library.problems())
    library.remove("b.bib")
    assert names(publications(library)[0].work.authors) == ["Someone Else", "Ren Sadowy"]


def test_a_citation_key_is_no_identity_unless_it_is_dblps(make):
    assert make(entry("same"), entry("same", title="Gulls")).status().publications == 2
    assert (
        make(entry("DBLP:conf/a/B20"), entry("conf/a/B20", title="Gulls")).status().publications
        == 1
    )


def test_references_lead_into_the_graph_or_to_their_doi(make):
    citing = json.dumps(CROSSREF | {"reference": [{"DOI": "10.5555/in"}, {"DOI": "10.5555/out"}]})
    library, query = (
        make(citing, entry(doi="10.5555/in")),
        "SELECT ?o { ?s cito:cites ?o } ORDER BY ?o",
    )
    assert column(library, query) == [
        "http://localhost:8000/rec/doi/10_5555/in",
        "https://doi.org/10.5555/OUT",
    ]
    library.remove("1")
    assert column(library, query) == ["https://doi.org/10.5555/IN", "https://doi.org/10.5555/OUT"]


def test_five_thousand_authors_are_fine_and_far_more_are_refused():
    def crowd(size):
        return entry(author=" and ".join(f"Ann B{'abcdefghij'[n % 10]}son" for n in range(size)))

    assert len(works(crowd(5000))[0].authors) == 5000
    (problem,) = read(crowd(20_001))
    assert problem.skipped and "20,000" in problem.message


def test_nothing_outside_a_file_is_followed(make, tmp_path):
    from tests.servers import mock

    (secret := tmp_path / "secret").write_text("SECRET")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with mock(lambda request: (200, {}, b"SECRET")) as server:
        head = f'[<!ENTITY f SYSTEM "{secret.as_uri()}"><!ENTITY h SYSTEM "{server.url}/h"><!ENTITY e0 "ha">{laughs}]>'
        texts = [
            f'<!DOCTYPE dblp {head}\n<dblp><article key="journals/a/B"><title>A &f; &h; &e9;</title></article></dblp>',
            f'<!DOCTYPE rdf:RDF {head}<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            '<rdf:Description rdf:about="urn:a"><rdf:value>&f; &h; &e9;</rdf:value></rdf:Description></rdf:RDF>',
            json.dumps({"@context": f"{server.url}/context", "@id": "urn:a", "name": "A"}),
        ]
        for text in texts:
            try:
                output = repr(read(text))
            except Error as error:
                output = str(error)
            assert "SECRET" not in output and len(output) < 5000
        assert server.seen == []


def test_the_counts_of_a_source_add_up(make):
    broken = "@article{bad, title = {Never closed,\n"
    library = make(entry("a") + broken + entry("b") + entry("c", title="Gulls"))
    (source,) = library.status().sources
    assert (source.read, source.skipped, source.merged, source.unique) == (4, 1, 1, 2)
    (problem,) = library.problems()
    assert isinstance(problem, Problem) and str(problem).startswith("0:6: ")


def test_latex_that_was_escaped_once_more():
    title = r"A \textbackslash{}beta-Phase \vphantom\{Study"
    (work,) = works(entry(title=title, author=r"Do\textbackslash{}vgan, Mat\textbackslash{}'ias"))
    assert (work.title, work.author_list) == ("A β-Phase Study", "Matías Doǧan")
    assert works(entry(title=r"On \textbackslash{}section"))[0].title == r"On \section"


@pytest.mark.parametrize(
    ("author", "expected", "note"),
    [
        ("P. Nord, O. Berg", ["P. Nord", "O. Berg"], "split"),
        (
            "Pia M. Nord, Ola Berg and Ren Sadowy",
            ["Pia M. Nord", "Ola Berg", "Ren Sadowy"],
            "split",
        ),
        ("Pia Nord, Ola Berg", ["Ola Berg Pia Nord"], "read"),
        ("Pia Nord, Ola Berg and Ren Sadowy", ["Ola Berg Pia Nord", "Ren Sadowy"], "read"),
        ("{Ruiz Sol}, Ana Luz", ["Ana Luz Ruiz Sol"], None),
        ("Ruiz Sol, Ana Luz and Sadowy, Ren", ["Ana Luz Ruiz Sol", "Ren Sadowy"], None),
        ("Ruiz Sol, Ana L.", ["Ana L. Ruiz Sol"], None),
        ("van der Sol, Ana Luz", ["Ana Luz van der Sol"], None),
        ("St. Clair, Ann Lee", ["Ann Lee St. Clair"], "read"),
    ],
)
def test_a_comma_that_may_stand_for_and(author, expected, note):
    (record,) = read(entry(author=author))
    assert names(record.work.authors) == expected
    assert [repair.split()[0] for repair in record.repairs] == ([note] if note else [])


@pytest.mark.parametrize(
    ("row", "cause"), [('"Gulls,2021', "never closed"), ("Gulls, Terns,2021", "has 3 cells")]
)
def test_a_broken_row_of_a_table_costs_only_itself(row, cause):
    first, problem, last = read(f"title,year\nEbb,2020\n{row}\nFlood,2022\n")
    assert (first.work.title, last.work.title, problem.line) == ("Ebb", "Flood", 3)
    assert cause in problem.message
