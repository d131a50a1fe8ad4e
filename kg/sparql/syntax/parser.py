"""Makes a tree of a scanned query. It reads SPARQL 1.1 and LATERAL.

It is no judge of syntax, and lets some wrong queries pass: Oxigraph must see the text as well.
https://www.w3.org/TR/sparql11-query/#grammar
"""

from itertools import count
from typing import Any

from kg.sparql.messages import Dataset
from kg.sparql.syntax.cursor import END, Cursor, joined
from kg.sparql.syntax.scanner import FORMS, Scanned
from kg.sparql.syntax.tree import (
    Bind,
    Call,
    Element,
    Exists,
    Expression,
    Filter,
    Graph,
    Group,
    Nested,
    Order,
    Query,
    Select,
    Service,
    Triples,
    Union,
    Values,
    is_variable,
)
from kg.sparql.syntax.triple_parser import ELEMENTS, triples_block

CLAUSES = ("HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES")
COMPARISONS = ("=", "!=", "<", ">", "<=", ">=")
MAX_DIGITS = 18  # Of a LIMIT or an OFFSET, so that it fits in 64 bits.
Clauses = dict[str, Any]  # Fields of a `Select`.


def parse(scanned: Scanned) -> Query:
    """Gives the query's tree, or raises `UnsupportedError` at syntax that it does not know."""
    return Cursor(scanned, scanned.body, count()).whole(_query)


def _query(cursor: Cursor) -> Query:
    form, template = cursor.take(*FORMS), None
    if not form:
        raise cursor.unexpected()
    projection = _projection(cursor) if form == "SELECT" else {}
    if form == "CONSTRUCT" and cursor.next.kind == "{":
        template = cursor.inside("{", triples_block)
    described: tuple[str, ...] = ()
    if form == "DESCRIBE" and not cursor.take("*"):
        described = cursor.many(Cursor.term, "FROM", "WHERE", "GROUP", *CLAUSES)
    dataset = _dataset(cursor)
    select = _select(cursor, projection, may_lack_where=form == "DESCRIBE")
    if form == "CONSTRUCT" and template is None:  # In CONSTRUCT WHERE, the pattern is the template.
        blocks = (element.triples for element in select.where if isinstance(element, Triples))
        template = tuple(triple for block in blocks for triple in block)
    return Query(form, select, template or (), described, dataset, cursor.scanned.base)


def _dataset(cursor: Cursor) -> Dataset | None:
    default, named = list[str](), list[str]()
    while cursor.take("FROM"):
        (named if cursor.take("NAMED") else default).append(cursor.term()[1:-1])
    return Dataset(tuple(default), tuple(named)) if default or named else None


def _projection(cursor: Cursor) -> Clauses:
    modifier = cursor.take("DISTINCT", "REDUCED")
    columns = () if cursor.take("*") else cursor.many(_column, "FROM", "WHERE")
    return {"modifier": modifier, "columns": columns}


def _column(cursor: Cursor) -> Bind:
    """Reads a column of SELECT, or a key of GROUP BY, which need not have a variable."""
    if cursor.next.kind == "(":
        return cursor.inside("(", _binding)
    value = _primary(cursor)
    return Bind(value, value if isinstance(value, str) else "")


def _binding(cursor: Cursor) -> Bind:
    """Reads `expression AS ?variable`, or an expression alone, as GROUP BY allows."""
    value = _expression(cursor)
    if cursor.take("AS"):
        return Bind(value, cursor.term())
    return Bind(value, str(value) if is_variable(value) else "")


def _select(cursor: Cursor, clauses: Clauses, may_lack_where: bool = False) -> Select:
    """Reads from WHERE to the end, and adds that to the clauses that came before."""
    cursor.take("WHERE")
    where = () if may_lack_where and cursor.next.kind != "{" else _group(cursor)
    if cursor.take("GROUP") and cursor.take("BY"):
        clauses["keys"] = cursor.many(_column, *CLAUSES)
    if cursor.take("HAVING"):
        clauses["having"] = cursor.many(_primary, *CLAUSES)
    if cursor.take("ORDER") and cursor.take("BY"):
        clauses["order"] = cursor.many(_order, *CLAUSES)
    while word := cursor.take("LIMIT", "OFFSET"):
        if not cursor.next.text.isdecimal() or len(cursor.next.text) > MAX_DIGITS:
            raise cursor.unexpected()
        clauses[word.lower()] = int(cursor.term())
    return Select(where, values=_values(cursor) if cursor.take("VALUES") else None, **clauses)


def _order(cursor: Cursor) -> Order:
    direction = cursor.take("ASC", "DESC")
    return Order(_primary(cursor), direction == "DESC")


def _group(cursor: Cursor) -> Group:
    return cursor.inside("{", _elements)


def _elements(cursor: Cursor) -> Group:
    if cursor.take("SELECT"):
        return (_select(cursor, _projection(cursor)),)
    elements = []
    while cursor.next is not END:
        elements.append(_element(cursor))
        cursor.take(".")
    return tuple(elements)


def _element(cursor: Cursor) -> Element:
    match cursor.take(*ELEMENTS):
        case "" if cursor.next.kind == "{":
            return Union(cursor.separated(_group, "UNION"))
        case "":
            return Triples(triples_block(cursor))
        case "GRAPH":
            return Graph(cursor.term(), _group(cursor))
        case "SERVICE":
            is_silent = bool(cursor.take("SILENT"))
            return Service(cursor.term(), _group(cursor), is_silent)
        case "VALUES":
            return _values(cursor)
        case "BIND":
            return cursor.inside("(", _binding)
        case "FILTER":
            return Filter(_primary(cursor))
        case keyword:
            return Nested(keyword, _group(cursor))


def _values(cursor: Cursor) -> Values:
    if cursor.next.kind != "(":
        variable, cells = cursor.term(), cursor.inside("{", _cells)
        return Values((variable,), tuple((cell,) for cell in cells))
    variables = _row(cursor)
    return Values(variables, cursor.inside("{", lambda inner: inner.many(_row)))


def _row(cursor: Cursor) -> tuple[str, ...]:
    return cursor.inside("(", _cells)


def _cells(cursor: Cursor) -> tuple[str, ...]:
    return cursor.many(lambda _: cursor.take("UNDEF") or cursor.term())


def _expression(cursor: Cursor) -> Expression:
    return joined("||", cursor.separated(_conjunction, "||"))


def _conjunction(cursor: Cursor) -> Expression:
    return joined("&&", cursor.separated(_comparison, "&&"))


def _comparison(cursor: Cursor) -> Expression:
    left = _sum(cursor)
    if operator := cursor.take(*COMPARISONS):
        return Call(operator, (left, _sum(cursor)))
    if is_negated := cursor.take("NOT"):
        cursor.expect("IN")
    elif not cursor.take("IN"):
        return left
    test = Call("IN", (left, *cursor.inside("(", _arguments)))
    return Call("!", (test,)) if is_negated else test


def _sum(cursor: Cursor) -> Expression:
    left = _product(cursor)
    while operator := cursor.take_sign():
        left = Call(operator, (left, _product(cursor)))
    return left


def _product(cursor: Cursor) -> Expression:
    left = _unary(cursor)
    while operator := cursor.take("*", "/"):
        left = Call(operator, (left, _unary(cursor)))
    return left


def _unary(cursor: Cursor) -> Expression:
    if operator := cursor.take("!", "+", "-"):
        return Call(operator, (_unary(cursor),))
    return _primary(cursor)


def _primary(cursor: Cursor) -> Expression:
    """Reads a term, a function call, an EXISTS or an expression in brackets."""
    if cursor.next.kind == "(":
        return cursor.inside("(", _expression)
    if cursor.take("NOT"):
        return Call("!", (_primary(cursor),))
    if cursor.take("EXISTS"):
        return Exists(_group(cursor))
    if cursor.next.kind == "word" and not cursor.next.is_word("TRUE", "FALSE"):
        function = cursor.pop().text
    else:
        term = cursor.term()
        if not (term.startswith("<") and cursor.next.kind == "("):
            return term
        function = term
    return cursor.inside("(", lambda inner: _call(inner, function))


def _call(cursor: Cursor, function: str) -> Call:
    """Reads what stands between the brackets of a function or an aggregate."""
    is_distinct = bool(cursor.take("DISTINCT"))
    arguments = () if cursor.take("*") else _arguments(cursor)
    has_separator = cursor.take(";") and cursor.take("SEPARATOR") and cursor.take("=")
    return Call(function, arguments, is_distinct, cursor.term() if has_separator else "")


def _arguments(cursor: Cursor) -> tuple[Expression, ...]:
    return () if cursor.next is END else cursor.separated(_expression, ",")
