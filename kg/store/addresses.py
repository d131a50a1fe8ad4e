"""`addresses.json`: the sources' URLs that hold a key or a password. Only its owner can read it."""

import json
import os
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

from kg.clean.privacy import without_secrets
from kg.errors import Error
from kg.store.files import replacing

NAME = "addresses.json"
URL = re.compile(r"(?i)((?:oai:)?https?://)(?:[^/?#]*@)?([^?#]*)")
ANY_KEY = re.compile(r"(?i)[?&][\w-]*key=")


class Addresses:
    """Elsewhere, such a source's location is its URL without login and query, and a number."""

    def __init__(self, workspace: Path) -> None:
        self._path, self._stored = workspace / NAME, dict[str, str]()
        try:
            with suppress(FileNotFoundError):
                self._stored = json.loads(self._path.read_bytes())
        except (OSError, ValueError) as error:
            raise Error(f"cannot read {self._path}: {error}") from None
        self._urls = dict(self._stored)

    def location(self, given: str) -> str:
        url = URL.match(given)
        if not url or (without_secrets(given) == given and not ANY_KEY.search(given)):
            return given
        known = (each for each, its in self._urls.items() if its == given)
        options = (f"{url[1]}{url[2]}#private-{number}" for number in count(1))
        location = next(known, "") or next(each for each in options if each not in self._urls)
        self._urls[location] = given
        return location

    def url(self, location: str) -> str:
        return self._urls.get(location, location)

    def save(self, locations: Collection[str]) -> None:
        """Keeps the URLs of these locations, and forgets the others."""
        if (
            kept := {each: url for each, url in self._urls.items() if each in locations}
        ) != self._stored:
            with replacing(self._path) as file:
                os.fchmod(file.fileno(), 0o600)
                file.write(json.dumps(kept, indent=1).encode())
            self._stored = kept
