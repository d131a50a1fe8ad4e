"""Answers those of dblp's properties that follow from others, and that the store does not hold."""

from collections.abc import Iterator

from msgspec.structs import replace

from kg.errors import QueryError
from kg.sparql.rewrites.editing import Fresh, same_as, subquery, take, with_triples_replaced
from kg.sparql.syntax.tree import (
    RDF_TYPE,
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Filter,
    Graph,
    Query,
    Triple,
    Triples,
    is_variable,
    mapped,
    walk,
)
from kg.vocabulary import in_full

ROLES = {"author": "authoredBy", "creator": "createdBy", "editor": "editedBy"}
INVERSES = {in_full(f"dblp:{role}Of"): in_full(f"dblp:{by}") for role, by in ROLES.items()}
SHARED = {
    in_full(f"dblp:co{role.title()}With"): in_full(f"dblp:{by}") for role, by in ROLES.items()
}
OMID, CITATION, CITES = map(in_full, ("dblp:omid", "cito:Citation", "cito:cites"))
CITING, CITED = in_full("cito:hasCitingEntity"), in_full("cito:hasCitedEntity")
THROUGH_CITATION: dict[tuple[Expression, ...], Expression] = {
    (Call("^", (CITING,)), CITED): CITES,
    (Call("^", (CITED,)), CITING): Call("^", (CITES,)),
}
URL = "<https://schema.org/url>"  # Of an OMID.
TERMS = {*INVERSES, *SHARED, OMID, CITATION, CITING, CITED}


def with_derived(query: Query) -> Query:
    select = mapped(query.select, _inverted, (Graph,))
    query = with_triples_replaced(replace(query, select=select), TERMS - INVERSES.keys(), _patterns)
    return replace(query, select=mapped(query.select, _without_citations, (Graph,)))


def _without_citations(part: object) -> object:
    """Puts cito:cites in the place of a step to a citation and on, in a path that repeats."""
    if isinstance(part, Call) and part.name == "/":
        steps: list[Expression] = []
        for step in (each for each in part.arguments if each not in (OMID, Call("^", (OMID,)))):
            joined = THROUGH_CITATION.get((*steps[-1:], step))
            steps[-1:] = [joined] if joined else [*steps[-1:], step]
        return Call("/", tuple(steps)) if steps[1:] else steps[0] if steps else part
    if isinstance(part, Triple) and (left := TERMS.intersection(walk(part.predicate))):
        raise QueryError(f"{min(left)} is derived, and cannot stand in a path of this form")
    return part


def _inverted(part: object) -> object:
    if isinstance(part, Triple) and part.predicate in INVERSES:
        return Triple(part.value, INVERSES[str(part.predicate)], part.subject)
    if isinstance(part, Call) and part.name in "/|^*+?!":
        if part.name in "*?" and (link := SHARED.get(str(part.arguments[0]))):
            return Call(part.name, (_there_and_back(link),))
        steps = (Call("^", (INVERSES[s],)) if s in INVERSES else s for s in part.arguments)
        return replace(part, arguments=tuple(steps))
    return part


def _there_and_back(link: str) -> Call:
    return Call("/", (Call("^", (link,)), link))


def _patterns(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    for name, link in SHARED.items():
        for each in take(triples, name):
            ends = each.subject, each.value
            yield subquery(ends, *_sharing(fresh(), link, ends))
    yield from _citations(triples, fresh)
    for at, each in enumerate(triples):
        for link in (by for name, by in SHARED.items() if each.predicate == Call("+", (name,))):
            triples[at] = replace(each, predicate=Call("+", (_there_and_back(link),)))
            # That path also leads from someone who has always written alone to themselves.
            yield Filter(Exists(_sharing(fresh(), link, (each.subject, fresh()))))


def _sharing(paper: str, link: str, people: tuple[str, str]) -> tuple[Triples, Filter]:
    """Gives the pattern for two different people on one paper."""
    return Triples(tuple(Triple(paper, link, each) for each in people)), Filter(Call("!=", people))


def _citations(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    """dblp has a node for each citation, between two OMIDs. A publication stands for its OMID."""
    typed = [each for each in triples if (each.predicate, each.value) == (RDF_TYPE, CITATION)]
    triples[:] = (each for each in triples if each not in typed)
    linked = (each for each in triples if each.predicate in (CITING, CITED))
    for citation in dict.fromkeys(each.subject for each in (*typed, *linked)):
        ends = [
            [t.value for t in take(triples, end, citation)] or [fresh()] for end in (CITING, CITED)
        ]
        (one, *ones), (other, *others) = (sorted(its, key=is_variable) for its in ends)
        alike = [*((each, one) for each in ones), *((each, other) for each in others)]
        alike += [(t.value, CITATION) for t in take(triples, RDF_TYPE, citation)]
        for end in (*ends[0], *ends[1]):
            alike += [(t.value, end) for t in take(triples, URL, end) if is_variable(end)]
        equal = [same_as(*pair) for pair in dict.fromkeys(alike) if pair[0] != pair[1]]
        name = Bind(
            Call("CONCAT", (Call("STR", (one,)), '" cites "', Call("STR", (other,)))), citation
        )
        terms = [one, other, *(term for term, _ in alike)]
        yield subquery((*terms, name), Triples((Triple(one, CITES, other),)), *equal)
    for each in take(triples, OMID):
        paper, omid = sorted((each.subject, each.value), key=lambda term: term.startswith("?"))
        is_paper = Triples((Triple(paper, RDF_TYPE, in_full("dblp:Publication")),))
        names = dict.fromkeys([paper, omid, *(t.value for t in take(triples, URL, each.value))])
        yield subquery(names, is_paper, *(same_as(term, paper) for term in list(names)[1:]))
