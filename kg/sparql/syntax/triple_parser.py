"""Parses triple patterns, with their abbreviations and property paths.

https://www.w3.org/TR/sparql11-query/#rTriplesBlock
"""

from kg.sparql.syntax.cursor import END, Cursor, joined
from kg.sparql.syntax.tree import RDF_TYPE, Call, Triple
from kg.vocabulary import PREFIXES

FIRST, REST, NIL = (f"<{PREFIXES['rdf']}{name}>" for name in ("first", "rest", "nil"))
# The keywords that start another element of a group, and so end a block of triples.
ELEMENTS = ("OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "VALUES", "BIND", "FILTER")


def triples_block(cursor: Cursor) -> tuple[Triple, ...]:
    """Gives the triples up to the next other element, with `;`, `,`, `[]` and lists written out."""
    triples: list[Triple] = []
    while not cursor.stops_at(ELEMENTS):
        count_before = len(triples)
        subject = _node(cursor, triples)
        may_stand_alone = len(triples) > count_before  # As `[ :p :o ] .` does.
        if not may_stand_alone or _has_predicate(cursor):
            _add_properties(cursor, subject, triples)
        if not cursor.take("."):
            break
    return tuple(triples)


def _has_predicate(cursor: Cursor) -> bool:
    return cursor.next.kind in ("var", "iri", "name", "(") or cursor.next.text in ("A", "^", "!")


def _add_properties(cursor: Cursor, subject: str, triples: list[Triple]) -> None:
    """Reads a subject's predicates and objects, with `;` and `,`, and adds their triples."""
    has_more = True
    while has_more:
        predicate = cursor.term() if cursor.next.kind == "var" else _path(cursor)
        triples.append(Triple(subject, predicate, _node(cursor, triples)))
        while cursor.take(","):
            triples.append(Triple(subject, predicate, _node(cursor, triples)))
        has_more = False
        while cursor.take(";"):
            has_more = _has_predicate(cursor)


def _node(cursor: Cursor, triples: list[Triple]) -> str:
    """Gives a subject or an object, and adds the triples of a list or a `[]` to `triples`."""
    if cursor.next.kind == "(":
        items = cursor.inside("(", lambda inner: inner.many(lambda _: _node(inner, triples)))
        head = NIL
        for item in reversed(items):
            head, rest = cursor.new_blank(), head
            triples += (Triple(head, FIRST, item), Triple(head, REST, rest))
        return head
    if cursor.next.kind != "[":
        return cursor.term()
    blank = cursor.new_blank()

    def describe(inner: Cursor) -> None:
        if inner.next is not END:
            _add_properties(inner, blank, triples)

    cursor.inside("[", describe)
    return blank


def _path(cursor: Cursor) -> str | Call:
    return joined("|", cursor.separated(_sequence, "|"))


def _sequence(cursor: Cursor) -> str | Call:
    return joined("/", cursor.separated(_step, "/"))


def _step(cursor: Cursor) -> str | Call:
    """Reads one step of a property path, with any `^` or `!` before and repetition after it."""
    if cursor.take("^"):
        return Call("^", (_step(cursor),))
    step = Call("!", (_link(cursor),)) if cursor.take("!") else _link(cursor)
    repetition = cursor.take("*", "+", "?")
    return Call(repetition, (step,)) if repetition else step


def _link(cursor: Cursor) -> str | Call:
    """Reads a property, the keyword `a`, an inverse property or a path in brackets."""
    if cursor.next.kind == "(":
        return cursor.inside("(", _path)
    if cursor.take("^"):
        return Call("^", (_link(cursor),))
    return RDF_TYPE if cursor.take("A") else cursor.term()
