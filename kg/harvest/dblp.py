"""dblp, through its SPARQL endpoint. Its pages are for people, and keep robots out."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from kg.errors import Error
from kg.harvest.client import Client
from kg.harvest.service import Page, Run, Service, digest, matching
from kg.vocabulary import DBLP, QUERY_PREFIXES

PROLOGUE = "".join(f"PREFIX {name}: <{QUERY_PREFIXES[name]}>\n" for name in ("dblp", "ql"))
MAX_WORDS, MAX_HITS = 6, 10
Described = dict[str, list[str]]  # The lines of N-Triples about each IRI and its signatures.


def pages(run: Run) -> Iterator[Page]:
    """Yields one page of N-Triples, about a person and all that they wrote or edited."""
    person = f"<{DBLP}pid/{run.what}>"
    works = f"?thing dblp:authoredBy {person} }} UNION {{ ?thing dblp:editedBy {person}"
    described = _described(run.client, f"{{ {works} }} UNION {{ VALUES ?thing {{ {person} }} }}")
    if not described:
        raise Error(f"dblp knows nobody with the pid {run.what}")
    records = {
        iri.removeprefix(f"{DBLP}rec/"): digest(
            sorted(re.sub(r"_:\w+", "", line) for line in lines)
        )
        for iri, lines in described.items()
        if "/rec/" in iri
    }
    yield Page("".join(line for lines in described.values() for line in lines).encode(), records)


def titled(client: Client, title_words: Sequence[str]) -> list[bytes]:
    """Gives a document for each of a few works whose titles have the longest of these words."""
    plain = (word for word in title_words if word.isascii() and word.isalnum())
    if not (wanted := " ".join(sorted(dict.fromkeys(plain), key=len, reverse=True)[:MAX_WORDS])):
        return []
    search = f'?text ql:contains-word "{wanted}" ; ql:contains-entity ?title'
    selection = f"SELECT DISTINCT ?thing {{ {search} . ?thing dblp:title ?title }} LIMIT {MAX_HITS}"
    return ["".join(lines).encode() for lines in _described(client, selection).values()]


def _described(client: Client, things: str) -> Described:
    """Gives the N-Triples about each `?thing` that a SPARQL pattern finds, and its signatures."""
    of_things = f"{{ {things} }} ?thing ?p ?o BIND(?thing AS ?s)"
    of_signatures = f"{{ {things} }} ?thing dblp:hasSignature ?s . ?s ?p ?o"
    query = f"{PROLOGUE}SELECT ?thing ?s ?p ?o {{ {{ {of_things} }} UNION {{ {of_signatures} }} }}"
    path = "/" if client.settings.services.dblp.rstrip("/").endswith("/sparql") else "/sparql"
    reply = client.json(path, {"query": query}, Accept="application/sparql-results+json")
    described: Described = defaultdict(list)
    for row in reply.content["results"]["bindings"]:
        described[row["thing"]["value"]].append(
            f"{' '.join(_term(row[variable]) for variable in 'spo')} .\n"
        )
    return described


def _term(cell: dict[str, Any]) -> str:
    """Gives a cell of a SPARQL JSON result as a term of N-Triples."""
    from pyoxigraph import Literal

    if cell["type"] == "bnode":
        return f"_:b{cell['value'].encode().hex()}"
    return f"<{cell['value']}>" if cell["type"] == "uri" else str(Literal(cell["value"]))


SERVICE = Service(
    "dblp",
    "dblp:01/4316-1",
    pages,
    interval=10,  # Its crawl delay.
    normalise=matching(r"\w+/[\w-]+"),
    # An address that ends in .xml or .bib is a file's, and is added as one.
    address=re.compile(
        r"https?://dblp\.(?:org|uni-trier\.de|dagstuhl\.de)/pid/(\w+/[\w-]+)(?:\.html)?/?(?:[?#].*)?"
    ),
)
