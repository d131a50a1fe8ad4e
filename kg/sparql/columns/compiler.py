"""Compiles the graph patterns of a WHERE, as the algebra of SPARQL defines them.

https://www.w3.org/TR/sparql11-query/#sparqlDefinition
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from kg.sparql.columns.correlation import is_join, without_filters
from kg.sparql.columns.expressions import Expressions
from kg.sparql.columns.layout import FACETS
from kg.sparql.columns.modifiers import Selection, selection
from kg.sparql.columns.patterns import Patterns
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import described
from kg.sparql.columns.values import RANK, TYPES, UNBOUND, Value
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Filter,
    Graph,
    Group,
    Nested,
    Select,
    Triples,
    Union,
    UnsupportedError,
    Values,
    conjuncts,
    has,
    in_scope,
    is_constant,
    mentioned,
    walk,
)


class Compiler:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns, self._names = patterns, patterns.names

    def select(self, select: Select, variables: Sequence[str]) -> Selection:
        """Gives the rows of these variables, and the clauses that order and slice them."""
        rows = self._group(select.where)
        if select.values:
            if select.keys or select.aggregates:
                raise UnsupportedError("VALUES after grouping")
            rows.join(self._values(select.values))
        return selection(rows, select, variables, self._exists)

    def _expressions(self, rows: Relation) -> Expressions:
        return Expressions(rows, self._exists)

    def _group(self, group: Group, start: Relation | None = None) -> Relation:
        rows = start or Relation(self._names)
        for element in group:
            rows = self._add(rows, element)
        self._filter(rows, _tests(group))
        return rows

    def _add(self, rows: Relation, element: Element) -> Relation:
        """Gives the rows after one more element of their group. Filters wait for its end."""
        match element:
            case Triples(triples):
                self._patterns.join(rows, triples)
            case Union(groups):
                rows.join(self._union([self._group(group) for group in groups]))
            case Nested("OPTIONAL", inner):
                other, on = self._matching_for_optional(rows, inner)
                values = rows.merged(other, is_optional=True)
                rows.attach(f"LEFT JOIN {other.tables} ON {on}")
                rows.values = values
            case Nested("MINUS", inner):
                self._subtract(rows, self._group(inner))
            case Graph(name, inner) if _fits_graph(name, inner):
                rows.join(Compiler(replace(self._patterns, graph=name))._group(inner))
            case Bind(value, variable):
                rows.values[variable] = self._expressions(rows).value(value)
                return rows.as_subquery()
            case Values():
                rows.join(self._values(element))
            case Select():
                selected = self.select(element, sorted(in_scope((element,))))
                rows.join(selected.as_subquery(is_ranked=bool(element.order)))
            case Filter():
                pass
            case _:
                raise UnsupportedError("LATERAL, or more than plain patterns under GRAPH")
        return rows

    def _filter(self, rows: Relation, tests: Iterable[Expression]) -> None:
        """Restricts the rows to those that pass the tests. EXISTS becomes a semi- or anti-join."""
        for test in tests:
            match test:
                case Exists(inner) | Call("!", (Exists(inner),)):
                    other, on = self._matching_for_exists(rows, inner)
                    kind = "SEMI" if isinstance(test, Exists) else "ANTI"
                    rows.attach(f"{kind} JOIN {other.tables} ON {on}")
                case _:
                    rows.conditions.append(self._expressions(rows).test(test))

    def _exists(self, rows: Relation, exists: Exists) -> str:
        other, on = self._matching_for_exists(rows, exists.group)
        return f"EXISTS (SELECT 1 FROM {other.tables} WHERE {on})"

    def _matching_for_optional(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        """Gives an OPTIONAL's group as a subquery, and the condition on which it joins the rows.

        An EXISTS among the group's filters may use variables from both sides, so such a group is
        first tried in the way that EXISTS is compiled.
        """
        if has(tuple(_tests(group)), Exists) and is_join(
            without_filters(group), rows.values.keys()
        ):
            with suppress(UnsupportedError):
                return self._matching_for_exists(rows, group)
        return self._matching(rows, group)

    def _matching_for_exists(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        """Gives the group of an EXISTS as a subquery, and the condition on which it joins the rows.

        If a plain join could change the answer, the subquery starts from the distinct values that
        the outer variables have in the rows.
        """
        outer = {name for name in mentioned(group) if rows[name].kinds}
        # The other filters can wait for the join's condition.
        early = tuple(
            element for element in group if not isinstance(element, Filter) or has(element, Exists)
        )
        if is_join(early, outer):
            return self._matching(rows, group)
        for name in sorted(outer):
            rows.settle(name)
        if any(rows[name].is_optional for name in outer) or not is_join(group, outer, outer):
            raise UnsupportedError("this use of outer variables under EXISTS")
        rows.keep_groups()
        return self._matching(rows, group, rows.as_subquery(sorted(outer), head="DISTINCT"))

    def _matching(
        self, rows: Relation, group: Group, start: Relation | None = None
    ) -> tuple[Relation, str]:
        """Gives a group as a subquery, and the condition on which it joins the rows."""
        other = self._group(without_filters(group), start)
        # A test that may depend on the outer row must wait for the join's condition.
        outside = {name for name in rows.values if other[name].is_optional}
        later = [test for test in _tests(group) if mentioned(test) & outside]
        self._filter(other, (test for test in _tests(group) if test not in later))
        if has(tuple(later), Exists):
            raise UnsupportedError("EXISTS on variables from two levels")
        for side in (rows, other):
            side.look_up(mentioned(tuple(later)))
        rows.prepare_join(other)
        other = other.as_subquery()
        other.values.pop(RANK, None)
        both = Relation(self._names, values=rows.merged(other))
        tests = [*rows.join_conditions(other), *map(self._expressions(both).test, later)]
        return other, " AND ".join(tests) or "true"

    def _subtract(self, rows: Relation, other: Relation) -> None:
        """Applies MINUS: drops the rows that agree with a row of `other` on shared variables."""
        other.values.pop(RANK, None)
        if shared := rows.shared(other):
            rows.prepare_join(other)
            other = other.as_subquery(shared)
            rows.attach(f"ANTI JOIN {other.tables} ON {' AND '.join(rows.join_conditions(other))}")

    def _union(self, parts: Sequence[Relation]) -> Relation:
        """Gives the UNION ALL of the parts, with the same columns for a variable in every part."""
        if len(parts) == 1:
            return parts[0]
        alias, values = self._names.fresh("t"), {}
        select_lists = [["1"] for _ in parts]
        variables = dict.fromkeys(name for part in parts for name in part.values if name != RANK)
        for variable in variables:
            options = [part[variable] for part in parts]
            kinds, facets = Relation.common(options)
            columns = {facet: self._names.fresh("c") for facet in facets}
            for part, value, cells in zip(parts, options, select_lists, strict=True):
                cells += (f"{part.column(value, facet)} AS {columns[facet]}" for facet in facets)
            qualified = {facet: f"{alias}.{column}" for facet, column in columns.items()}
            values[variable] = Value(
                kinds, qualified, any(option.is_optional for option in options)
            )
        selects = (
            f"SELECT {', '.join(cells)} {part.source if part.tables or part.conditions else ''}"
            for part, cells in zip(parts, select_lists, strict=True)
        )
        return Relation(self._names, f"({' UNION ALL '.join(selects)}) {alias}", values)

    def _values(self, values: Values) -> Relation:
        """Gives the rows of a VALUES clause as a temporary table, with all facets of its terms."""
        names, rows = self._names, Relation(self._names)
        spellings = list({term for row in values.rows for term in row} - {"UNDEF"})
        terms = dict(zip(spellings, described(spellings), strict=True))
        cells = {"UNDEF": [None] * len(TYPES)} | {
            spelling: [names.id_of(term), *(getattr(term, facet) for facet in FACETS)]
            for spelling, term in terms.items()
        }
        places = range(len(values.variables))
        columns = ["one INT", *(f"{f}{at} {type}" for at in places for f, type in TYPES.items())]
        table = [[1, *(cell for term in row for cell in cells[term])] for row in values.rows]
        rows.tables = names.table(", ".join(columns), table)
        for at, variable in enumerate(values.variables):
            in_column = {row[at] for row in values.rows}
            kinds = frozenset(terms[spelling].kind for spelling in in_column - {"UNDEF"})
            facets = {facet: f"{rows.tables}.{facet}{at}" for facet in TYPES}
            if any(terms[spelling].written in names.unknown for spelling in in_column - {"UNDEF"}):
                facets["constant"] = "0"
            rows.values[variable] = Value(kinds, facets, "UNDEF" in in_column) if kinds else UNBOUND
        return rows


def _tests(group: Group) -> list[Expression]:
    """Gives the conditions that the group's filters set, split at each `&&`."""
    return [
        test for element in group if isinstance(element, Filter) for test in conjuncts(element.test)
    ]


def _fits_graph(name: str, group: Group) -> bool:
    """Whether naming the graph in each triple is the same as evaluating the group in each graph."""
    if is_constant(name):
        return has(group, Triples) and not has(group, Graph)
    parts = list(walk(group))
    groups = [group, *(part.group for part in parts if isinstance(part, Nested | Exists))]
    groups += (inner for part in parts if isinstance(part, Union) for inner in part.groups)
    is_plain = not any(isinstance(part, Select | Graph | Values) for part in parts)
    has_minus_or_lateral = any(
        isinstance(part, Nested) and part.keyword != "OPTIONAL" for part in parts
    )
    start_with_triples = all(nested and isinstance(nested[0], Triples | Union) for nested in groups)
    return is_plain and start_with_triples and not (has_minus_or_lateral or name in parts)
