import pytest
from msgspec.structs import replace

from kg.model import Fingerprint
from kg.resolve.publications.fingerprints import distance, paired

ASPIRIN = Fingerprint("Effects of aspirin on stroke outcomes", "Lund", 2020, ())
DOI, OTHER_DOI = ("doi:10.5555/a",), ("doi:10.5555/b",)


@pytest.mark.parametrize(
    ("before", "after", "fits"),
    [
        ({}, {"title": "EFFECTS OF ASPIRIN ON STROKE-OUTCOMES."}, True),
        ({}, {"title": "Efects of aspirin on stroke outcoems"}, True),
        ({}, {"title": "The effects of aspirin on stroke outcomes"}, True),
        ({}, {"title": "Effects of aspirin on stroke outcomes: a trial"}, True),
        ({}, {"identifiers": DOI, "year": 2021}, True),
        ({}, {"family": "Lundh", "year": 2019}, True),
        ({"identifiers": DOI}, {"identifiers": OTHER_DOI}, True),
        ({"identifiers": DOI, "title": ""}, {"identifiers": DOI}, True),
        ({}, {"title": "Effects of heparin on stroke outcomes"}, False),
        ({}, {"title": "Effects of aspirin on stroke outcomes in children"}, False),
        ({}, {"title": "Effects of aspirin on stroke outcomes: Part II"}, False),
        ({}, {"family": "Berg", "year": 2011}, False),
        ({"identifiers": DOI}, {"identifiers": OTHER_DOI, "year": 2022}, False),
        ({"identifiers": DOI}, {"identifiers": DOI, "title": "Rope under load"}, False),
        ({"title": "Hypertension in mice"}, {"title": "Hypotension in mice"}, False),
        ({"title": "Trial 11"}, {"title": "Trial 12"}, False),
        ({"title": "Programming in C"}, {"title": "Programming in C++"}, False),
        ({"title": "Editorial"}, {"title": "Editorial", "year": 2021}, False),
        ({"title": "Machine Learning"}, {"title": "Machine Learning", "family": "Berg"}, False),
    ],
)
def test_an_ordinary_edit_fits_and_another_work_does_not(before, after, fits):
    assert (distance(replace(ASPIRIN, **before), replace(ASPIRIN, **after)) is not None) == fits


def test_each_is_paired_with_its_smallest_edit():
    later, typo = replace(ASPIRIN, year=2021), replace(ASPIRIN, title=ASPIRIN.title[1:])
    assert paired([ASPIRIN, later], [later, typo]) == {0: 1, 1: 0}
