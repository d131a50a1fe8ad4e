"""The records that booksci leaves in its pages."""

import json
from contextlib import suppress

from kg.clean.text import CJK
from kg.model import Kind, Trust
from kg.readers.draft import Draft
from kg.readers.json.value import Json
from kg.readers.kinds import is_meeting


def recognises(item: Json) -> bool:
    return item.has("resultstr") or item.has("title", "periodicalname")


def fill(translated: Json, draft: Draft) -> None:
    """Fills a draft from the original record, which the translated one holds as a JSON string."""
    original = translated
    with suppress(ValueError, RecursionError):
        original = Json(json.loads(translated["resultstr"].text))

    def first(*keys: str) -> str:
        return original.first(*keys) or translated.first(*keys)

    journal = original["journal"] if original["journal"].members else translated["journal"]
    draft.trust = Trust.SCRAPED
    draft.title, draft["abstract"] = first("title"), first("abstract")
    titles = translated.first("title"), first("titlecn")
    draft.other_titles = [(title, "zh" if CJK.search(title) else "") for title in titles]
    draft.authors = draft.people(first("authors"))
    draft.doi, draft.date = first("doi"), first("publicationdate", "epubdate")
    draft.venue = journal.first("name") or first("periodicalname")
    draft["volume"], _, draft["issue"] = journal.first("volume").strip().partition(" ")
    draft.pages = journal.first("pages")
    draft.links = [first("listurlmain"), first("url")]
    draft.set_kind(first("publicationtypes"))
    if is_meeting(draft.venue):  # booksci calls everything a journal article.
        draft.kind = Kind.INPROCEEDINGS
