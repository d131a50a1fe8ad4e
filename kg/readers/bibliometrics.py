"""Addresses, citation counts, references and funders, from the fields that databases give them.

These fields also stay among a record's extras, so an export has them as they were written.
"""

import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from kg.clean import identifiers as ids
from kg.clean.addresses import parse_address
from kg.clean.funders import funders_in
from kg.clean.names import name_block, parse_name
from kg.clean.privacy import without_secrets
from kg.clean.references import reference_keys
from kg.clean.text import clean_text, distinct, first_text, words
from kg.model import OPEN_ACCESS, Affiliation, Reference, Signature
from kg.readers.draft import MAX_FIELD_LENGTH, Draft

ABBREVIATED = re.compile(r"\b(?:Univ|Inst|Dept|Sch|Ctr|Fac|Coll|Acad),? ")
CORRESPONDING = re.compile(r"\((?:corresponding|reprint) author\)", re.IGNORECASE)
COUNT = re.compile(r"(?i)(?:cited by|times cited[^:]*):? ?(\d{1,9})\b")
GROUPING = re.compile(r"(?<=\d)(?:[,.' \u00a0\u202f](?=\d{3}$)|[.,]0$)")  # "1,234" and "12.0".
NOTED_OPEN_ACCESS = re.compile(
    r"All Open Access(?:[,;] (?:Hybrid )?[A-Z][a-z]+(?: \w+)?(?: Open Access)?)*"
)
SIGNED_ADDRESS = re.compile(
    r"(?:^|(?<=[.;,] ))\(([^()]+\.[^()]*)\) ((?:(?![.;,] \([^()]+\.[^()]*\) ).)+)"
)


def read(draft: Draft) -> None:
    """Fills a draft's bibliometric fields from those of its extras that `READERS` lists."""
    fields: dict[str, list[str]] = {}
    for name, value in draft.extra:
        fields.setdefault(name.lower(), []).append(value[:MAX_FIELD_LENGTH])
    for names, fill in READERS:
        if values := next((fields[name] for name in names if name in fields), None):
            fill(draft, values)


def affiliation(
    text: str, signed: Sequence[Signature] = (), is_abbreviated: bool = False
) -> Affiliation:
    """Gives the affiliation that an address names, for the authors who `signed` with it."""
    name, country = parse_address(text, leads_with_name=is_abbreviated)
    return Affiliation(text, name, country, (), tuple(name_block(each.name) for each in signed))


def _signatures(names: str) -> list[Signature]:
    return [Signature(name) for name in map(parse_name, names.split(";")) if name]


def _families(signatures: Sequence[Signature]) -> set[str]:
    return {name_block(signature.name).partition("_")[0] for signature in signatures}


def _addresses(draft: Draft, values: list[str]) -> None:
    if draft.affiliations:
        return
    is_wos = draft.is_from_wos
    for value in values:
        is_by_line = is_wos and ("\n" in value or _leading_authors(draft, value)[0])
        if is_by_line or CORRESPONDING.search(value):
            _wos_lines(draft, value)
            continue
        for names, text in re.findall(r"\s*(?:\[([^\]]*)\])?([^;]+)", draft.text(value)):
            is_abbreviated = is_wos or bool(names or ABBREVIATED.search(text))
            draft.affiliations.append(affiliation(text.strip(), _signatures(names), is_abbreviated))


def _wos_lines(draft: Draft, value: str) -> None:
    """Reads the affiliations in Web of Science's BibTeX.

    It has a line for each address, which may begin with "Family, Given; Family, Given, ".
    """
    lines = [draft.text(line) for line in re.split(r"(?<=\.)\s*\n", value)]
    for line in (each for each in lines if not CORRESPONDING.search(each)):
        signed, address = _leading_authors(draft, line)
        draft.affiliations.append(affiliation(address, signed, True))
    _corresponding(draft, lines)


def _corresponding(draft: Draft, values: list[str]) -> None:
    """Ties the corresponding author to an address, which older records do for nobody else."""
    is_only = not draft.affiliations
    items = (item for value in values for item in re.split(r"(?<=\.); ", draft.text(value)))
    for parts in (each for each in map(CORRESPONDING.split, items) if len(each) > 1):
        own = affiliation(parts[-1].strip(", "), _signatures(parts[0]), True)
        listed = next((at for at, a in enumerate(draft.affiliations) if a.name == own.name), None)
        if listed is not None and not is_only:
            old = draft.affiliations[listed]
            draft.affiliations[listed] = replace(old, signers=distinct(old.signers + own.signers))
        else:
            draft.affiliations.append(own)


def _leading_authors(draft: Draft, line: str) -> tuple[list[Signature], str]:
    """Gives the record's authors with whom a line begins, if any, and the rest of the line."""
    if match := re.match(r"((?:[^;\[]+; )*[^,;\[]+, [^,;]+), (.+)", line):
        signed = _signatures(match[1])
        if _families(signed) & _families(draft.authors):
            return signed, match[2]
    return [], line


def _by_author(draft: Draft, values: list[str]) -> None:
    """Reads Dimensions' list: "Family, Given (Address; Address); Family, Given (Address)"."""
    for name, texts in re.findall(r"([^;()]+) \(((?:[^()]|\([^()]*\))*+)\)", draft.text(values[0])):
        signed = _signatures(name)
        draft.affiliations += [affiliation(text.strip(), signed) for text in texts.split(";")]


def _count(draft: Draft, values: list[str]) -> None:
    for text in (GROUPING.sub("", value.strip()) for value in values):
        digits = text if text.isdecimal() and len(text) < 10 else first_text(COUNT.findall(text))
        if digits and draft.citation_count is None:
            draft.citation_count = int(digits)


def _noted_count(draft: Draft, values: list[str]) -> None:
    """Reads a count from notes such as "Cited by: 12". A bare number there could mean anything."""
    _count(draft, [value for value in values if not value.strip().isdecimal()])


def _references(draft: Draft, values: list[str]) -> None:
    is_by_line = "\n" in values[0] and draft.is_from_wos
    for item in re.split(r"(?<=\.)\s*\n" if is_by_line else r";\s", values[0]):
        text = clean_text(re.sub(r"\{(.)\}|\\", r"\1", item))  # Undoes escapes such as "{[}".
        if " " in text:
            draft.reference_list.append(reference(draft, text))


def reference(draft: Draft, text: str) -> Reference:
    """Gives the reference in a text, and has the draft cite the first DOI in it."""
    dois = distinct(map(ids.clean_doi, ids.DOI.findall(text)))
    draft.cite_doi(first_text(dois))
    keys = reference_keys(text)  # Even beside a DOI, since other references to the work have none.
    return Reference(text, (*(f"doi:{doi}" for doi in dois), *keys[:1]) if dois else keys)


def _funders(draft: Draft, values: list[str]) -> None:
    for value in values:
        draft.funders += funders_in(draft.text(re.sub(r"\n\s*\n", "; ", value)))


def _open_access(draft: Draft, values: list[str]) -> None:
    """Reads a list such as Scopus's "All Open Access; Hybrid Gold Open Access; Green …"."""
    said = {word for value in values for word in words(value)}
    said |= (
        {"open"}
        if said & {"true", "yes", "oa", "doaj"}
        else {"closed"}
        if "false" in said
        else set()
    )
    draft.open_access = draft.open_access or first_text(s for s in OPEN_ACCESS if s in said)


def _noted_open_access(draft: Draft, values: list[str]) -> None:
    _open_access(draft, [m[0] for value in values for m in NOTED_OPEN_ACCESS.finditer(value)])


def _signed_addresses(draft: Draft, values: list[str]) -> None:
    """Reads Embase's list: "(Nord P.; Berg O., e-mail) Address.; (Vik T.) Address."."""
    for names, text in SIGNED_ADDRESS.findall(draft.text("; ".join(values))):
        signed = _signatures(without_secrets(names))
        draft.affiliations.append(affiliation(text.strip(" ;,"), signed))


def _authors_with_affiliations(draft: Draft, values: list[str]) -> None:
    """Reads Scopus's "Nord P., Address, Address; Berg O., Address", to tie authors to addresses."""
    for item in draft.text(values[0]).split("; "):
        found = {at: item.find(own.text) for at, own in enumerate(draft.affiliations)}
        found = {at: start for at, start in found.items() if start > 0}
        signers = [name_block(s.name) for s in _signatures(item[: min(found.values(), default=0)])]
        texts = [draft.affiliations[at].text for at in found]
        for at, own in ((at, draft.affiliations[at]) for at in found):
            # One address may be the end of another.
            if item.count(own.text) > sum(own.text in text for text in texts if text != own.text):
                draft.affiliations[at] = replace(own, signers=distinct([*own.signers, *signers]))


def _index_terms(draft: Draft, values: list[str]) -> None:
    draft.index_terms += draft.text(values[0]).split(";")


def unused_columns(extra: Sequence[tuple[str, str]]) -> list[str]:
    """Gives the headers of a row's cells that the graph has no use for."""
    return [name[6:] for name, _ in extra if name[:6] == "table:" and name.lower() not in USED]


# Each function is given the values of the first of its fields that a record has.
READERS: tuple[tuple[tuple[str, ...], Callable[[Draft, list[str]], None]], ...] = (
    (("table:authors (raw affiliation)", "table:authors affiliations"), _by_author),
    (("table:author addresses", "ris:m1"), _signed_addresses),
    (("table:addresses", "table:affiliations", "bibtex:affiliation", "bibtex:affiliations",
      "ris:ad", "table:author affiliations", "table:authoraffiliation"), _addresses),
    (("table:authors with affiliations",), _authors_with_affiliations),
    (("table:reprint addresses",), _corresponding),
    (("table:cited by", "table:times cited, wos core", "table:times cited", "table:cited_by_count",
      "table:citing works count", "bibtex:times-cited"), _count),
    (("bibtex:note", "ris:n1"), _noted_count),
    (("bibtex:cited-references", "bibtex:references"), _references),
    (("table:funding orgs", "table:funding details", "table:funder", "table:funding",
      "bibtex:funding_details", "bibtex:funding-acknowledgement", "ris:fu"), _funders),
    (("table:open access", "table:open access designations", "table:open access colour",
      "table:open_access.oa_status", "table:oa_status", "table:oa", "table:access type",
      "bibtex:oa", "ris:oa"), _open_access),
    (("table:is open access", "table:open_access.is_oa", "table:is_oa"), _open_access),
    (("bibtex:note", "ris:n1"), _noted_open_access),
    (("bibtex:keywords-plus",), _index_terms),
)  # fmt: skip
USED = frozenset(name for names, _ in READERS for name in names)
