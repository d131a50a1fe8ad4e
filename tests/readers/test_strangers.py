"""Other people's files: no repair invents a person or a venue, and no field is lost."""

import csv
import gzip
import io
import json

import pytest

from kg import Error, create_app
from kg.clean.addresses import parse_address
from kg.clean.funders import funders_in
from kg.model import Problem, Record
from tests import formats
from tests.helpers import column, entry, exported, names, read, works


def table(**cells):
    csv.writer(out := io.StringIO()).writerows([["Title", *cells], ["Tides", *cells.values()]])
    return out.getvalue()


def ris(kind="JOUR", **tags):
    lines = "".join(f"{tag}  - {value}\n" for tag, value in ({"TI": "Tides"} | tags).items())
    return f"TY  - {kind}\n{lines}ER  - \n"


def signed(text):
    (work,) = works(text)
    return [f"{{{s.name}}}" if s.name.is_group else str(s.name) for s in work.authors] + [
        "…"
    ] * work.truncated


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (entry(author="Lund, Ada, Tor Vik and Holm, Eva"), ["Ada Lund", "Tor Vik", "Eva Holm"]),
        (entry(author="Tor Vik, Lund, Ada"), ["Tor Vik", "Ada Lund"]),
        (entry(author="Lund, A., Berit"), ["A. Berit Lund"]),
        (entry(author="Lund, Jr, Ada B. and Vik III, Tor E. and Van Esk, Bo D., Jr."), ["Ada B. Lund Jr", "Tor E. Vik III", "Bo D. Van Esk Jr."]),
        (entry(author="Eva Roth und Uwe Berg"), ["Eva Roth", "Uwe Berg"]),
        (entry(author="Roth, Eva und Berg, Uwe"), ["Eva Roth", "Uwe Berg"]),
        (entry(author="Eva Roth et Luc Petit"), ["Eva Roth", "Luc Petit"]),
        (entry(author="Ortega y Sol, José and Yung En Chee"), ["José Ortega y Sol", "Yung En Chee"]),
        (entry(author="Ada Lund and {et al.}"), ["Ada Lund", "…"]),
        (entry(author="Ada Lund u.a."), ["Ada Lund", "…"]),
        (entry(author=r"Josif\ifmmode \acute{e}\else \'{e}\fi{} Lund"), ["Josifé Lund"]),
        (entry(author="Team, Harbour and NOAA"), ["{Harbour Team}", "{NOAA}"]),
        (entry(kind="misc", author="Quaysoft", url="https://quaysoft.example/"), ["{Quaysoft}"]),
        (entry(kind="book", author="Pytheas"), ["Pytheas"]),
        (table(Authors="Nord P, Berg O; Harbour Study Group."), ["P. Nord", "O. Berg", "{Harbour Study Group.}"]),
        (table(Authors="Nord P, Suwarnik, Berg MA, Vik TO."), ["P. Nord", "Suwarnik", "M. A. Berg", "T. O. Vik"]),
        (table(Authors="P Nord, O Berg…"), ["P. Nord", "O. Berg", "…"]),
        (table(Authors="…, DE Nord, O Berg"), ["D. E. Nord", "O. Berg", "…"]),
        (table(Authors="Nord P., Berg O., Nord P.", **{"Author(s) ID": "111111;222222;111111;"}), ["P. Nord", "O. Berg"]),
        (table(Authors="Nord P.; Berg O.; Nord P.; Berg O."), ["P. Nord", "O. Berg"]),
        (ris(AU="NCT01234567,"), []),
        (ris(AU="Eva Roth und Uwe Berg"), ["Eva Roth", "Uwe Berg"]),
        (ris(AU="Vik, IV"), ["I. V. Vik"]),
        (ris(AU="Harbour Cohort Investigator", AN="WOS:1"), ["{Harbour Cohort Investigator}"]),
        (ris(AU="Lam Tran Thanh", AN="WOS:1"), ["Lam Tran Thanh"]),
    ],
)  # fmt: skip
def test_the_people_in_a_list(text, expected):
    assert signed(text) == expected


@pytest.mark.parametrize(
    "name", ["Ruiz Sol, Ana Luz", "De los Mares, Juan Carlos", "Lund, Ada et al."]
)
def test_a_correct_name_gets_no_warning(name):
    (record,) = read(entry(author=name))
    assert len(record.work.authors) == 1 and not record.repairs


@pytest.mark.parametrize("venue", ["Journal of …", "… on Tides", "https://example.org/a", "example.org", "none", "51", "Unpublished, Norvik"])  # fmt: skip
def test_a_text_that_names_no_venue_makes_none(make, venue):
    assert make(table(Source=venue, Year="2020")).status().venues == 0


def test_an_ordinal_in_mathematics_is_plain():
    assert works(entry(journal="26$^{th}$ Conference"))[0].venue == "26th Conference"


def test_a_declared_encoding_is_used_unless_the_file_is_utf_8():
    text = "% Encoding: Cp1251\n" + entry(title="Приливы")
    for data in (text.encode("cp1251"), text.encode()):
        (record,) = read(data)
        assert record.work.title == "Приливы"


MARKED = "<i>Salina</i> in CO<sub>2</sub> at 10<sup>3</sup> Hz"
PUBMED = "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{}.</ArticleTitle></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"


@pytest.mark.parametrize(
    "text",
    [
        entry(title=r"\emph{Salina} in CO\textsubscript{2} at 10\textsuperscript{3} Hz"),
        entry(title=r"{\it Salina} in {CO$_2$} at 10$^{3}$ Hz"),
        json.dumps({"id": 1, "type": "book", "title": MARKED}),
        json.dumps({"id": 1, "type": "book", "title": MARKED.replace("10<sup>3</sup>", "<mml:math><mml:msup><mml:mn>10</mml:mn><mml:mn>3</mml:mn></mml:msup></mml:math>")}),
        ris(TI=MARKED),
        PUBMED.format(MARKED),
    ],
)  # fmt: skip
def test_a_titles_markup_reaches_pages_lists_and_exports(make, text):
    library = make(text)
    assert column(library, "SELECT ?t { ?p dcterms:title ?t }") == ["Salina in CO2 at 10³ Hz"]
    (iri,) = column(library, "SELECT ?p { ?p a dblp:Publication }")
    assert f"<h1>{MARKED}</h1>" in create_app(library).test_client().get(f"{iri}.html").text
    assert MARKED in exported(library, "csl") and MARKED in exported(library, "ris")
    assert "<sup>3</sup>" in library.cite(format="html")[0] and "10³" in library.cite()[0]
    assert works(exported(library, "bibtex"))[0].title == "Salina in CO2 at 10³ Hz"


def test_markup_is_never_more_than_italics_scripts_and_known_mathematics(make):
    title = r"<i>a &lt;script&gt;</i> $\input{x}^2$ <img src=x>"
    library = make(json.dumps({"id": 1, "type": "book", "title": title}))
    page = create_app(library).test_client().get(f"{library.search('script')[0].iri}.html").text
    assert "<img src=x" not in page and "a <script" not in page
    assert "\\input" not in exported(library, "bibtex").replace("\\textbackslash", "")


def test_scopus_ties_authors_to_addresses_in_both_layouts():
    places = "Esk Institute, Norvik, Norway", "Quay University, Leith, United Kingdom"
    for nord, berg in (("Nord P.", "Berg O."), ("Nord, P.", "Berg, O.")):
        listed = f"{nord}, {places[0]}, {places[1]}; {berg}, {places[1]}"
        cells = {"Affiliations": "; ".join(places), "Authors with affiliations": listed}
        (work,) = works(table(Authors="Nord P., Berg O.", **cells))
        assert work.affiliations_by_signer() == {"nord_p": [0, 1], "berg_o": [1]}


def test_further_columns():
    (work,) = works(table(pubtitle="Tide Letters", digitalObjectIdentifier="10.5555/a"))
    assert (work.venue, work.dois) == ("Tide Letters", ("10.5555/a",))
    assert works("TI,AU,PT,Year\nTides,Nord P,J,2020")[0].year == 2020
    assert not [i for i in read(table(Authors="P Nord", CitesPerYear="2000.5", QueryDate="2021-01-01")) if isinstance(i, Problem)]  # fmt: skip


def test_a_short_doi_is_kept_and_keeps_no_twin_apart(make):
    assert "doi = {10/abc123}" in exported(make(ris(DO="10/abc123")), "bibtex")
    library = make(entry(doi="10/abc123"), entry(doi="10.5555/a"))
    assert library.status().publications == 1 and library.problems() == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ministry of Ports, Sea and Air [12, 13]; Esk Fund (EF)", ["Ministry of Ports, Sea and Air", "Esk Fund (EF)"]),
        ("Esk Foundation, EF: GB4847X; ANR-10-LABX-45; 282887", ["Esk Foundation"]),
        ("Esk Foundation, EF, (2020-17, 2021-3)", ["Esk Foundation"]),
        ("Horizon 2020; NSF", ["Horizon 2020", "NSF"]),
    ],
)  # fmt: skip
def test_funders(text, expected):
    assert funders_in(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ministry of Ports, Ships, Sea and Air, Oslo, Norway", ("Ministry of Ports, Ships, Sea and Air", "NO")),
        ("Hafenstrasse 13, Kiel, Germany", ("", "DE")),
        ("Belmont, MA, 02478, USA", ("", "US")),
        ("Univ Esk, Bangui, Cent Afr Republ", ("Univ Esk", "CF")),
        ("Univ Esk, St Augustine, Trinid & Tobago", ("Univ Esk", "TT")),
        ("Univ Esk, Malabo, Equat Guinea", ("Univ Esk", "GQ")),
        ("Univ Esk, Basseterre, St Kitts & Nevi", ("Univ Esk", "KN")),
        ("Univ Esk, Goma, DEM REP CONGO", ("Univ Esk", "CD")),
        ("Univ Esk, Matadi, Congo, Democratic Republic of the", ("Univ Esk", "CD")),
        ("Univ Esk, Kinshasa, Congo", ("Univ Esk", "CD")),
        ("Univ Esk, Brazzaville, Rep Congo", ("Univ Esk", "CG")),
        ("Univ Esk, Rome, Italy. GRID: grid.1.2. ISNI: 0000 0001", ("Univ Esk", "IT")),
    ],
)  # fmt: skip
def test_addresses(text, expected):
    assert parse_address(text) == expected


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (table(Year="2020", **{"Open Access": "All Open Access; Green Open Access; Hybrid Gold Open Access"}), "hybrid"),
        (table(Year="2020", **{"Open Access": "All OA; Gold"}), "gold"),
        (table(Year="2020", **{"Open Access": "Closed"}), "closed"),
        (table(Year="2020", **{"Is Open Access": "true", "Open Access Colour": "unknown"}), "open"),
        (table(Year="2020", **{"Is Open Access": "false"}), "closed"),
        ("PT J\nTI Tides\nPY 2020\nOA Green Published, Bronze\nER\n", "bronze"),
        (ris(PY="2020", N1="Cited By: 2; All Open Access, Green Open Access"), "green"),
        (json.dumps({"id": "https://openalex.org/W1", "title": "Tides", "publication_year": 2020, "open_access": {"oa_status": "diamond"}}), "diamond"),
        (entry(note="Written at the Gold Coast"), "unknown"),
    ],
)  # fmt: skip
def test_open_access(make, text, status):
    rows = make(text).query("open-access-per-year", {"since": 2020})
    assert [(row["status"], row["percent"]) for row in rows] == [(status, 100)]


def test_every_ranking_takes_since_and_until(examples):
    rankings = [q for q in examples.queries() if q.name.startswith(("top-", "most-"))]
    assert all({"since", "until"} <= {p.name for p in query.parameters} for query in rankings)
    for name in ("top-authors", "top-venues"):
        counts = column(examples, name, "publications", since=2020, until=2020)
        assert 0 < sum(counts) < sum(column(examples, name, "publications"))


def test_a_table_whose_writer_did_not_escape_its_quotes():
    text = '"workID","title","authors"\n1,"The "Tides" Report","["Nord, Pia","Berg, Ola"]"\n2,"Fog","[]"\n'
    first, second = works(text)
    assert (first.title, names(first.authors)) == ('The "Tides" Report', ["Pia Nord", "Ola Berg"])
    assert second.title == "Fog"


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_table_that_a_spreadsheet_opened_with_another_separator_and_saved(quoting):
    clean = formats.listing(range(1, 9), formats.table)
    rows = [line.split(";") for line in clean.splitlines()]
    csv.writer(out := io.StringIO(), delimiter=";", quoting=quoting).writerows(rows)
    assert works(out.getvalue()) == works(clean)


def test_embase_with_a_field_in_each_row_and_refworks():
    embase = '"TITLE","Tides"\n"AUTHOR NAMES","Nord P.","Berg O."\n"SOURCE","Kelp (2020) 3:2 (1-9)."\n"PUBLICATION YEAR","2020"\n\n'
    refworks = "RT Journal Article\nA1 Nord,P.\nA1 Berg,O.\nT1 Tides\nJF Kelp\nYR 2020\n\n"
    for text in (embase, refworks):
        said = [(w.title, names(w.authors), w.venue, w.year) for w in works(text * 2)]
        assert said == [("Tides", ["P. Nord", "O. Berg"], "Kelp", 2020)] * 2


def test_a_csl_item_without_a_title_is_a_record_or_a_problem():
    items = [{"id": "a", "type": "book", "title": "Tides"}, {"id": "b", "type": "webpage"}]
    assert [type(item) for item in read(json.dumps(items))] == [Record, Problem]


# Where the corpus's own count, which a simple script made, is not the number of records.
COUNTS = {"uwsbel-BibFiles-3.bib.gz": 469, "Dhik-data_fortech-1.csv.gz": 84}
REFUSED = {"BharatBlade-AIML-6.txt.gz": "PubMed's Abstract", "wiryadana-Endocrine_COVID_pandemic-1.txt.gz": "write.table"}  # fmt: skip


def test_no_record_of_other_peoples_files_leaves_without_a_problem(corpus):
    listed = (line.split("\t") for line in (corpus / "SOURCES.tsv").read_text().splitlines())
    counts = {corpus / path: int(count) for path, count, *_ in listed if path.startswith("wide/")}
    skipped = 0
    for path, count in counts.items():
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if path.name in REFUSED:
            with pytest.raises(Error, match=REFUSED[path.name]):
                read(data)
            continue
        items = read(data)
        lost = sum(isinstance(item, Problem) and item.skipped for item in items)
        assert sum(isinstance(item, Record) for item in items) + lost == COUNTS.get(
            path.name, count
        ), path
        skipped += lost
    assert len(counts) == 122 and skipped < 30


def test_ris_with_a_comment_or_saved_by_a_spreadsheet():
    clean = "TY  - JOUR\nAU  - Nord, Pia\nTI  - Tides, and Ropes\nT2  - Kelp\nER  - \n"
    csv.writer(out := io.StringIO()).writerows([line] for line in clean.splitlines())
    assert works(out.getvalue()) == works(clean.replace("\nT", "\n% check\nT")) == works(clean)


def test_scopus_runs_its_editors_together():
    (work,) = works('Title,Year,Editors\nTides,2020,"Lund A.Lund A.van Berg O.Ek J.-M."')
    assert names(work.editors) == ["A. Lund", "O. van Berg", "J.-M. Ek"]
