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
    """Counts a triple once that several of the default graphs have."""

    def distinct(triples: list[Triple], _: Fresh) -> Iterator[Element]:
        block = Triples(tuple(triples))
        triples.clear()
        yield subquery(sorted(mentioned(block)), block)

    return with_triples_replaced(query, lambda _: True, distinct)


def with_graphs_listed(query: Query, names: Callable[[], Sequence[str]]) -> Query:
    """Asks each graph by its name, where Oxigraph would run a pattern once over all of them."""

    def change(part: object) -> object:
        if not (isinstance(part, Graph) and is_variable(part.name) and _needs_one_graph(part)):
            return part
        groups = [(Graph(name, part.group), Values((part.name,), ((name,),))) for name in names()]
        return Union(tuple(groups) or ((part, Filter("false")),))

    return replace(query, select=mapped(query.select, change))


def _needs_one_graph(graph: Graph) -> bool:
    """Oxigraph treats the graph's variable as a fourth term of each triple, and no more."""
    return any(
        isinstance(part, Select)
        or part == graph.name
        or (isinstance(part, Nested) and part.keyword == "MINUS")
        for part in walk(graph.group)
    )
