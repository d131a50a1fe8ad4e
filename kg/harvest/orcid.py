"""ORCID: a person's works. Summaries have no authors, so the full works and DOIs are fetched."""

import json
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from kg.clean.identifiers import clean_doi, clean_orcid
from kg.errors import Error
from kg.harvest.service import Owner, Page, Run, Service, digest

BATCH = 100
CSL = {"Accept": "application/vnd.citationstyles.csl+json"}


def pages(run: Run) -> Iterator[Page]:
    groups = run.client.json(f"/{run.what}/works").content["group"]
    preferred = (
        max(g["work-summary"], key=lambda s: int(s.get("display-index") or 0)) for g in groups
    )
    codes = [str(summary["put-code"]) for summary in preferred]
    run.is_update, run.mark = run.mark == digest(groups), digest(groups)
    if run.is_update or not codes:
        return
    name = run.client.json(f"/{run.what}/personal-details").content.get("name") or {}
    given, family, credit = (
        _value(name.get(each)) for each in ("given-names", "family-name", "credit-name")
    )
    owner = Owner(run.what, [each for each in (family and f"{family}, {given}", credit) if each])
    for at in range(0, len(codes), BATCH):
        data, _, reply = run.client.json(f"/{run.what}/works/{','.join(codes[at : at + BATCH])}")
        works = [each["work"] for each in reply["bulk"] if each.get("work")]
        yield Page(data, {str(w["put-code"]): digest(w) for w in works}, len(codes), owner=owner)
        lacking = (
            w for w in works if len((w.get("contributors") or {}).get("contributor") or ()) < 2
        )
        for doi in sorted(set(filter(None, map(_doi, lacking)))):
            yield from _registered(run, doi, owner)


def _value(wrapper: Any) -> str:
    return str((wrapper or {}).get("value") or "")


def _doi(work: Any) -> str:
    identifiers = (work.get("external-ids") or {}).get("external-id") or ()
    own = (
        each
        for each in identifiers
        if (each.get("external-id-relationship") or "self").lower() == "self"
    )
    return next(
        (clean_doi(i["external-id-value"]) for i in own if i["external-id-type"] == "doi"), ""
    )


def _registered(run: Run, doi: str, owner: Owner) -> Iterator[Page]:
    url = f"{run.client.settings.doi_resolver.rstrip('/')}/{quote(doi)}"
    try:
        data, _, work = run.client.get(url, None, json.loads, CSL)
    except Error as error:
        # People mistype DOIs, and some registries have only a web page.
        if getattr(error, "status", None) not in (200, 400, 404, 406):
            raise
    else:
        yield Page(data, {f"doi:{doi}": digest(work.get("author"))}, owner=owner)


SERVICE = Service(
    "orcid",
    "orcid:0000-0002-1825-0097",
    pages,
    interval=0.2,  # Its own limit is higher, but the DOIs go to Crossref.
    normal=clean_orcid,
    address=re.compile(r"https?://(?:www\.)?orcid\.org/([\dX-]{19})/?(?:\?.*)?"),
    key_variable="ORCID_TOKEN",
)
