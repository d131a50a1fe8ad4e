"""`uploads/`: the files of sources that have no file elsewhere. None is ever written over."""

import gzip
from contextlib import suppress
from pathlib import Path

from kg.clean.text import clean_text
from kg.store.copies import Copies
from kg.store.files import sync
from kg.store.manifest import Source

NAME = "uploads"


def keep(workspace: Path, name: str, data: bytes) -> Path:
    """Saves a file. If another has its name, it gets a number; the same file is saved only once."""
    name = clean_text(name).replace("\\", "/").rpartition("/")[2].lstrip(". ")[-60:] or "upload"
    stem, dot, extension = name.partition(".")
    (folder := workspace / NAME).mkdir(exist_ok=True)
    path, number = folder / name, 1
    while True:
        with suppress(FileExistsError), path.open("xb") as file:
            file.write(data)
        if path.is_file() and path.read_bytes() == data:
            sync(path)
            return path
        number += 1
        path = folder / f"{stem}-{number}{dot}{extension}"


def rescue(workspace: Path, source: Source) -> Path:
    """Gives a file with a source's stored content, which is saved if its own file lacks that."""
    packed = Copies(workspace).path(source.hash).read_bytes()
    data, own = gzip.decompress(packed), Path(source.location)
    if not source.is_remote and own.is_file() and own.read_bytes() in (packed, data):
        return own
    return keep(workspace, Path(source.name).name.removesuffix(".gz"), data)
