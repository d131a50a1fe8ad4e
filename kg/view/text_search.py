"""Runs a query's text searches on the index, so that they see the same state as the query."""

import re

from kg.errors import QueryError
from kg.sparql.messages import Matches
from kg.sparql.rewrites.text_search import ABSTRACT, FIELDS, JENA, SIGNED, searches_in
from kg.sparql.syntax.scanner import scan_query
from kg.store import lucene
from kg.store.search import matching
from kg.view.authorship import papers_signed_as
from kg.view.indexed import IndexView

MAX_SEARCHES, MAX_HITS = 10, 100_000
MAY_SEARCH = re.compile("query|-word|signedAs")


def matches_for(view: IndexView, query: str) -> Matches:
    """Gives the IRIs and scores that each text search in a query finds in the index."""
    iris = view.iris
    searches = searches_in(scan_query(query, iris.base)) if MAY_SEARCH.search(query) else set()
    if len({(predicate, string) for predicate, _, string in searches}) > MAX_SEARCHES:
        raise QueryError(f"a query may have at most {MAX_SEARCHES} text searches")
    matches: Matches = {}
    for predicate, field, string in sorted(searches):
        words = _unquoted(string)
        if predicate == SIGNED:
            hits = [
                (path, float(fit)) for path, fit in sorted(papers_signed_as(view, words).items())
            ]
        else:
            expression = lucene.translated(words, needs_all=predicate != JENA)
            column = "abstract" if field == ABSTRACT else "name"
            hits = matching(view.index, column, expression, FIELDS[field], MAX_HITS + 1)
        if len(hits) > MAX_HITS:
            raise QueryError(f"{string} matches over {MAX_HITS:,} things; use more words", 507)
        matches[predicate, field, string] = [(iris.of(path), score) for path, score in hits]
    return matches


def _unquoted(string: str) -> str:
    """Gives the text of a SPARQL string, with spaces for its escaped line breaks and tabs."""
    quotes = 3 if string[:3] in ('"""', "'''") else 1
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], string[quotes:-quotes])
