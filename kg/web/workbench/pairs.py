"""The pairs that the workbench asks about: doubts, and merges that can be taken apart."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from kg.ingest.batches import batched
from kg.jobs.deciding import about_entities, about_parts
from kg.kinds import kind_of
from kg.model import Decision, Entity, Person, Publication, Reason
from kg.view.explaining import described, doubts, explain
from kg.view.lookup import Hit, hit
from kg.view.state import View


class Column(NamedTuple):
    entity: Hit
    fields: dict[str, str]


class Pair(NamedTuple):
    """Two things to compare, with the decision to record for each answer.

    Both decisions are made up when the pair is shown, so they refer to what the user saw.
    """

    why: str
    columns: list[Column]
    same: Decision
    different: Decision


Pairs = list[Callable[[], Pair]]  # Only those on the page are worked out.


def open_doubts(view: View, noun: str) -> Pairs:
    """Gives the doubts about one type of entity, or all for "", as functions that build a Pair."""

    def pair(why: str, iris: list[str]) -> Pair:
        entities = view.entities(iris)
        columns = [Column(hit(view, entity), explain(view, entity).fields) for entity in entities]
        return Pair(
            why, columns, *(about_entities(view, action, entities) for action in ("merge", "split"))
        )

    wanted = (doubt for doubt in doubts(view) if noun in ("", doubt.left.type))
    return [partial(pair, doubt.why, [doubt.left.iri, doubt.right.iri]) for doubt in wanted]


def open_merges(view: View, noun: str) -> Pairs:
    """Gives the merges open to review, the least likely first, as functions that build a Pair."""

    def pair(path: str, merge: Reason) -> Pair:
        (entity,), names = view.index.entities([path]), (merge.left, merge.right)
        columns = [_part(view, entity, name) for name in names]
        answers = (about_parts(view, action, entity, names) for action in ("merge", "split"))
        return Pair(merge.rule, columns, *answers)

    merges = {
        (entity.path, frozenset((merge.left, merge.right))): merge
        for paths in batched(view.index.with_open_merges(), 1000)
        for entity in view.index.entities(paths)
        for merge in kind_of(entity).merges(entity)
        if merge.is_open and noun in ("", kind_of(entity).noun)
    }
    ranked = sorted(merges.items(), key=lambda item: item[1].likelihood)
    return [partial(pair, path, merge) for (path, _), merge in ranked]


def _part(view: View, entity: Entity, name: str) -> Column:
    """Describes one record of a publication, or one spelling of a name."""
    whole = hit(view, entity)
    if isinstance(entity, Publication):
        fields = next(claim.fields for claim in explain(view, entity).records if claim.id == name)
        return Column(Hit(whole.iri, whole.type, fields["title"], name), fields)
    fields = {"name": name}
    if isinstance(entity, Person):
        signed = (m for m in view.index.signatures_of(entity) if str(m.signature.name) == name)
        fields["signed"] = described(view, [mention.publication_path for mention in signed])
    return Column(Hit(whole.iri, whole.type, name, f"now in {whole.label}"), fields)
