"""One page of a query's answer, for the editor and the canned forms."""

from kg.errors import QueryError
from kg.sparql.formats import GRAPHS, SOLUTIONS
from kg.sparql.messages import Dataset
from kg.sparql.rewrites.paging import is_select, paged
from kg.view.empty_results import why_empty
from kg.web.context import PAGE_SIZE, note_shown, positive_parameter, run, view
from kg.web.pages import charts
from kg.web.pages.tables import table_of

MAX_SHOWN = 200_000  # Characters of a graph.
Values = dict[str, object]


def result_values(text: str, dataset: Dataset | None = None, *, is_tidy: bool = True) -> Values:
    """Runs a query, and gives the values with which `result.html` shows one page of it."""
    number = positive_parameter("page", 1)
    window = paged(text, (number - 1) * PAGE_SIZE, PAGE_SIZE + 1) if is_select(text) else text
    try:
        result = run(window, ["json", "ttl"], dataset)
    except QueryError as error:
        if error.status == 400 and window != text:
            run(text, ["json"], dataset)  # Fails too, and at the place where the user wrote it.
        raise
    if result.media_type != SOLUTIONS["json"]:
        graph = result.body.decode()
        return {"graph": graph[:MAX_SHOWN], "is_cut": len(graph) > MAX_SHOWN, "formats": GRAPHS}
    rows = list(result)[:PAGE_SIZE]
    note_shown(rows)
    is_whole = number == 1 and len(result) <= PAGE_SIZE
    return {
        "boolean": result.boolean,
        "whole_answer": result.body.decode() if is_whole else None,
        "table": table_of(result.columns, rows, is_tidy=is_tidy),
        "bars": charts.bars(result.columns, rows) if is_whole else [],
        "reason": "" if number > 1 else why_empty(view(), text, result),
        "number": number,
        "has_more": len(result) > PAGE_SIZE,
        "formats": SOLUTIONS,
    }
