"""Collects N-Quads, and counts them by property and class as it goes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from operator import itemgetter
from sys import intern
from typing import TypeVar

from kg.clean.text import CONTROL
from kg.iris import Iris
from kg.vocabulary import in_full

E = TypeVar("E")
ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


@cache
def term(name: str) -> str:
    """Gives a prefixed name as a full IRI in angle brackets. A full IRI stays as it is."""
    return name if name[0] == "<" else in_full(name)


def text(value: str) -> str:
    """Gives a literal, or "" for no value, which `Quads.add` passes over."""
    if not value.isprintable():
        value = CONTROL.sub(" ", value).translate(ESCAPES)
    elif '"' in value or "\\" in value:
        value = value.translate(ESCAPES)
    return value and f'"{value}"'


@lru_cache(maxsize=4096)
def integer(value: int | None) -> str:
    return "" if value is None else f'"{value}"^^{term("xsd:integer")}'


@cache
def year(value: int | None) -> str:
    return "" if value is None else f'"{value:04}"^^{term("xsd:gYear")}'


def link(url: str) -> str:
    return url and f"<{url}>"


def line_end(graph: str, gap: str) -> str:
    """Gives what follows the object in a line of N-Quads: the graph, if any, and the dot."""
    return f"{gap}{graph}{gap}.\n" if graph else f"{gap}.\n"


class Quads:
    def __init__(self, iris: Iris, graph: str = "") -> None:
        self.iris = iris
        self._graph = link(graph)
        self._pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)

    def node(self, path: str) -> str:
        """Gives the IRI of an entity's path in angle brackets, or "" for no path."""
        return path and f"<{self.iris.of(path)}>"

    def add(self, subject: str, predicate: str, value: str) -> None:
        if value:
            self._pairs[predicate].append((subject, value))

    def add_all(self, subject: str, predicate: str, values: Iterable[str]) -> None:
        pairs = self._pairs[predicate]
        for value in dict.fromkeys(values):
            if value:
                pairs.append((subject, value))

    def types(self, subject: str, *classes: str) -> None:
        for name in classes:
            self._pairs["rdf:type"].append((subject, term(name)))

    def lines(self, gap: str = " ") -> list[str]:
        """Gives the lines of N-Quads. With a tab for `gap`, they can also be read as a table."""
        lines, end = [], line_end(self._graph, gap)
        for name, pairs in self._pairs.items():
            predicate = f"{gap}{term(name)}{gap}"
            lines += [f"{subject}{predicate}{value}{end}" for subject, value in pairs]
        return lines

    def counts(self) -> dict[str, int]:
        """Counts triples by "<property>" and "of <class> <property>", instances by "a <class>"."""
        triples: dict[str, int] = defaultdict(int)
        for name, pairs in self._pairs.items():  # The user's statements name a property in full.
            triples[term(name)] += len(pairs)
        classes = Counter([value for _, value in self._pairs.get("rdf:type", ())])
        instances = {f"a {name}": count for name, count in classes.items()}
        return triples | instances | self._counts_by_class()

    def _counts_by_class(self) -> Counter[str]:
        """Counts each property's triples by the class of their subject."""
        # A subject's classes are one interned text, which is counted much faster than a tuple.
        classes: dict[str, str] = {}
        for subject, name in self._pairs.get("rdf:type", ()):
            classes[subject] = intern(f"{classes.get(subject, '')} {name}")
        counts: Counter[str] = Counter()
        # The user's own statements, which come with full IRIs, may be about any batch's entities.
        for name in (name for name in self._pairs if name[0] != "<"):
            subjects = map(itemgetter(0), self._pairs[name])
            for own_classes, count in Counter(map(classes.get, subjects)).items():
                for own_class in (own_classes or "").split():
                    counts[f"of {own_class} {term(name)}"] += count
        return counts


Lifter = Callable[[E, str, Quads], None]


def only_with(vocabulary: str) -> Callable[[Lifter[E]], Lifter[E]]:
    """Marks a lifter whose triples are left out unless the graph is to have this vocabulary."""

    def marked(lifter: Lifter[E]) -> Lifter[E]:
        def lift(entity: E, node: str, out: Quads) -> None:
            if vocabulary in out.iris.vocabularies:
                lifter(entity, node, out)

        return lift

    return marked
