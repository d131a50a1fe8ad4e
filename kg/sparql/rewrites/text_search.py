"""Jena's and QLever's text search. The server searches, and the worker puts in the hits."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from kg.errors import QueryError
from kg.sparql.messages import Matches
from kg.sparql.rewrites.editing import Fresh, subquery, take, with_triples_replaced
from kg.sparql.syntax.scanner import Scanned, walk
from kg.sparql.syntax.tree import Bind, Call, Element, Query, Triple, Triples, Values, is_variable
from kg.sparql.syntax.triple_parser import FIRST, REST
from kg.vocabulary import in_full

JENA, WORDS, ENTITY = map(in_full, ("text:query", "ql:contains-word", "ql:contains-entity"))
SIGNED = in_full("kg:signedAs")  # Finds a name's papers, as `kg conflicts` does.
TERMS = {JENA, WORDS, ENTITY, SIGNED}
LABEL = in_full("rdfs:label")
NAMING = tuple(map(in_full, (
    "rdfs:label", "dblp:title", "dcterms:title", "dblp:primaryCreatorName", "foaf:name",
    "dblp:primaryStreamTitle",
)))  # fmt: skip


def searches_in(query: Scanned) -> set[tuple[str, str]]:
    """Gives each search's property, and its string as it is written. It needs no parsing."""
    searches = set()
    for node, following in pairwise(walk(query.body)):
        if (name := f"<{query.iri(node)}>") in (JENA, WORDS, SIGNED):
            given = (following, *following.children)
            searches |= {(name, each.text) for each in given if each.kind == "string"}
    return searches


def with_matches(query: Query, matches: Matches) -> Query:
    return with_triples_replaced(query, TERMS, partial(_patterns, matches))


def _patterns(matches: Matches, triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    for search in take(triples, JENA):
        yield from _jena(
            _items(search.subject, triples), _items(search.value, triples), matches, fresh
        )
    for search in take(triples, SIGNED):
        paper, fit = [*_items(search.subject, triples), fresh()][:2]
        if not (is_variable(paper) and is_variable(fit)):
            raise QueryError("the subject of kg:signedAs must be a variable, or a list of two")
        papers = _hits(matches, SIGNED, search.value).items()
        yield Values((paper, fit), tuple((iri, str(int(its))) for iri, its in papers))
    for text in dict.fromkeys(
        each.subject for each in triples if each.predicate in (WORDS, ENTITY)
    ):
        found = [_hits(matches, WORDS, each.value) for each in take(triples, WORDS, text)]
        if not found:
            raise QueryError("ql:contains-entity needs a ql:contains-word with the same subject")
        entity, common = fresh(), set(found[0]).intersection(*found)
        literals = [each.value for each in take(triples, ENTITY, text)] or [fresh()]
        named = tuple(Triple(entity, Call("|", NAMING), each) for each in literals)
        hits = Values((entity,), tuple((iri,) for iri in found[0] if iri in common))
        yield subquery((*literals, Bind(literals[0], text)), hits, Triples(named))


def _jena(
    results: list[str], arguments: list[str], matches: Matches, fresh: Fresh
) -> Iterator[Element]:
    """Takes `(?entity ?score ?literal) text:query (property "words" limit)`, or a part of it."""
    property = arguments.pop(0) if arguments[0].startswith("<") and arguments[1:] else ""
    if property and property not in NAMING:
        raise QueryError(f"text:query searches titles and main names, and not {property}")
    hits = list(_hits(matches, JENA, arguments[0]).items())
    limit = next((int(each) for each in arguments[1:] if each.isdecimal()), None)
    entity, score, literal = [*results, fresh(), fresh()][:3]
    if not (is_variable(entity) and is_variable(score)):
        raise QueryError("the subject of text:query must be a variable, or a list of variables")
    rows = Values((entity, score), tuple((iri, f"{its:e}") for iri, its in hits[:limit]))
    yield rows
    if property or results[2:]:
        yield Triples((Triple(entity, property or LABEL, literal),))


def _hits(matches: Matches, property: str, words: str) -> dict[str, float]:
    if (hits := matches.get((property, words))) is None:
        raise QueryError(f"a text search needs its words in plain quotes, and not {words}")
    return {f"<{iri}>": score for iri, score in hits}


def _items(term: str, triples: list[Triple]) -> list[str]:
    """Gives the items of a list and removes its triples. Any other term is its own only item."""
    items = []
    while first := take(triples, FIRST, term):
        items.append(first[0].value)
        term = next((each.value for each in take(triples, REST, term)), "")
    return items or [term]
