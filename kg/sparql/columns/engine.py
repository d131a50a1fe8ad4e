"""Runs a compiled query in DuckDB, and gives its answer as Oxigraph's own kind of result."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyoxigraph import (
    Literal,
    QueryBoolean,
    QueryResultsFormat,
    QuerySolutions,
    parse_query_results,
)

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.columns.compiler import Compiler
from kg.sparql.columns.layout import CLOSED, DATABASE, QUIET, Statistics
from kg.sparql.columns.names import Names
from kg.sparql.columns.patching import lay_over
from kg.sparql.columns.patterns import Patterns
from kg.sparql.columns.terms import DATATYPES, Dictionary, Kind
from kg.sparql.columns.values import ONE, Value, own_facets
from kg.sparql.messages import too_large
from kg.sparql.syntax.tree import Graph, Query, UnsupportedError, walk

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

PARAMETER = re.compile(r"\$(x\d+)")
BATCH = 20_000
MEMORY_SHARE = 0.6  # Of a worker's limit.
TSV_OVERHEAD = 6  # No format is that many times smaller than the TSV in which rows are collected.
Writer = Callable[[Any], bytes]


class Columns:
    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._statistics, self._limits = folder, Statistics.read(folder), limits
        self._dictionary, self._patched = Dictionary(folder), set[bool]()

    @cached_property
    def _db(self) -> "DuckDBPyConnection":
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
        if query.dataset or not (variables or query.form == "ASK"):
            raise UnsupportedError("FROM, or a result that is no table")
        self._patch({False, any(isinstance(each, Graph) for each in walk(query))})
        names = Names(self._dictionary)
        compiler = Compiler(Patterns(names, self._statistics))
        rows, order_by, limit = compiler.select(query.select, variables)
        values = [rows[name] for name in variables]
        sql = f"SELECT {', '.join(map(_cell, values)) or '1'} {rows.source} {order_by} {limit}"
        if query.form == "ASK":
            sql = f"SELECT 1 FROM ({sql}) LIMIT 1"
        parameters = {name: names.parameters[name] for name in PARAMETER.findall(sql)}
        unknown = {id: term.encode() for term, id in names.unknown.items()}
        lines = self._run(sql, parameters, [self._writer(each, unknown) for each in values])
        if query.form == "ASK":
            return parse_query_results(b"true" if lines else b"false", QueryResultsFormat.TSV)
        head = "\t".join(variables).encode() + b"\n"
        return parse_query_results(b"".join([head, *lines]), QueryResultsFormat.TSV)

    def _patch(self, needed: set[bool]) -> None:
        """Lays the deltas of the default graph, and of the named ones, over the tables once."""
        import duckdb

        try:
            for is_named in sorted(needed - self._patched):
                lay_over(self._db, self._folder, is_named, self._dictionary, self._statistics)
                self._patched.add(is_named)
        except duckdb.Error as error:
            raise _declined(error) from None

    def _run(self, sql: str, parameters: dict[str, str], writers: list[Writer]) -> list[bytes]:
        """Gives the statement's rows as TSV, in a piece for each batch."""
        import duckdb

        pieces, size = [], 0
        try:
            self._db.execute(sql, parameters)
            while batch := self._db.fetchmany(BATCH):
                columns = []
                for write, cells in zip(writers, zip(*batch, strict=True), strict=False):
                    terms = {cell: b"" if cell is None else write(cell) for cell in set(cells)}
                    columns.append(map(terms.__getitem__, cells))
                pieces.append(b"\n".join(map(b"\t".join, zip(*columns, strict=True))) + b"\n")
                size += len(pieces[-1])
                if size > TSV_OVERHEAD * self._limits.result_mb * 1e6:
                    raise QueryError(too_large(self._limits), 507)
        except duckdb.Error as error:
            raise _declined(error) from None
        return pieces

    def _writer(self, value: Value, unknown: dict[int, bytes]) -> Writer:
        """Gives the function that turns a cell of this value into a term of TSV."""
        if value.id:
            stored = self._dictionary.__getitem__
            return (lambda id: unknown.get(id) or stored(id)) if unknown else stored
        facets, only = own_facets(value.kinds), value.only
        if len(facets) == 1:
            return lambda cell: _written(only, cell).encode()

        def write(cell: tuple[Any, ...]) -> bytes:
            own = dict(zip(facets, cell, strict=True))
            return _written(own.get("kind", only), own["text"], own.get("tag", "")).encode()

        return write


def _declined(error: Exception) -> UnsupportedError:
    return UnsupportedError(f"what DuckDB reported ({str(error).splitlines()[0]})")


def _cell(value: Value) -> str:
    """Gives SQL for a value as one cell: its id, its only facet, or a tuple of its facets."""
    if value.id or len(facets := own_facets(value.kinds)) < 2:
        # As text, a double keeps the sign of its zero in a set.
        return f"({value.witness})::VARCHAR" if value.only is Kind.DOUBLE else value.witness
    return f"CASE WHEN {value.is_bound} THEN ({', '.join(value.columns[f] for f in facets)}) END"


def _written(kind: Kind | None, value: Any, tag: str = "") -> str:
    match kind:
        case Kind.IRI:
            return f"<{value}>"
        case Kind.STRING | Kind.TAGGED:
            return str(Literal(value, language=tag or None))
        case Kind.OTHER | None:
            return f"{Literal(value)}^^<{tag}>"
        case Kind.BOOLEAN:
            value = "true" if value in (1, "true") else "false"
        case Kind.DECIMAL:
            whole, fraction = divmod(abs(value), ONE)
            sign = "-" if value < 0 else ""
            value = f"{sign}{whole}.{fraction:018}".rstrip("0").rstrip(".")
        case Kind.DOUBLE:
            value = format(Decimal(value).normalize(), "f")
    return f'"{value}"^^<{DATATYPES[kind]}>'
