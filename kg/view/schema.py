"""The terms that a query can use: what they mean, and which of them each class has."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from kg.errors import Error
from kg.sparql.canned.files import Canned
from kg.sparql.rewrites import extensions
from kg.view.binding import bound_text
from kg.view.state import View
from kg.vocabulary import PREFIXES, in_full, shipped

if TYPE_CHECKING:
    from pyoxigraph import Triple

DEFINING = ("kg.ttl", "dblp.ttl", "extensions.ttl")
UNSTORED = sorted(term[1:-1] for term in extensions.TERMS)
# The sources' graphs have these besides the merged view's terms.
OF_SOURCES = [
    in_full(f"kg:{name}")[1:-1] for name in ("Source", "Record", "describes", "key", "line")
]


@dataclass(frozen=True)
class Schema:
    """All terms are full IRIs."""

    classes: dict[str, int]  # How many instances each has.
    properties: dict[str, dict[str, int]]  # For each class, how many triples each property has.
    unstored: list[str]  # The derived terms, and those of text search.
    comments: dict[str, str]


def schema_of(view: View) -> Schema:
    return Schema(view.index.classes(), view.index.properties_by_class(), UNSTORED, said("comment"))


@cache
def ontology_triples(file_name: str) -> "list[Triple]":
    from pyoxigraph import parse

    return [quad.triple for quad in parse(path=shipped("ontology") / file_name)]


@cache
def said(name: str) -> dict[str, str]:
    """Gives each term's value of an RDFS property, such as "comment" or "range"."""
    return {
        subject.value: value.value
        for file_name in DEFINING
        for subject, predicate, value in ontology_triples(file_name)
        if predicate.value == PREFIXES["rdfs"] + name
    }


def is_class(iri: str) -> bool:
    """All of our vocabularies give their classes, and nothing else, a capital."""
    return iri.replace("#", ":").replace("/", ":").rpartition(":")[2][:1].isupper()


def usable_terms(view: View) -> list[str]:
    """Gives every class and property that some query finds something with."""
    classes, properties = view.term_counts()
    return list(dict.fromkeys([*classes, *properties, *UNSTORED, *OF_SOURCES]))


def examples(view: View, queries: list[Canned]) -> Iterator[tuple[Canned, str]]:
    """Yields the queries that run without being given a parameter, each with its SPARQL."""
    for query in queries:
        with suppress(Error):
            yield query, bound_text(view, query, {})
