"""Runs a query's text searches on the index, so that they see the same state as the query."""

import re

from kg.errors import QueryError
from kg.iris import Iris
from kg.sparql.messages import Matches
from kg.sparql.rewrites.text_search import JENA, searches_in
from kg.sparql.syntax.scanner import scan_query
from kg.store.index import Index
from kg.store.search import named_so

MAX_SEARCHES, MAX_HITS = 10, 100_000
MAY_SEARCH = re.compile("query|contains-word")


def matches_for(index: Index, iris: Iris, query: str) -> Matches:
    searches = searches_in(scan_query(query, iris.base)) if MAY_SEARCH.search(query) else set()
    if len(searches) > MAX_SEARCHES:
        raise QueryError(f"a query may have at most {MAX_SEARCHES} text searches")
    matches: Matches = {}
    for property, string in sorted(searches):
        words = _unquoted(string)
        hits = named_so(index, words, MAX_HITS + 1, needs_all=property != JENA)
        if len(hits) > MAX_HITS:
            raise QueryError(f"{string} matches over {MAX_HITS:,} things; use more words", 507)
        matches[property, string] = [(iris.of(path), score) for path, score in hits]
    return matches


def _unquoted(string: str) -> str:
    quotes = 3 if string[:3] in ('"""', "'''") else 1
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], string[quotes:-quotes])
