"""Turns a query into one to which any engine gives the right answer.

An extension may give a value where SPARQL has an error, or answer a term as if it were stored.
It holds in every spelling, or the query is refused.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from kg.errors import QueryError
from kg.sparql.messages import Dataset, Matches
from kg.sparql.rewrites import derived, graphs, text_search, years
from kg.sparql.rewrites.aggregates import with_texts_joined
from kg.sparql.rewrites.aliases import with_aliases_resolved
from kg.sparql.rewrites.describing import with_signatures
from kg.sparql.rewrites.editing import Holds
from kg.sparql.rewrites.overflows import guarded
from kg.sparql.syntax import checking
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import Scanned, edited, scan_query, walk
from kg.sparql.syntax.tree import Query, UnsupportedError
from kg.sparql.syntax.writer import written

TERMS = derived.TERMS | text_search.TERMS
# A query that has none of these words runs as it is.
TRIGGERS = {"AS", "BY", "FILTER", "HAVING", "DESCRIBE", "FROM", "GRAPH", *years.PROPERTIES, *TERMS}


class Setting(NamedTuple):
    """What the rewrites need to know besides the query."""

    matches: Matches
    holds: Holds = lambda _: False
    graphs: Callable[[], Sequence[str]] = tuple  # The IRIs of the store's named graphs.
    dataset: Dataset | None = None  # The request's, which overrides FROM.


def standard(query: Scanned, setting: Setting) -> Scanned:
    words = {f"<{iri}>" if (iri := query.iri(n)) else n.text for n in walk(query.body)}
    text_search.refuse_others(words)
    if words & {"TRUE", "FALSE"}:  # Oxigraph knows them only in lower case.
        booleans = (node for node in walk(query.body) if node.is_word("TRUE", "FALSE"))
        edits = [(node.start, node.end, node.text.lower()) for node in booleans]
        query = query._replace(text=edited(query.text, edits))
    if words.isdisjoint(TRIGGERS) and not setting.dataset:
        return query
    try:
        original = parse(query)
    except UnsupportedError:
        if words & TERMS:
            checking.check_federated(query)
            name = min(words & TERMS)
            raise QueryError(f"a query that uses {name} must keep to SPARQL 1.1") from None
        return query
    resolved = with_aliases_resolved(original)
    changed = _rewritten(resolved, words, setting)
    if changed == original:
        return query
    try:
        checking.check_federated(query)  # Writing the tree out would mend some mistakes.
    except QueryError:
        if resolved == original:
            raise
    return scan_query(written(changed), query.base)


def _rewritten(query: Query, words: set[str], setting: Setting) -> Query:
    query = replace(query, dataset=query.dataset and query.dataset.without_repeats())
    dataset = setting.dataset or query.dataset
    if "GROUP_CONCAT" in words:
        query = with_texts_joined(query)
    query = years.with_years_converted(query)
    if words & {"*", "REGEX", "REPLACE"}:
        query = guarded(query)
    if words & text_search.TERMS:
        query = text_search.with_matches(query, setting.matches)
    if not dataset and words & years.PROPERTIES:
        years.check_patterns(query, setting.holds)
    if not dataset and words & derived.TERMS:
        query = derived.with_derived(query, setting.holds)
    if dataset and dataset.default[1:]:
        query = graphs.with_graphs_merged(query)
    if "GRAPH" in words:
        names = cache(lambda: [f"<{g}>" for g in (dataset.named if dataset else setting.graphs())])
        query = graphs.with_graphs_listed(query, names)
    return with_signatures(query)
