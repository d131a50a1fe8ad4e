"""Writes publications as BibTeX, RIS, CSL-JSON and CSV."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kg.export import bibtex, csl, ris, table
from kg.export.citation import Citation


class Format(NamedTuple):
    extension: str
    media_type: str
    write: Callable[[Iterable[Citation]], Iterator[str]]


FORMATS = {
    "bibtex": Format("bib", "application/x-bibtex", bibtex.write),
    "ris": Format("ris", "application/x-research-info-systems", ris.write),
    "csl": Format("json", "application/vnd.citationstyles.csl+json", csl.write),
    "csv": Format("csv", "text/csv", table.write),
}
