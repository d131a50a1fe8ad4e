"""dblp's N-Triples after a web page has swallowed every <IRI> as if it were a tag.

Only literals and blank-node labels are left, in dblp's fixed order: the label, `_:ID_` identifiers,
the title, `_:Sig_` signatures, then pages, the venue twice, volume, issue and years.
"""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from kg.clean import identifiers as ids
from kg.model import Genre, Kind, Problem, Record, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source, spans

LITERAL = r'"((?:[^"\\\n]|\\.){0,5000}+)"'
LABEL = rf'(?<!\\){LITERAL}(?<=\(\d{{4}}\)")\s*+\.(?=[\s.]*+_:)'
START = rf'[^\n"<]{{0,2000}}+{LABEL}'
STATEMENT = re.compile(rf"[\s.]*+(?:(_:\w++)\s*+)?(?:{LITERAL}(\^\^|@[\w-]+)?\s*+|_:\w++\s*+)?\.")
PAGES = re.compile(r"(?:[a-zA-Z]{0,3}[\d:.]+|[ivxlcIVXLC]+)(?:-[\w:.]*)?(?:, ?[\w:-]+)*")
VOLUME_KEY = re.compile(r"/(?:19|20)\d\d[\w-]*$")


class Value(NamedTuple):
    """A literal that is left of a triple, with the label of its blank node, if it has one."""

    node: str
    text: str
    is_typed: bool


def read(source: Source) -> Iterator[Item]:
    for label, end in spans(re.compile(LABEL), source.text):
        draft = Draft(source.line_at(label.start()), trust=Trust.SCRAPED)
        yield _record(draft, _unescape(label[1]), list(_values(source.text, label.end(), end)))


def _values(text: str, at: int, end: int) -> Iterator[Value]:
    """Yields the literals between two positions, up to dblp's note on provenance."""
    while statement := STATEMENT.match(text, at, end):
        if statement[2] is not None:
            if statement[2].startswith("provenance information"):
                return
            yield Value(statement[1] or "", _unescape(statement[2]), statement[3] == "^^")
        at = statement.end()


def _unescape(literal: str) -> str:
    try:
        return str(json.loads(f'"{literal}"', strict=False))
    except ValueError:
        return literal


def _record(draft: Draft, label: str, values: list[Value]) -> Record | Problem:
    """Gives the record for a label and the literals after it, told apart by order and form."""
    for value in values:
        if value.node.startswith("_:ID"):
            draft.key = draft.dblp = draft.dblp or ids.dblp_key(f"DBLP:{value.text}")
            draft.doi = draft.doi or ids.clean_doi(value.text)
            if re.fullmatch(r"Q\d+", value.text):
                draft.add_id("wikidata", value.text)
            elif ids.ISBN.fullmatch(value.text):
                draft.serial_numbers += f" {value.text}"
    texts = [value.text for value in values if not value.node and not value.is_typed]
    heading, draft.date = label[:-6].rstrip(), label[-5:-1]  # It ends in a year like "(2023)".
    title_at = next((i for i, text in enumerate(texts) if text and heading.endswith(text)), None)
    if title_at is None:
        return draft.skip("no literal repeats the title that its label gives")
    draft.title = texts[title_at]
    _set_kind(draft)
    _read_signatures(draft, values)
    _read_venue_and_pages(draft, texts[title_at + 1 :])
    years = [
        value.text
        for value in values
        if value.is_typed and not value.node and re.fullmatch(r"\d{4}", value.text)
    ]
    if len(years) > 1:
        draft.event_date = next((year for year in years if year != draft.date), draft.date)
    return finish(draft)


def _set_kind(draft: Draft) -> None:
    """Sets the kind from dblp's key, since the class was lost with the IRIs."""
    area, is_volume = draft.dblp.partition("/")[0], VOLUME_KEY.search(draft.dblp)
    if area == "conf":
        draft.kind = Kind.PROCEEDINGS if is_volume else Kind.INPROCEEDINGS
    elif area == "reference" and not is_volume:
        draft.kind, draft.genre = Kind.INCOLLECTION, Genre.REFERENCE
    else:
        kinds = {"journals": Kind.ARTICLE, "phd": Kind.PHD_THESIS, "ms": Kind.MASTERS_THESIS}
        draft.kind = kinds.get(area)


def _read_signatures(draft: Draft, values: list[Value]) -> None:
    """Sets the people in order, and notes a repair if dblp's count shows that some are lost."""
    signed = [value for value in values if value.node.startswith("_:Sig")]
    names = {value.node: value.text for value in signed if not value.is_typed}
    ordinals = {
        value.node: int(value.text[:9])
        for value in signed
        if value.is_typed and value.text.isdecimal()
    }
    draft.ordered = names.keys() <= ordinals.keys()
    people = draft.editors if draft.kind is Kind.PROCEEDINGS else draft.authors
    for node in sorted(names, key=lambda node: ordinals.get(node, 0)):
        people += draft.dblp_person(names[node])
    counts = [
        value.text for value in values if value.is_typed and not value.node and len(value.text) < 4
    ]
    if counts and counts[0].isdecimal() and int(counts[0]) > len(people):
        draft.truncated = True
        draft.repairs.append(f"only {len(people)} of {counts[0]} authors are left in the text")


def _read_venue_and_pages(draft: Draft, texts: list[str]) -> None:
    """Reads the literals after the title, among which the venue is the one that stands twice."""
    # `publishedIn` is repeated as `publishedInBook` or `publishedInJournal`.
    at = next((i for i, (a, b) in enumerate(pairwise(texts)) if a == b), None)
    if texts and at != 0 and PAGES.fullmatch(texts[0]):
        draft.pages = texts[0]
    if at is not None:
        draft.venue = texts[at]
        if draft.kind is Kind.ARTICLE:
            numbers = iter(texts[at + 2 :])
            draft["volume"], draft["issue"] = next(numbers, ""), next(numbers, "")
    elif draft.is_thesis and len(texts) == (2 if draft.pages else 1):
        draft["school"] = texts[-1]
