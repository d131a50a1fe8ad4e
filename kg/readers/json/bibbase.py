"""The parsed BibTeX that BibBase leaves in its pages."""

from kg.model import Signature, Trust
from kg.readers.bibtex import records as bibtex
from kg.readers.bibtex.names import NameReader
from kg.readers.draft import Draft
from kg.readers.json.value import Json

IGNORED = {"bibtype", "type", "key", "id", "bibtex", "bibbaseid", "role", "downloads", "html"}


def recognises(item: Json) -> bool:
    return item.has("bibbaseid") or item.has("bibdata")


def fill(item: Json, draft: Draft) -> None:
    data = item["bibdata"] if item.has("bibdata") else item
    names = [name for name, value in data.members.items() if not isinstance(value, list | dict)]
    fields = {name: data[name].text for name in names if name not in IGNORED}
    for name in ("title", "year"):
        fields[name] = data.first(name) or item.first(name)
    draft.trust, draft.latex, draft.key = Trust.SCRAPED, True, data.first("key", "id")
    bibtex.fill(draft, data.first("bibtype") or item.first("bibtype"), fields, NameReader())
    authors = draft.authors or _people(data, "author", draft)
    draft.authors = authors or _people(item, "author", draft)
    draft.editors = draft.editors or _people(data, "editor", draft)
    draft.keywords += data["keyword"].texts


def _people(data: Json, role: str, draft: Draft) -> list[Signature]:
    """Gives the authors or editors, from BibBase's parsed names or else from its short forms."""
    people = []
    for person in data[role]:
        given, suffix = " ".join(person["firstnames"].texts), " ".join(person["suffixes"].texts)
        family = " ".join(person["propositions"].texts + person["lastnames"].texts)
        people += draft.person(person.text) or draft.person_in_parts(given, family, suffix)
    return people or draft.people(data[f"{role}_short"].texts)
