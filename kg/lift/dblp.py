"""dblp's schema: https://dblp.org/rdf/docu/"""

import re
from collections.abc import Sequence
from functools import lru_cache

from kg.clean.directories import personal_identifier
from kg.clean.identifiers import OLD_RESOLVER, doi_in_link, doi_url
from kg.iris import dblp_iri
from kg.lift.quads import Quads, integer, link, term, text, year
from kg.model import (
    Entity,
    Genre,
    Kind,
    Person,
    Publication,
    Signature,
    Summary,
    Venue,
    Volume,
    Work,
)
from kg.model.short_venues import short_venue
from kg.vocabulary import shipped, shorten

CLASSES = {
    Kind.ARTICLE: "dblp:Article",
    Kind.INPROCEEDINGS: "dblp:Inproceedings",
    Kind.INCOLLECTION: "dblp:Incollection",
    Kind.BOOK: "dblp:Book",
    Kind.PROCEEDINGS: "dblp:Editorship",
    Kind.PHD_THESIS: "dblp:Book",
    Kind.MASTERS_THESIS: "dblp:Book",
    Kind.REPORT: "dblp:Informal",
    Kind.MISC: "dblp:Informal",
}
GENRES = {
    Genre.PREPRINT: "dblp:Informal",
    Genre.INFORMAL: "dblp:Informal",
    Genre.REFERENCE: "dblp:Reference",
    Genre.DATA: "dblp:Data",
    Genre.WITHDRAWN: "dblp:Withdrawn",
}
STREAMS = {"conf": "Conference", "journals": "Journal", "series": "Series"}
STREAMS_BY_KIND = {
    Kind.ARTICLE: "Journal",
    Kind.INPROCEEDINGS: "Conference",
    Kind.PROCEEDINGS: "Conference",
}
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
SCHEMES = {"dblp": "datacite:dblp-record", "s2": "kg:s2"}
ORCID, WIKIDATA = "https://orcid.org/", "http://www.wikidata.org/entity/"


def same_as(entity: Entity, node: str, out: Quads) -> None:
    """Links an entity to its IRI at dblp, unless that is already its IRI here."""
    if not out.iris.keep_dblp:
        out.add(node, "owl:sameAs", link(dblp_iri(entity.path)))


def publication(publication: Publication, node: str, out: Quads) -> None:
    work, add = publication.work, out.add
    is_edited = work.kind is Kind.BOOK and work.editors and not work.authors
    kind = GENRES.get(work.genre) or CLASSES[Kind.PROCEEDINGS if is_edited else work.kind]
    out.types(node, "dblp:Publication", kind)
    add(node, "dblp:bibtexType", term(f"bibtex:{work.kind.capitalize()}"))
    add(node, "dblp:title", text(work.dblp_title or work.title))
    add(node, "rdfs:label", text(_citation(work) if _is_dblps_own(work, out) else work.label))
    add(node, "dblp:yearOfPublication", year(work.year))
    add(node, "dblp:yearOfEvent", year(work.event_year or _year_in_title(work)))
    if work.month:
        add(node, "dblp:monthOfPublication", f'"--{work.month:02}"^^{term("xsd:gMonth")}')
    if work.series:
        add(node, "dblp:publishedInSeries", text(work.series))
        add(
            node,
            "dblp:publishedInSeriesVolume",
            "" if work.kind is Kind.ARTICLE else text(work.volume),
        )
    add(node, "dblp:listedOnTocPage", link(work.toc_page))
    out.add_all(node, "dblp:isbn", (f"<urn:isbn:{isbn}>" for isbn in work.isbns))
    out.add_all(node, "owl:sameAs", map(link, work.same_as))
    add(node, "dblp:pagination", text(work.pages))
    add(node, "dblp:publishedBy", text(work.publisher))
    add(node, "dblp:thesisAcceptedBySchool", text(work.school))
    venue_name, is_whole = text(short_venue(work)), work.kind in (Kind.BOOK, Kind.PROCEEDINGS)
    is_in_series = is_whole and work.series and _is_dblps_own(work, out)
    add(node, "dblp:publishedIn", text(work.series) if is_in_series else venue_name)
    add(node, "dblp:publishedInStream", out.node(publication.venue))
    out.add_all(node, "dblp:publishedInStream", map(out.node, publication.other_venues))
    add(node, "dblp:publishedAsPartOf", out.node(publication.part_of))
    if work.kind is Kind.ARTICLE:
        add(node, "dblp:publishedInJournal", venue_name)
        add(node, "dblp:publishedInJournalVolume", text(work.volume))
        add(node, "dblp:publishedInJournalVolumeIssue", text(work.issue))
    elif work.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
        add(node, "dblp:publishedInBook", venue_name)
    _creators(publication, node, out)
    _identifiers(work, node, out)
    if publication.cites:
        cited = (
            link(doi_url(c[4:])) if c[:4] == "doi:" else out.node(c) for c in publication.cites
        )
        out.add_all(node, "cito:cites", cited)


def _is_dblps_own(work: Work, out: Quads) -> bool:
    """Tells whether a publication has dblp's IRI, and is known from dblp's XML or RDF."""
    return out.iris.keep_dblp and bool(work.dblp_title)


def _citation(work: Work) -> str:
    """Gives dblp's label: "Ana Lund et al.: Rope under load. (2020)"."""
    names = [str(author.name) for author in (work.authors or work.editors)[:3]]
    lead = f"{names[0]} et al." if names[2:] else " and ".join(names)
    dated = work.event_year or work.year
    return (lead and f"{lead}: ") + work.dblp_title + (f" ({dated})" if dated else "")


def _year_in_title(work: Work) -> int | None:
    """Gives a conference's year from its volume's title, the only place dblp's BibTeX has it."""
    return _first_year(work.venue) if work.dblp.startswith("conf/") else None


@lru_cache(maxsize=1024)
def _first_year(title: str) -> int | None:
    match = YEAR.search(title)
    return int(match[0]) if match else None


def _creators(publication: Publication, node: str, out: Quads) -> None:
    work = publication.work
    authors = [out.node(path) for path in publication.authors]
    editors = [out.node(path) for path in publication.editors]
    out.add_all(node, "dblp:authoredBy", authors)
    out.add_all(node, "dblp:editedBy", editors)
    out.add_all(node, "dblp:createdBy", authors + editors)
    out.add(node, "dblp:numberOfCreators", integer(len(authors) + len(editors)))
    _signatures(node, "author", work.authors, authors, work.ordered, out)
    _signatures(node, "editor", work.editors, editors, work.ordered, out)


def _signatures(
    node: str, role: str, signed: Sequence[Signature], people: list[str], ordered: bool, out: Quads
) -> None:
    """Adds a signature node for each author or editor, linking the person and the publication."""
    add, kind = out.add, f"dblp:{role.capitalize()}Signature"
    for ordinal, (signature, person) in enumerate(zip(signed, people, strict=True), 1):
        part = f"{node[:-1]}#{role}-{ordinal}>"
        add(node, "dblp:hasSignature", part)
        out.types(part, "dblp:Signature", kind)
        add(part, "dblp:signaturePublication", node)
        add(part, "dblp:signatureCreator", person)
        add(part, "dblp:signatureDblpName", text(signature.dblp_name or str(signature.name)))
        if ordered:
            add(part, "dblp:signatureOrdinal", integer(ordinal))
        if signature.orcid:
            add(part, "dblp:signatureOrcid", link(ORCID + signature.orcid))


def document_pages(work: Work) -> list[str]:
    """Gives the links to a work's pages, the primary one first.

    DOIs are normalised. They come first, except in a record from dblp, whose own order is kept.
    """
    dois = [link(doi_url(doi)) for doi in work.dois]
    pages = [_page(url) for url in work.urls if "wikidata.org/" not in url]
    return pages + dois if work.dblp_title else dois + pages


@lru_cache(maxsize=64)  # Each vocabulary asks for it.
def _page(url: str) -> str:
    return link(doi_url(doi) if (doi := doi_in_link(url)) else url)


def _identifiers(work: Work, node: str, out: Quads) -> None:
    """Adds a work's DOIs, its document pages, and a DataCite node for each identifier."""
    dois = [link(doi_url(doi)) for doi in work.dois]
    twins = (url for url in work.same_as if url.startswith(OLD_RESOLVER))
    out.add_all(node, "dblp:doi", [*dois, *map(link, twins)] if _is_dblps_own(work, out) else dois)
    pages = document_pages(work)
    out.add_all(node, "dblp:primaryDocumentPage", pages[:1])
    out.add_all(node, "dblp:documentPage", pages)
    seen: list[str] = []
    for identifier in work.identifiers:
        scheme, _, value = identifier.partition(":")
        seen.append(scheme)
        if scheme == "wikidata":
            out.add(node, "dblp:wikidata", link(WIKIDATA + value))
            continue
        number = seen.count(scheme)
        fragment = f"{scheme}-{number}" if number > 1 else scheme
        value, name = (
            value.upper() if scheme == "doi" else value,
            SCHEMES.get(scheme, f"datacite:{scheme}"),
        )
        _identifier(node, fragment, name, value, "datacite:ResourceIdentifier", out)


def _identifier(node: str, fragment: str, scheme: str, value: str, kind: str, out: Quads) -> None:
    """Adds one identifier as a DataCite node, whose IRI is the entity's with a fragment."""
    part = f"{node[:-1]}#{fragment}>"
    out.add(node, "datacite:hasIdentifier", part)
    out.types(part, kind)
    out.add(part, "datacite:usesIdentifierScheme", term(scheme))
    out.add(part, "litre:hasLiteralValue", text(value))


def person(person: Person, node: str, out: Quads) -> None:
    kind = "dblp:Group" if person.name.is_group else "dblp:Person"
    out.types(node, "dblp:Creator", "dblp:AmbiguousCreator" if person.is_ambiguous else kind)
    out.add(node, "rdfs:label", text(str(person.name)))
    out.add(node, "dblp:primaryCreatorName", text(person.names[0]))
    out.add_all(node, "dblp:creatorName", map(text, person.names))
    out.add(node, "dblp:orcid", link(person.orcid and ORCID + person.orcid))
    out.add(node, "dblp:wikidata", link(person.wikidata and WIKIDATA + person.wikidata))
    identifiers = dict(filter(None, map(personal_identifier, reversed(person.webpages))))
    identifiers |= {"dblp": person.pid, "orcid": person.orcid, "wikidata": person.wikidata}
    for scheme, value in identifiers.items():
        if value:
            _identifier(
                node, scheme, f"datacite:{scheme}", value, "datacite:PersonalIdentifier", out
            )
    if person.pid or person.affiliations or person.homepages or person.candidates:
        out.add_all(node, "dblp:primaryAffiliation", map(text, person.affiliations[:1]))
        out.add_all(node, "dblp:affiliation", map(text, person.affiliations))
        out.add_all(node, "dblp:primaryHomepage", map(link, person.homepages[:1]))
        out.add_all(node, "dblp:homepage", map(link, person.homepages))
        out.add_all(node, "dblp:webpage", map(link, (*person.homepages, *person.webpages)))
        out.add_all(node, "dblp:possibleActualCreator", map(out.node, person.candidates))


def volume(volume: Volume, node: str, out: Quads) -> None:
    container = volume.container
    out.add(node, "rdfs:label", text(container.title or container.dblp))
    out.add(node, "dblp:title", text(container.title))


def stream_class(venue: Venue) -> str:
    """Gives "Conference", "Journal", "Series" or "", by a venue's path or else by its kind."""
    return STREAMS.get(venue.path.split("/")[1]) or STREAMS_BY_KIND.get(venue.kind, "")


def venue(venue: Venue, node: str, out: Quads) -> None:
    out.types(node, "dblp:Stream", *([f"dblp:{kind}"] if (kind := stream_class(venue)) else []))
    out.add(node, "rdfs:label", text(venue.label))
    out.add(node, "dblp:primaryStreamTitle", text(venue.label))
    out.add_all(node, "dblp:streamTitle", map(text, venue.titles))
    out.add_all(node, "dblp:issn", map(text, venue.issns))


def schema(summary: Summary, node: str, out: Quads) -> None:
    """Gives the labels and the hierarchy of the terms, once for the whole graph."""
    from pyoxigraph import parse

    for quad in parse(path=shipped("ontology") / "dblp.ttl"):
        out.add(str(quad.subject), shorten(quad.predicate.value), str(quad.object))
