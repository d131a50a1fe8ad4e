"""swrc, Dublin Core and FOAF, as D2R Server publishes dblp."""

import re
from collections.abc import Iterator
from functools import partial
from urllib.parse import unquote

from pyoxigraph import BlankNode, Literal

from kg.clean import identifiers as ids
from kg.clean.text import distinct, first_text
from kg.model import Problem, Record, Signature, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.kinds import kind_named
from kg.readers.rdf.triples import Term, Triples
from kg.readers.source import Item

TITLES = ("dc:title", "dcterms:title", "swrc:title")
AUTHORS = ("dc:creator", "dcterms:creator", "foaf:maker", "swrc:author")
FIELDS = {
    "title": " ".join([*TITLES, "rdfs:label"]),
    "date": "dcterms:issued swrc:year dc:date dcterms:date",
    "volume": "swrc:volume", "issue": "swrc:number", "pages": "swrc:pages",
    "publisher": "dc:publisher dcterms:publisher swrc:publisher",
    "abstract": "dcterms:abstract swrc:abstract",
}  # fmt: skip
OTHER_CLASSES = {"swrc:TechnicalReport": "techreport", "swrc:Collection": "collection"}
NOT_DOCUMENTS = {"swrc:Conference", "swrc:Journal", "dblp:Stream", "dblp:Publication"}


def read(graph: Triples) -> Iterator[Item]:
    """Yields a record for each publication that no other vocabulary's reader has taken."""
    for subject in graph.subjects:
        if subject not in graph.claimed and _is_publication(graph, subject):
            # A subject's unread statements are served only if it is among the `publications`.
            # That takes a type, since a private thing, such as a grant, has a title too.
            if any(map(_kind_label, graph.types(subject))):
                graph.publications.add(subject)
            yield record(graph, subject, None)


def _is_publication(graph: Triples, subject: Term) -> bool:
    types = graph.types(subject)
    if types & NOT_DOCUMENTS or graph.peek(subject, "dblp:title") or "kg:Volume" in types:
        return False
    typed = "foaf:Document" in types or any(_kind_label(name) for name in types)
    titled = any(graph.peek(subject, title) for title in TITLES)
    return titled and (typed or any(graph.peek(subject, author) for author in AUTHORS))


def _kind_label(name: str) -> str:
    """Gives the label of the kind of work that an swrc class names, or "" for any other class."""
    label = OTHER_CLASSES.get(name, name.removeprefix("swrc:"))
    return label if name.startswith("swrc:") and kind_named(label) else ""


def record(graph: Triples, subject: Term, line: int | None) -> Record | Problem:
    draft = Draft(line, trust=Trust.SCRAPED, ordered=False)  # D2R sorts authors by name.
    for name in sorted(graph.types(subject) - {"swrc:Document"}):
        draft.set_kind(_kind_label(name))
    graph.take(subject, "rdf:type", "dc:type")
    draft.set_fields(FIELDS, partial(graph.text, subject))
    draft.authors = _people(graph, graph.take(subject, *AUTHORS), draft)
    draft.editors = _people(graph, graph.take(subject, "swrc:editor"), draft)
    draft.serial_numbers = " ".join(graph.texts(subject, "swrc:isbn"))
    draft.links = graph.texts(subject, "foaf:homepage")
    for keywords in graph.take(subject, "dc:subject", "dcterms:subject", "swrc:keywords"):
        draft.add_keywords(_label(graph, keywords))
    _read_identifiers(graph, subject, draft)
    _read_venue(graph, subject, draft)
    return finish(draft)


def _label(graph: Triples, term: Term) -> str:
    """Gives a resource's name, or else the one that D2R spelled into its IRI."""
    if isinstance(term, Literal):
        return term.value
    label = graph.text(term, "foaf:name", "swrc:name", "rdfs:label", "dc:title")
    if label or isinstance(term, BlankNode):
        return label
    return unquote(re.split("[/#]", term.value)[-1].replace("_", " "))


def _people(graph: Triples, terms: list[Term], draft: Draft) -> list[Signature]:
    """Gives the people sorted by name and without repeats, since the graph gives no order."""
    people = []
    for term in dict.fromkeys(terms):
        people += draft.person(_label(graph, term), given_first=not isinstance(term, Literal))
    return sorted(distinct(people), key=lambda signature: str(signature.name))


def _read_identifiers(graph: Triples, subject: Term, draft: Draft) -> None:
    identifiers = graph.texts(subject, "dc:identifier", "dcterms:identifier")
    citations = graph.texts(subject, "dcterms:bibliographicCitation")
    keys = map(ids.dblp_key, [*identifiers, subject.value, *citations])
    draft.key = draft.dblp = first_text(keys)
    draft.doi = first_text(text for text in identifiers if ids.clean_doi(text))
    # The wrapped resolver link is dead; it only counts where nothing else gives the DOI.
    wrapped = [link for link in draft.links if "%2f" in link.lower() and ids.doi_in_link(link)]
    draft.doi = draft.doi or first_text(wrapped)
    draft.links = [link for link in draft.links if link not in wrapped]


def _read_venue(graph: Triples, subject: Term, draft: Draft) -> None:
    draft.container_key = ids.dblp_key(graph.text(subject, "dcterms:partOf", "dcterms:isPartOf"))
    draft.venue = graph.text(subject, "swrc:booktitle")
    for venue in graph.take(subject, "swrc:journal", "swrc:series")[:1]:
        draft.venue = draft.venue or _label(graph, venue)
        if match := re.search(r"/d2r/\w+/(conf|journals)\w*/([\w-]+)$", venue.value, re.ASCII):
            draft.stream = f"{match[1]}/{match[2]}"
