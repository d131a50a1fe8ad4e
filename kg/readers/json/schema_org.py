"""schema.org's creative works in JSON-LD, as web pages and repositories give them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.clean import identifiers as ids
from kg.clean.text import first_text
from kg.model import Kind, Signature
from kg.readers.draft import Draft
from kg.readers.json import extras
from kg.readers.json.linked_nodes import PREFIX, Node, root_of
from kg.readers.json.value import Json
from kg.readers.kinds import is_meeting, thesis_kind

# The label of each type's kind, the narrowest first. Where there is none, the venue tells.
TYPES = {
    "Thesis": "thesis", "Chapter": "chapter", "Book": "book", "Report": "report",
    "Dataset": "dataset", "SoftwareSourceCode": "software", "SoftwareApplication": "software",
    "BlogPosting": "blog", "NewsArticle": "article", "Manuscript": "manuscript", "Poster": "misc",
    "PresentationDigitalDocument": "misc", "ScholarlyArticle": "", "MedicalScholarlyArticle": "",
    "TechArticle": "", "Article": "", "CreativeWork": "",
}  # fmt: skip
PERIODICALS = {"Periodical", "PublicationVolume", "PublicationIssue"}
WEB_PLACES = {"WebPage", "WebSite", "DataCatalog"}  # A work is shown there, not published in them.
# The properties by which a page, a list, a periodical or a person leads to works.
LISTING = ("@graph", "mainentity", "itemlistelement", "item", "haspart", "dataset", "blogpost")
AUTHORS = ("author", "creator")
IRI = re.compile(r"https?://|#|_:")  # It stands in place of a name where a thing is only linked to.
MAX_CONTAINERS = 5


class Entry(NamedTuple):
    work: Node
    containers: list[Node]  # The nearest first: issue, volume, periodical.


def recognises(item: Json) -> bool:
    is_typed = any(PREFIX.sub("", name) in TYPES for name in item["@type"].texts)
    return is_typed or re.search(r"schema\.org|codemeta", str(item["@context"].value)) is not None


def entries(document: Json) -> list[Entry]:
    """Gives the works that a document is about, without those that they cite or are part of."""
    listed = list(_listed(root_of(document), [], set()))
    left_out = {container.id for entry in listed for container in entry.containers}
    for entry in listed:
        # A graph describes a cited work beside the citing one. Only a whole record counts.
        cited = entry.work.values("citation", "isbasedon")
        left_out |= {work.id for work in cited if not _is_signed_and_dated(work)}
    return [entry for entry in listed if not (entry.work.id and entry.work.id in left_out)]


def fill(entry: Entry, draft: Draft) -> None:
    work = entry.work
    draft.key, draft.title = work.id, work.first("name", "headline")
    if "BlogPosting" in work.types or "NewsArticle" in work.types:
        draft.title = work.first("headline", "name")  # Their name is often the page's title.
    draft.authors = _people(work.values("author") or work.values("creator"), draft)
    draft.editors = _people(work.values("editor"), draft)
    draft.date = first_text(node.first("datepublished") for node in (work, *entry.containers))
    draft.date = draft.date or work.first("copyrightyear", "datecreated")
    draft["abstract"] = work.first("abstract", "description")
    draft["edition"] = work.first("bookedition")
    draft.set_pages(work.first("pagestart"), work.first("pageend"))
    draft.pages = draft.pages or work.first("pagination")
    for language in work.values("inlanguage")[:1]:
        draft["language"] = language.first("alternatename") or language.name
    keywords = [value.name for value in work.values("keywords")]
    if len(keywords) == 1 and not isinstance(work.json["keywords"].value, list):
        draft.add_keywords(keywords.pop())
    draft.keywords += keywords
    _read_identifiers(work, draft)
    _read_venue(entry, draft)
    _read_kind(entry, draft)
    if draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        editors = [
            editor for container in entry.containers for editor in container.values("editor")
        ]
        draft.editors = draft.editors or _people(editors, draft)
    if draft.is_thesis:
        draft["school"] = first_text(value.name for value in work.values("sourceorganization"))
    for cited in work.values("citation"):
        draft.cite_doi(first_text(map(ids.clean_doi, [cited.literal, *_identifiers(cited)])))
    affiliations = (
        value for author in work.values(*AUTHORS) for value in author.values("affiliation")
    )
    extras.keep(
        draft,
        affiliations=(affiliation.name for affiliation in affiliations),
        funders=(value.name for value in work.values("funder")),
    )


def _listed(node: Node, parents: list[Node], seen: set[int]) -> Iterator[Entry]:
    """Yields the works that a node is or leads to. `parents` are the periodicals on the way."""
    if id(node.json.value) in seen:
        return
    seen.add(id(node.json.value))
    if _is_work(node):
        yield Entry(node, _containers(node, parents))
        return
    if PERIODICALS.intersection(node.types):
        parents = [node, *_containers(node, parents)]
    children = node.values(*LISTING)
    for reverse in node.values("@reverse"):
        children += reverse.values(*AUTHORS, "editor", "ispartof")
    for child in children:
        yield from _listed(child, parents, seen)


def _is_work(node: Node) -> bool:
    types = TYPES.keys() & node.types
    if types == {"CreativeWork"}:  # Pages give this type to anything.
        return _is_signed_and_dated(node) and not PERIODICALS.intersection(node.types)
    return bool(types)


def _is_signed_and_dated(node: Node) -> bool:
    return any(map(node.json.has, AUTHORS)) and node.json.has("datepublished")


def _containers(node: Node, parents: list[Node]) -> list[Node]:
    """Gives what a node says it is part of, and then the `parents` that list it as their part."""
    containers: list[Node] = []
    while len(containers) < MAX_CONTAINERS:
        wholes = [value for value in node.values("ispartof") if WEB_PLACES.isdisjoint(value.types)]
        if not wholes:
            break
        containers += wholes
        node = wholes[0]
    return (containers + parents)[:MAX_CONTAINERS]


def _identifiers(node: Node) -> list[str]:
    """Gives a node's addresses and identifiers. A PropertyValue becomes "scheme:value"."""
    pairs = [value for value in node.values("identifier") if value.first("value")]
    named = [f"{pair.first('propertyid', 'name')}:{pair.first('value')}" for pair in pairs]
    return [*named, *node.texts("identifier", "doi", "@id", "sameas", "url")]


def _read_identifiers(work: Node, draft: Draft) -> None:
    identifiers = _identifiers(work)
    draft.doi = first_text(map(ids.doi_in_link, identifiers))
    draft.links = [link for link in work.texts("url", "sameas") if not ids.doi_in_link(link)]
    draft.dblp = first_text(map(ids.dblp_key, identifiers))
    for identifier in identifiers:
        scheme, _, value = identifier.partition(":")
        draft.add_id("arxiv", ids.arxiv_id(identifier))
        if scheme.lower() in ("pmid", "pubmed"):
            draft.add_id("pmid", value)
        elif "doi" in scheme.lower() or "identifiers.org/registry/doi" in value:
            draft.doi = draft.doi or ids.clean_doi(value)


def _read_venue(entry: Entry, draft: Draft) -> None:
    work, containers = entry
    nodes = [work, *containers]
    # An issue's or a volume's own name, such as "Issue 5", is not the venue's.
    venues = [
        container
        for container in containers
        if "Periodical" in container.types or PERIODICALS.isdisjoint(container.types)
    ]
    draft.venue = first_text(venue.name for venue in venues if not IRI.match(venue.name))
    draft["volume"] = first_text(node.first("volumenumber") for node in nodes)
    draft["issue"] = first_text(node.first("issuenumber", "reportnumber") for node in nodes)
    draft.serial_numbers = " ".join(
        number for node in nodes for number in node.texts("issn", "isbn")
    )
    publishers = (value.name for node in nodes for value in node.values("publisher"))
    draft["publisher"] = first_text(publishers)


def _read_kind(entry: Entry, draft: Draft) -> None:
    """Sets the kind by the work's type, or where that says too little, by its venue."""
    work, containers = entry
    container_types = {name for container in containers for name in container.types}
    if is_meeting(draft.venue) or draft.dblp.startswith("conf/"):
        draft.kind = Kind.INPROCEEDINGS
    elif "Book" in container_types:
        draft.kind = Kind.INCOLLECTION
    elif container_types & PERIODICALS:
        draft.kind = Kind.ARTICLE
    draft.set_kind(first_text(label for name, label in TYPES.items() if name in work.types))
    if draft.kind is Kind.BOOK and draft.dblp.startswith("conf/"):
        draft.kind = Kind.PROCEEDINGS  # schema.org has no type for them.
    if draft.is_thesis:
        draft.kind = thesis_kind(work.first("insupportof"))


def _people(people: list[Node], draft: Draft) -> list[Signature]:
    signatures = []
    for listed in people:
        person = (listed.values(*AUTHORS, "editor") or [listed])[0]  # A Role wraps its holder.
        addresses = [person.literal, *_identifiers(person)]
        orcid = first_text(
            ids.clean_orcid(address) for address in addresses if "orcid" in address.lower()
        )
        given, family = person.first("givenname"), person.first("familyname")
        if given and family:
            signatures += draft.person_in_parts(given, family, orcid=orcid)
        elif any(
            name.endswith(("Organization", "Corporation", "University")) for name in person.types
        ):
            signatures += draft.group(person.name)
        elif not (name := person.name or family) or IRI.match(name):
            draft.repairs.append("left out a person who is only linked to; add their name")
        elif person.literal and len(people) == 1:
            signatures += draft.people(name)
        else:
            signatures += draft.person(name, orcid=orcid)
    return signatures
