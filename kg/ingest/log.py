"""Keeps `iris.jsonl`, and the index's list of its outdated lines, in step with one write."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO

from msgspec import DecodeError

from kg.model import Publication
from kg.store import history
from kg.store.index import decode_entity
from kg.store.redirects import successor
from kg.store.writer import Entry, IndexWriter

MAX_RETITLED = 1000  # More is no edit by hand.


class Log:
    def __init__(self, workspace: Path, index: IndexWriter, pending: IO[bytes]) -> None:
        """`pending` takes the new lines until the write is committed."""
        self._workspace, self._index, self._pending = workspace, index, pending
        # A new index knows nothing, so every line of the file is outdated until it comes again.
        self._logged = set(map(hash, history.lines(workspace))) if index.is_new else set()
        self._dropped: dict[bytes, Entry] = {}  # By their lines.
        self._arrived: set[str] = set()  # Paths.

    def drop(self, entries: Iterable[Entry]) -> None:
        self._dropped |= {entry.meaning: entry for entry in entries if entry.meaning}

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in (each for each in entries if each.meaning):
            if hash(entry.meaning) in self._logged:
                self._logged.remove(hash(entry.meaning))
            elif not self._dropped.pop(entry.meaning, None):
                self._pending.write(entry.meaning)
                if len(self._arrived) < MAX_RETITLED:
                    self._arrived.add(entry.path)

    def settle(self) -> None:
        """Tells the index which lines no longer hold, once all entities are up to date."""
        logged = history.lines(self._workspace) if self._logged else ()
        for line in (*(each for each in logged if hash(each) in self._logged), *self._dropped):
            with suppress(DecodeError):  # A write was killed in mid-line.
                self._index.add_history(line, history.parse(line).paths)
        if self._dropped and len(self._arrived) < MAX_RETITLED:
            self._follow_retitled()

    def _follow_retitled(self) -> None:
        """Notes the successor of a publication that has been given another title."""
        known = {entry.path for entry in self._dropped.values()}
        arrived = (
            e for e in self._index.entities(self._arrived - known) if isinstance(e, Publication)
        )
        heirs = {
            (id, new.fingerprints[0].family): new.path for new in arrived for id in new.records
        }
        for old in (decode_entity(entry.payload) for entry in self._dropped.values() if heirs):
            if isinstance(old, Publication) and not self._index.has(old.path):
                heir = heirs.get((old.records[0], old.fingerprints[0].family))
                if heir and not successor(self._index, old.path):
                    line = history.Meaning(old.path, moved_to=heir).line
                    self._pending.write(line)
                    self._index.add_history(line, [old.path])

    def save(self) -> None:
        if self._pending.tell():
            self._pending.seek(0)
            history.append(self._workspace, self._pending)
