"""Answers dblp's terms that follow from others, as if the merged view held them.

Terms such as dblp:authorOf, dblp:coAuthorWith and cito:Citation are not stored. A triple pattern
that uses one is replaced by a pattern over the stored terms from which it follows.
"""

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
    """Gives the stored pattern for an inverse such as dblp:authorOf: the triple turned around."""
    return Triples((Triple(paper, link, person),))


def _sharing_a_paper(link: str, one: str, other: str, fresh: Fresh) -> Element:
    """Gives the pattern for two different people to whom one paper links, such as co-authors."""
    paper = fresh()
    both = Triples((Triple(paper, link, one), Triple(paper, link, other)))
    return subquery((one, other), both, Filter(Call("!=", (one, other))))


def _own_omid(one: str, other: str, _: Fresh) -> Element:
    """Gives the pattern for dblp:omid and schema:url, whose two ends are the same publication.

    dblp links its papers to citations through OpenCitations identifiers (OMIDs). Here a publication
    serves as its own OMID, so that queries written for dblp work.
    """
    paper, twin = sorted((one, other), key=is_variable)  # A constant comes first.
    return _with_term_equal_to(twin, paper, _is_publication(paper))


def _citation(end: int | None, citation: str, value: str, fresh: Fresh) -> Element:
    """Gives the pattern for one triple about a cito:Citation.

    `end` says what `value` stands for: the citing paper (0), the cited paper (1), or neither
    (None), as in a triple that only states the citation's class.
    """
    citing, cited = (value if at == end else fresh() for at in (0, 1))
    return _citation_pattern(citation, citing, cited, shown=() if end is None else (value,))


def _citation_pattern(citation: str, citing: str, cited: str, shown: tuple[str, ...]) -> Element:
    """Matches `citing cito:cites cited`, with `citation` as an IRI made from a hash of the two."""
    ends = Call("CONCAT", (Call("STR", (citing,)), '" "', Call("STR", (cited,))))
    name = Call("IRI", (Call("CONCAT", ('"urn:bibkg:citation:"', Call("MD5", (ends,)))),))
    return _with_term_equal_to(citation, name, Triples((Triple(citing, CITES, cited),)), shown)


def _with_term_equal_to(
    term: str, value: Expression, pattern: Triples, shown: tuple[str, ...] = ()
) -> Element:
    """Gives a subquery over the pattern in which `term` equals `value`.

    A variable that the pattern lacks is bound to the value, and any other term is compared with it.
    `shown` lists the subquery's other columns.
    """
    pattern_terms = [part for triple in pattern.triples for part in (triple.subject, triple.value)]
    shown = shown or ((value,) if isinstance(value, str) else ())
    if is_variable(term) and term not in pattern_terms:
        return subquery((*shown, Bind(value, term)), pattern)
    return subquery(shown, pattern, Filter(Call("SAMETERM", (term, value))))


def _is_publication(term: str) -> Triples:
    return Triples((Triple(term, RDF_TYPE, in_full("dblp:Publication")),))


DEFINITIONS: dict[str, Definition] = {
    **{name: partial(_inverse, link) for name, link in INVERSES.items()},
    **{name: partial(_sharing_a_paper, link) for name, link in SHARED.items()},
    CITATION: partial(_citation, None),
    CITING: partial(_citation, 0),
    CITED: partial(_citation, 1),
    OMID: _own_omid,
    URL: _own_omid,
}
# Users' own RDF often has schema:url, so it is derived only in a query about OMIDs or citations.
TERMS = DEFINITIONS.keys() - {URL}


def with_derived(query: Query, holds: Holds) -> Query:
    """Gives the query with each pattern for a derived term replaced by stored patterns."""
    named = _terms_in(query.select)
    is_about_omids = not named.isdisjoint({OMID, CITING, CITED})
    return _Derived(query, named & (DEFINITIONS.keys() if is_about_omids else TERMS), holds).query


def _terms_in(tree: object) -> set[str]:
    """Gives every term in a tree, including those in the rows of VALUES, which `walk` skips."""
    parts = list(walk(tree))
    cells = (
        cell for part in parts if isinstance(part, Values) for row in part.rows for cell in row
    )
    return {part for part in parts if isinstance(part, str)}.union(cells)


class _Derived:
    """Rewrites one query for the derived terms that it names. The result is in `query`."""

    def __init__(self, query: Query, terms: set[str], holds: Holds) -> None:
        self._terms = terms
        # The user's own RDF may store triples with these terms, and those must be found too.
        self._stored = {term for term in terms if holds(_triple_using(term, "?s", "?o"))}
        # A variable matches a derived term only if the query names it, as in VALUES or FILTER.
        self._named_as_values = sorted(
            terms & _terms_in(mapped(query.select, _without_property_and_class))
        )
        plain = replace(query, select=mapped(query.select, self._inverted, (Graph,)))
        self.query = with_triples_replaced(plain, self._may_match_derived, self._patterns)

    def _inverted(self, part: object) -> object:
        """Rewrites an inverse such as dblp:authorOf as its stored property, read backwards.

        It also refuses a derived term in a negated path (`!`), which cannot be answered.
        """
        if not isinstance(part, Triple):
            return part
        if negated := self._terms.intersection(_negated_parts(part.predicate)):
            raise QueryError(
                f"{_first_short_name(negated)} is derived, and `!` never matches it; leave it out"
            )
        inverses = INVERSES.keys() - self._stored
        if part.predicate in inverses:
            return Triple(part.value, INVERSES[str(part.predicate)], part.subject)
        path = mapped(
            part.predicate, lambda step: Call("^", (INVERSES[step],)) if step in inverses else step
        )
        return replace(part, predicate=path)

    def _may_match_derived(self, triple: Triple) -> bool:
        is_typed = RDF_TYPE in links(triple) and CITATION in self._terms
        return is_typed or bool(self._terms & links(triple) or self._matching_terms(triple))

    def _matching_terms(self, triple: Triple) -> list[str]:
        """Gives the derived properties and classes that a triple without a path may match."""
        predicate, value = triple.predicate, triple.value
        terms = self._named_as_values if is_variable(predicate) else self._terms & {predicate}
        may_be_citation = value == CITATION or (
            is_variable(value) and CITATION in self._named_as_values
        )
        is_typed = may_be_citation and (predicate == RDF_TYPE or is_variable(predicate))
        return [str(term) for term in terms if term != CITATION] + ([CITATION] if is_typed else [])

    def _patterns(self, triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
        """Removes the triples with derived terms from the list, and yields their replacements."""
        if self._stored.isdisjoint({CITATION, CITING, CITED}):
            yield from _whole_citations(triples, fresh)
        for triple in triples.copy():
            if isinstance(triple.predicate, Call):
                patterns = self._path_groups(triple, triple.predicate, fresh)
            else:
                patterns = self._alternatives(triple, fresh)
            if patterns:
                triples.remove(triple)
                yield Union(patterns)

    def _alternatives(self, triple: Triple, fresh: Fresh) -> tuple[Group, ...]:
        """Gives the branches of a UNION that replaces a triple, or none if it needs no rewriting.

        There is one branch for each derived term that the triple may match, and one for the triple
        itself if stored data may match it too.
        """
        stored, groups = Triples((triple,)), list[Group]()
        for term in self._matching_terms(triple):
            wanted = _triple_using(term, triple.subject, triple.value)
            group = [DEFINITIONS[term](triple.subject, triple.value, fresh)]
            given = (triple.predicate, wanted.predicate), (triple.value, wanted.value)
            for written, meant in given:
                if written != meant:  # A variable stands for the term, so it is bound to it.
                    group.append(Values((str(written),), ((str(meant),),)))
            if term in self._stored:  # A triple that is both stored and derived counts once.
                group.append(Filter(Call("!", (Exists((stored,)),))))
            groups.append(tuple(group))
        if not groups:
            return ()
        names_derived_term = triple.predicate in self._terms or _is_citation(triple)
        return tuple(groups) if names_derived_term and not self._stored else ((stored,), *groups)

    def _path_groups(self, triple: Triple, path: Call, fresh: Fresh) -> tuple[Group, ...]:
        """Gives the replacement for a property path, or nothing if it has no derived term.

        Only a repetition (`*`, `+`, `?`) can be rewritten. Any other such path is refused.
        """
        is_typed = RDF_TYPE in links(triple) and triple.value == CITATION
        named = links(triple) | {CITATION} if is_typed else links(triple)
        if not (terms := self._terms & named):
            return ()
        if path.name in "*+?" and self._stored.isdisjoint(terms):
            repeated = _repeated(triple, path, fresh)
            if repeated:
                return (repeated,)
        advice = "write it as patterns of its own, with UNION for `|`"
        raise QueryError(
            f"{_first_short_name(terms)} is derived, and cannot stand in this path; {advice}"
        )


def _repeated(triple: Triple, path: Call, fresh: Fresh) -> Group:
    """Rewrites a repeated derived step, such as `dblp:coAuthorWith+`, as a stored path and filters.

    The step must lead from person to person, or through a citation from paper to paper. For any
    other step the result is empty.
    """
    (step,), start, end = path.arguments, triple.subject, triple.value
    tests: list[Expression]
    if link := SHARED.get(str(step)):
        stored: str | Call | None = Call("/", (Call("^", (link,)), link))
        # That step also leads from someone who has always written alone to themselves.
        tests = (
            [Exists((_sharing_a_paper(link, start, fresh(), fresh),))] if path.name == "+" else []
        )
    else:
        steps = step.arguments if isinstance(step, Call) and step.name == "/" else ()
        # Only a publication has an OMID, so an end at which the path uses one must be one.
        ends = [start] if steps[:1] == (OMID,) else []
        ends += [end] if steps[-1:] == (FROM_OMID,) else []
        stored = THROUGH_CITATION.get(
            tuple(part for part in steps if part not in (OMID, FROM_OMID))
        )
        tests = [Exists((_is_publication(term),)) for term in ends]
        if path.name != "+":  # A path of length zero matches any term with itself.
            tests = [Call("||", (Call("SAMETERM", (start, end)), test)) for test in tests]
    if not stored:
        return ()
    return Triples((Triple(start, Call(path.name, (stored,)), end),)), *map(Filter, tests)


def _whole_citations(triples: list[Triple], fresh: Fresh) -> Iterator[Element]:
    """Removes all the triples about each citation from the list, and yields one pattern for them.

    Replacing them one by one would need a join on the citation's computed IRI.
    """
    about_citations = [t for t in triples if t.predicate in (CITING, CITED) or _is_citation(t)]
    for citation in dict.fromkeys(triple.subject for triple in about_citations):
        by_predicate = {
            triple.predicate: triple for triple in about_citations if triple.subject == citation
        }
        triples[:] = (triple for triple in triples if triple not in by_predicate.values())
        citing, cited = (
            by_predicate[end].value if end in by_predicate else fresh() for end in (CITING, CITED)
        )
        yield _citation_pattern(citation, citing, cited, (citing, cited))


def _is_citation(triple: Triple) -> bool:
    return (triple.predicate, triple.value) == (RDF_TYPE, CITATION)


def _triple_using(term: str, subject: str, value: str) -> Triple:
    """Gives the triple that has the term as its property, or as its class for cito:Citation."""
    return Triple(subject, RDF_TYPE, term) if term == CITATION else Triple(subject, term, value)


def _without_property_and_class(part: object) -> object:
    """Blanks a triple's property and class, which leaves only the terms that are used as values."""
    if isinstance(part, Triple):
        return Triple(part.subject, "", "" if part.predicate == RDF_TYPE else part.value)
    return part


def _negated_parts(path: Expression) -> Iterator[object]:
    """Yields everything that stands under a `!` in a property path."""
    if has_operator(path, "!"):
        yield from walk(tuple(p for p in walk(path) if isinstance(p, Call) and p.name == "!"))


def _first_short_name(terms: set[str]) -> str:
    """Gives the prefixed name of the alphabetically first term, for an error message."""
    return shorten(min(terms)[1:-1])
