"""Recognises the formats of a text by its content. One file may mix several."""

import re

from kg.readers.formats import FORMATS
from kg.readers.tables.delimited import find_header

NAMES = [name for name in FORMATS if FORMATS[name].start]
ANY_START = "|".join(f"(?P<f{index}>{FORMATS[name].start})" for index, name in enumerate(NAMES))
STARTS = re.compile(rf"\n[ \t\ufeff]*+(?:{ANY_START})")
ADVICE = [
    (r"(?i)<!doctype html|<html", "a web page (HTML); use the site's BibTeX or RIS export"),
    (r"<xml>\s*<records>|<ref-type", "EndNote XML; export from EndNote as RIS instead"),
    (r"<PubmedArticle", "PubMed XML; export in the PubMed (.nbib) format instead"),
    (r"(?m)^%0 \w", "EndNote's tagged format (.enw); export as RIS instead"),
    (r"(?m)^FN .*\nVR ", "Web of Science plain text; export as RIS or BibTeX instead"),
    (r"<!(?:ELEMENT|ENTITY) ", "a DTD, which is not needed: dblp's entities are built in"),
    (r"^\s*<", "XML that is neither dblp's nor RDF; export BibTeX, RIS or CSL-JSON instead"),
    (r"^\s*[\[{]", "JSON that holds no publication in a known shape; export CSL-JSON instead"),
    (r"^\s*$", "empty"),
    (r"^.*[,;\t].*\n.*[,;\t]", "a table whose header lacks a 'title' column and another known one"),
    (r"", "in no known format; export BibTeX, RIS, CSL-JSON or CSV with a 'title' column"),
]


def describe_unknown(text: str) -> str:
    """What a text that gave no record seems to be, with advice on what to add instead."""
    return next(advice for pattern, advice in ADVICE if re.search(pattern, text[:4096]))


def _changes_of_format(text: str) -> list[tuple[int, str]]:
    """Each position at which another format begins, with that format's name."""
    changes: list[tuple[int, str]] = []
    triple_quotes = counted_to = 0
    for start in STARTS.finditer("\n" + text):
        name = NAMES[int(str(start.lastgroup)[1:])]
        current = changes[-1][1] if changes else ""
        if current and name in (current, *FORMATS[current].may_contain):
            continue
        if current == "RDF":  # Nothing begins inside a Turtle string of several lines.
            triple_quotes += text.count('"""', max(counted_to, changes[-1][0]), start.start())
            counted_to = start.start()
        if triple_quotes % 2 == 0:
            changes.append((start.start(), name))
    return changes


def split_by_format(text: str) -> dict[str, str]:
    """The text in each format, with blank lines for the rest so that line numbers hold."""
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
