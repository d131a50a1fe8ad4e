"""Streams the records of XML documents, and gives their values by paths without namespaces.

Parsing begins at the root element. So no DTD is fetched, and no declared entity is expanded.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from lxml import etree

from kg.clean.text import distinct, excerpt, first_text
from kg.model import Problem
from kg.readers.source import Source
from kg.readers.xml.documents import Document, documents

CHUNK_SIZE = 1 << 16
PARSER_OPTIONS: dict[str, Any] = {
    "huge_tree": True,  # Without it, one text of over 10 MB would cost the rest of the document.
    "resolve_entities": False,
    "no_network": True,
    "remove_comments": True,
}
# Exports hold these although XML forbids them. A reference such as &nbsp; is resolved as text.
STRAY = re.compile(
    r"(?P<cdata><!\[CDATA\[(?s:.*?)(?:\]\]>|\Z))"
    r"|(?P<control>&#(?:x0*1?[\da-fA-F]|0*(?:[12]?\d|3[01]));)"
    r"|&(?!(?:lt|gt|amp|quot|apos|#\d+|#x[\da-fA-F]+);)"
)
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Node:
    """An element. Paths are ElementTree's, such as "Author/Identifier[@Source='ORCID']"."""

    element: etree._Element
    line: int

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    @property
    def text(self) -> str:
        """All text within the element. Parsing has written its <i>, <sub> and <sup> into that."""
        return "".join(map(str, self.element.itertext())).strip()

    def attribute(self, name: str) -> str:
        return self.element.get(name, "")

    def nodes(self, *paths: str) -> list["Node"]:
        return [
            Node(element, self.line) for path in paths for element in self.element.iterfind(path)
        ]

    def every(self, *paths: str) -> list[str]:
        """Gives the texts at the paths, less the empty ones."""
        return [text for node in self.nodes(*paths) if (text := node.text)]

    def first(self, *paths: str) -> str:
        return first_text(self.every(*paths))

    def extras(self, table: dict[str, str], line_break: str = " ") -> list[tuple[str, str]]:
        """Gives the fields of a table like {"Funding": "Grant/Agency"}, for `Draft.extra`."""
        values = {name: distinct(self.every(*paths.split())) for name, paths in table.items()}
        return [
            (f"table:{name}", " ".join("; ".join(texts).replace("\n", line_break).split()))
            for name, texts in values.items()
            if texts
        ]


def stream(source: Source, *tags: str) -> Iterator[Node | Problem]:
    """Gives the outermost elements with these tags, and a problem for each document that breaks.

    A node is valid only until the next one is asked for.
    """
    end = 0
    for document in documents(source.text):
        end, source.is_cut = document.end, not document.is_closed
        if source.text.find("<!ENTITY", document.start, document.root) >= 0:
            message = "the XML declares entities, which are not expanded; write out their text"
            yield Problem(message, source.line_at(document.root))
        yield from _parse(source, document, [f"{{*}}{tag}" for tag in tags])
    if rest := source.text[end:].lstrip():
        message = f"the text after the XML's end is not read: {excerpt(rest)}; add it on its own"
        yield Problem(message, source.line_at(len(source.text) - len(rest)))


def _parse(source: Source, document: Document, tags: list[str]) -> Iterator[Node | Problem]:
    """Yields a document's outermost elements with these tags, and a problem if it breaks off."""
    text = STRAY.sub(_escape, CONTROL.sub(" ", source.text[document.root : document.end]))
    lines_before = source.line_at(document.root) - 1
    parser = etree.XMLPullParser(tag=tags, remove_pis=True, **PARSER_OPTIONS)
    for position in [*range(0, len(text), CHUNK_SIZE), None]:
        error = _feed(parser, "" if position is None else text[position : position + CHUNK_SIZE])
        # At the end of a text that is cut off, lxml closes the half record as if it were whole.
        events = () if error and position is None else parser.read_events()
        for _, element in events:
            if etree.iselement(element) and next(element.iterancestors(*tags), None) is None:
                _simplify(element)
                yield Node(element, lines_before + cast(int, element.sourceline))
                element.clear()
        if error:
            yield _syntax_problem(error, document, lines_before)
            return


def _escape(stray: re.Match[str]) -> str:
    """Gives valid XML for a match of `STRAY`: CDATA unchanged, a line break, or an escaped "&"."""
    return stray["cdata"] or ("&#10;" if stray["control"] else "&amp;")


def _feed(parser: etree.XMLPullParser, chunk: str) -> etree.XMLSyntaxError | None:
    """Feeds a chunk, or ends the document if it is empty. Gives the error that stops the parser."""
    try:
        if chunk:
            parser.feed(chunk)
        else:
            parser.close()
    except etree.XMLSyntaxError as error:
        return error
    return None


def _simplify(record: etree._Element) -> None:
    """Drops the namespaces, and makes the text within elements read as it is displayed."""
    for element in record.iter():
        element.tag = str(element.tag).rpartition("}")[2].rpartition(":")[2]
        # Italics and scripts stay in the text as tags, which the cleaning of titles reads.
        if (
            element.tag in ("i", "sub", "sup")
            and next(element.iterancestors(element.tag), None) is None
        ):
            element.text = f"<{element.tag}>{element.text or ''}"
            element.tail = f"</{element.tag}>{element.tail or ''}"
        elif element.tag == "br":
            element.text = " "
        elif element.tag == "annotation":  # MathML's second spelling of a formula.
            element.text = ""


def _syntax_problem(error: etree.XMLSyntaxError, document: Document, lines_before: int) -> Problem:
    if document.is_closed:
        cause = excerpt(error.msg.partition(", line")[0], 100)
        message = f"the XML is broken here ({cause}), and the rest is not read; mend it"
    else:
        message = "the XML is cut off, so records are missing; export or download it again"
    return Problem(message, lines_before + (error.lineno or 1), skipped=True)
