"""Parses BibTeX's syntax, and tolerates the mistakes that hand-kept files have.

bibtexparser gives up on entries with a missing, spaced or repeated key or a forgotten comma, and
leaves `#` unexpanded; mending those around it takes more code than parsing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice, pairwise
from typing import NamedTuple

from msgspec import Struct

START = re.compile(
    r"@(?<![\w\\]@)[ \t]*([a-zA-Z][a-zA-Z_]{1,29})\s{0,9}"
    r"(?:\{|\((?=\s{0,9}[^\s=,()]*+\s{0,99}[,=]))"
)
GAP = r"(?:\s++|%[^\n]*+)*+"
NAME = r"[^\s=,{}\"%#()][^\n=,{}\"%#]{0,500}+"
KEY = re.compile(rf"\s*+([^\s,{{}}=]*+)\s*+,(?={GAP}(?:{NAME}\s*+=|[}})]))")
ODD_KEY = re.compile(r"([^=]{0,300}?)[,\s]*+(?<![\w-])(?=[\w-]++\s*+=)")
FIELD = re.compile(rf"{GAP}(,?)(?:{GAP},)*+{GAP}({NAME})\s*+={GAP}")
CLOSE = re.compile(rf"(?:{GAP},)*+{GAP}[}})]")
# The usual value, in one step: braces nested at most three deep, with no `#` after them.
SIMPLE = re.compile(r"\{((?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\})*+)\}(?!\s*+#)")
BARE = re.compile(r"[^\s,#{}\")]++(?:[ \t]++(?![\w-]++\s*+=)[^\s,#{}\")%=]++)*+")
JOIN = re.compile(rf"{GAP}#{GAP}")
DELIMITERS = re.compile(r'\\"|[{}"]')
UNESCAPED_DELIMITERS = re.compile(r'\\.|[{}"]')
SWALLOWED_FIELD = re.compile(r",\s*+[\w-]++\s*+=\s*+[{\"\w]")
BOUNDARY = re.compile(r"@(?<=\n@)[a-zA-Z]{2,20}\s{0,9}\{")
NESTED = reduce(lambda inner, _: rf"\{{(?:[^{{}}]++|{inner})*+\}}", range(8), r"\{[^{}]*+\}")
WELL_FORMED = re.compile(rf"(?:{GAP}@\s*+\w++\s*+{NESTED})++")
DEPTH_CHANGE = {"{": 1, "}": -1}
MAX_STARTS_IN_VALUES = 5
MAX_LOOK_BACK = 200_000
MAX_EXPANSION = 1_000_000
MAX_MACRO_DEPTH = 20


class ExpansionError(Exception):
    """A macro that never ends, or that grows too large."""


class Macro(Struct, frozen=True, array_like=True, gc=False):
    """A word that stands for the text of an `@string`."""

    name: str


Value = list[str | Macro]  # The pieces that `#` joins.
Fields = list[tuple[str, Value]]


class Span(NamedTuple):
    """Where a field stands in the text."""

    name: int
    value: int
    end: int


@dataclass(slots=True)
class Entry:
    type: str
    position: int
    key: str = ""
    fields: Fields = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)  # One for each field.
    repairs: list[str] = field(default_factory=list)
    error: str = ""
    end: int = 0  # Stays 0 if the entry is never closed.


def text_of(value: Value) -> str:
    """Gives a value with each macro as its name."""
    return "".join(piece if isinstance(piece, str) else piece.name for piece in value)


def entries(text: str) -> Iterator[Entry]:
    """Gives every entry, `@string` and `@preamble`. A broken one has an `error`."""
    starts = [start for start in START.finditer(text) if not _is_commented(text, start.start())]
    limits = [start.start() for start in starts[1:]] + [len(text)]
    read_to = 0
    for index, start in enumerate(starts):
        if start.start() < read_to:
            continue
        near, far = limits[index], limits[min(index + MAX_STARTS_IN_VALUES, len(limits) - 1)]
        if start[1].lower() in ("comment", "preamble"):
            read_to = _value_end(text, start.end(), far, "}", DELIMITERS) or 0
            if start[1].lower() == "preamble":
                body = text[start.end() : read_to or near]
                yield Entry("preamble", start.start(), fields=[("preamble", [body])], end=read_to)
            continue
        entry = _entry(text, start, near, DELIMITERS)
        # BibTeX counts "\{" as a brace, though people do not; and a value may quote an entry.
        for limit, marks in ((near, UNESCAPED_DELIMITERS), (far, DELIMITERS)):
            if not entry.end and (retry := _entry(text, start, limit, marks)).end:
                entry = retry
        read_to = entry.end
        yield entry


def end_of_entries(text: str, position: int) -> int:
    """Gives the end of the entries that follow each other from a position on."""
    if not (start := START.search(text, position)):
        return position
    if run := WELL_FORMED.match(text, start.start()):
        return run.end()
    window = list(islice(START.finditer(text, start.end()), MAX_STARTS_IN_VALUES))
    limit = window[-1].start() if len(window) == MAX_STARTS_IN_VALUES else len(text)
    first = next(entries(text[start.start() : limit]), None)
    if first and first.end and not first.position:
        return start.start() + first.end
    gap = text.find("\n\n", start.end(), window[0].start() if window else len(text))
    return max(gap, start.end())  # A broken entry is taken to end with its paragraph.


def boundaries(text: str) -> Iterator[int]:
    """Yields the lines on which an entry seems to begin. `can_cut` tells whether one does."""
    return (match.start() for match in BOUNDARY.finditer(text))


def can_cut(text: str, position: int) -> bool:
    """Tells whether the text can be cut at a position without splitting an entry or a comment."""
    window = text[max(0, position - MAX_LOOK_BACK) : position]
    starts = [
        match.start()
        for match in START.finditer(window)
        if not _is_commented(window, match.start())
    ]
    near = [*starts[-MAX_STARTS_IN_VALUES:], len(window)]
    if len(starts) < MAX_STARTS_IN_VALUES and position > MAX_LOOK_BACK:
        return False
    return all(_is_closed(window[start:end]) for start, end in pairwise(near))


def _is_closed(text: str) -> bool:
    """Tells whether the entry, comment or preamble that begins a text also ends within it."""
    start = START.match(text)
    assert start
    if start[1].lower() in ("comment", "preamble"):
        return _value_end(text, start.end(), len(text), "}", DELIMITERS) is not None
    return _entry(text, start, len(text), DELIMITERS).end > 0


def is_cut(text: str, parsed: list[Entry]) -> bool:
    """Tells whether the text ends within its last entry, or within the type of another."""
    is_open = bool(parsed) and not parsed[-1].end and parsed[-1].type != "preamble"
    return is_open or re.search(r"\n\s*@\w*\Z", text[-50:]) is not None


def _is_commented(text: str, position: int) -> bool:
    line = text[max(0, position - 200) : position].rpartition("\n")[2]
    return line.lstrip().startswith("%")


def _entry(text: str, start: re.Match[str], limit: int, marks: re.Pattern[str]) -> Entry:
    """Parses the entry that begins at `start`, reading no further than `limit`.

    `marks` matches the braces and quotes that count. Mistakes go into the entry's repairs or error.
    """
    entry = Entry(start[1].lower(), start.start())
    at = start.end()
    key = KEY.match(text, at, limit) or ODD_KEY.match(text, at, limit)
    if key and entry.type != "string":
        entry.key, at = key[1].strip(), key.end()
    while True:
        if not (label := FIELD.match(text, at, limit)):
            close = CLOSE.match(text, at, limit)
            label = FIELD.match(text, close.end(), limit) if close else None
            if not (label and label[1]):
                break
            before = f"before '{label[2].strip()}'"
            entry.repairs.append(f"ignored a closing brace too many {before}; balance the braces")
        name = label[2].strip().lower()
        if entry.fields and not label[1]:
            entry.repairs.append(f"supplied the comma that is missing before '{name}'; add it")
        if " " in name:
            entry.repairs.append(f"the field name '{name}' has spaces; remove them")
            name = "-".join(name.split())
        value, end = _value(text, label.end(), limit, marks)
        if end is None:
            entry.error = f"the {name}'s brace or quote is never closed"
            return entry
        entry.fields.append((name, value))
        entry.spans.append(Span(label.start(2), label.end(), end))
        at = end
    if close:
        entry.end = close.end()
    elif entry.fields and SWALLOWED_FIELD.search(text_of(entry.fields[-1][1])):
        entry.error = f"the {entry.fields[-1][0]}'s brace is never closed"
    elif entry.fields and not text[at:limit].strip(", \t\n"):
        entry.repairs.append("supplied the entry's closing brace; add it")
    else:
        entry.error = f"cannot read on at '{' '.join(text[at : at + 40].split())}'"
    return entry


def _value(text: str, at: int, limit: int, marks: re.Pattern[str]) -> tuple[Value, int | None]:
    """Gives the pieces of the value at a position, and its end, which is None if it is unclosed."""
    if marks is DELIMITERS and (simple := SIMPLE.match(text, at, limit)):
        return [simple[1]], simple.end()
    pieces: Value = []
    while True:
        if closer := {"{": "}", '"': '"'}.get(text[at : at + 1]):
            end = _value_end(text, at + 1, limit, closer, marks)
            if end is None:
                return pieces, None
            pieces.append(text[at + 1 : end - 1])
            at = end
        elif bare := BARE.match(text, at, limit):
            is_text = bare[0][0].isdigit() or " " in bare[0] or "://" in bare[0]
            pieces.append(bare[0] if is_text else Macro(bare[0]))
            at = bare.end()
        if not (join := JOIN.match(text, at, limit)):
            return pieces, at
        at = join.end()


def _value_end(text: str, at: int, limit: int, closer: str, marks: re.Pattern[str]) -> int | None:
    """Gives the position after the `closer` that ends a value, or None if there is none."""
    depth = 0
    for mark in marks.finditer(text, at, limit):
        if depth == 0 and mark[0] == closer:
            return mark.end()
        depth += DEPTH_CHANGE.get(mark[0], 0)
    return None
