"""Canned queries take values as people type them."""

import pytest

from kg import Error

BIB = """
@inproceedings{a, author={Lund, Ana}, title={Ropes}, booktitle={Proceedings of Knots 2020}, year=2020,
  keywords={Neural-Networks; Analyses}, doi={10.5555/Rope.1}}
@article{b, author={Lund, Ana}, title={Chains}, journal={Tides}, year=2021}
"""


@pytest.mark.parametrize(
    ("name", "values", "titles"),
    [
        *(("publications-by-author", {"author": "Ana Lund", "kind": kind}, ["Chains"])
          for kind in ("article", "Article", "Journal article")),
        ("publications-by-author", {"author": "Ana Lund", "kind": "Conference paper"}, ["Ropes"]),
        ("publications-by-author", {"author": "Ana Lund", "keyword": "Neural-Networks"}, ["Ropes"]),
        *(("publications-by-keyword", {"keyword": word, "exact": exact}, ["Ropes"])
          for word in ("Neural-Networks", "neural networks", "Analyses") for exact in (True, False)),
        ("publications-in-volume", {"volume": "proceedings of knots 2020"}, ["Ropes"]),
        *(("publication-by-doi", {"doi": doi}, ["Ropes"])
          for doi in (" 10.5555/rope.1 ", "10.5555/ rope.1", "https://doi.org/10.5555/ROPE.1")),
    ],
)  # fmt: skip
def test_a_value_as_it_is_typed(make, name, values, titles):
    assert [row["title"] for row in make(BIB).query(name, values)] == titles


def test_an_unknown_kind_is_an_error_that_lists_the_kinds(make):
    with pytest.raises(Error, match="one of article, inproceedings"):
        make(BIB).query("publications-by-author", {"author": "Ana Lund", "kind": "artcle"})
