"""Turns a source's bytes into text, and says so where that rests on an assumption."""

import re
from codecs import BOM_UTF8, lookup
from contextlib import suppress

from charset_normalizer import from_bytes

from kg.clean.text import TERMINAL_CODE, excerpt
from kg.errors import UnreadableError
from kg.model import Problem

ASSUMED = "cp1252"
LATIN_1 = {"iso8859-1": ASSUMED}
ADVICE = "add it with --encoding NAME, such as windows-1250 or gbk"
FOREIGN_WORD = re.compile(r"[a-zA-Z]{0,20}[^\0-\x7f][^\s,{}]*")
# As JabRef, TeX's editors, Emacs and XML declare it.
DECLARATION = re.compile(rb"(?im)^(?:%[^\n]{0,20}?coding ?[:=] ?|<\?xml[^>]+?encoding=.)([\w-]+)")


def decode(data: bytes, encoding: str = "") -> tuple[str, list[Problem]]:
    """Gives the text with "\\n" line ends, and a problem if its encoding had to be assumed."""
    text, codec = as_written(data, encoding)
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # A colour code ends in a letter, so an entry right after one would pass for an email address.
    text = TERMINAL_CODE.sub("", text)
    is_assumed = codec == ASSUMED and not (encoding or _declared(data))
    if not (is_assumed and (word := FOREIGN_WORD.search(text))):
        return text, []
    message = (
        f"the file is not Unicode, so Windows-1252 was assumed, which gives {excerpt(word[0])}; "
        f"if that is wrong, {ADVICE}"
    )
    return text, [Problem(message, 1 + text.count("\n", 0, word.start()))]


def as_written(data: bytes, encoding: str = "") -> tuple[str, str]:
    """Gives the text with its own line ends, and the name of its encoding."""
    if data.startswith(BOM_UTF8):  # As in a browser, the file's own mark outranks a name.
        encoding = ""
    # UTF-8 outranks a declaration, which editors leave in place when they convert a file.
    codecs = [encoding] if encoding else ["utf_8", "utf_16", _declared(data) or ASSUMED]
    # With no sample to judge by, the first that fits wins. Judging misreads short or mixed text.
    fits = from_bytes(data, 1, 0, cp_isolation=codecs, preemptive_behaviour=False)
    if (best := fits.best()) is None:
        tried = encoding or f"UTF-8, UTF-16 or {_declared(data) or 'Windows-1252'}"
        raise UnreadableError(f"it is not text in {tried}; save it as UTF-8, or {ADVICE}")
    return str(best), best.encoding


def _declared(data: bytes) -> str:
    """Gives the legacy encoding that a file names in its first lines, or ""."""
    with suppress(LookupError):
        if declaration := DECLARATION.search(data, 0, 1000):
            codec = lookup(declaration[1].decode()).name
            # What is called Latin-1 is nearly always its superset from Windows.
            return "" if codec.startswith(("utf", "ascii")) else LATIN_1.get(codec, codec)
    return ""
