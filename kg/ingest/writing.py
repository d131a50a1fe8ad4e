"""One write to a workspace: take in, read, resolve, lift, and commit."""

import gc
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import msgspec

from kg import settings as settings_file
from kg.errors import Error
from kg.ingest.intake import Intake
from kg.ingest.pool import Pool, Progress
from kg.ingest.publishing import Publisher
from kg.ingest.recalling import recalled
from kg.ingest.revision import Revision, recipe_for
from kg.model import Change, Problem
from kg.settings import Settings
from kg.store import cache, lasting, manifest
from kg.store.cache import Generation, Stamp
from kg.store.decisions import DecisionsFile, id_of
from kg.store.files import replacing
from kg.store.index import Index
from kg.store.lock import write_lock
from kg.store.manifest import Manifest


class Write:
    """The caller changes `intake` or `decisions`. Nothing shows until `commit` is nearly done.

    A write that `is_catching_up` only brings the cache up to date, and changes no lasting file.
    """

    def __init__(
        self, workspace: Path, settings: Settings, pool: Pool, *, is_catching_up: bool
    ) -> None:
        self._workspace, self._recipe, self._pool = workspace, recipe_for(settings), pool
        self._publisher = Publisher(workspace, is_catching_up=is_catching_up)
        self._last = last = cache.current_stamp(workspace)
        has_same_index = last and last.recipe.with_graph == self._recipe.with_graph
        self._base = last if has_same_index else None  # To build on.
        self._cached = last.manifest if last else Manifest()
        sources = recalled(self._publisher.listed, self._cached, workspace)
        self.intake = Intake(workspace, sources, settings, bool(self._base), pool.progress)
        self.decisions = DecisionsFile(workspace, is_read_only=is_catching_up)
        self.decisions.restore_pins(last.unsaved_pins if last else {})
        self.is_strict = False  # Whether a skipped record or file fails the write.
        self.changes: list[Change] = []
        self._checks_cache = False  # Whether to look for damage, if there is nothing else to do.

    def refresh(self) -> None:
        self._checks_cache = True
        self.intake.refresh()

    def undo(self) -> None:
        if not (made := self.decisions.decisions):
            raise Error("there is no decision to take back")
        self.decisions.remove(id_of(made[-1]))
        self.intake.notes.append(f"took back: {made[-1]}")

    def commit(self) -> None:
        """Carries out the write and reports its notes. It raises only if nothing was stored."""
        try:
            self._run_or_rebuild()
        except Exception as error:
            if not self._publisher.is_stored:
                raise
            if not self._publisher.is_complete:
                behind = f"the change is stored, but the graph is behind it: {_cause(error)}"
                self.intake.notes.append(behind)
        for note in self.intake.notes:
            self._pool.progress(note, 0, -1)

    def _run_or_rebuild(self) -> None:
        """Runs the write on the existing cache, and again from nothing if that proves damaged."""
        try:
            is_done = self._run(self._base)
        except Exception as error:
            # Damage deep inside the cache may show only when it is built on.
            if self._publisher.is_stored or not self._is_from_damage(error):
                raise
            is_done = False
        if not is_done:
            self._pool.progress("the cache is damaged, so it is built again", 0, -1)
            self._run(None)

    def _run(self, base: Stamp | None) -> bool:
        """Runs the steps of a write. Gives False if it finds the cache to be damaged."""
        with Revision(self._workspace, self._recipe, base, self._last, self._pool) as revision:
            revision.pin(self.decisions)  # Before the sources change under the decisions.
            self.intake.recover_lost_copies(revision.known, self._cached)
            self.changes = revision.read(self.intake)
            if not revision.is_current(self.intake, self.decisions):
                revision.build(self.intake, self.decisions)
            elif self._checks_cache and self._is_damaged():
                return False
            if self.is_strict:
                _refuse_skipped(revision.problems(self.intake))
            self._publisher.publish(revision, self.intake, self.decisions)
        return True

    def _is_from_damage(self, error: Exception) -> bool:
        """Tells whether a damaged cache caused the error, so that a rebuild could help."""
        if self._base is None or isinstance(error, Error | sqlite3.OperationalError):
            return False
        return isinstance(error, msgspec.DecodeError) or self._is_damaged()

    def _is_damaged(self) -> bool:
        """Checks every byte of the generation's files, and the index's integrity."""
        assert self._base
        generation = Generation(self._workspace, self._base.generation)
        with closing(Index.read_only(cache.current_index(self._workspace))) as index:
            return not (generation.has(self._base.files, thoroughly=True) and index.is_intact())


def _refuse_skipped(problems: list[Problem]) -> None:
    """Raises if a record or a file was skipped, as --strict demands."""
    if skipped := [problem for problem in problems if problem.skipped]:
        more = f" (and {len(skipped) - 1} more)" if len(skipped) > 1 else ""
        raise Error(f"{skipped[0]}{more}; nothing was added, because of --strict")


def _cause(error: Exception) -> object:
    return getattr(error, "strerror", None) or error


@contextmanager
def writing(
    workspace: Path,
    settings: Settings,
    progress: Progress,
    scheduler: str | None = None,
    *,
    is_catching_up: bool = False,
) -> Iterator[Write]:
    """Locks the workspace for a write, which is committed if the block ends well."""
    try:
        with (
            _collecting_young_objects_only(),
            _locked(workspace, settings, progress),
            Pool(progress, scheduler) as pool,
        ):
            yield (write := Write(workspace, settings, pool, is_catching_up=is_catching_up))
            write.commit()
    except (OSError, sqlite3.Error, RuntimeError) as error:
        if is_catching_up:
            raise Error(f"cannot build the cache of {workspace}: {_cause(error)}") from error
        message = f"cannot write to {workspace}: {_cause(error)}; the workspace is as it was"
        raise Error(message) from error


@contextmanager
def _collecting_young_objects_only() -> Iterator[None]:
    """Makes garbage collection rare, since a build keeps millions of objects and few cycles."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000, 10**9)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _locked(workspace: Path, settings: Settings, progress: Progress) -> Iterator[None]:
    """Locks and tidies a workspace, creating it if needed. If the write fails, a new one goes."""
    existed, made = workspace.exists(), list[Path]()
    try:
        with write_lock(workspace, lambda message: progress(message, 0, -1)):
            try:
                if manifest.stored_bytes(workspace) is None:
                    _create(workspace, settings, made)
                cache.create(workspace)
                _tidy(workspace)
                yield
                made.clear()
            finally:
                with suppress(OSError):  # The next write can do this just as well.
                    _tidy(workspace)
                    for path in made:
                        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    finally:
        if not existed:
            with suppress(OSError):
                workspace.rmdir()


def _create(workspace: Path, settings: Settings, made: list[Path]) -> None:
    """Makes an empty workspace, and notes in `made` what was not there before."""
    if any(workspace.glob("sources/*.gz")) or cache.generations(workspace):
        raise Error(f"{workspace / manifest.NAME} is missing; restore it, or use another folder")
    files = {
        workspace / "kg.toml": settings_file.template(Settings(base_iri=settings.base)).encode(),
        workspace / manifest.NAME: manifest.encode(Manifest(), Manifest()),
    }
    made += (path for path in (workspace / "cache", *files) if not path.exists())
    for path in (path for path in files if path in made):
        with replacing(path) as file:
            file.write(files[path])


def _tidy(workspace: Path) -> None:
    cache.tidy(workspace)
    lasting.remove_drafts(workspace)
