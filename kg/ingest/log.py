"""Keeps `iris.jsonl`, and the index's list of its outdated lines, in step with one write."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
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
        # The hashes of the lines that the index does not know. Each is outdated, unless this
        # write adds an entity with that line.
        self._logged: set[int] = set()
        self._inherited: list[bytes] = []
        self._dropped: dict[bytes, Entry] = {}  # By their lines.
        self._arrived: set[str] = set()  # Paths.

    def compare_with_file(self, inherited: Iterable[bytes]) -> None:
        """Finds the lines that only the index has, and those that only the file has.

        They differ if the index is new, or if the file has been merged or restored. `inherited`
        are the lines that an earlier cache knew.
        """
        logged, known = set(map(hash, history.lines(self._workspace))), set[int]()
        for line in self._index.history_lines():
            if hash(line) not in logged and hash(line) not in known:
                self._pending.write(line)
            known.add(hash(line))
        self._logged = logged - known
        for line in inherited:
            if hash(line) not in self._logged and hash(line) not in known:
                self._logged.add(hash(line))
                self._inherited.append(line)
        self._pending.writelines(self._inherited)

    def drop(self, entries: Iterable[Entry]) -> None:
        """Remembers the lines of removed entities, which are outdated unless they come back."""
        self._dropped |= {entry.meaning: entry for entry in entries if entry.meaning}

    def add(self, entries: Iterable[Entry]) -> None:
        """Queues the new entities' lines for `iris.jsonl`, unless the file has them already."""
        for entry in (entry for entry in entries if entry.meaning):
            if hash(entry.meaning) in self._logged:
                self._logged.remove(hash(entry.meaning))
            elif not self._dropped.pop(entry.meaning, None):
                self._pending.write(entry.meaning)
                if len(self._arrived) < MAX_RETITLED:
                    self._arrived.add(entry.path)

    def settle(self) -> None:
        """Tells the index which lines no longer hold, once all entities are up to date."""
        logged = chain(history.lines(self._workspace), self._inherited) if self._logged else ()
        outdated = [line for line in logged if hash(line) in self._logged]
        for line in (*outdated, *self._dropped):
            with suppress(DecodeError, UnicodeDecodeError):  # A write was killed in mid-line.
                self._index.add_history(line, history.parse(line).paths)
        if self._dropped and len(self._arrived) < MAX_RETITLED:
            self._follow_retitled()

    def _follow_retitled(self) -> None:
        """Logs a redirect for each removed publication whose record now has another title.

        The successor has a record with the same id, and the same first family name.
        """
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

    @property
    def has_new_lines(self) -> bool:
        return self._pending.tell() > 0

    def new_lines(self) -> Iterable[bytes]:
        self._pending.seek(0)
        return self._pending
