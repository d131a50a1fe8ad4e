"""Reads JSON of unknown quality. Keys match in any case, and missing or odd values are empty."""

from collections.abc import Iterator
from functools import cached_property

from kg.clean.text import first_text


class Json:
    def __init__(self, value: object) -> None:
        self.value = value

    @cached_property
    def members(self) -> dict[str, object]:
        items = self.value.items() if isinstance(self.value, dict) else ()
        return {key.lower(): value for key, value in items}

    def has(self, *keys: str) -> bool:
        return all(key in self.members for key in keys)

    def __getitem__(self, key: str) -> "Json":
        return Json(self.members.get(key))

    def __iter__(self) -> Iterator["Json"]:
        """A list's items. A lone value counts as a list of one, which is how dblp writes one."""
        if isinstance(self.value, list):
            return map(Json, self.value)
        return iter([] if self.value is None else [self])

    @property
    def text(self) -> str:
        """A string or a number as text; for a list, its first item."""
        value = self.value
        while isinstance(value, list):
            value = value[0] if value else None
        return str(value) if type(value) in (str, int, float) else ""

    @property
    def texts(self) -> list[str]:
        return [item.text for item in self if item.text]

    def first(self, *keys: str) -> str:
        return first_text(self[key].text for key in keys)
