"""Brings a folder up to date with a site's files, and leaves every other file in it alone."""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from kg.errors import Error
from kg.store.files import replacing

LISTING, STAGING = ".kg-site.json", ".kg-site-new"


def update(folder: Path, files: Iterable[tuple[str, bytes]]) -> int:
    """Gives the number of files that changed. They are all made before any is put in place."""
    folder.mkdir(parents=True, exist_ok=True)
    listing, staging = folder / LISTING, folder / STAGING
    before = set(json.loads(listing.read_bytes())) if listing.exists() else set()
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir()
    try:
        names, changed = set[str](), list[Path]()
        for name, data in files:
            names.add(name)
            if (path := folder / name).exists():
                if name not in before:
                    raise Error(f"{path} is in the way, and kg site did not write it; move it")
                if path.read_bytes() == data:
                    continue
            (staging / str(len(changed))).write_bytes(data)
            changed.append(path)
        _list(listing, before | names)
        for number, path in enumerate(changed):
            path.parent.mkdir(parents=True, exist_ok=True)
            (staging / str(number)).replace(path)
    finally:
        shutil.rmtree(staging)
    gone = [folder / name for name in before - names]
    for path in (each for each in gone if each.resolve().is_relative_to(folder.resolve())):
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    _list(listing, names)
    return len(changed) + len(gone)


def _list(path: Path, names: set[str]) -> None:
    data = json.dumps(sorted(names), indent=0).encode()
    if not (path.exists() and path.read_bytes() == data):
        with replacing(path) as file:
            file.write(data)
