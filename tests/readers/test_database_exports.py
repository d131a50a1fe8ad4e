"""Web of Science, EndNote, Dimensions, Lens and MEDLINE, on invented samples."""

import pytest

from tests.helpers import entry, names, read, works
from tests.readers import samples
from tests.readers.samples import as_csv, fields, people, workbook

PAPER = {
    "kind": "article", "title": "Queue Lengths in Ferry Terminals", "year": 2020, "month": 3,
    "venue": "Journal of Tidal Computing", "volume": "12", "issue": "3", "pages": "101-119",
    "dois": ("10.5555/tide.7",), "other_ids": ("pmid:30922926",),
    "abstract": "Queues grow at low tide.", "keywords": ("tides", "sea level rise"),
}  # fmt: skip
WOS = {
    "plain text": samples.WOS_PLAIN,
    "tab-delimited": samples.WOS_TAB,
    "tab-delimited in UTF-16": samples.WOS_TAB.replace("\n", "\r\n").encode("utf-16"),
    "saved again as CSV": as_csv(samples.WOS_ROW, samples.WOS_ROW.values()),
    "Excel": workbook(savedrecs=[samples.WOS_LONG_HEADERS, samples.WOS_ROW.values()]),
}


@pytest.mark.parametrize("form", WOS)
def test_web_of_science(form):
    (record,) = read(WOS[form])
    assert not record.repairs
    assert fields(record.work) == PAPER | {
        "title": '"Slack" Water and Queue Lengths in Ferry Terminals',
        "authors": ["Varnholt, Ilka M.", "Ruiz Sol, Ana Luz 0000-0002-1825-0097", "[Quay Metrics]"],
        "venue": "JOURNAL OF TIDAL COMPUTING",
        "venue_aliases": ("J. Tidal Comp.",),
        "issns": ("0317-8471",),
        "references": ("doi:10.5555/old.1",),
        "language": "English",
        "accession": "WOS:000123",
    }


def test_an_orcid_that_fits_two_authors_goes_to_neither():
    (work,) = works(samples.WOS_PLAIN.replace("Varnholt, Ilka M.", "Ruiz Sol, A."))
    assert people(work.authors)[:2] == ["Ruiz Sol, A.", "Ruiz Sol, Ana Luz"]


def test_a_web_of_science_file_that_is_cut_short_says_so():
    (record,) = read(samples.WOS_PLAIN.partition("VL 12")[0])
    assert "cut short" in record.repairs[0]


def test_endnote():
    (work,) = works(samples.ENDNOTE)
    assert fields(work) == PAPER | {
        "authors": ["Varnholt, Ilka M.", "Ruiz Sol, Ana Luz", "[Quay Metrics]"],
        "issns": ("0317-8471",),
    }


@pytest.mark.parametrize("between", ["", "\n", "\n\n"])
def test_endnote_records_part_with_or_without_an_empty_line(between):
    thesis = "%0 Thesis\n%T Ebb\n%A Okonde, Tomas\n%I Tidal University\n%9 Master's thesis\n"
    first, second = works(samples.ENDNOTE + between + thesis)
    assert [first] == works(samples.ENDNOTE)
    assert (second.kind, second.school) == ("mastersthesis", "Tidal University")


@pytest.mark.parametrize(
    "data",
    [samples.DIMENSIONS, workbook(Publications=[["About the data"], samples.DIMENSIONS_ROW, samples.DIMENSIONS_ROW.values()])],
    ids=["CSV", "Excel"],
)  # fmt: skip
def test_dimensions(data):
    (work,) = works(data)
    assert fields(work) == PAPER | {
        "authors": ["Varnholt, Ilka M.", "Ruiz Sol, Ana Luz", "[Harbour Study Group]"],
        "accession": "pub.1000000007",
    }


def test_lens():
    (work,) = works(samples.LENS)
    assert fields(work) == PAPER | {
        "authors": ["Varnholt, Ilka M.", "Okonde, Tomas"],
        "issns": ("0317-8471",),
        "accession": "000-000-000-000-007",
    }


@pytest.mark.parametrize(
    ("cell", "authors"),
    [
        ("Quay Metrics,", ["[Quay Metrics]"]),
        ("Okonde, Tomas; Rail and Quay,", ["Okonde, Tomas", "[Rail and Quay]"]),
        ("Rail, Quay and Harbour,;", ["[Rail, Quay and Harbour]"]),
        ("Ruiz Sol, Ana Luz;", ["Ruiz Sol, Ana Luz"]),
        ("Ilka Varnholt, Tomas Okonde,", ["Varnholt, Ilka", "Okonde, Tomas"]),
        ("Okonde, T.,; Varnholt, I.,", ["Okonde, T.", "Varnholt, I."]),
    ],
)
def test_a_final_comma_marks_an_organisation(cell, authors):
    (work,) = works(as_csv(["title", "authors"], ["Ebb", cell]))
    assert people(work.authors) == authors


def test_pages_that_a_spreadsheet_made_a_date_are_a_problem():
    (record,) = read(samples.DIMENSIONS.replace("101-119", "3-Dec"))
    assert record.work.pages == "" and "made the date '3-Dec' of the pages" in record.repairs[0]


@pytest.mark.parametrize(
    "cell", ["30,922,926", "30 922 926", "30922926.0", "PMID: 30922926", "PUBMED 30922926", "https://pubmed.ncbi.nlm.nih.gov/30922926/"]
)  # fmt: skip
def test_a_reformatted_pubmed_id_stays_whole(cell):
    (work,) = works(as_csv(["title", "PMID"], ["Ebb", cell]))
    assert work.other_ids == ("pmid:30922926",)


def test_a_rounded_pubmed_id_is_a_problem():
    (record,) = read(as_csv(["title", "PMID"], ["Ebb", "3.0923E+07"]))
    assert not record.work.other_ids and "not a PubMed id" in record.repairs[0]


def test_a_line_break_typed_into_a_web_of_science_table():
    typed = samples.WOS_TAB.replace("Queues grow at low tide.", '"Queues grow\nat low\ntide."')
    assert works(typed) == works(samples.WOS_TAB)


def test_medline_gives_language_month_and_place():
    (work,) = works("PMID- 30922926\nDP  - 2020 Mar 15\nTI  - Ebb.\nLA  - eng\nPL  - Norway\n")
    assert (work.language, work.month, work.address) == ("eng", 3, "Norway")


def test_a_lone_address_from_web_of_science_loses_its_author():
    address = "Varnholt, I., Univ Norvik, Norvik, Norway."
    (work,) = works(entry("WOS:1", author="Varnholt, I.", affiliation=address))
    assert [(a.name, a.signers) for a in work.affiliations] == [("Univ Norvik", ("varnholt_i",))]


def test_the_lists_of_names_in_databases_exports_are_no_problem():
    text = entry("WOS:1", author="Nord Berg, Pia Ola")
    text += entry("b", "book", source="Scopus", editor="Nord P., Berg O.K., Lind A.")
    wos, scopus = read(text)
    assert names(scopus.work.editors) == ["P. Nord", "O. K. Berg", "A. Lind"]
    assert wos.repairs == scopus.repairs == ()


@pytest.mark.parametrize(
    ("glued", "expected"),
    [
        ("Ilka VarnholtRen McSadowyPia O. Nord", ["Ilka Varnholt", "Ren McSadowy", "Pia O. Nord"]),
        ("Varnholt I.M.O'Sadowy R.Nord P.", ["I. M. Varnholt", "R. O'Sadowy", "P. Nord"]),
    ],
)
def test_springers_table_joins_names_with_nothing(glued, expected):
    (work,) = works(as_csv(["Item Title", "Authors", "Publication Year"], ["Ebb", glued, "2020"]))
    assert names(work.authors) == expected
