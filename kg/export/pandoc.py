"""Runs pandoc's citation processor, and gives each reference as runs of styled text."""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from lxml import etree

from kg.errors import Error, QueryError

Item = dict[str, Any]  # Of CSL-JSON.
CSL = "{http://purl.org/net/xbiblio/csl}"
KEY = "kg-key"
TAGS = {"Emph": "i", "Strong": "b", "Superscript": "sup", "Subscript": "sub"}
QUOTES = {"DoubleQuote": ("“", "”"), "SingleQuote": ("‘", "’")}
# pandoc reads tags in a value, so a "<" passes through it as a private character.
TAG_START = "\ue002"  # Stands for the "<" of a tag that is meant.
HIDING, SHOWING = str.maketrans(f"<{TAG_START}", "\ue001<"), str.maketrans("\ue001", "<")


class Run(NamedTuple):
    text: str
    tags: tuple[str, ...] = ()  # HTML's, the outermost first.


class Rendered(NamedTuple):
    position: int  # Of its item.
    label: str  # Such as "[12]", in a style that has one.
    runs: list[Run]


def rendered(items: Sequence[Item], style: Path, seconds: float | None = None) -> list[Rendered]:
    """Gives the items' references in the style's order."""
    from pypandoc import get_pandoc_path

    with TemporaryDirectory() as name:
        folder = Path(name)
        try:
            tree = etree.parse(style, etree.XMLParser(resolve_entities=False))
        except (etree.XMLSyntaxError, OSError) as error:
            raise Error(f"the style {style} cannot be used: {error}") from None
        if tree.find(f"{CSL}bibliography") is None:
            raise Error(f"the style {style} has no list of references; use its parent style")
        _cite_by_key(tree)
        tree.write(folder / "style.csl", encoding="utf-8")
        keyed = [item | {"id": str(at), KEY: _key(item)} for at, item in enumerate(items)]
        text = json.dumps(keyed, ensure_ascii=False).translate(HIDING)
        (folder / "items.json").write_text(text, "utf-8")
        options = "--citeproc --csl style.csl --bibliography items.json --from markdown --to json"
        try:
            done = subprocess.run(
                [get_pandoc_path(), *options.split()],
                input=b"---\nnocite: '@*'\n---\n",
                capture_output=True,
                cwd=folder,
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise QueryError("the list is too long to be styled in time; narrow it", 504) from None
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise Error(f"the style {style} cannot be used: {cause}")
    lists = json.loads(done.stdout)["blocks"]
    return [_reference(entry["c"]) for listing in lists for entry in listing["c"][1]]


def _cite_by_key(style: "etree._ElementTree") -> None:
    """Makes a style cite by `_key`, so that pandoc adds 2019a and 2019b where keys are equal.

    The style would otherwise first try more names to tell works apart, which takes cubic time.
    """
    citation = style.find(f"{CSL}citation")
    if citation is not None and citation.get("disambiguate-add-names") == "true":
        has_suffixes = citation.get("disambiguate-add-year-suffix", "false")
        citation.clear()
        citation.set("disambiguate-add-year-suffix", has_suffixes)
        layout = etree.SubElement(citation, f"{CSL}layout")
        etree.SubElement(layout, f"{CSL}text", variable=KEY)


def _key(item: Item) -> str:
    """Gives a text that is equal for works with the same authors and year."""
    names = item.get("author") or item.get("editor") or ()
    people = [(name.get("family") or name["literal"], name.get("given", "")[:1]) for name in names]
    return f"{people or item.get('title')} {item.get('issued', {}).get('date-parts', [[0]])[0][0]}"


def _reference(div: list[Any]) -> Rendered:
    """Reads one entry of pandoc's bibliography: its item's position, its label and its text."""
    (name, _, _), blocks = div
    inlines = [inline for block in blocks for inline in block["c"]]
    has_label = (
        bool(inlines) and inlines[0]["t"] == "Span" and "csl-left-margin" in inlines[0]["c"][0][1]
    )
    label = "".join(run.text for run in _runs(inlines[:has_label], ())).strip()
    return Rendered(int(name.removeprefix("ref-")), label, list(_runs(inlines[has_label:], ())))


def _runs(inlines: list[Any], tags: tuple[str, ...]) -> Iterator[Run]:
    """Flattens pandoc's nested inlines into runs of text, each with its HTML tags."""
    for inline in inlines:
        match inline["t"], inline.get("c"):
            case "Str", text:
                yield Run(text.translate(SHOWING), tags)
            case "Quoted", [kind, inner]:
                opening, closing = QUOTES[kind["t"]]
                yield from (Run(opening, tags), *_runs(inner, tags), Run(closing, tags))
            case "Span" | "Link", [_, inner, *_]:
                yield from _runs(inner, tags)
            case _, None:
                yield Run(" ", tags)
            case kind, inner:
                yield from _runs(inner, (*tags, TAGS[kind]) if kind in TAGS else tags)
