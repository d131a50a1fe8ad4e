"""Answers a query on a generation with whichever of its two engines suits it."""

from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from pyoxigraph import QuerySolutions, Store

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.columns.layout import Statistics
from kg.sparql.engines.choice import estimate
from kg.sparql.engines.embedded import Embedded, Results, open_store
from kg.sparql.engines.steps import steps_of
from kg.sparql.messages import Request, Step, Target
from kg.sparql.rewrites.planner import Planner
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import Scanned, scan_query
from kg.sparql.syntax.tree import Query, Triple, UnsupportedError, is_constant
from kg.sparql.syntax.writer import written

if TYPE_CHECKING:
    from kg.sparql.columns.engine import Columns

EMPTY = Store()


class Local:
    """The engine for a generation. After a query, `verdict` says what answered it, and why."""

    def __init__(self, request: Request, scanned: Scanned) -> None:
        self._request, self._scanned = request, scanned
        self._store = Embedded(request, open_store(request.target))
        self._count = partial(_count, request.target)
        self.verdict = ""
        self._ran: Query | None = None

    @property
    def steps(self) -> tuple[Step, ...]:
        return steps_of(self._ran, self._count) if self._ran else ()

    def query(self, text: str) -> Results:
        is_scanned = text == self._scanned.text
        try:
            query = parse(self._scanned if is_scanned else scan_query(text, self._request.base))
        except (UnsupportedError, RecursionError):
            self.verdict = "Oxigraph, since the query has syntax beyond SPARQL 1.1"
            return self._store.query(text)
        self._ran = query
        # After a failure the text runs as it was written, so that the error refers to that.
        with suppress(QueryError, SyntaxError, RecursionError):
            if (results := self._from_columns(query, text)) is not None:
                return results
            if self._request.plan and (planned := Planner(self._count).planned(query)) != query:
                self._check(text)
                self._ran = planned
                return self._store.query(written(planned))
        return self._store.query(text)

    def _from_columns(self, query: Query, text: str) -> Results | None:
        """Gives the column engine's answer, or None if the query is left to Oxigraph."""
        request, target = self._request, self._request.target
        if not request.use_columns:
            reason = "column_engine is off"
        elif not target.columns:
            reason = "the graph is small"
        elif not (work := estimate(query, _statistics(target), self._count)).is_large:
            reason = "the query touches few triples, or only lists them"
        elif request.dataset:
            reason = "the column engine does not take a chosen dataset"
        else:
            try:
                results = _columns(target, request.limits).answer(query, self._check(text))
            except UnsupportedError as error:
                reason = f"the column engine does not take {error}"
            else:
                self.verdict = f"columns, since the query touches about {work.rows:,.0f} triples"
                return results
        self.verdict = f"Oxigraph, since {reason}"
        return None

    def _check(self, text: str) -> list[str]:
        """Gives the result's variables, or fails if Oxigraph refuses the text.

        Our parser lets some wrong queries pass, and writing its tree out would mend them. So
        Oxigraph must parse the original even when it then runs a rewritten one.
        """
        results = Embedded(self._request, EMPTY).query(text)
        return list(map(str, results.variables)) if isinstance(results, QuerySolutions) else []


def _count(target: Target, pattern: Triple, cap: int) -> int:
    """Gives the number of a pattern's matches, up to `cap`."""
    # Variables are named by position, so that patterns of the same shape share a cached count.
    terms = (pattern.subject, str(pattern.predicate), pattern.value)
    renamed = [term if is_constant(term) else f"?v{at}" for at, term in enumerate(terms)]
    return _cached_count(target, " ".join(renamed), cap)


@lru_cache(maxsize=4096)
def _cached_count(target: Target, pattern: str, cap: int) -> int:
    text = f"SELECT (COUNT(*) AS ?n) {{ SELECT ?v0 {{ {pattern} }} LIMIT {cap} }}"
    return int(next(cast(QuerySolutions, open_store(target).query(text)))[0].value)


@lru_cache(maxsize=1)
def _statistics(target: Target) -> Statistics:
    return Statistics.read(Path(target.columns))


@lru_cache(maxsize=1)
def _columns(target: Target, limits: Limits) -> "Columns":
    from kg.sparql.columns.engine import Columns

    return Columns(Path(target.columns), limits)
