"""Decides which new content a write accepts, and counts what each source gained and lost by it."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache

from kg.clean.numbers import counted
from kg.ingest.comparing import Comparison, compare
from kg.ingest.intake import Intake
from kg.ingest.reading import Reader, SourceContent
from kg.model import Change
from kg.store.index import Index, SourceStats
from kg.store.manifest import Source

FEW = 4  # So many records may always be deleted at once, unless no other is left.
RENAMED_SHARE = 0.5  # A new file replaces one that is gone if it keeps this share of its records.
LONG_GONE_SHARE = 0.9  # The share that it must keep if an earlier command missed that file.
REPLACE = "to take it as it is, use `kg add --replace`"


def vetted_readings(
    intake: Intake, reader: Reader, index: Index
) -> tuple[dict[str, SourceContent], list[Change]]:
    """Reads the sources that the index lacks, and rejects those that would lose records.

    Gives the accepted content by the source's name, and what each source gained and lost.
    """
    known = index.source_stats()
    # A cache that is missing or behind does not know what the sources held. Their copies do.
    stored = reader.changed(intake.stored_before, known)

    def earlier(name: str) -> SourceContent:
        """Gives what a source held before this write."""
        held = SourceContent(
            SourceStats(""), index.lines_in(name), statements=index.statements(name)
        )
        return stored.get(name, held)

    def lacking(readings: dict[str, SourceContent]) -> dict[str, SourceContent]:
        """Reads the sources that neither the index nor the readings so far have as they are now."""
        stats = {name: reading.stats for name, reading in (stored | readings).items()}
        return reader.changed(intake.stored, known | stats)

    vetting, readings = Vetting(intake, reader, earlier), lacking({})
    vetting.follow_renames(readings)
    readings |= lacking(readings)  # A source that keeps its name is read under that.
    vetting.refuse_losses(readings)
    readings |= lacking(readings)  # A file that stays as it was may define others' macros.
    names = {source.name for source in intake.stored}
    accepted = {name: reading for name, reading in (stored | readings).items() if name in names}
    return accepted, list(vetting.changes(readings))


class Vetting:
    def __init__(
        self, intake: Intake, reader: Reader, earlier: Callable[[str], SourceContent]
    ) -> None:
        """`earlier` gives what the source of a name held before this write."""
        self._intake, self._reader, self._earlier = intake, reader, cache(earlier)
        self._compared = cache(self._compare)

    def refuse_losses(self, readings: dict[str, SourceContent]) -> None:
        """Drops the readings that are not accepted, and has their sources stay as they were."""
        for source in (source for source in self._intake.stored if source.name in readings):
            before, reading = self._intake.before(source), readings[source.name]
            if before and before.content == source.content:
                continue
            if cause := reading.failure:
                self._intake.reject(source, cause)
            elif before and not before.is_lost and (cause := self._loss(before, source, reading)):
                self._intake.reject(source, cause, is_loss=True)
            if cause:
                del readings[source.name]

    def _loss(self, before: Source, source: Source, reading: SourceContent) -> str:
        """Says why new content would be a loss that nobody asked for, or gives ""."""
        is_moved = before.location != source.location
        is_narrowed = source.slice not in (None, before.slice) and not is_moved
        if self._intake.may_replace or is_narrowed or self._intake.still_holds(before):
            return ""
        comparison, old = self._compared(before.name, reading), self._earlier(before.name)
        had = counted(comparison.had, "record")
        is_last_shortened = next(reversed(reading.lines), None) in comparison.shortened
        if reading.is_cut or (is_last_shortened and not _marks_ends(reading)):
            if comparison.lost:
                lack = f"{comparison.lost:,} of the {had} that it had"
                cause = f"it ends in mid-record, and lacks {lack}"
                return f"{cause}; finish it or export it again, or {REPLACE}"
            # RDF spreads a record over the file, so its end may hold parts of them all.
            has_less = comparison.shortened or len(reading.statements) < len(old.statements)
            if has_less and "RDF" in reading.stats.formats:
                return f"it ends in mid-statement; finish it, or {REPLACE}"
        if comparison.had and not reading.lines:
            advice = "if that is meant, `kg remove` it"
            return f"it had {had} and now has none ({reading.why_empty}); {advice}"
        is_small_edit = not is_moved and comparison.lost <= (FEW if comparison.kept else FEW // 2)
        keeps_half = 2 * comparison.kept >= comparison.had
        if keeps_half or is_small_edit:
            return ""
        kept = f"{comparison.kept:,} of its {had}"
        cause = f"the new content fits {kept}, so it seems to be another file"
        return f"{cause}; to keep both, add it under another --name, or {REPLACE}"

    def follow_renames(self, readings: Mapping[str, SourceContent]) -> None:
        """Lets a folder's new file take the place of one that is gone, if it is an edit of that."""
        new = [source for source in self._intake.new_in_folders() if source.name in readings]
        for gone in self._intake.gone_from_folders() if new else ():
            shares = {source: self._share_kept(gone, readings[source.name]) for source in new}
            heir = max(shares, key=shares.__getitem__, default=None)
            if heir is None:
                continue
            needed = LONG_GONE_SHARE if self._intake.was_gone(gone) else RENAMED_SHARE
            if shares[heir] >= needed:
                self._intake.follow(gone, heir)
                new.remove(heir)

    def _share_kept(self, gone: Source, reading: SourceContent) -> float:
        """Gives the share of a vanished file's records, or else statements, that a new file has."""
        comparison = self._compared(gone.name, reading)
        statements = self._earlier(gone.name).statements
        if not comparison.had:
            return len(set(statements).intersection(reading.statements)) / (len(statements) or 1)
        # Another database's export of the same search fits too, but has no record word for word.
        return comparison.kept / comparison.had if comparison.same or comparison.had <= FEW else 0

    def changes(self, readings: Mapping[str, SourceContent]) -> Iterator[Change]:
        """Yields a change for each source that is new, renamed or removed, or has other records."""
        for source in (source for source in self._intake.stored if source.name in readings):
            reading, before = readings[source.name], self._intake.before(source)
            if not before:
                yield Change(
                    source.name, len(reading.lines), 0, 0, unused_columns=reading.unused_columns
                )
                continue
            comparison = self._compared(before.name, reading)
            was = "" if before.name == source.name else before.name
            if comparison.gained or comparison.changed or comparison.lost or was:
                yield Change(
                    source.name,
                    comparison.gained,
                    comparison.changed,
                    comparison.lost,
                    was,
                    reading.unused_columns,
                )
        for source in self._intake.dropped():
            yield Change(source.name, 0, 0, len(self._earlier(source.name).lines))

    def _compare(self, name: str, reading: SourceContent) -> Comparison:
        """Compares a source's earlier records with new ones, decoding only those that differ."""
        old, new = self._earlier(name).lines, reading.lines
        gone, fresh = [id for id in old if id not in new], [id for id in new if id not in old]
        comparison = compare(self._reader.records(gone), self._reader.records(fresh))
        shortened = frozenset(fresh[at] for at in comparison.shortened)  # Now by mention.
        return comparison._replace(same=comparison.same + len(old) - len(gone), shortened=shortened)


def _marks_ends(reading: SourceContent) -> bool:
    """Tells whether all of a source's formats mark a record's end, so that a cut would show."""
    from kg.readers.formats import FORMATS

    return all(FORMATS[name].marks_end for name in reading.stats.formats if name in FORMATS)
