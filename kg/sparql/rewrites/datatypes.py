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
# The starts of properties whose datatypes we know. Any other may come from the user's own RDF.
KNOWN = (
    *(f"<{PREFIXES[prefix]}" for prefix in ("dblp", "kg", "rdfs", "cito", "datacite", "litre")),
    *map(in_full, ("rdf:type", "foaf:name", "foaf:maker", "dc:creator", "dcterms:title")),
)
# The functions that return one of their arguments, and which arguments those can be.
CHOICES = {"IF": slice(1, None), **dict.fromkeys(("COALESCE", "MIN", "MAX", "SAMPLE"), slice(None))}


class Possible:
    """Tells, when called with an expression of the query, whether it may have a certain datatype.

    `is_origin` defines the datatype: it says whether a constant, a property or a function call can
    produce such a value. This class follows those values through variables and through `CHOICES`.
    """

    def __init__(self, query: Query, is_origin: Callable[[Expression, "Possible"], bool]) -> None:
        """Collects the variables to which a triple, VALUES or a chain of BINDs gives the type."""
        self._is_origin, self._variables = is_origin, set[str]()
        parts = list(walk(query.select))
        for part in parts:
            if isinstance(part, Triple):
                self._variables.update(filter(is_variable, self._terms_that_may_have_type(part)))
            elif isinstance(part, Values):
                cells = (pair for row in part.rows for pair in zip(part.variables, row))  # noqa: B905
                self._variables.update(name for name, cell in cells if is_origin(cell, self))
        binds = [part for part in parts if isinstance(part, Bind)]
        while new := {bind.variable for bind in binds if self(bind.value)} - self._variables:
            self._variables |= new

    def __call__(self, value: Expression) -> bool:
        """Tells whether the expression may have a value of the datatype."""
        if isinstance(value, Call) and value.name in CHOICES:
            return any(map(self, value.arguments[CHOICES[value.name]]))
        return value in self._variables if is_variable(value) else self._is_origin(value, self)

    def _terms_that_may_have_type(self, triple: Triple) -> tuple[str, ...]:
        """Gives the triple's value, and a path's subject too, if they may match the datatype.

        They cannot if every property is known to lead to other types, and the path can neither
        match any property (`!`) nor have length zero (`*`, `?`).
        """
        is_known = (
            link.startswith(KNOWN) and not self._is_origin(link, self) for link in links(triple)
        )
        if all(is_known) and not has_operator(triple.predicate, "!*?"):
            return ()
        is_path = isinstance(triple.predicate, Call)
        return (triple.subject, triple.value) if is_path else (triple.value,)
