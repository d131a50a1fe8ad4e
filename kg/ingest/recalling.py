"""Joins the sources that the manifest lists with what the cache remembers of them."""

from pathlib import Path

from msgspec.structs import replace

from kg.ingest.locations import is_under
from kg.store import migration, places
from kg.store.manifest import Manifest, Source


def recalled(listed: Manifest, cached: Manifest, workspace: Path) -> Manifest:
    """Gives the sources at their present locations, each with its file's times and last error."""
    last_seen = {source.path: source.location for source in cached.sources}
    last_seen |= {folder.path: folder.location for folder in cached.folders}
    present = places.located(migration.with_relative_paths(listed, workspace), workspace, last_seen)
    remembered = places.located(cached, workspace, {}).sources
    notes = {(source.location, source.content): source for source in remembered}

    def with_notes(source: Source) -> Source:
        """Gives the source with the last error, and a file's times, that the cache has for it."""
        note = notes.get((source.location, source.content), source)
        return replace(source, error=note.error, seen=(source if source.is_remote else note).seen)

    taken = {key for source in present.sources for key in (source.name, source.location)}
    # The manifest does not list a folder's files that could never be read.
    unreadable = (
        source
        for source in remembered
        if not source.hash
        and taken.isdisjoint([source.name, source.location])
        and any(is_under(source.location, folder.location) for folder in present.folders)
    )
    return replace(present, sources=(*map(with_notes, present.sources), *unreadable))
