"""Asks the services for single works. An answer is a list of documents that a reader takes."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from kg.harvest.arxiv import feed
from kg.harvest.client import Client
from kg.harvest.dblp import titled
from kg.harvest.service import Service

MAX_FILTER = 3600  # Characters. Crossref and OpenAlex refuse a request line of over 4,096.
CSL = "application/vnd.citationstyles.csl+json"
HITS = 3
# The Handle System's codes: 1 is success, 200 a DOI without a URL, and 100 an unknown DOI.
EXISTS_BY_RESPONSE_CODE = {1: True, 200: True, 100: False}


def batches(ids: Iterable[str], size: int) -> Iterator[list[str]]:
    """Yields the ids in lists of at most `size`, each short enough for one request's filter.

    An id with a comma or a bar is left out, since that character would end the filter's value.
    """
    batch, length = list[str](), 0
    for id in (id for id in ids if "," not in id and "|" not in id):
        cost = len(quote(f"doi:{id},", safe=""))
        if len(batch) == size or (batch and length + cost > MAX_FILTER):
            yield batch
            batch, length = [], 0
        batch.append(id)
        length += cost
    if batch:
        yield batch


def crossref_dois(client: Client, dois: Sequence[str]) -> list[bytes]:
    return _crossref(client, {"filter": ",".join(f"doi:{doi}" for doi in dois), "rows": len(dois)})


def crossref_search(client: Client, reference: str) -> list[bytes]:
    return _crossref(client, {"query.bibliographic": reference, "rows": HITS})


def _crossref(client: Client, query: dict[str, object]) -> list[bytes]:
    reply = client.json("/works", query | {"mailto": client.contact}).content
    return [json.dumps(item).encode() for item in reply["message"]["items"]]


def openalex_dois(client: Client, dois: Sequence[str]) -> list[bytes]:
    return _openalex(client, {"filter": f"doi:{'|'.join(dois)}", "per_page": 100})


def openalex_search(client: Client, title: str) -> list[bytes]:
    return _openalex(client, {"search.title": title, "per_page": HITS})


def _openalex(client: Client, query: dict[str, object]) -> list[bytes]:
    return [json.dumps(work).encode() for work in client.json("/works", query).content["results"]]


def arxiv_ids(client: Client, ids: Sequence[str]) -> list[bytes]:
    reply = feed(client, {"id_list": ",".join(ids), "max_results": len(ids)})
    return [reply.data] if reply.content.findall("{*}entry") else []


def dblp_search(client: Client, title: str) -> list[bytes]:
    return titled(client, title.split())


def is_registered(client: Client, doi: str) -> bool:
    """Tells whether a DOI exists, by asking the DOI system, which covers every registry."""
    url = f"{client.settings.doi_resolver.rstrip('/')}/api/handles/{quote(doi)}"
    return EXISTS_BY_RESPONSE_CODE[client.json(url, {"type": "URL"}).content["responseCode"]]


def registered(client: Client, doi: str) -> list[bytes]:
    """Gives the CSL-JSON record that a DOI's registry holds, as a list of one document."""
    url = f"{client.settings.doi_resolver.rstrip('/')}/{quote(doi)}"
    return [client.json(url, Accept=CSL).data]


REGISTRY = Service("doi", "", lambda _: iter(()), interval=0.21, also_accept=(404,))
# Only the reader of the file knows what to ask for, so `ingest.lookups` gives the pages.
SERVICE = Service(
    "lookup",
    "lookup:refs.bib",
    lambda _: iter(()),
    interval=0,
    normalise=lambda path: path and os.path.abspath(os.path.expanduser(path)),
)
