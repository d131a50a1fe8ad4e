"""Folds the spellings of a keyword into one."""

import re
from functools import lru_cache

PLURAL = re.compile(r"\w{3,}(?<![sui])(?<!ic)s$")


@lru_cache(maxsize=1 << 15)
def folded_keyword(keyword: str) -> str:
    """Gives "neural network" for "Neural-Networks"."""
    text = " ".join(re.sub("[-‐‑–]", " ", keyword.lower()).split())
    return PLURAL.sub(lambda last: _singular(last[0]), text)


@lru_cache(maxsize=1 << 15)
def _singular(word: str) -> str:
    from simplemma import is_known, lemmatize

    # A new term, such as "microservices", inflects like the word that it ends in.
    ends = (word[at:] for at in range(max(len(word) - 4, 1)))
    if end := next((ending for ending in ends if is_known(ending, "en")), ""):
        return word.removesuffix(end) + lemmatize(end, "en").lower()
    return word if word.endswith("es") else word[:-1]  # "Bayes", but "LLMs".
