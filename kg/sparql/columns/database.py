"""What loading and patching the columns both do with their database."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from kg.sparql.columns.layout import CLOSED, QUIET, Property

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MIN_MEMORY, THREAD_MEMORY = 450_000_000, 200_000_000  # Bytes. What does not fit goes to the disk.
TERM = "written VARCHAR, kind UTINYINT, text VARCHAR, number BIGINT, tag VARCHAR"


@contextmanager
def connect(file: Path, memory: int = 0) -> Iterator["Connection"]:
    """Opens a database. It fails as Oxigraph does, with a RuntimeError of one line."""
    import duckdb

    memory = max(memory, MIN_MEMORY)
    cores = max((os.cpu_count() or 1) - 1, 1)  # Oxigraph optimises its store beside us, on one.
    config = CLOSED | {
        "memory_limit": f"{memory}B",
        "threads": str(min(cores, memory // THREAD_MEMORY)),
        "temp_directory": str(file.with_name("spill")),
    }
    try:
        with duckdb.connect(file, config={**config}) as db:
            yield db.execute(QUIET)
    except duckdb.Error as error:
        raise RuntimeError(str(error).partition("\n")[0]) from error


def create_temporary(
    db: "Connection", name: str, columns: str, rows: Sequence[Sequence[object]]
) -> None:
    """Makes a table of rows. They go as JSON, since DuckDB takes Python's values very slowly."""
    typed = enumerate(map(str.split, columns.split(", ")), 1)
    cells = ", ".join(f"r[{at}]::{type} AS {column}" for at, (column, type) in typed)
    source = """SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS r"""
    db.execute(f"CREATE TEMP TABLE {name} AS SELECT {cells} FROM ({source})", [json.dumps(rows)])


def select_rows(prop: Property, triples: str, terms: str) -> str:
    """Gives the query that fills a property's own table from tables of triples and of terms."""
    with_facets = f", kind, text, number, tag FROM {triples} JOIN {terms} ON id = o"
    rest = with_facets if prop.has_facets else f"FROM {triples}"
    property_id = prop.table.removeprefix("p")
    return f"SELECT s, o {rest} WHERE p = {property_id}"
