"""One write to a workspace, in one pass: fetch, read, resolve, lift, and commit."""

import gc
import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile

import msgspec

from kg import settings as settings_file
from kg.errors import Error
from kg.ingest import building, provenance
from kg.ingest.intake import Intake
from kg.ingest.log import Log
from kg.ingest.own_statements import OwnSources
from kg.ingest.pinning import pinned
from kg.ingest.pool import Pool, Progress
from kg.ingest.reading import Reader, Reading
from kg.ingest.spool import Scratch
from kg.ingest.update import Update
from kg.ingest.vetting import Vetting
from kg.iris import Iris
from kg.model import Change, Decision, Problem
from kg.settings import Settings
from kg.store import cache, manifest, migration
from kg.store.cache import Generation, Recipe, Stamp
from kg.store.copies import Copies
from kg.store.decisions import DecisionsFile, id_of
from kg.store.files import draft_of, replacing
from kg.store.index import SourceStats, encode
from kg.store.lock import write_lock
from kg.store.manifest import Manifest
from kg.store.version import Version, current_version
from kg.store.writer import IndexWriter


def recipe_for(settings: Settings, version: Version) -> Recipe:
    iris = Iris(settings.base, settings.keep_dblp_iris)
    return Recipe(
        iris, settings.identifiers_only, not settings.endpoint, version, settings.own_sources
    )


def inputs_of(listed: Manifest, decided: Iterable[Decision]) -> str:
    sources = [(each.name, each.location, each.content) for each in listed.stored]
    return hashlib.sha256(encode((sources, list(decided)))).hexdigest()


def is_current(workspace: Path, settings: Settings) -> bool:
    """Tells whether the cache has today's sources, settings and decisions."""
    listed = manifest.read(workspace)
    stamp = listed and cache.current_stamp(workspace, listed)
    if not (listed and stamp and stamp.recipe == recipe_for(settings, stamp.recipe.version)):
        return False
    return stamp.inputs == inputs_of(listed, DecisionsFile(workspace).decisions)


class Write:
    """The caller changes `intake` or `decisions`. Nothing shows until `commit` is nearly done."""

    def __init__(self, workspace: Path, settings: Settings, pool: Pool) -> None:
        self._workspace, self._settings, self._pool = workspace, settings, pool
        self._recipe = recipe_for(settings, current_version())
        self._before = manifest.read(workspace) or Manifest()
        stamp = cache.current_stamp(workspace, self._before)
        self._stamp = stamp if stamp and stamp.recipe == self._recipe else None  # To build on.
        self.intake = Intake(workspace, self._before, settings, bool(self._stamp), pool.progress)
        self.decisions = DecisionsFile(workspace)
        self.is_strict = False  # Whether a skipped record or file fails the write.
        self._checks_cache = False  # Whether to look for damage, if there is nothing else to do.
        self.changes: list[Change] = []

    def refresh(self) -> None:
        self._checks_cache = True
        self.intake.refresh()

    def undo(self) -> None:
        if not (made := self.decisions.decisions):
            raise Error("there is no decision to take back")
        self.decisions.remove(id_of(made[-1]))
        self._pool.progress(f"took back: {made[-1]}", 0, -1)

    def commit(self) -> None:
        if self._before.format < manifest.FORMAT:
            migration.take_over_iris(self._workspace, self._before)
        try:
            self._run()
        except (sqlite3.DatabaseError, RuntimeError, msgspec.DecodeError) as error:
            # Damage deep inside the cache may show only when it is built on.
            if self._stamp is None or isinstance(error, sqlite3.OperationalError):
                raise
            self._pool.progress("the cache is damaged, so it is built again", 0, -1)
            self._stamp = None
            self._run()
        (self._workspace / migration.REDIRECTS).unlink(missing_ok=True)

    def _run(self) -> None:
        workspace, stamp = self._workspace, self._stamp
        numbers = [each.number for each in cache.generations(workspace)]
        generation = Generation(workspace, max([self._before.generation, *numbers]) + 1)
        previous = Generation(workspace, stamp.manifest.generation) if stamp else None
        index_number = self._before.index if stamp else generation.number
        generation.folder.parent.mkdir(exist_ok=True)
        with (
            closing(IndexWriter(cache.index_path(workspace, index_number))) as index,
            SpooledTemporaryFile(1 << 20, dir=str(generation.folder.parent)) as pending,
            TemporaryFile(dir=generation.folder.parent) as spooled,
        ):
            own_sources = self._settings.own_sources
            reader = Reader(Copies(workspace), index, self._pool, Scratch(spooled), own_sources)
            self._pin(index, is_last=False)  # Before the sources change under the decisions.
            readings, log = self._read(index, reader), Log(workspace, index, pending)
            if stamp and previous and self._inputs() == stamp.inputs:
                generation, files = previous, stamp.files
                if self._checks_cache and not (
                    previous.has(files, thoroughly=True) and index.is_intact()
                ):
                    raise RuntimeError("the cache is damaged")
            else:
                self._build(generation, previous, index, reader, readings, log)
                files = generation.seal(previous, stamp.files if stamp else {})
            after = self.intake.manifest(generation.number, index_number)
            if self.is_strict:
                _refuse_losses([*index.problems(self.intake.touched), *after.failures], self.intake)
            index.set_stamp(Stamp(after, self._recipe, self._inputs(), files))
            self._publish(index, log, after)

    def _inputs(self) -> str:
        return inputs_of(self.intake.manifest(), self.decisions.decisions)

    def _pin(self, index: IndexWriter, *, is_last: bool) -> bool:
        """Notes the subjects of the decisions that lack them. Tells whether there were any."""
        changed = {} if index.is_empty else pinned(index, self.decisions.decisions, is_last=is_last)
        if changed:
            self.decisions.pin(changed)
        return bool(changed)

    def _read(self, index: IndexWriter, reader: Reader) -> dict[str, Reading]:
        """Reads what the index lacks, and has the intake take back what would be a loss."""
        known, copies = index.source_stats(), Copies(self._workspace)
        # A cache that is missing or behind does not know what the sources held. Their copies do.
        had = [s for s in self._before.stored if s.name in known or copies.is_intact(s.hash)]
        stored = reader.changed(had, known)

        def earlier(name: str) -> Reading:
            held = Reading(SourceStats(""), index.lines_in(name), statements=index.statements(name))
            return stored.get(name, held)

        def lacking(readings: dict[str, Reading]) -> dict[str, Reading]:
            stats = {name: each.stats for name, each in (stored | readings).items()}
            return reader.changed(self.intake.stored, known | stats)

        vetting, readings = Vetting(self.intake, reader, earlier), lacking({})
        vetting.follow_renames(readings)
        readings |= lacking(readings)  # A source that keeps its name is read under that.
        vetting.refuse_losses(readings)
        readings |= lacking(readings)  # A file that stays as it was may define others' macros.
        self.changes = list(vetting.changes(readings))
        names = {source.name for source in self.intake.stored}
        return {name: each for name, each in (stored | readings).items() if name in names}

    def _build(
        self,
        generation: Generation,
        previous: Generation | None,
        index: IndexWriter,
        reader: Reader,
        readings: dict[str, Reading],
        log: Log,
    ) -> None:
        recipe, known = self._recipe, index.source_stats().keys()
        names = [*(known - {source.name for source in self.intake.stored}), *readings]
        edits = [provenance.store(index, n, readings.pop(n, None), n in known) for n in names]
        gone = [row for edit in edits for row, _ in edit.gone]
        new = (reader.rows.pop(id) for edit in edits for id in edit.new)
        new_update = partial(
            Update, index, log, self._pool, reader.scratch, recipe.identifiers_only
        )
        (update := new_update()).run(gone, new, self.decisions.decisions)
        # A decision may name what only this write, or only another decision, has brought about.
        while self._pin(index, is_last=False) or self._pin(index, is_last=True):
            (update := new_update()).run([], [], self.decisions.decisions)
            previous = None  # The changes of several passes do not add up to one patch.
        changes = update.finish(OwnSources(recipe.own_sources, recipe.iris))
        building.build(generation, previous, recipe, index, changes, edits, self._pool)

    def _publish(self, index: IndexWriter, log: Log, after: Manifest) -> None:
        """Commits. The lasting files decide: a cache that a kill leaves behind them catches up."""
        if index.is_new:  # Nobody looks at it until the manifest names it.
            index.commit()
        log.save()
        self.decisions.save()
        if after != self._before:
            kept = {each.location for each in after.sources}
            self.intake.addresses.save(kept | {each.location for each in self._before.sources})
            manifest.write(self._workspace, after)
            self.intake.addresses.save(kept)
        if not index.is_new:
            index.commit()


def _refuse_losses(problems: list[Problem], intake: Intake) -> None:
    if lost := [each for each in problems if each.skipped and each.source in intake.touched]:
        more = f" (and {len(lost) - 1} more)" if len(lost) > 1 else ""
        raise Error(f"{lost[0]}{more}; nothing was added, because of --strict")


@contextmanager
def writing(
    workspace: Path, settings: Settings, progress: Progress, scheduler: str | None = None
) -> Iterator[Write]:
    """Locks the workspace for a write, which is committed if the block ends well."""
    existed, thresholds = workspace.exists(), gc.get_threshold()
    # A build keeps millions of objects and makes hardly a cycle, so only young ones are collected.
    gc.set_threshold(200_000, 10**9)
    try:
        with write_lock(workspace, lambda message: progress(message, 0, -1)):
            made = [] if manifest.read(workspace) else _create(workspace, settings)
            try:
                _tidy(workspace)
                with Pool(progress, scheduler) as pool:
                    yield (write := Write(workspace, settings, pool))
                    write.commit()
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
    if any(workspace.glob("sources/*.gz")) or cache.generations(workspace):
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
    cache.tidy(workspace, listed)
    Copies(workspace).keep_only({source.hash for source in listed.sources})
    for name in (manifest.NAME, "kg.toml"):
        draft_of(workspace / name).unlink(missing_ok=True)
    for name in ("cache", "sources"):
        with suppress(OSError):
            (workspace / name).rmdir()
    return listed
