"""Several D2R pages in one file give what each gives alone."""

import re

import pytest

from tests.helpers import ROOT, publications, works

KOKKOS, LOOPS = (
    (ROOT / "examples" / "captures" / name).read_text().strip()
    for name in ("kokkos.txt", "affine-loops.txt")
)
DOIS = [("10.1007/978-3-031-40744-4_7",), ("10.1145/1375527.1375562",)]


def rows(page, local_names):
    return "\n".join(re.findall(rf"(?m)^\w+:(?:{local_names}) .*", page))


@pytest.mark.parametrize("between", ["", "\n", "\n\n", "\r\n"])
@pytest.mark.parametrize("second", [LOOPS, rows(LOOPS, r"\w+")], ids=["heading", "no heading"])
def test_the_second_page_keeps_its_doi(between, second):
    both = works(KOKKOS + between + second)
    assert [work.dois for work in both] == DOIS
    assert both == works(KOKKOS) + works(second)


def test_a_page_that_opens_with_a_property_that_the_one_before_lacks():
    first, second = works(rows(KOKKOS, "issued|title") + "\n" + rows(LOOPS, "identifier|issued|title"))  # fmt: skip
    assert (first.dois, first.year) == ((), 2023)
    assert (second.dois, second.year) == (DOIS[1], 2008)


def test_a_page_that_opens_on_the_last_line_of_the_one_before():
    both = works(KOKKOS + rows(LOOPS, "identifier|title").partition("\n")[2])
    assert [work.dois for work in both] == DOIS


def test_both_publications_have_their_doi(make):
    assert sorted(each.work.dois for each in publications(make(KOKKOS + LOOPS))) == DOIS
