"""Reads a list of references: in any of our formats, as a .bbl file, or as pasted from a paper."""

import gzip
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from kg import readers
from kg.clean import identifiers as ids
from kg.clean.latex import from_latex
from kg.clean.text import clean_text
from kg.errors import UnreadableError
from kg.model import Problem, Record
from kg.readers.bibtex.syntax import NESTED
from kg.readers.decoding import decode
from kg.readers.parts import refuse_foreign

MAX_TEXT = 5000  # Characters of one reference.
LABELS = (r"\[([\w+.' -]{1,20})\]", r"\(?(\d{1,4})[.)](?=\s|[^\W\d])", r"(\d{1,4})(?=\s+[^\W\d])")
BULLET = re.compile(r"^\s*[-*•–]\s+")
HEADING = re.compile(r"(?i)\W*(?:\d+\W*)?(?:references|bibliography|works cited|literature?)\W*")
# "Lund, A.", "Lund AB." or "Ana Lund, "; or the dashes that stand for the same authors again.
AUTHORS_START = re.compile(
    r"(?!In\b)[^\W\d][\w'’. -]{1,40}(?:,| and | &|\. \S| \(\d{4})|[—–_-]{2,}"
)
YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
# A line may break within a word or an address.
BROKEN = re.compile(r"(?:(?<=\w-)|(?<=/))\n|(\b10\.(?:\d{4,}/\S*\.)?)\n(?=\d)")
ENDED = re.compile(r"(?:[.)\]]|://\S+|\b10\.\d{4,}/\S+)\s*$")
BIBITEM = re.compile(rf"\\bibitem\s*(?:\[(?:[^\[\]{{}}]|{NESTED})*+\])?[\s%]*\{{([^{{}}]*)\}}")
BBL_ENTRY = re.compile(r"(?s)\\entry\{([^{}]*)\}\{(\w+)\}(.*?)\\endentry")
BBL_LINK = re.compile(r"\\href\s*\{([^{}\s]*)\}")
# Of styles such as ACM's, which wrap each part in a command that names it.
BBL_MARKUP = re.compile(
    r"\\(?:bibinfo|bibfield)\s*\{\w+\}|\\natexlab\s*\{\w?\}|(?<!\\)%.*|\\penalty-?\d+"
    r"|\\(?:newblock|show\w+|urldef|tempurl|BIB\w+|bibnamedelim\w|relax|hskip[^\\]*)"
)
GZIP_MAGIC = b"\x1f\x8b"
MAX_LABEL_STEP = 5  # By how much a reference's number may exceed the one before it.
MAX_WRAPPED_LINE = 150  # Characters. A text with a longer line has not been wrapped.


class Reference(NamedTuple):
    key: str
    line: int | None
    record: Record | None = None  # If its format has fields.
    text: str = ""  # Else the text as it was typed.
    problem: str = ""  # Why it cannot be read.

    @property
    def identifiers(self) -> list[str]:
        if self.record:
            return self.record.work.identifiers
        doi, arxiv = ids.clean_doi(self.text), ids.arxiv_id(self.text)
        return [f"{scheme}:{id}" for scheme, id in (("doi", doi), ("arxiv", arxiv)) if id]


def references_in(data: bytes) -> list[Reference]:
    """Gives the references in a file: records of a known format, a .bbl file, or typed text."""
    if data.startswith(GZIP_MAGIC):
        with suppress(OSError, EOFError):
            data = gzip.decompress(data)
    refuse_foreign(data[:4096])
    try:
        if references := list(_of_records(data)):
            return references
    except UnreadableError:
        if data.lstrip(b"\xef\xbb\xbf \r\n\t")[:1] in (b"<", b"{", b""):
            raise
    text = decode(data)[0]
    if BBL_ENTRY.search(text):
        return list(_of_biblatex(text))
    references = list(_of_bibitems(text) if BIBITEM.search(text) else _typed(text))
    if not references:
        raise UnreadableError("it holds no reference")
    return references


def _of_records(data: bytes) -> Iterator[Reference]:
    """Yields a reference for each record that a reader finds, and for each one that it skips."""
    for number, item in enumerate(readers.read(readers.Part(data)).items, 1):
        if isinstance(item, Record):
            yield Reference(item.key or str(number), item.line, item)
        elif isinstance(item, Problem) and item.skipped:
            key = re.search(r"'(.*?)'", item.message)
            yield Reference(key[1] if key else "", item.line, problem=item.message)


def _of_bibitems(text: str) -> Iterator[Reference]:
    """Yields the plain text of each bibitem in a LaTeX bibliography, as a reference."""
    text = re.sub(r"(?m)^[ \t]*%.*", "", text)
    starts = list(BIBITEM.finditer(text))
    for item, after in zip(starts, [*starts[1:], None], strict=True):
        latex = text[item.end() : after.start() if after else None].partition("\\end{")[0]
        latex = BBL_MARKUP.sub(" ", latex[: 4 * MAX_TEXT])
        plain = clean_text(" ".join([from_latex(latex), *BBL_LINK.findall(latex)]))
        plain = re.sub(r" (?=[,.])", "", plain)
        yield Reference(item[1], text.count("\n", 0, item.start()) + 1, text=plain[:MAX_TEXT])


def _of_biblatex(text: str) -> Iterator[Reference]:
    """Yields the entries of a biblatex .bbl file, by rewriting each as BibTeX and reading that."""
    for entry in BBL_ENTRY.finditer(text):
        key, kind, body = entry.groups()
        fields = dict(re.findall(rf"\\field\{{(\w+)\}}({NESTED})", body))
        fields |= {
            name: f"{{{value}}}"
            for name, value in re.findall(r"\\verb\{(\w+)\}\s*\\verb (.*)", body)
        }
        authors = re.search(r"(?s)\\name\{author\}.*?(?=\\(?:name|list|strng|field)\{|\Z)", body)
        parts = re.findall(rf"\b(family|given)=({NESTED})", authors[0] if authors else "")
        names = "".join(
            f" and {value}" if part == "family" else f", {value[1:-1]}" for part, value in parts
        )
        others = " and others" * ("\\true{moreauthor}" in body)
        fields["author"] = f"{{{BBL_MARKUP.sub(' ', names).removeprefix(' and ')}{others}}}"
        listed = ", ".join(f"{name} = {value}" for name, value in fields.items())
        line = text.count("\n", 0, entry.start()) + 1
        for reference in _of_records(f"@{kind}{{{key}, {listed}}}".encode()):
            yield reference._replace(line=line)


def _typed(text: str) -> Iterator[Reference]:
    """Yields the references in plain text, each with its wrapped lines joined."""
    lines = [BULLET.sub("", line.rstrip()) for line in text.split("\n")]
    lines = ["" if HEADING.fullmatch(line) else line for line in lines]
    starts = _labelled(lines) or dict.fromkeys(_unlabelled(lines))
    for number, (start, end) in enumerate(pairwise([*starts, len(lines)]), 1):
        label = starts[start]
        reference_lines = [lines[start][label.end() if label else 0 :], *lines[start + 1 : end]]
        joined = BROKEN.sub(r"\1", "\n".join(map(str.strip, reference_lines))[: 2 * MAX_TEXT])
        if plain := clean_text(joined[:MAX_TEXT]):
            yield Reference(label[1] if label else str(number), start + 1, text=plain)


def _labelled(lines: list[str]) -> dict[int, re.Match[str] | None]:
    """Gives the label of each line that starts a reference, if the list is numbered."""
    first = next((line for line in lines if line.strip()), "")
    form = next((form for form in LABELS if re.match(rf"\s*{form}", first)), "")
    if not form or re.match(r"\s*(?:1[5-9]|20)\d\d\b", first):
        return {}
    labels: dict[int, re.Match[str] | None] = {}
    last = None
    for at, line in enumerate(lines):
        # A wrapped line may start with a year or a page, so a bare number must come soon after.
        label = re.match(rf"\s*{form}", line)
        if label and (
            form == LABELS[0] or last is None or 0 < int(label[1]) - last <= MAX_LABEL_STEP
        ):
            labels[at], last = label, int(label[1]) if label[1].isdecimal() else None
    return labels


def _unlabelled(lines: list[str]) -> tuple[int, ...]:
    """Gives the lines that start a reference, by paragraphs, a hanging indent, or their words."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    paragraphs = [at for at in filled if not (at and lines[at - 1].strip())]
    if len(paragraphs) > max(1, len(filled) / 8):
        return tuple(paragraphs)
    if any(lines[at][0].isspace() for at in filled) and not lines[filled[0]][0].isspace():
        return tuple(at for at in filled if not lines[at][0].isspace())
    is_wrapped = sum(not ENDED.search(lines[at]) for at in filled) > len(filled) / 4
    if not is_wrapped or max(map(len, lines)) > MAX_WRAPPED_LINE:
        return tuple(filled)
    after_ends = (
        at for at in filled if ENDED.search(lines[at - 1]) and AUTHORS_START.match(lines[at])
    )
    starts = [paragraphs[0]]
    for at in sorted({*paragraphs, *after_ends}):  # Each reference has a year.
        if YEAR.search(" ".join(lines[starts[-1] : at])):
            starts.append(at)
    return tuple(starts)
