"""Makes the columns of a whole graph."""

import glob
import gzip
from array import array
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from kg.sparql.columns.database import MIN_MEMORY, TERM, connect, create_temporary, select_rows
from kg.sparql.columns.layout import DATABASE, Property, Statistics
from kg.sparql.columns.terms import Dictionary, Kind, described

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MIN_TABLE, MAX_TABLES = 500, 200  # A property with so many triples gets a table of its own.
TEXT_PER_MEMORY = 8  # Loading may take an eighth of the text's size in memory.
NODES = {Kind.BLANK, Kind.IRI}
ROWS = """FROM read_csv(?, columns = {{{}, dot: 'VARCHAR'}}, delim = '\t', quote = '', escape = '',
    header = false, auto_detect = false, max_line_size = 8000000, buffer_size = 16000000)"""
TRIPLES, QUADS = (
    ROWS.format(", ".join(f"{each}: 'VARCHAR'" for each in places)) for places in ("spo", "spog")
)
# Other terms may be written in several ways, so Oxigraph reads them.
IS_PLAIN = r"""(term LIKE '\_:%' ESCAPE '\' OR (term LIKE '<%' AND term NOT LIKE '<<%' OR
    term LIKE '%"' AND NOT regexp_matches(term, '[\x00-\x1f\x7f\x{fffe}\x{ffff}]'))
    AND NOT contains(term, '\'))"""


class Loader:
    """Collects N-Quads with tabs between their parts in files, and then makes the columns of it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder, self._files = folder, (folder / "default.gz", folder / "named.gz")
        for path in self._files:
            path.write_bytes(gzip.compress(b""))
        self._size = 0

    def add(self, text: bytes, is_named: bool) -> None:
        with self._files[is_named].open("ab") as file:
            file.write(gzip.compress(text, 1))  # Plain, it would take as much disk as the store.
        self._size += len(text)

    def load(self) -> None:
        import psutil

        installed = psutil.virtual_memory().total
        memory = min(self._size // TEXT_PER_MEMORY, installed // 2)
        while True:
            try:
                self._load(memory)
                break
            except RuntimeError as error:  # Not all of DuckDB's work can go to the disk.
                if "Out of Memory" not in str(error) or memory > installed:
                    raise
                memory = 2 * max(memory, MIN_MEMORY)
                (self._folder / DATABASE).unlink()
        for file in self._files:
            file.unlink()

    def _load(self, memory: int) -> None:
        paths = [glob.escape(str(path)) for path in self._files]
        with connect(self._folder, memory) as db:
            _load_terms(db, paths)
            _write_dictionary(db, self._folder)
            _load_quads(db, paths)
            statistics = Statistics(*(_measure(db, self._folder, t) for t in ("triples", "quads")))
            _make_tables(db, statistics, Dictionary(self._folder))
        statistics.write(self._folder)


def _load_terms(db: "Connection", paths: Sequence[str]) -> None:
    """Makes `terms`, and for the time of the load `ids`, which has each spelling of a term."""
    every = f"""SELECT unnest([s, p, o]) AS term FROM ({TRIPLES})
        UNION SELECT unnest([s, p, o, g]) FROM ({QUADS})"""
    db.execute(
        f"CREATE TEMP TABLE seen AS SELECT term, {IS_PLAIN} AS is_plain FROM ({every})", paths
    )
    odd = [term for (term,) in db.execute("SELECT term FROM seen WHERE NOT is_plain").fetchall()]
    rows = [(term, *each) for term, each in zip(odd, described(odd), strict=True)]
    create_temporary(db, "odd", f"term VARCHAR, {TERM}", rows)
    db.execute(f"""
        CREATE TEMP TABLE sorted AS
        SELECT (row_number() OVER (ORDER BY written) - 1)::INT AS id, written
        FROM (SELECT term AS written FROM seen WHERE is_plain
            UNION ALL SELECT DISTINCT written FROM odd
            ANTI JOIN seen ON is_plain AND seen.term = written)
        ORDER BY id;
        DROP TABLE seen;
        CREATE TEMP VIEW ids AS SELECT id, written AS term FROM sorted
        UNION ALL SELECT id, term FROM odd JOIN sorted USING (written) WHERE term != written;
        CREATE TABLE terms AS SELECT id,
            coalesce(kind, CASE written[1] WHEN '<' THEN {Kind.IRI} WHEN '_' THEN {Kind.BLANK}
                ELSE {Kind.STRING} END)::UTINYINT AS kind,
            CASE WHEN kind IS NOT NULL THEN text
                WHEN written[1] != '_' THEN written[2:-2] END AS text,
            number, coalesce(tag, '') AS tag
        FROM sorted LEFT JOIN (SELECT DISTINCT * EXCLUDE term FROM odd) USING (written) ORDER BY id
    """)


def _load_quads(db: "Connection", paths: Sequence[str]) -> None:
    """Makes `triples` and `quads`, by looking up each term of each line in `ids`."""
    # A table of hashes takes a fraction of the memory, and is exact unless two terms share one.
    is_exact = db.execute("SELECT count(DISTINCT hash(term)) = count(*) FROM ids").fetchall()[0][0]
    key = "hash" if is_exact else ""
    # Without statistics on a file, DuckDB might make its hash tables of the lines.
    db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    db.execute(f"CREATE TEMP TABLE keys AS SELECT id, {key}(term) AS key FROM ids")
    tables = ("triples", TRIPLES, "spo"), ("quads", QUADS, "spog")
    for (table, lines, places), path in zip(tables, paths, strict=True):
        # One join, grouping or sort at a time: together they would not fit the memory.
        keys = ", ".join(f"{key}({each}) AS {each}" for each in places)
        rows, parameters = f"(SELECT {keys} {lines})", [path]
        for place in places:
            joined = f"SELECT t.* REPLACE (id AS {place}) FROM {rows} t JOIN keys ON key = {place}"
            db.execute(f"CREATE OR REPLACE TEMP TABLE staged AS {joined}", parameters)
            rows, parameters = "staged", []
        db.execute(f"""CREATE OR REPLACE TEMP TABLE staged AS SELECT DISTINCT * FROM staged;
            CREATE TABLE {table} AS FROM staged ORDER BY p, s; DROP TABLE staged""")
    db.execute("RESET disabled_optimizers; DROP TABLE keys")


def _write_dictionary(db: "Connection", folder: Path) -> None:
    lengths = array("Q")
    db.execute("SELECT encode(written) FROM sorted")
    with (folder / "terms").open("wb") as file:
        while terms := [term for (term,) in db.fetchmany(50_000)]:
            file.write(b"\n".join(terms) + b"\n")
            lengths.extend([len(term) + 1 for term in terms])
        file.write(b"\n")  # An empty file cannot be mapped.
    (folder / "offsets").write_bytes(array("Q", accumulate(lengths, initial=0)))
    (folder / "added").touch()


def _measure(db: "Connection", folder: Path, table: str) -> dict[str, Property]:
    dictionary = Dictionary(folder)
    rows = db.execute(f"""
        SELECT p, count(*), approx_count_distinct(s), approx_count_distinct(o),
            bit_or(1 << a.kind::INT), bit_or(1 << b.kind::INT)
        FROM {table} JOIN terms a ON a.id = s JOIN terms b ON b.id = o GROUP BY ROLLUP (p)
    """).fetchall()
    return {
        "" if p is None else dictionary[p].decode(): Property(
            triples,
            max(subjects, 1),
            max(values, 1),
            *(frozenset(kind for kind in Kind if (mask or 0) >> kind & 1) for mask in masks),  # type: ignore[arg-type]
        )
        for p, triples, subjects, values, *masks in rows
    }


def _make_tables(db: "Connection", statistics: Statistics, dictionary: Dictionary) -> None:
    large = [(iri, each) for iri, each in statistics.default.items() if each.triples >= MIN_TABLE]
    for iri, each in sorted(large, key=lambda item: -item[1].triples)[:MAX_TABLES]:
        if (id := dictionary.id_of(iri)) is not None:
            each.table, each.has_facets = f"p{id}", not each.kinds <= NODES
            db.execute(
                f"CREATE TABLE {each.table} AS {select_rows(each, 'triples', 'terms')} ORDER BY s"
            )
            commonest = f"SELECT count(*) FROM {each.table} GROUP BY o ORDER BY 1 DESC LIMIT 1"
            each.most = db.execute(commonest).fetchall()[0][0]
