"""The paths of entities under the base IRI: dblp's where it has one, ASCII, without a dot."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence

from kg.clean.text import words

SLUG_WORDS, HASH_DIGITS = 6, 10


def escaped(identifier: str) -> str:
    """Writes an identifier as a readable path of its own: "10.1145/1.2" as "10_1145/1_2"."""
    return re.sub(r"[^a-zA-Z0-9/-]|(?<=/)/|/$", _escape, identifier)


def _escape(match: re.Match[str]) -> str:
    return "_" if match[0] == "." else "".join(f"~{byte:02X}" for byte in match[0].encode())


def from_dblp(area: str, key: str) -> str:
    """Gives the path for one of dblp's keys in an area such as "rec", with its dots escaped."""
    return f"{area}/{key}".replace(".", "~2E")


def slug(text: str, *identity: object) -> str:
    """Gives the first words of `text`, then a hash of what tells the entity from others."""
    digest = hashlib.sha256("\n".join(map(str, identity)).encode()).hexdigest()
    return "-".join([*_readable(text), digest[:HASH_DIGITS]])


def _readable(text: str) -> list[str]:
    """Gives the first few ASCII words of a text, for a slug."""
    return [word[:20] for word in words(text) if word.isascii()][:SLUG_WORDS]


def slug_words(path: str) -> list[str]:
    """Gives the readable words of a path that `slug` made, or none for any other path."""
    match = re.fullmatch(r"\w+/(?:title|name|ambiguous)/([a-z0-9-]+)-[0-9a-f]{10}", path)
    return match[1].split("-") if match else []


def is_slug_of(path: str, names: Sequence[str]) -> bool:
    """Tells whether a path's readable words are those of one of the names."""
    return bool(path_words := slug_words(path)) and path_words in map(_readable, names)


def first_uncontested(options: Sequence[Sequence[str]]) -> list[str]:
    """Gives each entity the first of its possible paths that no other entity could have."""
    claims = Counter(path for paths in options for path in paths)
    return [next((path for path in paths if claims[path] == 1), paths[-1]) for paths in options]
