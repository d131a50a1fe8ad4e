"""Stores a copy of a file or a download."""

import gzip
import io
import os
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, cast
from urllib.parse import quote

from kg.errors import UnreadableError
from kg.harvest.client import wait_for_turn
from kg.model import Slice
from kg.settings import Settings
from kg.store.copies import Copies, unpacking
from kg.store.manifest import Source

CHUNK = 1 << 20
TRIES = 3
GZIP_MAGIC = b"\x1f\x8b"
NO_FILE = "there is no such file"
SETTLED_NS = 2e9  # A file changed within one tick of its clock may change again unnoticed.
DOI_INTERVAL = 0.21  # Crossref answers five a second.
DOWNLOAD_SECONDS = 3600
# https://citation.doi.org/docs.html
CSL = "application/vnd.citationstyles.csl+json, application/x-bibtex;q=0.5"
ANY = "application/x-bibtex, application/xml, application/json, text/turtle, */*;q=0.5"


def copy(location: str, wanted: Slice | None, copies: Copies) -> tuple[str, str]:
    """Stores a copy of a file, and tries again if the file changes while it is read.

    Gives the copy's hash and the file's `size_and_times`. The latter is "" if the file changed so
    recently that a further change might not show in its times.
    """
    for _ in range(TRIES):
        try:
            file = open(location, "rb")  # noqa: SIM115
        except OSError as error:
            raise UnreadableError(_why_unopenable(location, error)) from None
        with file:
            before = os.fstat(file.fileno())
            digest, seen = _store_copy(file, wanted, copies), size_and_times(before)
            if not file.seekable() or size_and_times(os.fstat(file.fileno())) == seen:
                is_settled = time.time_ns() - before.st_ctime_ns > SETTLED_NS
                return digest, seen if is_settled else ""
        time.sleep(0.2)
    raise UnreadableError("it keeps changing while it is read; try again when it is complete")


def is_as_stored(source: Source, copies: Copies) -> bool:
    """Tells whether a source's file still holds what was read from it."""
    with suppress(UnreadableError), TemporaryDirectory() as folder:
        digest, _ = copy(source.location, source.slice, fresh := Copies(Path(folder)))
        return digest == source.hash or copies.has_same_content(source.hash, digest, fresh)
    return False


def stored_content(source: Source, copies: Copies) -> bytes | None:
    """Gives what was read from a source: from its copy, or else from its unchanged file."""
    if copies.is_intact(source.hash):
        return copies.read(source.hash)
    with suppress(UnreadableError), TemporaryDirectory() as folder:
        digest, _ = copy(source.location, source.slice, fresh := Copies(Path(folder)))
        return fresh.read(digest) if digest == source.hash else None
    return None


def size_and_times(stat: os.stat_result) -> str:
    """Gives a text that changes when a file does, so that an unchanged one need not be read."""
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def download(location: str, wanted: Slice | None, copies: Copies, settings: Settings) -> str:
    """Gives the hash of the copy of what a URL or a DOI leads to."""
    from kg import http
    from kg.store.graph import ChunkReader

    url, accept, contact = location, ANY, ""
    if location.startswith("doi:"):
        url, accept = f"{settings.doi_resolver.rstrip('/')}/{quote(location[4:])}", CSL
        contact = settings.services.contact
        wait_for_turn("doi", DOI_INTERVAL)
    headers = {"Accept": accept, "User-Agent": http.user_agent(contact)}

    def fetch() -> str:
        with http.request("GET", url, seconds=DOWNLOAD_SECONDS, headers=headers) as reply:
            chunks = reply.chunks(settings.limits.download_mb, "download_mb")
            return _store_copy(io.BufferedReader(ChunkReader(chunks)), wanted, copies)

    return http.retried(fetch, after_failures=False)


def _store_copy(file: io.BufferedReader, wanted: Slice | None, copies: Copies) -> str:
    """Stores a file's bytes, or only the wanted slice of them, and gives the copy's hash."""
    from kg.readers.parts import refuse_foreign
    from kg.readers.slices import sliced

    refuse_foreign(head := file.peek(4096))
    is_gzipped = head.startswith(GZIP_MAGIC)
    if not wanted:
        return copies.keep(iter(partial(file.read, CHUNK), b""), is_gzipped=is_gzipped)
    with unpacking():
        stream = cast(BinaryIO, gzip.open(file)) if is_gzipped else file  # noqa: SIM115
        return copies.keep(sliced(stream, wanted), is_gzipped=False)


def _why_unopenable(location: str, error: OSError) -> str | None:
    if not isinstance(error, FileNotFoundError):
        return error.strerror
    return "its name is not UTF-8; rename it" if "\ufffd" in location else NO_FILE
