"""Triples grouped by subject, from which readers take what they understand."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from kg.vocabulary import shorten

Term = NamedNode | BlankNode | Literal
# The namespaces that are read, beside those that the graph is written in.
NAMESPACES = {
    "bibo": "http://purl.org/ontology/bibo/",
    "fabio": "http://purl.org/spar/fabio/",
    "frbr": "http://purl.org/vocab/frbr/core#",
    "pro": "http://purl.org/spar/pro/",
    "oco": "https://w3id.org/oc/ontology/",
    "literal": "http://www.essepuntato.it/2010/06/literalreification/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "z": "http://www.zotero.org/namespaces/export#",
    "bib": "http://purl.org/net/biblio#",
    "vcard": "http://nwalsh.com/rdf/vCard#",
    "res": "http://purl.org/vocab/resourcelist/schema#",
    "ctag": "http://commontag.org/ns#",
    "address": "http://schemas.talis.com/2005/address/schema#",
}
PRISM = re.compile(r"^http://prismstandard\.org/namespaces/(?:[\d.]+/basic|basic/[\d.]+)/")
MEMBER = re.compile(r"rdf:_([0-9]{1,9})")


@lru_cache(maxsize=1 << 12)
def prefixed(iri: str) -> str:
    """Gives an IRI as a prefixed name such as "bibo:Book", if its namespace is known."""
    for prefix, namespace in NAMESPACES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return shorten(PRISM.sub("prism:", iri))  # PRISM has a namespace for each of its versions.


class Triples:
    """A graph that remembers which triples were read, so that the rest can be kept as it is."""

    def __init__(self) -> None:
        self.subjects: dict[Term, dict[str, dict[Triple, None]]] = {}
        self.claimed: set[Term] = set()  # What one vocabulary has read, so that no other does.
        self.publications: set[Term] = set()  # The subjects that have become records.
        self.profiles: set[Term] = set()
        self._taken: set[Triple] = set()
        self._taken_whole: set[Term] = set()
        self._types: dict[Term, set[str]] = {}
        self._inverses: dict[str, dict[Term, list[Term]]] = {}

    @classmethod
    def of(cls, triples: Iterable[Triple]) -> "Triples":
        graph = cls()
        for triple in triples:
            if not isinstance(triple.subject, Triple):
                properties = graph.subjects.setdefault(triple.subject, {})
                properties.setdefault(prefixed(triple.predicate.value), {})[triple] = None
        return graph

    def peek(self, subject: Term, predicate: str) -> list[Term]:
        """Gives the objects of a predicate, without marking their triples as read."""
        triples = self.subjects.get(subject, {}).get(predicate, ())
        return [triple.object for triple in triples if not isinstance(triple.object, Triple)]

    def inverse(self, term: Term, *predicates: str) -> list[Term]:
        """Gives the subjects that have a term as the object of one of the predicates."""
        for predicate in set(predicates) - self._inverses.keys():
            index = self._inverses[predicate] = {}
            for subject in self.subjects:
                for target in self.peek(subject, predicate):
                    index.setdefault(target, []).append(subject)
        return [subject for name in predicates for subject in self._inverses[name].get(term, ())]

    def take(self, subject: Term, *predicates: str) -> list[Term]:
        """Gives the objects of these predicates, and marks their triples as read."""
        for predicate in predicates:
            self._taken.update(self.subjects.get(subject, {}).get(predicate, ()))
        return [term for predicate in predicates for term in self.peek(subject, predicate)]

    def take_all(self, subject: Term) -> None:
        """Marks all triples about a subject as read."""
        self.take(subject, *self.subjects.get(subject, ()))

    def take_with_blank_nodes(self, subject: Term) -> None:
        """Marks as read all about a subject, and about the blank nodes that describe it."""
        pending = [subject]
        while pending:
            node = pending.pop()
            if node not in self._taken_whole:
                self._taken_whole.add(node)
                objects = self.take(node, *self.subjects.get(node, ()))
                pending += [term for term in objects if isinstance(term, BlankNode)]

    def members(self, collection: Term) -> list[Term]:
        """Takes the members of an `rdf:Seq` or an `rdf:List`, in their order."""
        matches = filter(None, map(MEMBER.fullmatch, self.subjects.get(collection, ())))
        positions = [match[0] for match in sorted(matches, key=lambda match: int(match[1]))]
        members = self.take(collection, *positions, "rdf:first")
        cells, rest = {collection}, self.take(collection, "rdf:rest")
        while rest and rest[0] not in cells:
            cells.add(rest[0])
            members += self.take(rest[0], "rdf:first")
            rest = self.take(rest[0], "rdf:rest")
        if members:
            self.take(collection, "rdf:type")
        return members

    def identifier(self, subject: Term, scheme: str) -> str:
        """Gives a subject's identifier in a scheme of the DataCite ontology, such as "doi"."""
        for node in self.peek(subject, "datacite:hasIdentifier"):
            schemes = self.peek(node, "datacite:usesIdentifierScheme")
            if any(term.value.endswith(f"/{scheme}") for term in schemes):
                return self.text(node, "literal:hasLiteralValue", "litre:hasLiteralValue")
        return ""

    def texts(self, subject: Term, *predicates: str) -> list[str]:
        """Gives the literals and IRIs that these predicates lead to, and marks them as read."""
        return [
            term.value
            for term in self.take(subject, *predicates)
            if not isinstance(term, BlankNode)
        ]

    def text(self, subject: Term, *predicates: str) -> str:
        """Gives the first value, marked as read. Values that differ from it stay unread."""
        properties = self.subjects.get(subject, {})
        triples = [triple for predicate in predicates for triple in properties.get(predicate, ())]
        values = [
            (triple, triple.object.value)
            for triple in triples
            if isinstance(triple.object, NamedNode | Literal)
        ]
        first = values[0][1] if values else ""
        self._taken.update(
            triple for triple, value in values if value.rstrip(".") == first.rstrip(".")
        )
        return first

    def types(self, subject: Term) -> set[str]:
        if (types := self._types.get(subject)) is None:  # Each vocabulary asks of every subject.
            terms = self.peek(subject, "rdf:type")
            types = self._types[subject] = {prefixed(term.value) for term in terms}
        return types

    def instances(self, classes: set[str]) -> list[Term]:
        return [subject for subject in self.subjects if self.types(subject) & classes]

    def unread(self) -> Iterator[Triple]:
        for properties in self.subjects.values():
            for triples in properties.values():
                yield from (triple for triple in triples if triple not in self._taken)
