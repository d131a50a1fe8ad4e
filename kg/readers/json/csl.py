"""CSL-JSON, and Crossref's works, which are CSL with additions."""

import json
import re

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi, institution_ids
from kg.clean.latex import to_latex
from kg.clean.references import paper_keys
from kg.clean.text import excerpt, first_text, words
from kg.model import Genre, Kind, Reference, Signature, Trust
from kg.readers.bibliometrics import affiliation
from kg.readers.draft import Draft
from kg.readers.json import datacite, extras
from kg.readers.json.value import Json
from kg.readers.kinds import kind_named, thesis_kind

FIELDS = {
    "title": "title", "subtitle": "subtitle", "volume": "volume", "issue": "issue number",
    "pages": "page article-number", "edition": "edition", "doi": "doi", "language": "language",
    "series": "collection-title", "address": "publisher-place publisher-location",
    "accession": "archive_location",
}  # fmt: skip
OUR_CUSTOM = ("dblp", "venue", "subtype")
EXTRAS = ("note", "genre", "annote")
RETRACTIONS = ("retraction", "withdrawal", "removal")
# Crossref's `select=` may leave any one of these.
DATES = ("issued", "published", "published-print", "published-online", "posted", "approved")
CSL_TYPES = (
    "article", "article-journal", "article-magazine", "article-newspaper", "book", "chapter",
    "dataset", "document", "entry", "entry-dictionary", "entry-encyclopedia", "manuscript",
    "paper-conference", "patent", "post", "post-weblog", "report", "software", "thesis", "webpage",
)  # fmt: skip
# CSL's types that have no kind of their own.
OTHER_TYPES = (
    "bill", "broadcast", "classic", "event", "figure", "graphic", "hearing", "interview",
    "legal_case", "legislation", "map", "motion_picture", "musical_score", "pamphlet",
    "performance", "personal_communication", "regulation", "review-book", "song", "speech",
    "treaty",
)  # fmt: skip


def recognises(item: Json) -> bool:
    """Tells whether an object is a CSL or Crossref item, even one with few of its fields."""
    if item.has("issued") or item.has("container-title"):
        return True
    if item.has("authors") or item.has("year"):  # Hand-made.
        return False
    label = item.first("type")
    if item.has("title") and (kind_named(label) or label in OTHER_TYPES):
        return any(map(item.has, ("id", "doi", "author", "editor")))
    if item.has("id") and label in CSL_TYPES:  # Even without a title, it is meant as a work.
        return True
    has_csl_values = (
        any(person.has("family") for role in ("author", "editor") for person in item[role])
        or any(item[name].has("date-parts") for name in DATES)
        or (item.has("doi") and _is_crossrefs(item))
    )
    return has_csl_values and (item.has("title") or item.has("doi"))


def _is_retracted(item: Json) -> bool:
    """Tells whether Crossref's latest notice on a work retracts it, and does not reinstate it."""
    notices = [
        notice
        for notice in item["updated-by"]
        if notice.first("type") in (*RETRACTIONS, "reinstatement")
    ]
    dated = sorted(
        notices, key=lambda notice: [*map(int, re.findall(r"\d+", _date(notice["updated"])))]
    )
    return bool(dated) and dated[-1].first("type") in RETRACTIONS


def fill(item: Json, draft: Draft) -> None:
    draft.trust = Trust.REGISTRY if _is_crossrefs(item) else Trust.EXPORT
    draft.set_fields(FIELDS, item.first)
    draft.key = item.first("citation-key", "id") or draft.doi
    is_address = draft.key.isdecimal() or "://" in draft.key or draft.key == draft.doi
    draft.is_cited_by_key = bool(draft.key) and not is_address
    label = item.first("type")
    subtype = item["custom"].first("subtype") or item.first("genre")
    draft.set_kind("misc" if label == "article" else label, subtype)
    if item.has("collection-title") and not item.first("issue", "number"):
        draft["issue"] = item.first("collection-number")
    if draft.kind is Kind.PHD_THESIS:
        draft.kind = thesis_kind(item.first("degree", "genre"))
    if item.first("subtype") == "preprint":
        draft.genre = Genre.PREPRINT
    if _is_retracted(item):
        draft.genre = Genre.WITHDRAWN
    draft.other_titles = [
        (title, "") for title in item["title"].texts[1:] + item["original-title"].texts
    ]
    draft.authors, draft.editors = (_people(item, role, draft) for role in ("author", "editor"))
    draft.date = first_text(_date(item[name]) for name in DATES)
    if not draft.date and (
        odd := next((name for name in DATES if _holds_something(item[name].value)), "")
    ):
        shape = excerpt(json.dumps(item[odd].value))
        draft.repairs.append(
            f"found no date in {shape}; write it as date-parts, such as [[2020, 3]]"
        )
    # Crossref lists a chapter's series before its book.
    venues = item["container-title"].texts or [item["event"].name or item["custom"].first("venue")]
    draft.venue = venues[0 if draft.kind is Kind.ARTICLE else -1] or item.first("event-title")
    if len(venues) > 1 and draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        draft["series"] = venues[0]
    alias = item.first("short-container-title", "container-title-short", "journalabbreviation")
    draft.venue_aliases = [alias]
    if item.has("container-title-short") and draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        draft.container_title, draft.venue, draft.venue_aliases = draft.venue, alias, [draft.venue]
    if draft.is_thesis:
        draft["school"] = first_text(
            school.name for school in [*item["institution"], item["publisher"]]
        )
    else:
        draft["publisher"] = item["publisher"].name
    draft.serial_numbers = " ".join(item["issn"].texts + item["isbn"].texts)
    draft["abstract"] = re.sub(r"^\s*<jats:title>\w+</jats:title>", "", item.first("abstract"))
    draft.links = [item.first("url"), item["custom"].first("dblp")]
    draft.add_id("pmid", item.first("pmid"))
    draft.add_keywords(item.first("keyword"))
    draft.keywords += item["categories"].texts
    for reference in item["reference"]:
        draft.reference_list += _reference(reference, draft)
    notes = {name: draft.without_own_notes(item.first(name)) for name in EXTRAS}
    draft.extra = [(f"csl:{k}", v) for k, v in notes.items() if v]
    draft.set_version(item.first("version"))
    if pages := item.first("number-of-pages"):
        draft.extra.append(("bibtex:pagetotal", to_latex(pages)))
    draft.add_translators(_people(item, "translator", draft))
    ends = ["-".join(part.zfill(2) for part in end.texts) for end in item["issued"]["date-parts"]]
    has_day_or_range = len("".join(ends)) > len("2020-01")
    if has_day_or_range and all(re.fullmatch(r"\d{4}(?:-\d\d)*", end) for end in ends):
        draft.extra.append(("bibtex:date", "/".join(ends)))
    if custom := {k: v for k, v in item["custom"].members.items() if k not in OUR_CUSTOM}:
        draft.extra.append(("csl:custom", json.dumps(custom)))
    extras.keep(
        draft,
        affiliations=(place.name for author in item["author"] for place in author["affiliation"]),
        funders=(funder.name for funder in item["funder"]),
        citation_count=item.first("is-referenced-by-count"),
    )


def _reference(item: Json, draft: Draft) -> list[Reference]:
    """Gives the reference in an item of Crossref's list, or none if the item is empty."""
    names = "author", "year", "volume", "first-page", "article-title", "journal-title"
    author, year, volume, page, title, journal = (draft.text(item.first(name)) for name in names)
    doi = clean_doi(item.first("doi"))
    draft.cite_doi(doi)
    listed = ", ".join(filter(None, (author, title, journal, year, volume, page)))
    text = draft.text(item.first("unstructured")) or listed or doi
    if not text:
        return []
    # Initials may stand before or after the family name.
    family = first_text(word for word in reversed(words(author)) if len(word) > 2)
    keys = paper_keys(family, year, volume, page, title)
    return [Reference(text, (f"doi:{doi}", *keys[:1]) if doi else keys)]


def _is_crossrefs(item: Json) -> bool:
    """Tells whether Crossref wrote an item. After `select=`, only its list of titles may tell."""
    has_title_list = item.has("doi") and isinstance(item["title"].value, list)
    return has_title_list or item.has("deposited") or item.has("member")


def _holds_something(value: object) -> bool:
    """Tells whether a date holds a digit or a text, unlike Crossref's [[null]] for "unknown"."""
    return bool(value) and bool(re.search(r'\d|: *"[^"]|^\[*"[^"]', json.dumps(value)))


def _date(date: Json) -> str:
    """Gives a date, or the start of a range, from any shape that CSL's writers have used."""
    if isinstance(date.value, list):
        first = next(iter(date), Json(None))
        date = first if first.members else Json({"date-parts": date.value})
    ends = [end for end in date["date-parts"] if isinstance(end.value, list)]
    parts = (ends[0] if ends else date["date-parts"]).texts
    if date.first("year"):
        parts = parts or [date.first("year"), date.first("month")]
    return "-".join(filter(None, parts)) or date.first("raw", "literal") or date.text


def _people(item: Json, role: str, draft: Draft) -> list[Signature]:
    """Gives the people and organisations in a role, and adds the authors' affiliations."""
    # A literal name is an organisation's. But DataCite, whose ids are the DOIs' addresses, also
    # writes one for each person whose name was deposited in one piece.
    is_datacites = item.first("id").startswith("https://doi.org/")
    signatures = []
    for person in item[role]:
        particles = [person.first("dropping-particle"), person.first("non-dropping-particle")]
        family = " ".join([*particles, person.first("family")]).strip()
        if family or person.first("given"):
            orcid, suffix = person.first("orcid"), person.first("suffix")
            signed = draft.person_in_parts(person.first("given"), family, suffix, orcid)
            signatures += signed
            if role == "author":
                _add_affiliations(person, signed, draft)
        elif is_datacites and person.has("literal"):
            signatures += datacite.person_or_group(person.first("literal"), draft)
        elif (whole := person.first("name", "literal")) and whole != "others":
            signatures += draft.group(whole)
        else:
            signatures += draft.people(whole or person.text)
    return signatures


def _add_affiliations(author: Json, signed: list[Signature], draft: Draft) -> None:
    for place in author["affiliation"]:
        rors = (identifier.first("id") for identifier in place["id"])
        address = affiliation(draft.text(place.name), signed)
        draft.affiliations.append(replace(address, ids=institution_ids(*rors)))
