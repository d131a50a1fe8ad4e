"""Commands that make something to show."""

from pathlib import Path
from typing import Annotated

import typer

from kg.clean.numbers import counted
from kg.cli import options
from kg.cli.options import opened
from kg.cli.output import plain, say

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
        str, typer.Option(metavar="NAME|FILE", help="apa, ieee, acm or a CSL file.")
    ] = "apa",
    format: Annotated[str, typer.Option("--format", "-f", help="text, html or markdown.")] = "text",
    query: options.Narrowing = None,
    parameters: options.Parameters = None,
    workspace: options.Folder = None,
) -> None:
    """Print a formatted reference list."""
    with opened(workspace) as library:
        entries = library.cite(style, format, **options.narrowed_by(query, parameters))
    start, item, end = LISTS[format]
    print("\n".join(filter(None, (start, *(item.format(plain(each)) for each in entries), end))))
