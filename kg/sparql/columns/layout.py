"""What a generation's `columns/` holds. `loading.py` and `patching.py` write it.

The database has `terms(id, kind, text, number, tag)`, the default graph as `triples(s, p, o)`, and
the named graphs as `quads(s, p, o, g)`. Each large property also has a table `p<id>(s, o)`, whose
size tells DuckDB the best order of joins. If it has literals, their facets stand beside `o`.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from kg.sparql.columns.terms import Kind

DATABASE, STATISTICS = "columns.duckdb", "statistics.json"
MIN_ENTITIES = 1500  # Oxigraph goes through all of a smaller graph in a few milliseconds.
FACETS = ("kind", "text", "number", "tag")
# DuckDB may neither fetch nor load an extension.
CLOSED = {"autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
QUIET = "SET enable_progress_bar = false"  # Else it prints one to stdout after two seconds.


class Property(Struct):
    """What one property's triples hold. A change may leave too many `kinds`, but never too few."""

    triples: int = 0
    subjects: int = 1
    values: int = 1
    subject_kinds: frozenset[Kind] = frozenset()
    kinds: frozenset[Kind] = frozenset()
    table: str = ""
    has_facets: bool = False
    most: int = 0  # The triples of its commonest value, if it has a table.


class Statistics(Struct):
    """Each property by its IRI in angle brackets, with "" for all properties together."""

    default: dict[str, Property]
    named: dict[str, Property]

    @staticmethod
    def read(folder: Path) -> "Statistics":
        return msgspec.json.decode((folder / STATISTICS).read_bytes(), type=Statistics)

    def write(self, folder: Path) -> None:
        (folder / STATISTICS).write_bytes(msgspec.json.encode(self))

    def of(self, predicate: str, is_named: bool) -> Property:
        """Gives a predicate's statistics; for a variable or "", those of all properties."""
        properties = self.named if is_named else self.default
        return properties.get(predicate if predicate[:1] == "<" else "") or Property()
