"""What an engine is, and the plainest one: Oxigraph on an embedded store."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Protocol

from msgspec.structs import astuple
from pyoxigraph import NamedNode, QueryBoolean, QuerySolutions, Store, Triple

from kg.errors import QueryError
from kg.sparql.messages import Request, Target
from kg.sparql.syntax import checking
from kg.vocabulary import QUERY_PREFIXES

Results = QuerySolutions | QueryBoolean | Iterable[Triple]


class Engine(Protocol):
    """Answers a query that has no SERVICE."""

    def query(self, text: str) -> Results: ...


@lru_cache(maxsize=1)
def open_store(target: Target) -> Store:
    return Store.read_only(target.folder)


class Embedded:
    def __init__(self, request: Request, store: Store) -> None:
        self._store, self._request = store, request

    def query(self, text: str) -> Results:
        dataset, base = self._request.dataset, self._request.base
        if checking.SERVICE.search(text):  # Oxigraph would make the call itself, to any address.
            checking.check(text, base)
        default, named = map(graph_names, astuple(dataset)) if dataset else (None, None)
        try:
            return self._store.query(
                text,
                base_iri=base,
                prefixes=QUERY_PREFIXES,
                default_graph=default,  # type: ignore[arg-type]
                named_graphs=named,  # type: ignore[arg-type]
                custom_functions=checking.FUNCTIONS if checking.BLANK in text else None,  # type: ignore[arg-type]
            )
        except SyntaxError:
            raise checking.explained(text, base) from None


def graph_names(iris: Iterable[str]) -> list[NamedNode]:
    try:
        return [NamedNode(iri) for iri in iris]
    except ValueError as error:
        message = f"the dataset names a graph by something that is no IRI: {error}"
        raise QueryError(message) from None
