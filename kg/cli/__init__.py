"""The `kg` command. Each subcommand calls `Library` and prints what it gives."""

import os
import sys
from typing import Annotated

import typer

from kg.cli import (
    assistant,
    deciding,
    publishing,
    querying,
    reviewing,
    serving,
    sources,
    transfer,
    verifying,
)
from kg.cli.options import Folder
from kg.cli.output import log_to_stderr, say
from kg.errors import Error

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS = (
    *(sources.add, sources.remove, sources.refresh, serving.serve, assistant.mcp),
    *(querying.query, querying.queries, querying.search, sources.status, sources.problems),
    *(deciding.explain, deciding.review, deciding.merge, deciding.split, deciding.fix),
    *(deciding.undo, reviewing.report, reviewing.conflicts, verifying.verify),
    *(publishing.site, publishing.cite),
    *(transfer.export, transfer.network, sources.check, transfer.push),
)
for command in COMMANDS:
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"bibkg {version('bibkg')}")
        raise typer.Exit


@app.callback()
def options(
    workspace: Folder = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Log what is done.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Turns bibliographic files into one knowledge graph, and serves it."""
    if verbose:
        log_to_stderr("kg")
    if workspace:
        os.environ["KG_WORKSPACE"] = str(workspace)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="kg")
    except (Error, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
