"""Chooses the engine, by estimating how many rows Oxigraph would go through."""

from math import prod
from typing import NamedTuple

from kg.sparql.columns.layout import Statistics
from kg.sparql.rewrites.planner import CAPS, Counter, fixed_variables
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Exists,
    Expression,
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
    has_operator,
    in_scope,
    is_constant,
    walk,
)

MIN_ROWS = 1500  # Oxigraph goes through fewer in the time that DuckDB takes to plan.
SCAN_SPEEDUP = 200  # DuckDB scans that many rows while Oxigraph looks up one.
WALKED_STEPS = 10
FEW = 30  # A pattern with so few matches for each row is taken without counting the others.


class Estimate(NamedTuple):
    rows: float  # What Oxigraph would go through.
    scanned: float  # What DuckDB would.

    @property
    def is_large(self) -> bool:
        return self.rows >= max(MIN_ROWS, self.scanned / SCAN_SPEEDUP)


def estimate(query: Query, statistics: Statistics, count: Counter, is_named: bool) -> Estimate:
    """Estimates how many rows each engine would go through for a query.

    With `is_named`, the query's default graph is made of named ones.
    """
    work = _Work(statistics, count)
    solutions = work.select(query.select, is_named)
    is_limited = query.form == "ASK" or query.select.limit is not None
    if _streams(query) and (is_limited or (work.rows <= solutions and not work.has_walk)):
        # Oxigraph stops at the limit, and is the faster at writing rows out.
        return Estimate(0, work.scanned)
    return Estimate(work.rows, work.scanned)


class _Work:
    """Adds up both engines' work. Each step gives the number of solutions that it leaves."""

    def __init__(self, statistics: Statistics, count: Counter) -> None:
        self.rows = self.scanned = 0.0
        self.has_walk = False  # Whether a repeated path starts from every node.
        self._statistics, self._count = statistics, count

    def select(self, select: Select, is_named: bool) -> float:
        solutions = self._group(select.where, 1, set(), is_named)
        if select.columns and not select.keys and select.aggregates:
            return 1
        return solutions if select.limit is None else min(solutions, select.limit)

    def _group(self, group: Group, rows: float, outer: set[str], is_named: bool) -> float:
        """Adds a group's work for so many incoming rows, and gives the rows that it leaves."""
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
                    rows = sum(self._group(branch, rows, bound, is_named) for branch in groups)
                case Graph(_, inner):
                    rows = self._group(inner, rows, bound, is_named=True)
                case Values(_, table):
                    rows *= len(table)
                case Select():
                    rows = max(rows, self.select(element, is_named))
            bound |= in_scope((element,))
        tests = tuple(part for part in group if isinstance(part, Filter | Bind))
        for test in (part for part in walk(tests, into_patterns=False) if isinstance(part, Exists)):
            self._group(test.group, rows, bound, is_named)
        return rows

    def _triples(self, left: list[Triple], rows: float, bound: set[str], is_named: bool) -> float:
        """Joins the patterns, the smallest first, and adds their variables to `bound`."""
        while left:
            sizes = {pattern: self._matches(pattern, rows, bound, is_named) for pattern in left}
            if not is_named:  # Only the default graph is counted.
                self._refine(sizes, bound)
            best = min(left, key=sizes.__getitem__)
            left.remove(best)
            rows *= sizes[best]
            self.rows += rows
            links = (self._statistics.of(predicate, is_named) for predicate in _predicates(best))
            self.scanned += sum(link.triples for link in links)
            bound.update(term for term in (best.subject, best.value) if not is_constant(term))
        return rows

    def _refine(self, sizes: dict[Triple, float], bound: set[str]) -> None:
        """Replaces upper bounds by counts, with a rising cap, until some pattern is small."""
        for cap in CAPS[:2]:
            if min(sizes.values()) > FEW:
                for pattern in (
                    candidate for candidate in sizes if _is_countable(candidate, bound)
                ):
                    counted = self._count(pattern, cap)
                    sizes[pattern] = counted if counted < cap else max(cap, sizes[pattern])
            if min(sizes.values()) < cap:
                break

    def _matches(self, pattern: Triple, rows: float, bound: set[str], is_named: bool) -> float:
        """Estimates the matches for each row so far. For a given value it is an upper bound."""
        path, ends = pattern.predicate, (pattern.subject, pattern.value)
        triples = max(
            self._statistics.of(predicate, is_named).triples for predicate in _predicates(pattern)
        )
        from_subject, from_value = (_is_known(end, bound) for end in ends)
        is_counted = is_constant(pattern.value) and isinstance(path, str) and not is_named
        if not (from_subject or from_value) and has_operator(path, "*+?"):
            self.has_walk = True
            if has_operator(path, "*?"):  # A path of no steps is found by reading all triples.
                return self._statistics.of("?any", is_named).triples
        if not from_subject and (is_counted or not from_value):
            return triples
        reach = self._reach(path, rows, not from_subject, is_named)
        return (
            min(reach, 1) if from_subject and from_value and not has_operator(path, "*+") else reach
        )

    def _reach(self, path: Expression, rows: float, is_reversed: bool, is_named: bool) -> float:
        """Estimates the nodes to which a path leads from each of so many rows."""
        if not isinstance(path, Call) or path.name == "!":
            link = self._statistics.of(path if isinstance(path, str) else "", is_named)
            if not is_reversed:
                return link.triples / link.subjects
            # People ask about prolific authors, not about average ones.
            others = self._statistics.default.values() if isinstance(path, Call) else ()
            most = max(prop.most for prop in (link, *others))
            return max(link.triples / link.values, most / max(rows, 1))
        is_reversed ^= path.name == "^"
        steps = [self._reach(argument, rows, is_reversed, is_named) for argument in path.arguments]
        if path.name in "*+":  # Where paths branch, a few steps reach nearly all.
            links = (self._statistics.of(p, is_named) for p in walk(path) if isinstance(p, str))
            return min(steps[0] ** WALKED_STEPS, max(prop.triples for prop in links))
        return prod(steps) if path.name == "/" else sum(steps)


def _predicates(pattern: Triple) -> list[str]:
    """Gives the pattern's predicate, or all those in its path."""
    if isinstance(pattern.predicate, str):
        return [pattern.predicate]
    return [part for part in walk(pattern.predicate) if isinstance(part, str)]


def _is_known(term: str, bound: set[str]) -> bool:
    return term in bound or is_constant(term)


def _is_countable(pattern: Triple, bound: set[str]) -> bool:
    """Whether the pattern looks for the subjects that have a given value."""
    is_open = not _is_known(pattern.subject, bound)
    return is_open and is_constant(pattern.value) and isinstance(pattern.predicate, str)


def _streams(query: Query) -> bool:
    """Whether nearly each row that Oxigraph finds is one of the result."""
    select = query.select
    if select.order or select.keys or select.modifier:
        return False
    plain = (isinstance(element, Triples | Values | Bind) for element in select.where)
    return all(plain) and not select.aggregates
