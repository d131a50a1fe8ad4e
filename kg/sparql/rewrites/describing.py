"""Adds a publication's signatures to its description, since only they have the authors' order."""

from msgspec.structs import replace

from kg.sparql.rewrites.editing import HIDDEN
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Filter,
    Group,
    Query,
    Select,
    Triple,
    Triples,
    Union,
    in_scope,
    is_variable,
)
from kg.vocabulary import in_full

SIGNATURE, HAS_SIGNATURE = f"{HIDDEN}signature", in_full("dblp:hasSignature")


def with_signatures(query: Query) -> Query:
    """Makes a DESCRIBE also describe the signatures of what it describes. Other queries stay."""
    if query.form != "DESCRIBE" or not (query.described or in_scope(query.select.where)):
        return query
    described = query.described or tuple(sorted(in_scope(query.select.where)))
    variables = tuple(Bind(term, term) for term in dict.fromkeys(described) if is_variable(term))
    chosen = Union(((replace(query.select, columns=variables),),))

    def signatures(term: str) -> Group:
        """Gives the pattern that binds SIGNATURE to each signature of one described term."""
        signed = Triples((Triple(term, HAS_SIGNATURE, SIGNATURE),))
        # A variable without a value would match every publication.
        bound = Union(((chosen, Filter(Call("BOUND", (term,)))),))
        return (bound, signed) if is_variable(term) else (signed,)

    where = Union(((chosen,), *map(signatures, described)))
    return replace(query, select=Select((where,)), described=(*described, SIGNATURE))
