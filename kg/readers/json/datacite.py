"""DataCite's metadata, plain or as the attributes in a reply of its REST API."""

from kg.clean import identifiers as ids
from kg.clean.text import first_text
from kg.model import Kind, Signature, Trust
from kg.readers.draft import Draft
from kg.readers.json import extras
from kg.readers.json.value import Json
from kg.readers.kinds import thesis_kind

# General types that say less than the depositor's own word for the type may.
VAGUE_TYPES = ("Text", "Other", "")
CITES = ("References", "Cites")


def recognises(item: Json) -> bool:
    is_titled = any(title.has("title") for title in item["titles"])
    return is_titled and any(map(item.has, ("creators", "doi", "publicationyear")))


def fill(item: Json, draft: Draft) -> None:
    draft.trust = Trust.REGISTRY
    _read_identifiers(item, draft)
    _read_titles(item["titles"], draft)
    _read_kind(item["types"], draft)
    editors = _where(item["contributors"], "contributortype", "Editor")
    draft.authors = [
        signature for creator in item["creators"] for signature in _person(creator, draft)
    ]
    draft.editors = [signature for editor in editors for signature in _person(editor, draft)]
    year = item.first("publicationyear")
    issued = (date.first("date") for date in _where(item["dates"], "datetype", "Issued"))
    draft.date = first_text(date for date in issued if date.startswith(year)) or year
    _read_container(item, draft)
    draft.set_publisher(item["publisher"].name)
    draft["language"] = item.first("language")
    abstracts = _where(item["descriptions"], "descriptiontype", "Abstract")
    draft["abstract"] = first_text(abstract.first("description") for abstract in abstracts)
    draft.keywords = [subject.first("subject") or subject.text for subject in item["subjects"]]
    for cited in _where(item["relatedidentifiers"], "relationtype", *CITES):
        draft.cite_doi(cited.first("relatedidentifier"))
    extras.keep(
        draft,
        affiliations=(place.name for person in item["creators"] for place in person["affiliation"]),
        funders=(funding.first("fundername") for funding in item["fundingreferences"]),
        citation_count=item.first("citationcount"),
    )


def person_or_group(name: str, draft: Draft, orcid: str = "") -> list[Signature]:
    """Gives the signatures for a name in one piece, whose depositor left open what it names."""
    if ";" in name:
        return draft.people(name)
    is_personal = orcid or "," in name or 2 <= len(name.split()) <= 4
    return draft.person(name, orcid=orcid) if is_personal else draft.group(name)


def _where(entries: Json, key: str, *values: str) -> list[Json]:
    """Gives the entries whose member `key` has one of these values."""
    return [entry for entry in entries if entry.first(key) in values]


def _read_identifiers(item: Json, draft: Draft) -> None:
    values = {
        identifier.first(f"{name}type").lower(): identifier.first(name)
        for name in ("alternateidentifier", "identifier")
        for identifier in item[f"{name}s"]
    }
    draft.doi = item.first("doi") or ids.clean_doi(item.first("id")) or values.get("doi", "")
    draft.key, draft.links = draft.doi, [item.first("url")]
    draft.serial_numbers = values.get("isbn", "")
    draft.add_id("pmid", values.get("pmid", ""))
    draft.add_arxiv_id(values.get("arxiv", ""))


def _read_titles(titles: Json, draft: Draft) -> None:
    subtitles = _where(titles, "titletype", "Subtitle")
    main, *others = sorted(titles, key=lambda title: bool(title.first("titletype")))
    draft.title = main.first("title")
    draft.subtitle = first_text(title.first("title") for title in subtitles)
    others = [title for title in others if title.first("titletype") != "Subtitle"]
    draft.other_titles = [(title.first("title"), title.language("lang")) for title in others]


def _read_kind(types: Json, draft: Draft) -> None:
    general, specific = types.first("resourcetypegeneral"), types.first("resourcetype")
    if general not in VAGUE_TYPES:
        draft.kind = Kind.MISC
    draft.set_kind(specific if general in VAGUE_TYPES else general)
    if draft.is_thesis:
        draft.kind = thesis_kind(specific)


def _read_container(item: Json, draft: Draft) -> None:
    hosts = _where(item["relateditems"], "relationtype", "IsPublishedIn")
    host = hosts[0] if hosts else item["container"]
    # The container of a dataset is its repository, which is the publisher too.
    if host.first("type") != "DataRepository":
        draft.venue = first_text(titled.first("title") for titled in [*host["titles"], host])
    draft["volume"], draft["issue"] = host.first("volume"), host.first("issue")
    draft.set_pages(host.first("firstpage"), host.first("lastpage"))
    # A container has its identifier as a member, and a related item in an object of its own.
    related = host["relateditemidentifier"]
    for parent, key in ((host, "identifier"), (related, "relateditemidentifier")):
        if parent.first(f"{key}type") in ("ISSN", "EISSN", "ISBN"):
            draft.serial_numbers += f" {parent.first(key)}"


def _person(person: Json, draft: Draft) -> list[Signature]:
    """Gives the signatures for a creator or contributor, which may be an organisation."""
    # An ISNI looks like an ORCID iD, so the scheme or the address must say which it is.
    identifiers = [
        f"{node.first('nameidentifierscheme')} {node.first('nameidentifier', 'id') or node.text}"
        for node in [*person["nameidentifiers"], person]
    ]
    orcid = first_text(ids.clean_orcid(text) for text in identifiers if "orcid" in text.lower())
    given, family = person.first("givenname"), person.first("familyname")
    name, name_type = person.name or family or given, person.first("nametype", "type")
    if name_type.startswith("Organization") and not orcid:
        return draft.group(name)
    if given and family:
        return draft.person_in_parts(given, family, orcid=orcid)
    if name_type.startswith("Person"):
        return draft.person(name, orcid=orcid)
    return person_or_group(name, draft, orcid)
