"""Makes the columns of a whole graph."""

from array import array
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from kg.sparql.columns.database import MIN_MEMORY, TERM, connect, create_temporary, select_rows
from kg.sparql.columns.layout import DATABASE, Property, Statistics
from kg.sparql.columns.staging import PLACES, Staging
from kg.sparql.columns.terms import Dictionary, Kind, described

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MIN_TABLE, MAX_TABLES = 500, 200  # A property with so many triples gets a table of its own.
TEXT_PER_MEMORY = 8  # Loading may take an eighth of the text's size in memory.
NODES = {Kind.BLANK, Kind.IRI}
# Other terms may be written in several ways, so Oxigraph reads them.
IS_PLAIN = r"""(term LIKE '\_:%' ESCAPE '\' OR (term LIKE '<%' AND term NOT LIKE '<<%' OR
    term LIKE '%"' AND NOT regexp_matches(term, '[\x00-\x1f\x7f\x{fffe}\x{ffff}]'))
    AND NOT contains(term, '\'))"""


def load(folder: Path, staged: Staging) -> None:
    """Builds the columns in a new folder, and tries again with more memory if it runs out."""
    import psutil

    staged.finish()
    folder.mkdir()
    installed = psutil.virtual_memory().total
    memory = min(staged.size // TEXT_PER_MEMORY, installed // 2)
    while True:
        try:
            return _load(folder, staged, memory)
        except RuntimeError as error:  # Not all of DuckDB's work can go to the disk.
            if "Out of Memory" not in str(error) or memory > installed:
                raise
            memory = 2 * max(memory, MIN_MEMORY)
            (folder / DATABASE).unlink()


def _load(folder: Path, staged: Staging, memory: int) -> None:
    with connect(folder / DATABASE, memory) as db:
        for table in ("spellings", *PLACES):
            db.register(f"staged_{table}", db.read_parquet(staged.files(table)))
        _load_terms(db)
        _write_dictionary(db, folder)
        _load_quads(db)
        statistics = Statistics(*(_measure(db, folder, table) for table in PLACES))
        _make_tables(db, statistics, Dictionary(folder))
    statistics.write(folder)


def _load_terms(db: "Connection") -> None:
    """Makes `terms`, and for the time of the load `ids`, which has each spelling of a term."""
    db.execute(f"""CREATE TEMP TABLE seen AS SELECT term, {IS_PLAIN} AS is_plain
        FROM (SELECT DISTINCT term FROM staged_spellings)""")
    odd = [term for (term,) in db.execute("SELECT term FROM seen WHERE NOT is_plain").fetchall()]
    rows = [(term, *description) for term, description in zip(odd, described(odd), strict=True)]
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


def _load_quads(db: "Connection") -> None:
    """Makes `triples` and `quads`, by replacing the staged numbers with the ids of their terms."""
    db.execute("""CREATE TEMP TABLE numbers AS
        SELECT number, id FROM staged_spellings JOIN ids USING (term); DROP TABLE sorted""")
    for table, places in PLACES.items():
        # One join, grouping or sort at a time: together they would not fit the memory.
        rows = f"staged_{table}"
        for place in places:
            db.execute(f"""CREATE OR REPLACE TEMP TABLE replaced AS
                SELECT t.* REPLACE (id AS {place})
                FROM {rows} t JOIN numbers ON number = {place}""")
            rows = "replaced"
        db.execute(f"""CREATE OR REPLACE TEMP TABLE replaced AS SELECT DISTINCT * FROM replaced;
            CREATE TABLE {table} AS FROM replaced ORDER BY p, s; DROP TABLE replaced""")
    db.execute("DROP TABLE numbers")


def _write_dictionary(db: "Connection", folder: Path) -> None:
    """Writes the files that `Dictionary` reads: the sorted terms, and the offset of each."""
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
    """Gives the statistics of each property in a table by its IRI, and of all of them under ""."""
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
    """Gives each of the largest properties a table of its own, and notes that in `statistics`."""
    large = [(iri, prop) for iri, prop in statistics.default.items() if prop.triples >= MIN_TABLE]
    for iri, prop in sorted(large, key=lambda item: -item[1].triples)[:MAX_TABLES]:
        if (id := dictionary.id_of(iri)) is not None:
            prop.table, prop.has_facets = f"p{id}", not prop.kinds <= NODES
            db.execute(
                f"CREATE TABLE {prop.table} AS {select_rows(prop, 'triples', 'terms')} ORDER BY s"
            )
            commonest = f"SELECT count(*) FROM {prop.table} GROUP BY o ORDER BY 1 DESC LIMIT 1"
            prop.most = db.execute(commonest).fetchall()[0][0]
