"""`kg conflicts` takes tables as chairs have them, and the canned query agrees with it."""

import json
import random

import pytest

from kg import Error
from tests.helpers import column, entry
from tests.readers.samples import workbook

PAPER = entry(author="Oda Brenvik and Luis Tarrago")
AUTHORS = "paper,name,email\n1,Luis Tarrago,l@x.example\n"


@pytest.fixture
def check(tmp_path):
    def checked(library, reviewers, authors=AUTHORS, **options):
        for name, content in (("r", reviewers), ("a", authors)):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        rows = library.conflicts(tmp_path / "r", tmp_path / "a", **options)
        return [(each.paper, each.verdict, each.reviewer or each.author) for each in rows]

    return checked


@pytest.mark.parametrize(
    "reviewers",
    [
        "sep=;\nname;email\nOda Brenvik;o@x.example\n;\nname;email\nTotal;1\n",
        "Name,Surname\nOda,Brenvik\n",
        workbook(Notes=[["Read me"]], PC=[["Committee"], [], ["First name", "Last name"], ["Oda", "Brenvik"]]),
    ],
)  # fmt: skip
def test_a_table_as_it_was_saved(make, check, reviewers):
    assert check(make(PAPER), reviewers) == [("1", "conflict", "Oda Brenvik")]


@pytest.mark.parametrize(
    ("reviewers", "cause"),
    [("", "no header"), ("name,email\n \n", "lists nobody"), ("name,affiliation\n,Quay Lab", "row 2 has neither")],
)  # fmt: skip
def test_a_table_without_people_is_refused(make, check, reviewers, cause):
    with pytest.raises(Error, match=cause):
        check(make(PAPER), reviewers)


def test_someone_with_only_an_address_is_checked_by_that(make, check):
    authors = f"{AUTHORS}2,,O@x.example\n"
    assert check(make(PAPER), "name,email\nOda Brenvik,o@x.example", authors) == [
        ("1", "conflict", "Oda Brenvik"), ("2", "name not found", "O@x.example"), ("2", "conflict", "Oda Brenvik"),
    ]  # fmt: skip


def test_institutions_are_one_by_the_graphs_ids_and_the_users_merges(make, check):
    def work(number, name, ror):
        place = {"display_name": name, "ror": ror, "country_code": "NO"}
        author = {"author": {"display_name": "Luis Tarrago"}, "institutions": [place]}
        return {
            "id": f"https://openalex.org/W{number}",
            "title": f"Tide {number}",
            "authorships": [author],
        }

    ror = "https://ror.org/05krs5044"
    places = (
        ("Northquay University", ror),
        ("Nordkai Hochschule", ror),
        ("Saltmere Institute", None),
    )
    library = make(json.dumps([work(at, *each) for at, each in enumerate(places)]))
    reviewers = "name,affiliation\nPia Nord,Nordkai Hochschule\nOla Berg,Saltmere Institute"
    authors = "paper,name,affiliation\n1,Luis Tarrago,Northquay University"
    assert [
        who for _, verdict, who in check(library, reviewers, authors) if verdict == "conflict"
    ] == ["Pia Nord"]
    library.merge("Northquay University", "Saltmere Institute")
    assert len([row for row in check(library, reviewers, authors) if row[1] == "conflict"]) == 2


def test_the_canned_query_agrees_on_random_pairs(make, check):
    chance = random.Random(1)
    given, families = (
        ["Oda", "Ola", "O.", "Pia", "Jörn", "Jorn", "Luis"],
        ["Brenvik", "Brenvig", "Müller", "Mueller", "Karsk"],
    )
    people = [f"{one} {other}" for one in given for other in families] + [
        "Ida Welcourt",
        "Nia Ostrand",
        "Tor Elm",
    ]

    def team():
        return " and ".join(chance.sample(people[:-1], 2))

    papers = (
        entry(f"k{n}", "inproceedings", title=f"Tide {n}", author=team(), editor=team(), booktitle=f"Volume {n} of Quays",
              year=chance.choice([2010, 2020, ""]), doi=f"10.5555/{n}")
        for n in range(12)
    )  # fmt: skip
    library = make(
        "".join(papers)
        + entry(kind="inproceedings", booktitle="Knots", editor="Ida Welcourt and Nia Ostrand")
    )
    pairs = [chance.sample(people, 2) for _ in range(120)] + [people[-3:-1]]
    verdicts = set()
    for one, other in pairs:
        rows = check(library, f"name\n{one}", f"paper,name\n1,{other}", since=2015)
        found = min(
            (verdict for _, verdict, _ in rows),
            key=lambda v: "conflict" not in v,
            default="no conflict found",
        )
        asked = column(
            library, "conflict-of-interest", firstPerson=one, secondPerson=other, since=2015
        )[0]
        # Only the tables can show that a reviewer may be the author, with no paper to tell it.
        if found != "possible conflict" or one[-4:] != other[-4:]:
            assert (
                asked.partition(":")[0].replace("unknown name, not checked", "name not found")
                == found
            ), (one, other)
            verdicts.add(found)
    assert len(verdicts) == 4


def test_the_query_tells_namesakes_apart_by_their_iris(make):
    library = make(
        entry("a", author="Jun Chen 0001 and Oda Brenvik")
        + entry("b", title="Silt", author="Jun Chen 0002")
    )
    first = library.explain("Jun Chen 0001").entity.iri
    for typed, verdict in (
        (first, "conflict"),
        ("Jun Chen 0001", "conflict"),
        ("Jun Chen", "possible conflict"),
    ):
        (asked,) = column(
            library, "conflict-of-interest", firstPerson=typed, secondPerson="Oda Brenvik"
        )
        assert asked.partition(":")[0] == verdict


@pytest.mark.parametrize(
    ("columns", "cells", "verdict"),
    [
        ("Current Employer", "Elm College", "conflict"),
        ("affiliation,affiliation", "Quay Lab,Elm College", "conflict"),
        ("email", "h@cs.elm.edu", "possible conflict"),
        ("collaborators", '"Pia Nord (Quay)\nL. Tarrago (Elsewhere)"', "possible conflict"),
        ("collaborators", "All (Elm College)", "possible conflict"),
    ],
)
def test_no_column_hides_a_conflict(make, check, columns, cells, verdict):
    authors = "paper,name,email,affiliation\n1,Luis Tarrago,l@elm.edu,Elm College"
    found = check(make(PAPER), f"name,{columns}\nHana Voss (chair),{cells}", authors)
    assert ("1", verdict, "Hana Voss") in found


def test_a_second_column_of_names_is_refused(make, check):
    with pytest.raises(Error, match="give each person a row"):
        check(make(PAPER), "name\nOda Brenvik", "paper,name,name\n1,Pia Nord,Luis Tarrago")
