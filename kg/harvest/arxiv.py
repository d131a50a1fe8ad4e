"""arXiv: the preprints that a search finds, or one by its id."""

import re
from collections.abc import Iterator

from kg.errors import Error
from kg.harvest.service import ARXIV_INTERVAL, Page, Run, Service, digest

ID = re.compile(r"(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Za-z-]+)?/\d{7})(?:v\d+)?")
EMPTY_TRIES = 3  # A page may come back empty before the end.
ORDER = {"sortBy": "submittedDate", "sortOrder": "ascending"}


def pages(run: Run) -> Iterator[Page]:
    wanted = {"id_list" if ID.fullmatch(run.what) else "search_query": run.what}
    start, empty_pages = 0, 0
    total = 1  # The first reply tells the true number.
    while start < total and empty_pages < EMPTY_TRIES:
        query = {**wanted, **ORDER, "start": start, "max_results": 500}
        data, _, feed = run.client.xml("/query", query)
        entries = feed.findall("{*}entry")
        if entries and entries[0].findtext("{*}title") == "Error":
            raise Error(f"arXiv says: {entries[0].findtext('{*}summary')}")
        stated = int(feed.findtext("{*}totalResults"))
        if entries or start == 0:  # A page that is empty by mistake may state a wrong total.
            total = stated
        records = {e.findtext("{*}id"): digest("".join(e.itertext())) for e in entries}
        yield Page(data, records, total)
        start += len(entries)
        empty_pages = 0 if entries else empty_pages + 1


SERVICE = Service("arxiv", "arxiv:au:varnholt_i", pages, ARXIV_INTERVAL, also_accept=(400,))
