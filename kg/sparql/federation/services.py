"""Answers each SERVICE itself, and puts the reply into the query as VALUES.

Oxigraph's own SERVICE has no allow-list or time-out, and sends no local bindings.
https://www.w3.org/TR/sparql11-federated-query/
"""

from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar, cast

from msgspec.structs import astuple, replace

from kg.errors import QueryError
from kg.sparql.engines.embedded import Engine
from kg.sparql.engines.remote import is_allowed
from kg.sparql.federation.bound_join import BoundJoin, Row, as_rows, bindable, has_blanks
from kg.sparql.messages import Request
from kg.sparql.syntax import checking
from kg.sparql.syntax.scanner import CHANGING
from kg.sparql.syntax.tree import (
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
    Triples,
    Union,
    Values,
    certain,
    has,
    in_scope,
    is_variable,
    mentioned,
    walk,
)
from kg.sparql.syntax.writer import written

T = TypeVar("T")
# If the patterns after a service have more solutions than this, the service is asked without them.
MAX_ROWS_AHEAD = 1000


@dataclass(frozen=True)
class Context:
    """The local pattern whose solutions are sent to a service, so that it returns only matches."""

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
        """Gives the SELECT with the services in its pattern and in its other clauses answered."""
        after_where = Context(is_usable=False, outside=frozenset(in_scope(select.where)))
        clauses = self._answered_in_exists(replace(select, where=()), after_where)
        return replace(clauses, where=self._group(_with_limit_sent(select), context))

    def _answered_in_exists(self, tree: T, context: Context) -> T:
        """Answers the services under each EXISTS of an expression or a clause."""
        if not has(tree, Service):
            return tree
        if isinstance(tree, Exists):
            return cast(T, Exists(self._group(tree.group, context)))
        fields = astuple(tree) if isinstance(tree, Part) else cast(tuple[object, ...], tree)
        parts = [self._answered_in_exists(field, context) for field in fields]
        return cast(T, type(tree)(*parts) if isinstance(tree, Part) else tuple(parts))

    def _group(self, group: Group, outer: Context) -> Group:
        """Gives the group with its services answered, each limited by nearby local patterns."""
        done: list[Element] = []
        for at, element in enumerate(group):
            if not has(element, Service):
                done.append(element)
                continue
            context = _context(tuple(done), group[at:], outer) if outer.is_usable else outer
            # The outer context must not limit an OPTIONAL or a MINUS: what they find changes their
            # group's rows even if it matches nothing outside.
            if not context.pattern and not isinstance(element, Nested):
                context = outer
            if isinstance(element, Service) and outer.is_usable:
                context = (
                    self._looking_ahead(element, tuple(done), group[at + 1 :], outer) or context
                )
            correlated = Context(is_usable=False, outside=outer.outside | in_scope(group))
            done += self._element(element, context, correlated)
        return tuple(done)

    def _looking_ahead(
        self, service: Service, before: Group, after: Group, outer: Context
    ) -> Context | None:
        """Gives a context with the patterns that follow a service, if they have few solutions."""
        joined = tuple(takewhile(lambda part: isinstance(part, Triples | Values | Filter), after))
        wanted = bindable(service.group)
        shared = sorted(wanted & in_scope(joined))
        if not shared or wanted & in_scope(before) or has(joined, Service):
            return None
        context = _context((*before, *joined), (service, *after[len(joined) :]), outer)
        if (
            context.pattern
            and len(self._local_rows(context, shared, MAX_ROWS_AHEAD + 1)) <= MAX_ROWS_AHEAD
        ):
            return context
        return None

    def _element(self, element: Element, context: Context, correlated: Context) -> Group:
        """Gives the element with its services answered. EXISTS and LATERAL get `correlated`."""
        match element:
            case Service():
                remote, local = _without_outside_filters(element, context.outside)
                return self._answer(remote, context), *local
            case Nested(keyword, inner):
                inner_context = correlated if keyword == "LATERAL" else context
                return (Nested(keyword, self._group(inner, inner_context)),)
            case Graph(name, inner):
                inner_context = Context(is_usable=False, outside=context.outside)
                return (Graph(name, self._group(inner, inner_context)),)
            case Union(groups):
                return (Union(tuple(self._group(group, context) for group in groups)),)
            case Select():
                return (self._select_clause(element, Context(is_usable=context.is_usable)),)
        return (self._answered_in_exists(element, correlated),)

    def _answer(self, service: Service, context: Context) -> Element:
        """Gives the service's solutions that can join the context, as an inline table."""
        names = in_scope(service.group)
        shared = sorted(bindable(service.group) & in_scope(context.pattern))
        if is_variable(service.name):
            rows = self._rows_of_each_endpoint(service, context, shared)
            return self._inlined(sorted({service.name, *names}), rows)
        endpoint = self._checked_endpoint(service.name[1:-1])
        local = self._local_rows(context, shared) if shared else [{}]
        return self._inlined(sorted(names), self._remote_rows(endpoint, service, local))

    def _rows_of_each_endpoint(
        self, service: Service, context: Context, shared: list[str]
    ) -> list[Row]:
        """Answers `SERVICE ?name` by asking each endpoint that the context binds the name to."""
        name, rows = service.name, []
        wanted = [name, *set(shared) - {name}]
        local = self._local_rows(context, wanted) if context.pattern else [{}]
        if any(not row.get(name, "").startswith("<") for row in local):
            raise QueryError(f"SERVICE {name} needs a pattern before it that binds {name} to IRIs")
        # All are checked before the first is asked.
        endpoints = {
            iri: self._checked_endpoint(iri[1:-1]) for iri in sorted({row[name] for row in local})
        }
        for iri, endpoint in endpoints.items():
            for_endpoint = (row for row in local if row[name] == iri)
            bindings = [{v: row[v] for v in shared if v in row} for row in for_endpoint]
            remote = self._remote_rows(endpoint, service, bindings)
            rows += [row | {name: iri} for row in remote if row.get(name, iri) == iri]
        return rows

    def _remote_rows(self, endpoint: str, service: Service, local: list[Row]) -> list[Row]:
        """Fetches the service's rows that match local ones. A SILENT failure is an empty row."""
        try:
            return BoundJoin(endpoint, self._request, self._deadline).rows(service.group, local)
        except QueryError:
            if service.is_silent:
                return [{}]
            raise

    def _checked_endpoint(self, endpoint: str) -> str:
        if not is_allowed(endpoint, self._request.allowed):
            advice = "add it to [federation] allow in kg.toml"
            raise QueryError(f"'{endpoint}' is not an allowed service; {advice}", 403)
        return endpoint

    def _local_rows(
        self, context: Context, names: list[str], limit: int | None = None
    ) -> list[Row]:
        """Runs the context's pattern on our graph, and gives the variables' distinct values."""
        select = Select(context.pattern, _columns(names), "DISTINCT", limit=limit)
        query = Query("SELECT", select, dataset=self._query.dataset, base=self._query.base)
        return as_rows(self._engine.query(written(query)), "the graph")

    def _inlined(self, names: list[str], rows: list[Row]) -> Element:
        """Gives an element whose solutions are these rows."""
        if not names:  # An empty group has one solution, which binds nothing.
            return Union(((),) * len(rows)) if rows else Union(((Filter("false"),),))
        table = tuple(tuple(row.get(name, "UNDEF") for name in names) for row in rows)
        columns, variables = _columns(names), tuple(names)
        if not self._request.target.endpoint and has_blanks(rows):
            # VALUES holds IRIs that stand for the blank nodes, and a function turns them back.
            variables = tuple(f"{name}_0_" for name in names)
            calls = (Call(f"<{checking.BLANK}>", (variable,)) for variable in variables)
            columns = tuple(map(Bind, calls, names))
        # As a subquery it is joined by hashing; bare, it is scanned once for each local row.
        subquery = Select((Values(variables, table),), columns)
        return Union(((subquery,),))


def _with_limit_sent(select: Select) -> Group:
    """Gives the SELECT's pattern, with its LIMIT passed on if the pattern is just one service.

    That is safe only if nothing groups, sorts or removes rows after the service has answered.
    """
    is_plain = not (
        select.modifier or select.keys or select.order or select.having or select.values
    )
    match select.where:
        case (Service() as service,) if (
            is_plain and select.limit is not None and not select.aggregates
        ):
            limited = Select(service.group, limit=select.limit + select.offset)
            return (
                (replace(service, group=(limited,)),) if in_scope(service.group) else select.where
            )
    return select.where


def _context(before: Group, later: Group, outer: Context) -> Context:
    """Gives the local patterns and filters that can limit the first of the `later` elements.

    These are the patterns `before` it, and the group's filters that depend on those alone.
    """
    patterns = tuple(element for element in before if not isinstance(element, Filter))
    if not patterns or _is_changing(patterns):
        return Context()
    # A filter judges the whole group, and in an OPTIONAL what is around it too. So it counts
    # only if nothing there can bind one of its variables.
    settled = certain(patterns)
    if not outer.pattern:
        settled |= in_scope(patterns) - in_scope(later)
    filters = (
        element
        for element in (*before, *later)
        if isinstance(element, Filter) and mentioned(element) <= settled
        if not (_is_changing(element) or has(element, Service))
    )
    return Context((*patterns, *filters))


def _without_outside_filters(service: Service, outside: frozenset[str]) -> tuple[Service, Group]:
    """Gives the service without the filters on variables from outside, and those filters.

    EXISTS passes such variables in row by row, so only we can evaluate them.
    """
    unknown = outside - in_scope(service.group)
    local = tuple(e for e in service.group if isinstance(e, Filter) and mentioned(e) & unknown)
    remote = tuple(element for element in service.group if element not in local)
    filters = (part for part in walk(remote) if isinstance(part, Filter))
    if has(local, Exists) or any(mentioned(part) & unknown for part in filters):
        cause = "a FILTER deep in a SERVICE uses a variable from outside its EXISTS"
        raise QueryError(f"{cause}; move the FILTER after the SERVICE")
    return replace(service, group=remote), local


def _is_changing(tree: object) -> bool:
    """Whether it calls a function such as RAND, which would give another value if run again."""
    return any(isinstance(part, Call) and part.name in CHANGING for part in walk(tree))


def _columns(names: list[str]) -> tuple[Bind, ...]:
    return tuple(Bind(name, name) for name in names)
