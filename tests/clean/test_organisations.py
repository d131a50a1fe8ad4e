"""Which names are those of organisations."""

import pytest

from kg.clean.names import Name, parse_name
from kg.readers.draft import Draft


def people(text):
    return [each.name for each in Draft(1).people(text)]


@pytest.mark.parametrize("text", ["Alexandre Bureau", "Bureau, Alexandre", "Bureau A", "A. Bureau"])
def test_a_family_name_may_be_a_word_for_an_organisation(text):
    name = parse_name(text)
    assert (name.family, name.is_group) == ("Bureau", False)


@pytest.mark.parametrize("text", ["Census Bureau", "Bureau of Tides", "Harbour Research Council"])
def test_an_organisation_with_such_a_word_is_no_person(text):
    assert parse_name(text) == Name("", text, is_group=True)


@pytest.mark.parametrize(
    "name",
    [
        "World Health Organization",
        "Quay Metrics",
        "Quaysoft",
        "Harbour and Rail Data Group",
        "Quay Metrics, Inc.",
        "Ministry of Tides, Ports and Ferries",
    ],
)
def test_a_final_comma_marks_an_organisation(name):
    group = Name("", name, is_group=True)
    assert people(f"{name},") == people([f"{name},"]) == [group]
    assert people(f"Nord, Pia; {name},; Berg, Ola")[1:] == [group, Name("Ola", "Berg")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Nord, Pia", ["Pia Nord"]),
        ("P. Nord", ["P. Nord"]),
        ("Nord, P., Berg, O.", ["P. Nord", "O. Berg"]),
        ("Pia Nord and Ola Berg", ["Pia Nord", "Ola Berg"]),
        ("Pia Nord, Ola Berg, Harbour Data Group", ["Pia Nord", "Ola Berg", "Harbour Data Group"]),
        ("Anonymous", []),
    ],
)
def test_a_stray_comma_after_people_changes_nothing(text, names):
    assert people(f"{text},") == people(text)
    assert list(map(str, people(text))) == names
