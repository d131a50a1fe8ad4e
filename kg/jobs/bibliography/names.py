"""A list of names in an entry, in which only the names that change are written anew."""

import re
from collections.abc import Sequence

from kg.export import bibtex
from kg.model import Name, Signature
from kg.readers.bibtex.syntax import NESTED

JOINT = re.compile(rf"{NESTED}|(?<!\S)([aA][nN][dD])(?!\S)")


def _cut(value: str) -> list[str]:
    """Splits a braced list of names at each "and", and keeps the space around the names."""
    if not (value.startswith("{") and value[1:-1].strip()) or " # " in value:
        return []
    text, pieces, start = value[1:-1], [], 0
    for joint in (match for match in JOINT.finditer(text) if match[1]):
        pieces.append(text[start : joint.start()])
        start = joint.end()
    return [*pieces, text[start:]]


def names_in(value: str) -> list[str]:
    return [name.strip() for name in _cut(value)]


def rewritten(value: str, old: Sequence[Signature], new: Sequence[Signature], latex: str) -> str:
    """Gives `latex`, which has the new names, in the words and the layout of the old value."""
    pieces, fresh = _cut(value), names_in(f"{{{latex}}}")
    written = [piece.strip() for piece in pieces if piece.strip() != "others"]
    if not written or len(written) != len(old):  # The reader had to repair the list.
        return latex
    spellings = dict(zip((signature.name for signature in old), written, strict=True))
    is_given_first = not any("," in name for name in written)
    for at, signature in enumerate(new):
        name = signature.name
        fresh[at] = spellings.get(name) or (is_given_first and _given_first(name)) or fresh[at]
    if len(fresh) == len(pieces):
        spaced = (
            piece.replace(piece.strip(), name) for piece, name in zip(pieces, fresh, strict=True)
        )
        return "and".join(spaced)
    before, after = pieces[0][len(pieces[0].rstrip()) :], pieces[-1][: -len(pieces[-1].lstrip())]
    return f"{before or ' '}and{after or ' '}".join(fresh)


def _given_first(name: Name) -> str:
    """Gives "Ana Lund", or "" where BibTeX would not find the family name in that order."""
    is_plain = name.given and name.given.istitle() and not name.suffix and " " not in name.family
    return " ".join(bibtex.name_of(name).split(", ")[::-1]) if is_plain else ""
