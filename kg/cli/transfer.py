"""Commands that take the graph elsewhere."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli import options
from kg.cli.options import opened
from kg.errors import Error

Format = StrEnum(
    "Format", ["nt", "nq", "ttl", "jsonld", "xml", "bibtex", "ris", "csl", "csv", "parquet"]
)
EXTENSIONS = {".bib": "bibtex", ".json": "csl", ".rdf": "xml"} | {f".{f}": f for f in Format}


def export(
    format: Annotated[
        Format | None, typer.Option("--format", "-f", help="Default: by the file's name, or nt.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    query: Annotated[
        str | None,
        typer.Option(metavar="TEXT|FILE|NAME", help="Only the publications in its result."),
    ] = None,
    parameters: options.Parameters = None,
    shard_mb: Annotated[
        float | None, typer.Option(help="Write gzipped shards of this size into the folder -o.")
    ] = None,
    workspace: options.Folder = None,
) -> None:
    """Write the graph, or its publications."""
    extension = Path(output.name.lower().removesuffix(".gz")).suffix if output else ""
    if extension and not (format or shard_mb or extension in EXTENSIONS):
        known = ", ".join(EXTENSIONS)
        raise Error(f"no format has the extension {extension}; use {known}, or give --format")
    if parameters and query is None:
        raise typer.BadParameter("parameters need a --query")
    with opened(workspace) as library:
        library.export(
            output or sys.stdout.buffer,
            format or EXTENSIONS.get(extension, "nt"),
            query=query and options.query_named(query),
            parameters=options.assignments(parameters),
            shard_mb=shard_mb,
        )


def push(url: str, graph: options.Graph = None, workspace: options.Folder = None) -> None:
    """Load the graph into another SPARQL store."""
    with opened(workspace) as library:
        library.push(url, graph=graph)
        triples = library.status().triples
    print(f"pushed {triples:,} triples, and the graph of each source")
