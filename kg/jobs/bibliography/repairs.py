"""The repairs without which biber stops. An export that joins files makes these and no others."""

import re
from collections.abc import Iterator

from kg.export import bibtex
from kg.export.citation import Citation
from kg.jobs.bibliography.names import names_in
from kg.jobs.bibliography.originals import Original, commented_out
from kg.jobs.bibliography.patching import edited
from kg.readers.bibtex import syntax

CONTROL = "\x1e"  # Text that is pasted from a PDF has it in place of the ligature "ffi".
BARE = re.compile(r"""\d+|[^\s\d"#%'(),={}][^\s"#%'(),={}]*""")
PIECE = rf'{syntax.NESTED}|"(?:[^"{{}}]++|{syntax.NESTED})*+"|{BARE.pattern}'
VALUE = re.compile(rf"(?:{PIECE})(?:\s*+#\s*+(?:{PIECE}))*+")


def repaired(original: Original, entry: bibtex.Entry) -> tuple[str, list[str]]:
    """Gives the original's text with the entry's changes, and what else had to be changed."""
    parsed, fields = original.parsed, dict(entry.fields)
    repairs = [repair.partition(";")[0] for repair in parsed.repairs]
    for (name, _), span in zip(parsed.fields, parsed.spans, strict=True):
        if not VALUE.fullmatch(original.text, span.value, span.end):
            repairs.append(f"put the {name} in balanced braces")
    is_broken = bool(repairs)
    for name, names in _mended_names(original, entry):
        fields[name] = names
        repairs.append(f"wrote the {name}s with 'and' between them")
    entry = entry._replace(fields=fields)
    if is_broken:
        text = _printed(original, entry)
    else:
        text = edited(original.text, original.edits(entry), parsed.position, parsed.end)
    if CONTROL in text:
        repairs.append("removed a control character")
    return text.replace(CONTROL, ""), repairs


def _printed(original: Original, entry: bibtex.Entry) -> str:
    """Prints an entry anew. If it repeats a field, it also stays as a comment."""
    parsed, values = original.parsed, entry.fields.items()
    fields = {name: v if VALUE.fullmatch(v) else bibtex.braced(v) for name, v in values}
    text = entry._replace(fields=fields).text.rstrip()
    if len(parsed.fields) == len(original.entry.fields):
        return text
    return f"{commented_out(original.text[parsed.position : parsed.spans[-1].end])}\n{text}"


def _mended_names(original: Original, entry: bibtex.Entry) -> Iterator[tuple[str, str]]:
    """Yields the author and editor fields written anew, if biber would stop at a name in them.

    Such a name has more than two commas, ends in a comma, or is empty.
    """
    for name in ("author", "editor"):
        value = entry.fields.get(name, "")
        plain = (re.sub(syntax.NESTED, "x", text) for text in names_in(value) if "=" not in text)
        if original.record and any(text.count(",") > 2 or text[-1:] in "," for text in plain):
            read = bibtex.modelled_fields(Citation("", original.record.work))
            if name in read:
                yield name, bibtex.braced(read[name])
