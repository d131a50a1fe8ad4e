"""Commits a write: first the lasting files, which are authoritative, and then the cache.

If either fails, the lasting files are put back. If we are killed in between, or cannot put them
back, the cache is behind them, and the next command brings it up to date.
"""

from contextlib import suppress
from pathlib import Path

from kg.errors import Error
from kg.ingest.intake import Intake
from kg.ingest.revision import Revision
from kg.store import addresses, cache, decisions, history, manifest, migration, places
from kg.store.copies import Copies
from kg.store.decisions import DecisionsFile
from kg.store.lasting import Commit, Lasting
from kg.store.manifest import Manifest

OWNER_ONLY = 0o600


class Publisher:
    def __init__(self, workspace: Path, *, is_catching_up: bool) -> None:
        self._workspace, self._is_catching_up = workspace, is_catching_up
        self._listed_bytes = manifest.stored_bytes(workspace) or b""
        self.listed = manifest.decode(self._listed_bytes, workspace)
        self.is_complete = False
        self._decisive: tuple[Path, bytes] | None = None  # The file that holds the user's change.

    @property
    def is_stored(self) -> bool:
        """Tells whether the user's change is on the disk, by looking there if need be."""
        if self.is_complete or not self._decisive:
            return self.is_complete
        path, data = self._decisive
        return path.exists() and path.read_bytes() == data

    def publish(self, revision: Revision, intake: Intake, decided: DecisionsFile) -> None:
        """Writes the lasting files and commits the index, putting the files back if that fails.

        A write that only catches up changes no lasting file.
        """
        workspace, index, listed = self._workspace, revision.index, self._listed_bytes
        sources = places.with_paths(intake.manifest(), workspace)
        with Commit() as commit:
            if not self._is_catching_up:
                listed = self._store(commit, revision, sources, intake, decided)
            lasting = Lasting.of(workspace, listed, decided.text)
            has_unsaved_iris = self._is_catching_up and revision.log.has_new_lines
            index.set_stamp(stamp := revision.stamp(sources, decided, lasting, has_unsaved_iris))
            index.commit()
            if index.is_new:
                commit.replace(cache.pointer_path(workspace), b"%d\n" % stamp.generation)
        self.is_complete = True
        if not self._is_catching_up:
            self._clean_up(sources, intake)

    def _store(
        self,
        commit: Commit,
        revision: Revision,
        sources: Manifest,
        intake: Intake,
        decided: DecisionsFile,
    ) -> bytes:
        """Changes the lasting files, and gives the manifest's bytes."""
        workspace, listed = self._workspace, manifest.encode(sources, self.listed)
        if manifest.stored_bytes(workspace) != self._listed_bytes:
            raise Error(f"{workspace / manifest.NAME} was changed in the meantime; try again")
        files = {
            workspace / decisions.NAME: decided.encoded(),
            workspace / manifest.NAME: None if listed == self._listed_bytes else listed,
        }
        # The file with the user's change comes last. The other only has pins, or new paths.
        changed = [(path, data) for path, data in files.items() if data is not None]
        changed = changed[::-1] if decided.is_edited else changed
        self._decisive = changed[-1] if changed else None
        commit.copy(Copies(workspace).waiting(sources.hashes))
        if revision.log.has_new_lines:
            commit.append(workspace / history.NAME, revision.log.new_lines())
        if urls := intake.addresses.with_new({source.location for source in sources.sources}):
            commit.replace(workspace / addresses.NAME, urls, OWNER_ONLY)
        for path, data in changed:
            commit.replace(path, data)
        return listed

    def _clean_up(self, sources: Manifest, intake: Intake) -> None:
        """Deletes what this write has replaced or was told to remove, and nothing else."""
        workspace, locations = self._workspace, {source.location for source in sources.sources}
        with suppress(OSError), Commit() as commit:
            Copies(workspace).remove(self.listed.hashes - sources.hashes)
            (workspace / migration.REDIRECTS).unlink(missing_ok=True)
            intake.outputs.save_notes_on(intake.left_out)
            dropped = {source.location for source in self.listed.sources} - locations
            if urls := addresses.Addresses(workspace).without(dropped):
                commit.replace(workspace / addresses.NAME, urls, OWNER_ONLY)
