"""Triples grouped by subject, from which readers take what they understand."""

from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.vocabulary import shorten

Term = NamedNode | BlankNode | Literal


class Triples:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.subjects: dict[Term, dict[str, dict[Triple, None]]] = {}
        self._taken: set[Triple] = set()
        names: dict[NamedNode, str] = {}
        for triple in triples:
            if isinstance(triple.subject, Triple):
                continue
            if (predicate := triple.predicate) not in names:
                names[predicate] = shorten(predicate.value)
            properties = self.subjects.setdefault(triple.subject, {})
            properties.setdefault(names[predicate], {})[triple] = None

    def peek(self, subject: Term, predicate: str) -> list[Term]:
        """The objects of a predicate, without marking them as read, which `take` does."""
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
        """Takes the first value. Those that differ from it fit no field, and stay unread."""
        values = [
            (triple, triple.object.value)
            for predicate in predicates
            for triple in self.subjects.get(subject, {}).get(predicate, ())
            if isinstance(triple.object, NamedNode | Literal)
        ]
        first = values[0][1] if values else ""
        self._taken.update(t for t, value in values if value.rstrip(".") == first.rstrip("."))
        return first

    def types(self, subject: Term) -> set[str]:
        return {shorten(term.value) for term in self.peek(subject, "rdf:type")}

    def left_over(self) -> Iterator[Triple]:
        for properties in self.subjects.values():
            for triples in properties.values():
                yield from (triple for triple in triples if triple not in self._taken)
