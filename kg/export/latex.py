"""Text as LaTeX that pdflatex takes after BibTeX, and that biber takes too.

BibTeX cuts initials and labels by the byte, but keeps a group such as {\\AA} together.
"""

import re
import unicodedata
from functools import cache

from kg.clean.latex import ACCENTS, from_latex, to_latex

MARKS = {mark: name for name, mark in ACCENTS.items() if len(name) == 1 or "comma" in name}
SCRIPTS = {"<super>": "textsuperscript", "<sub>": "textsubscript"}
# Where pylatexenc has no form, or one that means something else.
FORMS = {
    "·": r"\textperiodcentered", "′": r"\ensuremath{'}", "″": r"\ensuremath{''}",
    "ħ": r"\ensuremath{\hbar}", "<": r"\textless", ">": r"\textgreater", "−": r"\textminus",
}  # fmt: skip
PLAIN = {"–": "--", "—": "---", "‐": "-", "‑": "-", "‘": "`", "’": "'", "“": "``", "”": "''"}
ONLY_IN_T1 = re.compile(r"\\(k|D[HJ]|d[hj]|TH|th|NG|ng|guil\w+|quote\w+base)\b")
FOREIGN = re.compile(r"[Ͱ-Ͽἀ-῿]{4,}|[a-zA-Z]?[^\0-\x7f][\u0300-\u036f]*")  # A Greek word stays.


def typeset(text: str) -> str:
    """Gives LaTeX for a plain text."""
    return in_ascii(re.sub("[<>]", lambda sign: f"{{{FORMS[sign[0]]}}}", to_latex(text)))


def in_ascii(latex: str) -> str:
    """Replaces each character that LaTeX has a form for. Other scripts stay as they are."""
    if latex.isascii():
        return latex
    return FOREIGN.sub(lambda match: _replaced(match[0]), unicodedata.normalize("NFC", latex))


def definitions(latex: str) -> str:
    """Gives what lets a document without fontenc print the letters that only T1's fonts have."""
    # Spelled so, a name is not turned into its letter by biber.
    return "".join(
        rf"\expandafter\providecommand\csname?\expandafter\string\csname {name}\endcsname\endcsname"
        rf"{{\UseText{'Accent' if name == 'k' else 'Symbol'}{{T1}}{{\csname {name}\endcsname}}}}"
        for name in sorted(set(ONLY_IN_T1.findall(latex)))
    )


def _replaced(text: str) -> str:
    """Gives LaTeX for a match of `FOREIGN`, keeping a leading letter that has no accent."""
    if text[0].isascii() and not unicodedata.combining(text[1]):
        return text[0] + _form(text[1:])
    return _form(text)


@cache
def _form(character: str) -> str:
    """Gives the LaTeX for a character with its accents, or the character if LaTeX has none."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    base, *marks = list(unicodedata.normalize("NFD", character))
    if marks and _is_latin(base) and all(mark in MARKS for mark in marks):
        return _accented(base, marks)
    if len(character) > 1 or (character.isalpha() and not _is_latin_or_greek(character)):
        return character
    if character in PLAIN or unicodedata.category(character) in ("Zs", "Cf"):
        return PLAIN.get(character, " " if character.isspace() else "")
    form = FORMS.get(character) or get_builtin_uni2latex_dict().get(ord(character), "")
    plain = unicodedata.normalize("NFKC", character)
    if script := SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0]):
        is_own = form and from_latex(f"{{{form}}}") == character  # Such as ™.
        return f"{{{form}}}" if is_own else f"{{\\{script}{{{in_ascii(plain)}}}}}"
    if plain[0] == " ":  # An accent that stands by itself.
        return f"{{{form}}}" if form else character
    if plain != character and (plain.isascii() or not form):  # A ligature, or a letter in a font.
        return typeset(plain)
    return f"{{{form}}}" if form else character


def _accented(base: str, marks: list[str]) -> str:
    """Gives a Latin letter under its accent commands, as one group for BibTeX."""
    if (base, marks) in (("A", ["\u030a"]), ("a", ["\u030a"])):
        return f"{{\\{base * 2}}}"
    # LaTeX takes the dot off an accented i itself, and biber makes nothing printable of "\i".
    latex = base if base.isascii() else _form(base)[1:-1]
    for name in map(MARKS.__getitem__, marks):
        # Without the empty braces, biber makes Vietnamese letters that pdflatex does not know.
        latex = latex if len(latex) == 1 else f"{latex}{{}}"
        latex = (
            f"\\{name}{latex}" if len(latex) == 1 and not name.isalpha() else f"\\{name}{{{latex}}}"
        )
    return f"{{{latex}}}"


def _is_latin(letter: str) -> bool:
    return unicodedata.name(letter, "").startswith("LATIN")


def _is_latin_or_greek(letter: str) -> bool:
    """Tells whether a letter is Latin or Greek, or a symbol such as ℓ or µ."""
    name = unicodedata.name(letter, "")
    return name.startswith(("LATIN", "GREEK")) or unicodedata.normalize("NFKC", letter) != letter
