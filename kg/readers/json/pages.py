"""The services' replies that are pages of a list, and whether a file has all of its pages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kg.model import Problem
from kg.readers.json.value import Json
from kg.readers.source import partial_reply


class Page(NamedTuple):
    service: str
    line: int
    size: int
    first_entry: str  # By this, a page that was saved twice is counted once.
    total: int | None  # The length of the whole list, if the reply gives it.
    offset: int = 0
    has_next: bool = False


def page_of(reply: Json, line: int) -> Page | None:
    """Gives the page that an object is, if it is one."""
    meta = reply["meta"]
    if reply.has("total-results", "items"):
        service, entries, total = "Crossref", reply["items"], reply["total-results"]
    elif reply.has("results") and meta.has("count"):
        service, entries, total = "OpenAlex", reply["results"], meta["count"]
    elif reply.has("data") and meta.has("total"):
        service, entries, total = "DataCite", reply["data"], meta["total"]
    elif reply["hits"].has("@total"):
        service, entries, total = "dblp", reply["hits"]["hit"], reply["hits"]["@total"]
    elif reply.has("offset", "data") or reply.has("total", "data") or reply.has("total", "offset"):
        service, entries, total = "Semantic Scholar", reply["data"], reply["total"]
    else:
        return None
    values = [entry.value for entry in entries]
    offset, has_next = reply["offset"].count or 0, reply["next"].count is not None
    return Page(service, line, len(values), repr(values[:1]), total.count, offset, has_next)


def missing_pages(pages: Iterable[Page]) -> Iterator[Problem]:
    """Gives a problem for each service of whose list the pages are only a part."""
    # Totals change while a list is fetched, so they cannot tell one list from another.
    lists: dict[str, dict[str, Page]] = defaultdict(dict)
    for page in pages:
        if page.size != page.total:
            lists[page.service].setdefault(page.first_entry, page)
    for by_first_entry in lists.values():
        parts = list(by_first_entry.values())
        count, total = sum(page.size for page in parts), max(page.total or 0 for page in parts)
        last = max(parts, key=lambda page: page.offset)
        if not total and not last.has_next:
            total = last.offset + last.size
        if count and (count < total or not total):
            yield partial_reply(count, total or None, parts[0].line)
