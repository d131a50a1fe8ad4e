"""The parsed form of a query, on which planning, federation and the column engine work.

A term is a string as SPARQL writes it, with IRIs in full: `?x`, `<iri>`, `_:b`, `"a"@en` or `12`.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from kg.sparql.messages import Dataset
from kg.vocabulary import PREFIXES

T = TypeVar("T")
RDF_TYPE = f"<{PREFIXES['rdf']}type>"
AGGREGATES = frozenset({"COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT"})


class UnsupportedError(Exception):
    """The query has something that this step leaves to Oxigraph. The message names it."""


class Part(Struct, frozen=True):
    """A node of the tree."""


class Call(Part, frozen=True):
    """An operator, a function or an aggregate; or an operator of a property path."""

    name: str  # Such as "&&", "STRLEN" or "<iri>".
    arguments: "tuple[Expression, ...]"
    is_distinct: bool = False
    separator: str = ""


class Exists(Part, frozen=True):
    group: "Group"


class Triple(Part, frozen=True):
    subject: str
    predicate: str | Call
    value: str


class Triples(Part, frozen=True):
    triples: tuple[Triple, ...]


class Nested(Part, frozen=True):
    keyword: str  # OPTIONAL, MINUS or LATERAL.
    group: "Group"


class Union(Part, frozen=True):
    """Alternative groups. A union of one is just that group in braces."""

    groups: "tuple[Group, ...]"


class Graph(Part, frozen=True):
    name: str
    group: "Group"


class Service(Part, frozen=True):
    name: str
    group: "Group"
    is_silent: bool


class Filter(Part, frozen=True):
    test: "Expression"


class Bind(Part, frozen=True):
    """A BIND, a column of SELECT or a key of GROUP BY. A plain variable is bound to itself."""

    value: "Expression"
    variable: str


class Values(Part, frozen=True):
    variables: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]  # With "UNDEF" for no value.


class Order(Part, frozen=True):
    key: "Expression"
    is_descending: bool


class Select(Part, frozen=True):
    where: "Group"
    columns: tuple[Bind, ...] = ()  # Empty for "*".
    modifier: str = ""  # DISTINCT or REDUCED.
    keys: tuple[Bind, ...] = ()
    having: "tuple[Expression, ...]" = ()
    order: tuple[Order, ...] = ()
    limit: int | None = None
    offset: int = 0
    values: Values | None = None

    @property
    def aggregates(self) -> list[Call]:
        parts = walk((self.columns, self.having, self.order), into_patterns=False)
        return [part for part in parts if isinstance(part, Call) and part.name in AGGREGATES]


class Query(Part, frozen=True):
    form: str
    select: Select
    template: tuple[Triple, ...] = ()
    described: tuple[str, ...] = ()
    dataset: Dataset | None = None  # What its FROM clauses name.
    base: str = ""  # If the query declares one.


Expression = str | Call | Exists
Element = Triples | Nested | Union | Graph | Service | Filter | Bind | Values | Select
Group = tuple[Element, ...]


def is_variable(term: object) -> bool:
    return isinstance(term, str) and term[:1] == "?"


def is_constant(term: str) -> bool:
    """Whether a term is an IRI or a literal. In a pattern, a blank node acts as a variable."""
    return term[0] not in "?_"


def walk(tree: object, *, into_patterns: bool = True) -> Iterator[object]:
    """Yields the parts and terms in a tree, except the rows of VALUES."""
    stack = [tree]
    while stack:
        if isinstance(node := stack.pop(), tuple):
            stack += node[::-1]
            continue
        yield node
        if isinstance(node, Values):
            stack.append(node.variables)
        elif isinstance(node, Call):
            stack.append(node.arguments)
        elif isinstance(node, Part) and (into_patterns or not isinstance(node, Exists)):
            stack.append(astuple(node))


def mapped(tree: T, change: Callable[[Any], Any], skipped: tuple[type, ...] = ()) -> T:
    """Changes each part, the innermost first. What goes to a service is left as it was written."""
    if isinstance(tree, tuple):
        return tuple(mapped(item, change, skipped) for item in tree)  # type: ignore[return-value]
    if isinstance(tree, (Service, *skipped)):
        return tree
    if isinstance(tree, Part) and not isinstance(tree, Values):
        tree = type(tree)(*(mapped(field, change, skipped) for field in astuple(tree)))
    return change(tree)  # type: ignore[no-any-return]


def mentioned(tree: object) -> set[str]:
    """Gives the variables that occur anywhere in a tree."""
    return {node for node in walk(tree) if isinstance(node, str) and node[:1] == "?"}


def has(tree: object, kind: type[Part]) -> bool:
    return any(isinstance(node, kind) for node in walk(tree))


def has_operator(path: Expression, operators: str) -> bool:
    """Whether a property path uses any of the operators, which are one character each."""
    return any(isinstance(node, Call) and node.name in operators for node in walk(path))


def path_steps(triple: Triple, fresh: Callable[[], str]) -> list[Triple]:
    """Gives the triples that `^a` or `a/b` stands for, one level deep; for any other path, none."""
    start, path, end = triple.subject, triple.predicate, triple.value
    if not isinstance(path, Call) or path.name not in "/^":
        return []
    stops = (
        [end, start] if path.name == "^" else [start, *(fresh() for _ in path.arguments[1:]), end]
    )
    steps = cast(tuple[str | Call, ...], path.arguments)
    return list(map(Triple, stops, steps, stops[1:]))


def in_scope(group: Group) -> set[str]:
    """Gives the variables that a solution may bind."""
    variables: set[str] = set()
    for element in group:
        match element:
            case Triples() | Values():
                variables |= mentioned(element)
            case Nested("OPTIONAL" | "LATERAL", inner) | Service(_, inner):
                variables |= in_scope(inner)
            case Graph(name, inner):
                variables |= in_scope(inner) | mentioned(name)
            case Union(groups):
                variables.update(*map(in_scope, groups))
            case Bind(_, variable):
                variables.add(variable)
            case Select(where, columns):
                whole = (*where, element.values) if element.values else where
                variables |= {column.variable for column in columns} or in_scope(whole)
    return variables


def certain(group: Group) -> set[str]:
    """Gives the variables that the group's own triples bind in every solution."""
    return mentioned(tuple(element for element in group if isinstance(element, Triples)))


def conjuncts(test: Expression) -> list[Expression]:
    """Gives the parts of a test that `&&` joins."""
    if isinstance(test, Call) and test.name == "&&":
        return [conjunct for part in test.arguments for conjunct in conjuncts(part)]
    return [test]
