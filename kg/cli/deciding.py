"""Commands that show why things were merged, and those that overrule it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Folder, assignments, opened
from kg.cli.output import plain, print_report, say
from kg.library import Library

if TYPE_CHECKING:
    from kg.view.explaining import Doubt, Explanation

KINDS = ("publication", "person", "venue", "institution")
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="IRIs, DOIs, keys or names.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="An IRI, a DOI, a key or a name.")]


def explain(id: Id, workspace: Folder = None) -> None:
    """Show an entity's records, merges and conflicts."""
    with opened(workspace) as library:
        explanation = library.explain(id)
    lines = [explanation.entity.label, explanation.entity.iri]
    lines += [f"  {name:8} {value}" for name, value in explanation.fields.items() if value]
    for record in explanation.records:
        lines += ["", f"record {record.id}" + (f" (line {record.line})" if record.line else "")]
        lines += [f"  conflict: {name} is {record.fields[name]}" for name in record.conflicts]
        lines += [f"  repair: {repair}" for repair in record.repairs]
    lines += ["", "merged:"] if explanation.merges else []
    lines += [f"  {merge.left} + {merge.right}: {merge.rule}" for merge in explanation.merges]
    lines += ["", "kept apart from:"] if explanation.doubts else []
    lines += [f"  {other.label} <{other.iri}>: {why}" for other, why in explanation.doubts]
    print("\n".join(map(plain, lines)))


def review(
    kind: Annotated[str, typer.Option(help="Only publication, person, venue or institution.")] = "",
    apply: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Take its column decision.")
    ] = None,
    workspace: Folder = None,
) -> None:
    """Go through doubtful pairs; CSV if not on a terminal."""
    with opened(workspace) as library:
        if apply:
            print_report(library.review(apply))
            return
        if kind and kind not in KINDS:
            raise typer.BadParameter(f"the kind must be one of {', '.join(KINDS)}")
        doubts = [doubt for doubt in library.doubts() if kind in ("", doubt.left.type)]
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            _write_csv(doubts)
            return
        for number, doubt in enumerate(doubts, 1):
            if not _ask(library, doubt, f"{number} of {len(doubts)}: {doubt.why}"):
                return
    say("no doubtful pair is left")


def _write_csv(doubts: "list[Doubt]") -> None:
    """Prints the doubts as CSV, with an empty column `decision` for `kg review --apply` to read."""
    from kg.export.table import spreadsheet_row

    sides = [f"{side}{part}" for side in ("left", "right") for part in ("", "_label", "_detail")]
    sys.stdout.write(spreadsheet_row(["type", "why", *sides, "decision"]))
    for doubt in doubts:
        pair = doubt.left, doubt.right
        cells = [cell for side in pair for cell in (side.iri, side.label, side.detail)]
        sys.stdout.write(spreadsheet_row([doubt.left.type, doubt.why, *cells, ""]))


def _ask(library: Library, doubt: "Doubt", heading: str) -> bool:
    """Asks about one pair and applies the answer. Gives False if the user quits."""
    left, right = library.explain(doubt.left.iri), library.explain(doubt.right.iri)
    if left.entity == right.entity:  # An earlier answer has settled it.
        return True
    _side_by_side(heading, left, right)
    answer = ""
    while answer not in ("m", "a", "s", "q"):
        answer = typer.prompt("[m]erge, keep [a]part, [s]kip or [q]uit", default="s").lower()[:1]
    if answer in "ma":
        (library.merge if answer == "m" else library.split)(left.entity.iri, right.entity.iri)
    return answer != "q"


def _side_by_side(heading: str, left: "Explanation", right: "Explanation") -> None:
    """Prints the fields of two entities in two columns, with those that differ in bold."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    sides = (Column(Text(plain(side.entity.detail))) for side in (left, right))
    grid = Table("", *sides, title=Text(heading))
    for name in left.fields:
        values = left.fields[name], right.fields[name]
        if any(values):
            style = "bold" if values[0] != values[1] else "dim"
            grid.add_row(name, *(Text(plain(value[:400]), style) for value in values))
    Console().print(grid)


def merge(ids: Ids, workspace: Folder = None) -> None:
    """Make publications, people, venues or institutions one."""
    with opened(workspace) as library:
        report = library.merge(*ids)
    print_report(report)


def split(ids: Ids, workspace: Folder = None) -> None:
    """Keep records, names, or a person and a paper apart."""
    with opened(workspace) as library:
        report = library.split(*ids)
    print_report(report)


def fix(
    id: Id,
    fields: Annotated[list[str], typer.Argument(metavar="FIELD=VALUE...")],
    workspace: Folder = None,
) -> None:
    """Correct a publication, person, venue or institution."""
    values = {name: given[-1] for name, given in assignments(fields).items()}
    with opened(workspace) as library:
        report = library.fix(id, **values)
    print_report(report)


def undo(workspace: Folder = None) -> None:
    """Take back the last decision."""
    with opened(workspace) as library:
        report = library.undo()
    print_report(report)
