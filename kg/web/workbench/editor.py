"""The workbench's writes. They run one after another in a thread, so that no page waits."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import IO

from kg.clean.identifiers import clean_doi
from kg.clean.text import distinct
from kg.errors import Error
from kg.harvest import short_form
from kg.harvest.service import digest
from kg.ingest.writing import Write
from kg.jobs.deciding import decision
from kg.kinds import kind_of
from kg.model import Decision, Entity, Publication
from kg.resolve.decisions import YOUR_DECISION
from kg.store import decisions, uploads
from kg.store.index import decode_entity
from kg.view.explaining import Doubt, doubts
from kg.view.lookup import Hit, hit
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
        self._workspace = workspace
        self._workspace.progress = self._note
        self._writer = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None
        self._decided: set[frozenset[str]] = set()  # Pairs that the graph may still doubt.

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def _note(self, doing: str, done: int, total: int) -> None:
        self.state.doing = f"{doing}: {done / total:.0%}" if total > 0 else doing

    def _start(self, change: Callable[[Write], object]) -> Future[None]:
        def run() -> None:
            try:
                self.state = State(report=self._workspace.write(change))
            except Exception as error:
                LOG.error("%s", error, exc_info=not isinstance(error, Error))
                self.state = State(error=str(error))
                raise

        self._last = self._writer.submit(run)
        return self._last

    def add(self, files: Iterable[tuple[str, IO[bytes]]], pasted: str) -> None:
        """Adds uploads, and a pasted text: DOIs and harvests, or else a file's content."""
        folder = self._workspace.folder
        sources = [str(uploads.keep(folder, name, stream.read())) for name, stream in files]
        lines = [_remote(line.strip()) for line in pasted.strip().splitlines() if line.strip()]
        if all(lines):
            sources += lines
        else:
            name = f"pasted-{digest(pasted)[:6]}"
            sources.append(str(uploads.keep(folder, name, pasted.encode())))
        if not sources:
            raise Error("choose a file, or paste something")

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

    def decide(
        self, view: View, action: str, ids: Sequence[str], fields: Mapping[str, str]
    ) -> None:
        """Returns when the graph has the decision, so that a failure reaches the user."""
        if action not in decisions.ACTIONS:
            raise Error("that is no decision")
        decided = decision(view, action, ids, fields)
        self._start(lambda write: write.decisions.add(decided)).result()
        self._decided.add(frozenset(ids))

    def history(self) -> list[tuple[str, Decision]]:
        """Gives the decisions, the newest first, each with an id that other edits leave alone."""
        made = decisions.DecisionsFile(self._workspace.folder).decisions[::-1]
        return [(digest([each.action, each.terms, each.fields]), each) for each in made]

    def undo(self, id: str) -> None:
        if not (made := dict(self.history()).get(id)):
            raise Error("that decision is gone already")
        self._start(lambda write: write.decisions.remove(made)).result()
        self._decided.clear()

    def open_doubts(self, view: View, kind: str) -> list[Doubt]:
        wanted = (each for each in doubts(view) if kind in ("", each.left.type))
        return [d for d in wanted if frozenset((d.left.iri, d.right.iri)) not in self._decided]

    def weakest_merges(self, view: View) -> Iterator[tuple[Hit, str, str, str]]:
        """Yields each merge by a rule as its entity, its two sides, and the reason."""
        entities = map(decode_entity, view.index.all_payloads())
        made = [
            (m, e)
            for e in entities
            for m in kind_of(e).merges(e)
            if m.left != m.right and m.rule != YOUR_DECISION.sentence
        ]
        for merge, entity in sorted(made, key=lambda pair: (pair[0].likelihood, pair[1].path)):
            if frozenset((merge.left, merge.right)) not in self._decided:
                yield hit(view, entity), merge.left, merge.right, merge.rule

    @staticmethod
    def fixable(entity: Entity) -> dict[str, str]:
        """Gives the fields that a fix may set, with their values now."""
        kind = kind_of(entity)
        facts = kind.facts(entity) | {"name": kind.label(entity)}
        if isinstance(entity, Publication):
            facts["authors"] = "; ".join(distinct(str(each.name) for each in entity.work.authors))
        return {name: facts.get(name, "") for name in getattr(kind, "fixes", ())}


def _remote(text: str) -> str:
    """Gives the DOI or the harvest that a line is, and never a path on this machine."""
    is_doi = text.lower().startswith(("10.", "doi:", "https://doi.org/")) and " " not in text
    given = f"doi:{clean_doi(text)}" if is_doi and clean_doi(text) else short_form(text)
    return "" if os.path.exists(given) else given
