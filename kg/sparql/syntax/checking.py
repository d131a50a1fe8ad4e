"""Lets Oxigraph check a query without running it, and words its errors for people."""

import re
import secrets
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise

from pyoxigraph import BlankNode, NamedNode, Store

from kg.clean.text import excerpt
from kg.errors import QueryError
from kg.sparql.messages import READ_ONLY
from kg.sparql.syntax import tree
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import Scanned, edited, scan_query, walk
from kg.vocabulary import QUERY_PREFIXES

SERVICE = re.compile("service", re.IGNORECASE)
UPDATES = ("INSERT", "DELETE", "LOAD", "CLEAR", "DROP", "CREATE", "COPY", "MOVE", "ADD", "WITH")
WORD, PADDING = re.compile(r"\S+"), " " * 24
# A sentence among the tokens that Oxigraph expected.
RULE = re.compile(r"(?:^expected |, )([A-Z][a-zA-Z*]* [a-zA-Z*?]+ [^\"\[\]]{10,}?)(?:, |$)")
BLANK = "urn:bibkg:blank:"


def _as_blank(term: object) -> object:
    """Gives the blank node that an IRI stands for. VALUES cannot hold a SERVICE's blank nodes."""
    if isinstance(term, NamedNode) and term.value.startswith(BLANK):
        return BlankNode(term.value.removeprefix(BLANK))
    return term


FUNCTIONS = {NamedNode(BLANK): _as_blank}


def check(text: str, base: str) -> None:
    """Fails unless the text is a query that has no SERVICE left in it."""
    if _syntax_error(text, base):
        raise explained(text, base)


def _syntax_error(text: str, base: str) -> str:
    """Gives Oxigraph's syntax error, or "". A SERVICE counts as one.

    No pattern finds every spelling of SERVICE that Oxigraph accepts ("trueSERVICE"). So a copy is
    parsed in which those seven letters are others, which breaks the keyword and nothing else.
    """
    stand_ins = defaultdict[str, str](lambda: "".join(secrets.choice("jkqwxz") for _ in range(7)))
    copy = SERVICE.sub(lambda match: stand_ins[match[0]], text)
    try:
        Store().query(copy, base_iri=base, prefixes=QUERY_PREFIXES, custom_functions=FUNCTIONS)  # type: ignore[arg-type]
    except SyntaxError as error:
        return error.msg
    return ""


def check_federated(query: Scanned) -> None:
    """Checks a query that may have SERVICE, by parsing it as GRAPH, which has the same grammar."""
    edits = []
    for node, following in pairwise(walk(query.body)):
        if node.is_word("SERVICE"):
            edits.append((node.start, node.end, "GRAPH  "))
            if following.is_word("SILENT"):
                edits.append((following.start, following.end, " " * 6))
    with suppress(RuntimeError):  # A function that only the other side knows.
        check(edited(query.text, edits), query.base)


def explained(text: str, base: str) -> QueryError:
    """Gives an error that says where and why Oxigraph refuses the text."""
    query = scan_query(text)
    if query.form in UPDATES:
        return QueryError(READ_ONLY)
    for node in walk(query.body):
        if node.kind == "name" and query.iri(node) is None and not SERVICE.search(node.text):
            prefix = node.text.partition(":")[0]
            return _error_at(text, node.start, f"the prefix '{prefix}:' is not declared")
    if variable := _ungrouped(query):
        return QueryError(
            f"syntax error: {variable} is selected beside an aggregate; add it to GROUP BY"
        )
    # Oxigraph reports the end of the longest keyword that it tried, which lies past the fault.
    # With room after each word, that end is still beside the word at which it was tried.
    padded = WORD.sub(rf"\g<0>{PADDING}", text)
    message = _syntax_error(padded, base)
    if not (match := re.match(r"error at (\d+):(\d+): (.*)", message, re.DOTALL)):
        return QueryError(f"syntax error: {excerpt(message, 200)}")
    at = _unpadded_position(text, padded, int(match[1]), int(match[2]))
    if rule := RULE.search(match[3]):
        return _error_at(text, at, rule[1])
    rest = text[at:].strip()
    cause = f"did not expect {excerpt(rest, 25)}" if rest else "the query ends too early"
    return _error_at(text, at, cause)


def _ungrouped(query: Scanned) -> str:
    """Gives a variable that a grouping query selects, though it does not group by it."""
    with suppress(tree.UnsupportedError, RecursionError):
        for part in tree.walk(parse(query)):
            if isinstance(part, tree.Select) and (part.keys or part.aggregates):
                plain = (
                    column.variable for column in part.columns if column.value == column.variable
                )
                keys = {key.variable for key in part.keys}
                if variable := next((name for name in plain if name not in keys), ""):
                    return variable
    return ""


def _unpadded_position(text: str, padded: str, line: int, column: int) -> int:
    """Gives the start in `text` of the word at or after which a place in `padded` lies."""
    reached = sum(len(earlier) + 1 for earlier in padded.split("\n")[: line - 1]) + column - 1
    for number, word in enumerate(WORD.finditer(text), 1):
        if word.end() + number * len(PADDING) > reached:
            return word.start()
    return len(text.rstrip())


def _error_at(text: str, position: int, cause: str) -> QueryError:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return QueryError(f"syntax error at line {line}, column {column}: {cause}")
