"""Changes to the columns. A write only notes them in `delta`, and shares all other files.

A worker lays the delta over the tables when it first needs them. Once that would take too long, a
write folds the delta into a copy of the database.
"""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import msgpack
from pyoxigraph import DefaultGraph, RdfFormat, Triple, parse

from kg.sparql.columns.database import TERM, connect, create_temporary, select_rows
from kg.sparql.columns.layout import DATABASE, Property, Statistics
from kg.sparql.columns.terms import Dictionary, Kind, Term, described

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

Quad = tuple[str, str, str, str]  # The graph is "" for the default one.
Delta = dict[str, bool]  # Whether each line of N-Quads is new, or else gone.
DELTAS = {False: "delta", True: "delta-named"}
# In lines: a hundredth of the graph, within bounds. Few queries ask the named graphs.
MIN_DELTA, MAX_DELTA, NAMED_FACTOR = 20_000, 200_000, 10


def read_delta(folder: Path, is_named: bool) -> Delta:
    path = folder / DELTAS[is_named]
    return msgpack.decode(path.read_bytes(), type=Delta) if path.exists() else {}


def patch(previous: Path, folder: Path, default: Delta, named: Delta) -> None:
    """Makes the columns of a generation from those of the one before."""
    statistics, deltas = Statistics.read(previous), [read_delta(previous, n) for n in DELTAS]
    for delta, changes in zip(deltas, (default, named), strict=True):
        for line, is_new in changes.items():
            if delta.pop(line, is_new) == is_new:  # Else the two cancel out.
                delta[line] = is_new
    limit = min(max(statistics.of("", False).triples // 100, MIN_DELTA), MAX_DELTA)
    is_small = len(deltas[False]) <= limit and len(deltas[True]) <= NAMED_FACTOR * limit
    folder.mkdir()
    for path in (entry for entry in previous.iterdir() if entry.is_file()):
        if path.name not in DELTAS.values():
            is_shared = is_small or path.name in ("terms", "offsets")
            (os.link if is_shared else shutil.copyfile)(path, folder / path.name)
    if is_small:
        for is_named, name in DELTAS.items():
            (folder / name).write_bytes(msgpack.encode(deltas[is_named]))
        return
    dictionary = Dictionary(folder)
    with connect(folder / DATABASE) as db:
        for is_named in DELTAS:
            for table, leaving, coming in _changes(
                db, deltas[is_named], is_named, dictionary, statistics
            ):
                db.execute(f"DELETE FROM {table} t WHERE {leaving}; INSERT INTO {table} {coming}")
    dictionary.save_added(folder)
    statistics.write(folder)


def lay_over(
    db: "Connection", folder: Path, is_named: bool, dictionary: Dictionary, statistics: Statistics
) -> None:
    """Hides each table that the delta changes behind a view of that name, which has the changes."""
    changes = _changes(db, read_delta(folder, is_named), is_named, dictionary, statistics)
    for table, leaving, coming in changes:
        rows = f"FROM {Path(DATABASE).stem}.main.{table} t WHERE NOT {leaving} UNION ALL {coming}"
        db.execute(f"CREATE OR REPLACE TEMP VIEW {table} AS {rows}")


def _changes(
    db: "Connection", delta: Delta, is_named: bool, dictionary: Dictionary, statistics: Statistics
) -> Iterator[tuple[str, str, str]]:
    """Yields each table to change, with SQL for its rows `t` that leave, and for those that come.

    The dictionary and the statistics take in the delta first.
    """
    if not delta:
        return
    sides = [_quads("".join(line for line in delta if delta[line] == n)) for n in (False, True)]
    terms = _read_terms({term for side in sides for quad in side for term in quad if term})
    first_id = len(dictionary)
    ids = {term: dictionary.add(term.written) for term in set(terms.values())}
    _update(statistics, sides[0], sides[1], terms)
    all_rows, used = ("quad_changes", "quad_terms") if is_named else ("changes", "used")
    create_temporary(db, used, f"id INT, {TERM}", [(id, *term) for term, id in ids.items()])
    rows = {
        tuple(ids[terms[spelling]] if spelling else None for spelling in quad): is_new
        for is_new, side in enumerate(sides)
        for quad in side
    }
    columns = "s INT, p INT, o INT, g INT, is_new INT"
    create_temporary(db, all_rows, columns, [(*row, is_new) for row, is_new in rows.items()])
    db.execute(
        f"CREATE TEMP TABLE IF NOT EXISTS added AS SELECT * EXCLUDE written FROM {used} LIMIT 0"
    )
    db.execute(f"INSERT INTO added SELECT * EXCLUDE written FROM {used} WHERE id >= {first_id}")
    yield "terms", f"(t.id >= {dictionary.stored})", "FROM added"
    same = f"FROM {all_rows} c WHERE c.s = t.s AND c.o = t.o"
    new = f"(FROM {all_rows} WHERE is_new)"
    if is_named:
        yield (
            "quads",
            f"EXISTS ({same} AND c.p = t.p AND c.g = t.g)",
            f"SELECT s, p, o, g FROM {new}",
        )
        return
    yield "triples", f"EXISTS ({same} AND c.p = t.p)", f"SELECT s, p, o FROM {new}"
    for predicate in {terms[p].written for side in sides for _, p, _, _ in side}:
        if (prop := statistics.default[predicate]).table:
            yield (
                prop.table,
                f"EXISTS ({same} AND c.p = {prop.table[1:]})",
                select_rows(prop, new, used),
            )


def _quads(text: str) -> list[Quad]:
    """Parses N-Quads into tuples of written terms, with "" for the default graph."""

    def written(term: object) -> str:
        is_default = isinstance(term, DefaultGraph)
        return "" if is_default else f"<<( {term} )>>" if isinstance(term, Triple) else str(term)

    quads = parse(text, RdfFormat.N_QUADS, lenient=True)
    return [(written(s), written(p), written(o), written(g)) for s, p, o, g in quads]


def _read_terms(spellings: set[str]) -> dict[str, Term]:
    """Describes each written term. Blank nodes are done here, since VALUES cannot hold them."""
    blanks = {spelling: Term(spelling, Kind.BLANK) for spelling in spellings if spelling[0] == "_"}
    others = list(spellings - blanks.keys())
    return blanks | dict(zip(others, described(others), strict=True))


def _update(
    statistics: Statistics, gone: list[Quad], new: list[Quad], terms: dict[str, Term]
) -> None:
    """Adjusts the statistics' counts and kinds for the quads that are gone or new."""
    for quads, sign in ((gone, -1), (new, 1)):
        shapes = Counter((bool(g), p, terms[s].kind, terms[o].kind) for s, p, o, g in quads)
        for (is_named, predicate, subject, value), count in shapes.items():
            for key in (predicate, ""):
                prop = (statistics.named if is_named else statistics.default).setdefault(
                    key, Property()
                )
                prop.triples += sign * count
                prop.subject_kinds |= {subject}
                prop.kinds |= {value}
