"""Works around the faults of Oxigraph in GRAPH and FROM."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from kg.sparql.rewrites.editing import Fresh, subquery, with_triples_replaced
from kg.sparql.syntax.tree import (
    Element,
    Filter,
    Graph,
    Nested,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    Values,
    is_variable,
    mapped,
    mentioned,
    walk,
)


def with_graphs_merged(query: Query) -> Query:
    """Makes each block of triples DISTINCT, so that a triple in several FROM graphs counts once."""

    def distinct(triples: list[Triple], _: Fresh) -> Iterator[Element]:
        block = Triples(tuple(triples))
        triples.clear()
        yield subquery(sorted(mentioned(block)), block)

    return with_triples_replaced(query, lambda _: True, distinct)


def with_graphs_listed(query: Query, names: Callable[[], Sequence[str]]) -> Query:
    """Rewrites `GRAPH ?g` as a UNION over the named graphs, where Oxigraph would get it wrong."""

    def as_union(part: object) -> object:
        if not (isinstance(part, Graph) and is_variable(part.name) and _needs_one_graph(part)):
            return part
        groups = [(Graph(name, part.group), Values((part.name,), ((name,),))) for name in names()]
        return Union(tuple(groups) or ((part, Filter("false")),))

    return replace(query, select=mapped(query.select, as_union))


def _needs_one_graph(graph: Graph) -> bool:
    """Tells whether the pattern of a `GRAPH ?g` must be run on each graph separately.

    Oxigraph only adds the variable to each triple as a fourth term. That is wrong if the pattern
    has a subquery or a MINUS, or uses the variable itself.
    """
    return any(
        isinstance(part, Select)
        or part == graph.name
        or (isinstance(part, Nested) and part.keyword == "MINUS")
        for part in walk(graph.group)
    )
