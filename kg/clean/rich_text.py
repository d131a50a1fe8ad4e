"""A title's italics, subscripts, superscripts and formulas, from HTML or LaTeX and back.

Each piece of markup is first replaced by a mark that no text has. The marked text is then cleaned
like the plain one, so that the two agree.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from kg.clean.latex import FORMULA, from_latex, is_known_command, without_workarounds
from kg.clean.mathml import without_mathml
from kg.clean.text import ENTITY, clean_text

OPENING = {"i": "\ufdd0", "sub": "\ufdd1", "sup": "\ufdd2", "math": "\ufdd3"}  # Non-characters.
CLOSING = "\ufdd4"
TAGS = {mark: tag for tag, mark in OPENING.items()}
MARK = re.compile("([\ufdd0-\ufdd4])")
HAS_MARKUP = re.compile(r"[<$]|&lt;|\\(?:text(?:it|sl|su)|em|it|sl|mkbibemph)")
HTML = re.compile(r"(?i)<(/?)(?:\w+:)?(i|em|italic|sub|inf|sup)>")
HTML_TAGS = {"em": "i", "italic": "i", "inf": "sub"}
LATEX = re.compile(
    r"\\(?P<command>textit|textsl|emph|mkbibemph|textsubscript|textsuperscript)\s*\{"
    r"|\{\\(?P<switch>itshape|it|em|sl)(?![a-zA-Z])\s*|\\.|[{}]"
)
LATEX_TAGS = {"textsubscript": "sub", "textsuperscript": "sup"}
COMMANDS = {"i": "textit", "sub": "textsubscript", "sup": "textsuperscript"}
SCRIPT = re.compile(r"(?<!\\)([_^])\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|[^\s{}\\$])")


class Run(Struct, frozen=True, gc=False, array_like=True):
    """Text in one style. The runs of a formula have the tag "math", and the first has its LaTeX."""

    text: str
    tags: tuple[str, ...] = ()
    latex: str = ""


def rich_text(raw: str, *, is_latex: bool) -> tuple[Run, ...]:
    """Gives the runs of a title as a source wrote it, or none if it is plain."""
    if not HAS_MARKUP.search(raw) or MARK.search(raw):
        return ()
    formulas: list[str] = []
    text = _mark_formulas(without_workarounds(raw) if is_latex else raw, formulas, is_latex)
    text = from_latex(_mark_latex(text)) if is_latex else text
    text = without_mathml(ENTITY.sub(lambda entity: html.unescape(entity[0]), text))
    runs = tuple(_runs(clean_text(HTML.sub(_mark_html, text)), formulas))
    return runs if any(run.tags for run in runs) else ()


def _mark_html(tag: re.Match[str]) -> str:
    """Gives the mark that stands in for an opening or closing HTML tag."""
    return CLOSING if tag[1] else OPENING[HTML_TAGS.get(name := tag[2].lower(), name)]


def _mark_latex(text: str) -> str:
    """Puts marks around the text that LaTeX sets in italics, as a subscript or as a superscript."""
    is_marked: list[bool] = []  # For each open brace.

    def marked(token: re.Match[str]) -> str:
        if token["command"] or token["switch"]:
            is_marked.append(True)
            return "{" + OPENING[LATEX_TAGS.get(token["command"], "i")]
        if token[0] == "{":
            is_marked.append(False)
        return CLOSING + "}" if token[0] == "}" and is_marked and is_marked.pop() else token[0]

    return LATEX.sub(marked, text)


def _mark_formulas(text: str, formulas: list[str], is_latex: bool) -> str:
    """Marks the formulas that are safe to write again, and puts their LaTeX into `formulas`."""

    def marked(formula: re.Match[str]) -> str:
        latex = formula[0]
        is_escaped = formula.string[: formula.start()].endswith("\\")
        if is_escaped or not _is_safe(latex) or not (is_latex or re.search(r"[\\_^]", latex)):
            return latex
        formulas.append(latex)
        scripted = SCRIPT.sub(_mark_script, latex)
        return OPENING["math"] + (scripted if is_latex else from_latex(scripted)) + CLOSING

    return FORMULA.sub(marked, text.replace("$$", "$"))


def _mark_script(script: re.Match[str]) -> str:
    """Puts marks around a subscript or superscript within a formula."""
    if "\\circ" in script[2] or "\\prime" in script[2]:  # Their signs are raised already.
        return f"{{{script[2]}}}"
    return f"{{{OPENING['sub' if script[1] == '_' else 'sup']}{script[2]}{{}}{CLOSING}}}"


def _is_safe(formula: str) -> bool:
    """Tells whether a formula can be exported as it is: balanced, in ASCII, with known commands."""
    commands = re.findall(r"\\([a-zA-Z]+)", formula)
    is_balanced = formula.count("{") == formula.count("}")
    is_plain = not re.search(r"(?<!\\)[%#&]|\^\^", formula) and formula.isascii()
    return len(formula) > 2 and is_balanced and is_plain and all(map(is_known_command, commands))


def _runs(marked: str, formulas: list[str]) -> Iterator[Run]:
    """Cuts a marked text into runs, and gives the first run of each formula its LaTeX."""
    tags: list[str] = []
    latex = ""
    for piece in filter(None, MARK.split(marked)):
        if piece in TAGS:
            tags.append(TAGS[piece])
            latex = formulas.pop(0) if TAGS[piece] == "math" and formulas else latex
        elif piece == CLOSING:
            del tags[-1:]
        else:
            yield Run(piece, tuple(dict.fromkeys(tags)), latex)
            latex = ""


def as_tagged(runs: Sequence[Run], tag_start: str = "<") -> str:
    """Gives the runs' text, as it is, within HTML's tags."""
    pieces = []
    for run in runs:
        text = run.text
        for tag in (tag for tag in reversed(run.tags) if tag != "math"):
            text = f"{tag_start}{tag}>{text}{tag_start}/{tag}>"
        pieces.append(text)
    return "".join(pieces)


def as_latex(runs: Sequence[Run], escaped: Callable[[str], str]) -> str:
    """Gives LaTeX for the runs. Braces keep a style from changing the case in a formula."""
    pieces = []
    for run in runs:
        if "math" in run.tags:
            pieces.append(run.latex and f"{{{run.latex}}}")
            continue
        text = escaped(run.text)
        for tag in reversed(run.tags):
            text = f"\\{COMMANDS[tag]}{{{text}}}"
        pieces.append(text)
    return "".join(pieces)
