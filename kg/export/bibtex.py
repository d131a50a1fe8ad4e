"""BibTeX, in UTF-8."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from kg.clean.latex import from_latex, to_latex
from kg.clean.names import could_be_two
from kg.clean.numbers import MONTHS
from kg.clean.text import CJK, clean_text, without_final_stop
from kg.export.citation import Citation
from kg.model import Kind, Name

# Styles would put these in lower case.
ACRONYMS = re.compile(r"(?<![\\\w])\w+[A-Z]\w*")
NAMES = re.compile(rf"{ACRONYMS.pattern}|(?<=[^\\\w])[A-Z]\w*")


def write(citations: Iterable[Citation]) -> Iterator[str]:
    for citation in citations:
        fields = "".join(f",\n  {_line(*field)}" for field in _fields(citation).items())
        kind = citation.work.kind
        entry_type = (citation.as_written("@") or kind) if kind is Kind.MISC else kind
        yield f"@{entry_type}{{{citation.key}{fields}\n}}\n\n"


def _line(name: str, text: str) -> str:
    is_macro = name == "month" and text.lower() in MONTHS
    return f"{name} = {text}" if is_macro else f"{name} = {{{text}}}"


def _title(citation: Citation) -> str:
    """Gives the title in its source's LaTeX if that still fits, else with capitals protected."""
    title, written = citation.work.title, citation.as_written("title")
    is_current = written and without_final_stop(clean_text(from_latex(written))) == title
    if is_current and _is_balanced(written):
        return written
    # In sentence case, each capital after the first is a name's.
    long_words = re.findall(r"\b[^\W\d_]{5,}", title)
    lower_case = [word for word in long_words if word.islower()]
    is_sentence = len(lower_case) > len(long_words) / 2
    return (NAMES if is_sentence else ACRONYMS).sub(r"{\g<0>}", to_latex(title))


def _fields(citation: Citation) -> dict[str, str]:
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
    authors = [_name(each.name) for each in work.authors] + (["others"] if work.truncated else [])
    fields = {
        "author": " and ".join(authors),
        "editor": " and ".join(_name(each.name) for each in citation.editors),
        "title": _title(citation),
        **{name: to_latex(text) for name, text in texts.items()},
        "pages": to_latex(work.pages).replace("-", "--"),
        "doi": citation.doi,
        "url": "".join(citation.urls[:1]),
        "eprint": citation.other_id("arxiv"),
        "archiveprefix": "arXiv" if citation.other_id("arxiv") else "",
        "entrysubtype": work.genre or ("" if citation.as_written("@") else work.form),
        "authororder": "" if work.ordered else "unknown",
    }
    fields = {name: value for name, value in fields.items() if value}
    from_bibtex = list(citation.extras("bibtex"))
    if "howpublished" in dict(from_bibtex):
        fields.pop("howpublished", None)
    extras = [(name, raw if _is_balanced(raw) else to_latex(raw)) for name, raw in from_bibtex]
    extras += [(name, to_latex(text)) for name, text in citation.extras("csl", "table", "ris")]
    for name, value in extras:
        fields.setdefault(_field_name(name), value)
    if work.month:  # Unless a source's own words for it, such as "June 3--5", are there already.
        fields.setdefault("month", MONTHS[work.month - 1])
    return fields


def _field_name(name: str) -> str:
    """Gives another format's name for a field in the characters that BibTeX allows."""
    return re.sub(r"[^a-z0-9_:.+-]+", "-", name.lower()).strip("-") or "note"


def _is_balanced(text: str) -> bool:
    depths = list(accumulate((1 if b == "{" else -1 for b in re.findall("[{}]", text)), initial=0))
    return min(depths) == depths[-1] == 0


def _name(name: Name) -> str:
    """Gives a name with braces around whatever BibTeX would otherwise split."""
    if name.is_group or (not name.given and " " in name.family and not CJK.search(name.family)):
        return f"{{{to_latex(name.family)}}}"
    parts = [to_latex(part) for part in (name.family, name.suffix, name.given) if part]
    if " " in name.family and could_be_two(f"{name.family}, {name.given}"):
        parts[0] = f"{{{parts[0]}}}"
    return ", ".join(re.sub(r"(?i)\band\b|,", r"{\g<0>}", part) for part in parts)
