import re

import pytest

from kg import Library
from tests.helpers import EXAMPLES, column, names, publications, works

CAPTURES = {path.stem: path.read_text() for path in EXAMPLES[0].iterdir()}


@pytest.fixture(scope="module", params=["examples", "corpus"])
def captures(request, tmp_path_factory):
    folder = (
        EXAMPLES[0]
        if request.param == "examples"
        else request.getfixturevalue("corpus") / "captures"
    )
    with Library(tmp_path_factory.mktemp("captures")) as library:
        library.add(folder)
        yield library


def test_the_five_publications(captures):
    by_doi = {each.work.dois[0]: each.work for each in publications(captures)}
    assert {
        doi: (w.title, w.year, w.pages, len(w.authors), w.ordered) for doi, w in by_doi.items()
    } == {
        "10.1145/3572848.3577504": (
            "CuPBoP: A Framework to Make CUDA Portable",
            2023,
            "444-446",
            6,
            True,
        ),
        "10.1007/978-3-031-40744-4_7": (
            "The Kokkos OpenMPTarget Backend: Implementation and Lessons Learned",
            2023,
            "99-113",
            6,
            False,
        ),
        "10.1145/1375527.1375562": (
            "A compiler framework for optimization of affine loop nests for gpgpus",
            2008,
            "225-234",
            6,
            False,
        ),
        "10.1007/978-3-030-35225-7_13": (
            "Mozart : Efficient Composition of Library Functions for Heterogeneous Execution",
            2017,
            "",
            11,
            True,
        ),
        "10.1145/2458523.2458526": (
            "Split tiling for GPUs: automatic parallelization using trapezoidal tiles",
            2013,
            "24-31",
            6,
            True,
        ),
    }
    assert {work.kind for work in by_doi.values()} == {"inproceedings"}
    assert by_doi["10.1145/3572848.3577504"].authors[3].dblp_name == "Jeffrey Young 0001"
    assert "Damien Lebrun-Grandié" in names(by_doi["10.1007/978-3-031-40744-4_7"].authors)
    assert len(by_doi["10.1145/1375527.1375562"].keywords) == 4
    assert by_doi["10.1007/978-3-030-35225-7_13"].other_titles == (
        ("异构执行的库函数的有效组合", "zh"),
    )


def test_editors_and_isbn_belong_to_the_proceedings(captures):
    query = """SELECT ?editor { <rec/conf/asplos/GrosserCKRSV13> dblp:publishedAsPartOf ?volume .
        ?volume a swrc:Proceedings ; swrc:isbn "978-1-4503-2017-7" ; swrc:editor ?editor }"""
    assert len(column(captures, query)) == 3
    assert not captures.query("ASK { ?p a dblp:Publication ; swrc:editor|swrc:isbn ?any }")


def test_all_three_vocabularies_say_the_same(captures):
    dblp, swrc, dcterms = (
        {
            tuple(row.values())
            for row in captures.query(f"SELECT ?p ?a (STR(?y) AS ?year) {{ ?p {pattern} }}")
        }
        for pattern in (
            "dblp:title ?t ; dblp:authoredBy ?a ; dblp:yearOfPublication ?y",
            "swrc:title ?t ; swrc:author ?a ; swrc:year ?y",
            "dcterms:title ?t ; dcterms:creator ?a ; dcterms:issued ?y",
        )
    )
    assert dblp == swrc == dcterms
    assert (len({row[0] for row in dblp}), len({row[1] for row in dblp})) == (5, 33)
    assert captures.check() == []


def test_repairs_are_problems(captures):
    assert any("Lebrun-Grandi√©" in problem.message for problem in captures.problems())
    assert sum("unwrapped the DOI" in problem.message for problem in captures.problems()) == 2


def test_all_shapes_in_one_file_with_text_around_them():
    mixed = "\n\nBuy now! 50% off {today}\n\n".join(["", *CAPTURES.values(), ""])
    alone = [work for text in CAPTURES.values() for work in works(text)]
    assert len({work.dois for work in alone if work.dois}) == 5
    assert sorted(map(repr, works(mixed))) == sorted(map(repr, alone))


@pytest.mark.parametrize("name", ["cupbop", "kokkos", "mozart"])
def test_several_records_of_one_shape(name):
    other = re.sub("CuPBoP|Kokkos|Mozart", "Other", CAPTURES[name])
    other = other.replace("SK23", "SK24").replace("_:ID_", "_:ID_0").replace("_:Sig_", "_:Sig_0")
    first, second = works(CAPTURES[name] + other)
    assert "Other" in second.title and "Other" not in first.title
    assert names(first.authors) == names(second.authors)


def test_a_d2r_page_of_a_journal_article():
    (work,) = works("""PropertyValue
dc:creator <https://dblp.l3s.de/d2r/resource/authors/Ilka_Varnholt>
dcterms:issued 2019 (xsd:gYear)
swrc:journal <https://dblp.l3s.de/d2r/resource/journals/jis>
swrc:number 2 (xsd:string)
dc:title Tides (and Ebbs). (xsd:string)
rdf:type swrc:Article
swrc:volume 14 (xsd:string)""")
    assert (work.title, work.kind, work.stream) == ("Tides (and Ebbs)", "article", "journals/jis")
    assert (work.volume, work.issue, names(work.authors), work.dois) == (
        "14",
        "2",
        ["Ilka Varnholt"],
        (),
    )
