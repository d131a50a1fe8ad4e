"""BibTeX and biblatex, with the fields that dblp and BibSonomy add."""

import re
from collections.abc import Iterator

from kg.clean import identifiers as ids
from kg.clean.names import GROUP, could_be_two, split_names
from kg.clean.numbers import month_in
from kg.clean.text import excerpt, strip_markup
from kg.model import Kind, Problem, Signature, Trust
from kg.readers.bibtex.scope import ExpansionError, Scope
from kg.readers.bibtex.syntax import DEPTH_CHANGE, Entry, entries
from kg.readers.draft import Draft
from kg.readers.source import Item, Source

START = r"[^\n{@%\"<]{0,200}+@(?<!\w@)[ \t]*[a-zA-Z]{2,30}\s{0,9}(?:\{|\(\s{0,9}[^\s=,()]*+ *[,=])"
FIELDS = {
    "volume": "volume", "issue": "number issue", "pages": "pages", "edition": "edition",
    "publisher": "publisher institution", "doi": "doi", "abstract": "abstract",
    "language": "language langid", "series": "series", "address": "address location",
    "accession": "accession unique-id",
}  # fmt: skip
INHERITED = (
    "year", "date", "editor", "publisher", "isbn", "volume", "series", "address", "month",
    "journal", "journaltitle", "organization",
)  # fmt: skip
# These describe the download, not the work.
IGNORED = ("biburl", "bibsource", "interhash", "intrahash", "crossref", "xref", "authororder")
AND = re.compile(r"[{}]|(?<=[\s}])and(?=[\s{])", re.IGNORECASE)
WHOLLY_BRACED = re.compile(r"\{(?!\\)((?:[^{}]++|\{[^{}]*+\})*+)\}")
BRACED_FAMILY = re.compile(r"([^,{}]+) \{([^\\{},]+ [^\\{},]+)\}")
MARKED_UP = re.compile(r"[{$\\]")
INITIAL = re.compile(r"(?<!\S)[A-Z]\.")
LINK = re.compile(r"https?://(?:\{\\?[_%&~]\}|[^\s{}])+")
NameCache = dict[str, list[Signature]]


def read(source: Source) -> Iterator[Item]:
    parsed = list(entries(source.text))
    scope = Scope(source, parsed)
    name_cache: NameCache = {}
    for entry in parsed:
        line = source.line_at(entry.position)
        if entry.error:
            yield _skipped(entry, entry.error, line)
        elif entry.type != "string":
            draft = Draft(line, entry.key, latex=True, repairs=entry.repairs)
            try:
                fields = scope.fields(entry, scope.own, draft.repairs.append)
                _inherit_from_crossref(fields, scope, draft)
            except ExpansionError as error:
                yield _skipped(entry, str(error), line)
            else:
                fill(draft, entry.type, fields, name_cache)
                yield draft.finish()


def _skipped(entry: Entry, cause: str, line: int) -> Problem:
    if entry.type == "string":
        return Problem(f"@string skipped: {cause}", line)
    return Problem(f"entry {excerpt(entry.key)} skipped: {cause}", line, skipped=True)


def _inherit_from_crossref(fields: dict[str, str], scope: Scope, draft: Draft) -> None:
    if not (key := fields.get("crossref") or fields.get("xref")):
        return
    # dblp's crossrefs name a volume even where the file does not hold it.
    self_contained = ids.dblp_key(key) and "booktitle" in fields and "year" in fields
    if self_contained and key.lower() not in scope.own.entries:
        return
    parent = scope.parent(key, draft.repairs.append)
    if parent is None:
        draft.repairs.append(f"the crossref {excerpt(key)} was not found")
        return
    dated = fields.get("year") or fields.get("date")
    for name in INHERITED:
        if name in parent and not fields.get(name) and not (dated and name in ("year", "date")):
            fields[name] = parent[name]
    if not fields.get("booktitle"):
        fields["booktitle"] = parent.get("booktitle") or parent.get("title", "")
    draft.container_title = parent.get("title", "")
    draft.container_date = parent.get("year") or parent.get("date", "")


def fill(draft: Draft, entry_type: str, fields: dict[str, str], name_cache: NameCache) -> None:
    """Moves the modelled fields into the draft, and keeps the rest as they were written."""

    def take(*names: str) -> str:
        return next((fields.pop(name) for name in names if fields.get(name, "").strip()), "")

    subtype = fields.get("entrysubtype", "")
    draft.set_kind(entry_type, subtype)
    if subtype in (draft.genre, draft.form):
        take("entrysubtype")
    if draft.kind is Kind.PHD_THESIS and re.search("(?i)master|mathesis", fields.get("type", "")):
        draft.kind = Kind.MASTERS_THESIS
    draft.dblp = ids.dblp_key(draft.key) or ids.dblp_key(fields.get("biburl", ""))
    if draft.dblp and "dblp" in fields.get("bibsource", "").lower():
        draft.trust = Trust.DBLP_BIBTEX
    draft.container_key = ids.dblp_key(fields.get("crossref", ""))
    draft.ordered = fields.get("authororder") != "unknown"
    draft.title, draft.subtitle = take("title"), take("subtitle")
    if entry_type == "inbook" and "booktitle" not in fields:  # Its title is the book's.
        chapter = fields.get("chapter", "")
        if re.search(r"[a-z]{3}.* ", chapter):
            fields["booktitle"], draft.title = draft.title, take("chapter")
    authors, editors = take("author", "authors"), take("editor", "editors")
    draft.authors = _people(draft, authors, name_cache)
    draft.editors = _people(draft, editors, name_cache)
    _report_ambiguous_comma(draft, authors)
    _report_ambiguous_comma(draft, editors)
    draft.date = take("year", "date")
    if not re.search(r"\d{4}", draft.date) and "date" in fields:
        draft.date = take("date")
    # A month with days, or a range of months, also stays among the extras as it was written.
    draft.month = fields.get("month", "")
    if draft.month.isalnum() and month_in(draft.month):
        del fields["month"]
    in_book = draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION, Kind.PROCEEDINGS)
    venues = ("journal", "journaltitle", "booktitle", "eventtitle")
    draft.venue = take("booktitle", *venues) if in_book else take(*venues)
    draft.venue_aliases = [take("shortjournal"), take("fjournal")]
    draft["school"] = take("school", "institution") if draft.is_thesis else ""
    draft.set_fields(FIELDS, take)
    draft.serial_numbers = f"{take('isbn')} {take('issn')}"
    for name in ("keywords", "keyword", "author_keywords"):
        draft.add_keywords(take(name))
    links = f"{take('ee')} {take('url')} {fields.get('howpublished', '')}"
    draft.links = [re.sub(r"[\\{}]", "", link).rstrip(",;") for link in LINK.findall(links)]
    draft.add_id("pmid", take("pmid", "pubmed_id"))
    if "arxiv" in (fields.get("archiveprefix") or fields.get("eprinttype", "arxiv")).lower():
        draft.add_id("arxiv", ids.arxiv_id("arxiv:" + fields.get("eprint", "")))
    ignored = (*IGNORED, "timestamp") if draft.dblp else IGNORED
    # For the export: the braces and formulas of a title, and a type that we have no kind for.
    fields["title"] = " ".join(draft.title.split()) if MARKED_UP.search(draft.title) else ""
    fields["@"] = entry_type if draft.kind in (None, Kind.MISC) and entry_type != "misc" else ""
    draft.extra = [(f"bibtex:{k}", v) for k, v in fields.items() if v.strip() and k not in ignored]


def _people(draft: Draft, raw: str, name_cache: NameCache) -> list[Signature]:
    """The signatures in an author or editor field. The cache spares parsing repeated names."""
    if raw in name_cache:
        return name_cache[raw].copy()
    repairs_before = len(draft.repairs)
    text = " ".join((strip_markup(raw) if "&" in raw else raw).split())
    names = _split_at_and(text)
    if len(names) == 1 and (inner := WHOLLY_BRACED.fullmatch(text)):
        names = _split_at_and(inner[1])
        if not all("," in name for name in names) or GROUP.search(text):
            names = [text]
    if len(names) > 1:
        people = [person for name in names for person in _people(draft, name, name_cache)]
    else:
        people = _person(draft, text)
    if len(draft.repairs) == repairs_before and not draft.truncated:
        name_cache[raw] = people.copy()
    return people


def _report_ambiguous_comma(draft: Draft, raw: str) -> None:
    """Reports a list's only comma if it may separate two people, as in "Pia Nord, Ola Berg"."""
    if raw.count(",") != 1:
        return
    name = next(name for name in _split_at_and(raw) if "," in name)
    is_braced = name.startswith("{") and not name.startswith("{\\")
    if not is_braced and could_be_two(plain := draft.text(name)) and not _is_name_list(plain):
        advice = "write 'and' between two, or braces around a family name"
        draft.repairs.append(f"read {excerpt(plain)} as one name; {advice}")


def _split_at_and(text: str) -> list[str]:
    names, start, depth = [], 0, 0
    for mark in AND.finditer(text):
        depth += DEPTH_CHANGE.get(mark[0], 0)
        if depth == 0 and mark[0].lower() == "and":
            names.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*names, text[start:].strip()]


def _person(draft: Draft, text: str) -> list[Signature]:
    if draft.trust is Trust.DBLP_BIBTEX:
        return draft.person(text, given_first=True)
    if braced := WHOLLY_BRACED.fullmatch(text):
        return draft.person(text) if braced[1] == "others" else draft.group(text)
    if braced := BRACED_FAMILY.fullmatch(text):
        return draft.person_in_parts(braced[1], braced[2])
    if parts := dict(re.findall(r"\b(family|given|prefix|suffix) ?= ?([^,]*)", text)):
        family = f"{parts.get('prefix', '')} {parts.get('family', '')}"
        return draft.person_in_parts(parts.get("given", ""), family, parts.get("suffix", ""))
    if _is_name_list(plain := draft.text(text)):
        draft.repairs.append(f"split {excerpt(plain)} into names; BibTeX wants 'and' between")
        return draft.people(text)
    return draft.person(text)


def _is_name_list(text: str) -> bool:
    """Whether a text without "and" nevertheless holds several names."""
    if ";" not in text and text.count(",") < 2:  # No family name holds an initial.
        return could_be_two(text) and bool(INITIAL.search(text.partition(",")[0]))
    count = len(split_names(text))
    return count > 2 or (count == 2 and not re.search(r"\b[JS]r\b|\bI[IV]+\b", text))
