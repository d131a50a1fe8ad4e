"""Commands for a literature review and for a programme committee."""

import sys
from dataclasses import astuple
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import Folder, opened
from kg.cli.output import print_csv, say, table
from kg.errors import Error

ReportFormat = StrEnum("ReportFormat", ["text", "csv", "svg"])
ConflictFormat = StrEnum("ConflictFormat", ["table", "csv", "hotcrp"])


def report(
    format: Annotated[ReportFormat, typer.Option("--format", "-f")] = ReportFormat.text,
    removed: Annotated[
        bool, typer.Option("--removed", help="List the duplicates instead.")
    ] = False,
    workspace: Folder = None,
) -> None:
    """Count a review's records: identified, duplicates, left to screen."""
    from kg.jobs.review.counts import REMOVED_COLUMNS
    from kg.jobs.review.diagram import diagram

    with opened(workspace) as library:
        counts = library.report()
    show = print_csv if format is ReportFormat.csv else table
    if removed:
        show(REMOVED_COLUMNS, map(astuple, counts.removed))
    elif format is ReportFormat.svg:
        sys.stdout.write(diagram(counts))
    else:
        show(["what", "source", "count"], counts.rows())


def conflicts(
    reviewers: Annotated[Path, typer.Argument(metavar="REVIEWERS")],
    authors: Annotated[Path, typer.Argument(metavar="AUTHORS")],
    since: Annotated[
        int, typer.Option(metavar="YEAR", max=2200, help="Older papers do not count.")
    ] = 0,
    format: Annotated[ConflictFormat, typer.Option("--format", "-f")] = ConflictFormat.table,
    workspace: Folder = None,
) -> None:
    """List the conflicts of interest between reviewers and submissions."""
    with opened(workspace) as library:
        rows = library.conflicts(reviewers, authors, since=since)
    if format is not ConflictFormat.hotcrp:
        header = ["paper", "verdict", "reviewer", "email", "author", "evidence"]
        (print_csv if format is ConflictFormat.csv else table)(header, map(astuple, rows))
        return
    pairs = [row for row in rows if row.paper and row.reviewer]
    if lacking := next((pair.reviewer for pair in pairs if not pair.email), None):
        raise Error(f"HotCRP knows reviewers by email, and {lacking} has none in {reviewers}")
    print_csv(
        ["paper", "action", "email"],
        dict.fromkeys((pair.paper, "conflict", pair.email) for pair in pairs),
    )
    unknown = (row.reviewer or row.author for row in rows if not (row.paper and row.reviewer))
    for name in dict.fromkeys(unknown):
        say(f"not found, so not checked for shared papers: {name}")
