"""The hits of dblp's search API."""

from kg.clean import identifiers as ids
from kg.model import Kind, Trust
from kg.readers.draft import Draft
from kg.readers.json.value import Json

FIELDS = {
    "title": "title", "date": "year", "venue": "venue", "volume": "volume", "issue": "number",
    "pages": "pages", "publisher": "publisher", "doi": "doi",
}  # fmt: skip


def recognises(item: Json) -> bool:
    return item.has("key", "title") and bool(ids.dblp_key(f"DBLP:{item.first('key')}"))


def fill(item: Json, draft: Draft) -> None:
    draft.trust, draft.key = Trust.DBLP, item.first("key")
    draft.dblp = ids.dblp_key(f"DBLP:{draft.key}")
    draft.set_kind(item.first("type"))
    if draft.dblp.startswith("phd/"):
        draft.kind = Kind.PHD_THESIS
    people = draft.editors if draft.kind is Kind.PROCEEDINGS else draft.authors
    for author in item["authors"]["author"]:
        people += draft.dblp_person(author.first("text") or author.text, author.first("@pid"))
    draft.set_fields(FIELDS, item.first)
    draft.links = item["ee"].texts
