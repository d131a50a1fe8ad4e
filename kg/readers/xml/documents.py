"""Finds the XML documents in a text by their root elements, without parsing them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

DOCTYPE = r"<!(?i:DOCTYPE)[^\[>]*+(?:\[.*?\]\s*)?>"
PROLOG = rf"(?:[\s\ufeff]++|(?><\?.*?\?>|<!--.*?-->|{DOCTYPE}))*+"
# The look-ahead keeps out Turtle's <urn:a>, but not <marc:record>, which declares its prefix.
ROOT = re.compile(
    rf"{PROLOG}(?P<tag><(?:[\w.-]++:(?=[\w.-]++\s))?(?P<name>[\w.-]++)(?:\s[^<>]*+|/)?>)", re.DOTALL
)


class Document(NamedTuple):
    start: int
    root: int  # The position of the root's start tag.
    name: int  # The position of the root's name, after any prefix.
    end: int
    is_closed: bool


def documents(text: str) -> Iterator[Document]:
    """Gives the documents with which a text begins: several where pages were joined in one file."""
    position = 0
    while root := ROOT.match(text, position):
        prefix = re.escape(text[root.start("tag") + 1 : root.start("name")])
        name = re.escape(root["name"])
        # A document that is cut off ends where the next one begins.
        ending = re.compile(rf"<(?:(/{prefix}{name}\s*>)|\?xml\s(?<=\n<\?xml\s))")
        if root["tag"].endswith("/>"):
            end, is_closed = root.end(), True
        elif match := ending.search(text, root.end()):
            end, is_closed = (match.end(), True) if match[1] else (match.start(), False)
        else:
            end, is_closed = len(text), False
        yield Document(position, root.start("tag"), root.start("name"), end, is_closed)
        position = end
