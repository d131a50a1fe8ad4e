"""Names the sources that a user gives, and stores a copy of each."""

import codecs
import gzip
import io
import os
import time
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast
from urllib.parse import quote, unquote, urlsplit

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi, doi_in_link
from kg.clean.text import clean_text, excerpt
from kg.errors import Error, NotFoundError, UnreadableError
from kg.harvest import service_of, short_form
from kg.harvest.client import wait_for_turn
from kg.ingest.harvesting import harvested
from kg.ingest.pool import Progress
from kg.model import Slice
from kg.settings import Settings
from kg.store.copies import Copies
from kg.store.manifest import NAME, Folder, Manifest, Source

CHUNK = 1 << 20
TRIES = 3
SETTLED_NS = 2e9  # A file changed within one tick of its clock may change again unnoticed.
DOI_INTERVAL = 0.21  # Crossref answers five a second.
DOWNLOAD_SECONDS = 3600
# https://citation.doi.org/docs.html
CSL = "application/vnd.citationstyles.csl+json, application/x-bibtex;q=0.5"
ANY = "application/x-bibtex, application/xml, application/json, text/turtle, */*;q=0.5"


def locate(given: str) -> str:
    """Gives the one spelling of a path, URL, DOI or harvest."""
    is_url = given.lower().startswith(("http://", "https://"))
    if not os.path.exists(given) and (harvest := short_form(given)):
        return _storable(harvest)
    if not os.path.exists(given) and (doi := doi_in_link(given)):
        return f"doi:{doi}"
    if given.lower().startswith("doi:") and not os.path.exists(given):
        raise Error(f"{given} is not a DOI; one looks like doi:10.1145/3572848.3577504")
    return _storable(given if is_url else os.path.abspath(os.path.expanduser(given)))


def _storable(location: str) -> str:
    """Replaces what is not UTF-8, so that the manifest can hold the name, and report it."""
    return os.fsencode(location).decode(errors="replace")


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
        self._workspace, self._settings, self._trusts_times = (
            workspace.resolve(),
            settings,
            trusts_times,
        )
        self._copies, self._progress = Copies(workspace), progress
        self.takes_all = False  # Whether a new harvest may be of any size.
        self._before = {source.location: source for source in manifest.sources}
        self._sources = dict(self._before)
        self._folders = {folder.location: folder for folder in manifest.folders}
        self._named: set[str] = set()  # The locations that the user gave one by one.
        self.touched: set[str] = set()  # Names.

    def manifest(self, generation: int) -> Manifest:
        sources = sorted(self._sources.values(), key=lambda source: source.name)
        return Manifest(
            generation=generation, sources=tuple(sources), folders=tuple(self._folders.values())
        )

    def add(self, given: str, name: str | None, wanted: Slice | None, encoding: str | None) -> None:
        """Adds a source or a folder. One that is known keeps its encoding if none is given."""
        location, encoding = locate(given), encoding and _codec(encoding)
        if name is not None and (not name or name != _tidy(name)):
            raise Error(f"'{name}' cannot name a source; try '{_tidy(name) or 'papers'}'")
        if os.path.isdir(location):
            self._add_folder(location, name, wanted, encoding)
            return
        self._named.add(location)
        known = self._sources.get(location)
        rival = next((s for s in self._sources.values() if s.name == name and s is not known), None)
        if rival:  # The same name is the same source, at a new place.
            del self._sources[rival.location]
        name = name or (known.name if known else self._free_name(_name_parts(location), 1))
        source = replace(known, name=name) if known else Source(name, location)
        self._take(source if encoding is None else replace(source, encoding=encoding), wanted)

    def _add_folder(
        self, location: str, name: str | None, wanted: Slice | None, encoding: str | None
    ) -> None:
        known = self._folders.get(location)
        if name and known and name != known.name:
            self.remove(location)
        name = name or (known.name if known else _tidy(os.path.basename(location)))
        if encoding is None:
            encoding = known.encoding if known else ""
        else:
            inside = (s for s in self._sources.values() if _under(s.location, location))
            self._sources |= {s.location: replace(s, encoding=encoding) for s in inside}
        self._folders[location] = Folder(name, location, wanted, encoding=encoding)
        if not self._scan(self._folders[location], keep_slices=False):
            raise Error(f"{location} holds no files")

    def _scan(self, folder: Folder, *, keep_slices: bool) -> list[str]:
        files = [path for path in self._files(folder.location) if path not in folder.removed]
        for location in files:
            if known := self._sources.get(location):
                self._take(known, known.slice if keep_slices else folder.slice)
            else:
                inside = Path(location).relative_to(folder.location).parts
                parts = [*Path(folder.location).parts[1:-1], folder.name, *inside]
                name = self._free_name(parts, len(inside) + 1)
                self._take(Source(name, location, encoding=folder.encoding), folder.slice)
        return files

    def _files(self, folder: str) -> Iterator[str]:
        for parent, folders, names in os.walk(folder):
            is_ours = Path(parent).resolve() == self._workspace
            if is_ours or (NAME in names and "kg.toml" in names):
                folders.clear()
                continue
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            paths = (os.path.join(parent, name) for name in sorted(names) if name[0] != ".")
            yield from map(_storable, filter(os.path.isfile, paths))

    def _free_name(self, parts: list[str], count: int) -> str:
        """Makes a name of the last `count` parts, and as many more as it takes to be unique."""
        taken = {source.name for source in self._sources.values()}
        options = [_tidy("/".join(parts[-n:])) for n in range(count, max(count, len(parts)) + 1)]
        options += [f"{options[0]}-{n}" for n in range(2, len(taken) + 3)]
        return next(option for option in options if option and option not in taken)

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
        gone = [s for s in sources if s.name == name] or [
            s for s in sources if _under(s.location, place)
        ]
        gone = gone or [s for s in sources if _under(s.name, name)]
        folders = [f for f in self._folders.values() if _under(f.location, place) or f.name == name]
        if not (gone or folders):
            raise NotFoundError(f"there is no source '{given}'; `kg status` lists them")
        self._sources = {at: s for at, s in self._sources.items() if s not in gone}
        self._folders = {
            at: replace(
                f, removed=(*f.removed, *(s.location for s in gone if _under(s.location, at)))
            )
            for at, f in self._folders.items()
            if f not in folders
        }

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
                digest, seen = self._download(source.location, wanted), ""
            elif self._is_unchanged(source, wanted):
                return
            else:
                digest, seen = self._copy(source.location, wanted)
        except Error as error:
            if source.location in self._named:
                raise UnreadableError(f"cannot read {source.name}: {error}") from None
            self._sources[source.location] = replace(
                source, seen=source.seen * source.is_remote, error=str(error)
            )
        else:
            self._sources[source.location] = replace(
                source, hash=digest, slice=wanted, seen=seen, error=""
            )

    def _is_unchanged(self, source: Source, wanted: Slice | None) -> bool:
        if not (self._trusts_times and source.seen and source.slice == wanted):
            return False
        if source.error and source.location in self._named:
            return False
        has_copy = not source.hash or self._copies.path(source.hash).exists()
        return (
            has_copy
            and os.path.exists(source.location)
            and _seen(os.stat(source.location)) == source.seen
        )

    def _copy(self, location: str, wanted: Slice | None) -> tuple[str, str]:
        for _ in range(TRIES):
            try:
                file = open(location, "rb")  # noqa: SIM115
            except OSError as error:
                raise UnreadableError(_why_not(location, error)) from None
            with file:
                before = os.fstat(file.fileno())
                digest = self._keep(file, wanted)
                if not file.seekable() or _seen(os.fstat(file.fileno())) == _seen(before):
                    is_settled = time.time_ns() - before.st_ctime_ns > SETTLED_NS
                    return digest, _seen(before) if is_settled else ""
            time.sleep(0.2)
        raise UnreadableError("it keeps changing while it is read; try again when it is complete")

    def _download(self, location: str, wanted: Slice | None) -> str:
        from kg import http
        from kg.store.graph import ChunkReader

        url, accept, contact = location, ANY, ""
        if location.startswith("doi:"):
            url, accept = f"{self._settings.doi_resolver.rstrip('/')}/{quote(location[4:])}", CSL
            contact = self._settings.services.contact
            wait_for_turn("doi", DOI_INTERVAL)
        headers = {"Accept": accept, "User-Agent": http.user_agent(contact)}
        with http.request("GET", url, seconds=DOWNLOAD_SECONDS, headers=headers) as reply:
            chunks = reply.chunks(self._settings.limits.download_mb, "download_mb")
            return self._keep(io.BufferedReader(ChunkReader(chunks)), wanted)

    def _keep(self, file: io.BufferedReader, wanted: Slice | None) -> str:
        from kg.readers.parts import refuse_foreign
        from kg.readers.slices import sliced

        refuse_foreign(head := file.peek(4096))
        is_gzipped = head.startswith(b"\x1f\x8b")
        if not wanted:
            return self._copies.keep(iter(partial(file.read, CHUNK), b""), is_gzipped=is_gzipped)
        try:
            stream = cast(BinaryIO, gzip.open(file)) if is_gzipped else file  # noqa: SIM115
            return self._copies.keep(sliced(stream, wanted), is_gzipped=False)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise UnreadableError(f"its gzip data is cut short or damaged ({error})") from None


def _codec(name: str) -> str:
    """Gives Python's name for an encoding, or "" for "auto"."""
    try:
        if name == "auto":
            return ""
        "a".encode(name)  # Refuses the codecs that are not for text, such as "zip".
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise Error(f"{excerpt(name)} is no encoding; name one like windows-1250 or gbk") from None


def _why_not(location: str, error: OSError) -> str | None:
    if not isinstance(error, FileNotFoundError):
        return error.strerror
    return "its name is not UTF-8; rename it" if "\ufffd" in location else "there is no such file"


def _seen(stat: os.stat_result) -> str:
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _under(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def _name_parts(location: str) -> list[str]:
    """Gives the parts of a path, or of a URL without its login and query, which may be secret."""
    if location.startswith("/"):
        return list(Path(location).parts[1:])
    if location.startswith("doi:"):
        return [f"doi/{clean_doi(location)}"]
    if (service := service_of(location)) and service.name != "oai":
        return [location.replace(":", "/", 1)]
    try:
        url = urlsplit(location.removeprefix("oai:"))
    except ValueError as error:
        raise Error(f"{location} is not a URL: {error}") from None
    return [f"{url.hostname}{unquote(url.path)}"]


def _tidy(name: str) -> str:
    """Makes a name fit for a URL's path, and for the part of a record's id before the "#"."""
    segments = clean_text(name).replace("#", "_").split("/")
    return "/".join(segment for segment in segments if segment.strip("."))
