"""Fetches the solutions of a remote pattern that match local bindings, which go along as VALUES."""

import secrets
from itertools import product

from msgspec.structs import replace
from pyoxigraph import BlankNode, NamedNode, QuerySolutions

from kg.errors import QueryError
from kg.sparql.engines.remote import call
from kg.sparql.messages import Request
from kg.sparql.syntax import checking
from kg.sparql.syntax.tree import Group, Query, Select, Values, certain, has, in_scope
from kg.sparql.syntax.writer import written
from kg.vocabulary import PREFIXES

BATCH, COUNTED_BATCH = 200, 25  # Bindings in one request; counting costs the other side more.
Row = dict[str, str]  # Terms by variable, both as SPARQL writes them.
Key = tuple[str, ...]  # One local row's terms for the variables of the join.


class BoundJoin:
    def __init__(self, endpoint: str, request: Request, deadline: float) -> None:
        self._endpoint, self._request, self._deadline = endpoint, request, deadline

    def rows(self, pattern: Group, local: list[Row]) -> list[Row]:
        """Gives the pattern's solutions: at least all those that join one of the local rows."""
        # A variable that some row leaves open would make the other side answer some rows twice.
        names = sorted(set.intersection(*map(set, local))) if local else []
        keys = {tuple(row[name] for name in names) for row in local}
        # A local blank node cannot match anything in the remote data.
        wanted = sorted(key for key in keys if not any(checking.BLANK in term for term in key))
        wanted = self._in_each_spelling(wanted)
        size = COUNTED_BATCH if has(pattern, Select) else BATCH
        batches = (wanted[at : at + size] for at in range(0, len(wanted), size))
        replies = [self._ask(pattern, names, batch) for batch in batches]
        # A blank node's label is valid only within one reply, so nodes in different replies cannot
        # be compared. In that case the whole pattern is fetched in a single request.
        if len([reply for reply in replies if has_blanks(reply)]) > 1:
            return self._ask(pattern, [], [])
        return [row for reply in replies for row in reply]

    def _in_each_spelling(self, keys: list[Key]) -> list[Key]:
        """Gives each key with "a" and with "a"^^xsd:string, if the endpoint tells them apart."""
        if all(len(_spellings(term)) == 1 for key in keys for term in key):
            return keys
        both = " ".join(_spellings('"a"'))  # Virtuoso does, as in RDF 1.0.
        if len(self._select(f"SELECT DISTINCT ?a {{ VALUES ?a {{ {both} }} }}")) < 2:
            return keys
        return [spelling for key in keys for spelling in product(*map(_spellings, key))]

    def _ask(self, pattern: Group, names: list[str], keys: list[Key]) -> list[Row]:
        """Fetches the pattern's solutions in one request, limited to these values of `names`."""
        if names:
            pattern = _with_values(pattern, Values(tuple(names), tuple(keys)))
        return self._select(written(Query("SELECT", Select(pattern))))

    def _select(self, text: str) -> list[Row]:
        reply = call(self._endpoint, "SELECT", {"query": [text]}, self._request, self._deadline)
        return as_rows(reply, self._endpoint)


def bindable(pattern: Group) -> set[str]:
    """Gives the variables whose local values may be sent along without changing the answer."""
    match pattern:
        case [Select(where, keys=keys, limit=None, offset=0) as select] if keys:
            plain = {key.variable for key in keys if key.value == key.variable}
            return plain & certain(where) & in_scope((select,))
    return certain(pattern)


def _with_values(pattern: Group, values: Values) -> Group:
    """Gives the pattern with the VALUES in it: first, where that cannot change its meaning."""
    match pattern:
        case [Select() as select]:
            return (replace(select, where=_with_values(select.where, values)),)
    if set(values.variables) <= certain(pattern[:1]):
        return (values, *pattern)
    return (*pattern, values)


def _spellings(term: str) -> list[str]:
    """Gives a plain string both without and with ^^xsd:string, and any other term as it is."""
    return [term, f"{term}^^<{PREFIXES['xsd']}string>"] if term.endswith('"') else [term]


def has_blanks(rows: list[Row]) -> bool:
    """Tells whether a row has one of the IRIs that `as_rows` puts in place of blank nodes."""
    return any(term.startswith(f"<{checking.BLANK}") for row in rows for term in row.values())


def as_rows(results: object, origin: str) -> list[Row]:
    """Gives a SELECT's solutions, with an IRI of its own in place of each blank node."""
    if not isinstance(results, QuerySolutions):
        raise QueryError(f"{origin} answered a SELECT with no table", 502)
    salt, labels = secrets.token_hex(6), dict[BlankNode, int]()

    def in_sparql(term: object) -> str:
        if isinstance(term, BlankNode):
            return str(NamedNode(f"{checking.BLANK}b{salt}n{labels.setdefault(term, len(labels))}"))
        return str(term)

    names = [str(variable) for variable in results.variables]
    rows = (zip(names, solution, strict=True) for solution in results)
    return [{name: in_sparql(term) for name, term in row if term is not None} for row in rows]
