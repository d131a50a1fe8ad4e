"""A source's own bytes, with edits that were made on its text as it was read."""

import re
from bisect import bisect_right
from codecs import BOM_UTF16_BE
from collections.abc import Iterable

from kg.clean.text import TERMINAL_CODE
from kg.jobs.bibliography.patching import Edit, edited
from kg.readers.decoding import as_written

LINE_END = re.compile(r"\r\n?|\n")
UNREAD = re.compile(f"\ufeff+|{TERMINAL_CODE.pattern}")


class OwnFile:
    def __init__(self, data: bytes, encoding: str, read: str) -> None:
        """`read` has the file's lines in their places, but no other line end than "\\n"."""
        self._data, (self._text, self.codec) = data, as_written(data, encoding)
        if self.codec == "utf_16":
            self.codec = "utf_16_be" if data.startswith(BOM_UTF16_BE) else "utf_16_le"
        self._starts, self._read_starts = _line_starts(self._text), _line_starts(read)

    def text(self, edits: Iterable[Edit]) -> str:
        """Gives the file's own text with the edits made."""
        return edited(self._text, map(self._placed, edits))

    def data(self, edits: Iterable[Edit]) -> bytes:
        """Gives the file's bytes with the edits made, in its own encoding.

        Raises a UnicodeEncodeError if the file's encoding lacks a character of an edit.
        """
        if (text := self.text(edits)) == self._text:
            return self._data
        byte_order_mark = self._data[: len(self._data) - len(self._text.encode(self.codec))]
        return byte_order_mark + text.encode(self.codec)

    def _placed(self, edit: Edit) -> Edit:
        """Moves an edit from the text as read to the file's own text, and uses its line ends."""
        start, end = self._position(edit.start), self._position(edit.end)
        near = LINE_END.search(self._text, start) or LINE_END.search(self._text)
        return Edit(start, end, edit.text.replace("\n", near[0] if near else "\n"))

    def _position(self, position: int) -> int:
        """Maps a position in the text as read to the file's text, whose line ends may differ.

        It also steps over the byte order mark and the terminal codes that the reader dropped.
        """
        line = bisect_right(self._read_starts, position) - 1
        start = self._starts[line]
        at = start + position - self._read_starts[line]
        end = self._starts[line + 1] if self._starts[line + 1 :] else len(self._text)
        for unread in UNREAD.finditer(self._text, start, end):
            if unread.start() <= at and (unread[0][0] != "\ufeff" or not unread.start()):
                at += len(unread[0])
        return at


def _line_starts(text: str) -> list[int]:
    return [0, *(match.end() for match in LINE_END.finditer(text))]
