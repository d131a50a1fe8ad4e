"""Answers a query on a generation with whichever of its two engines suits it."""

import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from msgspec.structs import replace
from pyoxigraph import QuerySolutions, Store

from kg.errors import QueryError
from kg.settings import Limits
from kg.sparql.columns.layout import Statistics
from kg.sparql.engines.choice import Estimate, estimate
from kg.sparql.engines.embedded import Embedded, Results, graph_names, open_store
from kg.sparql.engines.splitting import split
from kg.sparql.engines.steps import steps_of
from kg.sparql.messages import Request, Step, Target
from kg.sparql.rewrites.planner import Planner
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import Scanned, scan_query
from kg.sparql.syntax.tree import (
    Query,
    Select,
    Triple,
    UnsupportedError,
    Values,
    in_scope,
    is_constant,
)
from kg.sparql.syntax.writer import written

if TYPE_CHECKING:
    from kg.sparql.columns.engine import Columns

EMPTY = Store()
MAX_SHAPE = 10_000  # Characters. The check of a longer query is not cached.
TOO_LARGE = 507  # The HTTP status for a result over the limit.
WEB_IRI = re.compile(r"<https?://[\w./:#%~-]*>(?!\s*\()", re.ASCII)  # But no function.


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
        # After a failure the text runs as it was written, so that the error refers to that.
        try:
            return self._answer(query, text)
        except (QueryError, SyntaxError, RecursionError) as error:
            if isinstance(error, QueryError) and error.status == TOO_LARGE:
                raise
        return self._store.query(text)

    def _answer(self, query: Query, text: str) -> Results:
        """Answers with the columns if the query is heavy, and else with Oxigraph after planning.

        If the columns cannot take the whole query, they answer its heavy parts.
        """
        self._ran = query
        if is_large := self._is_for_columns(query):
            variables = self._check(text)
            try:
                return self._columns.answer(self._whole(query), variables)
            except UnsupportedError as error:
                self.verdict = f"Oxigraph, since the column engine does not take {error}"
                self._ran = split(query, partial(self._part, query))
        if self._request.plan:
            self._ran = Planner(self._count).planned(self._ran)
        if self._ran == query:
            return self._store.query(text)
        if not is_large:
            self._check(text)
        return self._store.query(written(self._ran))

    @property
    def _columns(self) -> "Columns":
        return _columns(self._request.target, self._request.limits)

    def _is_for_columns(self, query: Query) -> bool:
        """Tells whether the column engine should take the query, and says why in `verdict`."""
        if not self._request.use_columns:
            reason = "column_engine is off"
        elif not self._request.target.columns:
            reason = "the graph is small"
        elif not (work := self._estimate(query)).is_large:
            reason = "the query touches few triples, or only lists them"
        else:
            self.verdict = f"columns, since the query touches about {work.rows:,.0f} triples"
            return True
        self.verdict = f"Oxigraph, since {reason}"
        return False

    def _estimate(self, query: Query) -> Estimate:
        is_named = bool(query.dataset or self._request.dataset)
        return estimate(query, _statistics(self._request.target), self._count, is_named)

    def _whole(self, query: Query) -> Query:
        """Gives the query with the base and the dataset that the request sets."""
        request = self._request
        if request.dataset:
            graph_names((*request.dataset.default, *request.dataset.named))  # Refuses a bad IRI.
        dataset = request.dataset or query.dataset
        return replace(query, base=query.base or request.base, dataset=dataset)

    def _part(self, query: Query, select: Select) -> Values | None:
        """Gives the column engine's answer to one SELECT of a query, if that is heavy."""
        part, variables = replace(query, form="SELECT", select=select), sorted(in_scope((select,)))
        if variables and self._estimate(part).is_large:
            with suppress(UnsupportedError, QueryError):  # A part may be larger than the result.
                table = self._columns.as_values(self._whole(part), variables)
                self.verdict = "columns for the heavy parts, and Oxigraph for the rest"
                return table
        return None

    def _check(self, text: str) -> list[str]:
        """Gives the result's variables, or fails if Oxigraph refuses the text.

        Our parser lets some wrong queries pass, and writing its tree out would mend them. So
        Oxigraph must parse the original even when it then runs a rewritten one.
        """
        if len(text) > MAX_SHAPE:
            return _variables.__wrapped__(text, self._request.base)
        start = self._scanned.body[0].start if text == self._scanned.text else 0
        return _variables(text[:start] + WEB_IRI.sub("<a:a>", text[start:]), self._request.base)


@lru_cache(maxsize=256)
def _variables(shape: str, base: str) -> list[str]:
    """Gives a query's variables by running it on an empty store, which also checks its syntax.

    Look-ups differ only in their IRIs, so the caller blanks those out and the answer is cached.
    """
    results = Embedded(Request(shape, Target(), base=base), EMPTY).query(shape)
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
