"""Turns a source's bytes into text, and says so where that rests on an assumption."""

import re
from codecs import BOM_UTF8

from charset_normalizer import from_bytes

from kg.clean.text import TERMINAL_CODE, excerpt
from kg.errors import UnreadableError
from kg.model import Problem
from kg.readers.parts import Part

ASSUMED = "cp1252"
ADVICE = "add it with --encoding NAME, such as windows-1250 or gbk"
FOREIGN_WORD = re.compile(r"[a-zA-Z]{0,20}[^\0-\x7f][^\s,{}]*")


def decode(part: Part) -> tuple[str, list[Problem]]:
    """Gives the text with "\\n" line ends, and a problem if its encoding had to be assumed."""
    if part.data.startswith(BOM_UTF8):  # As in a browser, the file's own mark outranks a name.
        part = part._replace(encoding="")
    codecs = [part.encoding] if part.encoding else ["utf_8", "utf_16", ASSUMED]
    # With no sample to judge by, the first that fits wins. Judging misreads short or mixed text.
    fits = from_bytes(part.data, 1, 0, cp_isolation=codecs, preemptive_behaviour=False)
    if (best := fits.best()) is None:
        tried = part.encoding or "UTF-8, UTF-16 or Windows-1252"
        raise UnreadableError(f"it is not text in {tried}; save it as UTF-8, or {ADVICE}")
    text = str(best).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # A colour code ends in a letter, so an entry right after one would pass for an email address.
    text = TERMINAL_CODE.sub("", text)
    if part.encoding or best.encoding != ASSUMED or not (word := FOREIGN_WORD.search(text)):
        return text, []
    message = (
        f"the file is not Unicode, so Windows-1252 was assumed, which gives {excerpt(word[0])}; "
        f"if that is wrong, {ADVICE}"
    )
    return text, [Problem(message, 1 + text.count("\n", 0, word.start()))]
