"""A review's counts, decisions that come back from a spreadsheet, and conflicts of interest."""

import csv
import io

import pytest
from lxml import etree

from kg import Error
from kg.ingest import building
from kg.jobs.review.diagram import diagram
from tests.helpers import column, entry, kg, works

ALIKE = entry("a", pages="11--19", journal="Tides") + entry("b", pages="20--29", journal="Tides")


def numbered(*numbers):
    return "".join(entry(f"k{n}", title=f"Tide {n}", doi=f"10.5555/{n}") for n in numbers)


def test_the_counts_add_up_and_new_records_can_be_exported(make):
    library = make(
        numbered(1, 2, 3),
        numbered(2, 3, 4) + entry("again", title="Tide 4", doi="10.5555/4"),
        numbered(4, 5),
    )
    counts = library.report()
    assert (counts.identified, counts.duplicates, counts.to_screen) == (9, 4, 5)
    assert counts.overlap == {("0", "1"): 2, ("1", "2"): 1} and counts.only_in == {
        "0": 1,
        "1": 0,
        "2": 1,
    }
    assert {each.why for each in counts.removed} == {"same DOI"}
    assert "Records screened (n = 5)" in etree.fromstring(diagram(counts)).itertext()
    library.export(out := io.BytesIO(), "bibtex", new_since=["0", "1"])
    assert [work.title for work in works(out.getvalue())] == ["Tide 5"]


def test_answers_come_back_from_the_csv_and_can_be_undone(make, tmp_path):
    library = make(ALIKE)
    (library.folder / "decisions.toml").write_text("# Ours.\n")
    header, row = csv.reader(
        io.StringIO(kg("review", "--kind", "publication", "-w", library.folder).stdout)
    )
    (tmp_path / "answers.csv").write_text(f"{';'.join(header)}\n{';'.join(row)}Same\n")
    assert library.review(tmp_path / "answers.csv").publications == 1
    assert library.undo().publications == 2
    assert (library.folder / "decisions.toml").read_text() == "# Ours.\n"
    with pytest.raises(Error, match="no decision"):
        library.undo()


def fail(*arguments):
    raise OSError("the disk is full")


def test_a_decision_that_fails_leaves_nothing_behind(make, monkeypatch):
    library = make(numbered(1))
    monkeypatch.setattr(building, "build", fail)
    with pytest.raises(Error, match="disk is full"):
        library.fix("10.5555/1", year=1999)
    with pytest.raises(Error, match="no decision"):
        library.undo()


def test_an_undo_that_fails_keeps_the_decision(make, monkeypatch):
    library = make(numbered(1))
    library.fix("10.5555/1", year=1999)
    with monkeypatch.context() as patch, pytest.raises(Error, match="disk is full"):
        patch.setattr(building, "build", fail)
        library.undo()
    library.refresh()
    assert column(library, "SELECT ?year { ?p a dblp:Publication ; kg:year ?year }") == [1999]


@pytest.fixture
def wrote(make):
    teams = [
        "Jörn Müller and Ren Sadowy",
        "N. Essendal and Ren Sadowy",
        "Noor Essendal and Ada Lind",
    ]
    papers = (
        entry(f"k{n}", title=f"Tide {n}", author=team, doi=f"10.5555/{n}")
        for n, team in enumerate(teams)
    )
    return make("".join(papers) + entry("old", author="Ilka Varnholt and Ren Sadowy", year=2001))


def test_conflicts_come_with_evidence_and_unknown_names_are_listed(wrote, tmp_path):
    (tmp_path / "r.csv").write_text(
        'name,email,affiliation\n"muller, jorn",a@x,\nNoor Essendal,b@x,\nIlka Varnholt,c@x,Norvik Univ\nPia Nobody,d@x,\n'
    )
    (tmp_path / "a.csv").write_text(
        "paper,given_name,family_name,email,affiliation\n1,Ren,Sadowy,r@x,\n2,Ola,New,o@x,Norvik University\n2,Pia,Nobody,d@x,\n"
    )
    found = wrote.conflicts(tmp_path / "r.csv", tmp_path / "a.csv", since=2015)
    assert {(c.paper, c.email, c.verdict) for c in found} == {
        ("1", "a@x", "conflict"), ("1", "b@x", "possible conflict"), ("2", "c@x", "conflict"),
        ("2", "d@x", "conflict"), ("", "d@x", "name not found"), ("2", "", "name not found"),
    }  # fmt: skip
    assert "both wrote “Tide 0” (2020)" in [each.evidence for each in found]
    result = kg(
        "conflicts",
        tmp_path / "r.csv",
        tmp_path / "a.csv",
        "--since",
        2015,
        "-f",
        "hotcrp",
        "-w",
        wrote.folder,
    )
    assert (
        result.stdout.splitlines()[0] == "paper,action,email"
        and len(result.stdout.splitlines()) == 5
    )
    assert "Ola New" in result.stderr


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("Jorn Muller", "conflict"),
        ("müller, jörn", "conflict"),
        ("Noor Essendal", "possible conflict"),
    ],
)
def test_the_canned_query_agrees(wrote, typed, verdict):
    (found,) = column(
        wrote, "conflict-of-interest", "verdict", firstPerson=typed, secondPerson="Ren Sadowy"
    )
    assert found.partition(":")[0] == verdict


@pytest.mark.parametrize(
    ("reviewer", "author", "verdict"),
    [
        ("Technion; NVIDIA", "NVIDIA", "conflict"),
        ("University of Alberta / DeepMind", "Dept. of CS, University of Alberta, Canada", "conflict"),
        ("Google, Zurich", "Google, New York", "conflict"),
        ("MIT", "Massachusetts Institute of Technology", "possible conflict"),
        ("MIT", "MIT CSAIL", "possible conflict"),
        ("Washington University", "University of Washington", "possible conflict"),
        ("UC Berkeley", "University of California, Berkeley", "possible conflict"),
        ("University of California, Los Angeles", "UCLA", "possible conflict"),
        ("University of California, Davis", "University of California, Irvine", "possible conflict"),
        ("Tel Aviv University and Google Research", "Google Research", "possible conflict"),
        ("Google Brain", "Google Research", "possible conflict"),
        ("MIT <a@cs.mit.edu>", "CSAIL <b@csail.mit.edu>", "possible conflict"),
        ("Yale University <a@gmail.com>", "Rice University <b@gmail.com>", None),
        ("Oxford <a@ox.ac.uk>", "Cambridge <b@cam.ac.uk>", None),
        ("UC Davis", "University of Chicago", None),
        ("Microsoft Research", "IBM Research", None),
        ("Beijing Institute of Technology", "Tsinghua University, Beijing, China", None),
        ("Independent Researcher", "Independent Researcher", None),
    ],
)  # fmt: skip
def test_affiliations_as_people_type_them(examples, tmp_path, reviewer, author, verdict):
    for name, typed in (("Pia Nobody", reviewer), ("Ola New", author)):
        affiliation, _, email = typed.rstrip(">").partition(" <")
        (tmp_path / name).write_text(
            f'paper,name,affiliation,email\n1,{name},"{affiliation}",{email}'
        )
    rows = examples.conflicts(tmp_path / "Pia Nobody", tmp_path / "Ola New")
    assert next((each.verdict for each in rows if each.reviewer and each.author), None) == verdict


def test_answers_that_are_applied_twice_count_once(make, tmp_path):
    notes = []
    library = make(ALIKE, progress=lambda text, _, total: total < 0 and notes.append(text))
    (doubt,) = library.doubts()
    (tmp_path / "a.csv").write_text(f"left,right,decision\n{doubt.left.iri},{doubt.right.iri},no")
    library.review(tmp_path / "a.csv")
    library.review(tmp_path / "a.csv")
    library.undo()
    assert library.doubts() == [doubt]
    assert notes[:2] == ["1 new decision", "0 new decisions"]
    assert notes[2].startswith("took back: split 'Queue Lengths in Ferry Terminals' and")
