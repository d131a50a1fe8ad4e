"""Compiles triple patterns, and joins those of a block."""

from collections.abc import Iterable
from dataclasses import dataclass

from kg.sparql.columns.layout import FACETS, Statistics
from kg.sparql.columns.names import Names, term_of
from kg.sparql.columns.paths import Kinds, Paths
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import NULLS, Value
from kg.sparql.messages import Dataset
from kg.sparql.syntax.tree import (
    Call,
    Expression,
    Triple,
    UnsupportedError,
    has_operator,
    is_constant,
    path_steps,
)

IRIS = frozenset({Kind.IRI})


@dataclass(frozen=True)
class Patterns:
    """Compiles triple patterns against one graph or dataset."""

    names: Names
    statistics: Statistics
    dataset: Dataset | None = None
    graph: str = ""  # The term after GRAPH.

    def join(self, rows: Relation, triples: Iterable[Triple]) -> None:
        """Joins triple patterns, with any property paths among them, to the rows."""
        left = [step for t in triples for step in self._steps(t)]
        has_walks, nodes = any(_is_walk(pattern.predicate) for pattern in left), set[str]()
        while left:
            # DuckDB orders the joins itself, but a walk starts from the rows that come before it.
            step = (
                min(left, key=lambda pattern: self._cost(pattern, rows)) if has_walks else left[0]
            )
            left.remove(step)
            if isinstance(step.predicate, str):
                rows.join(self._triple(step.subject, step.predicate, step.value))
            else:
                rows.join(self._path(rows, step, nodes))
            nodes |= {step.subject, step.value}

    def _steps(self, triple: Triple) -> list[Triple]:
        """Takes `^a` and `a/b` apart, which are plain joins."""
        steps = path_steps(triple, lambda: self.names.fresh("_:step"))
        return [part for step in steps for part in self._steps(step)] or [triple]

    def _cost(self, step: Triple, rows: Relation) -> tuple[bool, bool, float]:
        """Gives a sort key for the pattern to join next.

        Patterns that connect to the rows so far come first, then those that are no paths, then
        those with few matches.
        """
        ends = step.subject, step.value
        is_path = isinstance(step.predicate, Call)
        is_apart = not any(rows[end].kinds or (is_path and is_constant(end)) for end in ends)
        known = self.statistics.of("" if is_path else str(step.predicate), self._is_named)
        choices = (
            known.subjects if is_constant(ends[0]) else known.values if is_constant(ends[1]) else 1
        )
        return is_apart, is_path, known.triples / choices

    @property
    def _is_named(self) -> bool:
        return bool(self.graph or self.dataset)

    def _triple(self, subject: str, predicate: str, value: str) -> Relation:
        """Gives the matches of one plain triple pattern, from its property's own table if any."""
        known, alias = self.statistics.of(predicate, self._is_named), self.names.fresh("t")
        table = known.table or ("quads" if self._is_named else "triples")
        rows = Relation(self.names, f"{table} {alias}")
        if self.dataset:
            graphs = self.dataset.named if self.graph else self.dataset.default
            ids = ", ".join(str(self.names.id_of(f"<{graph}>")) for graph in graphs)
            rows.conditions.append(f"{alias}.g IN ({ids or 'NULL'})")
        facets = {name: f"{alias}.{name}" for name in FACETS} if known.has_facets else {}
        if not known.kinds:  # The graph lacks the property, so no value need be looked up.
            rows.conditions.append("false")
            facets = {"text": NULLS["text"]}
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

    def _path(self, before: Relation, step: Triple, nodes: set[str]) -> Relation:
        """Compiles a path. `nodes` has the terms that are known to be subjects or objects."""
        if self.graph and not is_constant(self.graph):
            raise UnsupportedError("this property path under GRAPH with a variable")
        paths = Paths(self.names, lambda predicate: self._triple("?s", predicate, "?o"))
        path, ends = step.predicate, [step.subject, step.value]
        starts = [self._start(before, end) if _is_walk(path) else None for end in ends]
        if is_reversed := bool(starts[1]) and (not starts[0] or is_constant(ends[1])):
            ends.reverse()
        if start := starts[is_reversed]:
            ids, kinds = start
            name, seeds = self.names.fresh("start"), f"SELECT id AS s, id AS o FROM ({ids})"
            if ends[0] not in nodes and has_operator(path, "?*"):
                seeds += f" WHERE {paths.is_node('id')}"
            pairs = (
                f"WITH {name} AS ({seeds}) FROM ({paths.pairs(path, f'FROM {name}', is_reversed)})"
            )
        else:
            pairs = paths.pairs(path)
            kinds = paths.kinds(path, paths.node_kinds, is_reversed=True)
        alias, head = self.names.fresh("t"), "DISTINCT" if all(map(is_constant, ends)) else ""
        rows = Relation(self.names, f"(SELECT {head} * FROM ({pairs})) {alias}")
        self._bind(rows, ends[0], Value(kinds, {"id": f"{alias}.s"}, False))
        self._bind(
            rows, ends[1], Value(paths.kinds(path, kinds, is_reversed), {"id": f"{alias}.o"}, False)
        )
        return rows

    def _start(self, rows: Relation, term: str) -> tuple[str, Kinds] | None:
        """Gives SQL for the ids that a path's end can have, if they are known, and its kinds."""
        if is_constant(term):
            return f"SELECT {self.names.id_of(term)} AS id", Kinds({term_of(term).kind})
        if (value := rows[term]).id and not value.is_optional:
            rows.keep_groups()
            return f"SELECT DISTINCT {value.id} AS id {rows.source}", value.kinds
        return None


def _is_walk(path: Expression) -> bool:
    """Whether a path repeats or chains steps, and so is costly to compute between all nodes."""
    return has_operator(path, "?*+/")
