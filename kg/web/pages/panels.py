"""A panel is one canned query, run for one part of a page."""

from dataclasses import dataclass, field
from urllib.parse import urlencode

from flask import request

from kg.errors import QueryError
from kg.model import Publication
from kg.sparql.results import Row
from kg.sparql.rewrites.paging import paged
from kg.web.context import run, view
from kg.web.links import href
from kg.web.responses import shown

TOP = 12  # Rows in a ranking beside a list.
OVER_A_LIMIT = (504, 507)  # The statuses for too much time, and too much memory or output.


@dataclass(frozen=True)
class Panel:
    url: str  # Of the query behind it.
    rows: list[Row] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    has_more: bool = False
    error: str = ""


def query_text(name: str, /, **values: object) -> str:
    """Gives a shipped canned query with these values; empty ones are left out."""
    return view().catalogue.shipped(name).bound(_as_lists(values))


def _as_lists(values: dict[str, object]) -> dict[str, list[str]]:
    return {name: v if isinstance(v, list) else [str(v)] for name, v in values.items() if v}


def panel(name: str, size: int | None = None, page: int = 1, /, **values: object) -> Panel:
    """Runs a canned query. If it passes a limit, the panel says so and the page still stands."""
    url = f"{request.script_root}/queries/{name}?{urlencode(_as_lists(values), True)}".rstrip("?")
    text = query_text(name, **values)
    try:
        result = run(paged(text, (page - 1) * size, size + 1) if size else text)
    except QueryError as error:
        if error.status not in OVER_A_LIMIT:
            raise
        return Panel(url, error=shown(error))
    rows = list(result)
    return Panel(url, rows[:size], result.columns, has_more=len(rows) > size if size else False)


def with_publications(panel: Panel) -> Panel:
    """Adds each row's publication as `entity`, for the links to its authors."""
    publications = view().entities(row["publication"] for row in panel.rows)
    by_iri = {view().iris.of(p.path): p for p in publications if isinstance(p, Publication)}
    for row in panel.rows:
        publication = by_iri.get(row["publication"])
        row["entity"] = publication and view().as_shown(publication)
    return panel


def as_authors(ranking: Panel, column: str) -> None:
    """Adds to each row, as `list`, a link to the person's page narrowed to what they wrote.

    The ranking counts only authorship, while the whole page also lists what they edited.
    """
    for row in ranking.rows:
        row["list"] = f"{href(row[column])}?{urlencode({'withAuthor': row[column]})}"
