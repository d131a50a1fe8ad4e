"""BibTeX and biblatex, with the fields that dblp and BibSonomy add."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from kg.clean import identifiers as ids
from kg.clean.numbers import month_in
from kg.clean.text import excerpt, is_placeholder, text_key
from kg.clean.typos import is_typo
from kg.model import Kind, Problem, Trust
from kg.readers.bibtex.context import NeedsContextError, context_of
from kg.readers.bibtex.inheritance import inherit
from kg.readers.bibtex.keywords import with_separators
from kg.readers.bibtex.names import NameReader
from kg.readers.bibtex.scope import MODELLED, Scope
from kg.readers.bibtex.syntax import Entry, ExpansionError, entries, is_cut
from kg.readers.draft import Draft
from kg.readers.finishing import finish
from kg.readers.kinds import PERIODICAL, is_meeting, thesis_kind
from kg.readers.source import Item, Source

START = (
    r"[^\n{@%\"<]{0,200}+@(?<!\w@)[ \t]*[a-zA-Z][a-zA-Z_]{1,29}"
    r"\s{0,9}(?:\{|\(\s{0,9}[^\s=,()]*+\s{0,99}[,=])"
)
FIELDS = {
    "volume": "volume", "issue": "number issue", "edition": "edition",
    "pages": "pages eid articleno article-number art_number",
    "doi": "doi", "abstract": "abstract",
    "language": "language langid", "series": "series", "address": "address location",
    "accession": "accession unique-id",
}  # fmt: skip
# With any of these, BibTeX has something to print for an entry that has no title.
PRINTED = (
    "author", "editor", "key", "howpublished", "note", "url", "journal", "journaltitle",
    "booktitle", "organization", "institution", "school", "publisher",
)  # fmt: skip
CITED = (
    "author", "editor", "title", "journal", "booktitle", "year", "volume", "number", "pages",
    "publisher", "address", "abstract",
)  # fmt: skip
NOT_WORKS = ("string", "preamble", "xdata", "set")
# These describe the download, not the work.
IGNORED = ("biburl", "bibsource", "interhash", "intrahash", "crossref", "xref", "authororder")
MARKED_UP = re.compile(r"[{$\\]")
LINK = re.compile(r"https?://(?:\{\\?[_%&~]\}|[^\s{}])+")
CHAPTER_NUMBER = re.compile(
    r"(?i)\b(?:chap(?:ters?)?|sec(?:tions?)?|part|appendix|and|[ivx]+|one|two|three|four|five|six"
    r"|seven|eight|nine|ten|first|second|third)\b"
)
# Scopus puts the title in each further language after the English one.
TRANSLATION = re.compile(r"(?<=\S);? \[([^\[\]]{25,})\]\Z")
DAY_OR_RANGE = re.compile(r"\d{4}(?:-\d\d-\d\d|[\d-]*/[\d-]*)")
NOT_A_VENUE = re.compile(r"(?i)://|\\url|www\.|submi(?:tted|ssion)|under review|arxiv")


def read(source: Source) -> Iterator[Item]:
    """Yields a record for each entry, with macros and crossrefs resolved, or else a problem."""
    parsed = list(entries(source.text))
    source.is_cut = is_cut(source.text, parsed)
    has_definitions = any(entry.type in ("string", "preamble") for entry in parsed)
    if has_definitions:
        source.why_empty = "it has only macros; keep it for the files beside it that use them"
    if source.context is None and source.stands_alone:
        source.context = context_of(parsed)
    elif source.context is None and has_definitions:
        raise NeedsContextError
    names = NameReader(scope := Scope(source.context))
    for entry in parsed:
        line = source.line_at(entry.position)
        if entry.error:
            yield _skipped(entry, entry.error, line)
        elif entry.type not in NOT_WORKS:
            draft = Draft(line, entry.key, latex=True, repairs=entry.repairs)
            try:
                fields = scope.fields(entry, draft.repairs.append)
                inherit(entry.type, fields, scope, draft)
            except ExpansionError as error:
                yield _skipped(entry, str(error), line)
            else:
                draft.may_lack_title = any(fields.get(name, "").strip() for name in PRINTED)
                fill(draft, entry.type, fields, names)
                yield finish(draft)


def _skipped(entry: Entry, cause: str, line: int) -> Problem:
    if entry.type == "string":
        return Problem(f"@string skipped: {cause}", line)
    return Problem(f"entry {excerpt(entry.key)} skipped: {cause}", line, skipped=True)


def fill(draft: Draft, entry_type: str, fields: dict[str, str], names: NameReader) -> None:
    """Moves the modelled fields into the draft, and keeps the rest as they were written."""
    take = partial(_take, fields)
    draft.repairs += _misspelt(fields)
    subtype = fields.get("entrysubtype", "")
    draft.set_kind(entry_type, subtype)
    if subtype in (draft.genre, draft.form):
        take("entrysubtype")
    if draft.kind is Kind.PHD_THESIS:
        draft.kind = thesis_kind(fields.get("type", ""))
    draft.heed_retraction(*(fields.get(name, "") for name in ("type", "document_type", "pubstate")))
    draft.dblp = ids.dblp_key(draft.key) or ids.dblp_key(fields.get("biburl", ""))
    if draft.dblp and "dblp" in fields.get("bibsource", "").lower():
        draft.trust = Trust.DBLP_BIBTEX
    draft.container_key = ids.dblp_key(fields.get("crossref", ""))
    draft.ordered = fields.get("authororder") != "unknown"
    _set_title(draft, entry_type, fields)
    draft.set_fields(FIELDS, take)
    draft.authors = names.read(draft, take("author", "authors"))
    editors = take("editor", "editors")
    is_scopus_list = fields.get("source") == "Scopus" and " and " not in editors  # It has commas.
    draft.editors = draft.people(editors) if is_scopus_list else names.read(draft, editors)
    draft.date = take("year", "date")
    if not re.search(r"\d{4}", draft.date) and "date" in fields:
        draft.date = take("date")
    if draft.date and not re.search(r"\d", draft.date) and not is_placeholder(draft.date):
        fields.setdefault("pubstate", draft.date)  # Such as "in press".
    if DAY_OR_RANGE.fullmatch(draft.date):  # The graph has only the first year and month.
        fields["date"] = draft.date
    # A month with days, or a range of months, also stays among the extras as it was written.
    draft.month = fields.get("month", "")
    if draft.month.isalnum() and month_in(draft.month):
        del fields["month"]
    _set_venue(draft, fields)
    _set_publisher(draft, fields)
    draft.serial_numbers = f"{take('isbn')} {take('issn')}"
    _set_keywords(draft, fields)
    _set_links_and_ids(draft, fields)
    _keep_extras(draft, entry_type, fields)


def _misspelt(fields: dict[str, str]) -> Iterator[str]:
    """Yields a warning for each misspelt field, such as "pagse", unless the right one is there."""
    for name, text in fields.items():
        if (meant := _meant_by(name)) and text.strip() and meant not in fields:
            yield f"did not read the field '{name}'; if it is meant as '{meant}', call it so"


@lru_cache(maxsize=1024)
def _meant_by(name: str) -> str:
    """Gives the common field of which a name is a misspelling, or "" if there is none."""
    if name in MODELLED:
        return ""
    near = (field for field in CITED if field != name and is_typo(name, field, min_letters=0))
    # People switch a field off by putting a sign before or after its name.
    return next((field for field in near if field not in name or name == f"{field}s"), "")


def _set_keywords(draft: Draft, fields: dict[str, str]) -> None:
    from_bibsonomy = "intrahash" in fields or "bibsonomy" in fields.get("biburl", "")
    for name in ("keywords", "keyword", "author_keywords"):
        if keywords := _take(fields, name):
            draft.add_keywords(with_separators(keywords, are_tags=from_bibsonomy))
        if name == "keywords" and fields.get("source") == "Scopus":
            draft.index_terms = draft.keywords.copy()


def _set_links_and_ids(draft: Draft, fields: dict[str, str]) -> None:
    links = f"{_take(fields, 'ee')} {_take(fields, 'url')} {fields.get('howpublished', '')}"
    if draft.kind is Kind.MISC and not LINK.search(links):
        links += f" {fields.get('note', '')}"
    links += f" {fields.get('pdf', '')}"  # It counts only if it is a link, and not a local file.
    draft.links = [re.sub(r"[\\{}]", "", link).rstrip(",;") for link in LINK.findall(links)]
    draft.add_id("pmid", _take(fields, "pmid", "pubmed_id"))
    if "arxiv" in (fields.get("archiveprefix") or fields.get("eprinttype", "arxiv")).lower():
        draft.add_arxiv_id(fields.get("eprint", ""))
    draft.add_arxiv_id(fields.get("arxiv", "").rpartition("abs/")[2].removeprefix("arXiv:"))


def _keep_extras(draft: Draft, entry_type: str, fields: dict[str, str]) -> None:
    """Keeps the fields that were not read as the draft's extras, for the BibTeX export."""
    ignored = (*IGNORED, "timestamp") if draft.dblp else IGNORED
    # For the export: the braces and formulas of a title, and a type that we have no kind for.
    fields["title"] = " ".join(draft.title.split()) if MARKED_UP.search(draft.title) else ""
    is_own_type = draft.kind in (None, Kind.MISC) or entry_type == "review"
    fields["@"] = entry_type if is_own_type and entry_type != "misc" else ""
    draft.extra = [(f"bibtex:{k}", v) for k, v in fields.items() if v.strip() and k not in ignored]


def _take(fields: dict[str, str], *names: str) -> str:
    """Removes the first of these fields that has a value, and gives the value."""
    for name in names:
        if name in fields and fields[name].strip():
            return fields.pop(name)
    return ""


def _set_title(draft: Draft, entry_type: str, fields: dict[str, str]) -> None:
    """Sets the title, which for some types of entry stands in `chapter` or `booktitle`."""
    draft.title, draft.subtitle = _take(fields, "title"), _take(fields, "subtitle")
    while fields.get("source") == "Scopus" and (translated := TRANSLATION.search(draft.title)):
        draft.other_titles.insert(0, (translated[1], ""))
        draft.title = draft.title[: translated.start()]
    chapter, booktitle = fields.get("chapter", ""), fields.get("booktitle", "")
    if draft.kind is Kind.INCOLLECTION and _is_chapter_title(chapter):
        if not draft.title:
            draft.title = _take(fields, "chapter")
        elif entry_type == "inbook" and text_key(booktitle) in ("", text_key(draft.title)):
            fields["booktitle"], draft.title = draft.title, _take(fields, "chapter")
    elif draft.kind is Kind.PROCEEDINGS:
        draft.title = draft.title or booktitle
    elif draft.kind is Kind.BOOK and (not draft.title or booktitle == draft.title):
        draft.title = _take(fields, "booktitle")  # It is there for the chapters to inherit.


def _is_chapter_title(chapter: str) -> bool:
    """Tells whether a chapter field has words, and not just a number such as "Chapter IV"."""
    return bool(chapter) and re.search(r"[^\W\d]{3}", CHAPTER_NUMBER.sub("", chapter)) is not None


def _set_venue(draft: Draft, fields: dict[str, str]) -> None:
    in_book = draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION, Kind.PROCEEDINGS)
    venues = ("journal", "journaltitle", "booktitle", "eventtitle")
    draft.venue = _take(fields, "booktitle", *venues) if in_book else _take(fields, *venues)
    draft.venue_aliases = [_take(fields, "shortjournal"), _take(fields, "fjournal")]
    # This may as well be "Paperback" or "Personal communication", so it stays among the extras.
    if not draft.venue and (how := fields.get("howpublished")):
        if "arxiv" in how.lower():
            draft.add_id("arxiv", ids.arxiv_id(re.sub(r"(?i)arxiv (?=\d)", "arXiv:", how)))
        if (is_meeting(how) or PERIODICAL.search(how)) and not NOT_A_VENUE.search(how):
            draft.venue = how


def _set_publisher(draft: Draft, fields: dict[str, str]) -> None:
    """Sets the publisher, and a thesis's school, from the fields that the kind of work uses."""
    if draft.is_thesis:
        draft["school"] = _take(fields, "school", "institution", "organization")
    issuer = _take(fields, "institution") if draft.kind is Kind.REPORT else ""
    issuer = issuer or _take(fields, "publisher", "institution")
    if draft.kind is Kind.MISC:  # @manual prints its organization, so the export must have that.
        issuer = issuer or fields.get("organization", "")
    draft["publisher"] = issuer or _take(fields, "organization", "school")
