"""Writes a generation's columns: a copy of its quads as integers. `layout.py` describes them."""

import glob
import json
import os
import shutil
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import DefaultGraph, RdfFormat, Triple, parse

from kg.sparql.columns.layout import CLOSED, DATABASE, Property, Statistics
from kg.sparql.columns.terms import Dictionary, Kind, Term, described

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

MIN_ENTITIES = 1500  # Oxigraph goes through all of a smaller graph in a few milliseconds.
MIN_TABLE, MAX_TABLES = 500, 200
MEMORY = "1200MB"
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
TERM = "written VARCHAR, kind UTINYINT, text VARCHAR, number BIGINT, tag VARCHAR"


def _connect(folder: Path) -> "Connection":
    import duckdb

    config = {"memory_limit": MEMORY, "temp_directory": str(folder / "spill"), **CLOSED}
    return duckdb.connect(folder / DATABASE, config={**config})


class Loader:
    """Collects N-Quads with tabs between their parts in files, and then makes the columns of it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder, self._files = folder, (folder / "default.nt", folder / "named.nq")
        for path in self._files:
            path.touch()

    def add(self, text: bytes, is_named: bool) -> None:
        with self._files[is_named].open("ab") as file:
            file.write(text)

    def load(self) -> None:
        paths = [glob.escape(str(path)) for path in self._files]
        with _connect(self._folder) as db:
            _load_terms(db, paths)
            _write_dictionary(db, self._folder)
            for table, source, path, places in zip(
                ("triples", "quads"), (TRIPLES, QUADS), paths, ("spo", "spog"), strict=True
            ):
                ids = ", ".join(f"{each}.id AS {each}" for each in places)
                joins = " ".join(f"JOIN ids {each} ON {each}.term = t.{each}" for each in places)
                # Without statistics on a file, DuckDB might make its hash tables of the lines.
                db.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
                rows = f"SELECT DISTINCT {ids} FROM ({source}) t {joins} ORDER BY p, s"
                db.execute(f"CREATE TABLE {table} AS {rows}", [path])
                db.execute("RESET disabled_optimizers")
            statistics = Statistics(*(_measure(db, self._folder, t) for t in ("triples", "quads")))
            _make_tables(db, statistics, Dictionary(self._folder))
        statistics.write(self._folder)
        for file in self._files:
            file.unlink()


def _load_terms(db: "Connection", paths: Sequence[str]) -> None:
    """Makes `terms`, and for the time of the load `ids`, which has each spelling of a term."""
    every = f"""SELECT unnest([s, p, o]) AS term FROM ({TRIPLES})
        UNION SELECT unnest([s, p, o, g]) FROM ({QUADS})"""
    db.execute(
        f"CREATE TEMP TABLE seen AS SELECT term, {IS_PLAIN} AS is_plain FROM ({every})", paths
    )
    odd = [term for (term,) in db.execute("SELECT term FROM seen WHERE NOT is_plain").fetchall()]
    rows = [(term, *each) for term, each in zip(odd, described(odd), strict=True)]
    _temporary(db, "odd", f"term VARCHAR, {TERM}", rows)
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


def _temporary(db: "Connection", name: str, columns: str, rows: Sequence[Sequence[object]]) -> None:
    """Makes a table of rows. They go as JSON, since DuckDB takes Python's values very slowly."""
    typed = enumerate(map(str.split, columns.split(", ")), 1)
    cells = ", ".join(f"r[{at}]::{type} AS {column}" for at, (column, type) in typed)
    source = """SELECT unnest(from_json(?, '[["VARCHAR"]]')) AS r"""
    db.execute(f"CREATE TEMP TABLE {name} AS SELECT {cells} FROM ({source})", [json.dumps(rows)])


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
                f"CREATE TABLE {each.table} AS {_rows_of(each, 'triples', 'terms')} ORDER BY s"
            )


def _rows_of(each: Property, triples: str, terms: str) -> str:
    facets = f", kind, text, number, tag FROM {triples} JOIN {terms} ON id = o"
    return (
        f"SELECT s, o {facets if each.has_facets else f'FROM {triples}'} WHERE p = {each.table[1:]}"
    )


def patch(previous: Path, folder: Path, dropped: Iterable[str], gone: str, new: str) -> None:
    """Copies the columns, drops the named graphs, and removes and adds N-Quads."""
    folder.mkdir()
    for name in ("terms", "offsets"):
        os.link(previous / name, folder / name)
    for name in ("added", DATABASE):
        shutil.copyfile(previous / name, folder / name)
    statistics, dictionary = Statistics.read(previous), Dictionary(previous)
    sides = [_quads(text) for text in (gone, new)]
    terms = _read_terms({term for side in sides for quad in side for term in quad if term})
    ids = {term.written: dictionary.id_of(term.written) for term in terms.values()}
    added = sorted(written for written, id in ids.items() if id is None)
    ids.update({written: id for id, written in enumerate(added, len(dictionary))})
    with (folder / "added").open("ab") as file:
        file.writelines(f"{written}\n".encode() for written in added)
    with _connect(folder) as db:
        _temporary(
            db, "used", f"id INT, {TERM}", [(ids[t.written], *t) for t in set(terms.values())]
        )
        for name, side in zip(("gone", "new"), sides, strict=True):
            rows = {tuple(ids[terms[each].written] if each else None for each in q) for q in side}
            _temporary(db, name, "s INT, p INT, o INT, g INT", list(rows))
        graphs = [id for iri in dropped if (id := dictionary.id_of(f"<{iri}>")) is not None]
        touched = {terms[p].written for side in sides for _, p, _, g in side if not g}
        tables = [each for iri, each in statistics.default.items() if each.table and iri in touched]
        _apply(db, graphs, tables, len(dictionary))
    _update(statistics, sides[0], sides[1], terms)
    statistics.write(folder)


Quad = tuple[str, str, str, str]  # The graph is "" for the default one.


def _quads(text: str) -> list[Quad]:
    def written(term: object) -> str:
        is_default = isinstance(term, DefaultGraph)
        return "" if is_default else f"<<( {term} )>>" if isinstance(term, Triple) else str(term)

    quads = parse(text, RdfFormat.N_QUADS, lenient=True)
    return [(written(s), written(p), written(o), written(g)) for s, p, o, g in quads]


def _read_terms(spellings: set[str]) -> dict[str, Term]:
    blanks = {each: Term(each, Kind.BLANK) for each in spellings if each[0] == "_"}
    others = list(spellings - blanks.keys())
    return blanks | dict(zip(others, described(others), strict=True))


def _apply(db: "Connection", graphs: list[int], tables: list[Property], first_id: int) -> None:
    same_triple = "t.s = l.s AND t.p = l.p AND t.o = l.o"
    steps = [
        "CREATE TEMP TABLE leaving AS SELECT s, p, o FROM gone WHERE g IS NULL",
        "CREATE TEMP TABLE coming AS SELECT s, p, o FROM new WHERE g IS NULL",
        f"INSERT INTO terms SELECT * EXCLUDE written FROM used WHERE id >= {first_id} ORDER BY id",
        f"DELETE FROM triples t USING leaving l WHERE {same_triple}",
        "INSERT INTO triples SELECT * FROM coming",
        *(f"DELETE FROM quads WHERE g = {graph}" for graph in graphs),
        f"DELETE FROM quads t USING gone l WHERE {same_triple} AND t.g = l.g",
        "INSERT INTO quads FROM new ANTI JOIN quads USING (s, p, o, g) WHERE g IS NOT NULL",
    ]
    for each in tables:
        same = f"l.p = {each.table[1:]} AND t.s = l.s AND t.o = l.o"
        steps.append(f"DELETE FROM {each.table} t USING leaving l WHERE {same}")
        steps.append(f"INSERT INTO {each.table} {_rows_of(each, 'coming', 'used')}")
    db.execute(";".join(("BEGIN", *steps, "COMMIT")))


def _update(
    statistics: Statistics, gone: list[Quad], new: list[Quad], terms: dict[str, Term]
) -> None:
    for quads, sign in ((gone, -1), (new, 1)):
        shapes = Counter((bool(g), p, terms[s].kind, terms[o].kind) for s, p, o, g in quads)
        for (is_named, predicate, subject, value), count in shapes.items():
            for key in (predicate, ""):
                each = (statistics.named if is_named else statistics.default).setdefault(
                    key, Property()
                )
                each.triples += sign * count
                each.subject_kinds |= {subject}
                each.kinds |= {value}
