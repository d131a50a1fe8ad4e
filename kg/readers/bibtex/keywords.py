"""Finds the keywords in a field that has no commas or semicolons between them."""

import re

SEPARATOR = re.compile(r"[,;|]")
UNINDENTED_LINE = re.compile(r"(?<=\S) ?\n(?=\S)")
PHRASE = re.compile(r"\s(?:and|of|for|in|on|the|to|with|by|de|des|et|und|\\?&|-+)\s|\([A-Z]{2}")
MAX_WORDS_IN_TERM = 4
MAX_WORDS_IN_PHRASE = 9


def with_separators(keywords: str, *, are_tags: bool) -> str:
    """Gives the field with semicolons between its keywords. A tag is always one word."""
    if SEPARATOR.search(keywords):
        return keywords
    if UNINDENTED_LINE.search(keywords) and not are_tags:  # EndNote writes one a line.
        return UNINDENTED_LINE.sub(";", keywords)
    words = keywords.split()
    longest = MAX_WORDS_IN_PHRASE if PHRASE.search(keywords) else MAX_WORDS_IN_TERM
    # Whoever joins words with an underscore does so because a space would separate them.
    is_list = are_tags or len(words) > longest or ("_" in keywords and "$" not in keywords)
    return ";".join(words) if is_list else keywords
