"""ORCID: a person's works. Summaries have no authors, so the full works and DOIs are fetched."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any
from urllib.parse import quote

from kg.clean.identifiers import clean_doi, clean_orcid
from kg.errors import Error
from kg.harvest.service import Owner, Page, Run, Service, digest

BATCH = 100
MAX_FAILURES = 3  # After more failed look-ups, the DOI resolver is taken to be down.
CSL = {"Accept": "application/vnd.citationstyles.csl+json"}


def pages(run: Run) -> Iterator[Page]:
    """Yields a person's works in batches, and the DOI's record for those that lack co-authors."""
    groups = run.client.json(f"/{run.what}/works").content["group"]
    codes = [_preferred_code(group) for group in groups]
    # If the list is as it was, this harvest is an update with no changes.
    mark = digest(groups)
    run.is_update, run.mark = mark == run.mark, mark
    if run.is_update or not codes:
        return
    owner, failures = _owner(run), count(1)
    for at in range(0, len(codes), BATCH):
        data, _, reply = run.client.json(f"/{run.what}/works/{','.join(codes[at : at + BATCH])}")
        works = [item["work"] for item in reply["bulk"] if item.get("work")]
        yield Page(
            data, {str(work["put-code"]): digest(work) for work in works}, len(codes), owner=owner
        )
        dois = {_doi(work) for work in works if _lacks_coauthors(work)}
        for doi in sorted(filter(None, dois)):
            yield from _registry_page(run, doi, owner, failures)


def _preferred_code(group: Any) -> str:
    """Gives the put-code of the version of a work that the person prefers."""
    preferred = max(
        group["work-summary"], key=lambda summary: int(summary.get("display-index") or 0)
    )
    return str(preferred["put-code"])


def _owner(run: Run) -> Owner:
    """Fetches the names of the person whose works are harvested."""
    name = run.client.json(f"/{run.what}/personal-details").content.get("name") or {}
    given, family = _value(name.get("given-names")), _value(name.get("family-name"))
    names = [f"{family}, {given}"] if family else []
    if credit_name := _value(name.get("credit-name")):
        names.append(credit_name)
    return Owner(run.what, names)


def _lacks_coauthors(work: Any) -> bool:
    contributors = (work.get("contributors") or {}).get("contributor") or ()
    return len(contributors) < 2


def _value(wrapper: Any) -> str:
    """Gives the text in one of ORCID's {"value": …} objects, or "" if it is missing."""
    return str((wrapper or {}).get("value") or "")


def _doi(work: Any) -> str:
    """Gives the work's own DOI, and not that of a book or a journal that it is part of."""
    for identifier in (work.get("external-ids") or {}).get("external-id") or ():
        relationship = identifier.get("external-id-relationship") or "self"
        if relationship.lower() == "self" and identifier["external-id-type"] == "doi":
            return clean_doi(identifier["external-id-value"])
    return ""


def _registry_page(run: Run, doi: str, owner: Owner, failures: Iterator[int]) -> Iterator[Page]:
    """Gives the record that a DOI's registry has, or nothing if it has none."""
    url = f"{run.client.settings.doi_resolver.rstrip('/')}/{quote(doi)}"
    try:
        data, _, work = run.client.get(url, None, json.loads, CSL)
    except Error as error:
        run.notes.append(f"could not look up {doi}, so its work is as ORCID has it: {error}")
        # People mistype DOIs, and some lead only to a publisher's page. Those stay failed,
        # but a busy or broken server may answer next time.
        if (status := getattr(error, "status", None) or 500) == 429 or status >= 500:
            run.mark = ""  # So the next refresh tries again.
            if next(failures) > MAX_FAILURES:
                raise
    else:
        yield Page(data, {f"doi:{doi}": digest(work.get("author"))}, owner=owner)


SERVICE = Service(
    "orcid",
    "orcid:0000-0002-1825-0097",
    pages,
    interval=0.2,  # Its own limit is higher, but the DOIs go to Crossref.
    normalise=clean_orcid,
    address=re.compile(r"https?://(?:www\.)?orcid\.org/([\dX-]{19})/?(?:\?.*)?"),
    key_variable="ORCID_TOKEN",
)
