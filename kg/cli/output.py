"""Results on stdout; progress and problems on stderr. Users' text never reaches a terminal raw."""

import shutil
import sys
import time
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from kg.clean.numbers import counted
from kg.clean.text import CONTROL
from kg.model import Problem
from kg.view.status import Report, Status

if TYPE_CHECKING:
    from rich.progress import Progress

MAX_PROBLEMS = 20
MAX_GROWN = 50  # Of the sources that only gained records, so many are listed one by one.
QUIET_SECONDS = 0.5  # Work that ends sooner needs no bar.
LOG_SECONDS = 10
MIN_WIDTH = 12  # A table's column is never cut to fewer characters.


def plain(value: object) -> str:
    """Gives a value as one line without control characters, which is safe for a terminal."""
    text = "" if value is None else str(value)
    return text if text.isprintable() else " ".join(CONTROL.sub(" ", text).split())


def say(message: object) -> None:
    """Prints a message on standard error, without control characters."""
    print(plain(message), file=sys.stderr)


def by_kind(problems: Iterable[Problem]) -> list[list[Problem]]:
    """Groups problems by their kind: those that lost a record first, then the rarer kinds."""
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.kind, []).append(problem)
    return sorted(groups.values(), key=lambda alike: (not alike[0].skipped, len(alike)))


def print_report(report: Report) -> None:
    """Prints some of a write's problems, taking from each kind in turn, then what it changed."""
    problems = list(filter(None, chain(*zip_longest(*by_kind(report.problems)))))
    for problem in sorted(problems[:MAX_PROBLEMS], key=lambda problem: not problem.skipped):
        say(problem)
    if len(problems) > MAX_PROBLEMS:
        say(f"… and {len(problems) - MAX_PROBLEMS:,} more; `kg problems --group` sorts them")
    grown = [
        change for change in report.changes if not (change.changed or change.lost or change.was)
    ]
    unlisted = set(grown[MAX_GROWN:])
    for change in report.changes:
        if change in unlisted:
            continue
        say(change)
        if names := ", ".join(change.unused_columns):
            say(f"{change.source}: columns that are kept only for exports: {names}")
    if unlisted:
        gained = counted(sum(change.gained for change in unlisted), "record")
        say(f"… and {counted(len(unlisted), 'more source')}: {gained} gained, 0 changed, 0 lost")
    for line in report.decided:
        say(line)
    origin = f"{counted(report.records, 'record')} in {counted(report.sources, 'source')}"
    print("{}, {} and {} from {}".format(*entity_counts(report), origin))


def entity_counts(totals: Report | Status) -> tuple[str, str, str]:
    people = counted(totals.people, "person", "people")
    return counted(totals.publications, "publication"), people, counted(totals.venues, "venue")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints rows in aligned columns. Cells are cut only to fit a terminal."""
    cells = [list(header), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns - 2 * len(widths)
    while sys.stdout.isatty() and sum(widths) > room and max(widths, default=0) > MIN_WIDTH:
        widths[widths.index(max(widths))] -= 1
    for row in cells:
        print("  ".join(map(_fitted, row, widths)).rstrip())


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from kg.export.table import spreadsheet_row

    sys.stdout.write(",".join(header) + "\r\n")
    sys.stdout.writelines(map(spreadsheet_row, rows))


def _fitted(cell: str, width: int) -> str:
    return cell.ljust(width) if len(cell) <= width else f"{cell[: width - 1]}…"


class Bar:
    """A progress bar on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._since = time.monotonic()
        self._doing = ""
        self._bar: Progress | None = None

    def __call__(self, doing: str, done: int, total: int) -> None:
        """Reports progress. A negative total marks a plain message, and 0 an unknown total."""
        waited = time.monotonic() - self._since
        if total < 0:
            say(doing)
        elif not sys.stderr.isatty():
            if waited > LOG_SECONDS:
                say(f"{doing}: {done / total:.0%}" if total else doing)
                self._since = time.monotonic()
        elif waited > QUIET_SECONDS:
            self._draw(doing, done, total)

    def _draw(self, doing: str, done: int, total: int) -> None:
        """Updates the terminal's progress bar, and starts a new one when the activity changes."""
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None or doing != self._doing:
            self.close()
            console = Console(stderr=True)
            self._bar = Progress(console=console, transient=True, redirect_stdout=False)
            self._bar.add_task(doing, total=total or None)
            self._bar.start()
            self._doing = doing
        self._bar.update(self._bar.task_ids[0], completed=done)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def log_to_stderr(name: str) -> None:
    """Shows our own log. That of other libraries stays off, since it quotes whole URLs."""
    import logging

    logging.basicConfig(format="%(asctime)s %(name)s %(message)s")
    logging.getLogger(name).setLevel(logging.DEBUG)
