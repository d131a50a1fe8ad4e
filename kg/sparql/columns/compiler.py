"""Compiles the graph patterns of a WHERE, as the algebra of SPARQL defines them.

https://www.w3.org/TR/sparql11-query/#sparqlDefinition
"""

from collections.abc import Iterable, Sequence

from kg.sparql.columns.expressions import Expressions
from kg.sparql.columns.modifiers import RANK, Selection, selection
from kg.sparql.columns.patterns import Patterns
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.values import UNBOUND, Value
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
    certain,
    conjuncts,
    has,
    in_scope,
    mentioned,
    walk,
)

MAX_VALUES = 200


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

    def _group(self, group: Group) -> Relation:
        rows = Relation(self._names)
        for element in group:
            rows = self._add(rows, element)
        self._filter(rows, _tests(group))
        return rows

    def _add(self, rows: Relation, element: Element) -> Relation:
        """Gives the rows after one more element of their group. Filters wait for its end."""
        match element:
            case Triples(triples):
                for each in triples:
                    rows.join(self._patterns.matches(each.subject, each.predicate, each.value))
            case Union(groups):
                rows.join(self._union([self._group(each) for each in groups]))
            case Nested("OPTIONAL", inner):
                other, on = self._matching(rows, inner)
                values = rows.merged(other, is_optional=True)
                rows.attach(f"LEFT JOIN {other.tables} ON {on}")
                rows.values = values
            case Nested("MINUS", inner):
                self._subtract(rows, self._group(inner))
            case Graph(name, inner) if name not in mentioned(inner) and _fits_graph(inner):
                patterns = Patterns(self._names, self._patterns.statistics, name)
                rows.join(Compiler(patterns)._group(inner))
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

    def _matching_for_exists(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        if not _is_join(_without_filters(group)):
            raise UnsupportedError("more than plain patterns and filters under EXISTS")
        return self._matching(rows, group)

    def _matching(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        """Gives a group as a subquery, and the condition on which it joins the rows."""
        other = self._group(_without_filters(group))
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
        other.values.pop(RANK, None)
        if shared := rows.shared(other):
            rows.prepare_join(other)
            other = other.as_subquery(shared)
            rows.attach(f"ANTI JOIN {other.tables} ON {' AND '.join(rows.join_conditions(other))}")

    def _union(self, parts: Sequence[Relation]) -> Relation:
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
            values[variable] = Value(kinds, qualified, any(each.is_optional for each in options))
        selects = (
            f"SELECT {', '.join(cells)} {part.source if part.tables or part.conditions else ''}"
            for part, cells in zip(parts, select_lists, strict=True)
        )
        return Relation(self._names, f"({' UNION ALL '.join(selects)}) {alias}", values)

    def _values(self, values: Values) -> Relation:
        if not 0 < len(values.rows) * len(values.variables) <= MAX_VALUES:
            raise UnsupportedError("VALUES with no terms, or with very many")
        parts = [Relation(self._names) for _ in values.rows]
        for part, row in zip(parts, values.rows, strict=True):
            for variable, term in zip(values.variables, row, strict=True):
                part.values[variable] = UNBOUND if term == "UNDEF" else self._names.constant(term)
        return self._union(parts) if len(parts) > 1 else parts[0].as_subquery()


def _without_filters(group: Group) -> Group:
    return tuple(each for each in group if not isinstance(each, Filter))


def _tests(group: Group) -> list[Expression]:
    """Gives the conditions that the group's filters set, split at each `&&`."""
    return [test for each in group if isinstance(each, Filter) for test in conjuncts(each.test)]


def _is_join(group: Group) -> bool:
    """Whether the group means the same with outer variables put in, as EXISTS does."""
    return all(
        isinstance(each, Triples)
        or (isinstance(each, Union) and all(map(_is_join, each.groups)))
        or (isinstance(each, Graph) and _is_join(each.group))
        or (isinstance(each, Filter) and mentioned(each) <= certain(group))
        for each in group
    )


def _fits_graph(group: Group) -> bool:
    """Whether naming the graph in each triple is the same as evaluating the group in each graph."""
    parts = list(walk(group))
    groups = [group, *(each.group for each in parts if isinstance(each, Nested | Exists))]
    groups += (inner for each in parts if isinstance(each, Union) for inner in each.groups)
    is_plain = not any(isinstance(each, Select | Graph | Values) for each in parts)
    has_minus_or_lateral = any(
        isinstance(each, Nested) and each.keyword != "OPTIONAL" for each in parts
    )
    start_with_triples = all(each and isinstance(each[0], Triples | Union) for each in groups)
    return is_plain and start_with_triples and not has_minus_or_lateral
