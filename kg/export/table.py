"""CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from kg.clean.name_lists import split_names
from kg.export.citation import Citation, listed
from kg.model import Signature, Work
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
    yield spreadsheet_row(_cells(Citation("", Work())))
    for citation in citations:
        yield spreadsheet_row(_cells(citation).values())


def _cells(citation: Citation) -> dict[str, object]:
    """Gives a row by its headers: the labelled fields, then what the table of fields lacks."""
    work = citation.work
    labelled = {"type" if label == "kind" else label: f.text(work) for label, f in LABELLED.items()}
    extras = citation.extras("bibtex", "csl", "ris", "table")
    notes = [text if name == "notes" else f"{name}: {text}" for name, text in extras]
    return {"id": citation.key, **labelled} | {
        "authors": _names(work.authors),
        "year": work.year,
        "doi": citation.doi,
        "keywords": citation.keywords,
        "month": work.month,
        "editors": _names(citation.editors),
        "url": " ".join(filter(None, [*citation.urls, citation.dblp_url])),
        "pmid": citation.other_id("pmid"),
        "arxiv": citation.other_id("arxiv"),
        "isbn": " ".join(citation.isbns),
        "issn": " ".join(work.issns),
        "genre": work.genre.value or work.form,
        "original title": "".join(title for title, _ in work.other_titles[:1]),
        "notes": " | ".join(" ".join(note.split()) for note in [*citation.remarks, *notes]),
    }


def _names(signatures: Iterable[Signature]) -> str:
    """Joins names with semicolons, so that reading the cell again gives the same people."""
    text = "; ".join(listed(signature.name) for signature in signatures)
    # Without a semicolon, "Ruiz Sol, Ana Luz" would read as two people.
    return f"{text};" if ";" not in text and split_names(text) not in ([], [text]) else text
