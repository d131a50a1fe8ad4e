"""CSL-JSON, and Crossref's works, which are CSL with additions."""

import json
import re

from kg.model import Genre, Kind, Signature, Trust
from kg.readers.draft import Draft
from kg.readers.json.value import Json

FIELDS = {
    "title": "title", "subtitle": "subtitle", "volume": "volume", "issue": "issue number",
    "pages": "page article-number", "edition": "edition", "doi": "doi", "language": "language",
    "series": "collection-title", "address": "publisher-place publisher-location",
    "accession": "archive_location",
}  # fmt: skip
EXTRAS = ("note", "genre", "annote")


def recognises(item: Json) -> bool:
    dated = item.has("issued") or item.has("container-title")
    named = item.has("type", "title") and not (item.has("authors") or item.has("year"))
    return dated or (named and any(map(item.has, ("id", "doi", "author", "editor"))))


def fill(item: Json, draft: Draft) -> None:
    is_crossref = item.has("deposited") or item.has("member")
    draft.trust = Trust.REGISTRY if is_crossref else Trust.EXPORT
    draft.set_fields(FIELDS, item.first)
    draft.key = item.first("citation-key", "id") or draft.doi
    label = item.first("type")
    draft.set_kind("misc" if label == "article" else label, item.first("genre"))
    if item.first("subtype") == "preprint":
        draft.genre = Genre.PREPRINT
    draft.other_titles = [(t, "") for t in item["title"].texts[1:] + item["original-title"].texts]
    draft.authors, draft.editors = (_people(item[r], draft) for r in ("author", "editor"))
    for date in (item[name] for name in ("issued", "published", "published-print", "approved")):
        draft.date = draft.date or _date(date)
    # Crossref lists a chapter's series before its book.
    venues = item["container-title"].texts or [item["event"].first("name") or item["event"].text]
    draft.venue = venues[0 if draft.kind is Kind.ARTICLE else -1] or item.first("event-title")
    alias = item.first("short-container-title", "container-title-short", "journalabbreviation")
    draft.venue_aliases = [alias]
    publisher = item.first("publisher") or item["publisher"].first("name")
    draft["school" if draft.is_thesis else "publisher"] = publisher
    draft.serial_numbers = " ".join(item["issn"].texts + item["isbn"].texts)
    draft["abstract"] = re.sub(r"^\s*<jats:title>\w+</jats:title>", "", item.first("abstract"))
    draft.links = [item.first("url"), item["custom"].first("dblp")]
    draft.add_id("pmid", item.first("pmid"))
    draft.add_keywords(item.first("keyword"))
    draft.keywords += item["categories"].texts
    for reference in item["reference"]:
        draft.cite_doi(reference.first("doi"))
    extras = {name: draft.without_own_notes(item.first(name)) for name in EXTRAS}
    draft.extra = [(f"csl:{k}", v) for k, v in extras.items() if v]
    if custom := {k: v for k, v in item["custom"].members.items() if k != "dblp"}:
        draft.extra.append(("csl:custom", json.dumps(custom)))


def _date(date: Json) -> str:
    parts = next(iter(date["date-parts"]), date).texts if date.has("date-parts") else []
    return "-".join(parts) or date.first("raw", "literal") or date.text


def _people(people: Json, draft: Draft) -> list[Signature]:
    signatures = []
    for person in people:
        particles = [person.first("dropping-particle"), person.first("non-dropping-particle")]
        family = " ".join([*particles, person.first("family")]).strip()
        if family or person.first("given"):
            orcid, suffix = person.first("orcid"), person.first("suffix")
            signatures += draft.person_in_parts(person.first("given"), family, suffix, orcid)
        elif (whole := person.first("name", "literal")) and whole != "others":
            signatures += draft.group(whole)
        else:
            signatures += draft.people(whole or person.text)
    return signatures
