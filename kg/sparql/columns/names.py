"""The aliases, parameters and constants of one SQL statement."""

from functools import lru_cache
from itertools import count

from kg.sparql.columns.terms import Dictionary, Term, described
from kg.sparql.columns.values import NULLS, Value


@lru_cache(maxsize=4096)
def term_of(written: str) -> Term:
    return next(described([written]))


class Names:
    """Makes the names in one statement. A query's text gets into it only through these."""

    def __init__(self, dictionary: Dictionary) -> None:
        self.parameters: dict[str, str] = {}
        self.unknown: dict[str, int] = {}  # The query's terms that the graph lacks, and their ids.
        self._dictionary, self._numbers = dictionary, count()

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def parameter(self, text: str) -> str:
        name = self.fresh("x")
        self.parameters[name] = text
        return f"${name}::VARCHAR"

    def id_of(self, written: str) -> int:
        """Gives a term's id, which is negative if the graph lacks the term."""
        written = term_of(written).written
        if (id := self._dictionary.id_of(written)) is None:
            return self.unknown.setdefault(written, -1 - len(self.unknown))
        return id

    def constant(self, written: str) -> Value:
        term = term_of(written)
        columns = {
            "id": f"({self.id_of(written)})",
            "constant": "0",  # A mark that it may be missing from `terms`.
            "kind": str(term.kind),
            "text": self.parameter(term.text or ""),
            "number": NULLS["number"] if term.number is None else f"({term.number})::BIGINT",
            "tag": self.parameter(term.tag) if term.tag else "''",
        }
        return Value(frozenset({term.kind}), columns, is_optional=False)
