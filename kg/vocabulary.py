"""The namespaces of the graph, and where the files that ship with the package are."""

from pathlib import Path
from typing import Literal, get_args

PREFIXES = {
    "dblp": "https://dblp.org/rdf/schema#",
    "swrc": "http://swrc.ontoware.org/ontology#",
    "dcterms": "http://purl.org/dc/terms/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "kg": "urn:bibkg:",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "prov": "http://www.w3.org/ns/prov#",
    "datacite": "http://purl.org/spar/datacite/",
    "litre": "http://purl.org/spar/literal/",
    "cito": "http://purl.org/spar/cito/",
    "bibtex": "http://purl.org/net/nknouf/ns/bibtex#",
}
# Those of Jena's and QLever's text search are known in queries too.
KNOWN_PREFIXES = PREFIXES | {
    "text": "http://jena.apache.org/text#",
    "ql": "http://qlever.cs.uni-freiburg.de/builtin-functions/",
}
QUERY_PREFIXES = KNOWN_PREFIXES | {"bif": "bif:"}  # Virtuoso's, so that it can be refused by name.
Vocabulary = Literal["dblp", "swrc", "dcterms"]  # The last goes with dc: and foaf:.
VOCABULARIES: tuple[Vocabulary, ...] = get_args(Vocabulary)
DBLP = "https://dblp.org/"


def shorten(iri: str) -> str:
    """Gives `prefix:name` for an IRI in a known namespace, and any other IRI as it is."""
    for prefix, namespace in KNOWN_PREFIXES.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri[len(namespace) :]}"
    return iri


def in_full(name: str) -> str:
    """Gives "<https://dblp.org/rdf/schema#title>" for "dblp:title", as a query's tree has it."""
    prefix, _, local = name.partition(":")
    return f"<{QUERY_PREFIXES[prefix]}{local}>"


def shipped(folder: str) -> Path:
    """Gives the folder `ontology` or `queries`: in the package in a wheel, else beside it."""
    package = Path(__file__).parent
    inside = package / "data" / folder
    return inside if inside.is_dir() else package.parent / folder
