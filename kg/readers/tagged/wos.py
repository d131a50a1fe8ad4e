"""Web of Science's plain text. `tables.wos` knows what its tags mean."""

import re
from collections.abc import Iterator

from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source
from kg.readers.tables import wos
from kg.readers.tagged.lines import blocks

START = r"FN [^\n]*+\s++VR \d|PT [A-Z][a-z]*+[ \t]*+\n\s*+[A-Z][A-Z0-9] \S"
TAGGED = r"(?:ER|EF)[ \t]*(?=\n|\Z)|(?:AB|UT) "
TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9])(?:\s|$)")
# These have one item a line. Under other tags, a new line only continues the text.
LISTS = {"AU", "AF", "BA", "BF", "CA", "GP", "C1", "CR"}
CUT_SHORT = "the record does not end with 'ER', so it may be cut short; export it again"


def read(source: Source) -> Iterator[Item]:
    source.why_empty = "it is a Web of Science export of no records"
    for block in blocks(source, TAG, "PT", "ER"):
        draft = Draft(block.line)
        wos.fill(draft, ((tag, _joined(tag, lines)) for tag, lines in block.fields))
        if not block.is_closed:
            draft.repairs.append(CUT_SHORT)
        yield finish(draft)


def _joined(tag: str, lines: list[str]) -> str:
    """Gives a tag's lines as one value, with semicolons between them if they are a list."""
    # Editors stand one a line, or wrapped with semicolons between them.
    is_list = tag in LISTS or (tag == "BE" and not any(";" in line for line in lines))
    return ("; " if is_list else " ").join(lines)
