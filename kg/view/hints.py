"""What may be wrong with a query, where that can be known. A hint is never a guess at the data."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import pairwise

from kg.sparql.results import Result
from kg.sparql.syntax.scanner import Node, Scanned, scan_query, walk
from kg.view.schema import OF_SOURCES, is_class, said, usable_terms
from kg.view.state import View
from kg.vocabulary import PREFIXES, shorten

LINKS = {
    f"dblp:{name}" for name in ("authoredBy", "createdBy", "editedBy", "publishedInStream", "doi")
}
CHECKED = tuple(
    iri for name, iri in PREFIXES.items() if name not in ("xsd", "rdf", "datacite", "bibtex")
)
REPEATING = {"swrc": "swrc", "dcterms": "dcterms", "dc": "dcterms", "foaf": "dcterms"}
# A pattern after one of these words may match nothing and do no harm, or is not in the merged view.
DISPENSABLE = ("OPTIONAL", "MINUS", "EXISTS", "UNION", "GRAPH", "VALUES")
NOT_MATCHED_HERE = ("SERVICE", "CONSTRUCT")
MAX_DEPTH = 50
DOI_BASE = "https://doi.org/"
MIN_SIMILARITY = 0.75  # Of a misspelt term and the one that is suggested for it.


def hint_for(view: View, text: str, result: Result) -> str:
    """Explains an empty answer, or names a misspelt term, which may have emptied a column."""
    query, usable = scan_query(text, view.iris.base), set(usable_terms(view))
    reasons = _why_empty(view, query, usable) if result.is_empty else iter(())
    return next(reasons, "") or next(_misspellings(view, query, usable), "")


def _why_empty(view: View, query: Scanned, usable: set[str]) -> Iterator[str]:
    """Yields the known reasons why a query cannot match, such as an absent graph or term."""
    has_dataset = any(node.is_word("FROM") for node in query.body)
    for before, node in pairwise(walk(query.body)):
        graph = query.iri(node) if before.is_word("FROM", "NAMED", "GRAPH") else None
        if graph and graph not in view.source_graphs and "SERVICE" not in query.text.upper():
            yield f"There is no graph <{graph}>. The merged view needs neither FROM nor GRAPH."
    needed = _pattern_nodes(query.body, (*DISPENSABLE, *NOT_MATCHED_HERE))
    for node, following in pairwise([*needed, *query.body[:1]]):
        name = shorten(iri := query.iri(node) or "")
        if iri in OF_SOURCES and not has_dataset:
            yield f"{name} is only in the sources' graphs; put its pattern in GRAPH ?source {{ }}."
        elif _is_absent(view, iri, usable):
            yield _absence(view, iri, usable)
        elif iri.startswith(DOI_BASE) and (doi := iri.removeprefix(DOI_BASE)) != doi.upper():
            yield f"A DOI's IRI has the DOI in capitals: <{DOI_BASE}{doi.upper()}>."
        elif name in LINKS and following.kind == "string":
            yield f"{name} leads to an IRI, not to a text; match that by its rdfs:label."


def _misspellings(view: View, query: Scanned, usable: set[str]) -> Iterator[str]:
    """Yields a hint for each term of the query that is absent but resembles a usable one."""
    for node in _pattern_nodes(query.body, NOT_MATCHED_HERE):
        iri = query.iri(node) or ""
        if _is_absent(view, iri, usable) and _meant(iri, usable):
            yield _absence(view, iri, usable)


def _is_absent(view: View, iri: str, usable: set[str]) -> bool:
    """Tells whether an IRI in one of our vocabularies occurs nowhere in the graph."""
    if not iri.startswith(CHECKED) or iri in usable:
        return False
    return iri in said("comment") or not view.run(f"ASK {{ ?s ?p <{iri}> }}").boolean


def _absence(view: View, iri: str, usable: set[str]) -> str:
    """Says that the graph lacks a term, with the setting that adds it or the term likely meant."""
    name = shorten(iri)
    vocabulary = REPEATING.get(name.partition(":")[0], "dblp")
    if vocabulary not in view.iris.vocabularies:
        return f'The graph has no {name}; add "{vocabulary}" to vocabularies in kg.toml.'
    meant = _meant(iri, usable)
    return f"The graph has no {name}" + (f"; did you mean {meant}?" if meant else ".")


def _meant(iri: str, usable: set[str]) -> str:
    """Gives the term that a misspelt one is near. A term that is defined is not misspelt."""
    if iri in said("comment"):
        return ""
    prefix, _, local = shorten(iri).partition(":")
    alike = sorted(shorten(term) for term in usable if is_class(term) == is_class(iri))
    # Of terms with one local name, that with the typed prefix comes last, and so counts.
    alike.sort(key=lambda name: name.startswith(f"{prefix}:"))
    by_local_name = {name.partition(":")[2]: name for name in alike}
    closest = get_close_matches(local, by_local_name, n=1, cutoff=MIN_SIMILARITY)
    return by_local_name[closest[0]] if closest else ""


def _pattern_nodes(nodes: Sequence[Node], skipped: Sequence[str], depth: int = 0) -> Iterator[Node]:
    """Yields the nodes of the patterns, except those of the groups after the `skipped` words."""
    is_skipped = False
    for node, following in pairwise([*nodes, *nodes[:1]]):
        is_skipped = (is_skipped or node.is_word(*skipped)) and not node.is_word("WHERE")
        if node.kind == "{" and (is_skipped or (following.is_word("UNION") and "UNION" in skipped)):
            is_skipped = False
        elif node.kind in "{[" and depth < MAX_DEPTH:
            yield from _pattern_nodes(node.children, skipped, depth + 1)
        elif depth:
            yield node
