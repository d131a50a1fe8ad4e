"""Finds the BibTeX parts whose context has changed: the macros, parents and names that they use."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec import msgpack

from kg.harvest import service_of
from kg.ingest.pool import Pool
from kg.ingest.reading_jobs import survey_part
from kg.store.index import SourceStats, encode
from kg.store.manifest import Source
from kg.store.writer import IndexWriter

if TYPE_CHECKING:
    from kg.readers import Part
    from kg.readers.bibtex.context import Folder

Stats = Mapping[str, SourceStats]
Members = frozenset[tuple[str, str]]  # The name and the content of each source in a folder.


def digest_of(value: object) -> bytes:
    return hashlib.sha256(encode(value)).digest()[:16]


class Contexts:
    def __init__(
        self,
        index: IndexWriter,
        pool: Pool,
        parts_of: Callable[[Source], Iterable["Part"]],
        indexed: Sequence[Source],
    ) -> None:
        """`indexed` are the sources from which the index was built."""
        self._index, self._pool, self._parts_of = index, pool, parts_of
        self._indexed_folders = set(map(_members, _by_folder(indexed)))
        self._indexed_stats = index.source_stats()
        self._known: dict[Members, dict[str, dict[int, bytes]]] = {}

    def outdated(self, sources: Sequence[Source], stats: Stats) -> dict[Source, dict[int, bytes]]:
        """Gives the sources to read again because their contexts changed, with the new contexts."""
        outdated = {}
        for folder in _by_folder(sources):
            members, dependents = _members(folder), [s for s in folder if stats[s.name].contexts]
            is_as_indexed = all(
                stats[s.name] == self._indexed_stats.get(s.name) for s in dependents
            )
            if not dependents or (is_as_indexed and members in self._indexed_folders):
                continue
            if members not in self._known:
                shared = self._survey_folder(folder, stats)
                self._known[members] = {
                    s.name: {n: encode(shared.context(s.name, n)) for n in stats[s.name].contexts}
                    for s in dependents
                }
            for source in dependents:
                contexts = self._known[members][source.name]
                if {n: digest_of(c) for n, c in contexts.items()} != stats[source.name].contexts:
                    outdated[source] = contexts
        return outdated

    def _survey_folder(self, folder: Sequence[Source], stats: Stats) -> "Folder":
        """Collects what a folder's BibTeX files define and use, surveying only the new parts."""
        from kg.readers.bibtex.context import Folder, Survey

        index, files = self._index, [s for s in folder if "BibTeX" in stats[s.name].formats]
        surveys = {part: index.survey(part) for file in files for part in stats[file.name].parts}
        unknown = [
            (digest, part)
            for file in files
            if not all(surveys[digest] for digest in stats[file.name].parts)
            for digest, part in zip(stats[file.name].parts, self._parts_of(file), strict=False)
            if not surveys[digest]
        ]
        results = self._pool.map(survey_part, (part for _, part in unknown), lambda p: len(p.data))
        for (digest, _), survey in zip(unknown, results, strict=True):
            index.add_survey(digest, survey)
            surveys[digest] = survey
        decode = msgpack.Decoder(Survey).decode
        decoded = {part: decode(data) if data else Survey() for part, data in surveys.items()}
        return Folder({f.name: [decoded[part] for part in stats[f.name].parts] for f in files})


def _by_folder(sources: Iterable[Source]) -> list[list[Source]]:
    """Groups the sources by folder, since the BibTeX files of a folder share their macros.

    A download is a group by itself. Harvests are left out, since their pages share nothing.
    """
    folders = defaultdict(list)
    for source in (source for source in sources if not service_of(source.location)):
        folders[source.folder or source.name].append(source)
    return list(folders.values())


def _members(folder: Iterable[Source]) -> Members:
    """Identifies a folder's state by the name and content of each source in it."""
    return frozenset((source.name, source.content) for source in folder)
