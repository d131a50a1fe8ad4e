"""Says which bibkg built a cache, as far as that can show in it.

`tests/store/test_version.py` fails when one of the numbers should have been raised.
"""

import unicodedata
from functools import cache

from msgspec import Struct

LAYOUT = 12  # Raise it when the index's tables, the columns or the model's classes change.
RESULTS = 14  # Raise it when the same sources and decisions give another graph, or other problems.
LIBRARIES = (
    "charset-normalizer", "duckdb", "ftfy", "lxml", "pycountry", "pylatexenc", "pyoxigraph",
    "simplemma",
    "python-calamine", "rapidfuzz",
)  # fmt: skip


class Version(Struct, frozen=True):
    results: int
    libraries: tuple[str, ...]  # The versions of those that can change a result, or a file.


@cache
def current_version() -> Version:
    from importlib.metadata import version

    libraries = (f"{name} {version(name)}" for name in LIBRARIES)
    return Version(RESULTS, (*libraries, f"Unicode {unicodedata.unidata_version}"))
