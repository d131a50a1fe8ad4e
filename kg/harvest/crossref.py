"""Crossref: the works that a filter finds, and later those that were indexed again."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from kg.harvest.service import Page, Run, Service, digest, matching

ROWS = 200


def pages(run: Run) -> Iterator[Page]:
    wanted = run.what + (run.mark and f",from-index-date:{run.mark}")
    # Indexing lags, so updates overlap by a day.
    run.is_update, run.mark = bool(run.mark), f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%d}"
    cursor = "*"
    while cursor:
        query = {"filter": wanted, "rows": ROWS, "cursor": cursor, "mailto": run.client.contact}
        data, _, reply = run.client.json("/works", query)
        message = reply["message"]
        records = {w["DOI"]: digest(w | {"indexed": 0, "score": 0}) for w in message["items"]}
        yield Page(data, records, message["total-results"])
        # After the last page, the cursor still leads on.
        is_full = len(records) >= min(ROWS, message.get("items-per-page") or ROWS)
        cursor = message.get("next-cursor") if is_full else ""


SERVICE = Service(
    "crossref",
    "crossref:issn:1532-4435,from-pub-date:2020",
    pages,
    interval=1,
    normal=matching(r"[\w.-]+:.+"),
    key_variable="CROSSREF_TOKEN",
    key_header=("Crossref-Plus-API-Token", "Bearer "),
)
