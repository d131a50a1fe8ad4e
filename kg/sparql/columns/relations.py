"""A table of solutions while its SQL is being put together, and the ways to join two."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kg.sparql.columns.layout import FACETS
from kg.sparql.columns.names import Names
from kg.sparql.columns.terms import Kind
from kg.sparql.columns.values import BY_NUMBER, NULLS, UNBOUND, Value, own_facets
from kg.sparql.syntax.tree import UnsupportedError

NO_TEXT = frozenset({Kind.DECIMAL, Kind.DOUBLE})  # DuckDB would not write them as Oxigraph does.


class Relation:
    """The FROM and WHERE of a statement, with each variable's value as SQL over them."""

    def __init__(
        self, names: Names, tables: str = "", values: dict[str, Value] | None = None
    ) -> None:
        self.names, self.tables, self.values = names, tables, values or {}
        self.conditions: list[str] = []
        self.has_joins = False
        self._looked_up: dict[str, str] = {}

    def __getitem__(self, variable: str) -> Value:
        return self.values.get(variable, UNBOUND)

    @property
    def source(self) -> str:
        """The FROM and WHERE clauses. Without a table, there is one row that binds nothing."""
        self.tables = self.tables or f"(SELECT 1) {self.names.fresh('t')}"
        where = f" WHERE {' AND '.join(self.conditions)}" if self.conditions else ""
        return f"FROM {self.tables}{where}"

    def attach(self, join: str) -> None:
        """Appends a JOIN clause to the tables."""
        self.tables = f"{self.tables or '(SELECT 1) ' + self.names.fresh('t')} {join}"
        self.has_joins = True

    def keep_groups(self) -> None:
        """Stores grouped rows before they are read twice: that is faster, and sums do not vary."""
        for sql in reversed(self.names.groupings):
            if sql in self.tables:
                self.tables = self.tables.replace(sql, f"FROM {self.names.table_as(sql)}")

    def settle(self, variable: str) -> None:
        """Marks an optional variable as always bound, if a count shows that every row binds it."""
        if (value := self[variable]).is_optional:
            self.keep_groups()
            sql = f"SELECT count(*) = count({value.witness}) {self.source}"
            if self.names.run(sql).fetchall()[0][0]:
                self.values[variable] = replace(value, is_optional=False)

    def facet(self, value: Value, name: str) -> str:
        """Gives SQL for a facet of a value, which is looked up in `terms` if need be."""
        only = value.only
        if name == "kind" and only is not None:
            return f"CASE WHEN {value.is_bound} THEN {only} END" if value.is_optional else str(only)
        if name in value.columns:
            return value.columns[name]
        if not value.kinds or (name == "number" and not value.kinds & BY_NUMBER):
            return NULLS[name]
        if name == "tag" and not value.kinds & {Kind.TAGGED, Kind.OTHER}:
            return "''"
        if value.id:
            if value.id not in self._looked_up:
                alias = self._looked_up[value.id] = self.names.fresh("t")
                join = "LEFT JOIN" if value.is_optional else "JOIN"
                self.attach(f"{join} terms {alias} ON {alias}.id = {value.id}")
            return f"{self._looked_up[value.id]}.{name}"
        if only in NO_TEXT:
            raise UnsupportedError("the text of a computed fraction")
        number = value.columns["number"]
        return f"({number} = 1)::VARCHAR" if only is Kind.BOOLEAN else f"({number})::VARCHAR"

    def look_up(self, variables: Iterable[str]) -> None:
        """Looks facets up now, for a condition of a join, which can look up nothing itself."""
        for variable in sorted(self.values.keys() & variables):
            if (value := self[variable]).id:
                columns = {name: self.facet(value, name) for name in FACETS}
                self.values[variable] = replace(value, columns={**value.columns, **columns})

    @staticmethod
    def common(values: Sequence[Value]) -> tuple[frozenset[Kind], tuple[str, ...]]:
        """Gives the kinds and the columns of a value that may be any of these."""
        bound = [value for value in values if value.kinds]
        kinds = frozenset[Kind]().union(*(value.kinds for value in bound))
        if bound and all(value.id for value in bound):
            if any(value.may_be_constant for value in bound):
                return kinds, ("id", "constant", *FACETS)
            has_all = all("text" in value.columns for value in bound)
            return kinds, ("id", *FACETS) if has_all else ("id",)
        if len(kinds) > 1 and kinds & (NO_TEXT | {Kind.BLANK, Kind.BEYOND}):
            raise UnsupportedError("a computed value of mixed kinds")
        return kinds, own_facets(kinds)

    def column(self, value: Value, name: str) -> str:
        """Gives SQL for one of the columns that `common` names."""
        if name == "constant":
            return "0"
        return self.facet(value, name) if value.kinds else NULLS[name]

    def chosen(self, options: Sequence[tuple[str, Value]], is_optional: bool) -> Value:
        """Gives the value of the first option whose test holds."""
        kinds, names = self.common([value for _, value in options])
        columns = {}
        for name in names:
            cases = (f"WHEN {test} THEN {self.column(value, name)}" for test, value in options)
            columns[name] = f"CASE {' '.join(cases)} END"
        return Value(kinds, columns, is_optional)

    def same(self, one: Value, other: Value) -> str:
        """Gives SQL that tests whether two values are the same term; NULL if one is unbound."""
        if not (one.kinds and other.kinds):
            return "NULL::BOOLEAN"
        if one.id and other.id:
            return f"({one.id} = {other.id})"
        kinds = one.kinds | other.kinds
        if Kind.DOUBLE in kinds or {Kind.DECIMAL, Kind.OTHER} <= kinds:
            raise UnsupportedError("the identity of a computed fraction")
        if not one.kinds & other.kinds:
            return f"CASE WHEN {one.is_bound} AND {other.is_bound} THEN false END"
        _, facets = self.common([one, other])
        names = [name for name in facets if name != "number"] or ["number"]
        test = " AND ".join(
            f"{self.facet(one, name)} = {self.facet(other, name)}" for name in names
        )
        if len(names) == 1 or not (one.is_optional or other.is_optional):
            return f"({test})"
        return f"CASE WHEN {one.is_bound} AND {other.is_bound} THEN {test} END"

    def as_subquery(
        self, variables: Iterable[str] | None = None, *, head: str = "", tail: str = ""
    ) -> "Relation":
        """Gives a relation that selects from this one. DuckDB drops unused columns."""
        alias, listed, values = self.names.fresh("t"), [], {}
        for variable in self.values if variables is None else variables:
            value, columns = self[variable], {}
            for name, sql in value.columns.items():
                column = self.names.fresh("c")
                listed.append(f"{sql} AS {column}")
                columns[name] = f"{alias}.{column}"
            values[variable] = replace(value, columns=columns)
        select = f"SELECT {head} {', '.join(listed) or '1'} {self.source} {tail}"
        if tail.startswith("GROUP BY"):
            self.names.groupings.append(select)
        return Relation(self.names, f"({select}) {alias}", values)

    def shared(self, other: "Relation") -> list[str]:
        """Gives the variables that both sides may bind."""
        return [name for name, value in other.values.items() if value.kinds and self[name].kinds]

    def prepare_join(self, other: "Relation") -> None:
        """Looks up on both sides what comparing their shared variables will need."""
        shared = self.shared(other)
        if shared and all(self[name].is_optional or other[name].is_optional for name in shared):
            for side in (self, other):
                side.settle(shared[0])
        mixed = [name for name in shared if self._needs_facets(self[name], other[name])]
        self.look_up(mixed)
        other.look_up(mixed)

    def _needs_facets(self, one: Value, other: Value) -> bool:
        """Whether joining these two values of a variable takes more than their ids."""
        if not (one.id and other.id):
            return True
        return one.is_optional and self.common([one, other])[1] != ("id",)

    def join_conditions(self, other: "Relation") -> list[str]:
        """Gives a test for each shared variable: it is the same term, or unbound on one side."""
        tests, has_key = [], False
        for name in self.shared(other):
            one, another = self[name], other[name]
            is_key = not (one.is_optional or another.is_optional)
            same = self.same(one, another)
            tests.append(same if is_key else f"coalesce({same}, true)")
            has_key = has_key or is_key
        if tests and not has_key:  # DuckDB would compare every row with every other.
            raise UnsupportedError("a join on only variables that may be unbound")
        return tests

    def merged(self, other: "Relation", *, is_optional: bool = False) -> dict[str, Value]:
        """Gives the values after a join, in which the other side may have no match."""
        values = dict(self.values)
        for name, value in other.values.items():
            ours, value = self[name], replace(value, is_optional=value.is_optional or is_optional)
            if not ours.kinds or (ours.is_optional and not value.is_optional):
                values[name] = value
            elif ours.is_optional and value.kinds:
                values[name] = self.chosen([(ours.is_bound, ours), (value.is_bound, value)], True)
            elif not (ours.is_optional or value.is_optional) and ours.id and value.id:
                richer = max(ours, value, key=lambda candidate: len(candidate.columns))
                values[name] = replace(richer, kinds=ours.kinds & value.kinds or richer.kinds)
        return values

    def join(self, other: "Relation") -> None:
        """Makes this relation the inner join of itself and another, on their shared variables."""
        self.prepare_join(other)
        if other.tables:
            # In brackets, the joins of the other side keep their meaning.
            tables = f"({other.tables})" if other.has_joins else other.tables
            self.has_joins = other.has_joins or bool(self.tables)
            self.tables = f"{self.tables} CROSS JOIN {tables}" if self.tables else other.tables
        self.conditions += [*other.conditions, *self.join_conditions(other)]
        self.values = self.merged(other)
