"""The cache's next state while a write works on it: an open index, and perhaps a new generation."""

import hashlib
import secrets
from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile, TemporaryFile

from kg.ingest import building, provenance
from kg.ingest.intake import Intake
from kg.ingest.log import Log
from kg.ingest.own_statements import OwnSources
from kg.ingest.pinning import pinned
from kg.ingest.pool import Pool
from kg.ingest.reading import Reader, SourceContent
from kg.ingest.spool import Scratch
from kg.ingest.update import Update
from kg.ingest.vetting import vetted_readings
from kg.iris import Iris
from kg.model import Change, Decision, Problem
from kg.settings import Settings
from kg.store import cache, migration
from kg.store.cache import Generation, Recipe, Stamp
from kg.store.copies import Copies
from kg.store.decisions import DecisionsFile
from kg.store.index import encode
from kg.store.lasting import Lasting
from kg.store.manifest import Manifest, Source
from kg.store.version import current_version
from kg.store.writer import IndexWriter
from kg.vocabulary import VOCABULARIES


def recipe_for(settings: Settings) -> Recipe:
    """Gives the settings and versions that decide what a cache holds."""
    vocabularies = tuple(name for name in VOCABULARIES if name in settings.vocabularies)
    iris = Iris(settings.base, settings.keep_dblp_iris, vocabularies)
    has_graph = settings.has_embedded_store
    has_counts = settings.store_graph or bool(settings.endpoint)
    version, own_sources = current_version(), settings.own_sources
    return Recipe(iris, settings.identifiers_only, has_graph, version, own_sources, has_counts)


def _inputs_of(sources: Iterable[Source], decisions: Iterable[Decision]) -> str:
    """Gives a digest of the sources and decisions, to tell whether the cache is up to date.

    Of the files' locations it takes only which files share a folder, and so their macros.
    """
    first_in_folder: dict[str, str] = {}
    described = [(s.name, s.content, first_in_folder.setdefault(s.folder, s.name)) for s in sources]
    return hashlib.sha256(encode((described, list(decisions)))).hexdigest()


class Revision(ExitStack):
    def __init__(
        self, workspace: Path, recipe: Recipe, base: Stamp | None, last: Stamp | None, pool: Pool
    ) -> None:
        """Opens the index of `base`, or a new one if that is None. `last` is the cache's state."""
        super().__init__()
        self._workspace, self._recipe, self._base, self._pool = workspace, recipe, base, pool
        self._generation = cache.next_generation(workspace)
        self._built = (base.generation, base.build, base.files) if base else None
        self._readings: dict[str, SourceContent] = {}
        folder, number = self._generation.folder.parent, self._generation.number
        path = cache.current_index(workspace) if base else cache.index_path(workspace, number)
        with ExitStack() as opened:
            self.index = opened.enter_context(closing(IndexWriter(path)))
            scratch = Scratch(opened.enter_context(TemporaryFile(dir=folder)))
            pending = opened.enter_context(SpooledTemporaryFile(1 << 20, dir=str(folder)))
            self.known = self.index.source_stats()
            copies, indexed = Copies(workspace), base.manifest.stored if base else []
            self._reader = Reader(copies, self.index, pool, scratch, recipe.own_sources, indexed)
            logged = Lasting.of(workspace, b"", "").history
            # Whether `iris.jsonl` has all that the cache knows of IRIs, and no more.
            is_saved = bool(last and not last.has_unsaved_iris and last.lasting.history == logged)
            self._is_in_step = is_saved and bool(base)
            self.log = Log(workspace, self.index, pending)
            if not self._is_in_step:
                earlier = () if base or is_saved else cache.history_lines(workspace)
                self.log.compare_with_file(chain(migration.history_of_format_1(workspace), earlier))
            self.push(opened.pop_all())

    def pin(self, decisions: DecisionsFile, *, is_last: bool = False) -> bool:
        """Notes the subjects of the decisions that lack them. Tells whether there were any."""
        index = self.index
        changed = {} if index.is_empty else pinned(index, decisions.decisions, is_last=is_last)
        decisions.pin(changed)
        return bool(changed)

    def read(self, intake: Intake) -> list[Change]:
        """Reads the sources that the index lacks, and gives what each has gained and lost."""
        self._readings, changes = vetted_readings(intake, self._reader, self.index)
        return changes

    def is_current(self, intake: Intake, decisions: DecisionsFile) -> bool:
        """Tells whether the last generation can stay."""
        wanted = _inputs_of(intake.stored, decisions.decisions), self._recipe
        base = self._base
        return self._is_in_step and base is not None and (base.inputs, base.recipe) == wanted

    def build(self, intake: Intake, decisions: DecisionsFile) -> None:
        """Stores the readings, resolves what they and the decisions affect, and lifts that."""
        index, recipe, base, readings = self.index, self._recipe, self._base, self._readings
        previous = (
            Generation(self._workspace, base.generation) if base and base.recipe == recipe else None
        )
        names = [*(self.known.keys() - {source.name for source in intake.stored}), *readings]
        edits = [provenance.store(index, name, readings.pop(name, None)) for name in names]
        index.drop_unused_surveys()
        gone = [row for edit in edits for row, _ in edit.gone]
        new = (self._reader.rows.pop(id) for edit in edits for id in edit.new)
        new_update = partial(
            Update, index, self.log, self._pool, self._reader.scratch, recipe.identifiers_only
        )
        (update := new_update()).run(gone, new, decisions.decisions)
        # A decision may name what only this write, or only another decision, has brought about.
        while self.pin(decisions) or self.pin(decisions, is_last=True):
            (update := new_update()).run([], [], decisions.decisions)
            previous = None  # The changes of several passes do not add up to one patch.
        changes = update.finish(OwnSources(recipe.own_sources, recipe.iris))
        building.build(self._generation, previous, recipe, index, changes, edits, self._pool)
        files = self._generation.seal(previous, base.files if base else {})
        self._built = self._generation.number, secrets.token_hex(8), files

    def problems(self, intake: Intake) -> list[Problem]:
        """Gives the problems of the sources that this write has looked at."""
        failures = (p for p in intake.manifest().failures if p.source in intake.touched)
        return [*self.index.problems(intake.touched), *failures]

    def stamp(
        self, sources: Manifest, decisions: DecisionsFile, lasting: Lasting, has_unsaved_iris: bool
    ) -> Stamp:
        """Gives the record of what this state of the cache was built from."""
        assert self._built
        inputs, pins = _inputs_of(sources.stored, decisions.decisions), decisions.unsaved_pins()
        return Stamp(*self._built, self._recipe, inputs, sources, lasting, has_unsaved_iris, pins)
