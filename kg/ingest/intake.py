"""The list of sources, as a command adds, refreshes and removes them."""

import codecs
import os
from pathlib import Path

from msgspec.structs import replace

from kg.clean.text import excerpt
from kg.errors import Error, NotFoundError, UnreadableError
from kg.harvest import service_of
from kg.ingest import fetching
from kg.ingest.harvesting import harvested
from kg.ingest.locations import as_name, files_in, free_name, is_under, locate, name_parts
from kg.ingest.pool import Progress
from kg.model import Slice
from kg.settings import Settings
from kg.store.copies import Copies
from kg.store.manifest import Folder, Manifest, Source


class Intake:
    """The list of sources while a command changes it."""

    def __init__(
        self,
        workspace: Path,
        manifest: Manifest,
        settings: Settings,
        trusts_times: bool,
        progress: Progress,
    ) -> None:
        """With `trusts_times`, a file whose size and times are unchanged is not copied again."""
        self._workspace, self._copies = workspace.resolve(), Copies(workspace)
        self._settings, self._trusts_times, self._progress = settings, trusts_times, progress
        self.takes_all = False  # Whether a new harvest may be of any size.
        self._before = {source.location: source for source in manifest.sources}
        self._sources = dict(self._before)
        self._folders = {folder.location: folder for folder in manifest.folders}
        self._named: set[str] = set()  # The locations that the user gave one by one.
        self.touched: set[str] = set()  # The names of the sources that this command has looked at.

    def manifest(self, generation: int) -> Manifest:
        sources = sorted(self._sources.values(), key=lambda source: source.name)
        return Manifest(
            generation=generation, sources=tuple(sources), folders=tuple(self._folders.values())
        )

    def add(self, given: str, name: str | None, wanted: Slice | None, encoding: str | None) -> None:
        """Adds a source or a folder. One that is known keeps its encoding if none is given."""
        location, encoding = locate(given), encoding and _codec(encoding)
        if name is not None and (not name or name != as_name(name)):
            raise Error(f"'{name}' cannot name a source; try '{as_name(name) or 'papers'}'")
        if os.path.isdir(location):
            self._add_folder(location, name, wanted, encoding)
            return
        self._named.add(location)
        known = self._sources.get(location)
        rival = next((s for s in self._sources.values() if s.name == name and s is not known), None)
        if rival:  # The same name is the same source, at a new place.
            del self._sources[rival.location]
            advice = "to keep both, add each under a --name of its own"
            self._progress(f"this replaces the earlier source '{name}'; {advice}", 0, -1)
        name = name or (known.name if known else free_name(name_parts(location), 1, self._names()))
        source = replace(known, name=name) if known else Source(name, location)
        self._take(source if encoding is None else replace(source, encoding=encoding), wanted)

    def _add_folder(
        self, location: str, name: str | None, wanted: Slice | None, encoding: str | None
    ) -> None:
        known = self._folders.get(location)
        if name and known and name != known.name:
            self.remove(location)
        name = name or (known.name if known else as_name(os.path.basename(location)))
        if encoding is None:
            encoding = known.encoding if known else ""
        else:
            inside = (s for s in self._sources.values() if is_under(s.location, location))
            self._sources |= {s.location: replace(s, encoding=encoding) for s in inside}
        self._folders[location] = Folder(name, location, wanted, encoding=encoding)
        if not self._scan(self._folders[location], keep_slices=False):
            raise Error(f"{location} holds no files")

    def _scan(self, folder: Folder, *, keep_slices: bool) -> list[str]:
        present = files_in(folder.location, self._workspace)
        files = [path for path in present if path not in folder.removed]
        for location in files:
            if known := self._sources.get(location):
                self._take(known, known.slice if keep_slices else folder.slice)
            else:
                inside = Path(location).relative_to(folder.location).parts
                parts = [*Path(folder.location).parts[1:-1], folder.name, *inside]
                name = free_name(parts, len(inside) + 1, self._names())
                self._take(Source(name, location, encoding=folder.encoding), folder.slice)
        return files

    def _names(self) -> set[str]:
        return {source.name for source in self._sources.values()}

    def refresh(self) -> None:
        scanned = {path for f in self._folders.values() for path in self._scan(f, keep_slices=True)}
        for source in [s for s in self._sources.values() if s.location not in scanned]:
            if source.hash or os.path.exists(source.location):
                self._take(source, source.slice)
            else:
                del self._sources[source.location]

    def remove(self, given: str) -> None:
        """Removes one source, or all under a folder, by name or by location."""
        name, place = given.rstrip("/"), locate(given)
        sources = self._sources.values()
        gone = (
            [s for s in sources if s.name == name]
            or [s for s in sources if is_under(s.location, place)]
            or [s for s in sources if is_under(s.name, name)]
        )
        folders = [
            f for f in self._folders.values() if is_under(f.location, place) or f.name == name
        ]
        if not (gone or folders):
            raise NotFoundError(f"there is no source '{given}'; `kg status` lists them")
        self._sources = {at: s for at, s in self._sources.items() if s not in gone}
        self._folders = {at: f for at, f in self._folders.items() if f not in folders}
        for at, folder in self._folders.items():
            inside = (s.location for s in gone if is_under(s.location, at))
            self._folders[at] = replace(folder, removed=(*folder.removed, *inside))

    def reject(self, source: Source, cause: str) -> None:
        """Fails the command for a source that the user named. Others keep what they gave before."""
        if source.location in self._named:
            raise UnreadableError(f"cannot read {source.name}: {cause}")
        before = self._before.get(source.location, source)
        kept = before.hash if before.hash != source.hash else ""
        encoding = before.encoding if kept else source.encoding
        self._sources[source.location] = replace(
            source,
            hash=kept,
            seen=before.seen if source.is_remote else source.seen,
            slice=before.slice,
            encoding=encoding,
            error=cause,
        )

    def before_edit(self, source: Source) -> Source | None:
        """Gives the source as it was stored before this write, if only its bytes have changed."""
        before = self._before.get(source.location)
        is_edited = before and before.hash not in ("", source.hash) and before.slice == source.slice
        return before if is_edited else None

    def _take(self, source: Source, wanted: Slice | None) -> None:
        self.touched.add(source.name)
        self._sources[source.location] = source
        try:
            if service := service_of(source.location):
                is_limited = not (self.takes_all or source.hash)
                options = self._copies, self._settings, self._progress, is_limited
                digest, seen = harvested(source, service, *options)
            elif source.is_remote:
                digest = fetching.download(source.location, wanted, self._copies, self._settings)
                seen = ""
            elif self._is_unchanged(source, wanted):
                return
            else:
                digest, seen = fetching.copy(source.location, wanted, self._copies)
        except Error as error:
            if source.location in self._named:
                raise UnreadableError(f"cannot read {source.name}: {error}") from None
            # A harvest goes on from where it ended, but a file must be read again.
            seen = source.seen if source.is_remote else ""
            self._sources[source.location] = replace(source, seen=seen, error=str(error))
        else:
            self._sources[source.location] = replace(
                source, hash=digest, slice=wanted, seen=seen, error=""
            )

    def _is_unchanged(self, source: Source, wanted: Slice | None) -> bool:
        if not (self._trusts_times and source.seen and source.slice == wanted):
            return False
        if source.error and source.location in self._named:
            return False
        if source.hash and not self._copies.path(source.hash).exists():
            return False
        path = Path(source.location)
        return path.exists() and fetching.size_and_times(path.stat()) == source.seen


def _codec(name: str) -> str:
    """Gives Python's name for an encoding, or "" for "auto"."""
    try:
        if name == "auto":
            return ""
        "a".encode(name)  # Refuses the codecs that are not for text, such as "zip".
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise Error(f"{excerpt(name)} is no encoding; name one like windows-1250 or gbk") from None
