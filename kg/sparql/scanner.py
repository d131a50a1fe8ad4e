"""Cuts a query into tokens and brackets, with their positions. It judges nothing: Oxigraph does.

https://www.w3.org/TR/sparql11-query/#grammar
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urljoin

from kg.vocabulary import PREFIXES

LOCAL = r"(?:[\w:%\u00b7-]|\\[^\w\s]|\\_|\.++(?=[\w:%\\-]))*+"
TOKEN = re.compile(
    rf"""(?:\s++|\#[^\r\n]*+)*+(?:
      (?P<iri><(?:[^<>"{{}}|^`\\\x00-\x20]|\\[uU])*+>)
    | (?P<string>\"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z)
        |'''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
        |"(?:[^"\\\r\n]++|\\.)*+"?|'(?:[^'\\\r\n]++|\\.)*+'?)
    | (?P<var>[?$][\w\u00b7]++)
    | (?P<blank>_:{LOCAL})
    | (?P<name>(?:[^\W\d_][\w.-]{{0,200}}+(?<!\.))?:{LOCAL})
    | (?P<number>[+-]?(?:\d++(?:\.\d++|\.(?=[eE][+-]?\d))?|\.\d++)(?:[eE][+-]?\d++)?)
    | (?P<language>@[a-zA-Z]++(?:--?[a-zA-Z0-9]++)*+)
    | (?P<word>\w++)
    | (?P<mark>\^\^|&&|\|\||[!<>]=|.)
    | \Z)""",
    re.VERBOSE | re.DOTALL,
)
CLOSERS = {"{": "}", "(": ")", "[": "]"}
WITH_GROUP = ("OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "VALUES")
FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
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


class Element(NamedTuple):
    """One member of a group. Its kind is its keyword, "{" for groups and unions, or "triples"."""

    kind: str
    nodes: Sequence[Node]

    @property
    def span(self) -> tuple[int, int]:
        return self.nodes[0].start, self.nodes[-1].end


Edit = tuple[int, int, str]  # Replaces the text from a start to an end.


def scan(text: str) -> list[Node]:
    stack: list[tuple[str, int, list[Node]]] = [("", 0, [])]
    for match in TOKEN.finditer(text):
        if (kind := match.lastgroup) is None:
            break
        token, start, end = match[kind], match.start(kind), match.end()
        if token in CLOSERS:
            stack.append((token, start, []))
        elif token == CLOSERS.get(stack[-1][0]):
            opener, start, children = stack.pop()
            stack[-1][2].append(Node(opener, "", start, end, children))
        else:
            stack[-1][2].append(Node(kind, token.upper() if kind == "word" else token, start, end))
    return [node for _, _, nodes in stack for node in nodes]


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


def variables(nodes: Iterable[Node]) -> set[str]:
    return {node.text[1:] for node in walk(nodes) if node.kind == "var"}


def has_word(nodes: Iterable[Node], words: Iterable[str]) -> bool:
    return not {node.text for node in walk(nodes) if node.kind == "word"}.isdisjoint(words)


def elements(group: Node) -> list[Element]:
    nodes, at, members = group.children, 0, []
    if nodes and nodes[0].is_word("SELECT"):
        return [Element("SELECT", nodes)]
    while at < len(nodes):
        node, end = nodes[at], at + 1
        if node.is_word(*WITH_GROUP, "BIND", "FILTER"):
            kind, last = node.text, "{" if node.text in WITH_GROUP else "{("
            while end < len(nodes) and nodes[end - 1].kind not in last:
                end += 1
        elif node.kind == "{":
            kind = "{"
            while end < len(nodes) and nodes[end].is_word("UNION"):
                end += 2
        elif node.text == ".":
            at = end
            continue
        else:
            kind = "triples"
            while end < len(nodes) and not _begins_element(nodes[end]):
                end += 1
        members.append(Element(kind, nodes[at:end]))
        at = end
    return members


def _begins_element(node: Node) -> bool:
    return node.kind == "{" or node.is_word(*WITH_GROUP, "BIND", "FILTER")


def edited(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    """Gives the text from `start` to `end`, with the edits that lie in there."""
    pieces, end = [], len(text) if end is None else end
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if start <= edit[0] and edit[1] <= end:
            pieces += [text[start : edit[0]], edit[2]]
            start = edit[1]
    return "".join([*pieces, text[start:end]])


class Query(NamedTuple):
    text: str
    base: str
    declared: dict[str, str]  # The namespace of each prefix.
    body: Sequence[Node] = ()  # What follows the declarations.

    @property
    def form(self) -> str:
        return self.body[0].text if self.body else ""

    def iri(self, node: Node) -> str | None:
        if node.kind == "iri":
            is_absolute = re.match(r"<[a-zA-Z][\w+.-]*:|<//\[", node.text)
            return node.text[1:-1] if is_absolute else urljoin(self.base, node.text[1:-1])
        prefix, _, local = node.text.partition(":")
        namespace = self.declared.get(prefix, PREFIXES.get(prefix)) if node.kind == "name" else None
        return None if namespace is None else namespace + local.replace("\\", "")

    def prologue(self, nodes: Iterable[Node]) -> str:
        """Gives the declarations that these nodes need, those of predefined prefixes included."""
        used = {node.text.partition(":")[0] for node in walk(nodes) if node.kind == "name"}
        known = PREFIXES | self.declared
        lines = [f"PREFIX {prefix}: <{known[prefix]}>\n" for prefix in sorted(used & known.keys())]
        is_relative = any(n.kind == "iri" and self.iri(n) != n.text[1:-1] for n in walk(nodes))
        return "".join([f"BASE <{self.base}>\n", *lines] if is_relative else lines)

    def source(self, nodes: Sequence[Node]) -> str:
        return self.text[nodes[0].start : nodes[-1].end]


def scan_query(text: str, base: str = "") -> Query:
    query, nodes, at = Query(text, base, {}), scan(text), 0
    while at + 2 < len(nodes) and nodes[at].is_word("PREFIX", "BASE", "VERSION"):
        if nodes[at].text == "PREFIX":
            query.declared[nodes[at + 1].text[:-1]] = query.iri(nodes[at + 2]) or ""
            at += 1
        elif nodes[at].text == "BASE":
            query = query._replace(base=query.iri(nodes[at + 1]) or "")
        at += 2
    return query._replace(body=nodes[at:])


def where_clause(nodes: Sequence[Node]) -> Node | None:
    """Gives the WHERE group of a query's body or of a subquery."""
    groups = [node for node in nodes if node.kind == "{"]
    has_template = len(nodes) > 1 and nodes[0].is_word("CONSTRUCT") and nodes[1].kind == "{"
    return next(iter(groups[1:] if has_template else groups), None)
