"""Names of sources leave no trace, no co-authors are cleared, and merging needs evidence."""

import csv
import random
import re
import shutil
from unicodedata import normalize

import pytest
from msgspec.structs import replace

from kg import Library
from kg.clean.names import parse_name
from kg.model import Name
from kg.view.authorship import Authorship
from tests.helpers import IS_THOROUGH, column, entry, exported, publications

NO_GRAPH = "store_graph = false"


def test_real_sources_under_other_names_give_the_same_graph(corpus, tmp_path):
    for name in ("scopus.bib.gz", "wos.bib.gz"):
        shutil.copy(corpus / "bibliometrics" / name, tmp_path)
    (tmp_path / "kg.toml").write_text(NO_GRAPH)
    with Library(tmp_path) as library:
        library.add(tmp_path / "scopus.bib.gz", tmp_path / "wos.bib.gz")
        one, other, *_ = (paper for paper in publications(library) if paper.records[1:])
        library.fix(one.authors[0], affiliation="Harbour Lab")
        library.fix(one.venue, name="Tides")
        library.merge(one.authors[-1], other.authors[-1])
        before = sorted(exported(library, "nt").splitlines())
        library.remove("wos.bib.gz")
        library.add(tmp_path / "wos.bib.gz", name="savedrecs.bib.gz")
        assert sorted(exported(library, "nt").splitlines()) == before
        assert "decisions.toml" not in {problem.source for problem in library.problems()}


def test_a_merge_outlives_the_source_of_a_pid_and_says_when_it_is_overruled(make):
    dblp = '<dblp><article key="journals/t/L20"><author pid="1/2">Ana Lund</author><title>Ropes under Load.</title><year>2020</year></article></dblp>'
    own = entry("a", title="Ropes under Load", author="Ana Lund") + entry("b", author="Ana Berg")
    library = make(dblp, own)
    library.merge("Ana Lund", "Ana Berg")
    library.remove("0")
    assert (library.status().people, library.problems()) == (1, [])
    library.split("Ana Lund", "b")
    assert ["a later decision keeps them apart" in p.message for p in library.problems()] == [True]


def typed_forms(name):
    """Yields the ways in which a chair's list may have a name that is signed otherwise."""
    first, *middle = name.given.split()
    yield replace(name, given=first if middle else f"{first} Marie")
    yield replace(name, given=" ".join([first, *(f"{word[0]}." for word in middle or "Q")]))
    if not str(name).isascii():
        spelled = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "Ö": "Oe"})
        plain = (re.sub("[\u0300-\u036f]", "", normalize("NFD", part.translate(spelled))) for part in (name.given, name.family))  # fmt: skip
        yield Name(*plain, name.suffix)


@pytest.mark.parametrize("venue", ["sigmod", "kdd"][: 1 + IS_THOROUGH])
def test_no_form_of_a_name_loses_its_papers(corpus, tmp_path, venue):
    """Two people are cleared only if one of them is not found on a paper that they share."""
    (tmp_path / "kg.toml").write_text(NO_GRAPH)
    with Library(tmp_path) as library:
        library.add(corpus / "dblp" / "bibtex" / f"{venue}.bib.gz")
        papers = {}
        for paper in publications(library):
            for name in (
                s.name for s in paper.work.authors if s.name.given and not s.name.is_group
            ):
                papers.setdefault(name, set()).add(paper.path)
        names = list(papers) if IS_THOROUGH else random.Random(0).sample(list(papers), 600)
        with library._workspace.reading() as view:
            find = Authorship(view.index).papers_of
            forms = ((name, typed) for name in names for typed in typed_forms(name))
            assert not [(n, t) for n, t in forms if not papers[n] <= find(t, ()).keys()]


def test_who_counts_as_known(make, tmp_path):
    team = 'Xin Luna Dong and J{\\"o}rg M{\\"u}ller and Tom van der Berg and X. Zhang and Bo Ek'
    library = make(entry(author=f"{team} and Divesh Srivastava"))
    library.fix("Bo Ek", name="Bosse Strand")
    known = "Xin Dong", "Luna Dong", "Joerg Mueller", "Tom VANDERBERG", "Bosse Strand"
    with (reviewers := tmp_path / "reviewers.csv").open("w") as file:
        csv.writer(file).writerows([["name"], *([name] for name in (*known, "Xaver Zhang"))])
    (authors := tmp_path / "authors.csv").write_text("paper,name\n1,Divesh Srivastava\n")
    rows = library.conflicts(reviewers, authors)
    assert {row.reviewer for row in rows if row.paper} >= {"Xin Dong", "Bosse Strand"}
    assert sum(bool(row.paper) for row in rows) == 6
    assert [row.reviewer for row in rows if not row.paper] == ["Xaver Zhang"]


BOOK = {"kind": "book", "publisher": "Quay Press"}
CHAPTER = {"kind": "incollection", "booktitle": "Atlas of Ropes", "pages": "none"}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({}, {"kind": "misc", "title": "Code and data for the paper Queue Lengths in Ferry Terminals"}),
        (BOOK | {"title": "港口经济分析史（上册）"}, BOOK | {"title": "港口经济分析史（下册）"}),
        (BOOK | {"title": "港口经济分析史.第1卷"}, BOOK | {"title": "港口经济分析史.第二卷"}),
        (BOOK | {"title": "A Grammar of Quayish, II/A"}, BOOK | {"title": "A Grammar of Quayish, II/B"}),
        (BOOK | {"title": "A Grammar of Quayish, 2 vols"}, BOOK | {"title": "A Grammar of Quayish, vol. 2"}),
        ({"kind": "misc", "title": "HawserDB"}, {"kind": "misc", "title": "HawserDB Users"}),
        ({}, {"kind": "misc", "title": "Queue Lengths in Ferry Terminals: Supplemental Material"}),
        (BOOK | {"volume": "II/A"}, BOOK | {"volume": "II/B"}),
        (BOOK | {"related": "b", "relatedtype": "reprintas"}, BOOK),
        (CHAPTER | {"title": "Verbal Person Marking", "url": "https://a.example/102"},
         CHAPTER | {"title": "Alignment of Verbal Person Marking", "url": "https://a.example/100"}),
    ],
)  # fmt: skip
def test_two_works_stay_two(make, one, other):
    assert make(entry("a", **one) + entry("b", **other)).status().publications == 2


def test_a_working_paper_is_one_work_that_leads_to_its_article(make):
    library = make(
        entry("a", journal="Bank of Tides Working Paper 30", year=2018)
        + entry("b", "techreport", institution="Bank of Tides", number=30, year=2018)
        + entry("c", journal="Forthcoming, Journal of Harbours")
        + entry("d", title="Salt", journal="Bank of Tides Working Papers, No. W8387")
        + entry("e", title="Fog", journal="Journal of Harbours")
    )
    assert sorted(column(library, "SELECT ?n { [] a dblp:Stream ; rdfs:label ?n }")) == [
        "Bank of Tides Working Papers",
        "Journal of Harbours",
    ]
    later = "SELECT ?y { [] kg:year 2018 ; kg:preprintOf/kg:year ?y }"
    assert (library.status().publications, column(library, later)) == (4, [2020])


def test_a_conferences_host_is_no_part_of_its_name(make):
    hosts = (
        "University of Sydney",
        "Norwegian University of Science and Technology",
        "Udayana University",
    )
    titles = (f"Proceedings of the LFG '0{n} Conference, {host}" for n, host in enumerate(hosts))
    papers = (
        entry(f"k{n}", "inproceedings", title=f"Tide {n}", booktitle=t)
        for n, t in enumerate(titles)
    )
    assert make("".join(papers)).status().venues == 1


def test_one_mistyped_volume_joins_no_journals(make):
    counted = [("Harbour Theory", year - 1990) for year in range(2000, 2005)] + [
        ("Harbour Theory", 45)
    ]
    counted += [("Journal of Harbour Theory", year - 1960) for year in range(2006, 2009)]
    papers = (
        entry(f"k{n}", title=f"Tide {n}", journal=j, volume=v, year=2000 + n)
        for n, (j, v) in enumerate(counted)
    )
    assert make("".join(papers)).status().venues == 2


def test_a_nickname_needs_coauthors_who_are_the_same(make):
    teams = (
        "John Doran and Mary Varnholt and Petra Quellan",
        "Jack Doran and Mike Varnholt and Paul Quellan",
    )
    papers = (entry(f"k{n}", title=f"Tide {n}", author=team) for n, team in enumerate(teams))
    assert make("".join(papers)).status().people == 6


@pytest.mark.parametrize(
    "typed", ["Jane Marie Dwivedi-Yu", "Jane Q. Dwivedi-Yu", "Jane Marie Dwivedi Yu"]
)
def test_a_middle_name_before_a_double_family_name_loses_no_paper(make, typed):
    with make(entry(author="Jane Dwivedi-Yu"))._workspace.reading() as view:
        assert len(Authorship(view.index).papers_of(parse_name(typed), ())) == 1


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("Quayton School of Ropes", "Univ Quayton Quayton Sch Ropes \\& Sails", 1),
        ("Quayton School of Ropes", "Quayton School of Sails and Ropes", 2),
        ("Quayton University of Technology", "Quayton University of Technology and Education", 2),
    ],
)
def test_a_school_is_one_under_its_federation_and_its_longer_name(make, one, other, count):
    library = make(
        entry("a", affiliation=f"{one}, Norway")
        + entry("b", title="Salt", affiliation=f"{other}, Norway")
    )
    assert len(column(library, "SELECT ?i { ?i a kg:Institution }")) == count


@pytest.mark.parametrize(
    ("short", "title", "volumes", "count"),
    [
        ("JHTP", "Journal of Harbour Theory and Practice", (12, 12), 1),
        ("JHTP", "Journal of Harbour Theory and Practice", (12, 40), 2),
        ("Current rope making", "Current rope making. Cables for deep water", (12, 40), 2),
    ],
)
def test_names_alone_join_no_journal_to_its_initials_or_its_section(
    make, short, title, volumes, count
):
    library = make(
        entry("a", journal=short, volume=volumes[0])
        + entry("b", title="Salt", journal=title, volume=volumes[1])
    )
    assert library.status().venues == count


def test_a_word_typed_twice_is_not_found_by_one(make):
    with make(entry(author="Rui Yan"))._workspace.reading() as view:
        assert not Authorship(view.index).papers_of(parse_name("Yan Yan"), ())
