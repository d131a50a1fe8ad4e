"""Makes the columns of a generation from those of the one before."""

import os
import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import DefaultGraph, RdfFormat, Triple, parse

from kg.sparql.columns.layout import DATABASE, Property, Statistics
from kg.sparql.columns.terms import Dictionary, Kind, Term, described
from kg.store.columns.database import TERM, connect, create_temporary, select_rows

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection as Connection

Quad = tuple[str, str, str, str]  # The graph is "" for the default one.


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
    with connect(folder) as db:
        create_temporary(
            db, "used", f"id INT, {TERM}", [(ids[t.written], *t) for t in set(terms.values())]
        )
        for name, side in zip(("gone", "new"), sides, strict=True):
            rows = {tuple(ids[terms[each].written] if each else None for each in q) for q in side}
            create_temporary(db, name, "s INT, p INT, o INT, g INT", list(rows))
        graphs = [id for iri in dropped if (id := dictionary.id_of(f"<{iri}>")) is not None]
        touched = {terms[p].written for side in sides for _, p, _, g in side if not g}
        tables = [each for iri, each in statistics.default.items() if each.table and iri in touched]
        _apply(db, graphs, tables, len(dictionary))
    _update(statistics, sides[0], sides[1], terms)
    statistics.write(folder)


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
        steps.append(f"INSERT INTO {each.table} {select_rows(each, 'coming', 'used')}")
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
