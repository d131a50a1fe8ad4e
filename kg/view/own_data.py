"""What the user's own RDF says about an entity, in a form for its page."""

import re

from pyoxigraph import NamedNode, RdfFormat, parse

from kg.model import OwnStatements
from kg.store.index import OWN_STATEMENTS
from kg.view.lookup import hit
from kg.view.state import View

LABELS = ("label", "name", "title")
UNSHOWN = ("type", "sameAs")


def own_statements(view: View, iri: str) -> list[tuple[str, str, str]]:
    """Gives each property's name, the IRI at its other end if it has one, and that end's label."""
    statements = view.index.entity(OWN_STATEMENTS) if view.stamp.recipe.own_sources else None
    if not isinstance(statements, OwnStatements):
        return []
    node, rows = f"<{iri}>", []
    labels = {s: o for s, p, o in statements.triples if _local(p) in LABELS and o.startswith('"')}
    for subject, predicate, value in statements.triples:
        if node in (subject, value) and (name := _local(predicate)) not in UNSHOWN:
            other, name = (value, name) if subject == node else (subject, f"{name} of")
            target = other[1:-1] if other.startswith("<") else ""
            rows.append((name, target, _label(view, labels.get(other, other))))
    return rows


def _label(view: View, term: str) -> str:
    """Gives a literal's text, an entity's label, or else the last part of an IRI."""
    (quad,) = parse(f"<a:s> <a:p> {term} .", RdfFormat.N_TRIPLES, lenient=True)
    if not isinstance(quad.object, NamedNode):
        return getattr(quad.object, "value", "")
    entities = view.entities([quad.object.value])
    return hit(view, entities[0]).label if entities else _local(term)


def _local(term: str) -> str:
    return re.split("[/#:]", term.strip("<>/"))[-1]
