"""Turns a query's name or file, and the values that a user typed, into SPARQL."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kg.errors import Error, NotFoundError, QueryError
from kg.kinds import DECIDABLE
from kg.library.lookup import identify
from kg.library.view import View
from kg.sparql import canned, catalogue
from kg.sparql.parameters import Parameter, is_iri

ENTITY_TYPES = {
    **dict.fromkeys(("author", "coauthor", "editor", "person"), "people"),
    "venue": "venues",
    "institution": "institutions",
    "publication": "publications",
}
SCHEMES = ("doi:", "dblp:", "DBLP:", "pid:", "orcid:", "issn:", "pmid:")


def _entity_type(parameter: Parameter) -> str:
    """Gives the type of entity that the last word of its name asks for, or "" for any."""
    return ENTITY_TYPES.get(re.findall("[a-zA-Z][a-z]*", parameter.name)[-1].lower(), "")


def noun_of(parameter: Parameter) -> str:
    return kind.noun if (kind := DECIDABLE.get(_entity_type(parameter))) else ""


def bound_text(view: View, query: canned.Canned, values: Mapping[str, Sequence[str]]) -> str:
    """Gives the query with its values. A DOI, key or name may stand for an entity's IRI."""
    given = dict(values)
    for parameter in (p for p in query.parameters if p.type == "iri" and p.name in given):
        texts = [text for text in given[parameter.name] if text]
        try:
            given[parameter.name] = [_iri(view, text, _entity_type(parameter)) for text in texts]
        except Error as error:
            raise QueryError(f"the parameter '{parameter.name}': {error}") from None
    return query.bound(given)


def _iri(view: View, text: str, entity_type: str) -> str:
    if text.startswith(SCHEMES) or not is_iri(text):
        return view.iris.of(identify(view, text, entity_type).path)
    if entity_type:  # It may be dblp's, an ORCID, a DOI, or one of ours that is retired.
        with suppress(NotFoundError):
            return view.iris.of(identify(view, text, entity_type).path)
    return text


def query_text(view: View, query: str | os.PathLike[str], values: Mapping[str, object]) -> str:
    if not isinstance(query, str):
        if not os.path.isfile(query):
            raise NotFoundError(f"there is no query file {query}")
        parsed = catalogue.load(Path(query))
    elif catalogue.NAME.fullmatch(query):
        parsed = view.catalogue.get(query)
    elif values:
        parsed = canned.parse("query", query)
    else:
        return query
    lists = {name: v if isinstance(v, list | tuple | set) else [v] for name, v in values.items()}
    return bound_text(view, parsed, {name: [*map(_as_text, v)] for name, v in lists.items()})


def _as_text(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
