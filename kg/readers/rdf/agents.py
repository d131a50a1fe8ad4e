"""The authors and editors of a publication, in each of the ways in which RDF lists them."""

from pyoxigraph import Literal

from kg.clean.identifiers import clean_orcid
from kg.clean.text import first_text
from kg.model import Signature
from kg.readers.draft import Draft
from kg.readers.rdf.triples import Term, Triples
from kg.vocabulary import PREFIXES

GIVEN_NAMES = ("foaf:givenName", "foaf:givenname", "foaf:firstName")
FAMILY_NAMES = ("foaf:familyName", "foaf:family_name", "foaf:surname", "foaf:lastName")
NAMES = ("foaf:name", "rdfs:label", "skos:prefLabel", "rdf:value")
# For each role, the properties that lead to an ordered list, and those that lead to one person.
LISTS = {
    "author": ("bibo:authorList", "bib:authors", "z:programmers", "z:inventors", "z:presenters"),
    "editor": ("bibo:editorList", "bib:editors"),
}
MEMBERS = {"author": ("dcterms:creator", "dc:creator", "foaf:maker"), "editor": ("bibo:editor",)}
EMPTY_LIST = PREFIXES["rdf"] + "nil"


def has_authors(graph: Triples, work: Term) -> bool:
    links = (*LISTS["author"], *MEMBERS["author"])
    return any(graph.peek(work, link) for link in links) or bool(_roles(graph, work, "author"))


def signatures(graph: Triples, work: Term, role: str, draft: Draft) -> list[Signature]:
    """Gives the people in a role, and marks the draft if the graph leaves authors unordered."""
    listed = [node for node in graph.take(work, *LISTS[role]) if node.value != EMPTY_LIST]
    values = listed + graph.take(work, *MEMBERS[role])
    if len(listed) == 1 and isinstance(listed[0], Literal):  # The whole list is one text.
        return draft.people(listed[0].value)
    lists = (graph.members(value) for value in values)
    if agents := next(filter(None, lists), None) or _role_holders(graph, work, role, draft):
        return [signature for agent in agents for signature in _signature(graph, agent, draft)]
    # A name may be given both as text and as a person.
    people = {
        signature.name: signature
        for agent in values
        for signature in _signature(graph, agent, draft)
    }
    if role == "author" and len(people) > 1:
        draft.ordered = False
    return sorted(people.values(), key=lambda signature: str(signature.name))


def name_of(graph: Triples, term: Term) -> str:
    return term.value if isinstance(term, Literal) else graph.text(term, *NAMES)


def _roles(graph: Triples, work: Term, role: str) -> list[Term]:
    """Gives the nodes by which the SPAR ontologies link a work to its people in a role."""
    return [
        node
        for node in graph.peek(work, "pro:isDocumentContextFor")
        if any(term.value.endswith(f"/{role}") for term in graph.peek(node, "pro:withRole"))
    ]


def _role_holders(graph: Triples, work: Term, role: str, draft: Draft) -> list[Term]:
    """Gives the people in SPAR's roles, in the order of OpenCitations' `oco:hasNext` links."""
    following = {node: graph.peek(node, "oco:hasNext") for node in _roles(graph, work, role)}
    later = {node for nodes in following.values() for node in nodes}
    chain, pending = [], [node for node in following if node not in later][:1]
    while pending and pending[0] in following:
        chain.append(pending[0])
        pending = following.pop(pending[0])
    if role == "author" and following:  # These roles are not on the chain.
        draft.ordered = False
    return [agent for node in (*chain, *following) for agent in graph.peek(node, "pro:isHeldBy")]


def _signature(graph: Triples, agent: Term, draft: Draft) -> list[Signature]:
    """Gives the signature for a person's or group's node, or none if the file lacks its name."""
    given, family = graph.text(agent, *GIVEN_NAMES), graph.text(agent, *FAMILY_NAMES)
    name = name_of(graph, agent) or family or given
    iris = [agent.value, *(term.value for term in graph.peek(agent, "owl:sameAs"))]
    orcid = first_text(clean_orcid(iri) for iri in iris if "orcid.org/" in iri)
    orcid = orcid or graph.identifier(agent, "orcid")
    is_group = graph.types(agent) & {"foaf:Organization", "foaf:Group"}
    graph.take(agent, "rdf:type")
    if not name:
        draft.repairs.append("left out a person whose name the file lacks; export the people too")
        draft.truncated = True
        return []
    if given and family:
        return draft.person_in_parts(given, family, orcid=orcid)
    return draft.group(name) if is_group else draft.person(name, orcid=orcid)
