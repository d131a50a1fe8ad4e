"""A query's rows as a table for people: IRIs become labelled links."""

from collections.abc import Sequence
from itertools import pairwise
from types import NoneType
from typing import NamedTuple

from kg.clean.names import without_dblp_number
from kg.sparql.results import Iri, Row
from kg.view.lookup import hit
from kg.vocabulary import shorten
from kg.web.context import view
from kg.web.links import href


class Cell(NamedTuple):
    text: str
    link: str = ""


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Cell]]
    numeric: set[str]


def table_of(columns: Sequence[str], rows: Sequence[Row], *, is_tidy: bool = True) -> Table:
    """Makes a table of rows. A tidy one drops columns that repeat the link before them."""
    iris = {value for row in rows for value in row.values() if isinstance(value, Iri)}
    hits = (hit(view(), entity) for entity in view().entities(iris))
    labels = {entity_hit.iri: entity_hit.label for entity_hit in hits}
    redundant = _repeating_columns(columns, rows, labels) if is_tidy else set()
    shown = [name for name in columns if name not in redundant]
    numeric = {n for n in shown if all(type(row[n]) in (int, float, NoneType) for row in rows)}
    return Table(shown, [[_cell(row[name], labels) for name in shown] for row in rows], numeric)


def _repeating_columns(
    columns: Sequence[str], rows: Sequence[Row], labels: dict[str, str]
) -> set[str]:
    """Gives the columns that hold, in every row, just the label of the link before them."""

    def repeats(link: object, text: object) -> bool:
        if (label := labels.get(str(link))) is None:
            return link is None and text is None
        return text in (label, without_dblp_number(label))

    return {
        after
        for before, after in pairwise(columns)
        if any(row[before] for row in rows)
        and all(repeats(row[before], row[after]) for row in rows)
    }


def _cell(value: object, labels: dict[str, str]) -> Cell:
    """Gives a value's text for a table, and for an IRI also the address that it links to."""
    if isinstance(value, bool):
        return Cell(str(value).lower())
    if not isinstance(value, Iri):
        return Cell("" if value is None else str(value))
    if value in labels:
        return Cell(labels[value], href(value))
    iris = view().iris
    if value.startswith(iris.base):
        is_source = value.startswith(f"{iris.base}sources/") and "#" not in value
        text = iris.source(value) if is_source else (value.removeprefix(iris.base) or value)
        return Cell(text, href(value))
    # With dblp's IRIs kept, one that we do not have is still dblp's to show.
    return Cell(shorten(value), value if iris.path(value) and "#" not in value else href(value))
