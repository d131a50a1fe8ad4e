"""Compiles groups and SELECTs, as the algebra of SPARQL defines them.

https://www.w3.org/TR/sparql11-query/#sparqlDefinition
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kg.sparql.columns import operators
from kg.sparql.columns.aggregates import aggregate, identity
from kg.sparql.columns.expressions import Expressions
from kg.sparql.columns.patterns import Patterns
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import UNBOUND, Value, computed
from kg.sparql.tree import (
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
RANK = "#rank"  # A row's place in an ordered subquery, which people expect to see kept.


class Compiler:
    def __init__(self, patterns: Patterns) -> None:
        self._patterns, self._names = patterns, patterns.names

    def select(self, select: Select, variables: Sequence[str]) -> tuple[Relation, str]:
        """Gives the rows of these variables, and the clauses that order and slice them."""
        rows = self._group(select.where)
        is_grouped = bool(select.keys or select.aggregates)
        if select.values and is_grouped:
            raise UnsupportedError("VALUES after grouping")
        if select.values:
            rows.join(self._values(select.values))
        rows, known = self._grouped(rows, select) if is_grouped else (rows, {})
        expressions = self._expressions(rows)
        expressions.known = known
        rows.conditions += [expressions.test(each) for each in select.having]
        for column in (each for each in select.columns if each.value != each.variable):
            rows.values[column.variable] = expressions.value(column.value)
        keys = {f"#{at}": expressions.value(each.key) for at, each in enumerate(select.order)}
        if select.modifier:
            rows, keys = self._distinct(rows, select, variables, keys)
        order = [
            f"{sql} {'DESC NULLS LAST' if each.is_descending else 'NULLS FIRST'}"
            for each, key in zip(select.order, keys.values(), strict=True)
            for sql in operators.sort_keys(rows, key)
        ]
        order = order or list(rows[RANK].columns.values())
        window = "" if select.limit is None else f"LIMIT {select.limit}"
        window += f" OFFSET {select.offset}" if select.offset else ""
        if window:  # Ties must fall the same way on every page.
            order += [rows[each].witness for each in variables if rows[each].kinds]
        rows.values = {name: rows[name] for name in variables}
        # Adding a type keeps DuckDB from taking a constant for a column's number.
        listed = ", ".join(
            f"({each})::INT" if each.strip("(-)").isdecimal() else each for each in order
        )
        return rows, f"{'ORDER BY ' if order else ''}{listed} {window}"

    def _distinct(
        self, rows: Relation, select: Select, variables: Sequence[str], keys: dict[str, Value]
    ) -> tuple[Relation, dict[str, Value]]:
        if select.modifier == "REDUCED" or not mentioned(select.order) <= set(variables):
            raise UnsupportedError("REDUCED, or DISTINCT with an order by other variables")
        if has(select.order, Exists) or Select((), order=select.order).aggregates:
            raise UnsupportedError("DISTINCT with an order by an aggregate")
        rows.values = {name: _compact(rows[name]) for name in variables}
        rows = rows.closed(head="DISTINCT")
        values = (self._expressions(rows).value(each.key) for each in select.order)
        return rows, dict(zip(keys, values, strict=True))

    def _grouped(self, rows: Relation, select: Select) -> tuple[Relation, dict[Expression, Value]]:
        calls = list(dict.fromkeys(select.aggregates))
        if RANK in rows.values and any(call.name in ("GROUP_CONCAT", "SAMPLE") for call in calls):
            raise UnsupportedError("an aggregate that may rely on the order of a subquery")
        keys = [each.variable or f"#key{at}" for at, each in enumerate(select.keys)]
        for name, key in zip(keys, select.keys, strict=True):
            rows.values[name] = self._expressions(rows).value(key.value)
        for at, call in enumerate(calls):
            if call.arguments:
                rows.values[f"#{at}"] = self._expressions(rows).value(call.arguments[0])
        rows = rows.closed()
        values = {name: _compact(rows[name]) for name in keys}
        by = [sql for each in values.values() for sql in each.columns.values()]
        for at, call in enumerate(calls):
            values[f"#{at}"] = aggregate(rows, call, rows.values.get(f"#{at}"), bool(keys))
        rows.values = values
        # With keys that are never bound, no rows still make no group.
        rows = rows.closed(
            tail=f"GROUP BY {', '.join(by) or 'NULL::INT'}" if keys else "GROUP BY ()"
        )
        return rows, {call: rows.values.pop(f"#{at}") for at, call in enumerate(calls)}

    def _expressions(self, rows: Relation) -> Expressions:
        return Expressions(rows, self._exists)

    def _group(self, group: Group) -> Relation:
        rows = Relation(self._names)
        for element in group:
            rows = self._add(rows, element)
        self._filter(rows, _tests(group))
        return rows

    def _add(self, rows: Relation, element: Element) -> Relation:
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
                return rows.closed()
            case Values():
                rows.join(self._values(element))
            case Select():
                rows.join(self._subquery(element))
            case Filter():
                pass
            case _:
                raise UnsupportedError("LATERAL, or more than plain patterns under GRAPH")
        return rows

    def _subquery(self, select: Select) -> Relation:
        rows, tail = self.select(select, sorted(in_scope((select,))))
        if select.order and tail.startswith("ORDER BY"):
            order = tail.partition(" LIMIT ")[0].partition(" OFFSET ")[0]
            keys = self._names.fresh("w")
            rows.values[RANK] = computed(
                Kind.INTEGER, f"row_number() OVER {keys}", is_optional=False
            )
            tail = f"WINDOW {keys} AS ({order}) {tail}"
        return rows.closed(tail=tail)

    def _filter(self, rows: Relation, tests: Iterable[Expression]) -> None:
        for test in tests:
            match test:
                case Exists(inner) | Call("!", (Exists(inner),)):
                    other, on = self._tested(rows, inner)
                    kind = "SEMI" if isinstance(test, Exists) else "ANTI"
                    rows.attach(f"{kind} JOIN {other.tables} ON {on}")
                case _:
                    rows.conditions.append(self._expressions(rows).test(test))

    def _exists(self, rows: Relation, exists: Exists) -> str:
        other, on = self._tested(rows, exists.group)
        return f"EXISTS (SELECT 1 FROM {other.tables} WHERE {on})"

    def _tested(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        if not _is_join(tuple(each for each in group if not isinstance(each, Filter))):
            raise UnsupportedError("more than plain patterns and filters under EXISTS")
        return self._matching(rows, group)

    def _matching(self, rows: Relation, group: Group) -> tuple[Relation, str]:
        """Gives a group as a subquery, and the condition on which it joins the rows."""
        other = self._group(tuple(each for each in group if not isinstance(each, Filter)))
        outside = {name for name in rows.values if other[name].is_optional}
        later = [test for test in _tests(group) if mentioned(test) & outside]
        self._filter(other, (test for test in _tests(group) if test not in later))
        if has(tuple(later), Exists):
            raise UnsupportedError("EXISTS on variables from two levels")
        for side in (rows, other):
            side.load(mentioned(tuple(later)))
        rows.prepare(other)
        other = other.closed()
        other.values.pop(RANK, None)
        both = Relation(self._names, values=rows.merged(other))
        tests = [*rows.compatible(other), *map(self._expressions(both).test, later)]
        return other, " AND ".join(tests) or "true"

    def _subtract(self, rows: Relation, other: Relation) -> None:
        other.values.pop(RANK, None)
        if shared := rows.shared(other):
            rows.prepare(other)
            other = other.closed(shared)
            rows.attach(f"ANTI JOIN {other.tables} ON {' AND '.join(rows.compatible(other))}")

    def _union(self, parts: Sequence[Relation]) -> Relation:
        if len(parts) == 1:
            return parts[0]
        alias, values, listed = self._names.fresh("t"), {}, [["1"] for _ in parts]
        for variable in dict.fromkeys(
            name for part in parts for name in part.values if name != RANK
        ):
            own = [part[variable] for part in parts]
            kinds, names = Relation.common(own)
            columns = {name: self._names.fresh("c") for name in names}
            for part, value, cells in zip(parts, own, listed, strict=True):
                cells += (f"{part.column(value, name)} AS {columns[name]}" for name in names)
            qualified = {name: f"{alias}.{column}" for name, column in columns.items()}
            values[variable] = Value(kinds, qualified, any(each.is_optional for each in own))
        selects = (
            f"SELECT {', '.join(cells)} {part.source if part.tables or part.conditions else ''}"
            for part, cells in zip(parts, listed, strict=True)
        )
        return Relation(self._names, f"({' UNION ALL '.join(selects)}) {alias}", values)

    def _values(self, values: Values) -> Relation:
        if not 0 < len(values.rows) * len(values.variables) <= MAX_VALUES:
            raise UnsupportedError("VALUES with no terms, or with very many")
        parts = [Relation(self._names) for _ in values.rows]
        for part, row in zip(parts, values.rows, strict=True):
            for variable, term in zip(values.variables, row, strict=True):
                part.values[variable] = UNBOUND if term == "UNDEF" else self._names.constant(term)
        return self._union(parts) if parts[1:] else parts[0].closed()


def _compact(value: Value) -> Value:
    """Gives a value to group by. A number is cheaper to keep than to look up again."""
    own = identity(value)
    if value.id and "number" in value.columns and value.only in (Kind.INTEGER, Kind.YEAR):
        return replace(own, columns={"number": value.columns["number"]})
    return own


def _tests(group: Group) -> list[Expression]:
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
    has_minus = any(isinstance(each, Nested) and each.keyword != "OPTIONAL" for each in parts)
    return (
        is_plain
        and not has_minus
        and all(each and isinstance(each[0], Triples | Union) for each in groups)
    )
