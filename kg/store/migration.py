"""Reads what workspaces of formats 1 and 2 hold otherwise. The next write stores it as format 3."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from msgspec import DecodeError, msgpack
from msgspec.structs import replace

from kg.clean.text import distinct
from kg.model import Fingerprint, Name
from kg.store import uploads
from kg.store.history import Link, Meaning
from kg.store.manifest import FORMAT, NAME, Manifest

REDIRECTS = "redirects.tsv"  # Each line had a retired path, a tab and its successor.
OLD_INDEX = "index.sqlite"  # In format 1, each generation had its own.


def with_relative_paths(manifest: Manifest, workspace: Path) -> Manifest:
    """Gives an old manifest's entries their paths from the workspace.

    Earlier formats have only absolute paths, even if their project has been copied or moved.
    """
    if manifest.format == FORMAT:
        return manifest
    local = (Path(source.location) for source in manifest.sources if not source.is_remote)
    project = next(filter(None, (_former_project(file, workspace) for file in local)), None)

    def path_to(location: str) -> str:
        place = Path(location)
        if place.parent.name == uploads.NAME and (workspace / uploads.NAME / place.name).is_file():
            return f"{uploads.NAME}/{place.name}"
        is_inside = project and place.is_relative_to(project)
        return os.path.relpath(place, project / workspace.name) if project and is_inside else ""

    sources = (replace(source, path=path_to(source.location)) for source in manifest.sources)
    folders = (
        replace(
            folder,
            path=path_to(folder.location),
            removed=tuple(os.path.relpath(file, folder.location) for file in folder.removed),
        )
        for folder in manifest.folders
    )
    return Manifest(manifest.format, tuple(sources), tuple(folders))


def _former_project(file: Path, workspace: Path) -> Path | None:
    """Gives the folder that held both a file and the workspace, if the file has come along.

    A namesake proves that only if the original is gone, or still has its workspace beside it.
    """
    for project in reversed(file.parents):
        has_namesake = (workspace.resolve().parent / file.relative_to(project)).is_file()
        if has_namesake and (not file.exists() or (project / workspace.name / NAME).exists()):
            return project
    return None


def history_of_format_1(workspace: Path) -> Iterator[bytes]:
    """Yields lines for `iris.jsonl`, which format 1 lacked, from its redirects and its cache."""
    with suppress(FileNotFoundError):
        moves = (workspace / REDIRECTS).read_text("ascii", "replace").splitlines()
        for old, _, new in (line.partition("\t") for line in reversed(moves)):  # The newest counts.
            yield Meaning(old, moved_to=new).line
    for path in sorted(workspace.glob(f"cache/*/{OLD_INDEX}")):
        yield from (meaning.line for meaning in _meanings_in(path.as_uri()))


def _meanings_in(uri: str) -> Iterator[Meaning]:
    """Yields what each IRI stood for according to an index of format 1."""
    with (
        suppress(sqlite3.Error, DecodeError, LookupError),  # The cache may be gone or damaged.
        closing(sqlite3.connect(f"{uri}?mode=ro&immutable=1", uri=True)) as db,
    ):
        records: dict[str, list[Fingerprint]] = defaultdict(list)
        for _, stage, path, *_, payload in db.execute("SELECT * FROM mentions"):
            if stage == 0 and (mention := msgpack.decode(payload))[0] == "Record":
                records[path].append(_fingerprint(mention[1]))
        for (payload,) in db.execute("SELECT payload FROM entities ORDER BY path"):
            tag, path, *fields = msgpack.decode(payload)
            if tag == "Publication":
                fingerprints = distinct([_fingerprint(fields[0]), *records[path]])
                yield Meaning(path, fingerprints, _links(*fields))
            elif tag == "Person" and not fields[2]:  # One who is the author of nothing.
                yield Meaning(path)


# In that cache a work and a publication are arrays, so their fields are known by position.
def _fingerprint(work: list[Any]) -> Fingerprint:
    """Gives the fingerprint of a work that format 1 stored as an array."""
    title, signatures, year, (dblp, dois, others) = work[2], work[5] + work[6], work[9], work[23:26]
    identifiers = *([f"dblp:{dblp}"] if dblp else []), *(f"doi:{doi}" for doi in dois), *others
    return Fingerprint(title, signatures[0][0][1] if signatures else "", year, identifiers)


def _links(work: list[Any], *fields: Any) -> tuple[Link, ...]:
    """Gives the links of a publication that format 1 stored as an array."""
    authors, editors, venue, volume = fields[4:8]
    people = zip(authors + editors, work[5] + work[6], strict=True)
    places = zip(fields[10], work[37], strict=True) if len(fields) > 10 else ()
    links = [("venue", venue, ""), ("volume", volume, "")]
    links += [("person", path, str(Name(*signature[0]))) for path, signature in people]
    links += [("institution", path, affiliation[1]) for path, affiliation in places]
    return distinct(link for link in links if link[1])
