"""Triples grouped by subject, from which readers take what they understand."""

from collections.abc import Iterable, Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.vocabulary import shorten

Term = NamedNode | BlankNode | Literal


class Triples:
    def __init__(self) -> None:
        self.subjects: dict[Term, dict[str, dict[Triple, None]]] = {}
        self._taken: set[Triple] = set()

    @classmethod
    def of(cls, triples: Iterable[Triple]) -> "Triples":
        graph, prefixed = cls(), cache(shorten)
        for triple in triples:
            if not isinstance(triple.subject, Triple):
                properties = graph.subjects.setdefault(triple.subject, {})
                properties.setdefault(prefixed(triple.predicate.value), {})[triple] = None
        return graph

    def peek(self, subject: Term, predicate: str) -> list[Term]:
        """The objects of a predicate. Unlike `take`, it does not mark their triples as read."""
        triples = self.subjects.get(subject, {}).get(predicate, ())
        return [triple.object for triple in triples if not isinstance(triple.object, Triple)]

    def take(self, subject: Term, *predicates: str) -> list[Term]:
        for predicate in predicates:
            self._taken.update(self.subjects.get(subject, {}).get(predicate, ()))
        return [term for predicate in predicates for term in self.peek(subject, predicate)]

    def take_all(self, subject: Term) -> None:
        self.take(subject, *self.subjects.get(subject, ()))

    def texts(self, subject: Term, *predicates: str) -> list[str]:
        return [t.value for t in self.take(subject, *predicates) if not isinstance(t, BlankNode)]

    def text(self, subject: Term, *predicates: str) -> str:
        """The first value, marked as read. Values that differ from it stay unread."""
        properties = self.subjects.get(subject, {})
        triples = [triple for predicate in predicates for triple in properties.get(predicate, ())]
        values = [(t, t.object.value) for t in triples if isinstance(t.object, NamedNode | Literal)]
        first = values[0][1] if values else ""
        self._taken.update(t for t, value in values if value.rstrip(".") == first.rstrip("."))
        return first

    def types(self, subject: Term) -> set[str]:
        return {shorten(term.value) for term in self.peek(subject, "rdf:type")}

    def unread(self) -> Iterator[Triple]:
        for properties in self.subjects.values():
            for triples in properties.values():
                yield from (triple for triple in triples if triple not in self._taken)
