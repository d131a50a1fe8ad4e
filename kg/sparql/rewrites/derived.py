"""Answers dblp's terms that follow from others, as if the merged view held them."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from kg.errors import QueryError
from kg.sparql.rewrites.editing import Fresh, Holds, links, subquery, with_triples_replaced
from kg.sparql.syntax.tree import (
    RDF_TYPE,
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Filter,
    Graph,
    Group,
    Query,
    Triple,
    Triples,
    Union,
    Values,
    has_operator,
    is_variable,
    mapped,
    walk,
)
from kg.vocabulary import in_full, shorten

ROLES = {"author": "authoredBy", "creator": "createdBy", "editor": "editedBy"}
INVERSES = {in_full(f"dblp:{role}Of"): in_full(f"dblp:{by}") for role, by in ROLES.items()}
SHARED = {
    in_full(f"dblp:co{role.title()}With"): in_full(f"dblp:{by}") for role, by in ROLES.items()
}
OMID, CITATION, CITES = map(in_full, ("dblp:omid", "cito:Citation", "cito:cites"))
CITING, CITED = in_full("cito:hasCitingEntity"), in_full("cito:hasCitedEntity")
URL = "<https://schema.org/url>"
FROM_OMID = Call("^", (OMID,))
THROUGH_CITATION: dict[tuple[Expression, ...], str | Call] = {
    (Call("^", (CITING,)), CITED): CITES,
    (Call("^", (CITED,)), CITING): Call("^", (CITES,)),
}
# Gives the pattern that matches each derived triple once, from its subject and its value.
Definition = Callable[[str, str, Fresh], Element]


def _inverse(link: str, person: str, paper: str, _: Fresh) -> Element:
    return Triples((Triple(paper, link, person),))


def _sharing(link: str, one: str, other: str, fresh: Fresh) -> Element:
    paper = fresh()
    both = Triples((Triple(paper, link, one), Triple(paper, link, other)))
    return subquery((one, other), both, Filter(Call("!=", (one, other))))


def _itself(one: str, other: str, _: Fresh) -> Element:
    """A publication stands for its own OMID."""
    paper, twin = sorted((one, other), key=is_variable)
    return _with(twin, paper, _is_publication(paper))


def _citation(end: int | None, citation: str, value: str, fresh: Fresh) -> Element:
    """Takes the citing end (0), the cited end (1), or neither."""
    citing, cited = (value if at == end else fresh() for at in (0, 1))
    return _cites(citation, citing, cited, shown=() if end is None else (value,))


def _cites(citation: str, citing: str, cited: str, shown: tuple[str, ...]) -> Element:
    ends = Call("CONCAT", (Call("STR", (citing,)), '" "', Call("STR", (cited,))))
    name = Call("IRI", (Call("CONCAT", ('"urn:bibkg:citation:"', Call("MD5", (ends,)))),))
    return _with(citation, name, Triples((Triple(citing, CITES, cited),)), shown)


def _with(term: str, value: Expression, pattern: Triples, shown: tuple[str, ...] = ()) -> Element:
    """Gives the pattern, in which a term has a value."""
    own = [part for triple in pattern.triples for part in (triple.subject, triple.value)]
    shown = shown or ((value,) if isinstance(value, str) else ())
    if is_variable(term) and term not in own:
        return subquery((*shown, Bind(value, term)), pattern)
    return subquery(shown, pattern, Filter(Call("SAMETERM", (term, value))))


def _is_publication(term: str) -> Triples:
    return Triples((Triple(term, RDF_TYPE, in_full("dblp:Publication")),))


DEFINITIONS: dict[str, Definition] = {
    **{name: partial(_inverse, link) for name, link in INVERSES.items()},
    **{name: partial(_sharing, link) for name, link in SHARED.items()},
    CITATION: partial(_citation, None),
    CITING: partial(_citation, 0),
    CITED: partial(_citation, 1),
    OMID: _itself,
    URL: _itself,
}
TERMS = DEFINITIONS.keys() - {URL}  # People's own RDF has schema:url, so it needs one of these.


def with_derived(query: Query, holds: Holds) -> Query:
    named = _terms_in(query.select)
    is_about_omids = not named.isdisjoint({OMID, CITING, CITED})
    return _Derived(query, named & (DEFINITIONS.keys() if is_about_omids else TERMS), holds).query


def _terms_in(tree: object) -> set[str]:
    parts = list(walk(tree))
    cells = (cell for part in parts if isinstance(part, Values) for r in part.rows for cell in r)
    return {part for part in parts if isinstance(part, str)}.union(cells)


class _Derived:
    def __init__(self, query: Query, terms: set[str], holds: Holds) -> None:
        self._terms = terms
        # One's own RDF may use them too.
        self._stored = {term for term in terms if holds(_pattern(term, "?s", "?o"))}
        # A variable ranges over those that the query names as values, as in VALUES or FILTER.
        self._values = sorted(terms & _terms_in(mapped(query.select, _without_names)))
        plain = replace(query, select=mapped(query.select, self._inverted, (Graph,)))
        self.query = with_triples_replaced(plain, self._is_wanted, self._patterns)

    def _inverted(self, part: object) -> object:
        """Turns the inverses around, which needs no other pattern."""
        if not isinstance(part, Triple):
            return part
        if negated := self._terms.intersection(_negated(part.predicate)):
            raise QueryError(f"{_name(negated)} is derived, and `!` never matches it; leave it out")
        inverses = INVERSES.keys() - self._stored
        if part.predicate in inverses:
            return Triple(part.value, INVERSES[str(part.predicate)], part.subject)
        path = mapped(part.predicate, lambda s: Call("^", (INVERSES[s],)) if s in inverses else s)
        return replace(part, predicate=path)

    def _is_wanted(self, triple: Triple) -> bool:
        is_typed = RDF_TYPE in links(triple) and CITATION in self._terms
        return is_typed or bool(self._terms & links(triple) or self._options(triple))

    def _options(self, triple: Triple) -> list[str]:
        """Gives the derived terms that a triple without a path may match."""
        predicate, value = triple.predicate, triple.value
        terms = self._values if is_variable(predicate) else self._terms & {predicate}
        may_be_citation = value == CITATION or (is_variable(value) and CITATION in self._values)
        is_typed = may_be_citation and (predicate == RDF_TYPE or is_variable(predicate))
        return [str(term) for term in terms if term != CITATION] + [CITATION] * is_typed

    def _patterns(self, triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
        if self._stored.isdisjoint({CITATION, CITING, CITED}):
            yield from _whole_citations(triples, fresh)
        for triple in triples.copy():
            if isinstance(triple.predicate, Call):
                patterns = self._path(triple, triple.predicate, fresh)
            else:
                patterns = self._alternatives(triple, fresh)
            if patterns:
                triples.remove(triple)
                yield Union(patterns)

    def _alternatives(self, triple: Triple, fresh: Fresh) -> tuple[Group, ...]:
        stored, groups = Triples((triple,)), list[Group]()
        for term in self._options(triple):
            wanted = _pattern(term, triple.subject, triple.value)
            group = [DEFINITIONS[term](triple.subject, triple.value, fresh)]
            given = (triple.predicate, wanted.predicate), (triple.value, wanted.value)
            for variable, value in (pair for pair in given if pair[0] != pair[1]):
                group.append(Values((str(variable),), ((str(value),),)))
            if term in self._stored:
                group.append(Filter(Call("!", (Exists((stored,)),))))
            groups.append(tuple(group))
        is_alone = not self._stored and (triple.predicate in self._terms or _is_citation(triple))
        return () if not groups else tuple(groups) if is_alone else ((stored,), *groups)

    def _path(self, triple: Triple, path: Call, fresh: Fresh) -> tuple[Group, ...]:
        """Takes a path with alternatives or repetition, or gives nothing if it may stay."""
        is_typed = RDF_TYPE in links(triple) and triple.value == CITATION
        if not (terms := self._terms & (links(triple) | {CITATION} if is_typed else links(triple))):
            return ()
        if path.name in "*+?" and self._stored.isdisjoint(terms):
            repeated = _repeated(triple, path, fresh)
            if repeated:
                return (repeated,)
        advice = "write it as patterns of its own, with UNION for `|`"
        raise QueryError(f"{_name(terms)} is derived, and cannot stand in this path; {advice}")


def _repeated(triple: Triple, path: Call, fresh: Fresh) -> Group:
    """Gives the patterns for a repeated step from person to person or from paper to paper."""
    (step,), start, end = path.arguments, triple.subject, triple.value
    tests: list[Expression]
    if link := SHARED.get(str(step)):
        stored: str | Call | None = Call("/", (Call("^", (link,)), link))
        # That step also leads from someone who has always written alone to themselves.
        tests = [Exists((_sharing(link, start, fresh(), fresh),))] if path.name == "+" else []
    else:
        steps = step.arguments if isinstance(step, Call) and step.name == "/" else ()
        ends = [start] * (steps[:1] == (OMID,)) + [end] * (steps[-1:] == (FROM_OMID,))
        stored = THROUGH_CITATION.get(tuple(s for s in steps if s not in (OMID, FROM_OMID)))
        tests = [Exists((_is_publication(term),)) for term in ends]
        if path.name != "+":
            tests = [Call("||", (Call("SAMETERM", (start, end)), test)) for test in tests]
    if not stored:
        return ()
    return Triples((Triple(start, Call(path.name, (stored,)), end),)), *map(Filter, tests)


def _whole_citations(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    """Answers what a block says of one citation together, and so spares a join on its name."""
    about = [t for t in triples if t.predicate in (CITING, CITED) or _is_citation(t)]
    for citation in dict.fromkeys(triple.subject for triple in about):
        said = {triple.predicate: triple for triple in about if triple.subject == citation}
        triples[:] = (triple for triple in triples if triple not in said.values())
        citing, cited = (said[end].value if end in said else fresh() for end in (CITING, CITED))
        yield _cites(citation, citing, cited, (citing, cited))


def _is_citation(triple: Triple) -> bool:
    return (triple.predicate, triple.value) == (RDF_TYPE, CITATION)


def _pattern(term: str, subject: str, value: str) -> Triple:
    return Triple(subject, RDF_TYPE, term) if term == CITATION else Triple(subject, term, value)


def _without_names(part: object) -> object:
    """Leaves of a triple only what it does not name as a property or a class."""
    if isinstance(part, Triple):
        return Triple(part.subject, "", "" if part.predicate == RDF_TYPE else part.value)
    return part


def _negated(path: Expression) -> Iterator[object]:
    if has_operator(path, "!"):
        yield from walk(tuple(p for p in walk(path) if isinstance(p, Call) and p.name == "!"))


def _name(terms: set[str]) -> str:
    return shorten(min(terms)[1:-1])
