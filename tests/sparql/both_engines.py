"""Puts one graph into Oxigraph and into columns, and compares their answers."""

import re
from collections import Counter
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from pyoxigraph import BlankNode, DefaultGraph, Literal, QueryBoolean, Store, Triple

from kg.settings import Limits
from kg.sparql.columns.engine import Columns
from kg.sparql.columns.loading import load
from kg.sparql.columns.staging import Staging
from kg.sparql.engines.splitting import split
from kg.sparql.syntax.parser import parse
from kg.sparql.syntax.scanner import scan_query
from kg.sparql.syntax.tree import Call, UnsupportedError, in_scope, walk
from kg.sparql.syntax.writer import written
from kg.vocabulary import PREFIXES

BASE = "http://localhost/"


class Both:
    def __init__(self, store, folder):
        self.store = store
        self.columns = Columns(folder, Limits())

    @classmethod
    def of(cls, quads, folder):
        store, staging = Store(), Staging(folder.parent)
        store.extend(quads := list(quads))
        for is_named in (False, True):
            own = (q for q in quads if isinstance(q.graph_name, DefaultGraph) != is_named)
            rows = own if is_named else (quad.triple for quad in own)
            lines = ("\t".join([*map(in_quads, row), ".\n"]) for row in rows)
            staging.add("".join(lines).encode(), is_named)
        with staging:
            load(folder, staging)
        return cls(store, folder)

    def ask(self, text, base=BASE):
        return self.store.query(text, base_iri=base, prefixes=PREFIXES)

    def _part(self, query, select):
        part = replace(query, form="SELECT", select=select)
        return self.columns.as_values(part, sorted(in_scope((select,))))

    def check(self, text, base=BASE):
        """Asserts that the answers agree, and gives why the columns declined, or ""."""
        query, expected = parse(scan_query(text, base)), self.ask(text, base)
        variables = list(map(str, getattr(expected, "variables", ())))
        try:
            whole = replace(query, base=query.base or base)
            if query.form == "CONSTRUCT":
                answer = self.ask(written(split(whole, partial(self._part, whole))), base)
            else:
                answer = self.columns.answer(whole, variables)
            actual = rows_of(answer)
        except UnsupportedError as error:
            return str(error)
        expected, select = rows_of(expected), query.select
        calls = {each.name for each in walk(query) if isinstance(each, Call)}
        if "SAMPLE" in calls:  # Which value is open.
            assert len(actual) == len(expected), text
            return ""
        if select.modifier == "REDUCED":  # How many duplicates stay is open.
            assert set(actual) == set(expected), text
            return ""
        joined = [at for at, each in enumerate(select.columns) if is_joined(each.value)]
        actual, expected = (as_sets(rows, joined) for rows in (actual, expected))
        keys = [variables.index(o.key) for o in select.order if o.key in variables and not joined]
        # SPARQL leaves the order of a number and a string open.
        kinds = {str(row[at]).rpartition('"')[2] for row in expected for at in keys if row[at]}
        is_open = len(kinds) > 1 and any("#integer" in each for each in kinds)
        if len(keys) == len(select.order) and not is_open:
            ours, theirs = ([[row[at] for at in keys] for row in r] for r in (actual, expected))
            assert ours == theirs, text
        if select.limit is not None or select.offset:  # Ties may fall either way.
            whole = replace(query, select=replace(select, limit=None, offset=0))
            every = as_sets(rows_of(self.ask(written(whole))), joined)
            assert not Counter(actual) - Counter(every), text
            assert len(actual) == len(expected), text
        else:
            assert Counter(actual) == Counter(expected), text
        return ""


def is_joined(value):
    return isinstance(value, Call) and value.name == "GROUP_CONCAT"


def as_sets(rows, joined):
    """The order within GROUP_CONCAT is open, so its cells are compared by their parts."""

    def parts(cell):
        return cell and tuple(sorted(re.split("[ |:]", cell[1:].rpartition('"')[0])))

    return [tuple(parts(c) if at in joined else c for at, c in enumerate(row)) for row in rows]


def in_quads(term):
    return f"<<( {term} )>>" if isinstance(term, Triple) else str(term)


def rows_of(results):
    if isinstance(results, QueryBoolean):
        return [(bool(results),)]
    return [tuple(map(comparable, row)) for row in results]


def comparable(term):
    if isinstance(term, Literal) and term.datatype.value.endswith("#double"):
        with suppress(ValueError):  # The last digits of a sum depend on the order of its rows.
            return f"{float(term.value):.12g}"
    return "_" if isinstance(term, BlankNode) else term and str(term)
