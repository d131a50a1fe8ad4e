"""Answers text searches in Jena's and QLever's syntax.

The server runs each search in its index beforehand. The worker then replaces the search's triples
by VALUES with the hits.
"""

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
    """Refuses other stores' search terms that we lack, since they would silently match nothing.

    A query with SERVICE is let through, because the remote endpoint may know them.
    """
    others = {word for word in words - TERMS if word.startswith(OTHERS)}
    if words & {WORDS, HAS_WORD}:
        others |= {word for word in words if word.startswith(SCORES)}
    if others and "SERVICE" not in words:
        advice = 'to search, write (?thing ?score) text:query "words"'
        raise QueryError(f"{min(others)} is not supported; {advice}")


def searches_in(query: Scanned) -> set[tuple[str, str, str]]:
    """Gives the predicate, field and quoted words of each search, from the query's tokens alone."""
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
    """Replaces each text search by its hits, and refuses one that cannot be replaced."""
    query = with_triples_replaced(query, _is_search, partial(_patterns, matches))
    tree.mapped(query.select, _refuse_search)
    return query


def _is_search(triple: Triple) -> bool:
    return not TERMS.isdisjoint(links(triple))


def _refuse_search(part: object) -> object:
    """Raises an error if the part still has a search term after the searches were replaced."""
    is_listed = isinstance(part, Values) and any(TERMS.intersection(row) for row in part.rows)
    if is_listed or (isinstance(part, Triple) and _is_search(part)):
        raise QueryError("a text search must be a plain triple, outside GRAPH, VALUES and paths")
    return part


def _patterns(matches: Matches, triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    """Removes the text searches from the list of triples, and yields patterns with their hits."""
    for search in take(triples, JENA):
        results, arguments = (
            _take_list_items(search.subject, triples),
            _take_list_items(search.value, triples),
        )
        yield from _jena_patterns(results, arguments, matches, fresh)
    for search in take(triples, SIGNED):
        paper, fit = [*_take_list_items(search.subject, triples), fresh()][:2]
        if not (is_variable(paper) and is_variable(fit)):
            raise QueryError("the subject of kg:signedAs must be a variable, or a list of two")
        papers = _hits(matches, SIGNED, LABEL, search.value).items()
        yield Values((paper, fit), tuple((iri, str(int(score))) for iri, score in papers))
    for search in take(triples, HAS_WORD):
        entity, groups = fresh(), list[tree.Group]()
        for field, path in ((LABEL, NAMING), (ABSTRACT, ABSTRACT)):
            scores = _hits(matches, HAS_WORD, field, search.value)
            hits = Values((entity,), tuple((iri,) for iri in scores))
            groups.append((hits, Triples((Triple(entity, path, search.subject),))))
        yield subquery((search.subject,), tree.Union(tuple(groups)))
    for text in dict.fromkeys(t.subject for t in triples if t.predicate in (WORDS, ENTITY)):
        yield _qlever_pattern(text, triples, matches, fresh)


def _qlever_pattern(text: str, triples: list[Triple], matches: Matches, fresh: Fresh) -> Element:
    """Removes QLever's search triples about `text`, and gives a subquery that answers them.

    It binds `text`, and the value of each ql:contains-entity, to the names and titles of the
    entities that all the ql:contains-word searches find.
    """
    hits_per_search = [
        _hits(matches, WORDS, LABEL, search.value) for search in take(triples, WORDS, text)
    ]
    if not hits_per_search:
        raise QueryError("ql:contains-entity needs a ql:contains-word with the same subject")
    entity, common = fresh(), set(hits_per_search[0]).intersection(*hits_per_search)
    literals = [triple.value for triple in take(triples, ENTITY, text)] or [fresh()]
    named = tuple(Triple(entity, NAMING, literal) for literal in literals)
    hits = Values((entity,), tuple((iri,) for iri in hits_per_search[0] if iri in common))
    return subquery((*literals, Bind(literals[0], text)), hits, Triples(named))


def _jena_patterns(
    results: list[str], arguments: list[str], matches: Matches, fresh: Fresh
) -> Iterator[Element]:
    """Yields the patterns that answer `(?entity ?score ?literal) text:query (property "…" limit)`.

    `results` is the list on the left and `arguments` the one on the right. Only the entity and the
    words are required.
    """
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
    """Gives the score of each IRI that the server found for one search."""
    if (hits := matches.get((predicate, field, words))) is None:
        raise QueryError(f"a text search needs its words in plain quotes, and not {words}")
    return {f"<{iri}>": score for iri, score in hits}


def _take_list_items(term: str, triples: list[Triple]) -> list[str]:
    """Gives the items of an RDF list and removes its triples. Any other term is a list of one."""
    items = []
    while first := take(triples, FIRST, term):
        items.append(first[0].value)
        term = next((rest.value for rest in take(triples, REST, term)), "")
    return items or [term]
