"""Opens a workspace for one read or one write, always on what is on disk now."""

import dataclasses
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import DecodeError
from msgspec.structs import replace

from kg import settings as settings_file
from kg.errors import DAMAGED, Error, NotFoundError, QueryError
from kg.ingest.pool import Progress
from kg.model import Decision
from kg.settings import Settings
from kg.sparql.canned.catalogue import Catalogue
from kg.sparql.canned.files import Canned
from kg.sparql.messages import Request, Target
from kg.sparql.workers.pool import Workers
from kg.store import cache, decisions, history, manifest, places
from kg.store.cache import Generation, Stamp
from kg.store.decisions import id_of
from kg.store.index import Index
from kg.store.lasting import Lasting
from kg.store.lock import is_locked
from kg.store.version import current_version
from kg.view.decisions import entities_of, outcome
from kg.view.state import View
from kg.view.status import Report, report_of
from kg.vocabulary import shipped

if TYPE_CHECKING:
    from kg.ingest.writing import Write

MAX_TOLD = 20  # Of many decisions at once, only the first are described.
TRIES = 20  # To open a state. A try is lost only if a write commits in the middle of it.
BEHIND = "this answer is from before the workspace's last change"
OUTDATED = "this graph is from another version of bibkg or its libraries; `kg refresh` improves it"


Place = str | os.PathLike[str]


@dataclasses.dataclass
class Opened:
    """What the readers share while the lasting files stay the same, and no new index comes."""

    version: object
    lasting: Lasting
    index: Path
    is_known_to_be_behind: bool = False  # Whether the user has been told.
    idle: list[Index] = dataclasses.field(default_factory=list)  # Opening one takes a while.
    stamps: dict[str, Stamp | None] = dataclasses.field(default_factory=dict)  # By their tokens.


class Overrides(NamedTuple):
    """The settings that flags or arguments give, which take precedence over `kg.toml`."""

    timeout: float | None = None
    allow: tuple[str, ...] = ()
    endpoint: str | None = None
    endpoint_graph: str | None = None

    def over(self, settings: Settings) -> Settings:
        limits, federation = settings.limits, settings.federation
        changed = replace(
            settings,
            limits=limits if self.timeout is None else replace(limits, timeout=self.timeout),
            federation=replace(federation, allow=federation.allow + self.allow),
            endpoint=self.endpoint or settings.endpoint,
            endpoint_graph=self.endpoint_graph or settings.endpoint_graph,
        )
        return settings_file.checked(changed) if self != Overrides() else settings


class Workspace:
    def __init__(self, folder: Place | None, progress: Progress, overrides: Overrides) -> None:
        self.folder = (
            Path(folder or os.environ.get("KG_WORKSPACE") or "kg-data").expanduser().absolute()
        )
        self.progress = progress
        self.workers = Workers()
        self.catalogue = Catalogue(self.folder / "queries", shipped("queries"))
        self.new_base = Settings().base  # For a workspace that a write creates.
        self._overrides = overrides
        self._toml, self._manifest = self.folder / "kg.toml", self.folder / manifest.NAME
        watched = (self._manifest, self.folder / decisions.NAME, self.folder / history.NAME)
        self._watched = [*map(str, watched), str(cache.pointer_path(self.folder))]
        self._settings: tuple[object, Settings] | None = None
        self._opened: Opened | None = None

    def close(self) -> None:
        self.workers.close()
        self._opened = None

    @property
    def settings(self) -> Settings:
        version, known = _version(self._toml), self._settings
        if known is None or known[0] != version:
            known = self._settings = version, self._overrides.over(settings_file.load(self._toml))
        return known[1]

    @property
    def exists(self) -> bool:
        return self._manifest.exists()

    def queries(self) -> list[Canned]:
        """Lists the canned queries, with any syntax errors in the user's own."""
        return [
            self._checked(q) if self.catalogue.is_own(q.name) else q for q in self.catalogue.all()
        ]

    def _checked(self, query: Canned) -> Canned:
        """Gives the query with its error, if it has one. A worker parses it, as that can crash."""
        try:
            if not query.error:
                self.workers.run(
                    Request(query.with_examples(), Target(), limits=self.settings.limits)
                )
        except QueryError as error:
            if error.status in (400, 413, 500):
                return dataclasses.replace(query, error=str(error))
        return query

    def write(
        self,
        change: "Callable[[Write], object]" = lambda write: None,
        scheduler: str | None = None,
        *,
        may_create: bool = False,
    ) -> Report:
        """Lets `change` alter the sources or the decisions, and commits."""
        listed = manifest.stored_bytes(self.folder)
        if listed is None and not may_create:
            raise self._missing()
        if listed is not None and manifest.decode(listed, self.folder).format < manifest.FORMAT:
            # Old decisions find their subjects before `change` can alter the sources.
            with suppress(Error):
                self._catch_up(scheduler)
        with self._writing(scheduler) as write:
            change(write)
        with self.reading() as view:
            return report_of(view, write)

    def decide(self, decided: Callable[[View], Iterable[Decision]]) -> Report:
        """Adds the decisions that are made on the current state."""
        with self.reading() as view:
            decisions = list(decided(view))
            before = {
                id_of(decision): entities_of(view, decision) for decision in decisions[:MAX_TOLD]
            }
        report = self.write(lambda write: write.decisions.add(*decisions))
        with self.reading() as view:
            made = {
                id_of(decision): decision
                for decision in list(view.index.decisions())[-len(decisions) :]
            }
            lines = [
                line for id in before if id in made for line in outcome(view, made[id], before[id])
            ]
        return dataclasses.replace(report, decided=tuple(lines))

    def _writing(
        self, scheduler: str | None = None, *, is_catching_up: bool = False
    ) -> AbstractContextManager["Write"]:
        from kg.ingest.writing import writing

        is_set = self._toml.exists() or self._manifest.exists()
        settings = settings_file.load(self._toml) if is_set else Settings(base_iri=self.new_base)
        return writing(
            self.folder, settings, self.progress, scheduler, is_catching_up=is_catching_up
        )

    def update(self, *, may_create: bool = False) -> None:
        """Rebuilds the cache if `kg.toml` has changed how it is built, which reads do not check."""
        from kg.ingest.revision import recipe_for

        if may_create and not self._manifest.exists():
            self.write(may_create=True)
        with self.reading() as view:
            built, wanted = view.stamp.recipe, recipe_for(settings_file.load(self._toml))
        if built != replace(wanted, version=built.version):
            if os.access(self.folder, os.W_OK):
                self._catch_up()
            else:
                self.progress(f"{self.folder} is read-only, so it is served as it was built", 0, -1)
        self._opened = None  # A server may fork next, which an open index does not survive.

    @contextmanager
    def reading(self) -> Iterator[View]:
        """Opens the current state, which no write changes or removes before the block ends."""
        failure: Error | None = None  # Why the cache could not be brought up to date.
        for _ in range(TRIES):
            with ExitStack() as stack:
                view = self._lease(opened := self._open(), stack)
                if view and (failure or not self._must_catch_up(view.stamp, opened)):
                    if failure and not opened.is_known_to_be_behind:
                        opened.is_known_to_be_behind = True
                        self.progress(f"{BEHIND}: {failure}", 0, -1)
                    try:
                        yield view
                    except (sqlite3.DatabaseError, DecodeError, UnicodeDecodeError):
                        if view.is_intact():
                            raise
                        raise Error(DAMAGED) from None
                    return
            if failure:
                raise failure
            if opened.version == self._version():  # Else a writer has only just moved on.
                try:
                    self._catch_up()
                    self._opened = None
                except Error as error:
                    failure = error
        raise Error(f"{self.folder} changes faster than it can be opened; try again")

    def _version(self) -> object:
        return [_version(path) for path in self._watched]

    def _open(self) -> Opened:
        """Gives what readers share, and opens it anew if a watched file has changed."""
        version, opened = self._version(), self._opened
        if opened is None or opened.version != version:
            if (listed := manifest.stored_bytes(self.folder)) is None:
                raise self._missing()
            manifest.decode(listed, self.folder)  # Refuses a newer format.
            lasting, index = Lasting.of(self.folder, listed), cache.current_index(self.folder)
            opened = self._opened = Opened(version, lasting, index)
        return opened

    def _lease(self, opened: Opened, stack: ExitStack) -> View | None:
        """Gives a view until the stack is closed, or None if the cache must be built first."""
        try:
            try:
                index = opened.idle.pop()
            except IndexError:
                index = Index.read_only(opened.index)
            index.db.execute("BEGIN")
            stack.callback(opened.idle.append, index)
            stack.callback(index.db.rollback)
            ((token,),) = index.db.execute("SELECT token FROM state").fetchall()
            if token not in opened.stamps:
                opened.stamps[token] = stamp = self._stamp_of(index, opened)
                if stamp and stamp.recipe.version != current_version():
                    self.progress(OUTDATED, 0, -1)
            stamp = opened.stamps[token]
            if not stamp or (self.settings.has_embedded_store and not stamp.recipe.has_graph):
                return None
            stack.enter_context(Generation(self.folder, stamp.generation).in_use())
        except (sqlite3.DatabaseError, FileNotFoundError):
            return None
        shared = self.settings, self.workers, self.catalogue, self.progress
        return View(self.folder, index, stamp, *shared)

    def _stamp_of(self, index: Index, opened: Opened) -> Stamp | None:
        """Gives an index's stamp, with the sources located anew if the workspace has moved."""
        stamp = cache.stamp_of(self.folder, index)
        if stamp and stamp.lasting.home != opened.lasting.home:
            return replace(stamp, manifest=places.located(stamp.manifest, self.folder, {}))
        return stamp

    def _must_catch_up(self, stamp: Stamp, opened: Opened) -> bool:
        """Tells whether this reader must bring the cache up to date with the lasting files.

        A kill, an edit or a git merge can leave the cache behind. A running write updates it
        itself, and in a read-only workspace nobody can.
        """
        is_behind = stamp.lasting != opened.lasting
        return is_behind and os.access(self.folder, os.W_OK) and not is_locked(self.folder)

    def _catch_up(self, scheduler: str | None = None) -> None:
        """Brings the cache up to date by a write that changes nothing else."""
        if not os.access(self.folder, os.W_OK):
            raise Error(
                f"the cache of {self.folder} must be built again, but the workspace is read-only; "
                "run `kg refresh` on it as a user who can write there, or on a copy"
            )
        with self._writing(scheduler, is_catching_up=True) as write:
            pass
        for source in (source for source in write.intake.manifest().sources if source.is_lost):
            self.progress(f"left out {source.name}; `kg status` says why", 0, -1)

    def _missing(self) -> Error:
        if any(self.folder.glob("sources/*.gz")):
            return NotFoundError(f"{self._manifest} is missing; restore it, or use another folder")
        return NotFoundError(f"there is no workspace at {self.folder}; `kg add FILE` creates one")


def _version(path: str | Path) -> object:
    """Gives a value that changes whenever the file does, or None if there is no such file."""
    try:
        stat = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_ctime_ns, stat.st_size
