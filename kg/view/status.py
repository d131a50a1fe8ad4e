"""What a workspace holds, and what went wrong on the way in."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kg.model import Change, Problem
from kg.store import decisions
from kg.store.index import SourceStats
from kg.store.manifest import Source
from kg.view.decisions import why_lapsed
from kg.view.state import View

if TYPE_CHECKING:
    from kg.ingest.writing import Write


@dataclass(frozen=True)
class Report:
    """The workspace after a write, with the problems of the sources that were read."""

    sources: int
    records: int
    publications: int
    people: int
    venues: int
    problems: list[Problem]
    changes: list[Change]
    failed: list[str]  # The sources that stay as they were, since their new content was not taken.
    refused: list[Problem]  # Why uploads were not added.
    decided: tuple[str, ...] = ()  # What the new decisions have changed, in words.


@dataclass(frozen=True)
class SourceStatus:
    """One source's records: each is skipped, merged into a more trusted record, or unique."""

    name: str
    location: str
    formats: list[str]
    read: int
    skipped: int
    merged: int
    unique: int
    person_records: int
    problems: int
    error: str


@dataclass(frozen=True)
class Status:
    base_iri: str
    generation: int
    publications: int
    people: int
    venues: int
    triples: int
    sources: list[SourceStatus]


def report_of(view: View, write: "Write") -> Report:
    records = sum(stats.records for stats in view.index.source_stats().values())
    stored, touched = view.manifest.stored, write.intake.touched
    problems = problems_of(view, touched)
    tried = (source for source in view.manifest.sources if source.hash and source.name in touched)
    failed = [source.name for source in tried if source.error and not source.is_gone]
    return Report(
        len(stored), records, *_totals(view), problems, write.changes, failed, write.intake.refused
    )


def _totals(view: View) -> tuple[int, int, int]:
    summary = view.index.summary()
    return summary.publications, summary.people, summary.venues


def problems_of(view: View, sources: Collection[str]) -> list[Problem]:
    """Gives the decisions that no longer apply, then these sources' problems by file and line."""
    failures = [problem for problem in view.manifest.failures if problem.source in sources]
    lapsed = [
        Problem(
            f"this {decision.action} no longer applies: {why_lapsed(view, decision)}",
            decision.line,
            source=decisions.NAME,
        )
        for decision, is_lapsed in view.index.decisions().items()
        if is_lapsed
    ]
    problems = failures + view.index.problems(sources)
    return lapsed + sorted(problems, key=lambda problem: (problem.source, problem.line or 0))


def _note_on(source: Source) -> str:
    """Says what is wrong with a source, or gives "" if nothing is."""
    if source.is_lost:
        return source.failure
    return source.error or ("its file is gone" if source.is_gone else "")


def status_of(view: View) -> Status:
    all_stats, unique_counts, sources = view.index.source_stats(), view.index.led_by_source(), []
    for source in view.manifest.sources:
        stats = all_stats.get(source.name, SourceStats(""))
        unique = unique_counts.get(source.name, 0)
        sources.append(
            SourceStatus(
                name=source.name,
                location=source.location,
                formats=stats.formats,
                read=stats.records + stats.skipped,
                skipped=stats.skipped,
                merged=stats.records - unique,
                unique=unique,
                person_records=stats.people,
                problems=stats.problems + 1 if source.failure else stats.problems,
                error=_note_on(source),
            )
        )
    return Status(
        view.iris.base, view.generation.number, *_totals(view), view.index.triples(), sources
    )
