"""Addresses, citation counts, references and funders, from the fields that databases give them.

These fields also stay among a record's extras, so an export has them as they were written.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from kg.clean import identifiers as ids
from kg.clean.addresses import parse_address
from kg.clean.names import name_block, parse_name
from kg.clean.references import reference_keys
from kg.clean.text import clean_text, first_text
from kg.model import Affiliation, Reference, Signature
from kg.readers.draft import Draft

ABBREVIATED = re.compile(r"\b(?:Univ|Inst|Dept|Sch|Ctr|Fac|Coll|Acad),? ")
CORRESPONDING = re.compile(r"\((?:corresponding|reprint) author\)", re.IGNORECASE)
COUNT = re.compile(r"(?i)(?:cited by|times cited[^:]*):? ?(\d{1,9})\b")
MAX_LENGTH = 1_000_000


def read(draft: Draft) -> None:
    fields: dict[str, list[str]] = {}
    for name, value in draft.extra:
        fields.setdefault(name.lower(), []).append(value[:MAX_LENGTH])
    for names, fill in READERS:
        if values := next((fields[name] for name in names if name in fields), None):
            fill(draft, values)


def affiliation(
    text: str, signed: Sequence[Signature] = (), is_abbreviated: bool = False
) -> Affiliation:
    name, country = parse_address(text, leads_with_name=is_abbreviated)
    return Affiliation(text, name, country, (), tuple(name_block(each.name) for each in signed))


def _signatures(names: str) -> list[Signature]:
    return [Signature(name) for name in map(parse_name, names.split(";")) if name]


def _addresses(draft: Draft, values: list[str]) -> None:
    if draft.affiliations:
        return
    is_wos = draft.key.startswith(("WOS:", "ISI:"))
    for value in values:
        if (is_wos and "\n" in value) or CORRESPONDING.search(value):
            draft.affiliations += _wos_lines(draft, value)
            continue
        for names, text in re.findall(r"\s*(?:\[([^\]]*)\])?([^;]+)", draft.text(value)):
            is_abbreviated = is_wos or bool(names or ABBREVIATED.search(text))
            draft.affiliations.append(affiliation(text.strip(), _signatures(names), is_abbreviated))


def _wos_lines(draft: Draft, value: str) -> Iterator[Affiliation]:
    """Its BibTeX has a line for each address, led by "Family, Given; Family, Given, "."""
    lines = [draft.text(line) for line in re.split(r"(?<=\.)\s*\n", value)]
    own = [line for line in lines if not CORRESPONDING.search(line)]
    families = {name_block(each.name).partition("_")[0] for each in draft.authors}
    for line in own or lines:
        if len(parts := CORRESPONDING.split(line)) > 1:
            yield affiliation(parts[-1].strip(", "), _signatures(parts[0]), True)
            continue
        match = re.match(r"((?:[^;]+; )*[^,;]+, [^,;]+), (.+)", line)
        signed = _signatures(match[1]) if match else []
        if match and any(name_block(each.name).partition("_")[0] in families for each in signed):
            yield affiliation(match[2], signed, True)
        else:
            yield affiliation(line, (), True)


def _by_author(draft: Draft, values: list[str]) -> None:
    """Dimensions writes "Family, Given (Address; Address); Family, Given (Address)"."""
    for name, texts in re.findall(r"([^;()]+) \(((?:[^()]|\([^()]*\))*+)\)", draft.text(values[0])):
        signed = _signatures(name)
        draft.affiliations += [affiliation(text.strip(), signed) for text in texts.split(";")]


def _count(draft: Draft, values: list[str]) -> None:
    for text in map(str.strip, values):
        digits = text if text.isdecimal() and len(text) < 10 else first_text(COUNT.findall(text))
        if digits and draft.citation_count is None:
            draft.citation_count = int(digits)


def _noted_count(draft: Draft, values: list[str]) -> None:
    _count(draft, [each for each in values if not each.strip().isdecimal()])


def _references(draft: Draft, values: list[str]) -> None:
    is_by_line = "\n" in values[0] and draft.key.startswith(("WOS:", "ISI:"))
    draft.reference_list += (
        reference(draft, text)
        for item in re.split(r"(?<=\.)\s*\n" if is_by_line else r";\s", values[0])
        if " " in (text := clean_text(re.sub(r"\{(.)\}|\\", r"\1", item)))
    )


def reference(draft: Draft, text: str) -> Reference:
    # Of several DOIs in one reference, the first counts.
    doi = ids.clean_doi(first_text(ids.DOI.findall(text)))
    draft.cite_doi(doi)
    return Reference(text, (f"doi:{doi}",) if doi else reference_keys(text))


def _funders(draft: Draft, values: list[str]) -> None:
    for item in re.sub(r"\[[^\]]*\]|Funding Source:[^;]*", "", draft.text(values[0])).split(";"):
        # Scopus repeats the name, and adds its acronym and the grants.
        name = re.sub(r"^(.{4,200})\1.*", r"\1", item.strip(" .")).partition(", ")[0]
        draft.funders += [name] if len(name) < 150 else []


def _index_terms(draft: Draft, values: list[str]) -> None:
    draft.index_terms += draft.text(values[0]).split(";")


# The first of the fields that a record has counts.
READERS: tuple[tuple[tuple[str, ...], Callable[[Draft, list[str]], None]], ...] = (
    (("table:authors (raw affiliation)", "table:authors affiliations"), _by_author),
    (("table:addresses", "table:affiliations", "bibtex:affiliation", "bibtex:affiliations",
      "ris:ad"), _addresses),
    (("table:cited by", "table:times cited, wos core", "table:times cited", "table:cited_by_count",
      "table:citing works count", "bibtex:times-cited"), _count),
    (("bibtex:note", "ris:n1"), _noted_count),
    (("bibtex:cited-references", "bibtex:references"), _references),
    (("table:funding orgs", "table:funding details", "table:funder", "table:funding",
      "bibtex:funding_details", "bibtex:funding-acknowledgement", "ris:fu"), _funders),
    (("bibtex:keywords-plus",), _index_terms),
)  # fmt: skip
