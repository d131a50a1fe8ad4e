"""Why a query has no rows, where that can be known."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise

from kg.sparql.results import Result
from kg.sparql.rewrites import extensions
from kg.sparql.syntax.scanner import Node, scan_query
from kg.view.state import View
from kg.vocabulary import PREFIXES, shorten

LINKS = {
    f"dblp:{name}" for name in ("authoredBy", "createdBy", "editedBy", "publishedInStream", "doi")
}
CHECKED = tuple(
    iri for name, iri in PREFIXES.items() if name not in ("xsd", "rdf", "datacite", "bibtex")
)
REPEATING = {"swrc": "swrc", "dcterms": "dcterms", "dc": "dcterms", "foaf": "dcterms"}
OF_RECORDS = {"kg:Record", "kg:describes", "kg:key", "kg:line"}
# A pattern after one of these words may match nothing and do no harm, or is not in the merged view.
EXEMPT = ("OPTIONAL", "MINUS", "EXISTS", "UNION", "GRAPH", "SERVICE", "VALUES")
MAX_DEPTH = 50


def why_empty(view: View, text: str, result: Result) -> str:
    """Explains a result that has no rows, or only a count of nothing."""
    if result.boolean is not None or len(result) > 1:
        return ""
    if any(value != 0 for row in result for value in row.values()):
        return ""
    query = scan_query(text, view.iris.base)
    known = {iri for counts in view.term_counts() for iri, count in counts.items() if count}
    for node, following in pairwise([*_needed(query.body, 0), *query.body[:1]]):
        name = shorten(iri := query.iri(node) or "")
        if name in OF_RECORDS:
            return f"{name} is only in the sources' graphs; put its pattern in GRAPH ?source {{ }}."
        if iri.startswith(CHECKED) and iri not in known and f"<{iri}>" not in extensions.TERMS:
            vocabulary = REPEATING.get(name.partition(":")[0], "dblp")
            if vocabulary not in view.iris.vocabularies:
                return f'The graph has no {name}; add "{vocabulary}" to vocabularies in kg.toml.'
            near = get_close_matches(name, sorted(map(shorten, known)), 1, 0.75)
            return f"The graph has no {name}" + (f"; did you mean {near[0]}?" if near else ".")
        if iri.startswith("https://doi.org/") and iri[16:] != iri[16:].upper():
            return f"A DOI's IRI has the DOI in capitals: <{iri[:16]}{iri[16:].upper()}>."
        if name in LINKS and following.kind == "string":
            return f"{name} leads to an IRI, not to a text; match that by its rdfs:label."
    return ""


def _needed(nodes: Sequence[Node], depth: int) -> Iterator[Node]:
    """Yields the nodes of the patterns that every row must match."""
    is_exempt = False
    for node, following in pairwise([*nodes, *nodes[:1]]):
        is_exempt |= node.is_word(*EXEMPT)
        if node.kind == "{" and (is_exempt or following.is_word("UNION")):
            is_exempt = False
        elif node.kind in "{[" and depth < MAX_DEPTH:
            yield from _needed(node.children, depth + 1)
        elif depth:
            yield node
