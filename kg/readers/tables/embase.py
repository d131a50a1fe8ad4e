"""Embase's CSV with a field in each row: its name, and then a cell for each of its values."""

import csv
import io
import re
from collections.abc import Iterator

from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tables import columns

START = r'"?TITLE"?[,;\t].*\n(?:.*\n){0,3}?"?(?:AUTHOR NAMES|SOURCE|PUBLICATION YEAR)"?[,;\t]'
# These have a link after their value.
ONE_VALUE = ("MEDLINE PMID", "DOI", "FULL TEXT LINK")
AFTER_JOURNAL = re.compile(r" \(\d{4}\) .*|\. Date of Publication.*")


def read(source: Source) -> Iterator[Item]:
    first = re.search(r'TITLE"?([,;\t])', source.text)
    reader = csv.reader(io.StringIO(source.text), delimiter=first[1] if first else ",")
    line, fields = 1, dict[str, str]()
    for name, *cells in filter(None, reader):
        if name == "TITLE":
            yield from _record(line, fields)
            line, fields = reader.line_num, {}
        values = list(filter(None, cells))
        if name and (fields or name == "TITLE"):
            fields[name] = "; ".join(values[:1] if name in ONE_VALUE else values)
    yield from _record(line, fields)


def _record(line: int, fields: dict[str, str]) -> Iterator[Item]:
    if fields:
        if "SOURCE" in fields and "SOURCE TITLE" not in fields:
            fields["SOURCE TITLE"] = AFTER_JOURNAL.sub("", fields["SOURCE"])
        columns.fill(draft := Draft(line), fields.items())
        yield finish(draft)
