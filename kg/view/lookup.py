"""From what a user types to the entities that it means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from kg.clean import identifiers as ids
from kg.clean.countries import country_code
from kg.clean.names import parse_name, without_dblp_number
from kg.clean.spellings import spelling
from kg.clean.text import excerpt, text_key
from kg.errors import Error, NotFoundError
from kg.iris import AREAS
from kg.kinds import (
    BY_PLURAL,
    COUNTRIES,
    INSTITUTIONS,
    PEOPLE,
    PUBLICATIONS,
    VENUES,
    VOLUMES,
    kind_of,
)
from kg.kinds.countries import path_of as country_path
from kg.kinds.description import ResolvedKind
from kg.model import Entity, Kind, Publication, Record
from kg.model.works import KIND_NAMES
from kg.store import search as fulltext
from kg.view.indexed import IndexView
from kg.view.searching import Found, find
from kg.vocabulary import DBLP

MAX_NAMESAKES = 300
# An entity's address or that of one of its documents, under whichever host it was served.
PAGE = re.compile(
    r"https?://[^?#]*?/((?:rec|pid|streams|org|countries)/[^.?#]+)(?:\.[a-z]+)?(?:[?#].*)?"
)
# In the order in which they are tried for a name.
NAMED_KINDS: list[ResolvedKind[Any]] = [PEOPLE, VENUES, INSTITUTIONS, PUBLICATIONS]


@dataclass(frozen=True)
class Hit:
    iri: str
    type: str
    label: str
    detail: str


def hit(view: IndexView, entity: Entity) -> Hit:
    """Gives an entity as a list shows it: its IRI, type, label and a line of detail."""
    kind = kind_of(entity)
    entity = view.as_shown(entity) if isinstance(entity, Publication) else entity
    return Hit(view.iris.of(entity.path), kind.noun, kind.label(entity), kind.detail(entity))


def search(view: IndexView, wanted: fulltext.Search, limit: int, offset: int = 0) -> Found:
    """Gives one page of the results for a text. A known DOI or arXiv id finds its work alone."""
    identified = by_doi(view, wanted.text) or _by_arxiv_id(view, wanted.text)
    found = Found(identified) if identified else find(view.index, wanted, offset + limit)
    return found._replace(entities=found.entities[offset : offset + limit])


def kind_typed(text: str) -> Kind:
    """Gives the kind of publication that a word means, on our pages or in any input format."""
    from kg.readers.kinds import kind_named  # The readers take long to import.

    shown = {text_key(name): Kind(kind) for kind, name in KIND_NAMES.items()}
    if named := kind_named(text):
        return named[0]
    if text_key(text) not in shown:
        raise Error(f"{excerpt(text)} is no kind of publication; use one of {', '.join(Kind)}")
    return shown[text_key(text)]


def by_doi(view: IndexView, text: str) -> list[Entity]:
    doi = ids.clean_doi(text[:1000])
    return by_identifier(view, f"doi:{doi}") if doi else []


def _by_arxiv_id(view: IndexView, text: str) -> list[Entity]:
    arxiv_id = ids.arxiv_id(text[:1000]) or ids.arxiv_id(f"arXiv:{text[:100].strip()}")
    return by_identifier(view, f"arxiv:{arxiv_id}") if arxiv_id else []


def by_identifier(view: IndexView, identifier: str) -> list[Entity]:
    """Gives the entities that have an identifier, such as "doi:10.…", "orcid:…" or "issn:…"."""
    return view.index.entities(view.index.having(identifier))


def records_named(view: IndexView, text: str) -> list[tuple[Record, str]]:
    """Finds records by "source#key" or the key alone, each with the path of its publication."""
    names = {text, *(f"{source.name}#{text}" for source in view.manifest.stored)}
    return [(record, path) for record, path in view.index.records_with(names) if record.id in names]


def identify(view: IndexView, text: str, about: str = "") -> Entity:
    """Gives the one entity that an IRI, an identifier, a key, a name or a title means."""
    text, kind = text.strip().encode(errors="replace").decode(), BY_PLURAL.get(about)
    for candidates in _candidates(view, text, [kind] if kind else NAMED_KINDS):
        fitting = [candidate for candidate in candidates if _is_of(kind, candidate)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            options = "; ".join(
                f"{entity.path} ({hit(view, entity).detail})" for entity in fitting[:5]
            )
            more = "; …" if len(fitting) > 5 else ""
            raise Error(f"{excerpt(text)} fits {len(fitting)}; use one of: {options}{more}")
    noun = kind.noun if kind else "publication, person or venue"
    raise NotFoundError(f"no {noun} is known as {excerpt(text, 100)}; `kg search` may find it")


def _is_of(kind: ResolvedKind[Any] | None, entity: Entity) -> bool:
    """Tells whether an entity is of the wanted kind. With no kind, any entity is."""
    if kind is VOLUMES and isinstance(entity, Publication):  # A record may describe the volume.
        return entity.work.kind in (Kind.PROCEEDINGS, Kind.BOOK)
    return kind in (None, kind_of(entity))


def _candidates(
    view: IndexView, text: str, kinds: list[ResolvedKind[Any]]
) -> Iterator[list[Entity]]:
    """Gives the entities that each reading of the text means, the surest reading first."""
    index = view.index
    path = (view.iris.path(text) or text.removeprefix(DBLP)).partition("#")[0].strip("/")
    if page := PAGE.fullmatch(text):
        path = page[1]
    key = (ids.dblp_key(text) or path).removeprefix("dblp:").removeprefix("pid:")
    paths = [path, *(area + key.replace(".", "~2E") for area in AREAS)]
    yield from (index.entities([candidate_path]) for candidate_path in paths)
    if COUNTRIES in kinds and (code := country_code(text[:100].replace(".", ""))):
        yield index.entities([country_path(code)])
    yield by_identifier(view, text) or by_doi(view, text)
    if orcid := ids.clean_orcid(text):
        yield by_identifier(view, f"orcid:{orcid}")
    yield from (by_identifier(view, id) for id in ids.institution_ids(text))
    yield index.entities(sorted({path for _, path in records_named(view, text)}))
    yield index.entities(sorted(set(filter(None, map(view.successor, paths)))))
    wanted = {text_key(text), text_key(str(parse_name(text[:500]) or ""))} - {""}
    for kind in kinds:
        named = fulltext.search(index, fulltext.Search(text, kind.noun), MAX_NAMESAKES)
        # A name that is somebody's own counts before one that others only abbreviate to.
        for count in (1, None):
            yield [
                entity
                for entity in named
                if wanted & _name_keys(kind_of(entity).names(entity)[:count])
            ]
        if kind is VOLUMES:  # Nobody types a volume's whole title.
            yield named


def _name_keys(names: Sequence[str]) -> set[str]:
    return {text_key(text) for name in names for text in (name, without_dblp_number(name))}


def spellings_of(view: IndexView, text: str) -> set[str]:
    """Gives the signed names that are the same as a typed one but for case, accents and order."""
    if not (name := parse_name(text[:500])):
        return set()
    signed = view.index.names_like(name)
    return {
        str(signed_name) for signed_name, _ in signed if spelling(signed_name) == spelling(name)
    }
