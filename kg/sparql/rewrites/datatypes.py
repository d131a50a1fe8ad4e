"""Which expressions may have a value of some datatype.

A rewrite asks only to spare itself work, so a wrong "yes" is harmless, and scopes can be ignored.
"""

from collections.abc import Callable

from kg.sparql.rewrites.editing import links
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Expression,
    Query,
    Triple,
    Values,
    has_operator,
    is_variable,
    walk,
)
from kg.vocabulary import PREFIXES, in_full

YEARS = set(map(in_full, ("dblp:yearOfPublication", "dblp:yearOfEvent")))
# These lead to nodes, texts and integers. Any other property may be from one's own RDF.
KNOWN = (
    *(f"<{PREFIXES[prefix]}" for prefix in ("dblp", "kg", "rdfs", "cito", "datacite", "litre")),
    *map(in_full, ("rdf:type", "foaf:name", "foaf:maker", "dc:creator", "dcterms:title")),
)
# The functions that hand on one of their arguments.
CHOICES = {"IF": slice(1, None), **dict.fromkeys(("COALESCE", "MIN", "MAX", "SAMPLE"), slice(None))}


class Possible:
    """`is_made` says of a constant, a property, or a call that is no choice, if it may give one."""

    def __init__(self, query: Query, is_made: Callable[[Expression, "Possible"], bool]) -> None:
        self._is_made, self._variables = is_made, set[str]()
        parts = list(walk(query.select))
        for part in parts:
            if isinstance(part, Triple):
                self._variables.update(filter(is_variable, self._open_ends(part)))
            elif isinstance(part, Values):
                cells = (pair for row in part.rows for pair in zip(part.variables, row))  # noqa: B905
                self._variables.update(name for name, cell in cells if is_made(cell, self))
        binds = [part for part in parts if isinstance(part, Bind)]
        while new := {bind.variable for bind in binds if self(bind.value)} - self._variables:
            self._variables |= new

    def __call__(self, value: Expression) -> bool:
        if isinstance(value, Call) and value.name in CHOICES:
            return any(map(self, value.arguments[CHOICES[value.name]]))
        return value in self._variables if is_variable(value) else self._is_made(value, self)

    def _open_ends(self, triple: Triple) -> tuple[str, ...]:
        is_known = (
            link.startswith(KNOWN) and not self._is_made(link, self) for link in links(triple)
        )
        if all(is_known) and not has_operator(triple.predicate, "!*?"):
            return ()
        is_path = isinstance(triple.predicate, Call)
        return (triple.subject, triple.value) if is_path else (triple.value,)
