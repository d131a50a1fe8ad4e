"""`manifest.json`: the sources, and the cache that was built from them."""

from pathlib import Path

import msgspec
from msgspec import Struct

from kg.errors import Error
from kg.model import Problem, Slice
from kg.store.files import replacing

FORMAT = 2
NAME = "manifest.json"


class Source(Struct, frozen=True, omit_defaults=True):
    name: str
    location: str  # An absolute path, a URL, "doi:…" or a harvest. Never served.
    hash: str = ""  # Of the stored copy; "" for a folder's file that could never be read.
    slice: Slice | None = None
    # A file's size and times when it was stored, or where a harvest ended: to tell what changed.
    seen: str = ""
    error: str = ""  # Why the last try to read it failed.
    encoding: str = ""  # The one that the user named, if any.

    @property
    def content(self) -> str:
        """Gives what tells whether the source must be read again."""
        return f"{self.hash} {self.slice} {self.encoding}"

    @property
    def is_remote(self) -> bool:
        return not self.location.startswith("/")

    @property
    def is_gone(self) -> bool:
        return not (self.is_remote or Path(self.location).exists())


class Folder(Struct, frozen=True, omit_defaults=True):
    name: str
    location: str
    slice: Slice | None = None
    removed: tuple[str, ...] = ()  # Locations that `refresh` must not bring back.
    encoding: str = ""


class Manifest(Struct, frozen=True):
    format: int = FORMAT
    generation: int = 0
    index: int = 0  # The generation that was last built from nothing, and so began the index.
    sources: tuple[Source, ...] = ()
    folders: tuple[Folder, ...] = ()

    @property
    def stored(self) -> list[Source]:
        return [source for source in self.sources if source.hash]

    @property
    def failures(self) -> list[Problem]:
        """Gives a problem for each source that could not be read when that was last tried."""
        return [
            Problem(s.error + ("; kept what it gave before" if s.hash else ""), None, True, s.name)
            for s in self.sources
            if s.error
        ]


class _Version(Struct):
    format: int


def read(workspace: Path) -> Manifest | None:
    path = workspace / NAME
    try:
        data = path.read_bytes()
        if (version := msgspec.json.decode(data, type=_Version).format) > FORMAT:
            raise Error(
                f"{workspace} has workspace format {version}, which is newer than this bibkg's "
                f"format {FORMAT}; upgrade bibkg"
            )
        return msgspec.json.decode(data, type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Error(f"{path} is damaged ({error}); restore it from a backup") from None


def write(workspace: Path, manifest: Manifest) -> None:
    with replacing(workspace / NAME) as file:
        file.write(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
