"""arXiv: the preprints that a search finds, or one by its id."""

import re
from collections.abc import Iterator, Mapping

from kg.errors import Error
from kg.harvest.client import ARXIV_INTERVAL, Client, Reply
from kg.harvest.service import Page, Run, Service, digest

ID = re.compile(r"(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Za-z-]+)?/\d{7})(?:v\d+)?")
EMPTY_TRIES = 3  # A page may come back empty before the end.
ORDER = {"sortBy": "submittedDate", "sortOrder": "ascending"}
PAGE_SIZE = 500


def feed(client: Client, query: Mapping[str, object]) -> Reply:
    """Gives arXiv's Atom feed for a query, and raises an Error if arXiv refuses the query."""
    from kg.http import RequestError

    try:
        reply = client.xml("/query", query, Accept="application/atom+xml")
    except RequestError as error:
        if error.status != 406:
            raise
        instead = (
            "add a saved file, or openalex:primary_location.source.id:S4306400194 with a filter"
        )
        raise Error(f"{error}, as it does under load; try later, {instead}") from None
    entry = reply.content.find("{*}entry")
    if entry is not None and entry.findtext("{*}title") == "Error":
        raise Error(f"arXiv says: {entry.findtext('{*}summary')}")
    if reply.content.find("{*}totalResults") is None:
        raise ValueError
    return reply


def pages(run: Run) -> Iterator[Page]:
    """Yields the pages of results, and asks again for a page that comes back empty too early."""
    wanted = {"id_list" if ID.fullmatch(run.what) else "search_query": run.what}
    start, empty_pages = 0, 0
    total = 1  # The first reply tells the true number.
    while start < total and empty_pages < EMPTY_TRIES:
        query = {**wanted, **ORDER, "start": start, "max_results": PAGE_SIZE}
        data, _, root = feed(run.client, query)
        entries = root.findall("{*}entry")
        stated = int(root.findtext("{*}totalResults"))
        if entries or start == 0:  # A page that is empty by mistake may state a wrong total.
            total = stated
        records = {entry.findtext("{*}id"): digest("".join(entry.itertext())) for entry in entries}
        yield Page(data, records, total)
        start += len(entries)
        empty_pages = 0 if entries else empty_pages + 1


SERVICE = Service(
    "arxiv",
    "arxiv:au:varnholt_i",
    pages,
    interval=ARXIV_INTERVAL,
    also_accept=(400,),
    also_retry=(406,),
)
