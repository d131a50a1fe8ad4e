"""Turns the MathML in publishers' titles and abstracts into text."""

import re

PREFIX = r"(?:\w{1,9}:)?"
FORMULA = re.compile(
    rf"<{PREFIX}math(?:\s[^<>]*+)?>((?:[^<]++|<(?!/?{PREFIX}math\b))*+)</{PREFIX}math>"
)
# Both repeat the formula in TeX.
ANNOTATION = re.compile(rf"<{PREFIX}annotation\b.*", re.DOTALL)
TEX_ALTERNATIVE = re.compile(rf"<{PREFIX}tex-math\b[^<>]*+>[^<]*+</{PREFIX}tex-math>")
TAG = re.compile(r"</?[a-zA-Z][^<>]*+>")
SCRIPTS = {"msub": ["sub"], "msup": ["sup"], "msubsup": ["sub", "sup"]}
LAYOUT = re.compile(r"(?<![^>])\s++(?![^<])")
# A subscript or superscript whose base stands outside the formula, as in "CO₂".
SCRIPT_ONLY = re.compile(
    rf"(?:<{PREFIX}mrow>)?<{PREFIX}msu[bp]\w*>(?:<[^<>]*/>|<{PREFIX}m\w+></{PREFIX}m\w+>)"
)


def without_mathml(text: str) -> str:
    """Gives the text with each formula as its characters, set off from the words beside it.

    Subscripts and superscripts get HTML's tags.
    """
    if "math>" not in text or not FORMULA.search(text):
        return text
    return FORMULA.sub(_formula_text, TEX_ALTERNATIVE.sub("", text))


def _formula_text(formula: re.Match[str]) -> str:
    """Gives one formula's text, with a space on each side where it would touch a word."""
    markup = LAYOUT.sub("", ANNOTATION.sub("", formula[1]))
    text = _with_scripts(markup)
    if SCRIPT_ONLY.match(markup):
        return text
    # Crossref drops the spaces around a formula.
    before = TAG.sub("", formula.string[max(0, formula.start() - 200) : formula.start()])[-1:]
    after = TAG.sub("", formula.string[formula.end() : formula.end() + 200])[:1]
    lead = " " if before.isalnum() or before in (",", ":", ";") else ""
    return lead + text + (" " if after.isalnum() else "")


def _with_scripts(markup: str) -> str:
    """Gives the text of MathML. The children of a script's element are its base and its scripts."""
    open_elements: list[tuple[str, list[str]]] = [("", [])]
    for at, token in enumerate(re.split(f"({TAG.pattern})", markup)):
        if at % 2 == 0:
            open_elements[-1][1].extend([token] if token else [])
        elif token.endswith("/>"):
            open_elements[-1][1].append("")
        elif not token.startswith("</"):
            open_elements.append((re.split(r"[\s>]", token[1:])[0].rpartition(":")[2], []))
        elif len(open_elements) > 1:
            name, children = open_elements.pop()
            for place, tag in enumerate(SCRIPTS.get(name, ())[: len(children) - 1], 1):
                children[place] = f"<{tag}>{children[place]}</{tag}>"
            open_elements[-1][1].append("".join(children))
    return "".join(text for _, children in open_elements for text in children)
