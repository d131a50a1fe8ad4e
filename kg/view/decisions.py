"""Says what decisions are about now, what they have changed, and why one has lapsed.

A decision is a user's merge, split or fix. Its terms are the names or identifiers that it lists,
and a side is what one term means now.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from kg.clean.text import excerpt
from kg.kinds import DECIDABLE, kind_of
from kg.model import (
    Decision,
    Entity,
    InstitutionMention,
    PersonMention,
    Profile,
    Venue,
    VenueMention,
)
from kg.store.decided import sides_of
from kg.view.lookup import Hit, hit
from kg.view.renaming import reach
from kg.view.state import View

IDENTIFIER = re.compile(r"[a-z]+:\S+")
Meant = list[Entity | None]  # The entity that each term of a decision means.


class Seen(NamedTuple):
    """One side of a decision: what it was called, and where it is now, if it is anywhere."""

    label: str
    now: Hit | None


def entities_of(view: View, decision: Decision) -> Meant:
    """Gives the entity that each term of a decision now means, or None where there is none."""
    return [
        view.index.entity(paths[0]) if paths else None for paths in sides_of(view.index, decision)
    ]


def seen_in(view: View, decision: Decision) -> list[Seen]:
    """Gives each side of a decision with its label and the entity that it now means."""
    sides = zip(decision.terms, entities_of(view, decision), strict=True)
    return [
        Seen(_label(view, decision, term), hit(view, entity) if entity else None)
        for term, entity in sides
    ]


def _label(view: View, decision: Decision, term: str) -> str:
    """Gives the label of a decision's term. For an identifier, it is the name in the sources."""
    if not IDENTIFIER.fullmatch(label := decision.label(term)):
        return label
    kind = DECIDABLE[decision.about]
    about_term = replace(decision, terms=(term,))
    for mention, _ in view.index.mentions(kind, kind.keys(about_term)):
        match mention:
            case VenueMention(names=(name, *_)) | InstitutionMention(name=name):
                return name
            case PersonMention(signature=signature) | Profile(names=(signature, *_)):
                return str(signature.name)
    return label


def why_lapsed(view: View, decision: Decision) -> str:
    """Says why a decision no longer applies."""
    subjects = dict(decision.subjects)
    for term, side in zip(decision.terms, seen_in(view, decision), strict=True):
        if subjects.get(term) == ():
            return f"{excerpt(term, 100)} did not name exactly one of the {decision.about}"
        if not side.now and term not in subjects:
            return f"{excerpt(term, 100)} names none of the {decision.about}"
        if not side.now:
            return f"{excerpt(side.label, 100)} is gone, or can no longer be told from another"
    if decision.action == "split":
        return "a later decision merges them"
    is_split_later = any(
        other.action == "split" and other.about == decision.about and other.line > decision.line
        for other in view.index.decisions()
    )
    return (
        "a later decision keeps them apart"
        if is_split_later
        else "dblp now tells these people apart"
    )


def outcome(view: View, decision: Decision, before: Meant) -> Iterator[str]:
    """Yields a line for each thing that a decision has changed."""
    after = list({entity.path: entity for entity in entities_of(view, decision) if entity}.values())
    if decision.action == "merge":
        labels = (f"'{kind_of(entity).label(entity)}'" for entity in before if entity)
        sides = " and ".join(labels)
        if len(after) == 1:
            yield f"merged {sides} into {_named(view, after[0])}"
        else:
            yield f"did not merge {sides}, since a later answer keeps them apart"
    elif decision.action == "split":
        yield from (f"now apart: {_named(view, entity)}" for entity in after)
    elif before[0] and after:
        old, new = (kind_of(entity).fixable(entity) for entity in (before[0], after[0]))
        yield f"fixed {_named(view, after[0])}"
        for name, _ in decision.fields:
            yield f"  {name}: {excerpt(old[name], 200)} is now {excerpt(new[name], 200)}"
        if isinstance(after[0], Venue):
            yield f"  {reach(view.index, after[0])}"


def _named(view: View, entity: Entity) -> str:
    shown = hit(view, entity)
    return (
        f"{shown.label} ({shown.detail}) <{shown.iri}>"
        if shown.detail
        else f"{shown.label} <{shown.iri}>"
    )
