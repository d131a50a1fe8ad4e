"""Turns a query's name or file, and the values that a user typed, into SPARQL."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import cast

from kg.clean.identifiers import clean_orcid
from kg.clean.keywords import folded_keyword
from kg.clean.text import text_key
from kg.errors import Error, NotFoundError, QueryError
from kg.kinds import BY_PLURAL, PEOPLE
from kg.model import Person
from kg.sparql.canned import catalogue, files
from kg.sparql.canned.narrowing import narrows
from kg.sparql.canned.parameters import Parameter, is_iri
from kg.view.lookup import identify, kind_typed, spellings_of
from kg.view.state import View

ENTITY_TYPES = {
    **dict.fromkeys(("author", "coauthor", "editor", "person"), "people"),
    "venue": "venues",
    "institution": "institutions",
    "publication": "publications",
    "volume": "volumes",
    "country": "countries",
}
SCHEMES = ("doi:", "dblp:", "DBLP:", "pid:", "orcid:", "issn:", "pmid:")


def _entity_type(parameter: Parameter) -> str:
    """Gives the type of entity that the last word of its name asks for, or "" for any."""
    return ENTITY_TYPES.get(re.findall("[a-zA-Z][a-z]*", parameter.name)[-1].lower(), "")


def noun_of(parameter: Parameter) -> str:
    """Gives the noun for the entity that a parameter asks for, such as "person", or "" for any."""
    return kind.noun if (kind := BY_PLURAL.get(_entity_type(parameter))) else ""


def bound_text(view: View, query: files.Canned, values: Mapping[str, Sequence[str]]) -> str:
    """Gives a canned query's SPARQL with the typed values filled in."""
    return query.bound(as_in_graph(view, query, values))


def as_in_graph(
    view: View, query: files.Canned, values: Mapping[str, Sequence[str]]
) -> dict[str, Sequence[str]]:
    """Gives a query's parameter values, with its defaults, in the form that the graph has.

    A DOI, a key or a name may stand for an entity's IRI.
    """
    defaults = {p.name: p.default for p in query.parameters if p.default}
    given = dict(values) | {
        name: default for name, default in defaults.items() if not any(values.get(name, ()))
    }
    finds_names = "signedAs" in query.text
    for parameter in (parameter for parameter in query.parameters if parameter.name in given):
        name, entity_type = parameter.name, _entity_type(parameter)
        texts = [text.strip() for text in given[name] if text.strip()]
        try:
            if parameter.type == "iri":
                given[name] = [_iri(view, text, entity_type) for text in texts]
            elif parameter.type == "literal" and entity_type == "people" and not finds_names:
                given[name] = [_known_name(view, text) for text in texts]
        except Error as error:
            raise QueryError(f"the parameter '{name}': {error}") from None
    for name in given.keys() & (FILTER_FORMS if narrows(query.text) else {"doi"}):
        given[name] = [FILTER_FORMS[name](text) for text in given[name] if text.strip()]
    return given


def _kind(text: str) -> str:
    try:
        return kind_typed(text)
    except Error as error:
        raise QueryError(f"the parameter 'kind': {error}") from None


FILTER_FORMS: dict[str, Callable[[str], str]] = {
    "keyword": folded_keyword,
    "kind": _kind,
    "doi": lambda text: "".join(text.split()).rstrip(".,"),
}


def _known_name(view: View, text: str) -> str:
    """Gives the graph's spelling of a name typed without accents, inverted, or as an IRI."""
    try:
        names = PEOPLE.names(cast(Person, identify(view, text, "people")))
    except Error:
        if is_iri(text) or clean_orcid(text):
            raise
        return min(spellings_of(view, text), default=text)
    alike = (name for name in names if text_key(name) == text_key(text))
    return text if text in names else next(alike, names[0])


def _iri(view: View, text: str, entity_type: str) -> str:
    """Gives the IRI that a typed value means: a source's, an entity's, or the value itself."""
    if not entity_type and text in view.public_sources:
        return view.iris.of_source(text)
    if entity_type or text.startswith(SCHEMES) or not is_iri(text):
        return view.iris.of(identify(view, text, entity_type).path)
    # A parameter of no kind may be any IRI: a term's, a signature's or a DOI itself.
    path = "" if "#" in text else view.iris.path(text.removesuffix(".html"))
    if path and view.index.entity(path := view.successor(path) or path):
        return view.iris.of(path)
    return text


def query_text(view: View, query: str | os.PathLike[str], values: Mapping[str, object]) -> str:
    """Gives the SPARQL to run for a query file, a canned query's name or a query's text."""
    if not isinstance(query, str):
        if not os.path.isfile(query):
            raise NotFoundError(f"there is no query file {query}")
        parsed = catalogue.load(Path(query))
    elif catalogue.NAME.fullmatch(query):
        parsed = view.catalogue.get(query)
    elif values:
        parsed = files.parse("query", query)
    else:
        return query
    lists = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in values.items()}
    return bound_text(view, parsed, {name: [*map(_as_text, v)] for name, v in lists.items()})


def _as_text(value: object) -> str:
    if value is None:
        return ""
    return str(value).lower() if isinstance(value, bool) else str(value)
