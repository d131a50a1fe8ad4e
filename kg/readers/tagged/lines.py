"""The tagged lines that RIS, MEDLINE, EndNote and Web of Science are made of."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from kg.clean.text import first_text
from kg.model import Signature
from kg.readers.draft import Draft
from kg.readers.endnote_conventions import is_marked_group
from kg.readers.source import Source

MAX_PREAMBLE_LINES = 30


@dataclass
class Block:
    """The tagged lines of one record. It remembers which tags a reader has asked for."""

    line: int
    fields: list[tuple[str, list[str]]] = field(default_factory=list)  # Tag, and its lines.
    used: set[str] = field(default_factory=set)
    is_closed: bool = False  # Whether the tag that ends a record was there.

    def every(self, *tags: str) -> list[str]:
        """Gives the values of all these tags, in the file's order."""
        self.used.update(tags)
        values = (" ".join(lines).strip() for tag, lines in self.fields if tag in tags)
        return [value for value in values if value]

    def first(self, *tags: str) -> str:
        """Gives the value of the first of these tags that has one."""
        return first_text([value for tag in tags for value in self.every(tag)])

    def has(self, tag: str) -> bool:
        return any(field_tag == tag for field_tag, _ in self.fields)

    def take(self, tag: str, fits: Callable[[str], object]) -> str:
        """Gives a tag's value if it fits. Otherwise the tag stays unused."""
        if not fits(value := self.first(tag)):
            self.used.discard(tag)
            return ""
        return value

    def lines(self, *tags: str) -> list[str]:
        """Gives each line under these tags, since EndNote lists a tag's values one a line."""
        self.used.update(tags)
        return [line for tag, lines in self.fields if tag in tags for line in lines if line]

    def unused(self) -> list[tuple[str, str]]:
        fields = [(tag, lines) for tag, lines in self.fields if tag not in self.used]
        return [(tag, " ".join(lines)) for tag, lines in fields if any(lines)]


def blocks(source: Source, pattern: re.Pattern[str], first: str, last: str = "") -> Iterator[Block]:
    """Gives the records, each from the tag `first` to `last`. `pattern` captures a line's tag."""
    block = None
    for number, line in enumerate(source.text.split("\n"), 1):
        match = pattern.match(line)
        tag = match[1].upper() if match else None
        if tag in (first, last):
            if block:
                block.is_closed = tag == last
                yield block
            block = Block(number) if tag == first else None
        if block and match and tag:
            block.fields.append((tag, [line[match.end() :].strip()]))
        elif block and line.strip():
            block.fields[-1][1].append(line.strip())
    # What follows the last record, or its last line, may be the stump of a tag.
    source.is_cut = bool(block and last) or ends_in_mid_line(source, (last, "EF"))
    if block:
        yield block


def up_to_last(tagged: str) -> Callable[[str, int], int]:
    """Makes a format's `end_of_records`, which gives the end of its last tagged paragraph.

    `tagged` is the pattern of a line that only this format has.
    """
    pattern = re.compile(rf"(?s).*\n(?:{tagged})(?-s:.*(?:\n.+)*+)")

    def end_of_records(text: str, position: int) -> int:
        # Within another format's file, a few such lines may be a mere comment.
        if text.count("\n", 0, position) > MAX_PREAMBLE_LINES or "@" in text[:position]:
            return position
        return match.end() if (match := pattern.match(text, position)) else position

    return end_of_records


def ends_in_mid_line(source: Source, closing_tags: tuple[str, ...] = ()) -> bool:
    """Tells whether the text ends without a line break or a closing tag, and so seems cut off."""
    stump = source.text.rpartition("\n")[2].strip(" -\x1a").upper()
    return stump not in ("", *closing_tags)


def people(names: list[str], draft: Draft) -> list[Signature]:
    """Gives the signatures on lines that should each hold one name."""
    signatures = []
    for name in names:
        if name.endswith(",") and " " in name:
            signatures += draft.group(name[:-1]) if is_marked_group(name) else draft.person(name)
        else:
            signatures += draft.people(name) if _is_list(draft.text(name)) else draft.person(name)
    return signatures


def _is_list(text: str) -> bool:
    """Tells whether one line holds several names: between semicolons, or three whole ones."""
    parts = text.split(",")
    return ";" in text or (len(parts) > 2 and all(" " in part.strip() for part in parts))
