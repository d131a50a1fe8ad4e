"""Zotero's items, as its Web API and Better BibTeX's JSON give them."""

import re

from kg.clean import identifiers as ids
from kg.model import Kind, Signature
from kg.readers.draft import Draft
from kg.readers.json.value import Json
from kg.readers.kinds import thesis_kind

# Each type of item has names of its own for the same fields.
FIELDS = {
    "key": "citationkey key itemkey", "title": "title casename nameofact subject",
    "date": "date issuedate datedecided dateenacted", "abstract": "abstractnote",
    "venue": "publicationtitle proceedingstitle booktitle encyclopediatitle dictionarytitle "
             "conferencename meetingname blogtitle websitetitle",
    "volume": "volume", "issue": "issue reportnumber patentnumber number", "pages": "pages",
    "series": "series seriestitle", "edition": "edition", "address": "place", "doi": "doi",
    "publisher": "publisher institution company repository distributor", "school": "university",
    "language": "language", "accession": "archivelocation",
}  # fmt: skip
NO_WORKS = ("attachment", "note", "annotation")
# Each type of item has one of these roles for those whom a citation names first.
AUTHOR_ROLES = (
    "author", "artist", "cartographer", "creator", "director", "interviewee", "inventor",
    "performer", "podcaster", "presenter", "programmer", "sponsor",
)  # fmt: skip
# The field "extra" has a line for each value that the type of item has no field for.
EXTRA_LINE = re.compile(r"(?im)^(doi|pmid|arxiv|citation key): *(\S+)")


def recognises(item: Json) -> bool:
    data = _data(item)
    return data.has("itemtype") and any(map(data.has, ("key", "creators", "title", "note")))


def is_note_or_file(item: Json) -> bool:
    return _data(item).first("itemtype") in NO_WORKS


def fill(item: Json, draft: Draft) -> None:
    data = _data(item)
    draft.set_fields(FIELDS, data.first)
    draft.kind = Kind.MISC
    draft.set_kind(data.first("itemtype"))
    if draft.is_thesis:
        draft.kind = thesis_kind(data.first("thesistype"))
    translators: list[Signature] = []
    roles = dict.fromkeys(AUTHOR_ROLES, draft.authors)
    roles |= {"editor": draft.editors, "translator": translators}
    for creator in data["creators"]:
        if (people := roles.get(creator.label("creatortype") or "author")) is not None:
            given, family = creator.first("firstname"), creator.first("lastname")
            people += draft.group(creator.first("name")) or draft.person_in_parts(given, family)
    draft.add_translators(translators)
    draft.venue_aliases = [data.first("journalabbreviation")]
    draft.serial_numbers = f"{data.first('issn')} {data.first('isbn')}"
    draft.links = [data.first("url")]
    draft.keywords = [tag.first("tag") or tag.text for tag in data["tags"]]
    _read_extra(data, draft)


def _data(item: Json) -> Json:
    """Gives an item's fields, which the Web API nests under "data" and Better BibTeX does not."""
    return item["data"] if item["data"].members else item


def _read_extra(data: Json, draft: Draft) -> None:
    """Reads the citation key and the identifiers that Zotero's "extra" field may hold."""
    extra = data.first("extra")
    values = {name.lower(): value for name, value in EXTRA_LINE.findall(extra)}
    draft.key = values.get("citation key", draft.key)
    draft.doi = draft.doi or values.get("doi", "")
    draft.add_id("pmid", data.first("pmid") or values.get("pmid", ""))
    draft.add_id("arxiv", ids.arxiv_id(f"{data.first('archiveid')} arxiv:{values.get('arxiv')}"))
    if extra:
        draft.extra.append(("table:Extra", extra))
