"""The Atom feeds of arXiv's API and of its authors' pages."""

import re
from collections.abc import Iterator

from kg.clean.identifiers import arxiv_id
from kg.clean.text import excerpt
from kg.errors import UnreadableError
from kg.model import Problem, Record, Trust
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.source import Item, Source, partial_reply
from kg.readers.xml.paths import Node, stream

ROOT = r"feed\b(?s:.{0,20000}?)<id>\s*https?://(?:\w+\.)?arxiv\.org/"
FIELDS = {"title": "title", "date": "published updated", "abstract": "summary"}
# The DOI and the journal are those of the published paper, which is another publication.
EXTRAS = {
    "Published DOI": "doi", "Journal Reference": "journal_ref", "Comment": "comment",
    "Affiliations": "author/affiliation",
}  # fmt: skip
BETWEEN_NAMES = re.compile(r",(?!\s*(?:Jr|Sr|II|III|IV)\b)")


def read(source: Source) -> Iterator[Item]:
    count, total, is_broken = 0, 0, False
    for node in stream(source, "entry", "totalResults"):
        if isinstance(node, Problem):
            is_broken |= node.skipped
            yield node
        elif node.tag == "entry":
            count += 1
            yield _record(node)
        elif node.text.isdecimal():
            total = max(total, int(node.text[:15]))
    if count < total and not is_broken:
        source.why_empty = "arXiv sent an empty page of a list that has results; ask for it again"
        yield partial_reply(count, total)


def _record(entry: Node) -> Record | Problem:
    address = entry.first("id")
    if "/api/errors" in address:
        message = excerpt(entry.first("summary"), 200)
        raise UnreadableError(f"it is arXiv's error {message}; mend the query and ask again")
    draft = Draft(entry.line, arxiv_id(address), Trust.REGISTRY)
    if not draft.key:  # The answer to an id that does not exist.
        return draft.skip("it has no arXiv id; check the ids in the query")
    draft.set_kind("preprint")
    draft.set_fields(FIELDS, entry.first)
    draft.links = [address]
    for names in entry.every("author/name"):  # An author's own feed has all names in one element.
        for name in BETWEEN_NAMES.split(names):
            draft.authors += draft.person(name, given_first=True)
    draft.keywords = [category.attribute("term") for category in entry.nodes("category")]
    draft.extra = entry.extras(EXTRAS)
    return finish(draft)
