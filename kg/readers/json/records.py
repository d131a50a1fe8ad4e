"""Finds works in JSON: alone, in lists, in pages of results, on lines, or amid other text."""

import json
import re
from collections.abc import Iterator

from kg.clean.text import excerpt
from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.json import (
    bibbase,
    booksci,
    csl,
    datacite,
    dblp,
    handmade,
    openalex,
    orcid,
    schema_org,
    semantic_scholar,
    zotero,
)
from kg.readers.json.pages import Page, missing_pages, page_of
from kg.readers.json.value import Json
from kg.readers.source import Item, Source

OBJECT = re.compile(r'\{\s{0,999}+"[^"\n]{1,100}+"\s{0,9}:')
# Not in an RIS or BibTeX field, and not before text that is no JSON value: {"Why": a study}.
START = (
    r'(?![A-Z][A-Z0-9 ]{3}- |[\w-]+\s*= *\{)[^\n{"]{0,2000}+'
    + OBJECT.pattern
    + r'\s{0,99}(?:["\[{]|-?[\d.]+\s*[,}]|true|false|null)'
)
MAX_NESTING = 100
TOO_DEEP = f"its JSON is nested more than {MAX_NESTING} deep"
# The first that recognises an object reads it.
SERVICES = (bibbase, booksci, openalex, semantic_scholar, dblp, zotero, datacite, orcid, csl)


def read(source: Source) -> Iterator[Item]:
    """Gives the records at any depth. An object that is no work is searched for works inside it."""
    pages: list[Page] = []
    only_titled: list[tuple[int, Draft]] = []
    handmade_depths: set[int] = set()
    has_records = False
    objects = Objects(source)
    for item in objects:
        if isinstance(item, Problem):
            yield item
            continue
        drafts = _drafts(item, objects.line, source)
        if drafts is None and handmade.has_title(item):
            handmade.fill(item, draft := Draft(objects.line))
            if handmade.is_publication(item, draft):
                drafts = [draft]
                handmade_depths.add(objects.depth)
            else:
                only_titled.append((objects.depth, draft))
        if drafts is not None:
            objects.skip_inside()
            has_records = has_records or bool(drafts)
            yield from (finish(draft) for draft in drafts)
        elif page := page_of(item, objects.line):
            pages.append(page)
    # Beside hand-made records, an object with a title was meant to be one too.
    for depth, draft in only_titled:
        if depth in handmade_depths:
            advice = "add its authors, year or DOI"
            yield draft.skip(f"{excerpt(draft.title)} has only a title; {advice}")
    text = source.text.strip()
    source.is_cut = objects.is_broken or (text.startswith(("[", "{")) and text[-1] not in "]}")
    if has_records:
        yield from missing_pages(pages)
    elif any(page.size for page in pages):
        source.why_empty = "the reply lists no works, or too few of their fields; ask for all"
    elif pages:
        source.why_empty = "the service answered with an empty list"


def _drafts(item: Json, line: int, source: Source) -> list[Draft] | None:
    """Gives a draft for each work in an object, or None if the object is in no known format."""
    drafts = []
    if orcid.is_empty_list(item):
        source.why_empty = "the ORCID record has no public works"
    elif zotero.is_note_or_file(item):
        source.why_empty = "it has only Zotero's notes and files; ask for the top-level items"
    elif schema_org.recognises(item):
        source.why_empty = "its JSON-LD describes no publication; use a BibTeX or RIS export"
        try:
            entries = schema_org.entries(item)
        except RecursionError:
            raise UnreadableError(TOO_DEEP) from None
        for entry in entries:
            drafts.append(Draft(line))
            schema_org.fill(entry, drafts[-1])
    elif service := next((module for module in SERVICES if module.recognises(item)), None):
        drafts.append(Draft(line))
        service.fill(item, drafts[-1])
    else:
        return None
    return drafts


class Objects:
    """The objects in a text, each before those inside it, and a problem where the JSON breaks."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.line = self.depth = 0  # Of the object that was given last.
        self.is_broken = False  # Whether no whole object follows the last break.
        self._at = self._end = 0

    def skip_inside(self) -> None:
        """Makes the iteration skip the objects nested in the one that it gave last."""
        self._at = self._end

    def __iter__(self) -> Iterator[Json | Problem]:
        source = self.source
        decoder = json.JSONDecoder(strict=False, parse_int=lambda digits: int(digits[:30]))
        enclosing: list[int] = []  # Where the enclosing objects end, or break.
        broken_at = 0
        while start := OBJECT.search(source.text, self._at):
            self._at = start.start() + 1
            enclosing = [end for end in enclosing if end > start.start()]
            if len(enclosing) >= MAX_NESTING:
                raise UnreadableError(TOO_DEEP)
            try:
                value, self._end = decoder.raw_decode(source.text, start.start())
            except json.JSONDecodeError as error:
                if error.pos not in enclosing:
                    cause = f"the JSON breaks off here ({error.msg.removesuffix(' at')})"
                    yield Problem(f"record skipped: {cause}", source.line_at(error.pos), True)
                enclosing.append(error.pos)
                broken_at, self.is_broken = error.pos, True
            except RecursionError:
                raise UnreadableError(TOO_DEEP) from None
            else:
                self.line, self.depth = source.line_at(start.start()), len(enclosing)
                enclosing.append(self._end)
                self.is_broken = self._end <= broken_at
                yield Json(value)
