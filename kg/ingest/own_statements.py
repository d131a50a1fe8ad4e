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
        stored = index.source_stats() if self.names else {}
        quads = [quad for name in self.names if name in stored for quad in self._quads(index, name)]
        paths = Linker(index, self.iris).paths(quads)
        ours = {theirs: f"<{self.iris.of(path)}>" for theirs, path in paths.items()}
        triples = set()
        for subject, predicate, value, _ in quads:
            own, linked = ours.get(subject, str(subject)), ours.get(value, str(value))
            triples.add((own, str(predicate), str(value) if linked == own else linked))
            if own != str(subject):
                triples.add((str(subject), SAME_AS, own))
        # No two entities may give the same triple.
        given = set(lift(index.entities(set(paths.values())), self.iris).lines())
        kept = sorted(
            each for each in triples if f"{' '.join(each)} .\n" not in given and each[0] != each[2]
        )
        return OwnStatements(OWN_STATEMENTS, tuple(kept)) if kept else None

    def _quads(self, index: Index, source: str) -> Iterator[Quad]:
        def named(node: Any) -> Any:  # The merged view has no blank nodes.
            if not isinstance(node, BlankNode):
                return node
            digest = hashlib.sha256(f"{source} {node.value}".encode()).hexdigest()[:20]
            return NamedNode(f"{self.iris.base}.well-known/genid/{digest}")

        text = "".join(f"{each} .\n" for each in index.statements(source))
        for subject, predicate, value, _ in parse(text, RdfFormat.N_TRIPLES, lenient=True):
            if isinstance(value, NamedNode | BlankNode | Literal):
                yield Quad(named(subject), predicate, named(value))


@dataclass(frozen=True)
class Linker:
    index: Index
    iris: Iris

    def paths(self, quads: list[Quad]) -> dict[object, str]:
        """Links by IRI, then by an identifier or owl:sameAs, then by a name that fits one."""
        nodes = {
            node for q in quads for node in (q.subject, q.object) if isinstance(node, NamedNode)
        }
        paths: dict[object, str] = {n: path for n in nodes if (path := self._by_id(n.value))}
        facts = [(s, p.value.replace("#", "/").rpartition("/")[2], o.value) for s, p, o, _ in quads]
        people = {s for s, name, value in facts if name == "type" and value.endswith("Person")}
        for names, find in ((IDENTIFYING, self._by_id), (NAMING, self._by_name)):
            for subject, name, value in sorted(facts, key=lambda fact: fact[1:]):
                is_open = subject not in paths and (names is IDENTIFYING or subject in people)
                if is_open and name in names and (path := find(value)):
                    paths[subject] = path
        return paths

    def _by_id(self, text: str) -> str:
        if "#" not in text and (path := self.iris.path(text) or text.partition(DBLP)[2]):
            return path if self.index.has(path) else redirects.successor(self.index, path) or ""
        is_bare_doi = text.startswith(("10.", "doi:"))
        if doi := ids.doi_in_link(text) or (is_bare_doi and ids.clean_doi(text)):
            return _sole(self.index.having(f"doi:{doi}"))
        if orcid := ids.clean_orcid(text):
            return _sole(self.index.having(f"orcid:{orcid}"))
        return _sole(path for id in ids.institution_ids(text)[:1] for path in self.index.having(id))

    def _by_name(self, text: str) -> str:
        if not (name := parse_name(text[:500])):
            return ""
        signed = self.index.names_like(name)
        equal = [path for other, path in signed if spelling(other) == spelling(name)]
        return _sole(equal or [path for other, path in signed if could_be_same(other, name)])


def _sole(paths: Iterable[str]) -> str:
    """Gives the path if they are all the same, and else nothing."""
    return distinct.pop() if len(distinct := set(paths)) == 1 else ""
