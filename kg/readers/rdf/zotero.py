"""Zotero RDF, the export that carries a whole library, with its notes and collections."""

import re
from collections.abc import Iterator

from pyoxigraph import Literal

from kg.clean.identifiers import arxiv_id, escape_url_part
from kg.clean.text import first_text
from kg.model import Problem, Record
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.rdf.agents import name_of
from kg.readers.rdf.description import containers_of, describe, doi_of
from kg.readers.rdf.triples import NAMESPACES, Term, Triples
from kg.readers.source import Item

EXTRAS = {
    "dc:description": "Extra", "z:shortTitle": "Short Title",
    "z:libraryCatalog": "Library Catalog", "dc:rights": "Rights", "z:type": "Type",
    "z:archive": "Archive", "z:numPages": "Number of Pages",
}  # fmt: skip
# What belongs to the library's owner rather than to a publication.
PRIVATE_CLASSES = {"z:Attachment", "z:Collection", "z:UserItem", "bib:Memo"}
FILE_PATH = re.compile(r'<rdf:resource rdf:resource="[^"]*"\s*/>')
ADDRESS = re.compile(r'(?<=rdf:about=")[^"]+|(?<=rdf:resource=")[^"]+')
EXTRA_ID = re.compile(r"(?im)^(DOI|PMID|arXiv): *(\S+)")


def as_valid_rdf(xml: str) -> str:
    """Gives Zotero's RDF/XML without what RDF forbids: its file paths, and raw URLs as IRIs."""
    if NAMESPACES["z"] not in xml[:5000]:
        return xml
    return ADDRESS.sub(_iri, FILE_PATH.sub("", xml))


def _iri(address: re.Match[str]) -> str:
    """Gives a matched URL as a valid IRI, escaped on both sides of its first "#"."""
    return "#".join(map(escape_url_part, address[0].split("#", 1)))


def read(graph: Triples) -> Iterator[Item]:
    """Yields a record for each item, and discards the notes, attachments and collections."""
    private = graph.instances(PRIVATE_CLASSES)
    graph.claimed.update(private)
    for subject in graph.subjects:
        if subject not in graph.claimed and graph.peek(subject, "z:itemType"):
            yield _record(graph, subject)
    for subject in private:  # Statements that stay unread would be served.
        graph.take_with_blank_nodes(subject)


def _record(graph: Triples, item: Term) -> Record | Problem:
    draft, containers = Draft(None, graph.text(item, "z:citationKey")), containers_of(graph, item)
    draft.set_kind(graph.text(item, "z:itemType"), graph.text(item, "z:type"))
    describe(graph, [item], containers, draft)
    # Zotero writes an article's DOI on its journal, of which each article has a copy.
    draft.doi = draft.doi or first_text(doi_of(graph, container) for container in containers)
    for conference in graph.peek(item, "bib:presentedAt"):
        draft.venue = draft.venue or graph.text(conference, "dc:title")
    for scheme, value in EXTRA_ID.findall(graph.text(item, "dc:description")):
        if scheme.lower() == "doi":
            draft.doi = draft.doi or value
        else:
            draft.add_id(scheme.lower(), value if value.isdecimal() else arxiv_id(f"arxiv:{value}"))
    draft.extra = [(f"table:{name}", draft.text(text)) for name, text in _extras(graph, item)]
    for node in (item, *containers):
        graph.take_with_blank_nodes(node)
    graph.claimed.update(node for node in containers if not graph.peek(node, "z:itemType"))
    graph.claimed.add(item)
    return finish(draft)


def _extras(graph: Triples, item: Term) -> Iterator[tuple[str, str]]:
    """Yields the name and text of each value that the model has no field for, such as notes."""
    for predicate, name in EXTRAS.items():
        yield from ((name, t.value) for t in graph.peek(item, predicate) if isinstance(t, Literal))
    for note in graph.peek(item, "dcterms:isReferencedBy"):
        yield "Notes", name_of(graph, note)
    for collection in graph.inverse(item, "dcterms:hasPart"):
        yield "Collections", graph.text(collection, "dc:title")
