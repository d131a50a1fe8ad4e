"""Runs a query's text searches on the index, so that they see the same state as the query."""

import re
from typing import TYPE_CHECKING

from kg.errors import QueryError
from kg.sparql.messages import Matches
from kg.sparql.rewrites.text_search import JENA, SIGNED, searches_in
from kg.sparql.syntax.scanner import scan_query
from kg.store.search import named_so

if TYPE_CHECKING:
    from kg.view.state import View

MAX_SEARCHES, MAX_HITS = 10, 100_000
MAY_SEARCH = re.compile("query|contains-word|signedAs")


def matches_for(view: "View", query: str) -> Matches:
    iris = view.iris
    searches = searches_in(scan_query(query, iris.base)) if MAY_SEARCH.search(query) else set()
    if len(searches) > MAX_SEARCHES:
        raise QueryError(f"a query may have at most {MAX_SEARCHES} text searches")
    matches: Matches = {}
    for property, string in sorted(searches):
        words = _unquoted(string)
        if property == SIGNED:
            from kg.view.authorship import papers_signed_as  # It looks names up through the view.

            hits = [
                (path, float(fit)) for path, fit in sorted(papers_signed_as(view, words).items())
            ]
        else:
            hits = named_so(view.index, words, MAX_HITS + 1, needs_all=property != JENA)
        if len(hits) > MAX_HITS:
            raise QueryError(f"{string} matches over {MAX_HITS:,} things; use more words", 507)
        matches[property, string] = [(iris.of(path), score) for path, score in hits]
    return matches


def _unquoted(string: str) -> str:
    quotes = 3 if string[:3] in ('"""', "'''") else 1
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], string[quotes:-quotes])
