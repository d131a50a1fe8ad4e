"""Translates Lucene's classic query syntax to that of FTS5, and refuses what that cannot say."""

import re
from collections.abc import Iterator

from kg.clean.text import WORD, excerpt
from kg.errors import QueryError
from kg.store.search import searchable

MAX_TOKENS = 200
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|&&|\|\||[()+!"-]|(?:\\.?|(?!&&|\|\|)[^\s()!"\\])+')
ALIASES = {"&&": "AND", "||": "OR", "!": "NOT", "-": "NOT"}
UNKNOWN = {
    r":": "fields, but a property before its words",
    r"~": "fuzzy words or distances",
    r"\^": "boosts",
    r"[\[\]{}]": "ranges",
    r"^/": "regular expressions",
    r"\?|\*.|^\*": "wildcards but a * at the end of a word",
}


def translated(text: str, *, needs_all: bool) -> str:
    """Gives an FTS5 query in which only letters and digits are quoted, or "" for no words."""
    tokens = [ALIASES.get(token, token) for token in TOKEN.findall(text)]
    if len(tokens) > MAX_TOKENS:
        raise QueryError(f"a text search may have at most {MAX_TOKENS} words and operators")
    try:
        expression = _clauses(rest := iter([*tokens, ")"]), needs_all)
        if next(rest, None) is None:
            return expression
    except StopIteration:
        pass
    raise QueryError(f"an operator, a quote or a bracket is misplaced in {excerpt(text)}")


def _clauses(tokens: Iterator[str], needs_all: bool) -> str:
    """Reads up to a closing bracket. As in Lucene, AND makes both its neighbours needed."""
    clauses: list[list[str]] = []  # Each has "+" for needed, "NOT" or "", and its expression.
    while (token := next(tokens)) != ")":
        sign = "+" if needs_all else ""
        if token in ("AND", "OR") and clauses:
            sign, token = "+" if token == "AND" else "", next(tokens)
            if clauses[-1][0] != "NOT" and (sign or needs_all):
                clauses[-1][0] = sign
        if token in ("+", "NOT"):
            sign, token = token, next(tokens)
        if token in ("AND", "OR", "NOT", "+", ")", '"'):
            raise StopIteration
        clauses.append([sign, _clauses(tokens, needs_all) if token == "(" else _phrase(token)])
    needed, optional, unwanted = (
        [f"({part})" for sign, part in clauses if sign == wanted and part]
        for wanted in ("+", "", "NOT")
    )
    if unwanted and not (needed or optional):
        raise QueryError("a text search, and each bracket in it, needs a word that is wanted")
    # Beside needed words, the others only raise the score.
    any_word = [f"({' OR '.join(optional + needed[:1])})"] if optional else []
    wanted = " AND ".join(needed + any_word)
    return wanted and " NOT ".join([f"({wanted})", *unwanted])


def _phrase(token: str) -> str:
    """Gives a word or a quoted phrase for FTS5, and refuses Lucene's syntax that FTS5 lacks."""
    unescaped = "" if token[0] == '"' else re.sub(r"\\.", "_", token)
    for syntax, name in UNKNOWN.items():
        if re.search(syntax, unescaped):
            raise QueryError(f"text search takes no {name}, as in {excerpt(token)}")
    phrase = " ".join(WORD.findall(searchable(token)))
    return phrase and f'"{phrase}"{"*" if unescaped.endswith("*") else ""}'
