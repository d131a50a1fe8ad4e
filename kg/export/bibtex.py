"""BibTeX that both BibTeX and biber take."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from kg.clean.latex import from_latex, to_latex
from kg.clean.name_lists import could_be_two
from kg.clean.numbers import MONTHS
from kg.clean.rich_text import Run, as_latex
from kg.clean.text import CJK, clean_text, without_final_stop
from kg.export.citation import Citation
from kg.export.latex import definitions, in_ascii, typeset
from kg.model import RETRACTED, Kind, Name, Signature

KEY_FIELDS = ("crossref", "xdata", "xref", "related", "entryset", "ids")
UNPRINTED = ("abstract", "keywords")  # These stay readable.
PRINTED = ("howpublished", "organization", "chapter", "type", "translator", "note")
FORMULA = re.compile(r"(?<!\\)\$[^$]+\$|\\\(.*?\\\)|\\ensuremath\{.*\}")
# Styles would put these in lower case.
ACRONYMS = re.compile(r"(?<![\\\w])\w+[A-Z]\w*")
NAMES = re.compile(rf"{ACRONYMS.pattern}|(?<=[^\\\w])[A-Z]\w*")


class Entry(NamedTuple):
    type: str
    key: str
    fields: dict[str, str]  # Each value with its braces, macros and `#`.

    @property
    def text(self) -> str:
        lines = "".join(f",\n  {name} = {value}" for name, value in self.fields.items())
        return f"@{self.type}{{{self.key}{lines or ','}\n}}\n\n"


def write(citations: Iterable[Citation]) -> Iterator[str]:
    return (standalone(entry_of(citation)) for citation in citations)


def standalone(entry: Entry) -> str:
    """Gives an entry's text, after what LaTeX must be told of its letters."""
    text = entry.text
    return f"@preamble{{{{{needed}}}}}\n\n{text}" if (needed := definitions(text)) else text


def entry_of(citation: Citation) -> Entry:
    """Gives a citation's BibTeX entry, with the model's fields and those kept from its sources."""
    fields = modelled_fields(citation)
    if citation.as_written("howpublished"):
        fields.pop("howpublished", None)
    month = fields.pop("month", "")  # A source's own words, such as "June 3--5", count first.
    for name, text in (*other_fields(citation), ("month", month)):
        fields.setdefault(name, text)
    if citation.is_retracted:
        fields["note"] = with_retraction(fields.get("note", ""))
    kind = citation.work.kind
    entry_type = (citation.as_written("@") or kind) if kind is Kind.MISC else kind
    values = {name: value_of(name, text) for name, text in fields.items() if text}
    return Entry(entry_type, citation.key, values)


def value_of(name: str, text: str) -> str:
    """Gives a field's LaTeX as it stands after the equals sign."""
    return text if name == "month" and text.lower() in MONTHS else braced(text)


def braced(text: str) -> str:
    """Puts LaTeX in braces, after escaping any that BibTeX would find unbalanced."""
    if not _is_balanced(text):  # BibTeX counts escaped braces too.
        text = text.replace(r"\{", r"\textbraceleft{}").replace(r"\}", r"\textbraceright{}")
    return f"{{{text if _is_balanced(text) else to_latex(text)}}}"


def with_retraction(note: str) -> str:
    """Gives a note that tells of the retraction, since no style prints `entrysubtype`."""
    return note if RETRACTED in note else f"{RETRACTED}. {note}".rstrip(". ")


def _title(citation: Citation) -> str:
    """Gives the title in its source's LaTeX if that still fits, else with capitals protected."""
    title, written = citation.work.title, citation.as_written("title")
    is_current = written and without_final_stop(clean_text(from_latex(written))) == title
    if is_current and _is_balanced(written) and not _has_bare_special(written):
        return in_ascii(written)
    # In sentence case, each capital after the first is a name's.
    long_words = re.findall(r"\b[^\W\d_]{5,}", title)
    lower_case = [word for word in long_words if word.islower()]
    is_sentence = len(lower_case) > len(long_words) / 2
    capitals = NAMES if is_sentence else ACRONYMS
    runs = citation.work.rich_title or [Run(title)]

    def protected(text: str) -> str:
        pieces = enumerate(map(typeset, re.split(f"({capitals.pattern})", text)))
        return "".join(f"{{{latex}}}" if at % 2 else latex for at, latex in pieces)

    return in_ascii(as_latex(runs, protected))


def _has_bare_special(latex: str) -> bool:
    """Tells whether an unescaped "&", "_" or the like stands outside formulas. TeX stops there."""
    return bool(re.search(r"(?<!\\)[&%#_^$]", FORMULA.sub("", latex)))


def modelled_fields(citation: Citation) -> dict[str, str]:
    """Gives the LaTeX of each field that the model has a value for."""
    work = citation.work
    texts = {
        "journal" if work.kind is Kind.ARTICLE else "booktitle": work.venue,
        "howpublished": work.venue if work.kind is Kind.MISC else "",  # @misc shows no booktitle.
        "volume": work.volume,
        "number": work.issue,
        "edition": work.edition,
        "year": str(work.year or ""),
        "school": work.school,
        "institution" if work.kind is Kind.REPORT else "publisher": work.publisher,
        "isbn": ", ".join(citation.isbns),
        "issn": ", ".join(work.issns),
        "pmid": citation.other_id("pmid"),
        "keywords": citation.keywords,
        "abstract": work.abstract,
        "language": work.language,
        "series": work.series,
        "address": work.address,
        "accession": work.accession,
    }
    authors = [*map(_signed, work.authors)] + (["others"] if work.truncated else [])
    fields = {
        "author": " and ".join(authors),
        "editor": " and ".join(map(_signed, citation.editors)),
        "title": _title(citation),
        **{n: to_latex(text) if n in UNPRINTED else typeset(text) for n, text in texts.items()},
        "pages": typeset(work.pages).replace("-", "--"),
        "doi": citation.doi,
        "url": "".join(citation.urls[:1]),
        "eprint": citation.other_id("arxiv"),
        "archiveprefix": "arXiv" if citation.other_id("arxiv") else "",
        "entrysubtype": work.genre or ("" if citation.as_written("@") else work.form),
        "authororder": "" if work.ordered else "unknown",
        "month": MONTHS[work.month - 1] if work.month else "",
    }
    return {name: value for name, value in fields.items() if value}


def other_fields(citation: Citation, with_bibtex: bool = True) -> Iterator[tuple[str, str]]:
    """Yields the fields that the model lacks, without those that name another file's keys."""
    if with_bibtex:
        extras = (
            (name, text) for name, text in citation.extras("bibtex") if name not in KEY_FIELDS
        )
        yield from ((name, in_ascii(text) if name in PRINTED else text) for name, text in extras)
    for name, text in citation.extras("csl", "table", "ris"):
        yield _field_name(name), typeset(text) if _field_name(name) in PRINTED else to_latex(text)


def _field_name(name: str) -> str:
    """Gives another format's name for a field in the characters that BibTeX allows."""
    return re.sub(r"[^a-z0-9_:.+-]+", "-", name.lower()).strip("-") or "note"


def _is_balanced(text: str) -> bool:
    depths = list(accumulate((1 if b == "{" else -1 for b in re.findall("[{}]", text)), initial=0))
    return min(depths) == depths[-1] == 0


def _signed(signature: Signature) -> str:
    """Gives an author's name for BibTeX, with any mark such as "*" after the family name."""
    name = signature.name
    return name_of(replace(name, family=name.family + signature.mark))


def name_of(name: Name) -> str:
    """Gives a name with braces around whatever BibTeX would otherwise split."""
    if name.is_group or (not name.given and " " in name.family and not CJK.search(name.family)):
        return f"{{{typeset(name.family)}}}"
    parts = [typeset(part) for part in (name.family, name.suffix, name.given) if part]
    if " " in name.family and could_be_two(f"{name.family}, {name.given}"):
        parts[0] = f"{{{parts[0]}}}"
    return ", ".join(re.sub(r"(?i)\band\b|,", r"{\g<0>}", part) for part in parts)
