"""Words a merge, split or fix in terms that outlive a rebuild, as paths do not."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.clean.spellings import spelling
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
    Name,
    Person,
    Publication,
    VenueMention,
    Volume,
)
from kg.resolve.institutions import term_for
from kg.resolve.paper_names import parse_described, record_term
from kg.resolve.venues.mentions import is_named
from kg.store import decisions
from kg.view.lookup import by_doi, identify, records_named
from kg.view.state import View
from kg.vocabulary import DBLP

ANSWERS = {
    **dict.fromkeys(("same", "merge", "yes", "y", "m"), "merge"),
    **dict.fromkeys(("different", "apart", "split", "no", "n", "a"), "split"),
}


def decision(
    view: View, action: str, given: Sequence[str], fields: Mapping[str, object]
) -> Decision:
    if not given:
        raise Error(f"say what to {action}")
    entities = [identify(view, text) for text in given]
    first = entities[0]
    about = next((name for name, kind in DECIDABLE.items() if kind is kind_of(first)), "")
    is_one = all(entity.path == first.path for entity in entities)
    papers = [entity for entity in entities if isinstance(entity, Publication)]
    if action == "split" and isinstance(first, Person) and papers and papers == entities[1:]:
        terms = _without_papers(view, first, papers)
    elif not about or any(type(entity) is not type(first) for entity in entities):
        raise Error(
            f"a {action} takes publications, people, venues or institutions, and only one kind"
        )
    elif action == "split" and is_one:
        terms = _parts(view, first, given)
    elif action == "merge" and is_one:
        raise Error(f"there is nothing to merge: that is all one, {first.path}")
    else:
        terms = [_term(view, entity) for entity in entities]
    for other in by_doi(view, str(fields.get("doi", ""))):
        if other.path != first.path:
            raise Error(f"{other.path} has that DOI; if the two are one, use `kg merge`")
    values = {name: "" if value is None else value for name, value in fields.items()}
    return decisions.checked(action, {**values, about: list(dict.fromkeys(terms))})


def decisions_in(view: View, path: Path) -> list[Decision]:
    """Gives the decisions in a list of doubts, but for those that have been made."""
    decided = list(_answers(view, path))
    view.progress(counted(len(decided), "new decision"), 0, -1)
    return decided


def _answers(view: View, path: Path) -> Iterator[Decision]:
    from kg.jobs.sheets import rows_of

    made = {replace(each, line=0) for each in decisions.DecisionsFile(view.folder).decisions}
    for number, row in enumerate(rows_of(path), 2):
        answer, pair = row.get("decision", "").lower(), [row.get("left", ""), row.get("right", "")]
        if answer and (answer not in ANSWERS or not all(pair)):
            raise Error(
                f"{path}: row {number} needs left, right, and the decision same or different"
            )
        if answer and identify(view, pair[0]) != identify(view, pair[1]):
            decided = decision(view, ANSWERS[answer], pair, {})
            # The two are apart, so an earlier merge has been overruled, but a split still holds.
            if decided.action == "merge" or decided not in made:
                yield decided


def _term(view: View, entity: Entity) -> str:
    if isinstance(entity, Publication):
        return _publication_term(view, entity)
    if isinstance(entity, Person):
        return _person_term(view, entity)
    if isinstance(entity, Institution):
        return f"ror:{entity.ror}" if entity.ror else _institution_term(view, entity)
    return _venue_term(view, entity.path)


def _venue_term(view: View, path: str) -> str:
    if known := dblp_iri(path):
        return "dblp:" + known.removeprefix(f"{DBLP}streams/")
    if path.startswith("streams/issn/"):
        return "issn:" + path.removeprefix("streams/issn/")
    work = view.index.first_in(path).work
    has_namesake = any(
        other != path and isinstance(mention, VenueMention) and is_named(mention, work.venue)
        for mention, other in view.index.mentions(VENUES, [venue_key(work.venue)])
    )
    return f"{work.venue} @ {work.kind}" if has_namesake else work.venue


def _institution_term(view: View, institution: Institution) -> str:
    """Names it as an address does, since its own name and country may be corrected ones."""
    blocks = [
        key
        for name in institution.names
        for key in INSTITUTIONS.keys(InstitutionMention(name, "", ()))
    ]
    own = (
        each for each, path in view.index.mentions(INSTITUTIONS, blocks) if path == institution.path
    )
    return max(term_for(m.name, m.country) for m in own if isinstance(m, InstitutionMention))


def _person_term(view: View, person: Person) -> str:
    if dblp_iri(person.path):
        return f"pid:{person.pid}"
    namesakes = view.index.signatures_like(person)
    own = [each for each, path in namesakes if path == person.path]
    if person.path.startswith("pid/orcid/") and any(s.signature.orcid for s in own):
        return f"orcid:{person.orcid}"
    signature = own[0].signature
    rivals = {
        spelling(name)
        for each, path in namesakes
        if path != person.path
        for name in (each.signature.name, *each.signature.variants)
    }
    if spelling(signature.name) not in rivals:
        return str(signature.name)
    return _signature_term(view, signature.name, own[0].publication_path)


def _signature_term(view: View, name: Name, path: str) -> str:
    signed = view.index.entity(path)
    if isinstance(signed, Volume):
        return f"{name} @ {signed.container.title}"
    assert isinstance(signed, Publication)
    # Unlike an identifier or a key, a key that we made does not outlive an edit of the title.
    term = _publication_term(view, signed)
    paper = view.records(signed)[0].work.title if parse_described(term) else term
    return f"{name} @ {paper}"


def _publication_term(view: View, publication: Publication) -> str:
    paths = view.index.identified_by(identifiers := publication.work.identifiers)
    if own := [each for each in identifiers if len(paths[each]) == 1]:
        return own[0]
    records = view.records(publication)
    return record_term(next((record for record in records if record.key), records[0]))


def _without_papers(view: View, person: Person, papers: list[Publication]) -> list[str]:
    own = {each.publication_path: each for each in view.index.signatures_of(person)}
    leaving = [paper.path for paper in papers]
    if foreign := [path for path in leaving if path not in own]:
        raise Error(f"{person.name} has not signed {foreign[0]}")
    if not (staying := [path for path in own if path not in leaving]):
        raise Error(f"that would leave {person.name} with no publication")
    return [_signature_term(view, own[at].signature.name, at) for at in (staying[0], *leaving)]


def _parts(view: View, entity: Entity, given: Sequence[str]) -> list[str]:
    """Gives the records of a publication, or the spellings of a name, that are to stand apart."""
    if isinstance(entity, Publication):
        if len(entity.records) == 1:
            raise Error(f"there is nothing to split: {entity.path} has one record")
        named = [record_term(record) for text in given for record, _ in records_named(view, text)]
        rest = [term for term in map(record_term, view.records(entity)) if term not in named]
        return [*rest[:1], *named] if named else rest
    names = kind_of(entity).names(entity)
    spelled = {text_key(name): name for name in names}
    chosen = [spelled[key] for key in map(text_key, given) if key in spelled]
    if len(set(chosen)) < 2:
        papers = ", or the person and a publication" if isinstance(entity, Person) else ""
        raise Error(f"give two of the names {'; '.join(names[:10])}{papers}")
    return chosen
