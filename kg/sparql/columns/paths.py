"""Compiles the property paths that are no plain join to pairs of ids: `s`, a start, and `o`."""

from collections.abc import Callable, Iterator
from functools import reduce

from kg.sparql.columns.names import Names
from kg.sparql.columns.relations import Relation
from kg.sparql.columns.terms import Kind
from kg.sparql.syntax.tree import Call, Expression

Kinds = frozenset[Kind]


class Paths:
    """Compiles property paths to SQL.

    `link` gives the triples of a predicate, which may be "?p", with their ends as ?s and ?o.
    """

    def __init__(self, names: Names, link: Callable[[str], Relation]) -> None:
        self._names, self._link = names, link

    @property
    def node_kinds(self) -> Kinds:
        rows = self._link("?p")
        return rows["?s"].kinds | rows["?o"].kinds

    @property
    def nodes(self) -> str:
        """Each subject and object, paired with itself. A path of no steps has these ends."""
        ends = f"SELECT DISTINCT unnest([s, o]) AS node FROM ({self._edges(self._link('?p'))})"
        return f"SELECT node AS s, node AS o FROM ({ends})"

    def is_node(self, id: str) -> str:
        """Gives SQL that tests whether an id is the subject or the object of any triple."""
        edges = self._edges(self._link("?p"))
        return f"{id} IN (SELECT s FROM ({edges}) UNION ALL SELECT o FROM ({edges}))"

    def pairs(self, path: Expression, before: str = "", is_reversed: bool = False) -> str:
        """Extends the pairs `before` along the path. Without any, it starts from every node."""
        if not isinstance(path, Call):
            return _extended(before, self._edges(self._link(str(path)), is_reversed))
        first = path.arguments[0]
        match path.name:
            case "^":
                return self.pairs(first, before, not is_reversed)
            case "/":
                for step in path.arguments[:: -1 if is_reversed else 1]:
                    before = f"SELECT DISTINCT * FROM ({self.pairs(step, before, is_reversed)})"
                return before
            case "|":
                return _union(
                    *(self.pairs(argument, before, is_reversed) for argument in path.arguments)
                )
            case "!":
                return _extended(before, _union(*self._other_edges(first, is_reversed)))
            case "?":
                return _union(before or self.nodes, self.pairs(first, before, is_reversed))
        name = self._names.fresh("reach")
        start = self.pairs(first, before, is_reversed) if path.name == "+" else before or self.nodes
        closure = _union(start, self.pairs(first, f"FROM {name}", is_reversed))
        return f"WITH RECURSIVE {name} AS ({closure}) FROM {name}"

    def kinds(self, path: Expression, start: Kinds, is_reversed: bool = False) -> Kinds:
        """Gives the kinds of term at which the path may end, from those at its start."""
        if not isinstance(path, Call):
            return self._link(str(path))["?s" if is_reversed else "?o"].kinds
        if path.name == "!":
            return self.node_kinds
        if path.name == "/":
            steps = path.arguments[:: -1 if is_reversed else 1]
            return reduce(lambda kinds, step: self.kinds(step, kinds, is_reversed), steps, start)
        is_reversed ^= path.name == "^"
        ends = (self.kinds(argument, start, is_reversed) for argument in path.arguments)
        return (start if path.name in "?*" else Kinds()).union(*ends)

    def _edges(self, rows: Relation, is_reversed: bool = False) -> str:
        start, end = (rows[name].id for name in (("?o", "?s") if is_reversed else ("?s", "?o")))
        return f"SELECT {start} AS s, {end} AS o {rows.source}"

    def _other_edges(self, excluded: Expression, is_reversed: bool) -> Iterator[str]:
        """Yields SQL for the edges that `!(…)` allows: the forward ones, and the inverse ones."""
        is_set = isinstance(excluded, Call) and excluded.name == "|"
        links = excluded.arguments if isinstance(excluded, Call) and is_set else (excluded,)
        forward = [link for link in links if isinstance(link, str)]
        inverse = [str(link.arguments[0]) for link in links if isinstance(link, Call)]
        for iris, is_inverse in ((forward, False), (inverse, True)):
            if iris:
                rows = self._link("?p")
                rows.conditions += (f"{rows['?p'].id} != {rows.names.id_of(i)}" for i in iris)
                yield self._edges(rows, is_reversed != is_inverse)


def _extended(before: str, edges: str) -> str:
    """Gives SQL for the pairs `before` taken one edge further; without any, for the edges."""
    return f"SELECT a.s, b.o FROM ({before}) a JOIN ({edges}) b ON a.o = b.s" if before else edges


def _union(*parts: str) -> str:
    return " UNION ".join(f"({part})" for part in parts)
