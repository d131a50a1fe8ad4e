"""Reads the answers in a list of doubts, as `kg review` writes it."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from kg.clean.numbers import counted
from kg.clean.text import excerpt
from kg.errors import Error
from kg.jobs.deciding import decision
from kg.jobs.sheets import rows_of
from kg.model import Decision, Entity
from kg.store.decided import sides_of
from kg.view.lookup import hit, identify
from kg.view.state import View

COLUMNS = frozenset({"left", "right", "decision"})
ANSWERS = {
    **dict.fromkeys(("same", "merge", "yes", "y", "m"), "merge"),
    **dict.fromkeys(("different", "apart", "split", "no", "n", "a"), "split"),
}


def decisions_in(view: View, path: Path) -> list[Decision]:
    """Gives the answers that are new or have changed. Of two for one pair, the later counts."""
    decided = list({answer.pair: answer for answer in _answers(view, path)}.values())
    view.progress(counted(len(decided), "new decision"), 0, -1)
    return decided


def _answers(view: View, path: Path) -> Iterator[Decision]:
    """Yields the decisions that the rows ask for, and names the row in any error."""
    made = view.index.decisions()
    earlier = {old.pair: old for old in made}
    for number, row in rows_of(path, COLUMNS.issubset, "left, right and decision"):
        answer, given = row.get("decision", "").lower(), [row.get("left", ""), row.get("right", "")]
        try:
            if answer and (new := _answered(view, answer, given, earlier, made)):
                yield new
        except Error as error:
            raise Error(f"{path}: row {number}: {error}") from None


def _answered(
    view: View,
    answer: str,
    given: list[str],
    earlier: Mapping[tuple[str, ...], Decision],
    made: Iterable[Decision],
) -> Decision | None:
    """Gives the decision that one row's answer asks for, or None if it would change nothing."""
    if answer not in ANSWERS:
        raise Error(f"the decision is {excerpt(answer)}, but must be same or different")
    if not all(given):
        raise Error("it needs the columns left and right")
    action, pair = ANSWERS[answer], tuple(sorted(view.iris.path(iri) or iri for iri in given))
    # The row's IRIs may since have passed to namesakes, but its earlier answer knows who was meant.
    if not (old := earlier.get(pair)):
        left, right = (identify(view, text) for text in given)
        if left != right:
            return replace(decision(view, action, given, {}), pair=pair)
        if action == "split" and not (old := _only_merge(view, left, made)):
            label = excerpt(hit(view, left).label)
            view.progress(f"the two sides of {label} have become one; use `kg split`", 0, -1)
    return replace(old, action=action, pair=pair) if old and old.action != action else None


def _only_merge(view: View, entity: Entity, made: Iterable[Decision]) -> Decision | None:
    """Finds the merge that was made outside a list of doubts, if the entity has just one."""
    merges = (old for old in made if old.action == "merge" and len(old.terms) == 2)
    of_entity = [
        m for m in merges if all(side[:1] == [entity.path] for side in sides_of(view.index, m))
    ]
    return of_entity[0] if len(of_entity) == 1 else None
