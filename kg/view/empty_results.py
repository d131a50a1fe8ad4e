"""Why a query has no rows, where that can be known."""

from difflib import get_close_matches
from itertools import pairwise

from kg.sparql.rewrites import derived
from kg.sparql.syntax.scanner import scan_query, walk
from kg.view.state import View
from kg.vocabulary import PREFIXES, shorten

LINKS = {
    PREFIXES["dblp"] + name
    for name in ("authoredBy", "createdBy", "editedBy", "publishedInStream", "doi")
}
CHECKED = tuple(PREFIXES[name] for name in ("dblp", "kg", "swrc", "dcterms"))
IN_SOURCES = ("GRAPH", "SERVICE")  # The counts of terms are those of the merged view.


def why_empty(view: View, text: str) -> str:
    query = scan_query(text, view.iris.base)
    nodes = list(walk(query.body))
    if any(node.is_word(*IN_SOURCES) for node in nodes):
        return ""
    known = {iri for counts in view.term_counts() for iri, count in counts.items() if count}
    for node, following in pairwise([*nodes, *nodes[:1]]):
        iri = query.iri(node) or ""
        if iri.startswith(CHECKED) and iri not in known and f"<{iri}>" not in derived.TERMS:
            near = get_close_matches(shorten(iri), sorted(map(shorten, known)), 1, 0.75)
            return f"The graph has no {shorten(iri)}" + (
                f"; did you mean {near[0]}?" if near else "."
            )
        if iri in LINKS and following.kind == "string":
            return f"{shorten(iri)} leads to an IRI, not to a text; match that by its rdfs:label."
    return ""
