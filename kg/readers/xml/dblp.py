"""dblp's XML: the dump, person files and single records.

Each record is cut out and parsed alone. So a broken one spoils no other, a dump can be streamed,
and the DOCTYPE, with whatever entities it declares, is never read.
"""

import html
import re
from collections.abc import Iterator
from html.entities import html5

from lxml import etree

from kg.clean import identifiers as ids
from kg.clean.text import CONTROL, first_text
from kg.model import Genre, Kind, Problem, Profile, Record, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.profiles import make_profile
from kg.readers.source import Item, Source, spans
from kg.readers.xml.paths import PARSER_OPTIONS

TAGS = "article|inproceedings|proceedings|book|incollection|phdthesis|mastersthesis|data|www|person"
RECORD_START = rf"<({TAGS})\s[^<>]{{0,300}}?\bkey\s*=\s*[\"']([^\"'<>]*)"
START = rf"(?:<\?xml[^>]{{0,200}}>\s*)?(?:<!DOCTYPE dblp|<dblp(?:person)?[\s>]|{RECORD_START})"
ROOT = r"dblp(?:person)?[\s>]"
RECORD = re.compile(RECORD_START, re.IGNORECASE)
CLOSERS = {tag: re.compile(rf"</{tag}\s*>", re.IGNORECASE) for tag in TAGS.split("|")}
ENDING = re.compile(rf"</(?:dblp|dblpperson|{TAGS})\s*>[^<]*\Z", re.IGNORECASE)
NAMESAKES = re.compile(r"<homonyms\b(?:(?!</homonyms>|<r>).)*+", re.DOTALL)
AMPERSAND = re.compile(r"&(?:(\w{1,30};)|(?!#))")
FIELDS = {
    "title": "title", "date": "year", "venue": "journal booktitle", "volume": "volume",
    "issue": "number", "pages": "pages", "publisher": "publisher", "school": "school",
}  # fmt: skip
GENRES = {
    "informal": Genre.INFORMAL, "encyclopedia": Genre.REFERENCE, "withdrawn": Genre.WITHDRAWN,
    "data": Genre.DATA, "software": Genre.DATA,
}  # fmt: skip
TABLE_OF_CONTENTS = re.compile(r"db/((?:conf|journals|series)/[\w-]+)/", re.ASCII)


def read(source: Source) -> Iterator[Item]:
    text = source.text
    parser = etree.XMLParser(**PARSER_OPTIONS)
    namesakes = NAMESAKES.search(text)  # Other people, whose publications the file does not list.
    source.is_cut = not ENDING.search(text[-100:])
    for start, end in spans(RECORD, text):
        if namesakes and namesakes.start() < start.start() < namesakes.end():
            continue
        draft = Draft(source.line_at(start.start()), start[2], Trust.DBLP)
        closer = CLOSERS[start[1].lower()].search(text, start.end(), end)
        if not closer:
            yield draft.skip(f"<{start[1]}> is never closed")
            continue
        markup = CONTROL.sub(" ", text[start.start() : closer.end()])
        try:
            element = etree.fromstring(AMPERSAND.sub(_entity, markup), parser)
        except etree.XMLSyntaxError as error:
            yield draft.skip(error.msg.partition(", line")[0])
        else:
            is_person = start[2].startswith("homepages/")
            yield _profile(element, draft) if is_person else _record(element, draft)


def _entity(match: re.Match[str]) -> str:
    """Gives an entity's character, escaped for XML. dblp's DTD declares only HTML's entities."""
    if match[1] is None:
        return "&amp;"
    return html.escape(html5[match[1]]) if match[1] in html5 else match[0]


def _children(element: etree._Element) -> Iterator[tuple[str, str, etree._Element]]:
    """Yields each child's tag in lower case, its text without markup, and the child itself."""
    for child in element:
        text = "".join(map(str, child.itertext())) if len(child) else child.text or ""
        yield str(child.tag).lower(), text.strip(), child


def _record(element: etree._Element, draft: Draft) -> Record | Problem:
    draft.dblp = ids.dblp_key(f"DBLP:{draft.key}")
    draft.set_kind(str(element.tag))
    draft.genre = GENRES.get(element.get("publtype", "").partition(" ")[0], draft.genre)
    fields: dict[str, str] = {}
    for tag, text, child in _children(element):
        if tag in ("author", "editor"):
            people = draft.authors if tag == "author" else draft.editors
            people += draft.dblp_person(text, child.get("pid", ""), child.get("orcid", ""))
        elif tag == "ee":
            draft.links.append(text)
        elif tag == "stream" and (stream := ids.DBLP_STREAM.fullmatch(text)):
            draft.other_streams = [*draft.other_streams, stream[1]]
        elif tag == "isbn":
            draft.serial_numbers += f" {text}"
        elif tag == "cite" and (cited := ids.dblp_key(f"DBLP:{text}")):
            draft.references.append(f"dblp:{cited}")
        else:
            fields.setdefault(tag, text)
    draft.set_fields(FIELDS, lambda *tags: first_text(map(fields.get, tags)))
    draft.container_key = ids.dblp_key("DBLP:" + fields.get("crossref", ""))
    if contents := TABLE_OF_CONTENTS.match(fields.get("url", "")):
        draft.toc_page = "https://dblp.org/" + fields["url"].partition("#")[0].removesuffix(".html")
        draft.stream = contents[1]
    if draft.kind is Kind.BOOK and fields.get("school"):
        draft.kind = Kind.PHD_THESIS
    draft["series"], draft.month = fields.get("series", ""), fields.get("month", "")
    if not draft.month.isalnum() and draft.month:  # A range is exported as it was written.
        draft.extra = [("bibtex:month", draft.month)]
    return finish(draft)


def _profile(element: etree._Element, draft: Draft) -> Profile | Problem:
    children = list(_children(element))
    return make_profile(
        draft,
        names=[text for tag, text, _ in children if tag == "author"],
        links=[text for tag, text, child in children if tag == "url" and not child.get("type")],
        affiliations=[text for _, text, child in children if child.get("type") == "affiliation"],
        is_ambiguous=element.get("publtype") == "disambiguation",
    )
