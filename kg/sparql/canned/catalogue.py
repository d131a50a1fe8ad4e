"""The canned queries' files."""

import re
from functools import lru_cache
from pathlib import Path

from kg.errors import NotFoundError
from kg.sparql.canned.files import Canned, parse

NAME = re.compile(r"[\w-]{1,100}")


def load(path: Path) -> Canned:
    """Gives the query in a file. If the file cannot be read, the query's `error` says why."""
    try:
        stat = path.stat()
        return _load(path, (stat.st_ctime_ns, stat.st_size))
    except OSError as error:
        return Canned(path.stem, error=f"its file cannot be read: {error.strerror}")
    except UnicodeError:
        return Canned(path.stem, error="its file is not UTF-8; save it as UTF-8")


@lru_cache(maxsize=512)
def _load(path: Path, version: tuple[int, ...]) -> Canned:
    """Parses a file. `version` is only a key of the cache, so that a changed file is read again."""
    return parse(path.stem, path.read_text("utf-8-sig"))


class Catalogue:
    """The user's query files and the shipped ones. The user's wins if two have one name."""

    def __init__(self, own: Path, shipped: Path) -> None:
        self._own_folder, self._shipped_folder = own, shipped
        self._shipped: dict[str, Canned] = {}

    def get(self, name: str) -> Canned:
        if NAME.fullmatch(name):
            for folder in (self._own_folder, self._shipped_folder):
                if (path := folder / f"{name}.rq").is_file():
                    return load(path)
        raise NotFoundError(f"there is no canned query '{name[:100]}'; `kg queries` lists them")

    def shipped(self, name: str) -> Canned:
        """Gives our query of that name, never the user's, since pages rely on its columns."""
        if name not in self._shipped:
            self._shipped[name] = load(self._shipped_folder / f"{name}.rq")
        return self._shipped[name]

    def is_own(self, name: str) -> bool:
        """Tells whether the user has a query file of that name."""
        return (self._own_folder / f"{name}.rq").is_file()

    def all(self) -> list[Canned]:
        """Gives every query, sorted by name. One with an unusable file name carries an error."""
        folders = self._own_folder, self._shipped_folder
        paths = (path for folder in folders for path in folder.glob("[!.]*.rq"))
        names = sorted({path.stem for path in paths if path.is_file()})
        advice = "name the file with letters, digits and hyphens only"
        return [self.get(n) if NAME.fullmatch(n) else Canned(n, error=advice) for n in names]
