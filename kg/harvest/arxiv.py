"""arXiv: the preprints that a search finds, or one by its id."""

import re
from collections.abc import Iterator, Mapping

from kg.errors import Error
from kg.harvest.client import Client, Reply
from kg.harvest.service import ARXIV_INTERVAL, Page, Run, Service, digest

ID = re.compile(r"(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Za-z-]+)?/\d{7})(?:v\d+)?")
EMPTY_TRIES = 3  # A page may come back empty before the end.
ORDER = {"sortBy": "submittedDate", "sortOrder": "ascending"}


def feed(client: Client, query: Mapping[str, object]) -> Reply:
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
    if (entry := reply.content.find("{*}entry")) is not None and entry.findtext(
        "{*}title"
    ) == "Error":
        raise Error(f"arXiv says: {entry.findtext('{*}summary')}")
    if reply.content.find("{*}totalResults") is None:
        raise ValueError
    return reply


def pages(run: Run) -> Iterator[Page]:
    wanted = {"id_list" if ID.fullmatch(run.what) else "search_query": run.what}
    start, empty_pages = 0, 0
    total = 1  # The first reply tells the true number.
    while start < total and empty_pages < EMPTY_TRIES:
        query = {**wanted, **ORDER, "start": start, "max_results": 500}
        data, _, root = feed(run.client, query)
        entries = root.findall("{*}entry")
        stated = int(root.findtext("{*}totalResults"))
        if entries or start == 0:  # A page that is empty by mistake may state a wrong total.
            total = stated
        records = {e.findtext("{*}id"): digest("".join(e.itertext())) for e in entries}
        yield Page(data, records, total)
        start += len(entries)
        empty_pages = 0 if entries else empty_pages + 1


SERVICE = Service(
    "arxiv", "arxiv:au:varnholt_i", pages, ARXIV_INTERVAL, also_accept=(400,), also_retry=(406,)
)
