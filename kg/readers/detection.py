"""Recognises the formats of a text by its content.

A scraped page may mix several. But another format begins only between records, never within one.
"""

import re

from kg.errors import UnreadableError
from kg.readers.formats import FORMATS
from kg.readers.rdf.records import JSON_LD
from kg.readers.tables.delimited import find_header
from kg.readers.xml import dblp
from kg.readers.xml.documents import Document, documents

NAMES = [name for name in FORMATS if FORMATS[name].start]
ANY_START = "|".join(f"(?P<f{index}>{FORMATS[name].start})" for index, name in enumerate(NAMES))
STARTS = re.compile(rf"\n[ \t\ufeff]*+(?:{ANY_START})")
ROOTS = {name: re.compile(format.root) for name, format in FORMATS.items() if format.root}
VIA_ZOTERO = "import it into Zotero, and export RIS or CSL-JSON from there"
UNKNOWN_XML = "XML in no known schema; export BibTeX, RIS or CSL-JSON instead"
# By the pattern that matches from the name of the root element on.
REFUSED_XML = {
    r"mods(?:Collection)?[\s>]|(?s:.{0,2000}?)=.http://www\.loc\.gov/mods/": f"MODS; {VIA_ZOTERO}",
    r"(?s:.{0,2000}?)(?:=.http://www\.loc\.gov/MARC21/|<leader>)": f"MARCXML; {VIA_ZOTERO}",
    r"pmc-articleset\b|article\b(?s:.{0,2000}?)<front\b":
        "JATS, an article's full text; add the article's doi:, or its record from PubMed",
    r"(?:collection|volume)\s+id=(?s:.{0,5000}?)<(?:paper|meta|event)\b":
        "ACL Anthology XML; add the Anthology's BibTeX instead",
    r"eSearchResult\b":
        "PubMed's esearch reply, which lists only ids; fetch their records with efetch",
    r"eSummaryResult\b": "PubMed's esummary reply; fetch the whole records with efetch",
}  # fmt: skip
CFF = re.compile(r"(?:\s|#.*+|---)*+(?=[\w-]+:\s)(?s:.*?)^cff-version:", re.MULTILINE)
SCHEMA_ORG = r"https?:\\?/\\?/(?:www\.)?schema\.org\b"
SCHEMA_ORG_CONTEXT = re.compile(
    rf'"@context"\s*:(?:\s*\[(?:[^\[\]]{{0,2000}}?,)?)?\s*"{SCHEMA_ORG}'
)
SCHEMA_ORG_TERMS = re.compile(rf'"@(?:vocab|type)"\s*:[\s\[]*+"(?:{SCHEMA_ORG}|schema:|sdo:)')
RDF_VOCABULARY = re.compile(r"dblp\.org\\?/rdf|swrc\.ontoware\.org|ontology\\?/bibo|spar\\?/fabio")
JSON_LD_START = re.compile(rf"[ \t\ufeff]*(?:{JSON_LD})")
ADVICE = [
    (r"(?i)<!doctype html|<html", "a web page (HTML); use the site's BibTeX or RIS export"),
    (r"<!(?:ELEMENT|ENTITY) ", "a DTD, which is not needed: dblp's entities are built in"),
    (r"^\s*<", UNKNOWN_XML),
    (r"(?m)^<(?:\?xml |[^<>]*xmlns)", "XML with other text before it; remove that text"),
    (r"^\{\\rtf", "a formatted text (RTF); export BibTeX, RIS or CSL-JSON instead"),
    (r"^\s*(?:\[\s*[\[\]{\"]|\{\s*[\"}]|\[[\d\s,.]*\]\s*$)",
     "JSON that holds no publication in a known shape; export CSL-JSON instead"),
    (r"^\s*$", "empty"),
    (r"(?s)^\s*1[.:] .*(?:PMID: ?\d|\nAuthor information:|\d{4}[^;\n]*;\d+[(:].*\bdoi:)",
     "PubMed's Abstract or Summary text; save it from PubMed in the format 'PubMed' instead"),
    (r'^"[^"\n]+" "[^"\n]+" "', "a table from R's write.table; save it with write.csv instead"),
    (r"^\s*Scopus\s+EXPORT DATE", "Scopus's plain text; export CSV, RIS or BibTeX instead"),
    (r"(?m)^<\d+>\s*$|^\d+\.?\s*\n(?:UI|AN|TI) +-? ?", "Ovid's text; export RIS instead"),
    (r"(?m)^\{Reference Type\}:", "NoteExpress's text; export RefWorks or EndNote instead"),
    (r"(?m)^SrcDatabase-|^DataType: ?\d", "CNKI's own text; export RefWorks or EndNote instead"),
    (r"\\bibitem\b|\\datalist\b|\\entry\{", "a .bbl file; add the .bib that it was made from"),
    (r"^.*[,;\t].*\n.*[,;\t]", "a table whose header lacks a 'title' column and another known one"),
    (r"", "in no known format; export BibTeX, RIS, CSL-JSON or CSV with a 'title' column"),
]  # fmt: skip


def describe_unknown(text: str) -> str:
    """Says what a text that gave no record seems to be, and what to add instead."""
    return next(advice for pattern, advice in ADVICE if re.search(pattern, text[:4096]))


def _xml_format(text: str, document: Document) -> str:
    """Gives an XML document's format, or "" if it must be recognised line by line, like HTML.

    Raises UnreadableError, with advice, for XML in a schema that is not read.
    """
    for name, root in ROOTS.items():
        if root.match(text, document.name):
            # A document that is never closed may be followed by other text, so it is recognised
            # line by line if its format can be.
            return name if document.is_closed or not FORMATS[name].start else ""
    head = text[document.name : document.name + 8000]
    if head[:4].lower() == "html" or dblp.RECORD.search(text, document.root, document.end):
        return ""
    for pattern, advice in REFUSED_XML.items():
        if re.match(pattern, head):
            raise UnreadableError(f"it is {advice}")
    opening = text[document.start : document.name] + head.partition(">")[0]
    if "<?xml" in opening or "xmlns" in opening:
        raise UnreadableError(f"it is {UNKNOWN_XML}")
    return ""


def _leading_documents(text: str) -> tuple[list[tuple[int, str]], int]:
    """Gives the start and format of each XML document that opens a text, and where they end."""
    changes, end = [], 0
    for document in documents(text):
        if not (name := _xml_format(text, document)):
            break
        changes.append((document.start, name))
        end = document.end
    return changes, end


def _is_schema_org(text: str) -> bool:
    """Tells whether JSON-LD is read by its keys, which needs no remote context, and not as RDF."""
    if SCHEMA_ORG_CONTEXT.search(text):
        return True
    return bool(SCHEMA_ORG_TERMS.search(text)) and not RDF_VOCABULARY.search(text)


def _changes_of_format(text: str) -> list[tuple[int, str]]:
    """Gives each position at which another format begins, with that format's name."""
    changes, position = _leading_documents(text)
    is_schema_org = _is_schema_org(text)
    triple_quotes = counted_to = 0
    lines = "\n" + text  # So a match begins where its line does in the text.
    while start := STARTS.search(lines, position):
        name = NAMES[int(str(start.lastgroup).removeprefix("f"))]
        if name == "RDF" and is_schema_org and JSON_LD_START.match(text, start.start()):
            name = "JSON"
        current = changes[-1][1] if changes else ""
        position = start.start() + 1
        if current and name in FORMATS[current].may_contain:
            continue
        if current == "BibTeX" and text[start.start() : start.end()].lstrip().startswith("%"):
            continue
        # No other format begins inside a Turtle string of several lines.
        if current == "RDF" and name != current:
            triple_quotes += text.count('"""', max(counted_to, changes[-1][0]), start.start())
            counted_to = start.start()
        if triple_quotes % 2 == 0 or name == current:
            changes += [(start.start(), name)] if name != current else []
            position = max(position, FORMATS[name].end_of_records(text, start.start()))
    return changes


def split_by_format(text: str) -> dict[str, str]:
    """Gives the text in each format, with blank lines for the rest so that line numbers hold."""
    if CFF.match(text):
        raise UnreadableError(
            "it is a citation file (CFF); convert it with 'cffconvert -f bibtex', or add its doi:"
        )
    changes = _changes_of_format(text)
    if find_header(text[: changes[0][0]] if changes else text):
        return {"table": text}
    if not changes:
        return {"JSON": text}  # Perhaps deep in a line of a page's script.
    sections: dict[str, list[str]] = {}
    last_line: dict[str, int] = {}
    line = text.count("\n", 0, changes[0][0])
    for (begin, name), (end, _) in zip(changes, [*changes[1:], (len(text), "")], strict=True):
        blank_lines = "\n" * (line - last_line.get(name, 0))
        sections.setdefault(name, []).append(blank_lines + text[begin:end])
        line = last_line[name] = line + text.count("\n", begin, end)
    return {name: "".join(pieces) for name, pieces in sections.items()}
