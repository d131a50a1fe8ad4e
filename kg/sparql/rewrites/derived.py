"""Answers those of dblp's properties that follow from others, and that the store does not hold."""

from collections.abc import Iterator

from msgspec.structs import replace

from kg.sparql.rewrites.editing import Fresh, mapped, same_as, subquery, take, with_triples_replaced
from kg.sparql.syntax.tree import (
    RDF_TYPE,
    Bind,
    Call,
    Element,
    Filter,
    Graph,
    Query,
    Triple,
    Triples,
)
from kg.vocabulary import in_full

ROLES = {"author": "authoredBy", "creator": "createdBy", "editor": "editedBy"}
INVERSES = {in_full(f"dblp:{role}Of"): in_full(f"dblp:{by}") for role, by in ROLES.items()}
SHARED = {
    in_full(f"dblp:co{role.title()}With"): in_full(f"dblp:{by}") for role, by in ROLES.items()
}
OMID, CITATION, CITES = map(in_full, ("dblp:omid", "cito:Citation", "cito:cites"))
CITING, CITED = in_full("cito:hasCitingEntity"), in_full("cito:hasCitedEntity")
TERMS = {*INVERSES, *SHARED, OMID, CITATION, CITING, CITED}


def with_derived(query: Query) -> Query:
    select = mapped(query.select, _inverted, (Graph,))
    return with_triples_replaced(replace(query, select=select), TERMS - INVERSES.keys(), _patterns)


def _inverted(part: object) -> object:
    if isinstance(part, Triple) and part.predicate in INVERSES:
        return Triple(part.value, INVERSES[str(part.predicate)], part.subject)
    if isinstance(part, Call) and part.name in "/|^*+?!":
        steps = (Call("^", (INVERSES[s],)) if s in INVERSES else s for s in part.arguments)
        return replace(part, arguments=tuple(steps))
    return part


def _patterns(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    for name, link in SHARED.items():
        for each in take(triples, name):
            paper, ends = fresh(), (each.subject, each.value)
            signed = Triples(tuple(Triple(paper, link, end) for end in ends))
            yield subquery(ends, signed, Filter(Call("!=", ends)))
    yield from _citations(triples, fresh)


def _citations(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    """dblp has a node for each citation, between two OMIDs. A publication stands for its OMID."""
    typed = [each for each in triples if (each.predicate, each.value) == (RDF_TYPE, CITATION)]
    triples[:] = (each for each in triples if each not in typed)
    linked = (each for each in triples if each.predicate in (CITING, CITED))
    for citation in dict.fromkeys(each.subject for each in (*typed, *linked)):
        ends = [
            [t.value for t in take(triples, end, citation)] or [fresh()] for end in (CITING, CITED)
        ]
        cites = tuple(Triple(one, CITES, other) for one in ends[0] for other in ends[1])
        (one, *_), (other, *_) = ends
        parts = Call("STR", (one,)), '" cites "', Call("STR", (other,))
        yield subquery((*ends[0], *ends[1], Bind(Call("CONCAT", parts), citation)), Triples(cites))
    for each in take(triples, OMID):
        paper, omid = sorted((each.subject, each.value), key=lambda term: term.startswith("?"))
        is_paper = Triples((Triple(paper, RDF_TYPE, in_full("dblp:Publication")),))
        yield subquery((paper, omid), is_paper, *([same_as(omid, paper)] if omid != paper else []))
