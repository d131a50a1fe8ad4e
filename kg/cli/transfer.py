"""Commands that take the graph elsewhere."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli import options
from kg.cli.options import opened
from kg.cli.output import say
from kg.errors import Error

Format = StrEnum(
    "Format", ["nt", "nq", "ttl", "jsonld", "xml", "bibtex", "ris", "csl", "csv", "parquet"]
)
Keys = StrEnum("Keys", ["own", "generated"])
NETWORKS = "coauthors, institutions, keywords, author-keywords, citations, cocitation or coupling."
EXTENSIONS = {".bib": "bibtex", ".json": "csl", ".rdf": "xml"} | {f".{f}": f for f in Format}


def export(
    format: Annotated[
        Format | None, typer.Option("--format", "-f", help="Default: by the file's name, or nt.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    query: options.Narrowing = None,
    parameters: options.Parameters = None,
    shard_mb: Annotated[
        float | None, typer.Option(help="Write gzipped shards of this size into the folder -o.")
    ] = None,
    new_since: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE", help="Only what these sources lack.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this source's entries, completed.")
    ] = None,
    keys: Annotated[Keys, typer.Option(help="The sources' citation keys, or ours.")] = Keys.own,
    replace: options.Replace = False,
    workspace: options.Folder = None,
) -> None:
    """Write the graph, or its publications."""
    extension = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    if extension and not (format or shard_mb or extension in EXTENSIONS):
        known = ", ".join(EXTENSIONS)
        raise Error(f"no format has the extension {extension}; use {known}, or give --format")
    with opened(workspace) as library:
        notes = library.export(
            output or sys.stdout.buffer,
            format or EXTENSIONS.get(extension, "nt"),
            shard_mb=shard_mb,
            new_since=new_since or (),
            source=source,
            keys=keys,
            replace=replace,
            **options.narrowed_by(query, parameters),
        )
    for note in notes:
        say(note)


def network(
    kind: Annotated[str, typer.Argument(help=NETWORKS)],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .gexf, .graphml or .json file.")
    ],
    format: Annotated[
        str | None, typer.Option("--format", "-f", help="gexf, graphml or vosviewer.")
    ] = None,
    min_weight: Annotated[int, typer.Option(min=1, help="Leave out weaker links.")] = 1,
    query: options.Narrowing = None,
    parameters: options.Parameters = None,
    replace: options.Replace = False,
    workspace: options.Folder = None,
) -> None:
    """Write a network for Gephi or VOSviewer."""
    with opened(workspace) as library:
        narrowing = options.narrowed_by(query, parameters)
        library.network(kind, output, format, min_weight=min_weight, replace=replace, **narrowing)


def push(
    url: str,
    graph: options.Graph = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Even if others filled the graph.")
    ] = False,
    workspace: options.Folder = None,
) -> None:
    """Load the graph into another SPARQL store."""
    with opened(workspace) as library:
        library.push(url, graph=graph, replace=replace)
        triples = library.status().triples
    print(f"pushed {triples:,} triples, and the graph of each source")
