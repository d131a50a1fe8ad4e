"""Jena's and QLever's text search. The server searches, and the worker puts in the hits."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from kg.errors import QueryError
from kg.sparql.messages import Matches
from kg.sparql.rewrites.editing import Fresh, links, subquery, take, with_triples_replaced
from kg.sparql.syntax import tree
from kg.sparql.syntax.scanner import Scanned, walk
from kg.sparql.syntax.tree import Bind, Call, Element, Query, Triple, Triples, Values, is_variable
from kg.sparql.syntax.triple_parser import FIRST, REST
from kg.vocabulary import in_full, shorten

JENA, WORDS, ENTITY = map(in_full, ("text:query", "ql:contains-word", "ql:contains-entity"))
HAS_WORD = in_full("ql:has-word")
SIGNED = in_full("kg:signedAs")  # Finds a name's papers, as `kg conflicts` does.
TERMS = {JENA, WORDS, ENTITY, HAS_WORD, SIGNED}
LABEL, ABSTRACT = in_full("rdfs:label"), in_full("dcterms:abstract")
# The properties that can be searched, each with the type of entity that has it, or "" for any.
FIELDS = {
    in_full(name): entity_type
    for entity_type, names in {
        "": "rdfs:label dc:title",
        "publication": "dblp:title dcterms:title swrc:title kg:title dcterms:abstract",
        "person": "dblp:primaryCreatorName foaf:name swrc:name",
        "venue": "dblp:primaryStreamTitle",
    }.items()
    for name in names.split()
}
NAMING = Call("|", tuple(field for field in FIELDS if field != ABSTRACT))
# Other stores' functions, by how their IRIs start.
OTHERS = (
    *(in_full(prefix)[:-1] for prefix in ("text:", "ql:", "bif:")),
    *("<http://www.openlinksw.com/schemas/bif#", "<https://qlever.cs.uni-freiburg.de/textSearch/"),
)
SCORES = "?ql_score_", "?ql_textscore_", "?ql_matchingword_"


def refuse_others(words: set[str]) -> None:
    """Refuses what would find nothing here, and say nothing. A service may know it."""
    others = {word for word in words - TERMS if word.startswith(OTHERS)}
    if words & {WORDS, HAS_WORD}:
        others |= {word for word in words if word.startswith(SCORES)}
    if others and "SERVICE" not in words:
        advice = 'to search, write (?thing ?score) text:query "words"'
        raise QueryError(f"{min(others)} is not supported; {advice}")


def searches_in(query: Scanned) -> set[tuple[str, str, str]]:
    """Gives each search's predicate, its field, and its string as written. It needs no parsing."""
    searches = set()
    for node, following in pairwise(walk(query.body)):
        if (name := f"<{query.iri(node)}>") in TERMS - {ENTITY}:
            given = (following, *following.children)
            named = [f"<{iri}>" for iri in map(query.iri, following.children[:1]) if iri]
            fields = [LABEL, ABSTRACT] if name == HAS_WORD else named or [LABEL]
            strings = (item.text for item in given if item.kind == "string")
            searches |= {(name, field, text) for text in strings for field in fields}
    return {search for search in searches if search[1] in FIELDS}


def with_matches(query: Query, matches: Matches) -> Query:
    query = with_triples_replaced(query, _is_search, partial(_patterns, matches))
    tree.mapped(query.select, _refuse_search)
    return query


def _is_search(triple: Triple) -> bool:
    return not TERMS.isdisjoint(links(triple))


def _refuse_search(part: object) -> object:
    is_listed = isinstance(part, Values) and any(TERMS.intersection(row) for row in part.rows)
    if is_listed or (isinstance(part, Triple) and _is_search(part)):
        raise QueryError("a text search must be a plain triple, outside GRAPH, VALUES and paths")
    return part


def _patterns(matches: Matches, triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    for search in take(triples, JENA):
        results, arguments = _items(search.subject, triples), _items(search.value, triples)
        yield from _jena(results, arguments, matches, fresh)
    for search in take(triples, SIGNED):
        paper, fit = [*_items(search.subject, triples), fresh()][:2]
        if not (is_variable(paper) and is_variable(fit)):
            raise QueryError("the subject of kg:signedAs must be a variable, or a list of two")
        papers = _hits(matches, SIGNED, LABEL, search.value).items()
        yield Values((paper, fit), tuple((iri, str(int(score))) for iri, score in papers))
    for search in take(triples, HAS_WORD):
        entity, groups = fresh(), list[tree.Group]()
        for field, path in ((LABEL, NAMING), (ABSTRACT, ABSTRACT)):
            found = _hits(matches, HAS_WORD, field, search.value)
            hits = Values((entity,), tuple((iri,) for iri in found))
            groups.append((hits, Triples((Triple(entity, path, search.subject),))))
        yield subquery((search.subject,), tree.Union(tuple(groups)))
    for text in dict.fromkeys(t.subject for t in triples if t.predicate in (WORDS, ENTITY)):
        yield _qlever(text, triples, matches, fresh)


def _qlever(text: str, triples: list[Triple], matches: Matches, fresh: Fresh) -> Element:
    found = [_hits(matches, WORDS, LABEL, search.value) for search in take(triples, WORDS, text)]
    if not found:
        raise QueryError("ql:contains-entity needs a ql:contains-word with the same subject")
    entity, common = fresh(), set(found[0]).intersection(*found)
    literals = [triple.value for triple in take(triples, ENTITY, text)] or [fresh()]
    named = tuple(Triple(entity, NAMING, literal) for literal in literals)
    hits = Values((entity,), tuple((iri,) for iri in found[0] if iri in common))
    return subquery((*literals, Bind(literals[0], text)), hits, Triples(named))


def _jena(
    results: list[str], arguments: list[str], matches: Matches, fresh: Fresh
) -> Iterator[Element]:
    """Takes `(?entity ?score ?literal) text:query (property "words" limit)`, or a part of it."""
    field = arguments.pop(0) if arguments[0].startswith("<") and arguments[1:] else ""
    if field and field not in FIELDS:
        name = shorten(field[1:-1])
        raise QueryError(f"text:query searches titles, main names and abstracts, and not {name}")
    hits = list(_hits(matches, JENA, field or LABEL, arguments[0]).items())
    if arguments[2:] or not all(map(str.isdecimal, arguments[1:])) or results[3:]:
        form = '(?thing ?score ?text) text:query (property "words" limit)'
        raise QueryError(f"text:query takes no more than {form}")
    limit = int(arguments[1]) if arguments[1:] else None
    entity, score, literal = [*results, fresh(), fresh()][:3]
    if not (is_variable(entity) and is_variable(score)):
        raise QueryError("the subject of text:query must be a variable, or a list of variables")
    yield Values((entity, score), tuple((iri, f"{fit:e}") for iri, fit in hits[:limit]))
    if field or results[2:]:
        yield Triples((Triple(entity, field or LABEL, literal),))


def _hits(matches: Matches, predicate: str, field: str, words: str) -> dict[str, float]:
    if (hits := matches.get((predicate, field, words))) is None:
        raise QueryError(f"a text search needs its words in plain quotes, and not {words}")
    return {f"<{iri}>": score for iri, score in hits}


def _items(term: str, triples: list[Triple]) -> list[str]:
    """Gives the items of a list and removes its triples. Any other term is its own only item."""
    items = []
    while first := take(triples, FIRST, term):
        items.append(first[0].value)
        term = next((rest.value for rest in take(triples, REST, term)), "")
    return items or [term]
