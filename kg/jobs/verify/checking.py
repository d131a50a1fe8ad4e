"""Reads a file of references, and opens what they are to be checked against."""

import os
from pathlib import Path
from typing import BinaryIO

from kg.errors import Error, UnreadableError
from kg.ingest.lookups import Lookup
from kg.jobs.verify.holdings import Holdings
from kg.jobs.verify.verdicts import Verdict, verdicts
from kg.readers.references import references_in
from kg.view.state import View
from kg.view.workspace import Place, Workspace


def verify(workspace: Workspace, given: Place | BinaryIO, online: bool) -> list[Verdict]:
    """Gives a verdict on each reference in a file, by the graph and, if `online`, the services."""
    if isinstance(given, str | os.PathLike):
        name, read = str(given), Path(given).read_bytes
    else:
        name, read = "the references", given.read
    try:
        references = references_in(read())
    except (OSError, UnreadableError) as error:
        raise Error(f"cannot read {name}: {getattr(error, 'strerror', error)}") from None
    lookup = Lookup(workspace.settings) if online else None
    if not workspace.exists:
        if not online:
            advice = "`kg add` the sources to check against, or use --online"
            raise Error(f"there is no workspace at {workspace.folder}; {advice}")
        return verdicts(references, None, lookup, workspace.progress)
    with workspace.reading() as view:
        return verdicts(references, Holdings(view), lookup, workspace.progress)


def verify_offline(view: View, data: bytes) -> list[Verdict]:
    return verdicts(references_in(data), Holdings(view), None, view.progress)
