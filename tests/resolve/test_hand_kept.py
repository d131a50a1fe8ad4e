"""Matching on the kinds of difference that files kept by hand have."""

import pytest

from tests.helpers import column, entry, publications

PEOPLE = "SELECT ?name { ?p a dblp:Person ; dblp:primaryCreatorName ?name } ORDER BY ?name"
PLACE = {"journal": "Tides", "volume": 3, "pages": "10--20"}


def papers(*authors, **fields):
    return "".join(
        entry(f"k{at}", title="Paper", doi=f"10.5555/{at}", author=each, **fields)
        for at, each in enumerate(authors)
    )


def venues(make, *names):
    entries = (
        entry(f"k{at}", "inproceedings", title="Paper", doi=f"10.5555/{at}", booktitle=name)
        for at, name in enumerate(names)
    )
    return {row["name"]: row["publications"] for row in make("".join(entries)).query("top-venues")}


@pytest.mark.parametrize(
    ("usual", "stray"),
    [
        ("Ilka Körnholt", "Ilka Koernholt"),
        ("Yuri Tchebarov", "Iouri Tchebarov"),
        ("Ilka Chebarov", "Ilka Tchebaroff"),
        ("Ilka Varnholt", "Varnholt Ilka"),
        ("Ilka Varnholt", "{Ilka Varnholt}"),
        ("Ilka Varnholt", "Ilka Varnhlot"),
        ("Ilka Varnholt", "Ilka Varnholdt"),
        ("Ilka Varnholt", "Ilka M. Varnholt"),
        ("Juno Halloran-Ube", "Halloran Ube, Juno"),
        ("Juno Halloran-Ube", "Juno Halloran"),
        ("Noor De Quell", "N. DeQuell"),
        ("William Essendal", "Bill Essendal"),
        ("Wei Zhang", "Zhang Wei"),
    ],
)
def test_a_stray_form_of_a_name_joins_its_owner(make, usual, stray):
    team = " and Ren Sadowy and Tomas Okonde"
    library = make(papers(*[usual + team] * 5, stray + team))
    assert len(column(library, PEOPLE)) == 3


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Daniel Varnholt and Ren Sadowy", "Daniela Varnholt and Ren Sadowy"),
        ("Ilka Varnholt and Ilka Varnholdt", "Ilka Varnholt and Ren Sadowy"),
        ("Yi Chang and Ren Sadowy", "Ming-Yi Chang and Ren Sadowy"),
        ("Jian Wang and Ren Sadowy", "Jiang Wang and Ren Sadowy"),
        ("Ilka Varnholt", "Ilka Varnholdt and Ren Sadowy"),
    ],
)
def test_like_names_of_two_people_stay_apart(make, one, other):
    assert len(column(make(papers(one, one, other)), PEOPLE)) == 3


def test_doubts_come_likeliest_first(make):
    authors = "Ilka Varnholt", "Ilka Varnholdt", "Noor Essendal", "N. Essendal"
    doubts = make(papers(*authors)).doubts()
    assert [each.why for each in doubts] == [
        "a fitting name",
        "a typo or another transliteration",
        *["different DOIs"] * (len(doubts) - 2),
    ]


def test_a_series_is_one_venue_whose_label_has_no_edition(make):
    assert venues(
        make,
        "HD 2002: Harbour Design: 11th International Conference",
        "Proceedings of the Twelfth International Conference on Harbour Design (HD'03)",
        "Proc. Int. Conf. on Harbour Design, Oslo, Norway",
        "HD '05",
    ) == {"HD": 4}


def test_a_workshop_is_not_its_host(make):
    found = venues(
        make,
        "ICHD 2019: International Conference on Harbour Design",
        "Workshop on Mooring Lines, co-located with ICHD 2019",
        "ICHD 2019 Companion",
    )
    assert list(found.values()) == [1, 1, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"title": "Ferry Queues of Adult Passengers in Winter"},
         {"title": "Ferry Queues of Young Passengers in Winter"}),
        ({"kind": "inproceedings", "booktitle": "Conference on Harbour Design"}, PLACE),
        (PLACE | {"title": "Editorial", "number": 1}, PLACE | {"title": "Editorial", "number": 2}),
        ({"eprint": "0000.0000"}, {"eprint": "0000.0000", "title": "Queue Lengths at Locks"}),
        ({"doi": "10.5555/a"}, {"doi": "10.5555/a", "title": "Counting Gulls by Radar"}),
    ],
)  # fmt: skip
def test_two_papers_stay_apart(make, one, other):
    assert make(entry(**one), entry(**other)).status().publications == 2


def test_a_templates_doi_is_left_out_with_a_problem(make):
    library = make(entry(doi="10.1145/nnnnnnn.nnnnnnn"))
    assert [each.work.dois for each in publications(library)] == [()]
    assert "placeholder" in library.problems()[0].message


@pytest.mark.parametrize(
    "damage",
    [
        {"pages": "30--40"},
        {"year": 2021},
        {"year": None, "author": "varnholt, i."},
        {"pages": None, "volume": "pp. 10-20"},
        {"title": "Queue Lenghts in Fery Terminals,", "journal": "Tid."},
    ],
)
def test_one_damaged_copy_joins_the_rest(make, damage):
    copies = [entry(f"k{at}", **PLACE) for at in range(3)]
    assert make("".join(copies) + entry(**PLACE | damage)).status().publications == 1
