"""The nodes of a JSON-LD document in schema.org's terms, read without its context."""

import re
from collections.abc import Iterator

from kg.clean.text import first_text
from kg.readers.json.value import Json

PREFIX = re.compile(r"^(?:https?://schema\.org/|schema:|sdo:)")
ALIASES = {"id": "@id", "type": "@type"}  # schema.org's context defines these.


class Node:
    """A thing or a plain value. `index` has the fullest description of each thing, by its id."""

    def __init__(self, value: Json, index: dict[str, Json]) -> None:
        self.json, self.index = value, index

    @property
    def id(self) -> str:
        return self.json.first("@id")

    @property
    def types(self) -> list[str]:
        return [PREFIX.sub("", name) for name in self.json["@type"].texts]

    @property
    def literal(self) -> str:
        return self.json.text or self.json.first("@value")

    @property
    def name(self) -> str:
        return self.literal or self.first("name")

    def values(self, *keys: str) -> list["Node"]:
        """Gives the values of these properties, with each reference replaced by what it names."""
        values = (item for key in keys for value in self.json[key] for item in _items(value))
        return [Node(self.index.get(v.first("@id") or v.text, v), self.index) for v in values]

    def texts(self, *keys: str) -> list[str]:
        """Gives the plain values of these properties, and the addresses that they link to."""
        values = (value for key in keys for value in self.json[key])
        return [text for value in values if (text := value.text or value.first("@value", "@id"))]

    def first(self, *keys: str) -> str:
        return first_text(self.texts(*keys))


def root_of(document: Json) -> Node:
    """Gives a document's root node, with an index by which references to ids are followed."""
    plain = Json(_with_plain_keys(document.value))
    described = sorted(_things(plain), key=lambda thing: len(thing.members))
    return Node(plain, {thing.first("@id"): thing for thing in described if thing.first("@id")})


def _items(value: Json) -> Json | list[Json]:
    """Gives the items of a JSON-LD "@list", or any other value as a list of one."""
    return value["@list"] if value.has("@list") else [value]


def _with_plain_keys(value: object) -> object:
    """Gives a copy whose keys lack schema.org's prefix, and spell "@id" and "@type" with "@"."""
    if isinstance(value, dict):
        return {ALIASES.get(k) or PREFIX.sub("", k): _with_plain_keys(v) for k, v in value.items()}
    return list(map(_with_plain_keys, value)) if isinstance(value, list) else value


def _things(value: Json) -> Iterator[Json]:
    """Yields every object in a value, at any depth."""
    for thing in value:
        if thing.members:
            yield thing
            for key in thing.members:
                yield from _things(thing[key])
