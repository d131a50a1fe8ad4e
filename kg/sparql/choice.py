"""Chooses the engine, by estimating how many rows Oxigraph would go through."""

from kg.sparql.columns.layout import Statistics
from kg.sparql.planner import CAPS, Counter, fixed_variables
from kg.sparql.tree import (
    Bind,
    Call,
    Exists,
    Filter,
    Graph,
    Group,
    Nested,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    Values,
    in_scope,
    walk,
)

MIN_ROWS = 1500  # Oxigraph goes through fewer in the time that DuckDB takes to plan.
SCAN_SPEEDUP = 200  # DuckDB scans that many rows while Oxigraph looks up one.
FEW = 30  # A pattern with so few matches for each row is taken without counting the others.


class Estimate:
    """`rows` is what Oxigraph would touch, and `scanned` what DuckDB would."""

    def __init__(self, query: Query, statistics: Statistics, count: Counter) -> None:
        self.rows = self.scanned = 0.0
        self._statistics, self._count = statistics, count
        found = self._select(query.select)
        if _streams(query):
            # Oxigraph stops at the limit, and is the faster at writing rows out.
            wanted = 1 if query.form == "ASK" else query.select.limit
            self.rows = 0 if wanted is not None or self.rows <= found else self.rows

    @property
    def is_large(self) -> bool:
        return self.rows >= max(MIN_ROWS, self.scanned / SCAN_SPEEDUP)

    def _select(self, select: Select) -> float:
        found = self._group(select.where, 1, set(), False)
        if select.columns and not select.keys and select.aggregates:
            return 1
        return found if select.limit is None else min(found, select.limit)

    def _group(self, group: Group, rows: float, outer: set[str], is_named: bool) -> float:
        bound = outer | {name for name, _ in fixed_variables(group)}
        for element in group:
            match element:
                case Triples(triples):
                    rows = self._triples(list(triples), rows, bound, is_named)
                    continue
                case Nested("MINUS", inner):
                    self._group(inner, 1, set(), is_named)
                    continue
                case Nested(_, inner):
                    rows = max(rows, self._group(inner, rows, bound, is_named))
                case Union(groups):
                    rows = sum(self._group(each, rows, bound, is_named) for each in groups)
                case Graph(_, inner):
                    rows = self._group(inner, rows, bound, True)
                case Values(_, table):
                    rows *= len(table)
                case Select():
                    rows = max(rows, self._select(element))
            bound |= in_scope((element,))
        tests = tuple(each for each in group if isinstance(each, Filter | Bind))
        for test in (each for each in walk(tests, into_patterns=False) if isinstance(each, Exists)):
            self._group(test.group, rows, bound, is_named)
        return rows

    def _triples(self, left: list[Triple], rows: float, bound: set[str], is_named: bool) -> float:
        while left:
            sizes = {each: self._matches(each, bound, is_named) for each in left}
            for cap in CAPS[:2] if not is_named else ():
                if min(sizes.values()) > FEW:
                    for each in (each for each in left if _is_countable(each, bound)):
                        counted = self._count(each, cap)
                        sizes[each] = counted if counted < cap else max(cap, sizes[each])
                if min(sizes.values()) < cap:
                    break
            left.remove(best := min(left, key=sizes.__getitem__))
            rows *= sizes[best]
            self.rows += rows
            self.scanned += sum(
                self._statistics.of(each, is_named).triples for each in _links(best)
            )
            bound.update(each for each in (best.subject, best.value) if each[0] in "?_")
        return rows

    def _matches(self, pattern: Triple, bound: set[str], is_named: bool) -> float:
        """Estimates the matches for each row so far. For a given value it is an upper bound."""
        links = [self._statistics.of(each, is_named) for each in _links(pattern)]
        first, is_path = links[0], isinstance(pattern.predicate, Call)
        triples = max(each.triples for each in links)
        if pattern.subject[0] not in "?_" or pattern.subject in bound:
            is_test = pattern.value[0] not in "?_" or pattern.value in bound
            return min(triples, 1) if is_test else first.triples / first.subjects
        if pattern.value in bound or (pattern.value[0] not in "?_" and (is_path or is_named)):
            return links[-1].triples / links[-1].values
        return triples


def _links(pattern: Triple) -> list[str]:
    if isinstance(pattern.predicate, str):
        return [pattern.predicate]
    return [each for each in walk(pattern.predicate) if isinstance(each, str)]


def _is_countable(pattern: Triple, bound: set[str]) -> bool:
    is_open = pattern.subject[0] in "?_" and pattern.subject not in bound
    return is_open and pattern.value[0] not in "?_" and isinstance(pattern.predicate, str)


def _streams(query: Query) -> bool:
    """Whether nearly each row that Oxigraph finds is one of the result."""
    select = query.select
    if select.order or select.keys or select.modifier:
        return False
    plain = (isinstance(each, Triples | Values | Bind) for each in select.where)
    return all(plain) and not select.aggregates
