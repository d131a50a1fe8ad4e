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
    return Affiliation(
        text, name, country, (), tuple(name_block(signature.name) for signature in signed)
    )


def _signatures(names: str) -> list[Signature]:
    return [Signature(name) for name in map(parse_name, names.split(";")) if name]


def _family_names(signatures: Sequence[Signature]) -> set[str]:
    return {name_block(signature.name).partition("_")[0] for signature in signatures}


def _read_addresses(draft: Draft, values: list[str]) -> None:
    """Adds an affiliation for each address, unless the draft already has affiliations.

    Semicolons separate the addresses, and each may begin with its authors in square brackets.
    """
    if draft.affiliations:
        return
    is_wos = draft.is_from_wos
    for value in values:
        is_by_line = is_wos and ("\n" in value or _leading_authors(draft, value)[0])
        if is_by_line or CORRESPONDING.search(value):
            _read_wos_lines(draft, value)
            continue
        for names, text in re.findall(r"\s*(?:\[([^\]]*)\])?([^;]+)", draft.text(value)):
            is_abbreviated = is_wos or bool(names or ABBREVIATED.search(text))
            draft.affiliations.append(affiliation(text.strip(), _signatures(names), is_abbreviated))


def _read_wos_lines(draft: Draft, value: str) -> None:
    """Reads the affiliations in Web of Science's BibTeX.

    It has a line for each address, which may begin with "Family, Given; Family, Given, ".
    """
    lines = [draft.text(line) for line in re.split(r"(?<=\.)\s*\n", value)]
    for line in (text for text in lines if not CORRESPONDING.search(text)):
        signed, address = _leading_authors(draft, line)
        draft.affiliations.append(affiliation(address, signed, True))
    _read_corresponding(draft, lines)


def _read_corresponding(draft: Draft, values: list[str]) -> None:
    """Links each corresponding author to their address, and adds the address if it is new.

    In older Web of Science records, this is the only link between an author and an address.
    """
    had_no_addresses = not draft.affiliations
    items = (item for value in values for item in re.split(r"(?<=\.); ", draft.text(value)))
    for parts in (pieces for pieces in map(CORRESPONDING.split, items) if len(pieces) > 1):
        address = affiliation(parts[-1].strip(", "), _signatures(parts[0]), True)
        index = next(
            (at for at, known in enumerate(draft.affiliations) if known.name == address.name), None
        )
        if index is not None and not had_no_addresses:
            old = draft.affiliations[index]
            draft.affiliations[index] = replace(
                old, signers=distinct(old.signers + address.signers)
            )
        else:
            draft.affiliations.append(address)


def _leading_authors(draft: Draft, line: str) -> tuple[list[Signature], str]:
    """Gives the record's authors with whom a line begins, if any, and the rest of the line."""
    if match := re.match(r"((?:[^;\[]+; )*[^,;\[]+, [^,;]+), (.+)", line):
        signed = _signatures(match[1])
        if _family_names(signed) & _family_names(draft.authors):
            return signed, match[2]
    return [], line


def _read_addresses_by_author(draft: Draft, values: list[str]) -> None:
    """Reads Dimensions' list: "Family, Given (Address; Address); Family, Given (Address)"."""
    for name, texts in re.findall(r"([^;()]+) \(((?:[^()]|\([^()]*\))*+)\)", draft.text(values[0])):
        signed = _signatures(name)
        draft.affiliations += [affiliation(text.strip(), signed) for text in texts.split(";")]


def _read_citation_count(draft: Draft, values: list[str]) -> None:
    """Sets the citation count, if it is unset, from a number or a text such as "Cited by 12"."""
    for text in (GROUPING.sub("", value.strip()) for value in values):
        digits = text if text.isdecimal() and len(text) < 10 else first_text(COUNT.findall(text))
        if digits and draft.citation_count is None:
            draft.citation_count = int(digits)


def _noted_count(draft: Draft, values: list[str]) -> None:
    """Reads a count from notes such as "Cited by: 12". A bare number there could mean anything."""
    _read_citation_count(draft, [value for value in values if not value.strip().isdecimal()])


def _read_references(draft: Draft, values: list[str]) -> None:
    """Adds the cited references, which stand one a line (Web of Science) or between semicolons."""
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


def _read_funders(draft: Draft, values: list[str]) -> None:
    for value in values:
        draft.funders += funders_in(draft.text(re.sub(r"\n\s*\n", "; ", value)))


def _open_access(draft: Draft, values: list[str]) -> None:
    """Sets the open-access status from a text such as "All Open Access; Gold", or "true"."""
    said = {word for value in values for word in words(value)}
    if said & {"true", "yes", "oa", "doaj"}:
        said.add("open")
    elif "false" in said:
        said.add("closed")
    draft.open_access = draft.open_access or first_text(
        status for status in OPEN_ACCESS if status in said
    )


def _noted_open_access(draft: Draft, values: list[str]) -> None:
    """Sets the open-access status from the "All Open Access; …" that Scopus writes in a note."""
    _open_access(
        draft, [match[0] for value in values for match in NOTED_OPEN_ACCESS.finditer(value)]
    )


def _signed_addresses(draft: Draft, values: list[str]) -> None:
    """Reads Embase's list: "(Nord P.; Berg O., e-mail) Address.; (Vik T.) Address."."""
    for names, text in SIGNED_ADDRESS.findall(draft.text("; ".join(values))):
        signed = _signatures(without_secrets(names))
        draft.affiliations.append(affiliation(text.strip(" ;,"), signed))


def _authors_with_affiliations(draft: Draft, values: list[str]) -> None:
    """Reads Scopus's "Nord P., Address, Address; Berg O., Address", to tie authors to addresses."""
    for item in draft.text(values[0]).split("; "):
        starts = {at: item.find(address.text) for at, address in enumerate(draft.affiliations)}
        starts = {at: start for at, start in starts.items() if start > 0}
        signers = [
            name_block(signature.name)
            for signature in _signatures(item[: min(starts.values(), default=0)])
        ]
        texts = [draft.affiliations[at].text for at in starts]
        for at, address in ((at, draft.affiliations[at]) for at in starts):
            # One address may be the end of another.
            if item.count(address.text) > sum(
                address.text in text for text in texts if text != address.text
            ):
                draft.affiliations[at] = replace(
                    address, signers=distinct([*address.signers, *signers])
                )


def _index_terms(draft: Draft, values: list[str]) -> None:
    draft.index_terms += draft.text(values[0]).split(";")


def unused_columns(extra: Sequence[tuple[str, str]]) -> list[str]:
    """Gives the headers of a row's cells that the graph has no use for."""
    unused = (name for name, _ in extra if name.startswith("table:") and name.lower() not in USED)
    return [name.removeprefix("table:") for name in unused]


# Each function is given the values of the first of its fields that a record has.
READERS: tuple[tuple[tuple[str, ...], Callable[[Draft, list[str]], None]], ...] = (
    (("table:authors (raw affiliation)", "table:authors affiliations"), _read_addresses_by_author),
    (("table:author addresses", "ris:m1"), _signed_addresses),
    (("table:addresses", "table:affiliations", "bibtex:affiliation", "bibtex:affiliations",
      "ris:ad", "table:author affiliations", "table:authoraffiliation"), _read_addresses),
    (("table:authors with affiliations",), _authors_with_affiliations),
    (("table:reprint addresses",), _read_corresponding),
    (("table:cited by", "table:times cited, wos core", "table:times cited", "table:cited_by_count",
      "table:citing works count", "bibtex:times-cited"), _read_citation_count),
    (("bibtex:note", "ris:n1"), _noted_count),
    (("bibtex:cited-references", "bibtex:references"), _read_references),
    (("table:funding orgs", "table:funding details", "table:funder", "table:funding",
      "bibtex:funding_details", "bibtex:funding-acknowledgement", "ris:fu"), _read_funders),
    (("table:open access", "table:open access designations", "table:open access colour",
      "table:open_access.oa_status", "table:oa_status", "table:oa", "table:access type",
      "bibtex:oa", "ris:oa"), _open_access),
    (("table:is open access", "table:open_access.is_oa", "table:is_oa"), _open_access),
    (("bibtex:note", "ris:n1"), _noted_open_access),
    (("bibtex:keywords-plus",), _index_terms),
)  # fmt: skip
USED = frozenset(name for names, _ in READERS for name in names)
