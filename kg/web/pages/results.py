"""One page of a query's answer, for the editor and the canned forms."""

from itertools import islice

from kg.errors import QueryError
from kg.sparql.formats import GRAPHS, SOLUTIONS
from kg.sparql.messages import Dataset
from kg.sparql.results import Result
from kg.sparql.rewrites.paging import is_select, paged
from kg.view.hints import hint_for
from kg.web.context import PAGE_SIZE, positive_parameter, run, view
from kg.web.pages import charts
from kg.web.pages.tables import table_of

MAX_SHOWN = 200_000  # Characters of a graph.
NO_TRIPLES = "# No triples."
Values = dict[str, object]


def result_values(text: str, dataset: Dataset | None = None, *, is_own: bool = False) -> Values:
    """Runs a query, and gives the values with which `result.html` shows one page of it.

    A user's own query has all its columns shown, and its plan.
    """
    number = positive_parameter("page", 1)
    window = paged(text, (number - 1) * PAGE_SIZE, PAGE_SIZE + 1) if is_select(text) else text
    try:
        result = run(window, ["json", "ttl"], dataset, explain=is_own)
    except QueryError as error:
        if error.status == 400 and window != text:
            run(text, ["json"], dataset)  # Fails too, and at the place where the user wrote it.
        raise
    if result.media_type != SOLUTIONS["json"]:
        graph = result.body.decode()
        return {
            "graph": graph[:MAX_SHOWN] if not result.is_empty else NO_TRIPLES,
            "is_cut": len(graph) > MAX_SHOWN,
            "reason": hint_for(view(), text, result) if is_own else "",
            "formats": GRAPHS,
        }
    rows = list(result)[:PAGE_SIZE]
    is_whole = number == 1 and len(result) <= PAGE_SIZE
    return {
        "boolean": result.boolean,
        "whole_answer": result.body.decode() if is_whole else None,
        "table": table_of(result.columns, rows, is_tidy=not is_own),
        **(notes(text, result, is_own=is_own) if number == 1 else {}),
        "number": number,
        "has_more": len(result) > PAGE_SIZE,
        "formats": SOLUTIONS,
    }


def notes(text: str, result: Result, *, is_own: bool = True) -> Values:
    """Gives the values of `notes.html`: a chart, why there are no rows, and the plan."""
    rows = list(islice(result, PAGE_SIZE))
    bars = charts.bars(result.columns, rows) if len(result) <= PAGE_SIZE else []
    return {
        "bars": bars,
        "ranks": [] if bars else charts.ranks(table_of(result.columns, rows[: charts.MAX_RANKS])),
        "reason": hint_for(view(), text, result) if is_own or result.is_empty else "",
        "engine": result.engine,
        "steps": result.steps,
    }
