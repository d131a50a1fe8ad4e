import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import Store

from kg import Error
from kg.sparql.canned import files
from kg.sparql.rewrites.paging import paged
from kg.sparql.syntax.scanner import scan, walk

hostile = st.lists(
    st.sampled_from([*"\"'\\{}<>#\n\r ", "\\u0022", "?_x", "a:"]) | st.text(max_size=3), min_size=1
)
hostile = hostile.map("".join).filter(bool)


def values(text, **given):
    query = files.parse("q", text).bound({name: list(each) for name, each in given.items()})
    return [[term and term.value for term in row] for row in Store().query(query)]


@given(hostile)
def test_any_text_arrives_as_that_text(text):
    assert values('SELECT ?a ?b { BIND(?_x AS ?a) BIND("?_x" AS ?b) } # ?_x', x=[text]) == [
        [text, "?_x"]
    ]


@given(
    st.sampled_from(["", "_iri", "_integer", "_xsd_gYear", "_en", "_xsd_string"]),
    st.sampled_from(["", "a:", "1"]),
    hostile,
)
def test_no_value_changes_the_structure(suffix, start, text):
    def structure(query):
        return [n.text or n.kind for n in walk(scan(query)) if n.kind in ("word", "var", "{", "(")]

    query = files.parse("q", f"SELECT ?a {{ BIND(?_x{suffix} AS ?a) }}")
    try:
        bound = query.bound({"x": [start + text]})
    except Error:
        assert suffix in ("_iri", "_integer", "_xsd_gYear")  # The other types take any text.
        return
    assert structure(bound) == ["SELECT", "?a", "{", "BIND", "(", "AS", "?a"]
    assert len(list(Store().query(bound))) == 1


def test_optional_default_and_repeated_parameters():
    text = """#+ defaults:
#+   - least: 2
SELECT ?n ?__label { VALUES ?n { 1 2 3 4 } FILTER(?n >= ?_least_integer)
  FILTER(!BOUND(?__among_integer) || ?n IN (?__among_integer)) } ORDER BY ?n"""
    assert values(text) == [["2", None], ["3", None], ["4", None]]
    assert values(text, least="1", among="13", label="x") == [["1", "x"], ["3", "x"]]
    with pytest.raises(Error, match="'least' takes at most 1"):
        values(text, least="12")


def test_paging_stays_within_a_querys_own_limit():
    text = "SELECT ?n { VALUES ?n { 1 2 3 4 5 6 } } ORDER BY ?n LIMIT 3 OFFSET 1 # the end"
    assert [values(paged(text, at, 2)) for at in (0, 2, 4)] == [[["2"], ["3"]], [["4"]], []]
