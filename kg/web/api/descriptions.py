"""What the service and the data say of themselves: descriptions in RDF, and a health check."""

from collections.abc import Iterable, Iterator
from functools import cache
from urllib.parse import quote

from flask import Blueprint, Response, jsonify, url_for
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, parse, serialize

from kg.sparql.workers.pool import Caller
from kg.store.index import SUMMARY
from kg.view.schema import UNSTORED, examples, is_class, said
from kg.vocabulary import KNOWN_PREFIXES, PREFIXES, shipped
from kg.web.api.protocol import merged_view_iri
from kg.web.context import view, workspace
from kg.web.negotiation import RDF, choose
from kg.web.responses import typed

routes = Blueprint("descriptions", __name__)
NAMESPACES = PREFIXES | {
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "void": "http://rdfs.org/ns/void#",
    "sh": "http://www.w3.org/ns/shacl#",
    "schema": "https://schema.org/",
    "void-ext": "http://ldf.fi/void-ext#",
    "formats": "http://www.w3.org/ns/formats/",
}
RESULT_FORMATS = (
    *(f"SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV")),
    *("Turtle", "N-Triples", "RDF_XML", "JSON-LD"),
)
LINKS = ("owl:sameAs", "dblp:doi", "dblp:orcid", "dblp:wikidata")
Value = NamedNode | Literal | str | int


@cache
def _term(name: str) -> NamedNode:
    prefix, _, local = name.partition(":")
    return NamedNode(NAMESPACES[prefix] + local)


def _about(subject: NamedNode, *pairs: tuple[str, Value]) -> Iterator[Triple]:
    """Yields a triple about the subject for each pair of a prefixed property and a value."""
    for name, value in pairs:
        term = value if isinstance(value, NamedNode | Literal) else Literal(value)
        yield Triple(subject, _term(name), term)


def _address(endpoint: str, fragment: str | None = None, **values: str) -> NamedNode:
    """Gives a route's URL under the host that the client used, since it may follow the link."""
    return NamedNode(url_for(endpoint, _external=True, _anchor=fragment, **values))


def as_rdf(triples: Iterable[Triple], extension: str | None = None) -> Response:
    """Answers with the triples, in the extension's syntax or else the client's preferred one."""
    media_type = RDF[extension or choose(RDF)]
    body = serialize(triples, format=RdfFormat.from_media_type(media_type), prefixes=NAMESPACES)
    return typed(body or b"", media_type)


def licence_iri() -> str:
    return quote(view().settings.licence, "%/:?#&=+")


def service() -> Response:
    """Describes the endpoint: https://www.w3.org/TR/sparql11-service-description/"""
    endpoint, dataset = _address("protocol.sparql"), _address("protocol.sparql", "dataset")
    graphs = [NamedNode(iri) for iri in view().source_graphs]
    triples = [
        *_about(
            endpoint,
            ("rdf:type", _term("sd:Service")),
            ("sd:endpoint", endpoint),
            ("sd:supportedLanguage", _term("sd:SPARQL11Query")),
            ("sd:feature", _term("sd:BasicFederatedQuery")),
            *(("sd:resultFormat", _term(f"formats:{name}")) for name in RESULT_FORMATS),
            ("sd:defaultDataset", dataset),
            *(("sd:propertyFeature", NamedNode(iri)) for iri in UNSTORED if not is_class(iri)),
        ),
        *_about(
            dataset,
            ("rdf:type", _term("sd:Dataset")),
            ("sd:defaultGraph", NamedNode(merged_view_iri())),
            *(("sd:namedGraph", graph) for graph in graphs),
        ),
    ]
    for graph in graphs:
        triples += _about(graph, ("rdf:type", _term("sd:NamedGraph")), ("sd:name", graph))
    for iri in UNSTORED:
        triples += _about(NamedNode(iri), ("rdfs:comment", said("comment")[iri]))
    return as_rdf([*triples, *_what_editors_ask()])


def _what_editors_ask() -> list[Triple]:
    """Gives what SIB's tools learn an endpoint from: https://github.com/sib-swiss/sparql-editor"""
    return [*_dataset(), *_properties_by_class(), *_prefixes(), *_examples()]


@routes.get("/.well-known/void")
def void() -> Response:
    """Describes the data: https://www.w3.org/TR/void/"""
    return as_rdf(_what_editors_ask())


def _dataset() -> Iterator[Triple]:
    """Yields the VoID description of the merged view: its metadata, link sets and term counts."""
    settings, iris, dataset = view().settings, view().iris, NamedNode(merged_view_iri())
    classes, properties = view().term_counts()
    summary = [iris.of(SUMMARY)] if properties else []  # An empty graph has none.
    roots = [*summary, *view().source_graphs]
    licences = [licence_iri()] if settings.licence else []
    yield from _about(
        dataset,
        ("rdf:type", _term("void:Dataset")),
        ("dcterms:title", settings.title),
        *(("dcterms:license", NamedNode(url)) for url in licences),
        ("dcterms:modified", Literal(view().modified.isoformat(), datatype=_term("xsd:dateTime"))),
        ("void:sparqlEndpoint", _address("protocol.sparql")),
        ("rdfs:seeAlso", _address("resources.ontology")),
        ("void:uriSpace", iris.base),
        ("void:triples", sum(properties.values())),
        *(("void:dataDump", _address("dumps.download", syntax=syntax)) for syntax in ("nt", "nq")),
        *(("void:vocabulary", _term(f"{name}:")) for name in (*view().iris.vocabularies, "kg")),
        *(("void:rootResource", NamedNode(iri)) for iri in roots),
    )
    for link in (term for term in map(_term, LINKS) if term.value in properties):
        linkset = _address("descriptions.void", f"links-{link.value.rpartition('#')[2]}")
        yield from _about(dataset, ("void:subset", linkset))
        yield from _about(
            linkset,
            ("rdf:type", _term("void:Linkset")),
            ("void:subjectsTarget", dataset),
            ("void:linkPredicate", link),
            ("void:triples", properties[link.value]),
        )
    partitions = ("class", "entities", classes), ("property", "triples", properties)
    for kind, size, counts in partitions:
        for number, (term, count) in enumerate(counts.items(), 1):
            part = _address("descriptions.void", f"{kind}-{number}")
            yield from _about(dataset, (f"void:{kind}Partition", part))
            yield from _about(part, (f"void:{kind}", NamedNode(term)), (f"void:{size}", count))


def _properties_by_class() -> Iterator[Triple]:
    """Yields VoID partitions with each class's properties, their counts and their ranges."""
    by_class = view().index.properties_by_class()
    for class_number, class_iri in enumerate(view().index.classes(), 1):
        of_class = _address("descriptions.void", f"class-{class_number}")
        for number, (iri, count) in enumerate(by_class.get(class_iri, {}).items(), 1):
            part = NamedNode(f"{of_class.value}-{number}")
            yield from _about(of_class, ("void:propertyPartition", part))
            yield from _about(part, ("void:property", NamedNode(iri)), ("void:triples", count))
            if range_iri := said("range").get(iri):
                kind = (
                    "void-ext:datatype" if range_iri.startswith(PREFIXES["xsd"]) else "void:class"
                )
                values = NamedNode(f"{part.value}-values")
                yield from _about(part, (f"{kind}Partition", values))
                yield from _about(values, (kind, NamedNode(range_iri)))


def _prefixes() -> Iterator[Triple]:
    """Yields the prefixes that queries need not declare, as SHACL declarations for editors."""
    for prefix, namespace in KNOWN_PREFIXES.items():
        declaration = _address("descriptions.void", f"prefix-{prefix}")
        yield from _about(_address("protocol.sparql"), ("sh:declare", declaration))
        iri = Literal(namespace, datatype=_term("xsd:anyURI"))
        yield from _about(declaration, ("sh:prefix", prefix), ("sh:namespace", iri))


def _examples() -> Iterator[Triple]:
    """Lists the canned queries for editors: https://github.com/sib-swiss/sparql-examples"""
    for query, text in examples(view(), workspace().queries()):
        form = "construct" if query.form == "DESCRIBE" else query.form.lower()
        yield from _about(
            _address("canned.answer", name=query.name),
            ("rdf:type", _term("sh:SPARQLExecutable")),
            ("rdf:type", _term(f"sh:SPARQL{form.capitalize()}Executable")),
            ("rdfs:comment", query.summary),
            (f"sh:{form}", text),
            ("schema:target", _address("protocol.sparql")),
        )


@routes.get("/shapes")
def shapes() -> Response:
    return as_rdf(quad.triple for quad in parse(path=shipped("ontology") / "shapes.ttl"))


@routes.get("/healthz")
def health() -> Response:
    if view().stamp.recipe.has_graph or view().settings.endpoint:
        view().run("ASK {}", fresh=True, caller=Caller(is_page=True))  # Fails if it is down.
    return jsonify(status="ok", generation=view().generation.number)
