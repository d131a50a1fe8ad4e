"""The command that checks references."""

import json
import sys
from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.options import Folder, opened
from kg.cli.output import plain, print_csv, say

if TYPE_CHECKING:
    from kg.jobs.verify.verdicts import Verdict

Format = StrEnum("Format", ["table", "csv", "json"])
COLUMNS = ["key", "line", "verdict", "differences", "found", "notes"]


def verify(
    file: Annotated[Path, typer.Argument(help="References in any format; - for standard input.")],
    online: Annotated[bool, typer.Option("--online", help="Also ask Crossref and others.")] = False,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 unless all are confirmed.")
    ] = False,
    format: Annotated[Format, typer.Option("--format", "-f")] = Format.table,
    workspace: Folder = None,
) -> None:
    """Check which references are real, and change nothing."""
    with opened(workspace) as library:
        verdicts = library.verify(sys.stdin.buffer if file == Path("-") else file, online=online)
    if format is Format.json:
        print(json.dumps([asdict(verdict) for verdict in verdicts], ensure_ascii=False, indent=1))
    elif format is Format.csv:
        rows = (
            (v.key, v.line or "", v.verdict, "; ".join(v.differences), v.found, "; ".join(v.notes))
            for v in verdicts
        )
        print_csv(COLUMNS, rows)
    else:
        _print_table(verdicts)
    counts = Counter(verdict.verdict for verdict in verdicts)
    say("; ".join(f"{verdict}: {count:,}" for verdict, count in counts.most_common()))
    if strict and counts["confirmed"] < len(verdicts):
        raise typer.Exit(1)


def _print_table(verdicts: "list[Verdict]") -> None:
    """Puts the reasons under each row, since a terminal would cut them off beside it."""
    width = min(max(len(verdict.key) for verdict in verdicts), 30)
    for verdict in verdicts:
        print(f"{plain(verdict.key):{width}}  {verdict.verdict:11}  {plain(verdict.cited)[:100]}")
        is_confirmed = verdict.verdict == "confirmed"
        matched_work = () if is_confirmed or not verdict.found else (verdict.found,)
        for reason in (*verdict.differences, *matched_work, *verdict.notes):
            print(f"    {plain(reason)}")
