"""The workbench's writes. They run one after another in a thread, so that no page waits."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import IO

from kg.clean.identifiers import clean_doi
from kg.errors import Error
from kg.harvest import short_form
from kg.harvest.service import digest
from kg.ingest.writing import Write
from kg.model import Decision
from kg.store import uploads
from kg.store.copies import Copies, digest_of
from kg.store.lock import is_locked
from kg.view.state import View
from kg.view.status import Report
from kg.view.workspace import Workspace

LOG = logging.getLogger(__name__)


@dataclass
class State:
    doing: str = ""
    report: Report | None = None
    error: str = ""


class Editor:
    def __init__(self, workspace: Workspace) -> None:
        self.state = State()
        self.repeats: dict[str, str] = {}  # The source that each held-back upload repeats.
        self.saved_by_form: dict[str, set[str]] = {}  # The fields that each form has saved.
        self._workspace = workspace
        self._workspace.progress = self._note_progress
        self._writer = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def under_way(self) -> str:
        """Says what is being built, here or by a command. It is "" if nothing is."""
        if self.is_busy:
            return f"Working… {self.state.doing}"
        return "A command is changing the workspace…" if is_locked(self._workspace.folder) else ""

    def _note_progress(self, doing: str, done: int, total: int) -> None:
        self.state.doing = f"{doing}: {done / total:.0%}" if total > 0 else doing

    def _start(self, change: Callable[[Write], object]) -> Future[None]:
        """Queues a write on the writer's thread. Its report or its error ends up in `state`."""

        def run() -> None:
            try:
                self.state = State(report=self._workspace.write(change))
            except Exception as error:
                LOG.error("%s", error, exc_info=not isinstance(error, Error))
                self.state = State(error=str(error))
                raise

        self._last = self._writer.submit(run)
        return self._last

    def add(self, view: View, files: Iterable[tuple[str, IO[bytes]]], pasted: str) -> None:
        """Adds uploads, and a pasted text: DOIs, URLs and harvests, or else a file's content."""
        folder = self._workspace.folder
        sources = [str(uploads.keep(folder, name, stream)) for name, stream in files]
        lines = [
            _as_remote_source(line.strip()) for line in pasted.strip().splitlines() if line.strip()
        ]
        if all(lines):
            sources += lines
        else:
            name = f"pasted-{digest(pasted)[:6]}"
            sources.append(str(uploads.keep(folder, name, BytesIO(pasted.encode()))))
        if not sources:
            raise Error("choose a file, or paste something")
        self.repeats = _repeats(view, (path for path in sources if path not in lines))
        self._add([source for source in sources if source not in self.repeats])

    def add_again(self, upload: str) -> None:
        """Adds an upload that was held back, though a source has the same content."""
        if not self.repeats.pop(upload, None):
            raise Error("that upload is no longer waiting; upload it again")
        self._add([upload])

    def _add(self, sources: list[str]) -> None:
        """Queues a lenient write that adds the sources."""

        def change(write: Write) -> None:
            write.intake.is_lenient = True
            write.intake.add(dict.fromkeys(sources))

        self._start(change)

    def remove(self, view: View, name: str) -> None:
        """Removes a source. Its file stays, and so does our copy if that is the only one."""
        if not (source := next((s for s in view.manifest.sources if s.name == name), None)):
            raise Error("there is no such source")
        if source.hash and not source.is_remote:
            uploads.rescue(self._workspace.folder, source)
        self._start(lambda write: write.intake.remove(name))

    def refresh(self) -> None:
        self._start(Write.refresh)

    def decide(self, decision: Decision) -> None:
        """Returns when the graph has the decision, so that a failure reaches the user."""
        self._start(lambda write: write.decisions.add(decision)).result()

    def undo(self, id: str) -> None:
        self._start(lambda write: write.decisions.remove(id)).result()

    def wait(self) -> None:
        """Returns when all that has been asked for so far is done, or has failed."""
        self._writer.submit(lambda: None).result()


def _repeats(view: View, paths: Iterable[str]) -> dict[str, str]:
    """Maps each file to the source or earlier file with the same bytes, if there is one.

    Adding such a file would make a literature review count its records twice.
    """
    copies, stored = Copies(view.folder), view.manifest.stored
    added, repeats = {source.location for source in stored}, {}
    earlier: dict[bytes, str] = {}
    for path in dict.fromkeys(path for path in paths if os.path.realpath(path) not in added):
        data, as_packed = Path(path).read_bytes(), digest_of(path)  # Gzip is stored as it comes.
        twins = (s.name for s in stored if s.hash == as_packed or copies.holds(s.hash, data))
        if twin := earlier.get(data) or next(twins, ""):
            repeats[path] = twin
        earlier.setdefault(data, Path(path).name)
    return repeats


def _as_remote_source(text: str) -> str:
    """Gives a pasted line as a DOI, harvest or URL to add, or else "", as for a local path."""
    is_doi = text.lower().startswith(("10.", "doi:", "https://doi.org/")) and " " not in text
    given = f"doi:{clean_doi(text)}" if is_doi and clean_doi(text) else short_form(text)
    given = given or (text if re.fullmatch(r"https?://\S+", text) else "")
    return "" if os.path.exists(given) or given.startswith("lookup:") else given
