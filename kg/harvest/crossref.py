"""Crossref: the works that a filter finds, and later those that were indexed again."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from kg.harvest.service import Page, Run, Service, digest, matching

ROWS = 200
# These change when the work does not, so they are blanked for its digest.
VOLATILE = {"indexed": 0, "score": 0}


def pages(run: Run) -> Iterator[Page]:
    """Yields the works that match the filter; in an update, those indexed since the last run."""
    run.is_update = bool(run.mark)
    wanted = f"{run.what},from-index-date:{run.mark}" if run.is_update else run.what
    # Indexing lags, so updates overlap by a day.
    run.mark = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%d}"
    cursor = "*"
    while cursor:
        query = {"filter": wanted, "rows": ROWS, "cursor": cursor, "mailto": run.client.contact}
        data, _, reply = run.client.json("/works", query)
        message = reply["message"]
        records = {work["DOI"]: digest(work | VOLATILE) for work in message["items"]}
        yield Page(data, records, message["total-results"])
        # After the last page, the cursor still leads on.
        is_full = len(records) >= min(ROWS, message.get("items-per-page") or ROWS)
        cursor = message.get("next-cursor") if is_full else ""


SERVICE = Service(
    "crossref",
    "crossref:issn:1532-4435,from-pub-date:2020",
    pages,
    interval=1,
    normalise=matching(r"[\w.-]+:.+"),
    key_variable="CROSSREF_TOKEN",
    key_header=("Crossref-Plus-API-Token", "Bearer "),
)
