"""Reads the answers in a list of doubts, as `kg review` writes it."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.errors import Error
from kg.jobs.deciding import decision
from kg.jobs.sheets import rows_of
from kg.model import Decision, Entity
from kg.store.decided import sides_of
from kg.view.lookup import identify
from kg.view.state import View

ANSWERS = {
    **dict.fromkeys(("same", "merge", "yes", "y", "m"), "merge"),
    **dict.fromkeys(("different", "apart", "split", "no", "n", "a"), "split"),
}


def decisions_in(view: View, path: Path) -> list[Decision]:
    """Gives the answers that are new or have changed. Of two for one pair, the later counts."""
    decided = list({each.pair: each for each in _answers(view, path)}.values())
    view.progress(counted(len(decided), "new decision"), 0, -1)
    return decided


def _answers(view: View, path: Path) -> Iterator[Decision]:
    made = [each for each, is_lapsed in view.index.decisions().items() if not is_lapsed]
    earlier = {each.pair: each for each in made}
    for number, row in enumerate(rows_of(path), 2):
        answer, given = row.get("decision", "").lower(), [row.get("left", ""), row.get("right", "")]
        if not answer:
            continue
        if answer not in ANSWERS or not all(given):
            raise Error(
                f"{path}: row {number} needs left, right, and the decision same or different"
            )
        action, pair = ANSWERS[answer], tuple(sorted(view.iris.path(iri) or iri for iri in given))
        left, right = (identify(view, text) for text in given)
        old = earlier.get(pair)
        if left != right:
            # The two are apart, so an earlier merge has been overruled, but a split still holds.
            if not (old and old.action == action == "split"):
                yield replace(decision(view, action, given, {}), pair=pair)
        elif action == "split" and (old := old or _only_merge(view, left, made)):
            yield replace(old, action=action, pair=pair)
        elif action == "split":
            advice = "take them apart with `kg split`"
            view.progress(f"{path}: the two in row {number} have become one; {advice}", 0, -1)


def _only_merge(view: View, entity: Entity, made: list[Decision]) -> Decision | None:
    """Finds the merge that was made outside a list of doubts, if the entity has just one."""
    merges = (each for each in made if each.action == "merge" and len(each.terms) == 2)
    own = [m for m in merges if all(side[:1] == [entity.path] for side in sides_of(view.index, m))]
    return own[0] if len(own) == 1 else None
