"""Lets GROUP_CONCAT join IRIs and numbers, for which SPARQL has an error."""

from msgspec.structs import replace

from kg.sparql.syntax.tree import Call, Query, mapped


def with_texts_joined(query: Query) -> Query:
    return replace(query, select=mapped(query.select, _joining_texts))


def _joining_texts(part: object) -> object:
    """Converts the argument of a GROUP_CONCAT to text, and returns any other part unchanged."""
    if not (isinstance(part, Call) and part.name == "GROUP_CONCAT" and part.arguments):
        return part
    text = Call("STR", part.arguments)
    if not part.is_distinct:
        return replace(part, arguments=(text,))
    # DISTINCT must tell "a"@en from "a"@de, so CONCAT, which keeps the language, is tried before
    # STR, which drops it. The outer STR removes the language from the joined result.
    text = Call("COALESCE", (Call("CONCAT", part.arguments), text))
    return Call("STR", (replace(part, arguments=(text,)),))
