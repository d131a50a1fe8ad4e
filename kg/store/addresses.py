"""`addresses.json`: the sources' URLs that hold a key or a password. Only its owner can read it."""

import json
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path

from kg.clean.privacy import without_secrets
from kg.errors import Error

NAME = "addresses.json"
URL = re.compile(r"(?i)((?:oai:)?https?://)(?:[^/?#]*@)?([^?#]*)")
ANY_KEY = re.compile(r"(?i)[?&][\w-]*key=")


class Addresses:
    """Keeps secret URLs out of the manifest, which has them without login and query, numbered."""

    def __init__(self, workspace: Path) -> None:
        self._path, self._stored = workspace / NAME, dict[str, str]()
        try:
            with suppress(FileNotFoundError):
                self._stored = json.loads(self._path.read_bytes())
        except (OSError, ValueError) as error:
            raise Error(f"cannot read {self._path}: {error}") from None
        self._urls = dict(self._stored)

    def location(self, given: str) -> str:
        """Gives a numbered stand-in for a URL that holds a secret, and any other text unchanged."""
        url = URL.match(given)
        if not url or (without_secrets(given) == given and not ANY_KEY.search(given)):
            return given
        known = (location for location, address in self._urls.items() if address == given)
        options = (f"{url[1]}{url[2]}#private-{number}" for number in count(1))
        location = next(known, "") or next(option for option in options if option not in self._urls)
        self._urls[location] = given
        return location

    def url(self, location: str) -> str:
        return self._urls.get(location, location)

    def with_new(self, locations: Collection[str]) -> bytes | None:
        """Gives the file's bytes with the URLs of these locations too, or None if it has them."""
        new = {location: url for location, url in self._urls.items() if location in locations}
        return self._encoded(self._stored | new)

    def without(self, locations: Collection[str]) -> bytes | None:
        """Gives the file's bytes without these locations, or None if it has none of them."""
        return self._encoded({at: url for at, url in self._stored.items() if at not in locations})

    def _encoded(self, urls: dict[str, str]) -> bytes | None:
        return None if urls == self._stored else json.dumps(urls, indent=1).encode()
