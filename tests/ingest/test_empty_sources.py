"""A source without records says so, and one that loses all its records keeps them."""

import shutil

import pytest

from kg import Error
from tests.helpers import entry, kg

FOREIGN_RDF = "<https://example.org/a> <https://example.org/p> <https://example.org/b> .\n"


@pytest.mark.parametrize(
    ("text", "why"),
    [("@string{t = {Tides}}", "macros"), ("title,year\n", "header"), (FOREIGN_RDF, "publication")],
)
def test_a_source_without_records_says_why(make, text, why):
    problem = make(text).problems()[0]
    assert problem.message.startswith("it has no records: ") and why in problem.message


def test_a_slice_that_keeps_nothing_says_so(make):
    library = make(entry())
    (problem,) = library.add(library.inbox / "0", years="1990").problems
    assert "--years" in problem.message


@pytest.mark.parametrize("has_cache", [True, False])
@pytest.mark.parametrize("emptied", [FOREIGN_RDF, "@comment{nothing}", "title,year\n"])
def test_a_source_that_lost_all_its_records_keeps_them(make, emptied, has_cache):
    library = make(entry())
    (library.inbox / "0").write_text(emptied)
    if not has_cache:
        shutil.rmtree(library.folder / "cache")
    for report in (library.refresh(), library.refresh()):
        (problem,) = report.problems
        assert report.publications == 1 and "had 1 record and now has none" in problem.message
    with pytest.raises(Error, match="kg remove"):
        library.add(library.inbox / "0")
    (library.inbox / "0").write_text(entry() + entry("b", title="Another Matter Entirely"))
    report = library.refresh()
    assert (report.publications, report.problems) == (2, [])


def test_a_file_of_macros_may_change(make):
    library = make("@string{t = {Tides}}", "@article{k, title = {Ebb}, journal = t}")
    (library.inbox / "0").write_text("@string{t = {Waves}}")
    library.refresh()
    assert library.explain("k").fields["venue"] == "Waves"


def test_a_rare_problem_is_not_lost_among_many(make):
    library = make()
    many = "".join(entry(f"k{n}", title=f"Tide {n}", doi=f"none{n}") for n in range(50))
    (library.inbox / "a.bib").write_text(many + entry("odd", year="soon"))
    assert "'soon'" in kg("-w", library.folder, "add", library.inbox).stderr
    lines = kg("-w", library.folder, "problems", "--group").stdout.splitlines()
    assert [line.split()[0] for line in lines if "×" in line] == ["1", "50"] and len(lines) == 6
    assert (
        len(kg("-w", library.folder, "problems", "--kind", "not a doi").stdout.splitlines()) == 50
    )
