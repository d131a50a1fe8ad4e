"""Replies of OAI-PMH 2.0 whose records are in Dublin Core or in DataCite's schema."""

from collections.abc import Iterator

from kg.clean.text import excerpt, first_text
from kg.errors import UnreadableError
from kg.model import Problem, Record
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source, partial_reply
from kg.readers.xml import datacite, dublin_core
from kg.readers.xml.paths import Node, stream

ROOT = r"OAI-PMH\b"
ADVICE = "ask with verb=ListRecords&metadataPrefix=oai_dc"


def read(source: Source) -> Iterator[Item]:
    count, total = 0, 0
    follows_page: bool | None = None  # Whether the file's first reply continues an earlier one.
    precedes_page = False  # Whether its last reply leads on to another.
    for node in stream(source, "request", "record", "resumptionToken", "error"):
        if isinstance(node, Problem):
            yield node
        elif node.tag == "request":
            precedes_page = False
            if follows_page is None:
                follows_page = node.attribute("resumptionToken") != ""
        elif node.tag == "resumptionToken":
            precedes_page = node.text != ""
            if (size := node.attribute("completeListSize")).isdecimal():
                total = int(size[:15])
        elif node.tag == "error":
            _refuse_unless_empty(node)
            source.why_empty = "the service answered that no record matches"
        else:
            count += 1
            if node.nodes("header[@status='deleted']"):
                source.why_empty = "every record in it is marked as deleted"
            else:
                yield _record(node)
    lacks_pages = count < total if total else (follows_page or precedes_page)
    if count and lacks_pages:
        yield partial_reply(count, total)


def _refuse_unless_empty(error: Node) -> None:
    """Raises UnreadableError for any OAI-PMH error but the one that says that nothing matches."""
    if (code := error.attribute("code")) != "noRecordsMatch":
        message = excerpt(f"{code}: {error.text}".strip(": "), 200)
        raise UnreadableError(f"it is the OAI-PMH error {message}; mend the request and ask again")


def _record(record: Node) -> Record | Problem:
    key = record.first("header/identifier")
    if metadata := record.nodes("metadata/dc"):
        draft = dublin_core.draft_of(metadata[0])
    elif metadata := record.nodes("metadata/resource", "metadata/*/payload/resource"):
        draft = datacite.draft_of(metadata[0])
    else:
        schema = excerpt(first_text(node.tag for node in record.nodes("metadata/*")) or "missing")
        return Draft(record.line, key).skip(f"its metadata is {schema}, not Dublin Core; {ADVICE}")
    draft.key = key
    return finish(draft)
