"""The aliases, parameters, constants and temporary tables of one query."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING

from kg.sparql.columns.database import create_temporary
from kg.sparql.columns.terms import XSD, Dictionary, Term, described
from kg.sparql.columns.values import NULLS, Value

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

PARAMETER = re.compile(r"\$(x\d+)")


@lru_cache(maxsize=4096)
def term_of(written: str) -> Term:
    """Gives a constant of a query, written as in SPARQL, as the columns would hold it."""
    return next(described([written]))


class Names:
    """Makes the names in one query's SQL. The query's text gets into it only through these."""

    def __init__(
        self, db: "Connection", dictionary: Dictionary, base: str | None, is_careful: bool
    ) -> None:
        self.dictionary, self.base, self.is_careful = dictionary, base, is_careful
        self.unknown: dict[str, int] = {}  # The query's terms that the graph lacks, and their ids.
        self.groupings: list[str] = []  # The subqueries that have a GROUP BY, the innermost first.
        self.now = f'"{datetime.now(UTC).isoformat()}"^^<{XSD}dateTime>'
        self._db, self._numbers = db, count()
        self._parameters: dict[str, str] = {}
        self._tables: list[str] = []

    def run(self, sql: str) -> "Connection":
        """Executes SQL with those of the query's parameters that it mentions."""
        return self._db.execute(
            sql, {name: self._parameters[name] for name in PARAMETER.findall(sql)}
        )

    def table(self, columns: str, rows: Sequence[Sequence[object]]) -> str:
        """Gives the name of a new temporary table of these rows, which `close` drops."""
        self._tables.append(name := self.fresh("temporary"))
        create_temporary(self._db, name, columns, rows)
        return name

    def table_as(self, sql: str) -> str:
        """Gives the name of a new temporary table with the result of a SELECT."""
        self._tables.append(name := self.fresh("temporary"))
        self.run(f"CREATE TEMP TABLE {name} AS {sql}")
        return name

    def close(self) -> None:
        for name in self._tables:
            self._db.execute(f"DROP TABLE IF EXISTS {name}")

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def parameter(self, text: str) -> str:
        """Gives a placeholder for a text, so that the text itself never stands in SQL."""
        name = self.fresh("x")
        self._parameters[name] = text
        return f"${name}::VARCHAR"

    def id_of(self, term: str | Term) -> int:
        """Gives a term's id, which is negative if the graph lacks the term."""
        written = (term_of(term) if isinstance(term, str) else term).written
        if (id := self.dictionary.id_of(written)) is None:
            return self.unknown.setdefault(written, -1 - len(self.unknown))
        return id

    def constant(self, written: str) -> Value:
        """Gives a term of the query as a value with all its facets, since the graph may lack it."""
        term = term_of(written)
        columns = {
            "id": f"({self.id_of(written)})",
            "constant": "0",  # A mark that it may be missing from `terms`.
            "kind": str(term.kind),
            "text": self.parameter(term.text or ""),
            "number": NULLS["number"] if term.number is None else f"({term.number})::BIGINT",
            "tag": self.parameter(term.tag) if term.tag else "''",
        }
        return Value(frozenset({term.kind}), columns, is_optional=False)
