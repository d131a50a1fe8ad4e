"""Reads two more idioms of dblp's endpoint as their authors mean them."""

from msgspec.structs import replace

from kg.sparql.syntax.tree import Call, Query, is_variable, mapped
from kg.vocabulary import PREFIXES, in_full

TERMS = {in_full(f"dblp:{name}") for name in ("Publication", "Creator", "Stream", "Signature")}


def with_texts_joined(query: Query) -> Query:
    """Lets GROUP_CONCAT join IRIs and numbers. For those, Oxigraph gives no value and no error."""

    def change(part: object) -> object:
        if (
            isinstance(part, Call)
            and part.name == "GROUP_CONCAT"
            and is_variable(part.arguments[0])
        ):
            return replace(part, arguments=(Call("STR", part.arguments[:1]), *part.arguments[1:]))
        return part

    return replace(query, select=mapped(query.select, change))


def with_dblps_types(query: Query) -> Query:
    """Takes `?type != dblp:Publication` to ask for dblp's subclass, and not for swrc's too."""

    def change(part: object) -> object:
        if isinstance(part, Call) and part.name == "!=" and not TERMS.isdisjoint(part.arguments):
            for variable in filter(is_variable, part.arguments):
                text, namespace = Call("STR", (variable,)), f'"{PREFIXES["dblp"]}"'
                return Call("&&", (part, Call("STRSTARTS", (text, namespace))))
        return part

    return replace(query, select=mapped(query.select, change))
