"""Brings a folder up to date with a site's files, and leaves every other file in it alone."""

import json
import os
import shutil
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from kg.errors import Error
from kg.jobs.destination import Destination
from kg.store.files import copy_access, exchange, replacing
from kg.store.outputs import SITE_LISTING, site_listing

STAGING = ".kg-site-new"
Listing = dict[str, int | None]  # The checksum of each file, by its name.


def update(folder: Path, files: Iterable[tuple[str, bytes]], destination: Destination) -> int:
    """Writes the site's files into the folder, and gives the number that changed or were removed.

    They all change at once where the system allows. Files that the user edited are archived first.
    """
    folder.mkdir(parents=True, exist_ok=True)
    folder = folder.resolve()
    twin = folder.with_name(f".{folder.name}{STAGING}")
    before = site_listing(folder)
    _remove(folder / STAGING, twin)
    try:
        for name in before:
            destination.check(folder / name)
        names, changed = _stage(folder, files, before)
        if not changed and names == before:
            return 0
        outgoing = [name for name in (*changed, *before.keys() - names) if before.get(name)]
        if edited := [name for name in outgoing if _is_edited(folder / name, before[name])]:
            destination.keep_archive(folder, sorted(edited))
        # The twin stands in while the folder changes. The folder then returns to its place, since
        # a server or a shell may have it open.
        try:
            shutil.copytree(folder, twin, symlinks=True, copy_function=os.link)
            _put_in_place(twin, changed, before, names)
            exchange(folder, twin)
        except OSError:  # A mount point, a parent that is read-only, a file system without links.
            _put_in_place(folder, changed, before, names)
        else:
            _put_in_place(twin, changed, before, names)
            exchange(folder, twin)
    finally:
        _remove(folder / STAGING, twin)
    return len(changed) + len(before.keys() - names)


def _is_edited(path: Path, checksum: int | None) -> bool:
    return path.is_file() and zlib.crc32(path.read_bytes()) != checksum


def _stage(
    folder: Path, files: Iterable[tuple[str, bytes]], before: Collection[str]
) -> tuple[Listing, list[str]]:
    """Writes the changed files aside, by number. Gives the listing, and the changed ones' names."""
    (folder / STAGING).mkdir()
    names, changed = Listing(), list[str]()
    for name, data in files:
        names[name] = zlib.crc32(data)
        if (path := folder / name).exists():
            if name == ".nojekyll" and name not in before:  # The user has made it, and keeps it.
                del names[name]
                continue
            if name not in before:
                raise Error(f"{path} is in the way, and kg site did not write it; move it")
            if path.read_bytes() == data:
                continue
        if path.is_symlink():  # Its target is elsewhere, and cannot be swapped with the rest.
            with replacing(path) as file:
                file.write(data)
            continue
        (staged := folder / STAGING / str(len(changed))).write_bytes(data)
        copy_access(path, staged)
        changed.append(name)
    return names, changed


def _put_in_place(folder: Path, changed: Sequence[str], before: Listing, names: Listing) -> None:
    """Moves the staged files into the folder, deletes obsolete ones, and updates the listing."""
    # The changed files are first listed without checksums. After a crash, the next run then knows
    # that they are ours, whether they are old or new.
    _write_listing(folder, before | dict.fromkeys(changed))
    for number, name in enumerate(changed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / STAGING / str(number)).replace(folder / name)
    _remove(folder / STAGING)
    for path in (folder / name for name in before.keys() - names):
        if path.resolve().is_relative_to(folder):
            path.unlink(missing_ok=True)
            with suppress(OSError):
                path.parent.rmdir()
    _write_listing(folder, names)


def _write_listing(folder: Path, names: Listing) -> None:
    with replacing(folder / SITE_LISTING) as file:
        file.write(json.dumps(names, indent=0, sort_keys=True).encode())


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
