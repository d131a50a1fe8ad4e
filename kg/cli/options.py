"""What several commands take, and the library that they open with it."""

import atexit
import io
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import Annotated, Any, BinaryIO, cast

import typer

from kg.cli.output import Bar
from kg.library import Library
from kg.store import cache
from kg.store.outputs import Hashing, Outputs
from kg.view.workspace import Overrides, Workspace

Folder = Annotated[
    Path | None, typer.Option("--workspace", "-w", help="Default: $KG_WORKSPACE or ./kg-data.")
]
Timeout = Annotated[
    float | None, typer.Option(metavar="SECONDS", min=0.001, help="The time limit of a query.")
]
Services = Annotated[
    list[str] | None, typer.Option(metavar="URL", help="Also let SERVICE call this endpoint.")
]
Parameters = Annotated[
    list[str] | None,
    typer.Option("--param", "-p", metavar="NAME=VALUE", help="A parameter of the query."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")
]
Graph = Annotated[
    str | None,
    typer.Option(metavar="IRI", help="The merged view's name in that store, if it needs one."),
]
Narrowing = Annotated[
    str | None,
    typer.Option(metavar="TEXT|FILE|NAME", help="Only the publications in its result."),
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Even if it would cost a source its content.")
]
Years = Annotated[str | None, typer.Option(metavar="FROM-TO", help="Only these years.")]


@contextmanager
def opened(folder: Path | None) -> Iterator[Library]:
    """Opens the workspace's library for one command, with a progress bar."""
    with (
        opened_workspace(folder) as workspace,
        Library(folder, progress=workspace.progress) as library,
    ):
        yield library


@contextmanager
def opened_workspace(folder: Path | None, **overrides: Any) -> Iterator[Workspace]:
    """Opens the workspace itself, for the commands that need more than the public API."""
    with (
        closing(Bar()) as bar,
        closing(Workspace(folder, bar, Overrides(**overrides))) as workspace,
    ):
        _note_output(workspace.folder)
        yield workspace


def _note_output(workspace: Path) -> None:
    """Hashes standard output if it is redirected to a file, so that the file is known as ours.

    The file may lie in an added folder, where it must not be read as a new source.
    """
    if not isinstance(sys.stdout.buffer, Hashing) and S_ISREG(os.fstat(1).st_mode):
        out = Hashing(sys.stdout.buffer)
        sys.stdout = io.TextIOWrapper(cast(BinaryIO, out), "utf-8", "replace", write_through=True)
        atexit.register(_save_output_note, out, workspace)


def _save_output_note(out: Hashing, workspace: Path) -> None:
    """Records the size and hash of what was printed, and which files in added folders match it."""
    from kg.ingest.locations import files_in

    (outputs := Outputs(workspace)).note(out.size, out.hash.hexdigest())
    with suppress(OSError):
        out.flush()
        stamp, home = cache.current_stamp(workspace), workspace.resolve()
        for folder in stamp.manifest.folders if stamp else ():
            outputs.save_notes_on(files_in(folder.location, home))


def assignments(pairs: list[str] | None) -> dict[str, list[str]]:
    """Parses NAME=VALUE arguments into the list of values for each name."""
    values: dict[str, list[str]] = {}
    for pair in pairs or ():
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise typer.BadParameter(f"expected NAME=VALUE, not '{pair}'")
        values.setdefault(name.strip(), []).append(value)
    return values


def query_named(text: str) -> str | Path:
    """Gives a path if the text names a file, standard input for "-", and else the text."""
    if text == "-":
        return typer.get_text_stream("stdin", encoding="utf-8-sig").read()
    is_file = text.endswith((".rq", ".sparql")) or (len(text) < 255 and Path(text).is_file())
    return Path(text) if is_file and "{" not in text else text


def narrowed_by(query: str | None, parameters: list[str] | None) -> dict[str, Any]:
    """Gives the arguments of a `Library` method for the flags --query and --param."""
    if parameters and query is None:
        raise typer.BadParameter("parameters need a --query")
    return {"query": query and query_named(query), "parameters": assignments(parameters)}
