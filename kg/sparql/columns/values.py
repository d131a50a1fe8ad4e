"""A variable's or an expression's value in SQL. NULL stands for both "unbound" and an error."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.sparql.columns.terms import Kind

ONE = 10**18  # A decimal's `number` counts in these fractions of 1, as Oxigraph's does.
NUMERIC = frozenset({Kind.INTEGER, Kind.DECIMAL, Kind.DOUBLE})
STRINGS = frozenset({Kind.STRING, Kind.TAGGED})
NODES = frozenset({Kind.BLANK, Kind.IRI})
BY_NUMBER = NUMERIC | {Kind.YEAR, Kind.BOOLEAN}
TYPES = {"id": "INT", "kind": "UTINYINT", "text": "VARCHAR", "number": "BIGINT", "tag": "VARCHAR"}
NULLS = {name: f"NULL::{type}" for name, type in TYPES.items()}
# Names with "#" are for hidden columns, since no variable can have them.
RANK = "#rank"  # A row's place in an ordered subquery, which people expect to see kept.
# Stops a statement at a value that DuckDB would get wrong. The second try takes a detour there.
GIVE_UP = "error('a value that only Oxigraph computes')"


@dataclass(frozen=True)
class Value:
    """A term that differs from row to row, as SQL for its facets.

    `kinds` has every kind of term that it can be, so most tests on kinds need no SQL. A term of
    the graph or the query has an "id" among its `columns`, and other facets can be looked up.
    A computed one has those facets that its kinds do not imply: see `own_facets`.
    """

    kinds: frozenset[Kind]
    columns: Mapping[str, str] = field(default_factory=dict)
    is_optional: bool = True
    is_whole: bool = False  # A decimal that is known to have no fraction.

    @property
    def id(self) -> str:
        return self.columns.get("id", "")

    @property
    def only(self) -> Kind | None:
        """The value's kind, if it can have just one."""
        return next(iter(self.kinds)) if len(self.kinds) == 1 else None

    @property
    def may_be_constant(self) -> bool:
        """Whether it may be a term of the query, whose facets cannot be looked up."""
        return "constant" in self.columns

    @property
    def witness(self) -> str:
        """SQL that is NULL exactly if there is no value."""
        if not self.kinds:
            return "NULL"
        return self.id or self.columns[own_facets(self.kinds)[0]]

    @property
    def is_bound(self) -> str:
        return f"({self.witness} IS NOT NULL)" if self.is_optional else "true"


UNBOUND = Value(frozenset())


def own_facets(kinds: frozenset[Kind]) -> tuple[str, ...]:
    """Gives the facets that identify a computed value of these kinds."""
    if not kinds:
        return ()
    if len(kinds) == 1 and kinds <= BY_NUMBER:
        return ("number",)
    kind = ("kind",) if len(kinds) > 1 else ()
    tag = ("tag",) if kinds & {Kind.TAGGED, Kind.OTHER} else ()
    number = ("number",) if kinds & BY_NUMBER else ()
    return ("text", *kind, *tag, *number)


def computed(kind: Kind, sql: str, *, is_optional: bool = True, is_whole: bool = False) -> Value:
    """Gives a value of one kind from SQL for its number or its text."""
    kinds = frozenset({kind})
    return Value(kinds, {own_facets(kinds)[0]: sql}, is_optional, is_whole)


def boolean(test: str) -> Value:
    """Gives an SQL condition as a boolean value, which keeps the condition for use in filters."""
    return Value(frozenset({Kind.BOOLEAN}), {"number": f"({test})::BIGINT", "test": f"({test})"})
