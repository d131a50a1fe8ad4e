"""Stores each source's records and their lines, and patches its graph record by record."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kg.ingest.reading import SourceContent
from kg.iris import Iris
from kg.lift.provenance import lift_lines, lift_records, lift_source
from kg.model import Profile, Record
from kg.store.index import Placed, decode_mention, with_line
from kg.store.writer import IndexWriter, Row

RECORD_SIZE, LINE_SIZE = 100, 20  # Patching one costs as much as so many bytes of an entity do.


@dataclass
class SourceEdit:
    """How one source differs from what the index had."""

    name: str
    gone: list[tuple[Row, Placed]]
    new: list[int]  # Mentions.
    shifted: list[tuple[str, int | None, int | None]]  # A record's id, and its old and new line.
    statements: tuple[list[str] | None, list[str] | None]  # Before and after, if it has a graph.

    @property
    def size(self) -> int:
        return RECORD_SIZE * (len(self.gone) + len(self.new)) + LINE_SIZE * len(self.shifted)


def store(index: IndexWriter, name: str, reading: SourceContent | None) -> SourceEdit:
    """Replaces a source's records in the index, and gives what changed. None removes the source."""
    old_lines = index.lines_in(name)
    new_lines, ids = (reading.lines, reading.ids) if reading else ({}, {})
    removed = old_lines.keys() - new_lines.keys()
    gone = [(row, (row.payload, path, old_lines[row.id])) for row, path in index.rows(removed)]
    moved = {id: line for id, line in new_lines.items() if old_lines.get(id, 0) != line}
    shifted = [(ids[id], old_lines[id], line) for id, line in moved.items() if id in old_lines]
    earlier = index.statements(name)
    statements = (
        earlier if old_lines or earlier else None,
        reading.statements if reading and not reading.stats.is_empty else None,
    )
    index.place_records(name, removed, moved)
    if reading:
        index.set_source(name, reading.stats, reading.problems, reading.statements, reading.parts)
    else:
        index.drop_sources([name])
    return SourceEdit(name, gone, [id for id in moved if id not in old_lines], shifted, statements)


def difference(
    index: IndexWriter,
    iris: Iris,
    edits: Iterable[SourceEdit],
    moved: Mapping[int, tuple[str, str]],
) -> tuple[set[str], set[str]]:
    """Gives the lines of the sources' graphs that a write touches, before and after it."""
    sides: tuple[set[str], set[str]] = set(), set()
    for edit in edits:
        removed = [placed for _, placed in edit.gone]
        for side, records in enumerate((removed, index.records(edit.new))):
            shifted = ((id, lines[side]) for id, *lines in edit.shifted)
            sides[side].update(lift_records(edit.name, map(with_line, records), iris).lines())
            sides[side].update(lift_lines(edit.name, shifted, iris).lines())
            if (statements := edit.statements[side]) is not None:
                sides[side].update(lift_source(edit.name, statements, iris))
    for row, _ in index.rows(moved):  # These records now describe another entity.
        if isinstance(record := decode_mention(row.payload), Record | Profile):
            for lines, path in zip(sides, moved[row.id], strict=True):
                lines.update(lift_records(record.source, [(record, path)], iris).lines())
    return sides
