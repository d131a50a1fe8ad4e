"""Lets GROUP_CONCAT join IRIs and numbers, for which SPARQL has an error."""

from msgspec.structs import replace

from kg.sparql.syntax.tree import Call, Query, mapped


def with_texts_joined(query: Query) -> Query:
    return replace(query, select=mapped(query.select, _joined))


def _joined(part: object) -> object:
    if not (isinstance(part, Call) and part.name == "GROUP_CONCAT" and part.arguments):
        return part
    text = Call("STR", part.arguments)
    if not part.is_distinct:
        return replace(part, arguments=(text,))
    # Equal texts in two languages are distinct, and CONCAT keeps the language. The result has none.
    text = Call("COALESCE", (Call("CONCAT", part.arguments), text))
    return Call("STR", (replace(part, arguments=(text,)),))
