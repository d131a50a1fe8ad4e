"""Puts the statements of the user's own RDF into the merged view, linked to our entities."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, parse

from kg.clean import identifiers as ids
from kg.clean.names import parse_name
from kg.clean.spellings import could_be_same, spelling
from kg.iris import Iris
from kg.kinds import lift
from kg.lift.quads import term
from kg.model import OwnStatements
from kg.store import redirects
from kg.store.index import OWN_STATEMENTS, Index
from kg.vocabulary import DBLP

SAME_AS = term("owl:sameAs")
IDENTIFYING = ("sameAs", "orcid", "orcidId", "doi", "identifier", "ror")  # In any vocabulary.
NAMING = ("name", "fn", "label")


@dataclass(frozen=True)
class OwnSources:
    names: Sequence[str]
    iris: Iris

    def linked(self, index: Index) -> OwnStatements | None:
        """Gives the user's triples with our IRIs in place of theirs, or None if there are none.

        An owl:sameAs leads from each replaced subject to ours.
        """
        stored = index.source_stats() if self.names else {}
        quads = [quad for name in self.names if name in stored for quad in self._quads(index, name)]
        paths = Linker(index, self.iris).paths(quads)
        our_iris = {theirs: f"<{self.iris.of(path)}>" for theirs, path in paths.items()}
        triples = set()
        for subject, predicate, value, _ in quads:
            new_subject = our_iris.get(subject, str(subject))
            new_value = our_iris.get(value, str(value))
            if new_value == new_subject:  # Else the entity would be linked to itself.
                new_value = str(value)
            triples.add((new_subject, str(predicate), new_value))
            if new_subject != str(subject):
                triples.add((str(subject), SAME_AS, new_subject))
        # No two entities may give the same triple.
        already_in_graph = set(lift(index.entities(set(paths.values())), self.iris).lines())
        kept = sorted(
            triple
            for triple in triples
            if f"{' '.join(triple)} .\n" not in already_in_graph and triple[0] != triple[2]
        )
        return OwnStatements(OWN_STATEMENTS, tuple(kept)) if kept else None

    def _quads(self, index: Index, source: str) -> Iterator[Quad]:
        """Yields a source's statements, with a stable IRI in place of each blank node."""

        def named(node: Any) -> Any:  # The merged view has no blank nodes.
            if not isinstance(node, BlankNode):
                return node
            digest = hashlib.sha256(f"{source} {node.value}".encode()).hexdigest()[:20]
            return NamedNode(f"{self.iris.base}.well-known/genid/{digest}")

        text = "".join(f"{statement} .\n" for statement in index.statements(source))
        for subject, predicate, value, _ in parse(text, RdfFormat.N_TRIPLES, lenient=True):
            if isinstance(value, NamedNode | BlankNode | Literal):
                yield Quad(named(subject), predicate, named(value))


@dataclass(frozen=True)
class Linker:
    index: Index
    iris: Iris

    def paths(self, quads: list[Quad]) -> dict[object, str]:
        """Maps the nodes of the user's RDF to the paths of the entities that they mean.

        It goes by IRI, then by an identifier or owl:sameAs, then by a name that fits one person.
        """
        nodes = {
            node for q in quads for node in (q.subject, q.object) if isinstance(node, NamedNode)
        }
        paths: dict[object, str] = {n: path for n in nodes if (path := self._by_id(n.value))}
        # Each predicate is cut down to its local name, so that any vocabulary will do.
        local_triples = [
            (s, p.value.replace("#", "/").rpartition("/")[2], o.value) for s, p, o, _ in quads
        ]
        people = {
            s for s, name, value in local_triples if name == "type" and value.endswith("Person")
        }
        for names, find in ((IDENTIFYING, self._by_id), (NAMING, self._by_name)):
            for subject, name, value in sorted(local_triples, key=lambda fact: fact[1:]):
                is_open = subject not in paths and (names is IDENTIFYING or subject in people)
                if is_open and name in names and (path := find(value)):
                    paths[subject] = path
        return paths

    def _by_id(self, text: str) -> str:
        """Gives the path of the one entity that an IRI or an identifier names, or ""."""
        if "#" not in text and (path := self.iris.path(text) or text.partition(DBLP)[2]):
            return path if self.index.has(path) else redirects.successor(self.index, path) or ""
        is_bare_doi = text.startswith(("10.", "doi:"))
        if doi := ids.doi_in_link(text) or (is_bare_doi and ids.clean_doi(text)):
            return _sole(self.index.having(f"doi:{doi}"))
        if orcid := ids.clean_orcid(text):
            return _sole(self.index.having(f"orcid:{orcid}"))
        return _sole(path for id in ids.institution_ids(text)[:1] for path in self.index.having(id))

    def _by_name(self, text: str) -> str:
        """Gives the path of the one person who signs with this name or a fitting one, or ""."""
        if not (name := parse_name(text[:500])):
            return ""
        signed = self.index.names_like(name)
        equal = [path for other, path in signed if spelling(other) == spelling(name)]
        return _sole(equal or [path for other, path in signed if could_be_same(other, name)])


def _sole(paths: Iterable[str]) -> str:
    """Gives the path if they are all the same, and else nothing."""
    return distinct.pop() if len(distinct := set(paths)) == 1 else ""
