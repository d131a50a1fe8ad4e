"""Answers each SERVICE itself, and puts the reply into the query as VALUES.

Oxigraph's own SERVICE has no allow-list or time-out, and sends no local bindings.
https://www.w3.org/TR/sparql11-federated-query/
"""

import secrets
from dataclasses import dataclass
from itertools import product
from typing import TypeVar, cast

from msgspec.structs import astuple, replace
from pyoxigraph import BlankNode, NamedNode, QuerySolutions

from kg.errors import QueryError
from kg.sparql import syntax
from kg.sparql.engines import Engine, call, is_allowed
from kg.sparql.messages import Request
from kg.sparql.scanner import CHANGING
from kg.sparql.tree import (
    Bind,
    Call,
    Element,
    Exists,
    Filter,
    Graph,
    Group,
    Nested,
    Part,
    Query,
    Select,
    Service,
    Union,
    Values,
    certain,
    has,
    in_scope,
    is_variable,
    mentioned,
    walk,
)
from kg.sparql.writer import written
from kg.vocabulary import PREFIXES

BATCH, COUNTED_BATCH = 200, 25  # Bindings in one request; counting costs the other side more.
Row = dict[str, str]  # Terms by variable, both as SPARQL writes them.
Key = tuple[str, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    """A local pattern that every solution of what follows must agree with."""

    pattern: Group = ()
    is_usable: bool = True  # Not under GRAPH, EXISTS or LATERAL, where it cannot run alone.
    outside: frozenset[str] = frozenset()  # The variables that EXISTS or LATERAL may pass in.


class Federation:
    def __init__(self, query: Query, engine: Engine, request: Request, deadline: float) -> None:
        self._query, self._engine, self._request, self._deadline = query, engine, request, deadline

    def answered(self) -> Query:
        """Gives the query with each service's answer in its place."""
        return replace(self._query, select=self._select_clause(self._query.select, Context()))

    def _select_clause(self, select: Select, context: Context) -> Select:
        around = Context(is_usable=False, outside=frozenset(in_scope(select.where)))
        clauses = self._in_tests(replace(select, where=()), around)
        return replace(clauses, where=self._group(select.where, context))

    def _in_tests(self, tree: T, context: Context) -> T:
        """Answers the services under each EXISTS of an expression or a clause."""
        if not has(tree, Service):
            return tree
        if isinstance(tree, Exists):
            return cast(T, Exists(self._group(tree.group, context)))
        fields = astuple(tree) if isinstance(tree, Part) else cast(tuple[object, ...], tree)
        parts = [self._in_tests(each, context) for each in fields]
        return cast(T, type(tree)(*parts) if isinstance(tree, Part) else tuple(parts))

    def _group(self, group: Group, outer: Context) -> Group:
        done: list[Element] = []
        for at, element in enumerate(group):
            if not has(element, Service):
                done.append(element)
                continue
            context = _context(tuple(done), group[at:], outer) if outer.is_usable else outer
            # What an OPTIONAL or a MINUS finds changes its group's rows, wanted outside or not.
            if not context.pattern and not isinstance(element, Nested):
                context = outer
            apart = Context(is_usable=False, outside=outer.outside | in_scope(group))
            done += self._element(element, context, apart)
        return tuple(done)

    def _element(self, element: Element, context: Context, apart: Context) -> Group:
        match element:
            case Service():
                remote, local = _without_outside_filters(element, context.outside)
                return self._answer(remote, context), *local
            case Nested(keyword, inner):
                known = apart if keyword == "LATERAL" else context
                return (Nested(keyword, self._group(inner, known)),)
            case Graph(name, inner):
                return (Graph(name, self._group(inner, Context((), False, context.outside))),)
            case Union(groups):
                return (Union(tuple(self._group(each, context) for each in groups)),)
            case Select():
                return (self._select_clause(element, Context(is_usable=context.is_usable)),)
        return (self._in_tests(element, apart),)

    def _answer(self, service: Service, context: Context) -> Element:
        name, pattern, is_silent = service.name, service.group, service.is_silent
        names = in_scope(pattern)
        shared = sorted(_bindable(pattern) & in_scope(context.pattern))
        if not is_variable(name):
            endpoint = self._allowed(name[1:-1])
            local = self._local(context, shared) if shared else [{}]
            return self._values(sorted(names), self._rows(endpoint, pattern, local, is_silent))
        rows = []
        local = self._local(context, [name, *set(shared) - {name}]) if context.pattern else [{}]
        if any(not row.get(name, "").startswith("<") for row in local):
            raise QueryError(f"SERVICE {name} needs a pattern before it that binds {name} to IRIs")
        for endpoint in [self._allowed(iri[1:-1]) for iri in sorted({row[name] for row in local})]:
            own = {name: f"<{endpoint}>"}
            for_endpoint = (row for row in local if row[name] == own[name])
            bindings = [{v: row[v] for v in shared if v in row} for row in for_endpoint]
            remote = self._rows(endpoint, pattern, bindings, is_silent)
            rows += [row | own for row in remote if row.get(name, own[name]) == own[name]]
        return self._values(sorted({name, *names}), rows)

    def _allowed(self, endpoint: str) -> str:
        if not is_allowed(endpoint, self._request.allowed):
            advice = "add it to [federation] allow in kg.toml"
            raise QueryError(f"'{endpoint}' is not an allowed service; {advice}", 403)
        return endpoint

    def _local(self, context: Context, names: list[str]) -> list[Row]:
        select = Select(context.pattern, _columns(names), "DISTINCT")
        query = Query("SELECT", select, dataset=self._query.dataset, base=self._query.base)
        return _as_rows(self._engine.query(written(query)), "the graph")

    def _rows(self, endpoint: str, pattern: Group, local: list[Row], is_silent: bool) -> list[Row]:
        # A variable that some row leaves open would make the other side answer some rows twice.
        names = sorted(set.intersection(*map(set, local))) if local else []
        # No blank node of ours is in their data.
        keys = {tuple(row[name] for name in names) for row in local}
        wanted = sorted(key for key in keys if not any(syntax.BLANK in term for term in key))
        try:
            wanted = self._in_each_spelling(endpoint, wanted)
            size = COUNTED_BATCH if has(pattern, Select) else BATCH
            replies = [
                self._ask(endpoint, pattern, names, wanted[at : at + size])
                for at in range(0, len(wanted), size)
            ]
            # Labels hold within one reply, so blank nodes in two could be the same unnoticed.
            if len([reply for reply in replies if _has_blanks(reply)]) > 1:
                return self._ask(endpoint, pattern, [], [])
        except QueryError:
            if is_silent:
                return [{}]
            raise
        return [row for reply in replies for row in reply]

    def _in_each_spelling(self, endpoint: str, keys: list[Key]) -> list[Key]:
        """Gives each key with "a" and with "a"^^xsd:string, if the endpoint tells them apart."""
        if all(len(_spellings(term)) == 1 for key in keys for term in key):
            return keys
        both = " ".join(_spellings('"a"'))  # Virtuoso does, as in RDF 1.0.
        if len(self._select(endpoint, f"SELECT DISTINCT ?a {{ VALUES ?a {{ {both} }} }}")) < 2:
            return keys
        return [each for key in keys for each in product(*map(_spellings, key))]

    def _ask(self, endpoint: str, pattern: Group, names: list[str], keys: list[Key]) -> list[Row]:
        pattern = _limited(pattern, Values(tuple(names), tuple(keys))) if names else pattern
        return self._select(endpoint, written(Query("SELECT", Select(pattern))))

    def _select(self, endpoint: str, text: str) -> list[Row]:
        reply = call(endpoint, "SELECT", {"query": [text]}, self._request, self._deadline)
        return _as_rows(reply, endpoint)

    def _values(self, names: list[str], rows: list[Row]) -> Element:
        if not names:
            return Union(((),) * len(rows) or ((Filter("false"),),))
        keys = tuple(tuple(row.get(name, "UNDEF") for name in names) for row in rows)
        columns, listed = _columns(names), tuple(names)
        if not self._request.target.endpoint and _has_blanks(rows):
            listed = tuple(f"{name}_0_" for name in names)
            calls = (Call(f"<{syntax.BLANK}>", (each,)) for each in listed)
            columns = tuple(map(Bind, calls, names))
        # As a subquery it is joined by hashing; bare, it is scanned once for each local row.
        return Union(((Select((Values(listed, keys),), columns),),))


def _bindable(pattern: Group) -> set[str]:
    """Gives the variables whose local values may be sent along without changing the answer."""
    match pattern:
        case [Select(where, keys=keys, limit=None, offset=0) as select] if keys:
            plain = {key.variable for key in keys if key.value == key.variable}
            return plain & certain(where) & in_scope((select,))
    return certain(pattern)


def _limited(pattern: Group, values: Values) -> Group:
    match pattern:
        case [Select() as select]:
            return (replace(select, where=_limited(select.where, values)),)
    return (
        (values, *pattern) if set(values.variables) <= certain(pattern[:1]) else (*pattern, values)
    )


def _context(before: Group, later: Group, outer: Context) -> Context:
    """Gives the context of the first of the `later` elements of a group."""
    patterns = tuple(each for each in before if not isinstance(each, Filter))
    if not patterns or _is_changing(patterns):
        return Context()
    # A filter judges the whole group, and in an OPTIONAL what is around it too. So it counts
    # only if nothing there can bind one of its variables.
    settled = certain(patterns)
    if not outer.pattern:
        settled |= in_scope(patterns) - in_scope(later)
    filters = (
        each
        for each in (*before, *later)
        if isinstance(each, Filter) and mentioned(each) <= settled
        if not (_is_changing(each) or has(each, Service))
    )
    return Context((*patterns, *filters))


def _without_outside_filters(service: Service, outside: frozenset[str]) -> tuple[Service, Group]:
    """Takes out the filters on variables that EXISTS passes in, which only we can evaluate."""
    unknown = outside - in_scope(service.group)
    local = tuple(e for e in service.group if isinstance(e, Filter) and mentioned(e) & unknown)
    remote = tuple(each for each in service.group if each not in local)
    filters = (each for each in walk(remote) if isinstance(each, Filter))
    if has(local, Exists) or any(mentioned(each) & unknown for each in filters):
        cause = "a FILTER deep in a SERVICE uses a variable from outside its EXISTS"
        raise QueryError(f"{cause}; move the FILTER after the SERVICE")
    return replace(service, group=remote), local


def _is_changing(tree: object) -> bool:
    return any(isinstance(each, Call) and each.name in CHANGING for each in walk(tree))


def _columns(names: list[str]) -> tuple[Bind, ...]:
    return tuple(Bind(name, name) for name in names)


def _spellings(term: str) -> list[str]:
    return [term, f"{term}^^<{PREFIXES['xsd']}string>"] if term.endswith('"') else [term]


def _has_blanks(rows: list[Row]) -> bool:
    return any(term.startswith(f"<{syntax.BLANK}") for row in rows for term in row.values())


def _as_rows(results: object, origin: str) -> list[Row]:
    if not isinstance(results, QuerySolutions):
        raise QueryError(f"{origin} answered a SELECT with no table", 502)
    salt, labels = secrets.token_hex(6), dict[BlankNode, int]()

    def in_sparql(term: object) -> str:
        if isinstance(term, BlankNode):
            return str(NamedNode(f"{syntax.BLANK}b{salt}n{labels.setdefault(term, len(labels))}"))
        return str(term)

    names = [str(variable) for variable in results.variables]
    rows = (zip(names, solution, strict=True) for solution in results)
    return [{name: in_sparql(term) for name, term in row if term is not None} for row in rows]
