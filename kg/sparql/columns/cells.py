"""Brings values out of DuckDB: each as one cell, which is then written as a term of SPARQL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from pyoxigraph import Literal

from kg.sparql.columns.names import Names
from kg.sparql.columns.terms import DATATYPES, Kind
from kg.sparql.columns.values import ONE, Value, own_facets


def cell(value: Value) -> str:
    """Gives SQL for a value as one cell: its id, its only facet, or a tuple of its facets."""
    if value.id or len(facets := own_facets(value.kinds)) < 2:
        # As text, a double keeps the sign of its zero in a set.
        return f"({value.witness})::VARCHAR" if value.only is Kind.DOUBLE else value.witness
    return f"CASE WHEN {value.is_bound} THEN ({', '.join(value.columns[f] for f in facets)}) END"


def terms_in(
    columns: Iterable[Sequence[Any]], values: Sequence[Value], names: Names, unbound: bytes = b""
) -> Iterator[tuple[bytes, ...]]:
    """Gives rows of SPARQL terms from DuckDB's result, which has a column of cells per value."""
    written = []
    for value, cells in zip(values, columns, strict=False):
        write = _writer(value, names)
        terms = {cell: unbound if cell is None else write(cell) for cell in set(cells)}
        written.append(map(terms.__getitem__, cells))
    return zip(*written, strict=True)


def _writer(value: Value, names: Names) -> Callable[[Any], bytes]:
    """Gives the function that turns one of this value's cells into a term of N-Triples."""
    if value.id:
        stored = names.dictionary.__getitem__
        unknown = {id: term.encode() for term, id in names.unknown.items()}
        return (lambda id: unknown.get(id) or stored(id)) if unknown else stored
    facets, only = own_facets(value.kinds), value.only
    if len(facets) == 1:
        return lambda cell: _written(only, cell).encode()

    def write(cell: tuple[Any, ...]) -> bytes:
        by_facet = dict(zip(facets, cell, strict=True))
        return _written(
            by_facet.get("kind", only), by_facet["text"], by_facet.get("tag", "")
        ).encode()

    return write


def _written(kind: Kind | None, value: Any, tag: str = "") -> str:
    """Gives a computed value as a term of N-Triples, spelled as Oxigraph would spell it."""
    match kind:
        case Kind.IRI:
            return f"<{value}>"
        case Kind.STRING | Kind.TAGGED:
            return str(Literal(value, language=tag or None))
        case Kind.OTHER | None:
            return f"{Literal(value)}^^<{tag}>"
        case Kind.BOOLEAN:
            value = "true" if value in (1, "true") else "false"
        case Kind.DECIMAL:
            whole, fraction = divmod(abs(value), ONE)
            sign = "-" if value < 0 else ""
            value = f"{sign}{whole}.{fraction:018}".rstrip("0").rstrip(".")
        case Kind.DOUBLE:
            value = format(Decimal(value).normalize(), "f")
    return f'"{value}"^^<{DATATYPES[kind]}>'
