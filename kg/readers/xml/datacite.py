"""DataCite's XML, versions 2 to 4: https://schema.datacite.org/"""

from collections.abc import Iterator

from kg.clean.numbers import clean_year
from kg.clean.text import first_text
from kg.model import Kind, Signature, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.xml.paths import Node, stream
from kg.readers.xml.resource_types import set_kind

ROOT = r"resource\s[^<>]*datacite\.org/"
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
FIELDS = {
    "subtitle": "titles/title[@titleType='Subtitle']", "language": "language",
    "abstract": "descriptions/description[@descriptionType='Abstract']",
}  # fmt: skip
CONTAINER_FIELDS = {
    "venue": "titles/title", "volume": "volume", "issue": "issue", "edition": "edition",
}  # fmt: skip
EXTRAS = {
    "Affiliations": "creators/creator/affiliation", "Version": "version",
    "Funding": "fundingReferences/*/funderName", "Grants": "fundingReferences/*/awardNumber",
    "Rights": "rightsList/rights", "Contributors": "contributors/*/contributorName",
    "Other Identifiers": "alternateIdentifiers/*",
}  # fmt: skip


def read(source: Source) -> Iterator[Item]:
    for node in stream(source, "resource"):
        yield finish(draft_of(node)) if isinstance(node, Node) else node


def draft_of(resource: Node) -> Draft:
    draft = Draft(resource.line, resource.first("identifier"), Trust.REGISTRY)
    general = first_text(n.attribute("resourceTypeGeneral") for n in resource.nodes("resourceType"))
    set_kind(draft, [general, resource.first("resourceType")])
    draft.set_fields(FIELDS, resource.first)
    draft.set_publisher(resource.first("publisher"))
    _read_titles(resource, draft)
    _read_identifiers(resource, draft)
    issued = resource.first("dates/date[@dateType='Issued']")
    draft.date = resource.first("publicationYear") or issued
    draft.month = issued if clean_year(issued) == clean_year(draft.date) else ""
    draft.authors = _people(resource.nodes("creators/creator"), draft)
    editors = resource.nodes("contributors/contributor[@contributorType='Editor']")
    for container in resource.nodes("relatedItems/*[@relationType='IsPublishedIn']")[:1]:
        draft.set_fields(CONTAINER_FIELDS, container.first)
        draft.set_pages(container.first("firstPage"), container.first("lastPage"))
        for scheme in ("ISSN", "EISSN", "ISBN"):
            numbers = container.every(f"*[@relatedItemIdentifierType='{scheme}']")
            draft.serial_numbers += " " + " ".join(numbers)
        editors = editors or container.nodes("contributors/*[@contributorType='Editor']")
    draft.editors = _people(editors, draft)
    if draft.kind is Kind.BOOK:
        draft["series"], draft.venue = draft.venue, ""
    draft.keywords = resource.every("subjects/subject")
    draft.extra = resource.extras(EXTRAS)
    return draft


def _read_titles(resource: Node, draft: Draft) -> None:
    titles = [n for n in resource.nodes("titles/title") if n.attribute("titleType") != "Subtitle"]
    titles.sort(key=lambda title: title.attribute("titleType") != "")  # The main one has no type.
    draft.title = first_text(title.text for title in titles)
    draft.other_titles = [(title.text, title.attribute(LANGUAGE)) for title in titles[1:]]


def _read_identifiers(resource: Node, draft: Draft) -> None:
    draft.doi = resource.first("identifier[@identifierType='DOI']")
    draft.links = [] if draft.doi else resource.every("identifier")
    for other in resource.nodes("alternateIdentifiers/*"):
        scheme = other.attribute("alternateIdentifierType").lower()
        if scheme == "url":
            draft.links.append(other.text)
        elif scheme in ("isbn", "issn"):
            draft.serial_numbers += f" {other.text}"
        elif scheme == "arxiv":
            draft.add_arxiv_id(other.text)
        elif scheme == "pmid":
            draft.add_id(scheme, other.text)
    for related in resource.nodes("relatedIdentifiers/*[@relatedIdentifierType='DOI']"):
        if related.attribute("relationType") in ("References", "Cites"):
            draft.cite_doi(related.text)


def _people(people: list[Node], draft: Draft) -> list[Signature]:
    return [signature for person in people for signature in _person(person, draft)]


def _person(person: Node, draft: Draft) -> list[Signature]:
    name = person.first("creatorName", "contributorName")
    if person.nodes("*[@nameType='Organizational']"):
        return draft.group(name)
    orcid = first_text(  # An ISNI looks the same.
        node.text
        for node in person.nodes("nameIdentifier")
        if "orcid" in (node.attribute("nameIdentifierScheme") + node.text).lower()
    )
    given, family = person.first("givenName"), person.first("familyName")
    if given and family:
        return draft.person_in_parts(given, family, orcid=orcid)
    return draft.person(name or family, orcid=orcid)
