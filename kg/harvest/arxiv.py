"""arXiv: the preprints that a search finds, or one by its id."""

import re
from collections.abc import Iterator

from kg.errors import Error
from kg.harvest.service import Page, Run, Service, digest

ID = re.compile(r"\d{4}\.\d{4,5}(?:v\d+)?|[a-z-]+/\d{7}")
EMPTY_TRIES = 3  # A page may come back empty before the end.


def pages(run: Run) -> Iterator[Page]:
    wanted = {"id_list" if ID.fullmatch(run.what) else "search_query": run.what}
    start, total, empty = 0, 1, 0
    while start < total and empty < EMPTY_TRIES:
        order = {"sortBy": "submittedDate", "sortOrder": "ascending"}
        data, _, feed = run.client.xml(
            "/query", {**wanted, **order, "start": start, "max_results": 500}
        )
        entries = feed.findall("{*}entry")
        if entries and entries[0].findtext("{*}title") == "Error":
            raise Error(f"arXiv says: {entries[0].findtext('{*}summary')}")
        stated = int(feed.findtext("{*}totalResults"))
        total = stated if entries or not start else total
        records = {e.findtext("{*}id"): digest("".join(e.itertext())) for e in entries}
        yield Page(data, records, total)
        start, empty = start + len(entries), 0 if entries else empty + 1


SERVICE = Service("arxiv", "arxiv:au:varnholt_i", pages, interval=3)
