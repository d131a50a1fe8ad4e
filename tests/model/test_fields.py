"""The table of fields is whole, and all that it promises follows from a row."""

import pytest

from kg.model import Work
from kg.model.fields import FIELDS, LABELLED
from kg.vocabulary import PREFIXES
from tests.helpers import column, entry, exported

VALUES = {"year": "1999", "kind": "book", "doi": "10.5555/x", "pages": "7-9", "authors": "Ada Ek"}


def test_each_attribute_of_a_work_has_one_row():
    assert sorted(field.attribute for field in FIELDS) == sorted(Work.__struct_fields__)


@pytest.mark.parametrize("label", [label for label, field in LABELLED.items() if field.fix])
def test_a_fixed_field_is_explained_and_exported(make, label):
    library, value = make(entry()), VALUES.get(label, "Ebb")
    library.fix("k", **{label: value})
    assert library.explain("k").fields[label] == value
    assert value.split()[-1] in exported(library, "csv").splitlines()[1]


def test_a_source_graph_serves_abstracts_and_keywords(make):
    library = make(entry(abstract="Boats wait.", keywords="ferries, queues"))
    query = "SELECT ?o {{ GRAPH ?g {{ ?record <{}{}> ?o }} }} ORDER BY ?o"
    assert column(library, query.format(PREFIXES["dcterms"], "abstract")) == ["Boats wait."]
    assert column(library, query.format(PREFIXES["dcterms"], "subject")) == ["ferries", "queues"]


def test_a_language_is_read_fused_served_and_exported(make):
    csl = '{"id": "c", "type": "article-journal", "title": "Tides", "DOI": "10.5555/t", "language": "nb"}'
    library = make(entry(doi="10.5555/t", title="Tides"), csl, entry("other", language="German"))
    query = "SELECT ?language { ?paper dcterms:language ?language } ORDER BY ?language"
    assert column(library, query) == ["German", "nb"]
    assert "language = {nb}" in exported(library, "bibtex")
    assert '"language": "German"' in exported(library, "csl")
