"""Finds the sources' files after a workspace has been copied, moved or cloned.

The manifest has two places for each: its path from the workspace, which holds when the whole
project moves, and its absolute location, which holds when the workspace moves alone.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from kg.store.manifest import Folder, Manifest, Source

Entry = TypeVar("Entry", Source, Folder)


def located(manifest: Manifest, workspace: Path, last_seen: Mapping[str, str]) -> Manifest:
    """Gives each entry its present location. `last_seen` has those that the cache knew, by path."""
    home = os.path.realpath(workspace)
    entries: list[Source | Folder] = [*manifest.sources, *manifest.folders]
    moved = (e for e in entries if e.path and _beside(home, e.path) != e.location)
    # If a file has come along, so has the folder that holds both it and the workspace. What is
    # missing in that folder has been deleted, and must not be read from the original project.
    reach = max((_height(e.path) for e in moved if _is_there(home, e)), default=0)

    def place(entry: Entry) -> Entry:
        if not entry.path:
            return entry
        if _height(entry.path) <= reach:
            return replace(entry, location=_beside(home, entry.path))
        if _beside(home, entry.path) == entry.location and os.path.exists(entry.location):
            return entry
        return replace(entry, location=last_seen.get(entry.path, entry.location))

    sources, folders = (*map(place, manifest.sources),), (*map(place, manifest.folders),)
    return Manifest(manifest.format, sources, folders)


def with_paths(manifest: Manifest, workspace: Path) -> Manifest:
    """Gives each entry the path to its location. One that is not there keeps the path it has."""
    home = os.path.realpath(workspace)

    def place(entry: Entry) -> Entry:
        is_local = entry.location.startswith("/")
        if entry.path and is_local and not os.path.exists(entry.location):
            return entry
        return replace(entry, path=os.path.relpath(entry.location, home) if is_local else "")

    sources, folders = (*map(place, manifest.sources),), (*map(place, manifest.folders),)
    return Manifest(manifest.format, sources, folders)


def left_behind(manifest: Manifest, workspace: Path) -> list[Source]:
    """Gives the sources whose files have not come along with the workspace."""
    home = os.path.realpath(workspace)
    elsewhere = (s for s in manifest.sources if s.path and _beside(home, s.path) != s.location)
    return [source for source in elsewhere if not source.is_gone]


def _beside(home: str, path: str) -> str:
    """Gives the absolute location of a path that starts at the workspace `home`."""
    return os.path.normpath(os.path.join(home, path))


def _height(path: str) -> int:
    """Counts the folders that a path goes up."""
    return path.split("/").count("..")


def _is_there(home: str, entry: Source | Folder) -> bool:
    """Tells whether an entry's file or folder has come along with the workspace.

    A folder above the workspace is there wherever the workspace is, so it does not count.
    """
    return not entry.path.endswith("..") and os.path.exists(_beside(home, entry.path))
