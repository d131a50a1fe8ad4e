"""Reads a publication in Dublin Core, PRISM and BIBO, the terms that several vocabularies share."""

import re
from collections.abc import Sequence
from functools import partial

from pyoxigraph import Literal

from kg.clean import identifiers as ids
from kg.clean.text import first_text
from kg.model import Kind
from kg.readers.draft import Draft
from kg.readers.rdf.agents import name_of, signatures
from kg.readers.rdf.triples import Term, Triples

TITLES = ("dcterms:title", "dc:title", "swrc:title", "rdfs:label", "skos:prefLabel")
DATES = (
    "dcterms:issued", "prism:publicationDate", "prism:coverDate", "fabio:hasPublicationYear",
    "dcterms:date", "dc:date", "swrc:year",
)  # fmt: skip
PART_OF = ("dcterms:isPartOf", "frbr:partOf", "bibo:reproducedIn", "swrc:journal")
CITES = ("bibo:cites", "cito:cites", "dcterms:references")
SERIAL_NUMBERS = (
    "bibo:issn", "bibo:eissn", "bibo:isbn", "bibo:isbn13", "bibo:isbn10", "prism:issn",
    "prism:eIssn", "prism:isbn", "swrc:isbn", "fabio:hasIssnL",
)  # fmt: skip
OWN_FIELDS = {
    "title": " ".join(TITLES), "subtitle": "fabio:hasSubtitle",
    "abstract": "dcterms:abstract bibo:abstract swrc:abstract",
    "venue": "prism:publicationName swrc:booktitle",
    "pages": "bibo:pages bib:pages prism:pageRange swrc:pages",
}  # fmt: skip
# The fields that may stand on the issue, the journal or the book instead.
INHERITED_FIELDS = {
    "volume": "bibo:volume prism:volume swrc:volume", "edition": "bibo:edition prism:edition",
    "issue": "bibo:issue prism:number prism:issueIdentifier bibo:number swrc:number",
}  # fmt: skip
SERIES = {"bib:Series", "bibo:Series", "fabio:BookSeries", "fabio:Series"}
NUMBERED_PARTS = {"fabio:JournalIssue": "issue", "fabio:JournalVolume": "volume"}
SECTIONS = {"bib:Part", "bibo:Issue", "fabio:PeriodicalIssue", *NUMBERED_PARTS}
PERIODICALS = {"bibo:Journal", "bibo:Periodical", "bibo:Magazine", "fabio:Journal"}
SERIAL_LABEL = re.compile(r"(?i)(?:urn:)?is[bs]n\b")
MAX_CONTAINERS = 6


def containers_of(graph: Triples, work: Term) -> list[Term]:
    """Gives what a work is part of, from the inside out: an issue, a volume, a journal."""
    chain = [work]
    for part in chain:
        wholes = [whole for link in PART_OF for whole in graph.peek(part, link)]
        wholes += graph.inverse(part, "dcterms:hasPart", "frbr:part")
        for whole in wholes:
            is_folder = graph.types(whole) & {"z:Collection", "bibo:Collection"}
            if whole not in chain and not is_folder and len(chain) <= MAX_CONTAINERS:
                chain.append(whole)
    return chain[1:]


def describe(
    graph: Triples, work_nodes: Sequence[Term], containers: Sequence[Term], draft: Draft
) -> None:
    """Fills a draft whose kind is set, from the nodes that stand for a work and its containers."""
    graph.publications.update(work_nodes)
    draft.set_fields(OWN_FIELDS, partial(first_of, graph, work_nodes))
    draft.set_fields(INHERITED_FIELDS, partial(first_of, graph, [*work_nodes, *containers]))
    # A journal's date is that of its founding.
    dated = [node for node in containers if not graph.types(node) & (PERIODICALS | SERIES)]
    draft.date = first_of(graph, [*work_nodes, *dated], *DATES)
    start = first_of(graph, work_nodes, "bibo:pageStart", "prism:startingPage")
    draft.set_pages(
        draft.pages or start, first_of(graph, work_nodes, "bibo:pageEnd", "prism:endingPage")
    )
    language = first_of(graph, work_nodes, "dcterms:language", "dc:language", "z:language")
    draft["language"] = language.rpartition("/")[2]  # It may be the IRI of a code.
    for node in work_nodes:
        draft.authors = draft.authors or signatures(graph, node, "author", draft)
        subjects = graph.take(node, "dc:subject", "prism:keyword")
        subjects += graph.peek(node, "dcterms:subject")
        draft.keywords += [name_of(graph, subject) for subject in subjects]
        for cited in (target for link in CITES for target in graph.peek(node, link)):
            draft.cite_doi(doi_of(graph, cited))
        _read_identifiers(graph, node, draft)
    has_editors = draft.kind in (Kind.INCOLLECTION, Kind.INPROCEEDINGS)
    for node in [*work_nodes, *(dated if has_editors else [])]:
        draft.editors = draft.editors or signatures(graph, node, "editor", draft)
    for node in [*work_nodes, *containers]:
        _read_publisher(graph, node, draft)
        _read_serial_numbers(graph, node, draft)
        graph.take(node, "rdf:type", *PART_OF)
    for container in containers:
        _read_container(graph, container, draft)
    for event in (
        meeting for node in work_nodes for meeting in graph.peek(node, "bibo:presentedAt")
    ):
        draft.venue = draft.venue or graph.text(event, *TITLES)


def first_of(graph: Triples, nodes: Sequence[Term], *predicates: str) -> str:
    """Gives the first text that any of the nodes has for any of the predicates, or ""."""
    return first_text(graph.text(node, *predicates) for node in nodes)


def doi_of(graph: Triples, work: Term) -> str:
    """Gives the DOI that a resource has as a property, among its identifiers or as its IRI."""
    stated = graph.text(work, "bibo:doi", "prism:doi") or graph.identifier(work, "doi")
    texts = (re.sub("^(?:DOI |info:doi/)", "", text) for text in _identifiers(graph, work))
    return stated or first_text(map(ids.doi_in_link, [*texts, work.value]))


def _identifiers(graph: Triples, node: Term) -> list[str]:
    terms = graph.take(node, "dc:identifier", "dcterms:identifier")
    return [graph.text(term, "rdf:value") or term.value for term in terms]


def _read_identifiers(graph: Triples, work: Term, draft: Draft) -> None:
    draft.doi = draft.doi or doi_of(graph, work)
    pmid = graph.text(work, "bibo:pmid", "fabio:hasPubMedId") or graph.identifier(work, "pmid")
    draft.add_id("pmid", pmid)
    draft.add_arxiv_id(graph.text(work, "fabio:hasArXivId"))
    draft.links += graph.texts(work, "bibo:uri", "prism:url", "fabio:hasURL")
    draft.links += filter(ids.clean_url, _identifiers(graph, work))


def _read_serial_numbers(graph: Triples, node: Term, draft: Draft) -> None:
    numbers = graph.texts(node, *SERIAL_NUMBERS)
    numbers += filter(SERIAL_LABEL.match, [*_identifiers(graph, node), node.value])
    numbers += [graph.identifier(node, scheme) for scheme in ("issn", "isbn")]
    draft.serial_numbers += " " + " ".join(numbers)


def _read_publisher(graph: Triples, node: Term, draft: Draft) -> None:
    field = "school" if draft.is_thesis else "publisher"
    for publisher in graph.take(node, "dcterms:publisher", "dc:publisher", "bibo:issuer")[:1]:
        if not draft.free_text.get(field):
            places = [publisher, *graph.take(publisher, "vcard:adr")]
            draft[field] = name_of(graph, publisher)
            draft["address"] = first_of(graph, places, "vcard:locality", "address:localityName")


def _read_container(graph: Triples, container: Term, draft: Draft) -> None:
    """Takes from what a work is part of its volume or issue number, its series or its venue."""
    types = graph.types(container)
    for name in types & NUMBERED_PARTS.keys():
        if number := graph.text(container, "fabio:hasSequenceIdentifier"):
            draft[NUMBERED_PARTS[name]] = number
    if types & SECTIONS:  # A special issue's title is no venue.
        return
    title = container.value if isinstance(container, Literal) else graph.text(container, *TITLES)
    if types & SERIES or draft.kind is Kind.BOOK:
        draft["series"] = title
    elif not draft.venue:
        draft.venue = title
        draft.venue_aliases = graph.texts(
            container, "dcterms:alternative", "bibo:shortTitle", "fabio:hasShortTitle"
        )
