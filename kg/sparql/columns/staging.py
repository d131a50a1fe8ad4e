"""Keeps a graph's quads as numbers while it is lifted, since its text is as large as its store.

The text is taken a piece at a time. Each distinct term of a piece gets a number, so a term has one
number for each piece that it is in. Each piece leaves two Parquet files: its terms, in
"spellings", and its rows, in "triples" for the default graph or "quads" for the named ones.
"""

import glob
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from kg.sparql.columns.database import connect

PIECE = 30_000_000  # Bytes.
PLACES = {"triples": "spo", "quads": "spog"}
LINES = """FROM read_csv(?, columns = {{{}, dot: 'VARCHAR'}}, delim = '\t', quote = '', escape = '',
    header = false, auto_detect = false, max_line_size = 8000000, buffer_size = 16000000)"""


class Staging(ExitStack):
    """Takes N-Quads with tabs between their terms. Leaving it deletes what it has written."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.size = 0  # The bytes of all the text.
        self._folder = Path(self.enter_context(TemporaryDirectory(dir=folder)))
        self._db = self.enter_context(connect(self._folder / "scratch.duckdb"))
        # Lifting keeps the cores busy, and each piece has the file name of the one before.
        self._db.execute("SET threads = 1; SET enable_external_file_cache = false")
        self._pieces = {
            table: self.enter_context((self._folder / table).open("wb")) for table in PLACES
        }
        self._next_number = self._count = 0

    def add(self, text: bytes, is_named: bool) -> None:
        table = "quads" if is_named else "triples"
        self._pieces[table].write(text)
        self.size += len(text)
        if self._pieces[table].tell() > PIECE:
            self._stage(table)

    def finish(self) -> None:
        for table in PLACES:
            self._stage(table)
        self._db.close()

    def files(self, table: str) -> str:
        """Gives the pattern of the files of "triples", of "quads" or of "spellings"."""
        return f"{glob.escape(str(self._folder))}/{table}-*.parquet"

    def _stage(self, table: str) -> None:
        """Writes the text collected for a table as two Parquet files: numbered terms, and quads."""
        db, places = self._db, PLACES[table]
        piece = self._pieces[table]
        piece.truncate()  # Each is written over the last, which is faster than a new file.
        piece.seek(0)
        lines = LINES.format(", ".join(f"{place}: 'VARCHAR'" for place in places))
        db.execute(f"CREATE OR REPLACE TEMP TABLE lines AS {lines}", [glob.escape(piece.name)])
        terms = " UNION ".join(f"SELECT {place} AS term FROM lines" for place in places)
        ((term_count,),) = db.execute(f"""CREATE OR REPLACE TEMP TABLE spellings AS
            SELECT {self._next_number} + row_number() OVER () AS number, term FROM ({terms})
        """).fetchall()
        numbers = ", ".join(f"of_{place}.number AS {place}" for place in places)
        joins = " ".join(f"JOIN spellings of_{p} ON of_{p}.term = {p}" for p in places)
        queries = {"spellings": "FROM spellings", table: f"SELECT {numbers} FROM lines {joins}"}
        for name, query in queries.items():
            db.sql(query).write_parquet(str(self._folder / f"{name}-{self._count}.parquet"))
        self._next_number += term_count
        self._count += 1
