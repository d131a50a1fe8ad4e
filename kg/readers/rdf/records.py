"""RDF in any syntax. What no vocabulary reads is kept as statements."""

import hashlib
import re
from collections.abc import Iterator

from pyoxigraph import Quad, RdfFormat, Triple, parse

from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.rdf import bibo, dblp, swrc, zotero
from kg.readers.rdf.statements import statements
from kg.readers.rdf.triples import Triples
from kg.readers.source import Item, Source
from kg.readers.xml.documents import ROOT as XML_ROOT
from kg.readers.xml.documents import documents
from kg.vocabulary import PREFIXES

XML = (
    r"(?:<\?xml[^>]{0,200}>\s*)?(?:<!--(?:[^-]|-(?!->)){0,5000}+-->\s*)?"
    r"<(?:!DOCTYPE )?(?:\w+:)?RDF\b"
)
ROOT = r"RDF\b|[^<>]*\srdf:about\s*="  # A lone resource needs no rdf:RDF around it.
JSON_LD = r"\[?\s{0,99}\{\s{0,99}\"@(?:context|graph|type|id(?=\":\s*\"[^\d]))\""
TURTLE = (
    r"@?(?i:prefix)\s+[\w.-]*:\s*<|@?(?i:base)\s+<\w+:"
    r"|(?:<\w+:[^<>\s]*+>|_:[\w-]++)\s+(?:<\w+:[^<>\s]*+>|a\s)"
)
START = f"{XML}|{JSON_LD}|{TURTLE}"
NODE = r"<[^<>]*+>|_:[\w.-]++"
LITERAL = r'"(?:[^"\\\n]|\\.)*+"(?:@[\w-]++|\^\^<[^>]*+>)?'
FOUR_TERMS = re.compile(
    rf"^(?:{NODE})\s++<[^>]*+>\s++(?:{NODE}|{LITERAL}|<<.*>>)\s++<[^>]*+>\s*\.$", re.M
)
# RDF/XML often abbreviates a namespace by an entity. Any other kind could expand without bound.
ENTITY = re.compile(r"<!ENTITY(?!\s+[\w.-]+\s+(?:\"[^\"&%<]{0,200}\"|'[^'&%<]{0,200}')\s*>)")
XML_TAG = re.compile(r"<(/?)[^<>!?]++(?<!/)>")
MAX_NESTING = 200
MAX_ERRORS = 1000
BASE = "file:///"
NO_PUBLICATION = (
    "its RDF describes no publication in a known vocabulary "
    "(dblp, swrc, Dublin Core, BIBO, FaBiO or Zotero's)"
)


def read(source: Source) -> Iterator[Item]:
    """Yields the syntax errors, then each vocabulary's records, then the unread statements."""
    text = source.text.lstrip()
    first_line = source.line_at(len(source.text) - len(text))
    if re.match(XML, text) or XML_ROOT.match(text):
        syntax, text = RdfFormat.RDF_XML, zotero.as_valid_rdf(_safe_xml(text))
    elif re.match(JSON_LD, text):
        syntax = RdfFormat.JSON_LD
    else:
        is_quads = "@prefix" not in text[:10_000].lower() and FOUR_TERMS.search(text)
        syntax = RdfFormat.N_QUADS if is_quads else RdfFormat.TRIG
    quads, errors = _parse(text, syntax, lenient=False)
    if errors:
        # A strict parse loses the rest of a statement to one bad IRI; a lenient one names no line.
        quads = [quad for quad in _parse(text, syntax, lenient=True)[0] if _is_valid(quad.triple)]
    is_document = syntax in (RdfFormat.RDF_XML, RdfFormat.JSON_LD)  # Parsing ends at an error.
    last_line = text.rstrip().count("\n") + 1
    source.is_cut = any(is_document or (error.end_lineno or 0) >= last_line for error in errors)
    if syntax == RdfFormat.RDF_XML:  # Oxigraph does not notice that the root is never closed.
        source.is_cut |= not all(document.is_closed for document in documents(text))
    for error in errors:
        if "LoadDocumentCallback" in error.msg:
            raise UnreadableError("its JSON-LD context is remote and is not fetched; inline it")
        cause = re.sub(r"^Parser error [^:]*: ", "", error.msg)
        line = first_line + error.lineno - 1 if error.lineno else None
        yield Problem(f"statement skipped: {cause[:200]}", line)
    # Our own export: the source graphs only repeat what the default graph says.
    describes = PREFIXES["kg"] + "describes"
    source_graphs = {quad.graph_name for quad in quads if quad.predicate.value == describes}
    graph = Triples.of(quad.triple for quad in quads if quad.graph_name not in source_graphs)
    if quads or (syntax == RdfFormat.RDF_XML and not errors):
        source.why_empty = NO_PUBLICATION
    for vocabulary in (dblp, zotero, bibo, swrc):  # From the most specific to the most general.
        yield from vocabulary.read(graph)
    yield from statements(graph, hashlib.sha256(text.encode()).hexdigest()[:12])


def _safe_xml(text: str) -> str:
    """Gives the XML without its declaration, and refuses unsafe entities or too deep nesting."""
    if ENTITY.search(text):
        raise UnreadableError("it declares nested or external XML entities, which are not expanded")
    depth = 0
    for tag in XML_TAG.finditer(text):
        depth += -1 if tag[1] else 1
        if depth > MAX_NESTING:
            raise UnreadableError(f"its XML is nested more than {MAX_NESTING} deep")
    return re.sub(r"^<\?xml[^>]*>", "", text)  # The text is decoded, whatever it declares.


def _parse(text: str, syntax: RdfFormat, *, lenient: bool) -> tuple[list[Quad], list[SyntaxError]]:
    """Gives the quads that can be parsed, going on after errors, and each line's first error."""
    quads: list[Quad] = []
    errors: dict[int | None, SyntaxError] = {}
    parser = parse(text, syntax, base_iri=BASE, lenient=lenient)
    for _ in range(MAX_ERRORS):
        try:
            for quad in parser:
                quads.append(quad)
        except SyntaxError as error:
            errors.setdefault(error.lineno, error)
        else:
            return quads, list(errors.values())
    if syntax not in (RdfFormat.RDF_XML, RdfFormat.JSON_LD):  # Those repeat their last error.
        first = next(iter(errors.values()))
        raise UnreadableError(f"its RDF has over {MAX_ERRORS:,} errors; the first: {first.msg}")
    return quads, list(errors.values())


def _is_valid(triple: Triple) -> bool:
    """Tells whether a leniently parsed triple would also pass a strict parser."""
    try:
        return len(list(parse(f"{triple} .", RdfFormat.N_TRIPLES))) == 1
    except SyntaxError:
        return False
