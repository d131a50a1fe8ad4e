"""Plain text from text with markup or damage, and keys under which spellings compare equal."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from kg.clean.mathml import without_mathml
from kg.clean.privacy import without_secrets

Report = Callable[[str], None]
T = TypeVar("T")

# Only known tags go, so that "vector<bool>" stays.
INLINE_TAG = re.compile(
    r"</?(?:i|b|u|em|strong|su[bp]|inf|scp?|tt|span|font|small|italic|bold|underline|monospace"
    r"|a(?= href)|(?<=/)a|ext-link|uri|inline-formula|formula|tex(?:-math)?|roman|named-content"
    r"|(?:mml|ns\d):[\w-]+|math|m[ino]|mrow|msu[bp]|(?:jats|ce):(?!p\b|title|sec|list)[\w-]+)"
    r"(?:\s[^<>]{0,400}=[^<>]{0,400}|\s*)/?>",
    re.IGNORECASE,
)
BLOCK_TAG = re.compile(
    r"</?(?:jats:)?(?:p|br|div|h[1-6]|title|sec|list(?:-item)?|[uo]l|li|abstract(?:text)?)"
    r"(?:\s[^<>]{0,400}=[^<>]{0,400}|\s*)/?>",
    re.IGNORECASE,
)
SCRIPT = re.compile(r"(?is)<(?:\w+:)?(su[bp]|inf)>(.{0,200}?)</(?:\w+:)?\1>")
SUPERSCRIPTS = str.maketrans("0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
# The endings of ordinals, and marks.
RAISED_ANYWAY = re.compile(r"(?i)st|nd|rd|th|e|er|re|[eè]me|o|a|tm|[®™©*∗†‡°′'’]*")
ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,30});")
# XML cannot carry these, so one of them would spoil every XML result that holds it.
CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# The brackets must pair up: "[3H]Thymidine uptake in [rats]" is no translation.
TRANSLATED = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\.?")
TERMINAL_CODE = re.compile(r"\x1b(?:\[[\d;]{0,40}[mK]|\(B)")
# Windows' quotes and dashes, as they come out of a program that took them for Latin-1.
WINDOWS_PUNCTUATION = {code: bytes([code]).decode("cp1252") for code in range(0x91, 0x98)}
# Text that was converted wrongly several times over ends up with Devanagari inside Latin words.
BEYOND_REPAIR = re.compile(
    "[a-zA-Zƒ¤][\u0900-\u097f]|[\u0900-\u097f][a-zƒà€‰]|[0-9][\u0904-\u0939][0-9]"
    "|[\u0966-\u096f][0-9]"
)
TYPOGRAPHY = (
    dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff"))
    | {ord(ligature): unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄ"}
    | dict.fromkeys((0x2010, 0x2011), "-")
)
ENDS_IN_ABBREVIATION = re.compile(r"(?:\.\.|\b(?:[^\W\d]\.){2}|\b(?:etc|al|Inc|Ltd|Jr)\.)$")
PLACEHOLDERS = frozenset(
    {"", "-", "--", "?", "??", "n/a", "na", "nan", "null", "unknown", "n.d.", "#n/a", "none"}
)
# Letters that Unicode does not decompose into a base and an accent.
STROKED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
WORD = re.compile(r"[^\W_]+")
CJK = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
TRUNCATION_MARK = re.compile(r"(?i)(?:\.\.\.|…|\(abstract truncated[^()]{0,30}\))[\])\s.]{0,5}$")
NESTED_ESCAPES = 4


def ignore(message: str) -> None:
    """Does nothing. It is the `Report` of callers that keep no list of repairs."""


def distinct(values: Iterable[T]) -> tuple[T, ...]:
    """Gives the values in their order, without empty and repeated ones."""
    return tuple(dict.fromkeys(filter(None, values)))


def first_text(texts: Iterable[str | None]) -> str:
    return next(filter(None, texts), "")


def clean_text(text: str, report: Report = ignore) -> str:
    """Gives one line of NFC text without tags, entities, mojibake or control characters."""
    if "&" in text or "<" in text:
        text = strip_markup(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", repair_encoding(text, report).translate(TYPOGRAPHY))
    if not text.isprintable():
        text = TERMINAL_CODE.sub("", text)
        if control := CONTROL.search(text):
            place = excerpt(text[max(0, control.start() - 15) : control.end() + 15])
            report(f"replaced a control character with a space in {place}; retype that place")
            text = CONTROL.sub(" ", text)
    return " ".join(text.split())


def strip_markup(text: str) -> str:
    """Gives the text without known HTML and MathML tags, and with its entities decoded."""
    for _ in range(NESTED_ESCAPES):  # Aggregators escape what was escaped already.
        plain = ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        plain = SCRIPT.sub(_script, without_mathml(plain))
        plain = BLOCK_TAG.sub(" ", INLINE_TAG.sub("", plain))
        if plain == text:
            break
        text = plain
    return text


def _script(match: re.Match[str]) -> str:
    """Gives the plain text of an HTML subscript or superscript."""
    text = INLINE_TAG.sub("", match[2])
    follows_digit = match.string[match.start() - 1 : match.start()].isdecimal()
    return superscript(text) if match[1].lower() == "sup" else subscript(text, follows_digit)


def superscript(text: str) -> str:
    """Gives plain text that means what the raised text does: "10³" is not "103"."""
    if RAISED_ANYWAY.fullmatch(bare := text.strip()):
        return text
    return (
        text.translate(SUPERSCRIPTS) if set(map(ord, bare)) <= SUPERSCRIPTS.keys() else f"^{text}"
    )


def subscript(text: str, follows_digit: bool) -> str:
    """Gives plain text for lowered text. "CO2" is clear enough, but "P21" is not "P2₁"."""
    return text.translate(SUBSCRIPTS) if follows_digit else text


def repair_encoding(text: str, report: Report = ignore) -> str:
    """Gives the text with its mojibake undone, and reports what it repaired or could not."""
    from ftfy import fix_encoding  # Slow to import, and ASCII never needs it.

    repaired = fix_encoding(text)
    if BEYOND_REPAIR.search(repaired):
        wrong = next(filter(BEYOND_REPAIR.search, repaired.split()))
        report(f"the text {excerpt(wrong)} is garbled beyond repair; retype it")
    elif repaired not in (text, text.translate(WINDOWS_PUNCTUATION)):
        wrong = next((word for word in text.split() if word not in repaired), text)
        right = excerpt(fix_encoding(wrong))
        report(f"read the garbled text {excerpt(wrong)} as {right}; retype it if that is wrong")
    if "\ufffd" in repaired:
        report("a character was lost before this file was saved (it shows as \ufffd); retype it")
    return repaired


def without_final_stop(title: str) -> str:
    """Gives a title without its final full stop, unless that belongs to an abbreviation."""
    if title.endswith(".") and not ENDS_IN_ABBREVIATION.search(title[-6:]):
        return title[:-1].rstrip()
    return title


def without_translation_mark(title: str) -> str:
    """Gives a title without the brackets that PubMed puts around its translations into English."""
    if not (translated := TRANSLATED.fullmatch(title)):
        return title
    return "" if translated[1].lower() == "not available" else translated[1]


def is_placeholder(text: str) -> bool:
    """Tells whether a text only stands for a missing value, as "n/a" does."""
    return len(text) < 10 and text.strip().lower() in PLACEHOLDERS


def excerpt(text: str, length: int = 60) -> str:
    """Gives the start of a text, in quotes and on one line, for a message."""
    text = " ".join(CONTROL.sub(" ", text[: length * 4]).split())
    return f"'{text[:length]}…'" if len(text) > length else f"'{text}'"


def without_quotations(message: str) -> str:
    """Gives a problem's message without its quotations, which may be private. The key stays."""
    prefix = match[0] if (match := re.match(r"(?:entry|record) '[^']*' skipped: ", message)) else ""
    return without_secrets(prefix + re.sub(r"(?s)(?<!\w)'.*'", "…", message[len(prefix) :]))


def fold(text: str) -> str:
    """Gives the text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text).casefold().translate(STROKED)
    return "".join(char for char in decomposed if not unicodedata.combining(char))


@lru_cache(maxsize=1 << 14)
def words(text: str) -> tuple[str, ...]:
    """Gives a text's words, in lower case and without accents."""
    return tuple(WORD.findall(fold(text)))


def text_key(text: str) -> str:
    """Gives a key that is equal for texts that differ in case, accents, spacing and punctuation."""
    return "".join(words(text))


def is_start_of(text: str, whole: str) -> bool:
    """Tells whether `text` is `whole`, or is cut from its start, perhaps within the last word."""
    return text_key(whole).startswith(text_key(TRUNCATION_MARK.sub("", text)))


def script_language(text: str) -> str:
    """Gives the language tag that a text's script implies, or "" if it implies none."""
    if re.search("[\u3040-\u30ff]", text):
        return "ja"
    if re.search("[\uac00-\ud7af]", text):
        return "ko"
    return "zh" if CJK.search(text) else ""
