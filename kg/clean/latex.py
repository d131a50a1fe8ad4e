"""Converts LaTeX to readable text and back.

pylatexenc's own conversion is twenty times slower and loses text ("50% faster", "R&D"), so only its
table of symbols is used.
"""

import re
import unicodedata
from functools import cache, lru_cache
from html.entities import html5

from kg.clean.text import Report, clean_text, excerpt, ignore, superscript

ACCENTS = {
    "`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306",
    ".": "\u0307", '"': "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323",
    "c": "\u0327", "k": "\u0328", "b": "\u0331", "t": "\u0361", "not": "\u0338", "hat": "\u0302",
    "tilde": "\u0303", "bar": "\u0304", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7",
    "acute": "\u0301", "grave": "\u0300", "check": "\u030c", "widetilde": "\u0303",
    "widehat": "\u0302", "textcommabelow": "\u0326",
}  # fmt: skip
SYMBOLS = {
    "i": "ı", "j": "ȷ", "o": "ø", "O": "Ø", "l": "ł", "L": "Ł", "ss": "ß", "aa": "å", "AA": "Å",
    "ae": "æ", "AE": "Æ", "oe": "œ", "OE": "Œ", "textbackslash": "\\", "textasciitilde": "~",
    "textasciicircum": "^", "textbraceleft": "{", "textbraceright": "}", "lbrace": "{",
    "rbrace": "}", "textdollar": "$", "textunderscore": "_", "textquotesingle": "'",
    "textquotedbl": '"', "textasciigrave": "`", "slash": "/", "sqrt": "√", "surd": "√",
    "TeX": "TeX", "LaTeX": "LaTeX", "BibTeX": "BibTeX", "sim": "∼", "quad": " ", "qquad": " ",
    "par": " ", "newline": " ", "newblock": " ", "space": " ", "hyphen": "-", "varGamma": "Γ",
    "textless": "<", "textgreater": ">", "textbar": "|", "lt": "<", "gt": ">", "copyright": "©",
    "item": " ", "atsign": "@", "P": "¶", "S": "§", "cprime": "ʹ", "hyp": "-", "imath": "ı",
    "jmath": "ȷ", "mathsemicolon": ";",
    "\\": " ", " ": " ", ",": " ", ";": " ", ":": " ", "\n": " ", "\t": " ",
    "-": "", "/": "", "!": "", "@": "", "": "",
}  # fmt: skip
STYLE = re.compile(
    r"(?:text|math)(?:rm|it|bf|sc|sf|tt|sl|up|md|normal|cal|bb|scr|frak)?|em(?:ph)?|[hm]box|bm|cal"
    r"|text(?:sub|super)script|rm|it|bf|sc|sf|tt|sl|(?:it|sc|sl|up)shape|bfseries|(?:rm|sf|tt)family"
    r"|ensuremath|boldsymbol|boldmath|operatorname|(?:under|over)line|relax|protect|cyr(?:char)?"
    r"|left|right|[bB]igg?[lr]?|small|tiny|[lL]arge|footnotesize|(?:display|script)style|xspace"
    r"|NoCaseChange|nocase|mkbib\w+|Make(?:Upper|Lower)case|(?:upper|lower)case|allowbreak|acro"
    r"|(?:no)?(?:line)?break|noindent|unskip|ignorespaces"
)
OPERATOR = re.compile(r"log|ln|lg|exp|sin|cos|tan|min|max|lim|sup|inf|det|dim|gcd|mod|deg|Pr")
TOKEN = re.compile(
    r"""\\(?:url|path|doi)\s*\{(?P<verbatim>[^{}]*)\}
    | \\unicode\{(?P<code>\d{1,5})\}
    | (?P<hidden>\\(?:[vh]?phantom|[hv]space\*?|noopsort|noop|label|href|selectlanguage)
        \s*(?:\{(?:\\[{}]|[^{}]){0,200}\}|\\[{}]))
    | \\kern\s*-?[\d.]+\s*[a-z]{2}
    | \\discretionary\{[^{}]{0,80}\}\{[^{}]{0,80}\}
    | \\(?P<fraction>frac|binom)\s*\{(?P<above>[^{}]{0,80})\}\{(?P<below>[^{}]{0,80})\}
    | \\cite[pt]?\{(?P<cited>[^{}]{0,200})\}
    | \\(?P<word>[a-zA-Z]+)(?P<gap>\s*)
    | \\(?P<char>.?)
    | (?P<mark>[{}$~^_]|---?|``|'')
    | (?P<text>[^\\{}$~^_`'-]+|.)""",
    re.VERBOSE | re.DOTALL,
)
WITH_ARGUMENTS = (
    "url",
    "path",
    "doi",
    "href",
    "unicode",
    "frac",
    "binom",
    "cite",
    "noopsort",
    "kern",
)
MARKS = {"{": "", "}": "", "~": " ", "--": "–", "---": "—", "``": "“", "''": "”"}
LATEX_SYNTAX = re.compile(r"[\\$~]|--|``|''|\"=")
# Publishers write an accent twice, for mathematics and for text.
EITHER_MODE = re.compile(
    r"(?s)\\ifmmode\b.{0,80}?\\else(?![a-zA-Z])\s*(.{0,80}?)\\fi(?![a-zA-Z]) ?"
)
ESCAPED_COMMAND = re.compile(r"\{?\$\\backslash\$\}?(?=([a-zA-Z]+))")  # Mendeley's.
EXPONENT = re.compile(r"\{[\d+-]+\}|\d")
BABEL_HYPHEN = re.compile(r'(?<=[^\W\d])"=(?=[^\W\d])')
SCRIPT = re.compile(r"\\textsuperscript\s*\{([^{}\\]*)\}|\$\^\{?(?:\\\w+\s*\{?)?(st|nd|rd|th)\}*\$")
# A price is no formula: "$5 and $10".
FORMULA = re.compile(r"\$(?!\d[\d,.]*[kKMB]?[\s/-][^$\\^_=]*\$\d)(?:\\.|[^$\\]){0,1000}\$")
# Reference managers escape the LaTeX that was pasted into them, and registries pass it on.
LEFTOVER_LATEX = re.compile(
    r"\\(?:['\"`][a-zA-Z{]|(?:alpha|beta|gamma|delta|epsilon|lambda|mu|pi|sigma|omega|times|[lg]eq"
    r"|pm|log|sqrt|bar|boldsymbol|math(?:rm|bf|bb|cal|sf)|text(?:it|bf|rm))(?![a-zA-Z]))"
)
GLUED_ACCENT = re.compile(r"\\([vucHkl])(?=[a-z])")
LONE_GREEK = re.compile("(?<![Ά-ώ])[α-ξπρσ-ωΓΔΘΛΞΠΣΦΨΩ](?![Ά-ώ])")
DOTLESS = {"ı": "i", "ȷ": "j"}
ESCAPES = {
    "\\": r"\textbackslash{}", "{": r"\textbraceleft{}", "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
}  # fmt: skip


def from_latex(text: str, report: Report = ignore) -> str:
    """Gives the plain text that LaTeX would print, and reports unknown commands."""
    if not LATEX_SYNTAX.search(text):
        return text.replace("{", "").replace("}", "")
    text = SCRIPT.sub(_script, without_workarounds(text))
    pieces: list[str] = []
    accents = ""
    in_math = False
    position = 0
    while token := TOKEN.match(text, position):
        position = token.end()
        command = token["word"] or token["char"]
        mark = token["mark"]
        piece = ""
        if command in ("(", ")"):
            in_math = command == "("
        elif command in ACCENTS:
            accents = ACCENTS[command] + accents[:3]
        elif command is not None:
            piece = _command(token, command, in_math, report)
        elif mark == "$" and (in_math or FORMULA.match(text, token.start())):
            in_math = not in_math
        elif mark == "}" and accents:  # "\~{}" and "\^{}" are the marks themselves.
            piece, accents = {"\u0303": "~", "\u0302": "^"}.get(accents, ""), ""
        elif mark == "^" and in_math and text.startswith(("\\circ", "{\\circ"), token.end()):
            pass  # "^\circ" is the degree sign alone.
        elif mark == "^" and in_math and (raised := EXPONENT.match(text, token.end())):
            piece, position = superscript(raised[0].strip("{}")), raised.end()
        elif mark:
            piece = "" if in_math and mark == "_" else MARKS.get(mark, mark)
        else:
            piece = _argument(token, report)
        if accents and (piece := piece.lstrip()):
            piece, accents = DOTLESS.get(piece[0], piece[0]) + accents + piece[1:], ""
        pieces.append(piece)
    return unicodedata.normalize("NFC", "".join(pieces))


def without_workarounds(text: str) -> str:
    """Gives LaTeX as a person would write it, without what programs put in for TeX's sake."""
    text = BABEL_HYPHEN.sub("-", EITHER_MODE.sub(r"{\1}", text))
    return ESCAPED_COMMAND.sub(lambda m: "\\" if is_known_command(m[1]) else m[0], text)


def _script(match: re.Match[str]) -> str:
    """Gives a superscript's plain text, in braces so that it cannot extend a command's name."""
    return f"{{{match[2] or superscript(match[1])}}}"


@lru_cache(maxsize=4096)
def is_known_command(name: str) -> bool:
    """Tells whether `from_latex` knows what a command prints."""
    if name in ACCENTS or name in SYMBOLS or name in WITH_ARGUMENTS:
        return True
    return bool(STYLE.fullmatch(name) or OPERATOR.fullmatch(name) or _symbol(name))


def without_latex(text: str, report: Report = ignore, *, is_name: bool = False) -> str:
    """Converts any LaTeX that was left in a text that should be plain already."""
    # A title may be about a command, but a name never is.
    if "\\" not in text or not (is_name or LEFTOVER_LATEX.search(text)):
        return text
    report(f"converted the LaTeX that was left in {excerpt(text)}")
    text = GLUED_ACCENT.sub(r"\\\1 ", text) if is_name else text.replace("$$", "$")
    return clean_text(from_latex(re.sub(r"_(?=\{)", "", text)))


def _argument(token: re.Match[str], report: Report) -> str:
    """Gives the text of a token that is plain text, or a command matched with its arguments."""
    if token["code"]:
        return chr(int(token["code"]))
    if token["cited"]:
        return f"[{token['cited']}]"
    if token["fraction"]:
        between = "/" if token["fraction"] == "frac" else " choose "
        return from_latex(token["above"], report) + between + from_latex(token["below"], report)
    return token["verbatim"] or token["text"] or ""


def _command(token: re.Match[str], name: str, in_math: bool, report: Report) -> str:
    """Gives the text that a command prints. An unknown one is reported and keeps its name."""
    gap = token["gap"] or ""
    if name in SYMBOLS:
        return SYMBOLS[name] + (gap if name.endswith("TeX") else "")
    if not (name.isalpha() and name.isascii()):
        return name
    if STYLE.fullmatch(name):
        return ""
    if OPERATOR.fullmatch(name):
        return f" {name} " if gap else name
    if name == "circ":
        return "°" + gap
    if symbol := _symbol(name):
        return symbol + (gap if in_math else "")
    after = token.string[token.end() : token.end() + 2]
    if after.startswith("{") and after != "{}":
        return ""  # The author's own styling of an argument: \software{irace}.
    if len(name) == 2 and name[0] in ACCENTS:  # "{\cc}", typed for "{\c c}".
        letter = unicodedata.normalize("NFC", name[1] + ACCENTS[name[0]])
        if len(letter) == 1 and after.startswith("}"):
            return letter
    command = excerpt(f"\\{name}")
    report(f"kept the name of the unknown LaTeX command {command}; replace it with its text")
    return name + gap


@lru_cache(maxsize=4096)
def _symbol(name: str) -> str:
    """Gives the character that a command stands for, or "" if no table has it."""
    from pylatexenc.latex2text import get_default_latex_context_db

    spec = get_default_latex_context_db().get_macro_spec(name)
    text = getattr(spec, "simplify_repl", None)
    if isinstance(text, str) and text and "%" not in text:
        return text
    # textgreek has "\textbeta", and converters leave HTML's names, as in "\mdash".
    entity = name.removeprefix("text")
    return _encoder_symbols().get(name) or (html5.get(f"{entity};", "") if len(entity) > 3 else "")


@cache
def _encoder_symbols() -> dict[str, str]:
    """Gives each command's symbol that pylatexenc encodes but cannot decode, such as Cyrillic."""
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    bare = re.compile(r"(?:\\ensuremath\{)?\\([a-zA-Z]+)\}?")
    table = sorted(get_builtin_uni2latex_dict().items(), reverse=True)
    return {match[1]: chr(code) for code, latex in table if (match := bare.fullmatch(latex))}


def _greek_name(letter: str) -> str:
    """Gives the name of LaTeX's command for a Greek letter, such as "alpha"."""
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    variant = "var" if letter in "εφ" else ""  # TeX's plain \epsilon and \phi are ϵ and ϕ.
    return variant + (name.lower() if letter.islower() else name.capitalize())


def to_latex(text: str) -> str:
    """Gives LaTeX for a text. Letters stay Unicode, but pdfLaTeX needs lone Greek as maths."""
    text = re.sub(r"[\\{}~^&%$#_]", lambda char: ESCAPES.get(char[0], "\\" + char[0]), text)
    text = LONE_GREEK.sub(lambda letter: f"{{\\ensuremath{{\\{_greek_name(letter[0])}}}}}", text)
    return re.sub(r"([-`'])(?=\1)", r"\1{}", text)  # Or TeX would make one dash or quote of two.
