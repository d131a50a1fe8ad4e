"""Answers each SERVICE itself, and puts the reply into the query as VALUES.

Oxigraph's own SERVICE has no allow-list or time-out, and sends no local bindings.
https://www.w3.org/TR/sparql11-federated-query/
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product, takewhile

from pyoxigraph import BlankNode, NamedNode, QuerySolutions

from kg.errors import QueryError
from kg.sparql import syntax
from kg.sparql.engines import Engine, call, is_allowed
from kg.sparql.messages import Request
from kg.sparql.scanner import (
    CHANGING,
    Edit,
    Element,
    Node,
    Query,
    edited,
    elements,
    has_word,
    variables,
)
from kg.vocabulary import PREFIXES

BATCH = 200
Row = dict[str, str]  # Terms as SPARQL writes them.
Key = tuple[str, ...]


@dataclass(frozen=True)
class Context:
    """A local pattern that every solution of what follows must agree with."""

    pattern: str = ""
    variables: frozenset[str] = frozenset()
    is_usable: bool = True  # Not under GRAPH, EXISTS or LATERAL, where it cannot run alone.


class Federation:
    def __init__(self, query: Query, engine: Engine, request: Request, deadline: float) -> None:
        self._query, self._engine, self._request, self._deadline = query, engine, request, deadline
        self._edits: list[Edit] = []
        self._prologue = query.prologue(query.body)

    def rewritten(self) -> str:
        syntax.check_federated(self._query)  # Before anything is sent.
        self._inside(self._query.body, Context())
        return edited(self._query.text, self._edits)

    def _inside(self, nodes: Sequence[Node], context: Context) -> None:
        for before, node in zip([None, *nodes], nodes, strict=False):
            if node.kind == "{":
                is_test = before is not None and before.is_word("EXISTS")
                self._group(node, Context(is_usable=False) if is_test else context)
            elif node.children:
                self._inside(node.children, Context(is_usable=False))

    def _group(self, group: Node, outer: Context) -> None:
        members = elements(group)
        for at, element in enumerate(members):
            if not has_word(element.nodes, ["SERVICE"]):
                continue
            context = self._context(members, at, bool(outer.pattern)) if outer.is_usable else outer
            # What an OPTIONAL or a MINUS finds changes its group's rows, wanted outside or not.
            if not context.pattern and element.kind not in ("OPTIONAL", "MINUS"):
                context = outer
            if element.kind == "SERVICE":
                self._edits.append((*element.span, self._answer(element, context)))
            elif element.kind in ("GRAPH", "LATERAL"):
                self._inside(element.nodes, Context(is_usable=False))
            else:
                fresh = Context(is_usable=outer.is_usable)
                self._inside(element.nodes, fresh if element.kind == "SELECT" else context)

    def _context(self, members: list[Element], at: int, is_nested: bool) -> Context:
        before = [element for element in members[:at] if element.kind != "FILTER"]
        if not before or has_word((n for each in before for n in each.nodes), CHANGING):
            return Context()
        certain = _variables([element for element in before if element.kind == "triples"])
        later = _variables([element for element in members[at:] if element.kind != "FILTER"])
        # A filter judges the whole group, and in an OPTIONAL what is around it too. So it counts
        # only if nothing there can bind one of its variables.
        settled = certain if is_nested else certain | (_variables(before) - later)
        filters = [
            element
            for element in members
            if element.kind == "FILTER"
            and variables(element.nodes) <= settled
            and not has_word(element.nodes, [*CHANGING, "SERVICE"])
        ]
        texts = [edited(self._query.text, self._edits, *each.span) for each in before + filters]
        return Context("\n".join(texts), frozenset(_variables(before)))

    def _answer(self, service: Element, context: Context) -> str:
        *_, address, pattern = service.nodes
        is_silent = service.nodes[1].is_word("SILENT")
        names = sorted(variables([pattern]))
        shared = sorted(_always_bound(elements(pattern)) & context.variables)
        if address.kind != "var":
            endpoint = self._allowed(self._query.iri(address) or "")
            local = self._local(context, shared) if shared else [{}]
            return self._values(names, self._rows(endpoint, pattern, local, is_silent))
        name, rows = address.text[1:], []
        local = self._local(context, [name, *set(shared) - {name}]) if context.pattern else [{}]
        if any(not row.get(name, "").startswith("<") for row in local):
            message = f"SERVICE ?{name} needs a pattern before it that binds ?{name} to IRIs"
            raise QueryError(message)
        for endpoint in [self._allowed(iri[1:-1]) for iri in sorted({row[name] for row in local})]:
            own = {name: f"<{endpoint}>"}
            for_endpoint = (row for row in local if row[name] == own[name])
            bindings = [{v: row[v] for v in shared if v in row} for row in for_endpoint]
            remote = self._rows(endpoint, pattern, bindings, is_silent)
            rows += [row | own for row in remote if row.get(name, own[name]) == own[name]]
        return self._values(sorted({name, *names}), rows)

    def _allowed(self, endpoint: str) -> str:
        if not is_allowed(endpoint, self._request.allowed):
            advice = "add it to [federation] allow in kg.toml"
            raise QueryError(f"'{endpoint}' is not an allowed service; {advice}", 403)
        return endpoint

    def _local(self, context: Context, names: list[str]) -> list[Row]:
        body = self._query.body
        start = next((at for at, node in enumerate(body) if node.is_word("FROM")), len(body))
        dataset = list(takewhile(lambda n: n.kind != "{" and not n.is_word("WHERE"), body[start:]))
        clauses = self._query.source(dataset) if dataset else ""
        columns = " ".join(f"?{name}" for name in names)
        text = f"{self._prologue}SELECT DISTINCT {columns} {clauses} {{\n{context.pattern}\n}}"
        return _as_rows(self._engine.query(text), "the graph")

    def _rows(self, endpoint: str, pattern: Node, local: list[Row], is_silent: bool) -> list[Row]:
        # A variable that some row leaves open would make the other side answer some rows twice.
        names = sorted(set.intersection(*map(set, local))) if local else []
        # No blank node of ours is in their data.
        keys = {tuple(row[name] for name in names) for row in local}
        wanted = sorted(key for key in keys if not any(syntax.BLANK in term for term in key))
        try:
            wanted = self._in_each_spelling(endpoint, wanted)
            replies = [
                self._ask(endpoint, pattern, names, wanted[at : at + BATCH])
                for at in range(0, len(wanted), BATCH)
            ]
            # Labels hold within one reply, so blank nodes in two could be the same unnoticed.
            if len([reply for reply in replies if _has_blanks(reply)]) > 1:
                return self._ask(endpoint, pattern, [], [])
        except QueryError:
            if is_silent:
                return [{}]
            raise
        return [row for reply in replies for row in reply]

    def _in_each_spelling(self, endpoint: str, keys: list[Key]) -> list[Key]:
        """Gives each key with "a" and with "a"^^xsd:string, if the endpoint tells them apart."""
        if all(len(_spellings(term)) == 1 for key in keys for term in key):
            return keys
        both = " ".join(_spellings('"a"'))  # Virtuoso does, as in RDF 1.0.
        if len(self._select(endpoint, f"SELECT DISTINCT ?a {{ VALUES ?a {{ {both} }} }}")) < 2:
            return keys
        return [each for key in keys for each in product(*map(_spellings, key))]

    def _ask(self, endpoint: str, pattern: Node, names: list[str], keys: list[Key]) -> list[Row]:
        text = self._query.text[pattern.start + 1 : pattern.end - 1]
        if names:
            values = _table(names, keys)
            is_leading = set(names) <= _always_bound(elements(pattern)[:1])
            text = f"{values}\n{text}" if is_leading else f"{text}\n{values}"
        prologue = self._query.prologue([pattern])
        return self._select(endpoint, f"{prologue}SELECT * WHERE {{ {text}\n}}")

    def _select(self, endpoint: str, text: str) -> list[Row]:
        reply = call(endpoint, "SELECT", {"query": [text]}, self._request, self._deadline)
        return _as_rows(reply, endpoint)

    def _values(self, mentioned: list[str], rows: list[Row]) -> str:
        names = sorted({name for row in rows for name in row}) or mentioned
        if not names:
            return " UNION ".join(["{}"] * len(rows)) or "{ FILTER(false) }"
        keys = [tuple(row.get(name, "UNDEF") for name in names) for row in rows]
        # As a subquery it is joined by hashing; bare, it is scanned once for each local row.
        if self._request.target.endpoint or not _has_blanks(rows):
            columns = " ".join(f"?{name}" for name in names)
            return f"{{ SELECT {columns} {{ {_table(names, keys)} }} }}"
        columns = " ".join(f"(<{syntax.BLANK}>(?{name}_0_) AS ?{name})" for name in names)
        return f"{{ SELECT {columns} {{ {_table([f'{name}_0_' for name in names], keys)} }} }}"


def _variables(members: list[Element]) -> set[str]:
    return variables(node for element in members for node in element.nodes)


def _always_bound(members: list[Element]) -> set[str]:
    """Gives the variables that every solution binds."""
    return _variables([element for element in members if element.kind == "triples"])


def _spellings(term: str) -> list[str]:
    return [term, f"{term}^^<{PREFIXES['xsd']}string>"] if term.endswith('"') else [term]


def _table(names: list[str], keys: list[Key]) -> str:
    rows = "\n".join(f"({' '.join(key)})" for key in keys)
    return f"VALUES ({' '.join(f'?{name}' for name in names)}) {{\n{rows}\n}}"


def _has_blanks(rows: list[Row]) -> bool:
    return any(term.startswith(f"<{syntax.BLANK}") for row in rows for term in row.values())


def _as_rows(results: object, origin: str) -> list[Row]:
    if not isinstance(results, QuerySolutions):
        raise QueryError(f"{origin} answered a SELECT with no table", 502)
    salt, labels = secrets.token_hex(6), dict[BlankNode, int]()

    def written(term: object) -> str:
        if isinstance(term, BlankNode):
            return str(NamedNode(f"{syntax.BLANK}b{salt}n{labels.setdefault(term, len(labels))}"))
        return str(term)

    names = [variable.value for variable in results.variables]
    rows = (zip(names, solution, strict=True) for solution in results)
    return [{name: written(term) for name, term in row if term is not None} for row in rows]
