"""Says which bibkg a generation is from, as far as that can show in it.

`tests/store/test_version.py` fails when one of the numbers should have been raised.
"""

import unicodedata
from functools import cache

from msgspec import Struct

LAYOUT = 6  # Raise it when the index's tables, the columns or the model's classes change.
OLDEST_READABLE_LAYOUT = 1
RESULTS = 6  # Raise it when the same sources and decisions give another graph, or other problems.
LIBRARIES = (
    "charset-normalizer", "ftfy", "lxml", "pycountry", "pylatexenc", "pyoxigraph",
    "python-calamine", "rapidfuzz",
)  # fmt: skip


class Version(Struct, frozen=True):
    layout: int = 1
    results: int = 0
    libraries: tuple[str, ...] = ()  # The versions of those that can change a result.

    @property
    def is_readable(self) -> bool:
        return OLDEST_READABLE_LAYOUT <= self.layout <= LAYOUT


@cache
def current_version() -> Version:
    from importlib.metadata import version

    libraries = (f"{name} {version(name)}" for name in LIBRARIES)
    return Version(LAYOUT, RESULTS, (*libraries, f"Unicode {unicodedata.unidata_version}"))
