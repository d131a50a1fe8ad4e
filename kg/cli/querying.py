"""Commands that ask the graph."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from kg.cli import options
from kg.cli.options import opened
from kg.cli.output import say, table
from kg.sparql.canned.files import Canned
from kg.sparql.formats import SOLUTIONS, formats_named
from kg.view.binding import query_text
from kg.view.hints import hint_for

Format = StrEnum("Format", ["table", "json", "csv", "tsv", "xml", "ttl", "nt", "jsonld"])


def query(
    query: Annotated[str, typer.Argument(metavar="TEXT|FILE|NAME")],
    parameters: options.Parameters = None,
    format: Annotated[Format, typer.Option("--format", "-f")] = Format.table,
    timeout: options.Timeout = None,
    allow_service: options.Services = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Say which engine ran, and in which order.")
    ] = False,
    workspace: options.Folder = None,
) -> None:
    """Run SPARQL or a canned query."""
    values, format_name = (
        options.assignments(parameters),
        None if format is Format.table else format,
    )
    formats = formats_named(format_name) if format_name else ("json", "ttl")
    asked = options.query_named(query)
    is_typed_sparql = "{" in str(asked)
    overrides = {"timeout": timeout, "allow": tuple(allow_service or ())}
    with (
        options.opened_workspace(workspace, **overrides) as open_workspace,
        open_workspace.reading() as view,
    ):
        result = view.run(text := query_text(view, asked, values), formats, explain=explain)
        view.warn_if_behind()
        is_table = not format_name and result.media_type == SOLUTIONS["json"]
        if is_typed_sparql and (hint := hint_for(view, text, result)):
            say(hint)
    if explain:
        say(f"engine: {result.engine}")
        for number, step in enumerate(result.steps, 1):
            say(f"{number:>3}. {step.pattern}  (matches: {step.matches})")
    if not is_table:
        sys.stdout.buffer.write(result.body and result.body.removesuffix(b"\n") + b"\n")
    elif result.boolean is not None:
        print(str(result.boolean).lower())
    else:
        table(result.columns, (list(row.values()) for row in result))


def queries(workspace: options.Folder = None) -> None:
    """List the canned queries."""
    with opened(workspace) as library:
        canned = library.queries()
    table(["name", "parameters", "summary"], map(_query_row, canned))


def _query_row(query: Canned) -> list[str]:
    usage = " ".join(
        parameter.name if parameter.is_needed else f"[{parameter.name}]"
        for parameter in query.parameters
    )
    return [query.name, usage, f"broken: {query.error}" if query.error else query.summary]


def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...")],
    kind: Annotated[str, typer.Option(help="person, venue, publication, article, book, …")] = "",
    years: options.Years = None,
    venue: Annotated[str, typer.Option(help="Only publications of this venue.")] = "",
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="The most results.")] = 20,
    workspace: options.Folder = None,
) -> None:
    """Search titles, abstracts, people and venues."""
    with opened(workspace) as library:
        hits = library.search(" ".join(words), kind=kind, years=years, venue=venue, limit=limit)
    if hits:
        table(["type", "name", "detail", "IRI"], ([h.type, h.label, h.detail, h.iri] for h in hits))
    else:
        say("nothing found")
