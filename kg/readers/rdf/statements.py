"""The triples that no vocabulary has read, and which of them may be served."""

import re
from collections.abc import Iterator

from pyoxigraph import BlankNode, Triple

from kg.clean.privacy import without_secrets
from kg.model import Statement
from kg.readers.rdf import agents
from kg.readers.rdf.description import PART_OF
from kg.readers.rdf.triples import Term, Triples, prefixed

# These lead from a publication to its venue, its volume and its own parts.
PARTS = (
    *PART_OF, "dblp:publishedInStream", "dblp:publishedAsPartOf", "swrc:series", "bibo:presentedAt",
    "frbr:embodiment", "frbr:realization", "dblp:hasSignature", "datacite:hasIdentifier",
    "pro:isDocumentContextFor",
)  # fmt: skip
CREATORS = (
    *agents.MEMBERS["author"], *agents.MEMBERS["editor"], "swrc:author", "swrc:editor",
    "dblp:authoredBy", "dblp:editedBy", "dblp:signatureCreator", "pro:isHeldBy",
)  # fmt: skip
# Of a creator, these say who it is and what it wrote. So does dblp's schema.
AUTHORSHIP = (
    *agents.NAMES, *agents.GIVEN_NAMES, *agents.FAMILY_NAMES, "rdf:type", "owl:sameAs", "foaf:made",
    "swrc:name", "swrc:publication", "datacite:hasIdentifier",
)  # fmt: skip
VENUES = {"dblp:Stream", "swrc:Journal", "swrc:Conference", "bibo:Journal", "fabio:Journal"}
# Contacts, and what in BibTeX would be `annote` or `file`. They are private on any subject.
PRIVATE = re.compile(r"(?i)(?:mbox|mail|phone|fax|note|comment)\w*> |> <(?:mailto|tel|file):")


def statements(graph: Triples, salt: str) -> Iterator[Statement]:
    """Gives the unread triples. `salt` keeps blank nodes' labels apart from other sources'."""
    labels: dict[BlankNode, str] = {}

    def write(term: object) -> str:
        if isinstance(term, BlankNode):
            return labels.setdefault(term, f"_:b{salt}n{len(labels)}")
        return str(term)

    described = _reached(graph, {*graph.publications, *graph.instances(VENUES)})
    creators = {
        creator for node in described for link in CREATORS for creator in graph.peek(node, link)
    }
    creators.update(graph.instances({"dblp:Creator", "dblp:Person"}), graph.profiles)
    described |= _reached(graph, creators) - creators
    for subject, predicate, value in graph.unread():
        if not isinstance(value, Triple):
            text = " ".join(map(write, (subject, predicate, value)))
            name = prefixed(predicate.value)
            is_authorship = name in AUTHORSHIP or name.startswith("dblp:")
            is_relevant = subject in described or (subject in creators and is_authorship)
            is_private = PRIVATE.search(text) or without_secrets(text) != text
            yield Statement(text, is_public=is_relevant and not is_private)


def _reached(graph: Triples, start: set[Term]) -> set[Term]:
    """Gives the start nodes, and all nodes that the properties in `PARTS` lead to from them."""
    reached, pending = set(start), list(start)
    while pending:
        node = pending.pop()
        parts = {part for link in PARTS for part in graph.peek(node, link)} - reached
        reached |= parts
        pending += parts
    return reached
