"""CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from kg.export.citation import Citation, inverted, written_authors
from kg.model.fields import LABELLED

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def spreadsheet_row(cells: Iterable[object]) -> str:
    """One line of CSV. Text that would start a formula gets an apostrophe in front."""
    line = io.StringIO()
    safe = (f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in cells)
    # Quoted, since a spreadsheet that splits at semicolons would otherwise find new cells in it.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(safe)
    return line.getvalue()


def write(citations: Iterable[Citation]) -> Iterator[str]:
    yield spreadsheet_row(["id", *("type" if label == "kind" else label for label in LABELLED)])
    for citation in citations:
        work = citation.work
        cells: dict[str, object] = {label: field.text(work) for label, field in LABELLED.items()}
        authors = "; ".join(written_authors(work, inverted, "others"))
        cells.update(authors=authors, year=work.year, doi=citation.doi)
        yield spreadsheet_row([citation.key, *cells.values()])
