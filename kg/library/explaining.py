"""Why an entity is as it is, and which pairs might be one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kg.clean.spellings import could_be_same
from kg.clean.text import text_key
from kg.clean.venues import venues_agree
from kg.ingest.pool import batched
from kg.library.lookup import Hit, hit
from kg.library.view import View
from kg.model import Entity, Person, Publication, Reason, Record, Venue, Work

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


def _same_authors(one: Work, other: Work) -> bool:
    """Initials, a cut list and an unknown order say less, but nothing else."""
    if len(one.authors) != len(other.authors) and not (one.truncated or other.truncated):
        return False
    pairs = zip(one.authors, other.authors, strict=False)
    if one.ordered and other.ordered:
        return all(could_be_same(a.name, b.name) for a, b in pairs)
    return all(any(could_be_same(a.name, b.name) for b in other.authors) for a in one.authors[:50])


AGREEMENT: dict[str, Callable[[Work, Work], bool]] = {
    "title": lambda a, b: text_key(a.title) == text_key(b.title),
    "authors": _same_authors,
    "venue": lambda a, b: a.stream == b.stream != "" or venues_agree(a.venue, b.venue),
    "pages": lambda a, b: b.pages.startswith(f"{a.pages}-"),
    "kind": lambda a, b: a.kind == "misc",
    "doi": lambda a, b: set(a.dois) <= set(b.dois),
}


def fields_of(work: Work) -> Fields:
    return {
        "title": work.title,
        "authors": work.author_list + ", and others" * work.truncated,
        "year": str(work.year or ""),
        "venue": work.venue,
        "volume": work.volume,
        "issue": work.issue,
        "pages": work.pages,
        "kind": str(work.kind),
        "doi": " ".join(work.dois),
    }


def _claim(record: Record, fused: Work) -> Claim:
    own, chosen = fields_of(record.work), fields_of(fused)
    differing = [name for name, value in own.items() if value and value != chosen[name]]
    conflicts = [n for n in differing if not (n in AGREEMENT and AGREEMENT[n](record.work, fused))]
    return Claim(record.id, record.source, record.line, own, conflicts, list(record.repairs))


def _reasons(entity: Entity) -> Sequence[Reason]:
    if not isinstance(entity, Publication | Person | Venue):
        return ()
    candidates = entity.candidates if isinstance(entity, Person) else ()
    return [
        *entity.doubts,
        *(Reason(entity.path, path, "an ambiguous name") for path in candidates),
    ]


def explain(view: View, entity: Entity) -> Explanation:
    fields, claims = {}, []
    if isinstance(entity, Publication):
        fields = fields_of(entity.work)
        claims = [_claim(record, entity.work) for record in view.records(entity)]
    elif isinstance(entity, Person):
        fields = {"names": "; ".join(entity.names), "pid": entity.pid, "orcid": entity.orcid}
        latest = view.index.entities(view.index.holders_of(entity.path, entity.name, 3))
        fields["signed"] = "; ".join(hit(view, each).label for each in latest)
    elif isinstance(entity, Venue):
        fields = {"names": "; ".join(entity.titles), "issn": " ".join(entity.issns)}
    merges = entity.merges if isinstance(entity, Publication | Person | Venue) else ()
    why = {reason.right: reason.rule for reason in _reasons(entity)}
    near = [(hit(view, other), why[other.path]) for other in view.index.entities(why)]
    return Explanation(hit(view, entity), fields, claims, list(merges), near)


def doubts(view: View) -> Iterator[Doubt]:
    """Each pair once: publications, then venues, then people."""
    seen = set()
    for paths in batched(sorted(view.index.in_doubt(), key=lambda p: p.startswith("pid/")), 1000):
        entities = view.index.entities(paths)
        others = view.index.entities({each.right for e in entities for each in _reasons(e)})
        hits = {entity.path: hit(view, entity) for entity in (*entities, *others)}
        for reason in (reason for entity in entities for reason in _reasons(entity)):
            if (pair := frozenset((reason.left, reason.right))) not in seen:
                seen.add(pair)
                yield Doubt(hits[reason.left], hits[reason.right], reason.rule)
