"""Finds works in JSON: alone, in lists, in pages of results, on lines, or amid other text."""

import json
import re
from collections.abc import Iterator

from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.draft import Draft
from kg.readers.json import bibbase, booksci, csl, dblp, openalex, semantic_scholar
from kg.readers.json.value import Json
from kg.readers.source import Item, Source
from kg.readers.tables import columns

OBJECT = re.compile(r'\{\s{0,999}+"[^"\n]{1,100}+"\s{0,9}:')
# Not in an RIS or BibTeX field, and not before text that is no JSON value: {"Why": a study}.
START = (
    r'(?![A-Z][A-Z0-9 ]{3}- |[\w-]+\s*= *\{)[^\n{"]{0,2000}+'
    + OBJECT.pattern
    + r'\s{0,99}(?:["\[{]|-?[\d.]+\s*[,}]|true|false|null)'
)
MAX_NESTING = 100
# The first that recognises an object reads it.
SERVICES = (bibbase, booksci, openalex, semantic_scholar, dblp, csl)


def _fill_as_row(item: Json, draft: Draft) -> None:
    """Reads an object of no known service like a table's row, with its keys as the headers."""
    values = {key: [each.text or each.first("name") for each in item[key]] for key in item.members}
    columns.fill(draft, [(key, "; ".join(filter(None, texts))) for key, texts in values.items()])


def read(source: Source) -> Iterator[Item]:
    """The records at any depth. An object that is no work is searched for works inside it."""
    text, at = source.text, 0
    decoder = json.JSONDecoder(strict=False, parse_int=lambda digits: int(digits[:30]))
    enclosing: list[int] = []  # Where the enclosing objects end, or break.
    while start := OBJECT.search(text, at):
        at = start.start() + 1
        enclosing = [end for end in enclosing if end > start.start()]
        try:
            value, end = decoder.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            if error.pos not in enclosing:
                message = f"the JSON breaks off here ({error.msg.removesuffix(' at')})"
                yield Problem(f"record skipped: {message}", source.line_at(error.pos), skipped=True)
            enclosing.append(error.pos)
        except RecursionError:
            enclosing = [len(text)] * (MAX_NESTING + 1)  # So that it is refused below.
        else:
            item = Json(value)
            fill = next((service.fill for service in SERVICES if service.recognises(item)), None)
            if fill or columns.is_header(item.members):
                draft = Draft(source.line_at(start.start()))
                (fill or _fill_as_row)(item, draft)
                yield draft.finish()
                at = end
            else:
                enclosing.append(end)
        if len(enclosing) > MAX_NESTING:
            raise UnreadableError(f"its JSON is nested more than {MAX_NESTING} deep")
