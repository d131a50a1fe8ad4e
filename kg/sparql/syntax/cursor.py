"""The parser's position among the scanned nodes, and the steps by which it moves on."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kg.sparql.syntax.scanner import Node, Scanned
from kg.sparql.syntax.tree import Call, Expression, UnsupportedError

T = TypeVar("T")
Rule = Callable[["Cursor"], T]  # Reads one production of the grammar.
END = Node("", "", 0, 0)


class Cursor:
    """Moves through the nodes within one pair of brackets."""

    def __init__(self, scanned: Scanned, nodes: Sequence[Node], labels: Iterator[int]) -> None:
        self.scanned, self._labels = scanned, labels
        self._rest = [END, *nodes[::-1]]  # Reversed, so that the next node can be popped.

    @property
    def next(self) -> Node:
        return self._rest[-1]

    def pop(self) -> Node:
        return self._rest.pop()

    def take(self, *texts: str) -> str:
        """Takes the next node and gives its text if it is one of these, and else gives ""."""
        return self._rest.pop().text if self._rest[-1].text in texts else ""

    def take_sign(self) -> str:
        """Takes a "+" or "-", also one that was scanned as part of a number, as in "?a -1"."""
        node = self.next
        if node.kind == "number" and node.text.startswith(("+", "-")):
            self._rest[-1] = node._replace(text=node.text[1:])
            return node.text[0]
        return self.take("+", "-")

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise self.unexpected()

    def unexpected(self) -> UnsupportedError:
        return UnsupportedError(f"the syntax at character {self.next.start + 1}")

    def whole(self, rule: Rule[T]) -> T:
        """Gives what a rule reads, which must be all the remaining nodes."""
        result = rule(self)
        if self.next is not END:
            raise self.unexpected()
        return result

    def inside(self, bracket: str, rule: Rule[T]) -> T:
        """Gives what a rule reads within the next pair of brackets."""
        if self.next.kind != bracket:
            raise self.unexpected()
        return Cursor(self.scanned, self._rest.pop().children, self._labels).whole(rule)

    def stops_at(self, keywords: Sequence[str]) -> bool:
        """Whether the end, a brace or one of these keywords comes next."""
        node = self._rest[-1]
        return node is END or node.kind == "{" or node.text in keywords

    def many(self, rule: Rule[T], *keywords: str) -> tuple[T, ...]:
        """Repeats a rule up to the end, a brace or one of the keywords."""
        items = []
        while not self.stops_at(keywords):
            items.append(rule(self))
        return tuple(items)

    def separated(self, rule: Rule[T], mark: str) -> tuple[T, ...]:
        """Repeats a rule for as long as the mark follows it."""
        items = [rule(self)]
        while self.take(mark):
            items.append(rule(self))
        return tuple(items)

    def term(self) -> str:
        """Takes a variable or an RDF term, and gives it as the tree holds it."""
        node = self.next
        kind, text = node.kind, node.text
        if kind in ("iri", "name") and (iri := self.scanned.iri(node)) is not None:
            term = f"<{iri}>"
        elif kind == "var":
            term = f"?{text[1:]}"
        elif kind == "blank":
            term = f"_:own{text[2:]}"  # The prefix keeps it apart from those of `new_blank`.
        elif kind in ("number", "string"):
            term = text
        elif node.is_word("TRUE", "FALSE"):
            term = text.lower()
        else:
            raise self.unexpected()
        self._rest.pop()
        if kind == "string" and self.next.kind == "language":
            return term + self._rest.pop().text
        return f"{term}^^{self.term()}" if kind == "string" and self.take("^^") else term

    def new_blank(self) -> str:
        return f"_:made{next(self._labels)}"


Operand = TypeVar("Operand", bound=Expression)


def joined(operator: str, operands: tuple[Operand, ...]) -> Operand | Call:
    """Gives the operator applied to the operands, or the operand itself if it is alone."""
    return operands[0] if len(operands) == 1 else Call(operator, operands)
