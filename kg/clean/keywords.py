"""Folds the spellings of a keyword into one."""

import re
from functools import lru_cache

PLURALS = (
    (r"(?<=\w{2})(?<!ser)(?<!spec)ies$", "y"),
    (r"(?<=ss|ch|sh)es$|(?<=x)es$", ""),
    (r"(?<=aly)ses$", "sis"),
    (r"(?<=\w{3})(?<![sui])(?<!ic)(?<!ie)(?<!bia)(?<!new)(?<!diabete)s$", ""),
)


@lru_cache(maxsize=1 << 15)
def folded_keyword(keyword: str) -> str:
    """Gives "neural network" for "Neural-Networks"."""
    text = " ".join(re.sub("[-‐‑–]", " ", keyword.lower()).split())
    for plural, singular in PLURALS:
        if re.search(plural, text):
            return re.sub(plural, singular, text)
    return text
