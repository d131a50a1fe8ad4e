"""Puts one graph into Oxigraph and into columns, and compares their answers."""

from collections import Counter

from msgspec.structs import replace
from pyoxigraph import BlankNode, DefaultGraph, QueryBoolean, Store, Triple

from kg.settings import Limits
from kg.sparql.columns.engine import Columns
from kg.sparql.columns.loading import Loader
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import scan_query
from kg.sparql.syntax.tree import Call, UnsupportedError, walk
from kg.sparql.syntax.writer import written
from kg.vocabulary import PREFIXES

BASE = "http://localhost/"


class Both:
    def __init__(self, store, folder):
        self.store = store
        self.columns = Columns(folder, Limits())

    @classmethod
    def of(cls, quads, folder):
        store, loader = Store(), Loader(folder)
        store.extend(quads := list(quads))
        for is_named in (False, True):
            own = (q for q in quads if isinstance(q.graph_name, DefaultGraph) != is_named)
            rows = own if is_named else (quad.triple for quad in own)
            lines = ("\t".join([*map(in_quads, row), ".\n"]) for row in rows)
            loader.add("".join(lines).encode(), is_named)
        loader.load()
        return cls(store, folder)

    def ask(self, text, base=BASE):
        return self.store.query(text, base_iri=base, prefixes=PREFIXES)

    def check(self, text, base=BASE):
        """Asserts that the answers agree, and gives why the columns declined, or ""."""
        query, expected = parse(scan_query(text, base)), self.ask(text, base)
        variables = list(map(str, getattr(expected, "variables", ())))
        try:
            actual = rows_of(self.columns.answer(query, variables))
        except UnsupportedError as error:
            return str(error)
        expected, select = rows_of(expected), query.select
        parts = list(walk(query))
        if any(isinstance(p, Call) and p.name in ("SAMPLE", "GROUP_CONCAT") for p in parts):
            assert len(actual) == len(expected), text  # Which value, or in which order, is open.
            return ""
        keys = [variables.index(o.key) for o in select.order if o.key in variables]
        if len(keys) == len(select.order):
            ours, theirs = ([[row[at] for at in keys] for row in r] for r in (actual, expected))
            assert ours == theirs, text
        if select.limit is not None or select.offset:  # Ties may fall either way.
            whole = replace(query, select=replace(select, limit=None, offset=0))
            assert not Counter(actual) - Counter(rows_of(self.ask(written(whole)))), text
            assert len(actual) == len(expected), text
        else:
            assert Counter(actual) == Counter(expected), text
        return ""


def in_quads(term):
    return f"<<( {term} )>>" if isinstance(term, Triple) else str(term)


def rows_of(results):
    if isinstance(results, QueryBoolean):
        return [(bool(results),)]
    return [tuple("_" if isinstance(t, BlankNode) else t and str(t) for t in r) for r in results]
