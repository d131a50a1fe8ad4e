"""What the column headers of database exports and hand-made tables mean."""

import re
from collections.abc import Iterable

from kg.clean import identifiers as ids
from kg.clean.names import split_glued_names
from kg.clean.text import excerpt, first_text, text_key
from kg.model import Kind, Signature
from kg.readers.draft import FREE_TEXT, Draft

# Headers without case, spaces and punctuation. Where a table has several, the earlier one wins.
HEADERS = {
    "key": "id key citationkey bibtexkey recordid eid lensid centralid internalid pui covidence",
    "title": "title documenttitle articletitle itemtitle papertitle primarytitle displayname",
    "other_title": "originaltitle translatedtitle",
    "authors": "authorfullnames authors author authornames authorname creators creator "
    "authorshipsauthordisplayname",
    "orcids": "authorshipsauthororcid",
    "editors": "editors editor",
    "date": "year publicationyear publishedyear pubyear yearpublished date publicationdate "
    "datepublished dateofpublication published",
    "journal": "journal journaltitle journalname",
    "booktitle": "booktitle",
    "venue": "venue sourcetitle publicationtitle publication journalbook secondarytitle "
    "primarylocationsourcedisplayname conferencename conference source",
    "alias": "abbreviatedsourcetitle journalabbreviation",
    "kind": "entrytype itemtype documenttype typecrossref contenttype publicationtype type "
    "documentidentifier",
    "volume": "volume journalvolume vol bibliovolume",
    "issue": "issue journalissue issuenumber number biblioissue",
    "pages": "pages page pagerange",
    "first_page": "startpage pagestart firstpage bibliofirstpage artno articlenumber",
    "last_page": "endpage pageend lastpage bibliolastpage",
    "citation": "citation",
    "edition": "edition",
    "month": "month",
    "genre": "genre",
    "series": "series bookseriestitle",
    "address": "address place",
    "school": "school",
    "language": "language languageoforiginaldocument",
    "accession": "accession accessionnumber",
    "arxiv": "arxiv arxivid",
    "publisher": "publisher bookpublisher",
    "serial_numbers": "issn issns isbn isbns primarylocationsourceissn",
    "doi": "doi itemdoi doilink",
    "pmid": "pmid pubmedid medlinepmid idspmid",
    "links": "url link externalurl fulltextlink pdflink articleurl",
    "abstract": "abstract abstractnote",
    "keywords": "keywords authorkeywords manualtags indexkeywords automatictags ieeeterms "
    "keywordsdisplayname",
    "references": "references referencedworks",
}
COLUMNS = {
    header: (field, rank)
    for field, headers in HEADERS.items()
    for rank, header in enumerate(headers.split())
}
# PubMed's table gives these only inside its citation: "2020 Feb;63(2):103640."
CITATION = re.compile(r"\d{4}[^;.]{0,12};(\w+)(?:\(([^)]{1,30})\))?(?::([\w-]+))?")
GUARDED_FORMULA = re.compile(
    r"^'(?=\s*[=+\-@])"
)  # The apostrophe keeps spreadsheets from running it.
NUMBER = re.compile(r"(\d{1,2}[,.' \u00a0\u202f]\d{3}|\d+)(?:[.,]0)?")
DATE_FOR_PAGES = re.compile(
    r"(?i)(?:\d+-)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)-?\d*"
)


def is_header(cells: Iterable[str]) -> bool:
    fields = {COLUMNS[key][0] for cell in cells if (key := text_key(cell[:100])) in COLUMNS}
    return "title" in fields and len(fields) > 1


def fill(draft: Draft, cells: Iterable[tuple[str, str]]) -> None:
    """Fills a draft from one row, given as pairs of header and cell."""
    by_field: dict[str, list[tuple[int, str]]] = {}
    is_springer = False
    for header, cell in cells:
        key = text_key(header)
        is_springer |= key == "itemtitle"
        cell = GUARDED_FORMULA.sub("", cell.strip())
        cell = draft.without_own_notes(cell).strip(" |") if key == "notes" else cell
        if not cell or (key != "title" and cell.lower() in ("unknown", "na", "nan")):
            continue
        if key in COLUMNS:
            by_field.setdefault(COLUMNS[key][0], []).append((COLUMNS[key][1], cell))
        elif key:
            draft.extra.append((f"table:{header.strip()}", cell))

    def every(field: str) -> list[str]:
        return [cell for _, cell in sorted(by_field.get(field, ()))]

    def first(*fields: str) -> str:
        return first_text(cell for field in fields for cell in every(field))

    for name in ("title", "date", "month", "doi", *FREE_TEXT):
        draft[name] = first(name)
    draft.key = first("key", "pmid")
    draft.other_titles = [(first("other_title"), "")]
    draft.authors = _authors(draft, first("authors"), first("orcids"), is_springer)
    draft.editors = draft.people(first("editors"))
    draft.kind = Kind.ARTICLE if first("citation") and first("pmid") else None
    draft.set_kind(first("kind").partition(";")[0], first("genre"))
    in_book = draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION)
    draft.venue = (in_book and first("booktitle")) or first("journal", "booktitle", "venue")
    draft.venue_aliases = every("alias")
    draft["volume"], draft["issue"] = _number(first("volume")), _number(first("issue"))
    last_page = "" if first("pages") else first("last_page")
    draft.set_pages(_number(first("pages", "first_page")), _number(last_page))
    if not first("volume") and (citation := CITATION.search(first("citation"))):
        draft["volume"], draft["issue"], draft.pages = citation.groups("")
    if DATE_FOR_PAGES.fullmatch(draft.pages):
        draft.repairs.append(f"a spreadsheet made the date {excerpt(draft.pages)} of the pages")
        draft.pages = ""
    draft.serial_numbers = " ".join(every("serial_numbers"))
    draft.links = [link for cell in every("links") for link in re.findall(r"https?://\S+", cell)]
    draft.add_id("pmid", "".join(re.findall(r"\d{3,}", first("pmid"))[:1]))
    draft.add_id("arxiv", ids.arxiv_id(f"arxiv:{first('arxiv')}"))
    draft.add_id("openalex", "".join(re.findall(r"openalex\.org/(W\d+)", draft.key)))
    for keywords in every("keywords"):
        draft.add_keywords(keywords)
    for doi in ids.DOI.findall(first("references")):
        draft.cite_doi(doi)
    cited = re.findall(r"openalex\.org/(W\d+)", first("references"))
    draft.references += [f"openalex:{work}" for work in cited]


def _number(cell: str) -> str:
    """A number without what a spreadsheet or pandas adds to it, as in "1,084" and "12.0"."""
    return re.sub(r"\D", "", match[1]) if (match := NUMBER.fullmatch(cell)) else cell


def _authors(draft: Draft, names: str, orcids: str, is_springer: bool) -> list[Signature]:
    if is_springer and not re.search(r"[,;]", names):
        return draft.people(split_glued_names(names))
    if orcids and orcids.count("|") == names.count("|"):
        pairs = zip(names.split("|"), orcids.split("|"), strict=True)
        return [each for name, orcid in pairs for each in draft.person(name, orcid=orcid)]
    return draft.people(names)
