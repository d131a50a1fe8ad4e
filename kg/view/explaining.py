"""Why an entity is as it is, and which pairs might be one."""

from collections.abc import Iterator
from dataclasses import dataclass

from kg.ingest.batches import batched
from kg.kinds import kind_of
from kg.model import Entity, Person, Publication, Reason, Record, Work
from kg.model.fields import LABELLED
from kg.view.lookup import Hit, hit
from kg.view.state import View

LISTED_PAPERS = 3
Fields = dict[str, str]


@dataclass(frozen=True)
class Claim:
    """What one record says. `conflicts` names the fields in which the entity says otherwise."""

    id: str
    source: str
    line: int | None
    fields: Fields
    conflicts: list[str]
    repairs: list[str]


@dataclass(frozen=True)
class Explanation:
    entity: Hit
    fields: Fields
    records: list[Claim]
    merges: list[Reason]
    doubts: list[tuple[Hit, str]]


@dataclass(frozen=True)
class Doubt:
    left: Hit
    right: Hit
    why: str


def _claim(record: Record, fused: Work) -> Claim:
    """Gives a record's fields, and names those in which the fused work differs from it."""
    fields = {label: field.text(record.work) for label, field in LABELLED.items()}
    conflicts = [label for label, field in LABELLED.items() if field.conflicts(record.work, fused)]
    return Claim(record.id, record.source, record.line, fields, conflicts, list(record.repairs))


def described(view: View, paths: list[str]) -> str:
    """Names the first few of a person's papers."""
    hits = (hit(view, entity) for entity in view.index.entities(paths[:LISTED_PAPERS]))
    more = [f"and {len(paths) - LISTED_PAPERS:,} more"] if paths[LISTED_PAPERS:] else []
    return "; ".join([*(paper.label for paper in hits), *more])


def explain(view: View, entity: Entity) -> Explanation:
    """Gives an entity's facts, its records, the reasons for its merges, and its doubts."""
    kind = kind_of(entity)
    fields, claims = kind.facts(entity), []
    if isinstance(entity, Publication):
        claims = [_claim(record, entity.work) for record in view.records(entity)]
    elif isinstance(entity, Person):
        paths = [signature.publication_path for signature in view.index.signatures_of(entity)]
        fields["signed"] = described(view, paths)
    why = {reason.right: reason.rule for reason in kind.doubts(entity)}
    near = [(hit(view, other), why[other.path]) for other in view.index.entities(why)]
    return Explanation(hit(view, entity), fields, claims, list(kind.merges(entity)), near)


def doubts(view: View) -> Iterator[Doubt]:
    """Gives each doubt once, the likeliest first."""
    reasons: dict[frozenset[str], Reason] = {}
    for paths in batched(view.index.in_doubt(), 1000):
        for entity in view.index.entities(paths):
            for reason in kind_of(entity).doubts(entity):
                reasons.setdefault(frozenset((reason.left, reason.right)), reason)
    for batch in batched(sorted(reasons.values(), key=lambda reason: -reason.likelihood), 1000):
        entities = view.index.entities({path for r in batch for path in (r.left, r.right)})
        hits = {entity.path: hit(view, entity) for entity in entities}
        yield from (Doubt(hits[reason.left], hits[reason.right], reason.rule) for reason in batch)
