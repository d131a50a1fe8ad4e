"""The list of sources, as a command adds, refreshes and removes them."""

import codecs
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from kg.clean.text import excerpt
from kg.errors import Error, NotFoundError, UnreadableError
from kg.harvest import service_of
from kg.ingest import fetching
from kg.ingest.harvesting import harvested
from kg.ingest.locations import as_name, files_in, free_name, is_under, locate, name_parts
from kg.ingest.pool import Progress
from kg.model import Problem, Slice
from kg.settings import Settings
from kg.store import places, uploads
from kg.store.addresses import Addresses
from kg.store.copies import Copies
from kg.store.index import SourceStats
from kg.store.manifest import FORMAT, Folder, Manifest, Source
from kg.store.outputs import Outputs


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
        self.may_replace = False  # Whether new content may cost a source any share of its records.
        self.is_lenient = False  # Whether a source that was named may fail without the others.
        self.refused: list[Problem] = []  # Why those failed.
        self.touched: set[str] = set()  # The names of the sources that this command has looked at.
        self.notes: list[str] = []  # To be told once the write is committed.
        self.left_out: list[str] = []  # The files in added folders that bibkg wrote.
        self.addresses, self.outputs = Addresses(workspace), Outputs(workspace)
        without_secrets = (
            replace(s, location=self.addresses.location(s.location)) for s in manifest.sources
        )
        self._original = manifest = replace(manifest, sources=tuple(without_secrets))
        # All three are by location. `_before` has what each source was when the command began.
        self._before = {source.location: source for source in manifest.sources}
        self._sources = dict(self._before)
        self._folders = {folder.location: folder for folder in manifest.folders}
        self._named: set[str] = set()  # The locations that the user gave one by one.

    def manifest(self) -> Manifest:
        sources = tuple(sorted(self._sources.values(), key=lambda source: source.name))
        return Manifest(FORMAT, sources, tuple(self._folders.values()))

    @property
    def stored(self) -> list[Source]:
        return self.manifest().stored

    @property
    def stored_before(self) -> list[Source]:
        return self._original.stored

    def add(
        self,
        sources: Iterable[str],
        name: str | None = None,
        wanted: Slice | None = None,
        encoding: str | None = None,
    ) -> None:
        """Adds sources and folders. One that is known keeps its encoding if none is given."""
        for given in sources:
            self._add(given, name, wanted, encoding)
        self._follow_renames_in_copied_project()

    def _follow_renames_in_copied_project(self) -> None:
        """Lets a new file replace a source with the same bytes that is in the original project.

        This happens if a file was renamed in a copy of a project before bibkg ran there. An added
        folder that is left without sources is forgotten.
        """
        left_behind = places.left_behind(self.manifest(), self._workspace)
        new = {(s.hash, s.slice): s for s in self.stored if left_behind and not self.before(s)}
        for source in (source for source in left_behind if (source.hash, source.slice) in new):
            self.follow(source, new.pop((source.hash, source.slice)))
            for folder in [at for at in self._folders if is_under(source.location, at)]:
                if not any(is_under(location, folder) for location in self._sources):
                    del self._folders[folder]

    def _add(
        self, given: str, name: str | None, wanted: Slice | None, encoding: str | None
    ) -> None:
        """Adds one file, folder, URL, DOI or harvest, or takes a known one again."""
        location, encoding = self.addresses.location(locate(given)), encoding and _codec(encoding)
        if name is not None and (not name or name != as_name(name)):
            raise Error(f"'{name}' cannot name a source; try '{as_name(name) or 'papers'}'")
        if os.path.isdir(location):
            self._add_folder(location, name, wanted, encoding)
            return
        self._named.add(location)
        known = self._sources.get(location)
        namesakes = (other for other in self._sources.values() if other.name == name)
        if namesake := next((other for other in namesakes if other != known), None):
            # The same name is the same source, at a new place.
            self._before[location] = self._sources.pop(namesake.location)
        source_name = (
            name or (known and known.name) or free_name(name_parts(location), 1, self._names())
        )
        source = replace(known, name=source_name) if known else Source(source_name, location)
        self._fetch_and_store(
            source if encoding is None else replace(source, encoding=encoding), wanted
        )
        if known and known.name != source_name and location in self._sources:
            self._keep_beside(known, self._sources[location])
        elif not (known or name):
            self._follow_copies(
                [stored for stored in self.stored if stored.is_gone and _has_file_name(stored)]
            )

    def _keep_beside(self, old: Source, new: Source) -> None:
        """Keeps a source whose file now holds other content, which was added under a new name."""
        if old.hash in ("", new.hash) or self.may_replace or service_of(old.location):
            return
        rescued = uploads.rescue(self._workspace, old)
        if not rescued or str(rescued) == new.location:  # Only its slice has changed.
            return
        kept = replace(old, location=str(rescued), seen="", error="")
        self._sources[kept.location], self._before[kept.location] = kept, old
        if self._before[new.location] == old:
            del self._before[new.location]
        self.notes.append(f"{old.name} keeps its earlier content, now in {kept.location}")

    def _add_folder(
        self, location: str, name: str | None, wanted: Slice | None, encoding: str | None
    ) -> None:
        """Adds a folder and its files, or gives a known one a new name, slice or encoding."""
        known = self._folders.get(location)
        taken_names = {folder.name for folder in self._folders.values() if folder is not known}
        if name in taken_names:
            raise Error(f"another folder has the name '{name}'; choose another, or `kg remove` it")
        name = name or (known.name if known else free_name(name_parts(location), 1, taken_names))
        inside = [
            source for source in self._sources.values() if is_under(source.location, location)
        ]
        for source in inside:
            if known and name != known.name:
                source = replace(
                    source, name=self._name_in(Folder(name, location), source.location)
                )
            changed = source if encoding is None else replace(source, encoding=encoding)
            self._sources[source.location] = changed
        if encoding is None:
            encoding = known.encoding if known else ""
        self._folders[location] = Folder(name, location, wanted, (), encoding)
        if not self._scan(self._folders[location], keep_slices=False):
            raise Error(f"{location} holds no files")
        self._follow_copies(self.gone_from_folders())

    def _scan(self, folder: Folder, *, keep_slices: bool) -> list[str]:
        """Takes a folder's files as sources, and gives their locations.

        A new file that bibkg wrote is left out, unless it is a source's file that was renamed.
        """
        removed = {os.path.join(folder.location, path) for path in folder.removed}
        files = [path for path in files_in(folder.location, self._workspace) if path not in removed]
        for location in files:
            if known := self._sources.get(location):
                self._fetch_and_store(known, known.slice if keep_slices else folder.slice)
                continue
            name = self._name_in(folder, location)
            new = Source(name, location, encoding=folder.encoding)
            if location not in self.outputs:
                self._fetch_and_store(new, folder.slice)
            elif renamed := self._renamed_to(location):
                self._fetch_and_store(new, renamed.slice)
                self.follow(renamed, self._sources[location])
            else:
                self.left_out.append(location)
                self.notes.append(
                    f"left out {name}, which bibkg wrote; `kg add` the file to read it"
                )
        return files

    def _renamed_to(self, export: str) -> Source | None:
        """Gives the source whose file an export has replaced, if that file is now at this place."""
        replaced = self.outputs.replaced_by(export)
        for source in self.gone_from_folders() if replaced else ():
            moved = replace(source, location=export)
            if source.name == replaced or fetching.is_as_stored(moved, self._copies):
                return source
        return None

    def _name_in(self, folder: Folder, location: str) -> str:
        """Gives an unused source name for a file: the folder's name and the path within it."""
        inside = Path(location).relative_to(folder.location).parts
        parts = [*Path(folder.location).parts[1:-1], folder.name, *inside]
        return free_name(parts, len(inside) + 1, self._names())

    def _names(self) -> set[str]:
        return {source.name for source in self._sources.values()}

    def refresh(self) -> None:
        """Takes every source again, and finds the new and the renamed files of added folders."""
        scanned = {path for f in self._folders.values() for path in self._scan(f, keep_slices=True)}
        for source in [s for s in self._sources.values() if s.location not in scanned]:
            if source.hash or os.path.exists(source.location):
                self._fetch_and_store(source, source.slice)
            else:
                del self._sources[source.location]
        self._follow_copies(self.gone_from_folders())
        if left_behind := places.left_behind(self.manifest(), self._workspace):
            more = f" (and {len(left_behind) - 1} more)" if len(left_behind) > 1 else ""
            where = (
                f"is not where it was beside the workspace, so {left_behind[0].location} is read"
            )
            self.notes.append(f"{left_behind[0].name}{more} {where}")

    def recover_lost_copies(self, known: Mapping[str, SourceStats], cached: Manifest) -> None:
        """Takes again from its file each source that must be read, but has no intact copy."""
        earlier = {source.name: source for source in cached.stored}

        def is_lost(source: Source) -> bool:
            """Tells whether a source must be read, but has no intact copy to read from."""
            is_known = source.name in known and known[source.name].version == source.content
            return bool(source.hash) and not (is_known or self._copies.is_intact(source.hash))

        for source in filter(is_lost, [*self._sources.values()]):
            if not (source.is_remote or source.name in self.touched):
                self._fetch_and_store(replace(source, seen=""), source.slice)
            self.touched.add(source.name)
            if is_lost(source := self._sources[source.location]):
                # After an older manifest was restored, the copy that came later may be there.
                later = replace(source, hash=earlier.get(source.name, source).hash)
                source = replace(source, is_lost=True) if is_lost(later) else later
                self._sources[source.location] = source
        lost = {s: replace(s, is_lost=True) for s in self._original.sources if is_lost(s)}
        for source in (
            s for s in self.stored if self._before.get(s.location) in lost and not s.error
        ):
            now = "it was read from its file again, which has changed since"
            self.notes.append(f"{source.name}: its stored copy is missing or damaged, so {now}")
        self._before = {place: lost.get(source, source) for place, source in self._before.items()}
        originals = tuple(lost.get(source, source) for source in self._original.sources)
        self._original = replace(self._original, sources=originals)

    def remove(self, *sources: str) -> None:
        """Removes sources, or all under a folder, by name or by location."""
        for given in sources:
            self._remove(given)

    def _remove(self, given: str) -> None:
        """Removes the sources and folders that a name or a location means.

        A file that is still in an added folder is noted there, so that no refresh brings it back.
        """
        name, place = given.rstrip("/"), self.addresses.location(locate(given))
        sources, folders = list(self._sources.values()), list(self._folders.values())
        if gone := [source for source in sources if source.name == name]:
            place = gone[0].location
        elif not any(is_under(location, place) for location in (*self._sources, *self._folders)):
            namesakes = [folder.location for folder in folders if folder.name == name]
            if len(namesakes) > 1:
                raise Error(f"'{name}' fits {' and '.join(namesakes)}; give the folder's path")
            place = namesakes[0] if namesakes else place
        dropped = [folder for folder in folders if is_under(folder.location, place)]
        gone = gone or [source for source in sources if is_under(source.location, place)]
        if not (gone or dropped or (gone := [s for s in sources if is_under(s.name, name)])):
            raise NotFoundError(f"there is no source '{given}'; `kg status` lists them")
        self._sources = {source.location: source for source in sources if source not in gone}
        self._folders = {folder.location: folder for folder in folders if folder not in dropped}
        for at, folder in self._folders.items():
            inside = (s.location for s in gone if is_under(s.location, at) and not s.is_gone)
            paths = (os.path.relpath(location, at) for location in inside)
            self._folders[at] = replace(folder, removed=(*folder.removed, *paths))

    def before(self, source: Source) -> Source | None:
        """Gives the source as it was stored when the command began, perhaps under another name."""
        before = self._before.get(source.location)
        return before if before and before.hash else None

    def dropped(self) -> list[Source]:
        """Gives the sources that were stored when the command began, and have no successor."""
        succeeded = set(map(self.before, self.stored))
        return [source for source in self._original.stored if source not in succeeded]

    def still_holds(self, before: Source) -> bool:
        """Tells whether any source has the bytes that this one had, so that none are lost."""
        return any(other.hash == before.hash for other in self._sources.values())

    def reject(self, source: Source, cause: str, *, is_loss: bool = False) -> None:
        """Handles a source whose new content cannot be taken.

        If the user named it, the command fails, unless it is lenient. Otherwise the source keeps
        its earlier content, and `cause` is noted as its error.
        """
        before = self.before(source)
        if source.location in self._named:
            message = f"{source.name} stays as it was" if is_loss else f"cannot read {source.name}"
            if not self.is_lenient:
                raise UnreadableError(f"{message}: {cause}")
            if not before:
                self.refused.append(Problem(cause, None, True, source.name))
                del self._sources[source.location]
                return
        kept = before or replace(source, hash="")
        # A harvest goes on from where it last ended well.
        seen = (before.seen if before else "") if source.is_remote else source.seen
        self._sources[source.location] = replace(
            kept, name=source.name, location=source.location, seen=seen, error=cause
        )

    def gone_from_folders(self) -> list[Source]:
        """Gives the stored sources in added folders whose files no longer exist."""
        return [source for source in self.stored if self._is_in_folder(source) and source.is_gone]

    def new_in_folders(self) -> list[Source]:
        """Gives the sources that are new in added folders, and so could be renamed files."""
        new = (source for source in self.stored if not self.before(source))
        return [source for source in new if self._is_in_folder(source) and _has_file_name(source)]

    def was_gone(self, source: Source) -> bool:
        """Tells whether an earlier command has missed the source's file already."""
        return self._before[source.location].error == fetching.NO_FILE

    def follow(self, gone: Source, heir: Source) -> None:
        """Notes that a file was renamed. A name that the user chose, or uses in kg.toml, stays."""
        del self._sources[gone.location]
        if not self.before(heir):
            self._before[heir.location] = self._before[gone.location]
            is_chosen = gone.name in self._settings.own_sources or not _has_file_name(gone)
            name = gone.name if is_chosen else heir.name
            encoding = gone.encoding or heir.encoding
            self._sources[heir.location] = replace(heir, name=name, encoding=encoding)
            self.touched.add(name)

    def _follow_copies(self, gone: list[Source]) -> None:
        """Follows each file that is gone to the one that has the same bytes, if there is one."""
        present = [
            source for source in self.stored if gone and not (source.is_remote or source.is_gone)
        ]
        copies = {(source.hash, source.slice): source.location for source in present}
        for source in gone:
            if location := copies.get((source.hash, source.slice)):
                self.follow(source, self._sources[location])

    def _is_in_folder(self, source: Source) -> bool:
        return any(is_under(source.location, location) for location in self._folders)

    def _fetch_and_store(self, source: Source, wanted: Slice | None) -> None:
        """Stores a fresh copy of a file, a download or a harvest, or rejects it if that fails."""
        self.touched.add(source.name)
        self._sources[source.location] = source
        url = self.addresses.url(source.location)
        try:
            if service := service_of(source.location):
                is_limited = not (self.takes_all or source.hash)
                options = self._copies, self._settings, self._progress, is_limited
                digest, seen = harvested(replace(source, location=url), service, *options)
            elif source.is_remote:
                digest = fetching.download(url, wanted, self._copies, self._settings)
                seen = ""
            elif self._is_unchanged(source, wanted):
                return
            else:
                digest, seen = fetching.copy(source.location, wanted, self._copies)
        except Error as error:
            self.reject(replace(source, seen=""), str(error))
        else:
            if digest != source.hash and self._copies.has_same_content(source.hash, digest):
                digest = source.hash
            self._sources[source.location] = replace(
                source, hash=digest, slice=wanted, seen=seen, error=""
            )

    def _is_unchanged(self, source: Source, wanted: Slice | None) -> bool:
        """Tells from a file's size and times whether it can be skipped without being read."""
        if not (self._trusts_times and source.seen and source.slice == wanted):
            return False
        if source.error and (self.may_replace or source.location in self._named):
            return False
        if source.hash and not self._copies.is_intact(source.hash):
            return False
        path = Path(source.location)
        return path.exists() and fetching.size_and_times(path.stat()) == source.seen


def _has_file_name(source: Source) -> bool:
    """Tells a source that is called after its file from one that the user has named."""
    return source.name.rpartition("/")[2] == as_name(os.path.basename(source.location))


def _codec(name: str) -> str:
    """Gives Python's name for an encoding, or "" for "auto"."""
    try:
        if name == "auto":
            return ""
        "a".encode(name)  # Refuses the codecs that are not for text, such as "zip".
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise Error(f"{excerpt(name)} is no encoding; name one like windows-1250 or gbk") from None
