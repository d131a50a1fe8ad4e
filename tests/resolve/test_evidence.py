"""A merge needs evidence, and no single field defeats one."""

import pytest

from kg.clean.addresses import parse_address
from kg.clean.keywords import folded_keyword
from tests import formats
from tests.helpers import column, entry, publications

PLACE = {"journal": "Tides", "year": 2020, "volume": 7, "number": 2, "pages": "211--219"}
GARBAGE = {
    "journal": ["Ebb Letters", "Gull Review"], "year": [1987, 2003], "volume": [312, 48],
    "number": [1574, 1575], "pages": ["1--9", "877--880"],
}  # fmt: skip
TITLE = "Queue Lengths in Ferry Terminals"


@pytest.mark.parametrize("field", GARBAGE)
def test_one_spoiled_field_is_outvoted(make, field):
    spoiled = (entry(f"k{n}", **PLACE | {field: each}) for n, each in enumerate(GARBAGE[field]))
    assert make(entry(**PLACE) + "".join(spoiled)).status().publications == 1


@pytest.mark.parametrize(
    "typed",
    [
        {"title": f"{TITLE}. In Proc. of the Workshop on Tides"},
        {"title": "Queue Lengths in Ferry. WOT 2020"},
        {"booktitle": "Technical Report 12-7", "year": ""},
    ],
)
def test_a_citation_as_people_type_it_finds_its_paper(make, typed):
    two = {"author": "Ilka Varnholt and Ren Sadowy"}
    paper = entry("a", "inproceedings", booktitle="Workshop on Tides (WOT)", **two)
    assert make(paper + entry("b", "inproceedings", **two | typed)).status().publications == 1


@pytest.mark.parametrize(
    ("kinds", "one", "other"),
    [
        ("online online", {"url": "https://a.example/guide"}, {"url": "https://a.example/api", "title": f"{TITLE} Manual"}),
        ("misc misc", {"month": "mar", "address": "Norvik"}, {"month": "oct", "address": "Eskmouth"}),
        ("unpublished unpublished", {"month": "mar", "location": "Norvik"}, {"month": "oct", "location": "Eskmouth"}),
        ("inproceedings article", {"booktitle": "TIDES"}, {"journal": "TIDAS"}),
        ("inproceedings article", {"booktitle": "ICSE"}, {"journal": "IJSE"}),
        ("proceedings proceedings", {"title": "Proceedings of the 3rd Conference on Tides"}, {"title": "Proceedings of the 3rd Conference on Tides, Companion Volume"}),
        ("book book", {"title": "Numerical Recipes for Tides in C"}, {"title": "Numerical Recipes for Tides in R"}),
        ("book book", {"title": "Numerical Recipes for Tides in C"}, {"title": "Numerical Recipes for Tides in Fortran"}),
        ("book book", {"title": "Modern Tide Prediction in ML"}, {"title": "Modern Tide Prediction in C"}),
        ("article article", PLACE, PLACE | {"number": "", "pages": "S45"}),
    ],
)  # fmt: skip
def test_two_works_that_look_alike_stay_apart(make, kinds, one, other):
    two = {"author": "Ilka Varnholt and Ren Sadowy"}
    texts = (entry(f"k{n}", kinds.split()[n], **two | each) for n, each in enumerate((one, other)))
    assert make("".join(texts)).status().publications == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"doi": "10.5555/a"}, {"doi": "10.5555/b"}),
        (PLACE, PLACE | {"journal": "Ebb Letters", "volume": 3, "pages": "45--46", "number": 9}),
    ],
)
def test_what_one_objection_keeps_apart_is_a_doubt(make, one, other):
    assert len(make(entry("a", **one) + entry("b", **other)).doubts()) == 1


def in_venues(make, *venues, kind="article"):
    """Gives the labels of the venues. Each is a name, or the fields of a paper in it."""
    field = "journal" if kind == "article" else "booktitle"
    fields = (each if isinstance(each, dict) else {field: each} for each in venues)
    texts = (entry(f"k{n}", kind, title=formats.paper(n).title, **f) for n, f in enumerate(fields))
    return sorted(column(make("".join(texts)), "top-venues", "name"))


@pytest.mark.parametrize(
    ("title", "short"),
    [
        ("Zeitschrift für die gesamte Gezeitenkunde", "Z. Gesamte Gezeitenkd."),
        ("Japanese Journal of Tides", "Jpn J Tides"),
        ("Journal of Forest Atoms", "J. For. At."),
        ("Tidal research : a journal of the Harbour Society", "Tidal Res"),
        ("Acta tidalia / Harbour Society", "Acta Tidalia"),
        ("Journal of Tides, Part B: Estuaries", "J. Tides B"),
        ("Tidal Sensors", "Tidal Sens (Norvik)"),
        ("Tides", "TIDES"),
    ],
)
def test_an_abbreviation_meets_its_title(make, title, short):
    assert len(in_venues(make, title, short)) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("Tidal Power Systems", "Journal of Tidal Power Systems"),
        ("ACM Transactions on Tides", "IEEE Transactions on Tides", "Transactions on Tides"),
        ("Journal of Tides (India): Section B", "Journal of Tides (India): Section C"),
        ("Animal Gene", "Animal Genetics"),
        ("Tidal Physics B", "Tidal Physics B - Proceedings Supplements"),
        ("Tidal Physics B", "Tidal Physics B (Proceedings Supplements)"),
        ("Tidal Review X", "Tidal Review X: Quantum"),
        ("Ebb (Norvik)", "Ebb (Eskmouth)"),
        ("Journal of Tides", "Journal of Tides: Regional Studies"),
        ("Journal de Marées I", "Journal de Marées III"),
    ],
)
def test_journals_with_like_names_stay_apart(make, names):
    labels = in_venues(make, *names)
    assert len(labels) == len(names) and not any("(journal" in each for each in labels)


@pytest.mark.parametrize(("volume", "count"), [(12, 1), (140, 2)])
def test_volumes_and_years_tell_whether_a_journal_of_a_subject_is_that_subject(make, volume, count):
    bare = {"journal": "Tides", "volume": 7, "year": 2010}
    assert (
        len(in_venues(make, bare, {"journal": "Journal of Tides", "volume": volume, "year": 2015}))
        == count
    )


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["The Open Sea -- IOSC 2014", "The Open Sea: ESOC 2016"], ["ESOC", "IOSC"]),
        (["Tidal Instruments V", "Tidal Instruments IX", "Tidal Instruments XIV, Norvik"], ["Tidal Instruments"]),
        (["Under Submission", "In preparation"], []),
        (["Tides and Ebbs, 3rd International Conference, Heraklion"], ["International Conference on Tides and Ebbs"]),
    ],
)  # fmt: skip
def test_a_meeting_is_labelled_by_what_names_its_series(make, names, labels):
    assert in_venues(make, *names, kind="inproceedings") == labels


def test_a_place_is_no_subject_of_a_meeting(make):
    assert "Heraklion" not in str(
        in_venues(make, "3rd International Conference, Heraklion", kind="inproceedings")
    )


@pytest.mark.parametrize(
    "names",
    [
        ("Ann Marie Okafor", "Annabel Okafor"),
        ("Jan Peter Okafor", "Janet Okafor"),
        ("S. V. Okafor", "Sergey V. Okafor"),
    ],
)
def test_a_name_that_could_be_short_for_another_stays_apart(make, names):
    texts = (entry(f"k{n}", title=formats.paper(n).title, author=a) for n, a in enumerate(names))
    library = make("".join(texts))
    assert library.status().people == 2


def test_prolific_initials_take_no_full_name_without_evidence(make):
    names = [*["K. V. Okafor"] * 9, "Kanakalal Okafor"]
    texts = (entry(f"k{n}", title=formats.paper(n).title, author=a) for n, a in enumerate(names))
    library = make("".join(texts))
    assert (library.status().people, len(library.doubts())) == (2, 1)


def test_a_rare_name_that_stands_twice_in_one_list_is_one_person(make):
    assert make(entry(author="Oda Brenvik and Luis Tarrago and Oda Brenvik")).status().people == 2


def test_an_author_whom_scopus_lists_twice_is_one_author(make):
    names = "Wang, Wei (99000000001); Wang, Wei (99000000001); Wang, Wei (99000000002)"
    (paper,) = publications(make(f'Author full names,Title,Year\n"{names}",Silt,2020\n'))
    assert len(paper.work.authors) == len(set(paper.authors)) == 2


@pytest.mark.parametrize("typo", ["Ilka Varnhlot", "Ilkaa Varnholt", "Ilkan Varnholt"])
def test_a_typo_in_one_record_of_a_paper_is_outvoted(make, typo):
    texts = (
        entry(author=name, doi="10.5555/a") for name in (typo, "Ilka Varnholt", "Ilka Varnholt")
    )
    assert publications(make(*texts))[0].work.author_list == "Ilka Varnholt"


@pytest.mark.parametrize(
    ("address", "name", "country"),
    [
        ("Peachtree University, Atlanta, Georgia", "Peachtree University", "US"),
        ("Mtkvari University, Tbilisi, Georgia", "Mtkvari University", "GE"),
        ("Elm University, Houston, Texas. Electronic address: a@elm.example.", "Elm University", "US"),
        ("Quay Institute Sun City AZ USA", "Quay Institute Sun City AZ", "US"),
        ("Univ Fleuve, Kinshasa, Congo (Kinshasa)", "Univ Fleuve", "CD"),
        ("National Rope, Sail, and Mast Institute, Bethesda, MD, USA", "National Rope, Sail, and Mast Institute", "US"),
        ("Ministry of Ports, Ships and Ropes, Bergen, Norway", "Ministry of Ports, Ships and Ropes", "NO"),
        ("Quay Institute, Deemed to be University, Pune, India", "Quay Institute", "IN"),
        ("Quay Hospital, 12 University Road, Bergen, Norway", "Quay Hospital", "NO"),
        ("University Park, University of Cape Town, South Africa", "University of Cape Town", "ZA"),
        ("12 Dock Street, Bergen, Norway", "", "NO"),
        ("Department of Tides, Bergen, Norway", "", "NO"),
    ],
)  # fmt: skip
def test_an_address_gives_its_institution_and_country(address, name, country):
    assert parse_address(address) == (name, country)


def institutions(make, *addresses):
    texts = (
        entry(f"k{n}", title=formats.paper(n).title, affiliation=a) for n, a in enumerate(addresses)
    )
    return [
        each.institutions[0]
        for each in sorted(publications(make("".join(texts))), key=lambda p: p.records)
    ]


@pytest.mark.parametrize(
    ("one", "other", "are_one"),
    [
        ("University of Washington, USA", "Washington University, St Louis, MO, USA", False),
        ("University Hospital, Basel, Switzerland", "University Hospital, Zurich, Switzerland", False),
        ("University of Miami", "Miami University", False),
        ("University of California, Berkeley, CA, USA", "University of California, Los Angeles, CA, USA", False),
        ("Indian Institute of Technology, Delhi, India", "Indian Institute of Technology, Madras, India", False),
        ("University of California, Berkeley, CA, USA", "University of California at Berkeley", True),
        ("University of Michigan, Ann Arbor, MI, USA", "Univ Michigan, USA", True),
        ("University of Tehran, Iran", "Tehran University", True),
    ],
)  # fmt: skip
def test_campuses_and_the_order_of_words(make, one, other, are_one):
    assert (len(set(institutions(make, one, other))) == 1) == are_one


def test_an_abbreviated_institution_is_spelled_out_and_tied_to_its_authors(make):
    lines = (
        "Lind, A (Corresponding Author), Norvik Univ, Bergen, Norway.\n Univ Esk, York, England."
    )
    two = {"author": "Lind, Ada and Sadowy, Ren", "doi": "10.5555/a"}
    library = make(
        entry("WOS:1", affiliation=lines, **two),
        entry(affiliation="Norvik University, Bergen, Norway", **two),
        entry(title="Gulls", author="Mira Quellan", affiliation="Quay Institute, Norway"),
    )
    tied = (
        "SELECT ?n ?i { ?s dblp:signatureDblpName ?n ; kg:institution/rdfs:label ?i } ORDER BY ?n"
    )
    assert [tuple(row.values()) for row in library.query(tied)] == [
        ("Ada Lind", "Norvik University"),
        ("Mira Quellan", "Quay Institute"),
    ]
    assert library.search("University of Esk")[0].label == "Univ Esk"


@pytest.mark.parametrize(
    ("keyword", "folded"),
    [
        ("Caches", "cache"),
        ("movies", "movie"),
        ("Naive Bayes", "naive bayes"),
        ("Micro-Ontologies", "micro ontology"),
        ("LLMs", "llm"),
    ],
)
def test_a_keyword_folds_to_a_word(keyword, folded):
    assert folded_keyword(keyword) == folded


@pytest.mark.parametrize(("year", "cited"), [(1997, 0), (2000, 1), (2001, 1)])
def test_a_reference_finds_a_paper_of_its_title_only_near_its_year(make, year, cited):
    citing = entry("b", title="Gulls", references=f"Varnholt, I., {TITLE} ({year}) Tides")
    assert len(column(make(entry(year=2001) + citing), "SELECT ?b { ?a cito:cites ?b }")) == cited


@pytest.mark.parametrize(
    ("other", "count"),
    [
        ({"booktitle": "Proc. 3rd Int. Conf. on Tides (ICT 2020)"}, 1),
        ({"booktitle": "ICT 2020", "volume": ""}, 1),
        ({"booktitle": "ICT 2020", "volume": 8}, 2),
        ({"booktitle": "ICT 2020 Workshops"}, 2),
        ({"booktitle": "ICT 2020, Proceedings, Part II"}, 2),
    ],
)
def test_one_years_proceedings_are_one_volume(make, other, count):
    own = {"booktitle": "International Conference on Tides, ICT 2020", "volume": 7}
    text = entry("a", "inproceedings", **own) + entry(
        "b", "inproceedings", title="Gulls", **own | other
    )
    assert len({each.part_of for each in publications(make(text))}) == count


def test_an_article_number_contradicts_no_pages(make):
    texts = (entry("a", "inproceedings", booktitle="ICT", pages=p) for p in ("9247027", "7--12"))
    assert make(*texts).status().publications == 1


def test_a_journal_with_two_issns_is_one_if_its_volumes_agree(make):
    issns = "1532-4435", "1532-4435", "0885-6125"
    papers = (
        {"journal": "Tides", "issn": s, "volume": 7 + n, "year": 2010 + n}
        for n, s in enumerate(issns)
    )
    assert in_venues(make, *papers) == ["Tides"]


def test_a_region_is_no_common_subject_of_two_meetings(make):
    names = "European Congress of Ropes (ECR 2019)", "European Congress of Radar (ECR 2020)"
    assert len(in_venues(make, *names, kind="inproceedings")) == 2
