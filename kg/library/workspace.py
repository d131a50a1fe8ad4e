"""Opens a workspace for one read or one write, always on what is on disk now."""

import dataclasses
import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import DecodeError
from msgspec.structs import replace

from kg import settings as settings_file
from kg.errors import DAMAGED, Error, NotFoundError, QueryError
from kg.ingest.pool import Progress
from kg.library.view import Published, View
from kg.settings import Settings
from kg.sparql.canned import Canned
from kg.sparql.catalogue import Catalogue
from kg.sparql.messages import Request, Target
from kg.sparql.pool import Workers
from kg.store import manifest
from kg.store.generations import Generation
from kg.store.version import current_version
from kg.vocabulary import shipped

if TYPE_CHECKING:
    from kg.ingest.writing import Write

TRIES = 20  # Each lost one means that a whole write ended within a moment.
OUTDATED = "this graph is from another version of bibkg or its libraries; `kg refresh` improves it"


class Overrides(NamedTuple):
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
    def __init__(self, folder: Path, overrides: Overrides, progress: Progress) -> None:
        self.folder, self.progress = folder.absolute(), progress
        self.workers = Workers()
        self.catalogue = Catalogue(self.folder / "queries", shipped("queries"))
        self.new_base = Settings().base  # For a workspace that a write creates.
        self._overrides = overrides
        self._toml, self._manifest = self.folder / "kg.toml", self.folder / manifest.NAME
        self._settings: tuple[object, Settings] | None = None
        self._published: tuple[object, Published] | None = None

    @property
    def settings(self) -> Settings:
        version, known = _version(self._toml), self._settings
        if known is None or known[0] != version:
            known = self._settings = version, self._overrides.over(settings_file.load(self._toml))
        return known[1]

    def queries(self) -> list[Canned]:
        """Lists the canned queries, with any syntax errors. A worker parses: that can crash."""
        return [
            self._checked(q) if self.catalogue.is_own(q.name) else q for q in self.catalogue.all()
        ]

    def _checked(self, query: Canned) -> Canned:
        try:
            if not query.error:
                self.workers.run(
                    Request(query.with_examples(), Target(), limits=self.settings.limits)
                )
        except QueryError as error:
            if error.status in (400, 413, 500):
                return dataclasses.replace(query, error=str(error))
        return query

    def writing(
        self, scheduler: str | None = None, *, may_create: bool = False
    ) -> AbstractContextManager["Write"]:
        from kg.ingest.writing import writing

        if not (may_create or self._manifest.exists()):
            raise self._missing()
        is_set = self._toml.exists() or self._manifest.exists()
        settings = settings_file.load(self._toml) if is_set else Settings(base_iri=self.new_base)
        return writing(self.folder, settings, self.progress, scheduler)

    def update(self, *, may_create: bool) -> None:
        """Builds a generation if the one there lacks today's settings or decisions."""
        from kg.ingest.writing import is_current

        if is_current(self.folder, settings_file.load(self._toml)):
            return
        if self._manifest.exists() and not os.access(self.folder, os.W_OK):
            self.progress(f"{self.folder} is read-only, so it is served as it was built", 0, -1)
            return
        with self.writing(may_create=may_create) as write:
            write.commit()

    @contextmanager
    def reading(self) -> Iterator[View]:
        """Opens the current generation, which no writer removes before the block ends."""
        with ExitStack() as stack:
            published = self._lease(stack)
            view = View(published, self.settings, self.workers, self.catalogue, self.progress)
            try:
                yield stack.enter_context(closing(view))
            except (sqlite3.DatabaseError, DecodeError, UnicodeDecodeError):
                if published.generation.is_intact():  # Not the cached answer: this may be new.
                    raise
                raise Error(DAMAGED) from None

    def _lease(self, stack: ExitStack) -> Published:
        for _ in range(TRIES):
            version, known = _version(self._manifest), self._published
            published = known[1] if known and known[0] == version else self._open()
            if published:
                try:
                    stack.enter_context(published.generation.in_use())
                except FileNotFoundError:
                    self._published = None
                    continue
                self._published = version, published
                return published
            if version == _version(self._manifest):  # Else a writer has only just moved on.
                self._rebuild()
        raise Error(f"{self.folder} changes faster than it can be opened; try again")

    def _open(self) -> Published | None:
        """Opens the current generation, unless it is missing, damaged or beyond this release."""
        if (listed := manifest.read(self.folder)) is None:
            raise self._missing()
        generation = Generation(self.folder, listed.generation)
        stamp = generation.stamp()
        if not (stamp and stamp.recipe.version.is_readable):
            return None
        if not (stamp.recipe.has_graph or self.settings.endpoint):
            return None
        if stamp.recipe.version != current_version():
            self.progress(OUTDATED, 0, -1)
        return Published(self.folder, listed, generation, stamp)

    def _rebuild(self) -> None:
        if not os.access(self.folder, os.W_OK):
            raise Error(
                f"the cache of {self.folder} must be built again, but the workspace is read-only; "
                "run `kg refresh` on it as a user who can write there, or on a copy"
            )
        with self.writing() as write:
            write.commit()

    def _missing(self) -> Error:
        return NotFoundError(f"there is no workspace at {self.folder}; `kg add FILE` creates one")


def _version(path: Path) -> object:
    try:
        stat = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return stat.st_ino, stat.st_ctime_ns, stat.st_size
