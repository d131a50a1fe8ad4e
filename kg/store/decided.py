"""Finds in the index the subjects for a new decision, and the entities of a stored one.

A decision is a user's merge, split or fix. Its terms are the names or identifiers that it lists,
and a side is what one term means now. Its subjects are the papers that it was made about.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, cast

from msgspec.structs import replace

from kg.clean.spellings import spelling
from kg.kinds import DECIDABLE
from kg.model import Decision, Person, PersonMention, Publication, Record, Subject, Volume
from kg.resolve.clusters import Cluster
from kg.resolve.people.decisions import is_spelled, is_telling
from kg.resolve.people.mentions import signed_as
from kg.resolve.publications.decisions import cost, subject_keys
from kg.store.index import Index
from kg.store.subjects import NO_PAPER

SAMPLED = 3  # Signatures that stand for a person, so that the loss of one paper does no harm.


def sides_of(index: Index, decision: Decision) -> list[list[str]]:
    """Gives the paths of the entities that each term means now, the main one first.

    It asks the resolver's own question of the stored mentions that share a key with the decision.
    """
    kind = DECIDABLE[decision.about]
    near_decisions = (
        m for m, _ in index.mentions(kind, kind.keys(decision)) if isinstance(m, Decision)
    )
    # A term may be a name or a title that an earlier fix has set.
    fixes = sorted((d for d in near_decisions if d.action == "fix"), key=lambda fix: fix.line)
    with_keys = index.mentions(
        kind, [key for related in (decision, *fixes) for key in kind.keys(related)]
    )
    near = [
        (mention, path)
        for mention, path in with_keys
        if not isinstance(mention, Decision | Subject)
    ]
    clusters: dict[str, Cluster] = defaultdict(lambda: Cluster([]))
    for at, (_, path) in enumerate(near):
        clusters[path].members.append(at)
    clustering = kind.clustering([cast(Any, mention) for mention, _ in near], clusters.values())
    clustering.fixes = fixes
    return [
        list(dict.fromkeys(near[at][1] for at in (clustering.main_member(side), *side)))
        if side
        else []
        for side in clustering.sides(decision)
    ]


def records_of(index: Index, publication: Publication) -> list[Record]:
    by_id = {record.id: record for record, _ in index.records_with(publication.records)}
    return [by_id[record] for record in publication.records]


def rivals_of(index: Index, records: Sequence[Record]) -> tuple[Subject, ...]:
    """Gives the records of other publications that could pass for these after an edit."""
    subjects, ids = (
        [Subject.of(record.work) for record in records],
        {record.id for record in records},
    )
    near = index.records_with(
        [*ids, *(key for subject in subjects for key in subject_keys(subject))]
    )
    own_paths = {path for record, path in near if record.id in ids}
    others = (
        Subject.of(r.work)
        for r, path in sorted(near, key=lambda e: e[0].id)
        if path not in own_paths
    )
    return tuple(dict.fromkeys(o for o in others if any(cost(subject, o) for subject in subjects)))


def sampled(signed: Sequence[PersonMention]) -> list[PersonMention]:
    """Gives a few of a person's signatures, with each spelling among them."""
    first = {spelling(mention.signature.name): mention for mention in reversed(signed)}
    return list(dict.fromkeys([*signed[:SAMPLED], *first.values()]))


def as_seen(index: Index, person: Person) -> list[PersonMention]:
    """Gives the signatures that identify a person: a few if the name is clear, else all."""
    signed = index.signatures_of(person)
    is_clear = not person.is_ambiguous and any(is_telling(mention.signature) for mention in signed)
    return sampled(signed) if is_clear else signed


def signature_subjects(index: Index, signed: Iterable[PersonMention]) -> tuple[Subject, ...]:
    """Describes each signature by its name and its paper, so that it is found after a rebuild."""
    subjects = []
    for mention in signed:
        name, path = mention.signature.name, mention.publication_path
        paper = index.entity(path)
        subject = Subject(NO_PAPER)
        if isinstance(paper, Publication):
            subject = Subject.of(records_of(index, paper)[0].work)
            earlier = (*paper.work.authors, *paper.work.editors)[: mention.position]
        else:
            earlier = cast(Volume, paper).container.editors[: mention.position]
        occurrence = 1 + sum(is_spelled(other, name) for other in earlier)
        subjects.append(
            replace(subject, name=signed_as(mention.signature), occurrence=occurrence, path=path)
        )
    return tuple(subjects)
