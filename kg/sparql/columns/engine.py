"""Runs a compiled query in DuckDB, and gives its answer as Oxigraph's own kind of result."""

from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import (
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    parse_query_results,
)

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.columns.cells import cell, terms_in
from kg.sparql.columns.compiler import Compiler
from kg.sparql.columns.layout import CLOSED, DATABASE, QUIET, Statistics
from kg.sparql.columns.names import Names
from kg.sparql.columns.patching import lay_over
from kg.sparql.columns.patterns import Patterns
from kg.sparql.columns.terms import Dictionary
from kg.sparql.messages import too_large
from kg.sparql.syntax.tree import Graph, Query, UnsupportedError, Values, has

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BATCH = 20_000
MEMORY_SHARE = 0.6  # Of a worker's limit.
TSV_OVERHEAD = 6  # No format is that many times smaller than the TSV in which rows are collected.


class Columns:
    """The column engine for one generation: its DuckDB database, dictionary and statistics."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._statistics, self._limits = folder, Statistics.read(folder), limits
        self._dictionary, self._patched = Dictionary(folder), set[bool]()

    @cached_property
    def _db(self) -> "DuckDBPyConnection":
        """A read-only connection with a memory limit, which can reach no other file."""
        import duckdb

        config = CLOSED | {
            "memory_limit": f"{int(self._limits.memory_mb * MEMORY_SHARE)}MB",
            "temp_directory": "",
            "python_enable_replacements": "false",
        }
        db = duckdb.connect(self._folder / DATABASE, read_only=True, config={**config})
        return db.execute(
            f"{QUIET}; SET enable_external_access = false; SET lock_configuration = true"
        )

    def answer(self, query: Query, variables: Sequence[str]) -> QuerySolutions | QueryBoolean:
        """Gives the query's results, with the `variables` in the order that Oxigraph gives them."""
        if not (variables or query.form == "ASK"):
            raise UnsupportedError("a result that is no table")
        lines = self._lines(query, variables)
        if query.form == "ASK":
            return parse_query_results(b"true" if lines else b"false", QueryResultsFormat.TSV)
        head = "\t".join(variables).encode() + b"\n"
        return parse_query_results(b"".join([head, *lines]), QueryResultsFormat.TSV)

    def as_values(self, query: Query, variables: Sequence[str]) -> Values:
        """Gives the results in the form in which Oxigraph can go on from them."""
        lines = b"".join(self._lines(query, variables)).decode().split("\n")[:-1]
        rows = tuple(tuple(term or "UNDEF" for term in line.split("\t")) for line in lines)
        if any(term.startswith("_:") for row in rows for term in row):
            raise UnsupportedError("a blank node in a part of a query")
        return Values(tuple(variables), rows)

    def _lines(self, query: Query, variables: Sequence[str]) -> list[bytes]:
        """Gives the query's rows as pieces of TSV.

        If DuckDB stops at a value that it would get wrong, the query runs again in careful mode, in
        which Oxigraph computes such expressions.
        """
        import duckdb

        try:
            self._patch({False, bool(query.dataset) or has(query, Graph)})
            try:
                return self._run(query, variables, is_careful=False)
            except (duckdb.InvalidInputException, duckdb.OutOfRangeException):
                return self._run(query, variables, is_careful=True)
        except duckdb.Error as error:
            raise UnsupportedError(f"what DuckDB reported ({str(error).splitlines()[0]})") from None

    def _patch(self, needed: set[bool]) -> None:
        """Lays the deltas of the default graph, and of the named ones, over the tables once."""
        for is_named in sorted(needed - self._patched):
            lay_over(self._db, self._folder, is_named, self._dictionary, self._statistics)
            self._patched.add(is_named)

    def _run(self, query: Query, variables: Sequence[str], *, is_careful: bool) -> list[bytes]:
        """Gives the query's rows as TSV, in a piece for each batch."""
        with closing(Names(self._db, self._dictionary, query.base or None, is_careful)) as names:
            compiler = Compiler(Patterns(names, self._statistics, query.dataset))
            rows, order_by, limit = compiler.select(query.select, variables)
            values = [rows[name] for name in variables]
            sql = f"SELECT {', '.join(map(cell, values)) or '1'} {rows.source} {order_by} {limit}"
            result = names.run(f"SELECT 1 FROM ({sql}) LIMIT 1" if query.form == "ASK" else sql)
            pieces, size = [], 0
            while batch := result.fetchmany(BATCH):
                lines = map(b"\t".join, terms_in(zip(*batch, strict=True), values, names))
                pieces.append(b"\n".join(lines) + b"\n")
                size += len(pieces[-1])
                if size > TSV_OVERHEAD * self._limits.result_mb * 1e6:
                    raise QueryError(too_large(self._limits), 507)
            return pieces
