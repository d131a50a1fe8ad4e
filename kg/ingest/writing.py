"""One write to a workspace, from taking the lock to replacing the manifest."""

import gc
import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from kg import settings as settings_file
from kg.errors import Error
from kg.ingest.intake import Intake
from kg.ingest.pool import Pool, Progress
from kg.iris import Iris
from kg.model import Change, Decision, Problem
from kg.settings import Settings
from kg.store import decisions, manifest, redirects
from kg.store.copies import Copies
from kg.store.files import draft_of, replacing
from kg.store.generations import Generation, Recipe, all_generations
from kg.store.index import Index, SourceStats, decode_record, encode, source_origin
from kg.store.lock import write_lock
from kg.store.manifest import Manifest
from kg.store.version import Version, current_version

if TYPE_CHECKING:
    from kg.ingest.reading import Reading


def recipe_for(settings: Settings, version: Version) -> Recipe:
    iris = Iris(settings.base, settings.keep_dblp_iris)
    return Recipe(
        iris, settings.identifiers_only, not settings.endpoint, version, settings.own_sources
    )


def inputs_of(listed: Manifest, decided: Sequence[Decision]) -> str:
    sources = [(s.name, s.hash, s.slice, s.location + s.encoding) for s in listed.stored]
    return hashlib.sha256(encode((sources, decided))).hexdigest()


def is_current(workspace: Path, settings: Settings) -> bool:
    """Tells whether the generation has today's settings and decisions, whichever bibkg built it."""
    listed = manifest.read(workspace)
    stamp = listed and Generation(workspace, listed.generation).stamp()
    if not (listed and stamp and stamp.recipe == recipe_for(settings, stamp.recipe.version)):
        return False
    return stamp.inputs == inputs_of(listed, decisions.read(workspace))


class Write:
    """One write. The caller changes `intake` and calls `commit`, or calls `decide` or `undo`."""

    def __init__(self, workspace: Path, settings: Settings, pool: Pool) -> None:
        self._workspace, self._settings, self._pool = workspace, settings, pool
        self._recipe = recipe_for(settings, current_version())
        self._before = manifest.read(workspace) or Manifest()
        self._previous = Generation(workspace, self._before.generation)
        stamp = self._previous.stamp()
        self._inputs = stamp.inputs if stamp and stamp.recipe == self._recipe else None
        self._decisions = decisions.read(workspace)
        self.changes: list[Change] = []
        self.intake = Intake(workspace, self._before, settings, bool(self._inputs), pool.progress)

    def verify_cache(self) -> None:
        if self._inputs and not self._previous.is_intact():
            self._pool.progress("the cache is damaged, so it is built again", 0, -1)
            self._inputs = None

    def decide(self, new: Sequence[Decision]) -> None:
        """Adds decisions and commits. If that fails, none of them stays."""
        with ExitStack() as undoing:
            for decision in new:
                decisions.append(self._workspace, decision)
                undoing.callback(decisions.remove, self._workspace, decision)
            self._decisions = decisions.read(self._workspace)
            self.commit()
            undoing.pop_all()

    def undo(self, decision: Decision) -> None:
        decisions.remove(self._workspace, decision)
        try:
            self._decisions = decisions.read(self._workspace)
            self.commit()
        except BaseException:
            decisions.append(self._workspace, decision)
            raise

    def commit(self, strict: bool = False) -> Manifest:
        """Builds and publishes the change. With `strict`, a skipped record or file fails it."""
        number = self._previous.number
        if self._inputs != inputs_of(self.intake.manifest(number), self._decisions):
            try:
                number = self._build()
            except (sqlite3.DatabaseError, RuntimeError, msgspec.DecodeError) as error:
                # Damage deep inside the previous generation shows only when it is built on.
                if self._inputs is None or isinstance(error, sqlite3.OperationalError):
                    raise
                self._inputs = None
                number = self._build()
        after = self.intake.manifest(number)
        if strict:
            with closing(Index.read_only(Generation(self._workspace, number).index)) as index:
                _refuse_losses([*index.problems(self.intake.touched), *after.failures], self.intake)
        if after != self._before:
            manifest.write(self._workspace, after)
        return after

    def _read(self) -> "tuple[dict[str, SourceStats], dict[str, Reading]]":
        """Gives what the index knows of each source, and the readings that it lacks."""
        from kg.ingest.reading import Reader
        from kg.ingest.vetting import Contents, Vetting

        intake, copies = self.intake, Copies(self._workspace)
        reader = Reader(copies, self._pool, self._settings.own_sources)
        with ExitStack() as stack:
            if self._inputs:
                index = stack.enter_context(closing(Index.read_only(self._previous.index)))
                known, stored = index.source_stats(), {}
            else:  # Without a cache, only the stored copies tell what the sources held.
                intact = [each for each in self._before.stored if copies.is_intact(each.hash)]
                known, stored = {}, reader.changed(intact, {})

            def earlier(name: str) -> Contents:
                if name not in known:
                    return Contents.of(stored[name]) if name in stored else Contents([], [])
                payloads = index.made_by(source_origin(name))
                return Contents([decode_record(p) for p, _ in payloads], index.statements(name))

            def lacking(readings: "Mapping[str, Reading]") -> "dict[str, Reading]":
                stats = {name: each.stats for name, each in (stored | {**readings}).items()}
                return reader.changed(intake.stored, known | stats)

            vetting, readings = Vetting(intake, earlier), lacking({})
            vetting.refuse_losses(readings)
            vetting.follow_renames(readings)
            readings |= lacking(readings)  # A file that stays as it was may define others' macros.
            self.changes = list(vetting.changes(readings))
        readings = stored | readings
        return known, {s.name: readings[s.name] for s in intake.stored if s.name in readings}

    def _build(self) -> int:
        from kg.ingest import generation as building

        known, readings = self._read()
        wanted = self.intake.manifest(0)
        inputs = inputs_of(wanted, self._decisions)
        if inputs == self._inputs:
            return self._previous.number
        numbers = [each.number for each in (self._previous, *all_generations(self._workspace))]
        generation = Generation(self._workspace, max(numbers) + 1)
        previous = self._previous if self._inputs else None
        removed = known.keys() - {source.name for source in wanted.stored}
        moves = building.build(
            generation, previous, self._recipe, readings, removed, self._decisions, self._pool
        )
        generation.seal(self._recipe, inputs, previous)
        redirects.append(
            self._workspace,
            moves if previous else building.retired_since(self._previous, generation),
        )
        return generation.number


def _refuse_losses(problems: list[Problem], intake: Intake) -> None:
    if lost := [each for each in problems if each.skipped and each.source in intake.touched]:
        more = f" (and {len(lost) - 1} more)" if len(lost) > 1 else ""
        raise Error(f"{lost[0]}{more}; nothing was added, because of --strict")


@contextmanager
def writing(
    workspace: Path, settings: Settings, progress: Progress, scheduler: str | None = None
) -> Iterator[Write]:
    """Locks the workspace for a write. It ends either as it was or as it was committed."""
    existed, thresholds = workspace.exists(), gc.get_threshold()
    # A build keeps millions of objects and makes hardly a cycle, so only young ones are collected.
    gc.set_threshold(200_000, 10**9)
    try:
        with write_lock(workspace, lambda message: progress(message, 0, -1)):
            made = [] if manifest.read(workspace) else _create(workspace, settings)
            try:
                _tidy(workspace)
                with Pool(progress, scheduler) as pool:
                    yield Write(workspace, settings, pool)
            finally:
                if _tidy(workspace) == Manifest():
                    for path in made:
                        path.unlink()
    except (OSError, sqlite3.Error, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Error(f"cannot write to {workspace}: {cause}; the workspace is as it was") from error
    finally:
        gc.set_threshold(*thresholds)
        if not existed:
            with suppress(OSError):
                workspace.rmdir()


def _create(workspace: Path, settings: Settings) -> list[Path]:
    """Makes an empty workspace, and gives the files that it made."""
    if any(workspace.glob("sources/*.gz")) or all_generations(workspace):
        raise Error(f"{workspace / manifest.NAME} is missing; restore it, or use another folder")
    made = [workspace / manifest.NAME]
    if not (path := workspace / "kg.toml").exists():
        made.append(path)
        with replacing(path) as file:
            file.write(settings_file.template(Settings(base_iri=settings.base)).encode())
    manifest.write(workspace, Manifest())
    return made


def _tidy(workspace: Path) -> Manifest:
    """Removes what the manifest does not name: old generations, and the leftovers of a crash."""
    listed = manifest.read(workspace)
    if listed is None:
        raise Error(f"{workspace / manifest.NAME} has been removed")
    for generation in all_generations(workspace):
        if generation.number != listed.generation:
            generation.remove_if_unused()
    Copies(workspace).keep_only({source.hash for source in listed.sources})
    for name in (manifest.NAME, "kg.toml"):
        draft_of(workspace / name).unlink(missing_ok=True)
    for name in ("cache", "sources"):
        with suppress(OSError):
            (workspace / name).rmdir()
    return listed
