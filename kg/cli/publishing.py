"""Commands that make something to show."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from kg.clean.numbers import counted
from kg.cli import options
from kg.cli.options import opened
from kg.cli.output import plain, say

# What each format writes before a list, around each item, and after the list.
LISTS = {
    "text": ("", "{}", ""),
    "markdown": ("", "- {}", ""),
    "html": ("<ul>", "<li>{}</li>", "</ul>"),
}


def site(folder: Path, workspace: options.Folder = None) -> None:
    """Write a static site."""
    with opened(workspace) as library:
        changed = library.site(folder)
    say(f"{counted(changed, 'file')} changed; open {folder / 'index.html'}")


def cite(
    style: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="apa, ieee, acm, or any CSL style.")
    ] = "apa",
    format: Annotated[str, typer.Option("--format", "-f", help="text, html or markdown.")] = "text",
    by: Annotated[str | None, typer.Option(metavar="kind|year", help="Make sections.")] = None,
    query: options.Narrowing = None,
    parameters: options.Parameters = None,
    workspace: options.Folder = None,
) -> None:
    """Print a formatted reference list."""
    from kg.jobs.references import Heading

    with opened(workspace) as library:
        lines = library.cite(style, format, by=by, **options.narrowed_by(query, parameters))
    start, item, end = LISTS[format]
    blocks: list[str] = []
    for is_heading, run_of_lines in groupby(lines, lambda line: isinstance(line, Heading)):
        items = [line if is_heading else item.format(plain(line)) for line in run_of_lines]
        blocks += items if is_heading else ["\n".join(filter(None, (start, *items, end)))]
    print("\n\n".join(blocks))
