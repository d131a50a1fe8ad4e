"""Compiles triple patterns and property paths."""

from kg.sparql.columns.layout import FACETS, Statistics
from kg.sparql.columns.names import Names
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import NODES, Value
from kg.sparql.syntax.tree import Call, Expression, UnsupportedError, is_constant

IRIS = frozenset({Kind.IRI})


class Patterns:
    """Compiles patterns for one graph: the term after GRAPH, or "" for the default graph."""

    def __init__(self, names: Names, statistics: Statistics, graph: str = "") -> None:
        self.names, self.statistics, self.graph = names, statistics, graph

    def matches(self, subject: str, path: Expression, value: str) -> Relation:
        if not isinstance(path, Call):
            return self._triple(subject, str(path), value)
        if path.name == "^":
            return self.matches(value, path.arguments[0], subject)
        if path.name != "/":
            return self._pairs(subject, path, value)
        rows = Relation(self.names)
        stops = [subject, *(self.names.fresh("_:step") for _ in path.arguments[1:]), value]
        for start, step, end in zip(stops, path.arguments, stops[1:], strict=False):
            rows.join(self.matches(start, step, end))
        return rows

    def _triple(self, subject: str, predicate: str, value: str) -> Relation:
        known, alias = self.statistics.of(predicate, bool(self.graph)), self.names.fresh("t")
        table = known.table or ("quads" if self.graph else "triples")
        rows = Relation(self.names, f"{table} {alias}")
        if not known.kinds:
            rows.conditions.append("false")
        facets = {name: f"{alias}.{name}" for name in FACETS} if known.has_facets else {}
        self._bind(rows, subject, Value(known.subject_kinds or IRIS, {"id": f"{alias}.s"}, False))
        self._bind(rows, value, Value(known.kinds or IRIS, {"id": f"{alias}.o", **facets}, False))
        if not known.table:
            self._bind(rows, predicate, Value(IRIS, {"id": f"{alias}.p"}, False))
        if self.graph:
            self._bind(rows, self.graph, Value(IRIS, {"id": f"{alias}.g"}, False))
        return rows

    def _bind(self, rows: Relation, term: str, value: Value) -> None:
        """Binds a new variable to a column. A constant or a bound variable becomes a condition."""
        if is_constant(term):
            rows.conditions.append(f"{value.id} = {self.names.id_of(term)}")
        elif term in rows.values:
            rows.conditions.append(f"{value.id} = {rows[term].id}")
        else:
            rows.values[term] = value

    def _pairs(self, subject: str, path: Call, value: str) -> Relation:
        """Compiles `a|b` and `a+`, of which Oxigraph gives each pair of ends once."""
        is_nested = any(isinstance(each, Call) for each in path.arguments)
        if self.graph or path.name not in ("|", "+") or is_nested:
            raise UnsupportedError("this property path")
        links = [self._triple("?s", str(each), "?o") for each in path.arguments]
        edges = " UNION ".join(
            f"SELECT {r['?s'].id} AS s, {r['?o'].id} AS o {r.source}" for r in links
        )
        if path.name == "+":
            start = f"WHERE s = {self.names.id_of(subject)}" if is_constant(subject) else ""
            edges = f"""WITH RECURSIVE edges AS ({edges}), reach AS (SELECT * FROM edges {start}
                UNION SELECT reach.s, edges.o FROM reach JOIN edges ON reach.o = edges.s)
                FROM reach"""
        alias = self.names.fresh("t")
        rows = Relation(self.names, f"({edges}) {alias}")
        for term, end in ((subject, "s"), (value, "o")):
            kinds = frozenset[Kind]().union(*(each[f"?{end}"].kinds for each in links))
            self._bind(rows, term, Value(kinds or NODES, {"id": f"{alias}.{end}"}, False))
        return rows
