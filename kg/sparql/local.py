"""Answers a query on a generation with whichever of its two engines suits it."""

from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pyoxigraph import QuerySolutions, Store

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.choice import Estimate
from kg.sparql.columns.layout import Statistics
from kg.sparql.engines import Embedded, Results, open_store
from kg.sparql.messages import Request, Target
from kg.sparql.parser import parse
from kg.sparql.planner import Planner
from kg.sparql.scanner import Scanned, scan_query
from kg.sparql.tree import Query, Triple, UnsupportedError
from kg.sparql.writer import written

if TYPE_CHECKING:
    from kg.sparql.columns.engine import Columns

EMPTY = Store()


class Local:
    """Errors are always those of the query as it was written. `verdict` is for `--explain`."""

    def __init__(self, request: Request, scanned: Scanned) -> None:
        self._request, self._scanned, self._store = (
            request,
            scanned,
            Embedded(request, open_store(request.target)),
        )
        self._count = partial(_count, request.target)
        self.verdict = ""

    def query(self, text: str) -> Results:
        is_own = text == self._scanned.text
        try:
            query = parse(self._scanned if is_own else scan_query(text, self._request.base))
        except (UnsupportedError, RecursionError):
            self.verdict = "Oxigraph, since the query has syntax beyond SPARQL 1.1"
            return self._store.query(text)
        with suppress(QueryError, SyntaxError, RecursionError):
            if (results := self._from_columns(query, text)) is not None:
                return results
            if self._request.plan and (planned := Planner(self._count).planned(query)) != query:
                self._checked(text)
                return self._store.query(written(planned))
        return self._store.query(text)

    def _from_columns(self, query: Query, text: str) -> Results | None:
        request, folder = self._request, self._request.target.columns
        if not request.use_columns:
            self.verdict = "Oxigraph, since column_engine is off"
        elif not folder:
            self.verdict = "Oxigraph, since the graph is small, or older than the column engine"
        elif not (estimate := Estimate(query, _statistics(request.target), self._count)).is_large:
            self.verdict = "Oxigraph, since the query touches few triples, or only lists them"
        elif request.dataset:
            self.verdict = "Oxigraph, since the column engine does not take a chosen dataset"
        else:
            try:
                results = _columns(request.target, request.limits).answer(
                    query, self._checked(text)
                )
            except UnsupportedError as error:
                self.verdict = f"Oxigraph, since the column engine does not take {error}"
            else:
                self.verdict = (
                    f"columns, since the query touches about {estimate.rows:,.0f} triples"
                )
                return results
        return None

    def _checked(self, text: str) -> list[str]:
        """Lets Oxigraph judge the syntax, and gives the result's variables."""
        results = Embedded(self._request, EMPTY).query(text)
        return list(map(str, results.variables)) if isinstance(results, QuerySolutions) else []


def _count(target: Target, pattern: Triple, cap: int) -> int:
    terms = enumerate((pattern.subject, str(pattern.predicate), pattern.value))
    return _counted(target, " ".join(f"?v{at}" if t[0] in "?_" else t for at, t in terms), cap)


@lru_cache(maxsize=4096)
def _counted(target: Target, pattern: str, cap: int) -> int:
    text = f"SELECT (COUNT(*) AS ?n) {{ SELECT ?v0 {{ {pattern} }} LIMIT {cap} }}"
    return int(next(cast(QuerySolutions, open_store(target).query(text)))[0].value)


@lru_cache(maxsize=1)
def _statistics(target: Target) -> Statistics:
    return Statistics.read(Path(target.columns))


@lru_cache(maxsize=1)
def _columns(target: Target, limits: Limits) -> "Columns":
    from kg.sparql.columns.engine import Columns

    return Columns(Path(target.columns), _statistics(target), limits)
