"""The result formats, by the short names that commands and URLs use."""

SOLUTIONS = {
    "json": "application/sparql-results+json",
    "xml": "application/sparql-results+xml",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
}
GRAPHS = {
    "ttl": "text/turtle",
    "nt": "application/n-triples",
    "xml": "application/rdf+xml",
    "jsonld": "application/ld+json",
}
# What clients ask for instead; SPARQLWrapper sends several at once.
ALIASES = {
    "application/json": ("json", "jsonld"),
    "application/xml": ("xml",),
    "text/xml": ("xml",),
    "text/plain": ("nt",),
    "text/n3": ("ttl",),
    "application/x-turtle": ("ttl",),
    "application/turtle": ("ttl",),
    "application/n-quads": ("nt",),
    "json": ("json", "jsonld"),
    "json-ld": ("jsonld",),
    "turtle": ("ttl",),
    "n3": ("ttl",),
    "rdf": ("xml",),
    "rdf+xml": ("xml",),
    "ntriples": ("nt",),
}


def formats_named(name: str) -> tuple[str, ...]:
    """Gives the formats that a short name, an alias or a media type stands for."""
    tables = (SOLUTIONS, GRAPHS)
    exact = [short for table in tables for short, media in table.items() if name in (short, media)]
    return ALIASES.get(name) or tuple(exact[:1])
