"""Translates the regular expressions that mean the same to Oxigraph's engine and to DuckDB's."""

import re

from kg.sparql.syntax.tree import UnsupportedError

MAX_PATTERN = 300  # Characters.
# The classes of digits, spaces and word characters are ASCII in DuckDB, and Unicode in Oxigraph.
WORD = r"\pL\pM\p{Nd}\p{Nl}\p{Pc}\x{200c}\x{200d}\x{24b6}-\x{24e9}"
CLASSES = {"d": r"\p{Nd}", "s": r"\t-\r\x{85}\pZ", "w": WORD}
LITERAL = r"\\[.\\+*?()|\[\]{}^$/-]"
ITEM = rf"(?:[^\\\[\]&~^-]|{LITERAL})"
CLASS = r"\\[dsw]|\\[pP](?:[LMNPSZ]|\{[LMNPSZ][a-z]?\})"
SET = rf"\[\^?(?:{ITEM}(?:-{ITEM})?|{CLASS})++-?\]"
ATOM = rf"[^\\\[\](){{}}*+?|^$]|{LITERAL}|{CLASS}|\\[DSW]|{SET}|\)"
SAFE = re.compile(
    rf"(?:(?:{ATOM})(?:(?:[*+?]|\{{\d\d?(?:,\d?\d?)?\}})\??)?|\((?:\?:)?|[|^$]|\\[bB])*+"
)
BRACKETS_OR_ESCAPE = re.compile(r"\[(?:\\.|[^\]])*\]|\\.")


def translated(pattern: str, flags: str) -> str:
    """Gives the pattern for DuckDB. With \\b or \\B, it is right only for text in ASCII."""
    if pattern.startswith("(?i)"):
        pattern, flags = pattern[4:], f"{flags}i"
    if set(flags) - set("ism") or len(pattern) > MAX_PATTERN:
        raise UnsupportedError("these flags of a regular expression, or one so long")
    head = f"(?{''.join(sorted(set(flags)))})" if flags else ""
    if not SAFE.fullmatch(pattern):
        raise UnsupportedError("a regular expression that the two engines may read differently")
    return head + BRACKETS_OR_ESCAPE.sub(_with_unicode_classes, pattern)


def _with_unicode_classes(match: re.Match[str]) -> str:
    """Gives an escape or a bracketed set with its digit, space and word classes made Unicode."""
    if match[0].startswith("["):
        return re.sub(r"\\(.)", lambda escape: CLASSES.get(escape[1], escape[0]), match[0])
    letter = match[0][1]
    members = CLASSES.get(letter.lower())
    if not members:
        return match[0]
    return f"[^{members}]" if letter.isupper() else f"[{members}]"


def replacement(pattern: str, text: str) -> str:
    """Gives the replacement for DuckDB.

    The engines differ on empty matches, and on what may follow a group's number.
    """
    try:
        compiled = re.compile(re.sub(r"\\[bB]", "", pattern))
    except re.error:
        raise UnsupportedError("a wrong regular expression") from None
    may_be_empty = compiled.search("")
    groups = re.findall(r"\$([0-9])(?!\w)", text)
    is_plain = "\\" not in text and len(groups) == text.count("$")
    if may_be_empty or not is_plain or any(int(group) > compiled.groups for group in groups):
        raise UnsupportedError("a replacement that the two engines may make differently")
    return text.replace("$", "\\")
