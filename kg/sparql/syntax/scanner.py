"""Cuts a query into tokens and brackets, with their positions. It judges nothing: Oxigraph does.

https://www.w3.org/TR/sparql11-query/#grammar
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from kg.vocabulary import QUERY_PREFIXES

LOCAL = r"(?:[\w:%\u00b7-\U000effff-]|\\[^\w\s]|\\_|\.++(?=[\w:%\\-]))*+"
TOKEN = re.compile(
    rf"""(?:\s++|\#[^\r\n]*+)*+(?:
      (?P<iri><(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU])*+>)
    | (?P<string>\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z)
        |'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
        |"(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?)
    | (?P<var>[?$][\w\u00b7-\U000effff]++)
    | (?P<blank>_:{LOCAL})
    | (?P<name>(?:[^\W\d_][\w.-]{{0,200}}+(?<!\.))?:{LOCAL})
    | (?P<number>[+-]?(?:\d++(?:\.\d++|\.(?=[eE][+-]?\d))?|\.\d++)(?:[eE][+-]?\d++)?)
    | (?P<language>@[a-zA-Z]++(?:--?[a-zA-Z0-9]++)*+)
    | (?P<word>\w++)
    | (?P<mark>\^\^|&&|\|\||[!<>]=|.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
ABSOLUTE = re.compile(r"<[a-zA-Z][\w+.-]*:")
CLOSERS = {"{": "}", "(": ")", "[": "]"}
FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
# The functions that give another value each time.
CHANGING = frozenset({"NOW", "RAND", "UUID", "STRUUID", "BNODE"})


class Node(NamedTuple):
    """A token, or a pair of brackets with what is in them; its kind is then the opening one."""

    kind: str
    text: str  # Of a word, in upper case.
    start: int
    end: int
    children: Sequence["Node"] = ()

    def is_word(self, *words: str) -> bool:
        return self.kind == "word" and self.text in words


Edit = tuple[int, int, str]  # Replaces the text from a start to an end.


def scan(text: str) -> list[Node]:
    """Gives the text's nodes. What is in a bracket that is never closed stands in its place."""
    # For each open bracket: the bracket, its position, its nodes, and whether it is an expression.
    stack: list[tuple[str, int, list[Node], bool]] = [("", 0, [], False)]
    end = 0
    while (match := TOKEN.match(text, end)) and (kind := match.lastgroup):
        token, start, end = match[kind], match.start(kind), match.end()
        opener, opened, nodes, is_expression = stack[-1]
        if token in CLOSERS:
            is_inner = token == "(" and (is_expression or not opener or _takes_expression(nodes))
            stack.append((token, start, [], is_inner))
        elif token == CLOSERS.get(opener):
            stack.pop()
            stack[-1][2].append(Node(opener, "", opened, end, nodes))
        elif kind == "iri" and is_expression and nodes and _is_operand(nodes[-1]):
            token = "<=" if token[1] == "=" else "<"  # As in "?y<2020&&?z>2".
            end = start + len(token)
            nodes.append(Node("mark", token, start, end))
        else:
            nodes.append(Node(kind, token.upper() if kind == "word" else token, start, end))
    return [node for _, _, nodes, _ in stack for node in nodes]


def _takes_expression(before: list[Node]) -> bool:
    """Tells whether a bracket after these nodes is no list, path or row of VALUES."""
    is_call = any(node.is_word("FILTER", "BIND") for node in before[-2:])
    return (is_call and before[-1].kind != "(") or bool(before and before[0].is_word("SELECT"))


def _is_operand(node: Node) -> bool:
    """Whether a node can end an operand, so that a "<" after it compares and starts no IRI."""
    return node.kind not in ("mark", "word") or node.is_word("TRUE", "FALSE")


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Yields the nodes and all their descendants, in the order of the text."""
    stack = [iter(nodes)]
    while stack:
        if (node := next(stack[-1], None)) is None:
            stack.pop()
        else:
            yield node
            if node.children:
                stack.append(iter(node.children))


def has_word(nodes: Iterable[Node], words: Iterable[str]) -> bool:
    return not {node.text for node in walk(nodes) if node.kind == "word"}.isdisjoint(words)


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Gives the text from `start` to `end`, with the edits that lie in there."""
    pieces = []
    end = len(text) if end is None else end
    for edit_start, edit_end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if start <= edit_start and edit_end <= end:
            pieces += [text[start:edit_start], replacement]
            start = edit_end
    return "".join([*pieces, text[start:end]])


class Scanned(NamedTuple):
    """A query's text and nodes, with what its declarations say."""

    text: str
    base: str
    declared: dict[str, str]  # The namespace of each prefix.
    body: Sequence[Node] = ()  # What follows the declarations.

    @property
    def form(self) -> str:
        return self.body[0].text if self.body else ""

    def iri(self, node: Node) -> str | None:
        """Gives the full IRI that a node stands for, or None if it stands for none."""
        if node.kind == "iri":
            is_plain = ABSOLUTE.match(node.text) and "\\" not in node.text
            return node.text[1:-1] if is_plain else _resolved(node.text, self.base)
        prefix, _, local = node.text.partition(":")
        namespace = (
            self.declared.get(prefix, QUERY_PREFIXES.get(prefix)) if node.kind == "name" else None
        )
        return None if namespace is None else namespace + local.replace("\\", "")

    def prologue(self, nodes: Iterable[Node]) -> str:
        """Gives the declarations that these nodes need, those of predefined prefixes included."""
        used = {node.text.partition(":")[0] for node in walk(nodes) if node.kind == "name"}
        known = QUERY_PREFIXES | self.declared
        lines = [f"PREFIX {prefix}: <{known[prefix]}>\n" for prefix in sorted(used & known.keys())]
        is_relative = any(n.kind == "iri" and self.iri(n) != n.text[1:-1] for n in walk(nodes))
        return "".join([f"BASE <{self.base}>\n", *lines] if is_relative else lines)


def scan_query(text: str, base: str = "") -> Scanned:
    """Scans a query, and separates its PREFIX and BASE declarations from its body."""
    query, nodes, at = Scanned(text, base, {}), scan(text), 0
    while at + 2 < len(nodes) and nodes[at].is_word("PREFIX", "BASE", "VERSION"):
        if nodes[at].text == "PREFIX":
            query.declared[nodes[at + 1].text[:-1]] = query.iri(nodes[at + 2]) or ""
            at += 1
        elif nodes[at].text == "BASE":
            query = query._replace(base=query.iri(nodes[at + 1]) or "")
        at += 2
    return query._replace(body=nodes[at:])


@lru_cache(maxsize=1024)
def _resolved(reference: str, base: str) -> str | None:
    """Gives an IRI in full and without escapes, as Oxigraph reads it."""
    from pyoxigraph import RdfFormat, parse

    try:
        (triple,) = parse(f"<a:s> <a:p> {reference} .", RdfFormat.TURTLE, base_iri=base or None)
    except (SyntaxError, ValueError):
        return None
    return str(triple.object)[1:-1]
