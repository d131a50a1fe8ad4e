"""Objects of no known service. Each is read like a table's row, with its keys as the headers."""

from kg.readers.draft import Draft
from kg.readers.json.value import Json
from kg.readers.tables import columns

# An object with a list of titled objects under one of these keys is a bibliography, not a work.
LISTS = ("publications", "papers", "works", "articles", "items", "entries", "records", "results")


def has_title(item: Json) -> bool:
    """Tells whether an object has a title, and is not itself a list of titled works."""
    if any(_is_titled(entry) for key in LISTS for entry in item[key]):
        return False
    return _is_titled(item)


def fill(item: Json, draft: Draft) -> None:
    values = {key: [value.name for value in item[key]] for key in item.members}
    columns.fill(draft, [(key, "; ".join(filter(None, texts))) for key, texts in values.items()])


def is_publication(item: Json, draft: Draft) -> bool:
    """Tells whether a draft has more of a publication than a title, which many things have."""
    people_or_ids = draft.authors or draft.editors or draft.doi or draft.other_ids
    named = item.first("journal", "booktitle", "venue", "abstract")
    return bool(draft.title and (people_or_ids or draft.date or named))


def _is_titled(item: Json) -> bool:
    # A header needs a known column beside the title's, so "year" is added to ask for a title alone.
    return columns.is_header([*(key for key in item.members if item[key].name), "year"])
