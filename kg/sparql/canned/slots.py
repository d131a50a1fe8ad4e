"""Finds the places in a canned query's text that change when its parameters get values."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kg.errors import QueryError
from kg.sparql.canned.parameters import parameter_in
from kg.sparql.syntax.scanner import Node, scan_query, walk

PLAIN = " {} "  # The template of a slot in which the value can stand as it is.


class Slot(NamedTuple):
    """A place where a parameter stands."""

    name: str
    start: int
    end: int
    template: str  # What takes its place, around the value.
    takes_many: bool = False


@lru_cache(maxsize=256)
def slots(text: str) -> list[Slot]:
    """Gives each place in a query's text where a parameter's value is to be written."""
    try:
        return list(_slots_in(scan_query(text).body, None))
    except RecursionError:
        raise QueryError("the query is nested too deeply") from None


def _slots_in(nodes: Sequence[Node], before_bracket: Node | None) -> Iterator[Slot]:
    """Yields the slots within one pair of brackets, given the node before these, such as IN."""
    clause = ""
    for before, node in zip([before_bracket, *nodes], nodes, strict=False):
        if node.is_word("SELECT", "BY"):
            clause = node.text
        elif node.kind == "{" or node.is_word("WHERE", "FROM", "VALUES", "LIMIT", "OFFSET"):
            clause = ""
        bound_argument = (
            node.children[0] if before and before.is_word("BOUND") and node.children else None
        )
        if before and bound_argument and (parameter := parameter_in(bound_argument)):
            yield Slot(parameter.name, before.start, node.end, "(true)", takes_many=True)
        elif node.children:
            yield from _slots_in(node.children, before)
        elif parameter := parameter_in(node):
            if before and before.is_word("AS", "VALUES"):
                raise QueryError(f"{node.text} gets its value from outside, not from {before.text}")
            template = {"SELECT": f"({{}} AS {node.text})", "BY": "({})"}.get(clause, PLAIN)
            is_list = (
                len(nodes) == 1 and before_bracket is not None and before_bracket.is_word("IN")
            )
            yield Slot(parameter.name, node.start, node.end, template, is_list)


@lru_cache(maxsize=256)
def guards(text: str) -> list[tuple[str, int, int]]:
    """Gives the parameter, the start and the end of each `FILTER(!BOUND(?__name) || …)`.

    Such a filter is dropped if its parameter is omitted, and so is a LIMIT or an OFFSET.
    """
    spans = []
    for keyword, test in pairwise(walk(scan_query(text).body)):
        head = test.children[:4] if keyword.is_word("FILTER") else ()
        # The node without text is the pair of brackets after BOUND.
        is_guard = [node.text for node in head] == ["!", "BOUND", "", "||"] and head[2].children
        if is_guard:
            parameter = parameter_in(head[2].children[0])
        else:
            parameter = parameter_in(test) if keyword.is_word("LIMIT", "OFFSET") else None
        if parameter:
            spans.append((parameter.name, keyword.start, test.end))
    return spans
