"""What the user's own RDF says about an entity, in a form for its page."""

import re

from pyoxigraph import NamedNode, RdfFormat, parse

from kg.library.lookup import hit
from kg.library.view import View
from kg.model import OwnStatements
from kg.store.index import OWN_STATEMENTS

LABELS = ("label", "name", "title")
UNSHOWN = ("type", "sameAs")


def own_statements(view: View, iri: str) -> list[tuple[str, str, str]]:
    """Gives each property's name, the IRI at its other end if it has one, and that end's label."""
    own = view.entity(OWN_STATEMENTS) if view.published.stamp.recipe.own_sources else None
    if not isinstance(own, OwnStatements):
        return []
    node, found = f"<{iri}>", []
    labels = {s: o for s, p, o in own.triples if _local(p) in LABELS and o[0] == '"'}
    for subject, predicate, value in own.triples:
        if node in (subject, value) and (name := _local(predicate)) not in UNSHOWN:
            other = value if subject == node else subject
            (quad,) = parse(
                f"<a:s> <a:p> {labels.get(other, other)} .", RdfFormat.N_TRIPLES, lenient=True
            )
            label = getattr(quad.object, "value", "")
            if isinstance(quad.object, NamedNode):
                label = next(
                    (hit(view, each).label for each in view.entities([label])), _local(other)
                )
            found.append(
                (name if subject == node else f"{name} of", other[1:-1] * (other[0] == "<"), label)
            )
    return found


def _local(term: str) -> str:
    return re.split("[/#:]", term.strip("<>/"))[-1]
