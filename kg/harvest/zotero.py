"""Zotero: a group's or a user's library, or one collection in it."""

import re
from collections.abc import Iterator

from kg.errors import Error
from kg.harvest.service import Page, Run, Service, digest

LIBRARY = re.compile(
    r"((?:groups|users)/\d+)(?:.*?(/collections/\w{8})|(/publications))?(?:[/?].*)?"
)
VERSION = {"Zotero-API-Version": "3"}


def normalise(what: str) -> str:
    """Gives the API path of a library or collection, such as "groups/12345", or "" if invalid."""
    return "".join(filter(None, match.groups())) if (match := LIBRARY.fullmatch(what)) else ""


def pages(run: Run) -> Iterator[Page]:
    """Yields a library's items; in an update, those changed or deleted since the last version."""
    # An item that leaves a collection is no deletion, so only whole libraries are updated.
    is_whole_library = run.what.count("/") == 1
    since = run.mark if is_whole_library else ""
    path = f"/{run.what}/items" + ("" if run.what.endswith("/publications") else "/top")
    run.is_update = bool(since)
    only_changes = {"since": since, "includeTrashed": 1} if since else {}
    start, versions = 0, set()
    while True:
        query = {"limit": 100, "start": start, **only_changes}
        data, headers, items = run.client.json(path, query, **VERSION)
        versions.add(headers.get("Last-Modified-Version", ""))
        if len(versions) > 1:  # Edits shift the pages.
            raise Error("the library was edited while it was read; try again")
        trashed = [item["key"] for item in items if item["data"].get("deleted")]
        records = {
            item["key"]: digest(item["data"]) for item in items if item["key"] not in trashed
        }
        aliases = {item["key"]: key for item in items if (key := _citation_key(item["data"]))}
        total = int(headers["Total-Results"])
        yield Page(data, records, total, trashed, aliases=aliases)
        start += len(items)
        if not items or start >= total:
            break
    run.mark = versions.pop()
    if since and since != run.mark:
        deleted = run.client.json(f"/{run.what}/deleted", {"since": since}, **VERSION).content
        yield Page(b"", {}, gone=deleted["items"])


def _citation_key(data: dict[str, str]) -> str:
    """Gives an item's citation key, from its "extra" field or else its own field, or ""."""
    noted = re.search(r"(?im)^citation key: *(\S+)", data.get("extra") or "")
    return noted[1] if noted else data.get("citationKey") or ""


SERVICE = Service(
    "zotero",
    "zotero:groups/12345",
    pages,
    interval=0.25,
    normalise=normalise,
    address=re.compile(r"https?://(?:www\.)?zotero\.org/(groups/\d+.*)"),
    key_variable="ZOTERO_API_KEY",
    key_header=("Zotero-API-Key", ""),
)
