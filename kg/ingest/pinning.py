"""Notes what the terms of a decision mean now, if it was typed or stored without subjects."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from kg.clean.identifiers import clean_doi
from kg.clean.names import name_block, parse_name, without_dblp_number
from kg.clean.text import text_key
from kg.model import (
    Decision,
    Fingerprint,
    Person,
    PersonMention,
    Publication,
    Record,
    Subject,
    Volume,
)
from kg.resolve.people.decisions import is_spelled
from kg.resolve.people.mentions import identifier_in, sort_key
from kg.resolve.publications.fingerprints import distance
from kg.store.decided import as_seen, rivals_of, signature_subjects
from kg.store.index import Index

# How format 1 names a record without a key: "refs.ris#7bd2f2acb7 (varnholt 2020: Queue Lengths)".
DESCRIBED = re.compile(r"(?s)(.+?#[0-9a-f]{10}(?:~\d+)?) \((\S*) (\d{0,4}): (.*)\)")
Subjects = tuple[Subject, ...]
Signed = list[tuple[PersonMention, str]]  # Each with the path of its person.


def open_terms(decision: Decision) -> list[str]:
    """Gives the terms that need subjects and have none."""
    if decision.about not in ("publications", "people"):
        return []
    pinned = dict(decision.subjects)
    return [t for t in dict.fromkeys(decision.terms) if t not in pinned and not identifier_in(t)]


def pinned(
    index: Index, decisions: Sequence[Decision], *, is_last: bool
) -> dict[Decision, Decision]:
    """Gives the decisions for which subjects are found, each with its new form.

    At the last attempt, a term that fits several things gets an empty list, and so does a key that
    is gone, since it would pass to another record. Any other term waits for its subject.
    """
    changed = {}
    for decision in filter(open_terms, decisions):
        if decision.about == "publications":
            subjects_by_term, rivals = _of_records(index, decision, decisions)
        else:
            subjects_by_term, rivals = _of_signatures(index, decision), ()
        gone = {
            term: ()
            for term in open_terms(decision)
            if "#" in term and term not in subjects_by_term
        }
        if new := [
            (term, subjects)
            for term, subjects in (subjects_by_term | gone).items()
            if subjects or is_last
        ]:
            subjects = (*decision.subjects, *new)
            changed[decision] = replace(
                decision, subjects=subjects, rivals=decision.rivals or rivals
            )
    return changed


def _of_records(
    index: Index, decision: Decision, others: Iterable[Decision]
) -> tuple[dict[str, Subjects], Subjects]:
    """Finds the papers that a decision's open terms name, and others that could pass for them.

    A term that names several different works gets no subjects.
    """
    subjects_by_term: dict[str, Subjects] = {}
    named: list[Record] = []
    fix_by_doi = {
        f"doi:{clean_doi(dict(d.fields).get('doi', ''))}": d for d in others if d.subjects
    }
    for term in open_terms(decision):
        described = DESCRIBED.fullmatch(term)
        id = described[1] if described else term
        records = [r for r, _ in index.records_with([id]) if id in (r.id, *r.work.identifiers)]
        subjects = tuple(Subject.of(record.work) for record in sorted(records, key=lambda r: r.id))
        if subjects:
            is_one = all(
                distance(subjects[0].fingerprint, s.fingerprint) is not None for s in subjects
            )
            subjects_by_term[term] = subjects if is_one else ()
            named += records
        elif described:
            _, family, year, title = described.groups()
            subjects_by_term[term] = (
                Subject(Fingerprint(title, family, int(year) if year else None, ())),
            )
        elif term in fix_by_doi:
            subjects_by_term[term] = tuple(fix_by_doi[term].all_subjects)
    return subjects_by_term, rivals_of(index, named)


def _of_signatures(index: Index, decision: Decision) -> dict[str, Subjects]:
    """Finds the signatures that each name in a decision about people means now.

    Except in a split, a name that fits several people gets no subjects.
    """
    named = {term: signed for term in open_terms(decision) if (signed := _signed(index, term))}
    people = {term: {path for _, path in signed} for term, signed in named.items()}
    people |= {term: set(index.having(term)) for term in filter(identifier_in, decision.terms)}
    subjects_by_term: dict[str, Subjects] = {}
    for term, signed in named.items():
        # A name may also stand on papers of the person with whom it is to be merged.
        sole = (paths for other, paths in people.items() if other != term and len(paths) == 1)
        meant = index.entities(people[term].difference(*sole) or people[term])
        if decision.action == "split":
            subjects_by_term[term] = signature_subjects(index, (mention for mention, _ in signed))
        elif len(meant) == 1 and isinstance(meant[0], Person):
            subjects_by_term[term] = signature_subjects(index, as_seen(index, meant[0]))
        else:
            subjects_by_term[term] = ()
    return subjects_by_term


def _signed(index: Index, term: str) -> Signed:
    """Gives the signatures of a name. "Jun Chen @ PAPER" means those on one paper."""
    text, _, paper = term.partition(" @ ")
    if not (name := parse_name(plain := without_dblp_number(text), given_first=True)):
        return []
    in_block = sorted(index.signatures([name_block(name)]), key=lambda pair: sort_key(pair[0]))
    signed = [
        (mention, path)
        for mention, path in in_block
        if (
            is_spelled(mention.signature, name)
            if text == plain
            else mention.signature.dblp_name == text
        )
    ]
    if not paper:
        return signed
    papers = index.entities({mention.publication_path for mention, _ in signed})
    costs = {e.path: cost for e in papers if (cost := _cost_of_naming(e, paper)) is not None}
    best = {path for path, cost in costs.items() if cost == min(costs.values())}
    return [(mention, path) for mention, path in signed if mention.publication_path in best]


def _cost_of_naming(entity: object, text: str) -> float | None:
    """Tells how far a record's id, an identifier or a title is from naming a paper or a volume."""
    if isinstance(entity, Volume):
        return 0 if text_key(entity.container.title) == text_key(text) else None
    assert isinstance(entity, Publication)
    if text.lower() in map(str.lower, (*entity.records, *entity.work.identifiers)):
        return 0
    titles = (replace(fingerprint, identifiers=()) for fingerprint in entity.fingerprints)
    costs = (distance(replace(title, title=text), title) for title in titles)
    return min((cost for cost in costs if cost is not None), default=None)
