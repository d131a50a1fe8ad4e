"""Lists of words that belong to a language. Each is a file in `words/`, whose heading says what."""

from functools import cache
from pathlib import Path

from kg.clean.text import words


@cache
def word_list(name: str) -> frozenset[str]:
    """Gives a list's words in lower case and without accents."""
    lines = (Path(__file__).with_name("words") / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in words(line))


SMALL_WORDS = word_list("english_function_words")
# Names come in any language. In a title these may be telling words, such as "DoS" and "die".
FUNCTION_WORDS = SMALL_WORDS | word_list("other_function_words")
