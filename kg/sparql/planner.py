"""Orders triple patterns by how much they match.

Oxigraph has no statistics: it starts with the first pattern of the most promising shape, and that
can be a thousand times slower than another order. Whatever is not plainly triples is left as it is.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from kg.sparql.scanner import Edit, Element, Node, Query, edited, elements, variables, where_clause

# Counting stops at these, so that planning never costs much more than the best order would.
CAPS = (100, 3000, 100_000)
MAX_PATTERNS = 50
Counter = Callable[[str, int], int]  # The matches of a query's pattern, up to a cap.


class Pattern(NamedTuple):
    subject: str
    predicate: str
    value: str

    @property
    def variables(self) -> set[str]:
        return {term[1:] for term in self if term[0] == "?"}

    def unbound(self, bound: set[str]) -> tuple[bool, ...]:
        return tuple(term[0] == "?" and term[1:] not in bound for term in self)


class Planner:
    def __init__(self, query: Query, count: Counter) -> None:
        self._query, self._count = query, count
        self._edits: list[Edit] = []

    def planned(self) -> str:
        body = self._query.body
        is_template = len(body) > 1 and body[0].is_word("CONSTRUCT") and body[1].kind != "{"
        if not is_template:
            self._where(body)
        return edited(self._query.text, self._edits)

    def _where(self, nodes: Sequence[Node]) -> None:
        if group := where_clause(nodes):
            self._group(group, set())

    def _group(self, group: Node, outer: set[str]) -> None:
        members, bound = elements(group), set(outer)
        triples = ((at, each) for at, each in enumerate(members) if each.kind == "triples")
        parsed = {at: self._patterns(each.nodes) for at, each in triples}
        fixed = dict(self._fixed_variables(members))
        for at, element in enumerate(members):
            if element.kind == "SELECT":
                self._where(element.nodes)
            elif element.kind in ("OPTIONAL", "{", "MINUS"):
                for inner in (node for node in element.nodes if node.kind == "{"):
                    self._group(inner, set() if element.kind == "MINUS" else bound)
            elif patterns := parsed.get(at):
                for later in _movable(members, at, parsed):
                    patterns += parsed.pop(later) or []
                    self._edits.append((*members[later].span, ""))
                used = set().union(*(pattern.variables for pattern in patterns))
                values = [
                    f"VALUES ?{name} {{ {fixed[name]} }}" for name in sorted(used & fixed.keys())
                ]
                text = self._ordered(patterns, bound | (used & fixed.keys()))
                self._edits.append((*element.span, " ".join([*values, text])))
                fixed = {name: iris for name, iris in fixed.items() if name not in used}
                bound |= used
            if element.kind not in ("FILTER", "MINUS", "OPTIONAL"):
                bound |= variables(element.nodes)

    def _fixed_variables(self, members: list[Element]) -> Iterator[tuple[str, str]]:
        """Yields each variable that a filter limits to some IRIs, with those IRIs."""
        for element in members:
            if element.kind != "FILTER" or len(element.nodes) != 2:
                continue
            test = element.nodes[1].children
            conjuncts = [] if any(node.text == "||" for node in test) else _split(test, "&&")
            for nodes in (nodes for nodes in conjuncts if len(nodes) == 3):
                left, operator, right = nodes[::-1] if nodes[2].kind == "var" else nodes
                options = [right] if operator.text == "=" else []
                if operator.is_word("IN") and right.kind == "(":
                    options = [node for node in right.children if node.text != ","]
                iris = [self._query.iri(node) for node in options]  # Literals compare loosely.
                if left.kind == "var" and iris and all(iris):
                    yield left.text[1:], " ".join(f"<{iri}>" for iri in dict.fromkeys(iris))

    def _patterns(self, nodes: Sequence[Node]) -> list[Pattern] | None:
        """Gives the triple patterns, or None if they have a property path or a blank node."""
        patterns, statements = [], _split(nodes, ".")
        for statement in statements if statements[-1] else statements[:-1]:
            subject = self._term(statement[:1])
            for part in filter(None, _split(statement[1:], ";")):
                predicate = "a" if self._query.source(part[:1]) == "a" else self._term(part[:1])
                values = [self._term(value) for value in _split(part[1:], ",")]
                if not (subject and predicate and all(values)):
                    return None
                patterns += [Pattern(subject, predicate, value) for value in values]
            if len(statement) < 3 or statement[1].text == ";":
                return None
        return patterns if len(patterns) <= MAX_PATTERNS else None

    def _term(self, nodes: Sequence[Node]) -> str:
        """Gives a term with its IRIs in full, so that other queries can reuse its count."""
        kinds = [node.kind for node in nodes]
        if kinds == ["var"]:
            return "?" + nodes[0].text[1:]
        if kinds in (["iri"], ["name"]):
            return f"<{iri}>" if (iri := self._query.iri(nodes[0])) else ""
        if kinds in (["string"], ["number"], ["string", "language"]):
            return self._query.source(nodes)
        is_typed = kinds[:2] == ["string", "mark"] and nodes[1].text == "^^"
        datatype = self._term(nodes[2:]) if is_typed else ""
        return f"{nodes[0].text}^^{datatype}" if datatype.startswith("<") else ""

    def _ordered(self, patterns: list[Pattern], bound: set[str]) -> str:
        is_free = not any(pattern.variables & bound for pattern in patterns)
        sizes = self._sizes(patterns, CAPS if is_free else CAPS[:1])
        left, order, bound = list(patterns), list[Pattern](), set(bound)
        while left:
            best = min(left, key=lambda pattern: (_cost(pattern, bound), sizes[pattern]))
            left.remove(best)
            order.append(best)
            bound |= best.variables
        texts = [" ".join(pattern) + " ." for pattern in order]
        if is_free and any(_shape(pattern) < _shape(order[0]) for pattern in order):
            # Oxigraph would start with the better shape. LATERAL leaves it no choice.
            return f"{{ {texts[0]} LATERAL {{ {' '.join(texts[1:])} }} }}"
        return " ".join(texts)

    def _sizes(self, patterns: list[Pattern], caps: Sequence[int]) -> dict[Pattern, int]:
        sizes = dict.fromkeys(patterns, 0)
        for cap in caps if len(sizes) > 1 else ():
            for pattern in (pattern for pattern in sizes if pattern.subject[0] == "?"):
                terms = (f"?v{at}" if term[0] == "?" else term for at, term in enumerate(pattern))
                sizes[pattern] = self._count(" ".join(terms), cap)
            if min(sizes.values()) < cap:
                break
        return sizes


def _cost(pattern: Pattern, bound: set[str]) -> int:
    """Ranks a pattern: a known subject is cheapest, then another known variable, then none."""
    subject, predicate, value = pattern.unbound(bound)
    if not subject:
        return [predicate, value].count(True)
    return 3 if pattern.variables & bound else 4


def _shape(pattern: Pattern) -> tuple[bool, ...]:
    subject, predicate, value = pattern.unbound(set())
    return subject, value, predicate


def _movable(members: list[Element], at: int, parsed: dict[int, list[Pattern] | None]) -> list[int]:
    """Gives the later triples that may move up to `at`, past FILTERs and unrelated OPTIONALs."""
    certain, optional, moved = variables(members[at].nodes), set[str](), []
    for later, element in enumerate(members[at + 1 :], at + 1):
        used = variables(element.nodes)
        if element.kind == "OPTIONAL" and _is_plain(element):
            optional |= used - certain
        elif parsed.get(later) and used.isdisjoint(optional):
            moved.append(later)
            certain |= used
        elif element.kind != "FILTER":
            break
    return moved


def _is_plain(optional: Element) -> bool:
    """Whether it has only triples. Nested OPTIONALs can depend on what is bound before them."""
    return all(each.kind == "triples" for each in elements(optional.nodes[-1]))


def _split(nodes: Sequence[Node], mark: str) -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node.text == mark:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts
