"""Makes a tree of a scanned query. It reads SPARQL 1.1 and LATERAL.

It is no judge of syntax, and lets some wrong queries pass: Oxigraph must see the text as well.
https://www.w3.org/TR/sparql11-query/#grammar
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, TypeVar

from kg.sparql.scanner import FORMS, Node, Scanned
from kg.sparql.tree import (
    RDF_TYPE,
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
    Triple,
    Triples,
    Union,
    UnsupportedError,
    Values,
)
from kg.vocabulary import PREFIXES

T = TypeVar("T")
END = Node("", "", 0, 0)
FIRST, REST, NIL = (f"<{PREFIXES['rdf']}{name}>" for name in ("first", "rest", "nil"))
ELEMENTS = ("OPTIONAL", "MINUS", "LATERAL", "GRAPH", "SERVICE", "VALUES", "BIND", "FILTER")
CLAUSES = ("HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES")
COMPARISONS = ("=", "!=", "<", ">", "<=", ">=")


def parse(scanned: Scanned) -> Query:
    return Parser(scanned, scanned.body, count()).whole(Parser.query)


class Parser:
    """Reads the nodes within one pair of brackets."""

    def __init__(self, scanned: Scanned, nodes: Sequence[Node], labels: Iterator[int]) -> None:
        self._scanned, self._labels = scanned, labels
        self._rest = [END, *nodes[::-1]]

    @property
    def next(self) -> Node:
        return self._rest[-1]

    def take(self, *texts: str) -> str:
        """Takes the next node if it is one of these keywords or marks."""
        return self._rest.pop().text if self._rest[-1].text in texts else ""

    def expect(self, text: str) -> None:
        if not self.take(text):
            raise self._unexpected()

    def _unexpected(self) -> UnsupportedError:
        return UnsupportedError(f"the syntax at character {self.next.start + 1}")

    def whole(self, read: Callable[["Parser"], T]) -> T:
        result = read(self)
        if self.next is not END:
            raise self._unexpected()
        return result

    def inside(self, bracket: str, read: Callable[["Parser"], T]) -> T:
        if self.next.kind != bracket:
            raise self._unexpected()
        return Parser(self._scanned, self._rest.pop().children, self._labels).whole(read)

    def many(self, read: Callable[[], T], *ends: str) -> tuple[T, ...]:
        found = []
        while self.next is not END and self.next.kind != "{" and self.next.text not in ends:
            found.append(read())
        return tuple(found)

    def separated(self, read: Callable[[], T], mark: str) -> tuple[T, ...]:
        found = [read()]
        while self.take(mark):
            found.append(read())
        return tuple(found)

    def query(self) -> Query:
        form, template = self.take(*FORMS), None
        if not form:
            raise self._unexpected()
        head = self._head() if form == "SELECT" else {}
        if form == "CONSTRUCT" and self.next.kind == "{":
            template = self.inside("{", Parser.triples)
        is_listed = form == "DESCRIBE" and not self.take("*")
        described = self.many(self.term, "FROM", "WHERE", "GROUP", *CLAUSES) if is_listed else ()
        dataset = []
        while self.take("FROM"):
            dataset.append(f"FROM {self.take('NAMED')} {self.term()}")
        select = self._select(head, may_lack_where=form == "DESCRIBE")
        if form == "CONSTRUCT" and template is None:
            template = tuple(t for e in select.where if isinstance(e, Triples) for t in e.triples)
        return Query(form, select, template or (), described, tuple(dataset), self._scanned.base)

    def _head(self) -> dict[str, Any]:
        modifier = self.take("DISTINCT", "REDUCED")
        columns = () if self.take("*") else self.many(self._column, "FROM", "WHERE")
        return {"modifier": modifier, "columns": columns}

    def _column(self) -> Bind:
        if self.next.kind == "(":
            return self.inside("(", Parser.binding)
        value = self.primary()
        return Bind(value, value if isinstance(value, str) else "")

    def binding(self) -> Bind:
        value = self.expression()
        own = value if isinstance(value, str) and value[0] == "?" else ""
        return Bind(value, self.term() if self.take("AS") else own)

    def _select(self, clauses: dict[str, Any], may_lack_where: bool = False) -> Select:
        self.take("WHERE")
        where = () if may_lack_where and self.next.kind != "{" else self.group()
        if self.take("GROUP") and self.take("BY"):
            clauses["keys"] = self.many(self._column, *CLAUSES)
        if self.take("HAVING"):
            clauses["having"] = self.many(self.primary, *CLAUSES)
        if self.take("ORDER") and self.take("BY"):
            clauses["order"] = self.many(self._order, *CLAUSES)
        while word := self.take("LIMIT", "OFFSET"):
            if not self.next.text.isdecimal() or len(self.next.text) > 18:
                raise self._unexpected()
            clauses[word.lower()] = int(self.term())
        return Select(where, values=self._values() if self.take("VALUES") else None, **clauses)

    def _order(self) -> Order:
        direction = self.take("ASC", "DESC")
        return Order(self.primary(), direction == "DESC")

    def group(self) -> Group:
        return self.inside("{", Parser.elements)

    def elements(self) -> Group:
        if self.take("SELECT"):
            return (self._select(self._head()),)
        found = []
        while self.next is not END:
            found.append(self._element())
            self.take(".")
        return tuple(found)

    def _element(self) -> Element:
        match self.take(*ELEMENTS):
            case "" if self.next.kind == "{":
                return Union(self.separated(self.group, "UNION"))
            case "":
                return Triples(self.triples())
            case "GRAPH":
                return Graph(self.term(), self.group())
            case "SERVICE":
                is_silent = bool(self.take("SILENT"))
                return Service(self.term(), self.group(), is_silent)
            case "VALUES":
                return self._values()
            case "BIND":
                return self.inside("(", Parser.binding)
            case "FILTER":
                return Filter(self.primary())
            case keyword:
                return Nested(keyword, self.group())

    def _values(self) -> Values:
        if self.next.kind != "(":
            variable, cells = self.term(), self.inside("{", Parser.cells)
            return Values((variable,), tuple((cell,) for cell in cells))
        variables = self.inside("(", Parser.cells)
        rows = self.inside("{", lambda p: p.many(lambda: p.inside("(", Parser.cells)))
        return Values(variables, rows)

    def cells(self) -> tuple[str, ...]:
        return self.many(lambda: self.take("UNDEF") or self.term())

    def triples(self) -> tuple[Triple, ...]:
        found: list[Triple] = []
        while self.next is not END and self.next.kind != "{" and self.next.text not in ELEMENTS:
            before, subject = len(found), self._node(found)
            if len(found) == before or self._has_predicate():
                self.properties(subject, found)
            if not self.take("."):
                break
        return tuple(found)

    def _has_predicate(self) -> bool:
        return self.next.kind in ("var", "iri", "name", "(") or self.next.text in ("A", "^", "!")

    def properties(self, subject: str, found: list[Triple]) -> None:
        predicate = self.term() if self.next.kind == "var" else self.path()
        while True:
            found.append(Triple(subject, predicate, self._node(found)))
            if self.take(","):
                continue
            has_more = False
            while self.take(";"):
                has_more = self._has_predicate()
            if not has_more:
                return
            predicate = self.term() if self.next.kind == "var" else self.path()

    def _node(self, found: list[Triple]) -> str:
        if self.next.kind == "(":
            head, items = NIL, self.inside("(", lambda p: p.many(lambda: p._node(found)))
            for item in items[::-1]:
                head, rest = self._blank(), head
                found.extend((Triple(head, FIRST, item), Triple(head, REST, rest)))
            return head
        if self.next.kind != "[":
            return self.term()
        blank = self._blank()
        self.inside("[", lambda p: None if p.next is END else p.properties(blank, found))
        return blank

    def _blank(self) -> str:
        return f"_:made{next(self._labels)}"

    def path(self) -> str | Call:
        return _joined(
            "|", self.separated(lambda: _joined("/", self.separated(self._step, "/")), "|")
        )

    def _step(self) -> str | Call:
        if mark := self.take("^", "!"):
            if mark == "^":
                return Call("^", (self._step(),))
            step: str | Call = Call("!", (self._link(),))
        else:
            step = self._link()
        return Call(mark, (step,)) if (mark := self.take("*", "+", "?")) else step

    def _link(self) -> str | Call:
        if self.next.kind == "(":
            return self.inside("(", Parser.path)
        if self.take("^"):
            return Call("^", (self._link(),))
        return RDF_TYPE if self.take("A") else self.term()

    def term(self) -> str:
        kind, text = (node := self.next)[:2]
        if kind in ("iri", "name") and (iri := self._scanned.iri(node)) is not None:
            term = f"<{iri}>"
        elif kind in ("var", "blank"):
            term = f"?{text[1:]}" if kind == "var" else f"_:own{text[2:]}"
        elif kind in ("number", "string") or node.is_word("TRUE", "FALSE"):
            term = text.lower() if kind == "word" else text
        else:
            raise self._unexpected()
        self._rest.pop()
        if kind == "string" and self.next.kind == "language":
            return term + self._rest.pop().text
        return f"{term}^^{self.term()}" if kind == "string" and self.take("^^") else term

    def expression(self) -> Expression:
        def conjunction() -> Expression:
            return _joined("&&", self.separated(self._comparison, "&&"))

        return _joined("||", self.separated(conjunction, "||"))

    def _comparison(self) -> Expression:
        left = self._sum()
        if mark := self.take(*COMPARISONS):
            return Call(mark, (left, self._sum()))
        if is_negated := self.take("NOT"):
            self.expect("IN")
        elif not self.take("IN"):
            return left
        test = Call("IN", (left, *self.inside("(", Parser.arguments)))
        return Call("!", (test,)) if is_negated else test

    def _sum(self) -> Expression:
        left = self._product()
        while True:
            if self.next.kind == "number" and (mark := self.next.text[0]) in "+-":
                self._rest[-1] = self.next._replace(text=self.next.text[1:])  # As in "?a -1".
            elif not (mark := self.take("+", "-")):
                return left
            left = Call(mark, (left, self._product()))

    def _product(self) -> Expression:
        left = self._unary()
        while mark := self.take("*", "/"):
            left = Call(mark, (left, self._unary()))
        return left

    def _unary(self) -> Expression:
        return (
            Call(mark, (self._unary(),)) if (mark := self.take("!", "+", "-")) else self.primary()
        )

    def primary(self) -> Expression:
        if self.next.kind == "(":
            return self.inside("(", Parser.expression)
        if self.take("NOT"):
            return Call("!", (self.primary(),))
        if self.take("EXISTS"):
            return Exists(self.group())
        if self.next.kind == "word" and not self.next.is_word("TRUE", "FALSE"):
            name = self._rest.pop().text
        elif (name := self.term())[0] != "<" or self.next.kind != "(":
            return name
        return self.inside("(", lambda parser: parser.call(name))

    def call(self, name: str) -> Call:
        is_distinct = bool(self.take("DISTINCT"))
        arguments, separator = () if self.take("*") else self.arguments(), ""
        if self.take(";") and self.take("SEPARATOR") and self.take("="):
            separator = self.term()
        return Call(name, arguments, is_distinct, separator)

    def arguments(self) -> tuple[Expression, ...]:
        return () if self.next is END else self.separated(self.expression, ",")


def _joined(operator: str, parts: tuple[T, ...]) -> T | Call:
    return parts[0] if len(parts) == 1 else Call(operator, parts)  # type: ignore[arg-type]
