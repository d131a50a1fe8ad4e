"""`uploads/`: the user's files that exist nowhere else. None is ever written over."""

import filecmp
import io
import secrets
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO

from kg.clean.text import clean_text
from kg.store.copies import Copies
from kg.store.files import replacing, sync
from kg.store.manifest import Source

NAME = "uploads"


def keep(workspace: Path, name: str, content: IO[bytes]) -> Path:
    """Saves a file. If another has its name, it gets a number; the same file is saved only once."""
    name = clean_text(name).replace("\\", "/").rpartition("/")[2].lstrip(". ")[-60:] or "upload"
    stem, dot, extension = name.partition(".")
    (folder := workspace / NAME).mkdir(exist_ok=True)
    draft = folder / f".{secrets.token_hex(8)}"
    try:
        with replacing(draft) as file:
            shutil.copyfileobj(content, file)
        for number in count(1):
            path = folder / (f"{stem}-{number}{dot}{extension}" if number > 1 else name)
            with suppress(FileExistsError):
                path.touch(exist_ok=False)  # Takes the name before another process can.
                draft.replace(path)
                sync(folder)
                break
            if filecmp.cmp(draft, path, shallow=False):
                break
    finally:
        draft.unlink(missing_ok=True)
    return path


def rescue(workspace: Path, source: Source) -> Path | None:
    """Gives a file with a source's stored content: its own if unchanged, or else a saved copy."""
    if not (copies := Copies(workspace)).is_intact(source.hash):
        return None
    packed, data = copies.path(source.hash).read_bytes(), copies.read(source.hash)
    original = Path(source.location)
    if not source.is_remote and original.is_file() and original.read_bytes() in (packed, data):
        return original
    return keep(workspace, Path(source.name).name.removesuffix(".gz"), io.BytesIO(data))
