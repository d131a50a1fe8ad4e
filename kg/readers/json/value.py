"""Reads JSON of unknown quality. Keys match in any case, and missing or odd values are empty."""

import math
import re
from collections.abc import Iterator
from functools import cached_property

from kg.clean.text import first_text, text_key


class Json:
    def __init__(self, value: object) -> None:
        self.value = value

    @cached_property
    def members(self) -> dict[str, object]:
        """An object's members by their keys in lower case; empty for any other value."""
        items = self.value.items() if isinstance(self.value, dict) else ()
        return {key.lower(): value for key, value in items}

    def has(self, *keys: str) -> bool:
        return all(key in self.members for key in keys)

    def __getitem__(self, key: str) -> "Json":
        return Json(self.members.get(key))

    def __iter__(self) -> Iterator["Json"]:
        """Gives a list's items. A lone value counts as a list of one, as dblp writes those."""
        if isinstance(self.value, list):
            return map(Json, self.value)
        return iter([] if self.value is None else [self])

    @property
    def text(self) -> str:
        """A string or a number as text; for a list, its first item."""
        value = self.value
        while isinstance(value, list):
            value = value[0] if value else None
        if isinstance(value, float):  # Data frames write 12 as 12.0, and a gap as NaN.
            return str(value).removesuffix(".0") if math.isfinite(value) else ""
        return str(value) if type(value) in (str, int) else ""

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self if item.text]

    def first(self, *keys: str) -> str:
        """Gives the text of the first of these members that has one, or ""."""
        return first_text(self[key].text for key in keys)

    def label(self, key: str) -> str:
        """Gives a member that names a choice, in a form that is equal for PART_OF and part-of."""
        return text_key(self.first(key))

    @property
    def name(self) -> str:
        """The text, or the name of an object that stands in its place."""
        return self.text or self.first("name")

    @property
    def count(self) -> int | None:
        """A whole number, also where it is written as a string."""
        return int(self.text) if re.fullmatch(r"[0-9]{1,18}", self.text) else None

    def language(self, key: str) -> str:
        """Gives a member that is a language tag, in a form that RDF allows, or else ""."""
        tag = self.first(key).replace("_", "-").lower()
        return tag if re.fullmatch(r"[a-z]{2,3}(?:-[a-z]{2})?", tag) else ""
