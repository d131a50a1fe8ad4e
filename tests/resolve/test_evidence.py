"""A merge needs evidence, and no single field defeats one."""

import pytest

from tests.helpers import entry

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
