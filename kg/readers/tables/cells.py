"""Undoes what spreadsheets and data frames do to a cell."""

import ast
import json
import re
from contextlib import suppress

from kg.clean.numbers import MONTHS
from kg.clean.text import excerpt
from kg.readers.draft import MAX_FIELD_LENGTH, Draft

# Exports put an apostrophe before a cell that a spreadsheet would otherwise run as a formula.
GUARDED_FORMULA = re.compile(r"^'(?=\s*[=+\-@])")
LIST = re.compile(r"""(?s)\[\s*(u?['"{].*)?\]|c\((".*)\)""")
QUOTED = r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
# Texts in any brackets, as numpy, a tuple, a set or PostgreSQL has them.
TEXTS = re.compile(rf"(?s)[\[({{]++(?=\s*+{QUOTED})(?:{QUOTED}|None|nan|\.\.\.|[\s,\[\](){{}}])++")
SHORT_ESCAPE = re.compile(r"\\u(\d[\da-f]|[a-f]\d)")  # Some repositories write "O\u27Tool".
NUMBER = re.compile(r"(\d{1,2}(?:[,.' \u00a0\u202f]\d{3}){1,2}|\d+)(?:[.,]0)?")
PMID = re.compile(r"(?i)(?:(?:pmid|pubmed|medline):? ?|https?://\S+/)?([0-9]{1,9})/?")
MONTH = f"(?:{'|'.join(MONTHS)})"
RANGE_AS_DATE = re.compile(rf"(?i)\d\d?-{MONTH}(?:-\d+)?|{MONTH}-\d+|\d{{4}}-\d\d-\d\d")


def unguarded(cell: str) -> str:
    """Gives a cell without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return GUARDED_FORMULA.sub("", cell.strip())


def unlisted(cell: str) -> str:
    """Gives "A; B" for a list as Python, JSON or R writes one, and any other cell as it is."""
    texts = _items(cell) if len(cell) <= MAX_FIELD_LENGTH else None
    if texts is None:
        return cell
    # A final semicolon keeps a single "Ruiz Sol, Ana Luz" from being split at its comma.
    return "; ".join(filter(None, texts)) + (";" if len(texts) == 1 and "," in texts[0] else "")


def _items(cell: str) -> list[str] | None:
    """Gives the items of a cell that holds a list as Python, JSON or R writes one, or else None."""
    listed = ",".join(re.findall(QUOTED, cell)) if TEXTS.fullmatch(cell) else None
    if listed is None and (match := LIST.fullmatch(cell)):
        listed = match[1] or match[2] or ""
    for parse in () if listed is None else (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, MemoryError, RecursionError, TypeError):
            return [_item(value) for value in parse(f"[{listed}]")]
    return None


def _item(value: object) -> str:
    """Gives a list's item as text. An object gives its name, or ValueError if it has none."""
    if isinstance(value, dict):
        parts = filter(None, (value.get("family"), value.get("given")))
        if not (value := value.get("name") or value.get("display_name") or ", ".join(parts)):
            raise ValueError
    return "" if value is None else SHORT_ESCAPE.sub(lambda m: chr(int(m[1], 16)), str(value))


def is_missing(cell: str) -> bool:
    return cell.lower() in ("", "unknown", "na", "nan")


def number(cell: str) -> str:
    """Gives a number without what was added to it, as in "1,084" and "12.0"."""
    return re.sub(r"\D", "", match[1]) if (match := NUMBER.fullmatch(cell)) else cell


def add_pmid(draft: Draft, cell: str) -> None:
    """Adds the PubMed id, unless a spreadsheet has rounded it, as to "3.09E+07"."""
    if match := PMID.fullmatch(number(cell)):
        draft.add_id("pmid", match[1])
    elif draft.value(cell):
        draft.repairs.append(
            f"{excerpt(cell)} is not a PubMed id; format the column as text, and type it again"
        )


def number_or_range(draft: Draft, cell: str, what: str) -> str:
    """Gives the pages or the issue, unless a spreadsheet took a range like "3-12" for a date."""
    if not RANGE_AS_DATE.fullmatch(cell):
        return number(cell)
    draft.repairs.append(
        f"a spreadsheet made the date {excerpt(cell)} of the {what}; "
        "format the column as text, and type the value again"
    )
    return ""


def serial_number(cell: str) -> str:
    """Gives an ISSN or ISBN. An ISSN that was taken for a number gets its leading zeros back."""
    return cell.zfill(8) if cell.isdecimal() and len(cell) > 4 else cell
