"""Commands that change the sources, and those that report on them."""

import json
import sys
from dataclasses import asdict
from operator import attrgetter
from typing import Annotated

import typer

from kg.clean.numbers import counted
from kg.cli.options import Folder, Replace, Scheduler, Years, opened
from kg.cli.output import by_kind, entity_counts, plain, print_report, say, table
from kg.view.status import Report

EXAMPLES = 3  # Of each kind of problem.


def add(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")],
    name: Annotated[str | None, typer.Option(help="The source's public name.")] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Only records under this dblp key, such as conf/ppopp."),
    ] = None,
    years: Years = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Such as windows-1250; is remembered until it is auto."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a record is skipped.")] = False,
    all: Annotated[bool, typer.Option("--all", help="Harvest even over 10,000 records.")] = False,
    replace: Replace = False,
    scheduler: Scheduler = None,
    workspace: Folder = None,
) -> None:
    """Read files, folders, URLs, DOIs and harvests.

    \b
    A harvest is one of these, or the address of such a page in a browser:
      openalex:ID (or :FILTER)   orcid:ID     dblp:PID       crossref:FILTER
      zotero:groups/N            arxiv:QUERY  pubmed:QUERY   oai:URL
    """
    with opened(workspace) as library:
        report = library.add(
            *sources,
            name=name,
            only=only or (),
            years=years,
            encoding=encoding,
            strict=strict,
            all=all,
            replace=replace,
            scheduler=scheduler,
        )
    _finish(report)


def remove(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...")], workspace: Folder = None
) -> None:
    """Drop sources, and what they alone supplied."""
    with opened(workspace) as library:
        report = library.remove(*sources)
    print_report(report)


def refresh(scheduler: Scheduler = None, workspace: Folder = None) -> None:
    """Read again what has changed."""
    with opened(workspace) as library:
        report = library.refresh(scheduler=scheduler)
    _finish(report)


def _finish(report: Report) -> None:
    """Prints the report, and exits with 1 if a source failed."""
    print_report(report)
    if report.failed:
        raise typer.Exit(1)  # A nightly job must notice.


def status(
    as_json: Annotated[bool, typer.Option("--json", help="For programs.")] = False,
    workspace: Folder = None,
) -> None:
    """List the sources, and what each gave."""
    with opened(workspace) as library:
        totals = library.status()
    if as_json:
        print(json.dumps(asdict(totals), indent=2, ensure_ascii=False))
        return
    counts = ", ".join([*entity_counts(totals), counted(totals.triples, "triple")])
    print(f"{counts} under {totals.base_iri}\n")
    header = ["source", "format", "read", "skipped", "merged away", "unique", "problems", "note"]
    figures = attrgetter("read", "skipped", "merged", "unique", "problems", "error")
    table(
        header,
        ([source.name, ", ".join(source.formats), *figures(source)] for source in totals.sources),
    )


def problems(
    group: Annotated[bool, typer.Option("--group", help="Count them by kind.")] = False,
    kind: Annotated[
        str, typer.Option(metavar="WORDS", help="Only those whose kind has these.")
    ] = "",
    workspace: Folder = None,
) -> None:
    """List all that was skipped or repaired."""
    with opened(workspace) as library:
        chosen = [problem for problem in library.problems() if kind.lower() in problem.kind.lower()]
    if not group:
        sys.stdout.writelines(f"{plain(problem)}\n" for problem in chosen)
        return
    for alike in by_kind(chosen):
        print(f"{len(alike):,} × {plain(alike[0].kind)}")
        sys.stdout.writelines(f"    {plain(problem)}\n" for problem in alike[:EXAMPLES])


def check(workspace: Folder = None) -> None:
    """Validate the graph and the stored sources."""
    with opened(workspace) as library:
        faults = library.check()
    for fault in faults:
        print(plain(fault))
    if faults:
        say(f"error: the check found {counted(len(faults), 'fault')}")
        raise typer.Exit(1)
    print("The graph fits its shapes, and the stored sources are intact.")
