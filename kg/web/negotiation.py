"""Which format a request asks for: https://www.rfc-editor.org/rfc/rfc9110#field.accept"""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from flask import abort, request
from werkzeug.http import parse_accept_header

from kg.clean.text import excerpt
from kg.sparql.formats import ALIASES, GRAPHS, SOLUTIONS, formats_named

HTML = "text/html"
RDF = {"ttl": GRAPHS["ttl"], "nt": GRAPHS["nt"], "rdf": GRAPHS["xml"], "jsonld": GRAPHS["jsonld"]}
DOCUMENTS = {"html": HTML, **RDF}
RESULTS = (*SOLUTIONS.values(), *GRAPHS.values(), *(name for name in ALIASES if "/" in name))
FORMAT_PARAMETERS = ("format", "output", "results")
SYNONYMS = {
    "application/xhtml+xml": "html",
    "application/json": "jsonld",
    "application/xml": "rdf",
    "application/x-turtle": "ttl",
    "text/n3": "ttl",
    "text/plain": "nt",
    "text/x-bibtex": "bib",
}


def acceptable(offers: Iterable[str]) -> tuple[str, ...]:
    """Gives the offers that the client accepts, the best first; equals keep their order."""
    return _ranked(request.headers.get("Accept", "")[:2000].lower(), tuple(offers))


@lru_cache(maxsize=256)
def _ranked(header: str, offers: tuple[str, ...]) -> tuple[str, ...]:
    """Gives the offers that an Accept header allows, sorted by its preference."""
    # Werkzeug's own matching finds nothing for "text/turtle; charset=utf-8".
    ranges = parse_accept_header(header.strip() or "*/*")
    qualities = {name.partition(";")[0].strip(): q for name, q in reversed(list(ranges))}

    ranks = {}
    for offer in offers:
        # The most specific range counts, and of equal qualities the more specific wins.
        patterns = (offer, f"{offer.partition('/')[0]}/*", "*/*")
        pattern = next((candidate for candidate in patterns if candidate in qualities), None)
        if pattern and qualities[pattern]:
            ranks[offer] = (-qualities[pattern], patterns.index(pattern))
    return tuple(sorted(ranks, key=ranks.__getitem__))


def choose(offers: Mapping[str, str]) -> str:
    """Gives the extension whose media type the client likes best, or answers 406."""
    names = {media_type: name for name, media_type in offers.items()}
    names |= {media_type: name for media_type, name in SYNONYMS.items() if name in offers}
    if not (accepted := acceptable(names)):
        abort(406, f"this is available as {', '.join(offers.values())}")
    return names[accepted[0]]


def result_formats() -> list[str]:
    """Gives the formats wanted for a query's result: by parameters first, then by Accept."""
    given = [value for name in FORMAT_PARAMETERS for value in request.values.getlist(name) if value]
    named = [name for value in given for name in formats_named(value.lower())]
    if given and not named:
        known = ", ".join(SOLUTIONS | GRAPHS)
        abort(400, f"{excerpt(given[0])} is no result format; use one of {known}")
    return named + [name for offer in acceptable(RESULTS) for name in ALIASES.get(offer, [offer])]


def wants_page() -> bool:
    """Whether the client is a browser, which is one that ranks HTML above every result format."""
    is_named = any(request.args.get(name) for name in FORMAT_PARAMETERS)
    return not is_named and acceptable((*RESULTS, HTML))[:1] == (HTML,)
