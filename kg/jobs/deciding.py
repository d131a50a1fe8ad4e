"""Makes a merge, split or fix that names its entities in ways that survive a rebuild or export."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi
from kg.clean.latex import from_latex
from kg.clean.text import text_key
from kg.clean.venues import venue_key
from kg.errors import Error
from kg.iris import dblp_iri
from kg.kinds import DECIDABLE, INSTITUTIONS, VENUES, kind_of
from kg.model import (
    Decision,
    Entity,
    Institution,
    InstitutionMention,
    Person,
    PersonMention,
    Publication,
    Record,
    Subject,
    Venue,
    VenueMention,
)
from kg.resolve.institutions import term_for
from kg.resolve.venues.mentions import named_by
from kg.store import decisions
from kg.store.decided import as_seen, rivals_of, sampled, signature_subjects
from kg.view.lookup import by_doi, identify, records_named
from kg.view.state import View
from kg.vocabulary import DBLP

LATEX = re.compile(r"""\\[a-zA-Z"'`^~]|(?<!\w)\{[A-Z][^{}]*\}""")


class Side(NamedTuple):
    """One side of a decision: the term that labels it, and the papers or signatures it means."""

    term: str
    subjects: tuple[Subject, ...] | None = None  # None if the term alone says what is meant.
    records: Sequence[Record] = ()


def decision(
    view: View, action: str, given: Sequence[str], fields: Mapping[str, object]
) -> Decision:
    """Gives the decision that a user means by IRIs, identifiers, keys or names."""
    if not given:
        raise Error(f"say what to {action}")
    entities = list({e.path: e for e in (identify(view, text) for text in given)}.values())
    first, *others = entities
    papers = [entity for entity in others if isinstance(entity, Publication)]
    if action == "split" and isinstance(first, Person) and papers and papers == others:
        return _decision_from_sides(view, action, first, _without_papers(view, first, papers))
    if kind_of(first) not in DECIDABLE.values() or any(type(e) is not type(first) for e in others):
        raise Error(
            f"a {action} takes publications, people, venues or institutions, and only one kind"
        )
    if action == "split" and not others:
        return _decision_from_sides(view, action, first, _parts(view, first, given))
    if action == "merge" and not others:
        raise Error(f"there is nothing to merge: that is all one, {first.path}")
    for other in by_doi(view, str(fields.get("doi", ""))):
        if other.path != first.path:
            raise Error(f"{other.path} has that DOI; if the two are one, use `kg merge`")
    return about_entities(
        view, action, entities, {n: _without_latex(n, v) for n, v in fields.items()}
    )


def _without_latex(name: str, value: object) -> object:
    """Converts LaTeX in a corrected title or name, since people who keep BibTeX type it."""
    is_text = isinstance(value, str) and name in ("title", "authors", "venue", "name", "publisher")
    return from_latex(str(value)) if is_text and LATEX.search(str(value)) else value


def about_entities(
    view: View, action: str, entities: Sequence[Entity], fields: Mapping[str, object] = {}
) -> Decision:
    """Gives the decision that merges, splits or fixes these whole entities."""
    # A split takes the smaller sides out of the largest, so it must know them whole.
    ranked = sorted(entities, key=lambda entity: -getattr(entity, "publication_count", 0))
    sides = [
        _side(view, entity, action == "split" and entity is not ranked[0]) for entity in ranked
    ]
    return _decision_from_sides(view, action, entities[0], sides, fields)


def about_parts(view: View, action: str, entity: Entity, names: Sequence[str]) -> Decision:
    """Confirms or splits a merge of two records or spellings, named as in the merge's reason."""
    return _decision_from_sides(view, action, entity, _named_parts(view, entity, names))


def _decision_from_sides(
    view: View, action: str, entity: Entity, sides: list[Side], fields: Mapping[str, object] = {}
) -> Decision:
    """Gives a checked decision with a unique term for each side, and the sides' subjects."""
    about = next(name for name, kind in DECIDABLE.items() if kind is kind_of(entity))
    terms: list[str] = []
    for number, side in enumerate(sides, 1):
        terms.append(f"{side.term} ({number})" if side.term in terms else side.term)
    values = {name: "" if value is None else value for name, value in fields.items()}
    return replace(
        decisions.checked(action, {**values, about: terms}),
        subjects=tuple((t, s.subjects) for t, s in zip(terms, sides, strict=True) if s.subjects),
        rivals=rivals_of(view.index, [record for side in sides for record in side.records]),
    )


def _side(view: View, entity: Entity, in_full: bool) -> Side:
    """Names an entity in a way that survives a rebuild. `in_full` is as in `_of_person`."""
    if isinstance(entity, Publication):
        return _of_records(view.records(entity))
    if isinstance(entity, Person):
        return _of_person(view, entity, in_full)
    if isinstance(entity, Institution):
        best = max(
            _mentions_of(view, entity),
            key=lambda address: (not address.ids, address.country, address.name),
        )
        return Side(min(best.ids) if best.ids else term_for(best.name, best.country))
    assert isinstance(entity, Venue)
    return Side(_venue_term(view, entity))


def _of_records(records: Sequence[Record]) -> Side:
    """Names a publication by its first record's id, with what each record says as a subject."""
    return Side(records[0].id, tuple(Subject.of(record.work) for record in records), records)


def _of_person(view: View, person: Person, in_full: bool) -> Side:
    """Names a person by an identifier that is theirs alone, or else by their signatures.

    With `in_full`, a person without such an identifier is named by all of their signatures.
    """
    index, pid = view.index, person.pid and f"pid:{person.pid}"
    for identifier in (pid, f"orcid:{person.orcid}"):
        if index.having(identifier) == [person.path]:
            # Its papers stand in, should the source with the identifier be removed.
            signed = sampled(index.signatures_of(person))
            return Side(f"{identifier} = {person.name}", signature_subjects(index, signed))
    signed = index.signatures_of(person) if in_full else as_seen(index, person)
    return Side(pid or person.names[0], signature_subjects(index, signed))


def _of_signatures(view: View, parts: Sequence[Sequence[PersonMention]]) -> list[Side]:
    """Gives a side for each part of a person's signatures.

    The first part stays as it is, so a few of its signatures are enough.
    """
    return [
        Side(str(signed[0].signature.name), signature_subjects(view.index, signed))
        for signed in (sampled(parts[0]), *parts[1:])
    ]


def _mentions_of(view: View, institution: Institution) -> list[InstitutionMention]:
    """Gives an institution's names and countries as the sources have them.

    A decision must name it by those, since its own may come from a fix that is later taken back.
    """
    named = (InstitutionMention(name, "", ()) for name in institution.names)
    near = view.index.mentions(
        INSTITUTIONS, [k for mention in named for k in INSTITUTIONS.keys(mention)]
    )
    return [m for m, path in near if path == institution.path and isinstance(m, InstitutionMention)]


def _venue_term(view: View, venue: Venue) -> str:
    """Gives the simplest term that means this venue and no other."""
    if known := dblp_iri(venue.path):
        return "dblp:" + known.removeprefix(f"{DBLP}streams/")
    if venue.path.startswith("streams/issn/"):
        return "issn:" + venue.path.removeprefix("streams/issn/")
    return _term_by_name(view, venue, venue.titles)


def _term_by_name(view: View, venue: Venue, names: Sequence[str]) -> str:
    """Gives a name, or else "name @ kind", that means only this venue, if there is such a term."""
    near = view.index.mentions(VENUES, map(venue_key, names))
    paths = {
        mention: path
        for mention, path in near
        if isinstance(mention, VenueMention) and mention.names
    }
    named_kinds = sorted((m.names[0], m.kind) for m, path in paths.items() if path == venue.path)
    named_kinds = sorted(
        (candidate for candidate in named_kinds if candidate[0] in names),
        key=lambda e: e[0] != venue.label,
    )
    terms, mentions = (
        [*(name for name, _ in named_kinds), *(f"{n} @ {kind}" for n, kind in named_kinds)],
        [*paths],
    )
    meaning = ((t, {paths[mentions[at]] for at in named_by(t, mentions)}) for t in terms)
    return next((term for term, meant in meaning if len(meant) == 1), [names[0], *terms][-1])


def _without_papers(view: View, person: Person, papers: list[Publication]) -> list[Side]:
    """Gives the two sides that split a person's signatures on these papers from the rest."""
    signed = view.index.signatures_of(person)
    signature_on = {mention.publication_path: mention for mention in signed}
    if foreign := [paper.path for paper in papers if paper.path not in signature_on]:
        raise Error(f"{person.name} has not signed {foreign[0]}")
    leaving = [signature_on[paper.path] for paper in papers]
    if not (staying := [mention for mention in signed if mention not in leaving]):
        raise Error(f"that would leave {person.name} with no publication")
    return _of_signatures(view, [staying, leaving])


def _parts(view: View, entity: Entity, given: Sequence[str]) -> list[Side]:
    """Gives the records of a publication, or the spellings of a name, that are to stand apart."""
    if isinstance(entity, Publication):
        return list(map(_of_records, _record_parts(view, entity, given)))
    names = kind_of(entity).names(entity)
    spelled = {text_key(name): name for name in names}
    chosen = list(dict.fromkeys(spelled[key] for key in map(text_key, given) if key in spelled))
    if len(chosen) < 2:
        papers = ", or the person and a publication" if isinstance(entity, Person) else ""
        raise Error(f"give two of the names {'; '.join(names[:10])}{papers}")
    return _named_parts(view, entity, chosen)


def _record_parts(view: View, paper: Publication, given: Sequence[str]) -> list[list[Record]]:
    """Divides a publication's records as the given keys or DOIs say, or else one by one."""
    if len(records := view.records(paper)) == 1:
        raise Error(f"there is nothing to split: {paper.path} has one record")
    parts = []
    for text in dict.fromkeys(given):
        ids = {record.id for record, _ in records_named(view, text)}
        named = [r for r in records if r.id in ids or clean_doi(text) in r.work.dois]
        # One DOI is the whole publication's, and only a second tells its parts apart.
        if named and (ids or len(given) > 1) and len(named) < len(records):
            parts.append(named)
    if len(parts) == 1:
        return [[record for record in records if record not in parts[0]], parts[0]]
    return parts or [[record] for record in records]


def _named_parts(view: View, entity: Entity, names: Sequence[str]) -> list[Side]:
    """Gives a side for each of an entity's records or spellings that is among `names`."""
    if isinstance(entity, Publication):
        return [_of_records([record]) for record in view.records(entity) if record.id in names]
    if isinstance(entity, Institution):
        countries = {m.name: m.country for m in sorted(_mentions_of(view, entity), key=str)}
        return [Side(term_for(name, countries.get(name, ""))) for name in names]
    if isinstance(entity, Venue):
        return [Side(_term_by_name(view, entity, [name])) for name in names]
    assert isinstance(entity, Person)
    signed = view.index.signatures_of(entity)
    parts = [
        [m for m in signed if name in (str(m.signature.name), m.signature.dblp_name)]
        for name in names
    ]
    if not all(parts):
        raise Error(f"no paper is signed {names[parts.index([])]}; split off a publication instead")
    return _of_signatures(view, sorted(parts, key=len, reverse=True))
