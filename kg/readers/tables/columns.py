"""What the column headers of database exports and hand-made tables mean."""

import re
from collections.abc import Iterable

from kg.clean import identifiers as ids
from kg.clean.countries import split_off_country
from kg.clean.name_lists import split_glued_names, split_names
from kg.clean.numbers import clean_year, month_in
from kg.clean.text import distinct, first_text, text_key
from kg.model import Affiliation, Genre, Kind, Reference, Signature
from kg.readers.bibliometrics import reference
from kg.readers.draft import FREE_TEXT, Draft
from kg.readers.endnote_conventions import is_marked_group
from kg.readers.tables import cells

# Headers without case, spaces and punctuation. Where a table has several, the earlier one wins.
HEADERS = {
    "key": "id key citationkey bibtexkey recordid eid lensid publicationid centralid "
    "internalid pui covidence",
    "title": "title documenttitle articletitle itemtitle papertitle primarytitle displayname",
    "other_title": "originaltitle translatedtitle",
    "authors": "authorfullnames authors author authornames authorname creators creator "
    "authorshipsauthordisplayname",
    "author_ids": "authorsid",
    "orcids": "authorshipsauthororcid",
    "editors": "editors editor bookeditors",
    "date": "year publicationyear publishedyear pubyear yearpublished date publicationdate "
    "datepublished dateofpublication published pubdate",
    "journal": "journal journaltitle journalname",
    "booktitle": "booktitle anthologytitle proceedingstitle",
    "venue": "venue sourcetitle sourcetitleanthologytitle publicationtitle pubtitle "
    "publication "
    "journalbook secondarytitle primarylocationsourcedisplayname conferencename conference source",
    "alias": "abbreviatedsourcetitle journalabbreviation",
    "kind": "entrytype itemtype documenttype typecrossref contenttype publicationtype type "
    "documentidentifier articletype",
    "volume": "volume journalvolume vol bibliovolume",
    "issue": "issue journalissue issuenumber number biblioissue",
    "pages": "pages page pagerange pagination",
    "first_page": "startpage pagestart firstpage bibliofirstpage artno articlenumber",
    "last_page": "endpage pageend lastpage bibliolastpage",
    "citation": "citation",
    "edition": "edition",
    "version": "version",
    "month": "month publishedmonth publicationmonth",
    "genre": "genre",
    "retracted": "isretracted",
    "series": "series bookseriestitle seriestitle",
    "address": "address place placeofpublication",
    "school": "school",
    "language": "language languageoforiginaldocument articlelanguage",
    "accession": "accession accessionnumber eid lensid publicationid centralid pui",
    "arxiv": "arxiv arxivid",
    "publisher": "publisher bookpublisher primarylocationsourcehostorganizationname",
    "serial_numbers": "issn issns eissn isbn isbns primarylocationsourceissn",
    "doi": "doi itemdoi digitalobjectidentifier doilink",
    "pmid": "pmid pubmedid medlinepmid idspmid",
    "links": "url link externalurl fulltextlink pdflink articleurl sourcelinkout sourceurls "
    "dimensionsurl documenturl",
    "abstract": "abstract abstractnote",
    "keywords": "keywords authorkeywords manualtags indexkeywords automatictags ieeeterms "
    "keywordsdisplayname",
    "mesh": "meshterms",
    "index_terms": "indexkeywords",
    "references": "references referencedworks citedreferences",
    "organisations": "authorsaffiliationsnameofresearchorganization "
    "researchorganizationsstandardized",
    "countries": "authorsaffiliationscountryofresearchorganization "
    "countryofstandardizedresearchorganization",
}
COLUMNS = {field: headers.split() for field, headers in HEADERS.items()}
RUN_TOGETHER = re.compile(r"(?<=[A-Z]\.)(?=[^\W\d_]{2,}[ '-])")
# Dimensions, Lens, Scopus, Zotero and Cochrane have these. They part names only by semicolons, so
# "Ruiz Sol, Ana Luz" is one person there.
SEMICOLON_TABLES = {"publicationid", "lensid", "authorfullnames", "abstractnote", "centralid"}
# Dimensions' and ProQuest's words.
KINDS = {
    "proceeding": "inproceedings",
    "scholarlyjournals": "article",
    "conferencepapersproceedings": "inproceedings",
    "dissertationstheses": "thesis",
}
# PubMed's table gives these only inside its citation: "2020 Feb;63(2):103640."
CITATION = re.compile(r"\d{4}([^;.]{0,12});(\w+)(?:\(([^)]{1,30})\))?(?::([\w-]+))?")
NO_ABSTRACT = "[No abstract available]"  # Scopus.
OPENALEX_WORK = re.compile(r"openalex\.org/(W\d+)")


class Row:
    """The cells of one row, by field. It remembers which cells have been read."""

    def __init__(self) -> None:
        self.cells: dict[str, list[tuple[str, str]]] = {}  # A column's key: its header and cell.
        self.used: set[str] = set()

    def every(self, field: str) -> list[str]:
        """Gives the cells of all columns that hold a field, and marks those columns as read."""
        self.used.update(COLUMNS[field])
        return [cell for key in COLUMNS[field] for _, cell in self.cells.get(key, ())]

    def first(self, *fields: str) -> str:
        """Gives the best cell for these fields. The others say the same, and count as read."""
        return first_text([cell for field in fields for cell in self.every(field)])

    def take(self, *fields: str) -> str:
        """Gives the best cell for these fields. Those that say something else stay unread."""
        keys = [key for field in fields for key in COLUMNS[field] if self.cells.get(key)]
        best = first_text(self.cells[key][0][1] for key in keys)
        self.used.update(key for key in keys if self.cells[key][0][1] == best)
        return best

    def unused(self) -> list[tuple[str, str]]:
        return [pair for key, pairs in self.cells.items() if key not in self.used for pair in pairs]


def is_header(names: Iterable[str]) -> bool:
    """Tells whether these are the names of a title column and of another known one."""
    keys = {text_key(name[:100]) for name in names}
    fields = {field for field, headers in COLUMNS.items() if not keys.isdisjoint(headers)}
    return "title" in fields and len(fields) > 1


def fill(draft: Draft, pairs: Iterable[tuple[str, str]]) -> None:
    """Fills a draft from one row, given as pairs of header and cell."""
    row = _row(draft, pairs)
    for name in ("title", "doi", *FREE_TEXT):
        draft[name] = row.first(name)
    draft.other_titles = [(title, "") for title in row.every("other_title")]
    draft.authors = _authors(row, draft)
    draft.editors = _people(row, draft, _with_editors_separated(row.first("editors")))
    _read_kind(row, draft)
    _read_date(row, draft)
    _read_venue(row, draft)
    _read_numbers(row, draft)
    _read_identifiers(row, draft)
    for keywords in row.every("keywords"):
        draft.add_keywords(keywords)
    headings = [term.partition("/")[0] for term in row.first("mesh").split(";")]
    draft.keywords += headings
    draft.index_terms = headings + row.first("index_terms").split(";")
    _read_references(row, draft)
    if not row.cells.get("authorsrawaffiliation") and not row.cells.get("authorsaffiliations"):
        _read_organisations(row, draft)
    row.used.discard("authorsid")
    draft.set_version(row.first("version"))
    draft.extra += [(f"table:{header}", cell) for header, cell in row.unused()]


def _row(draft: Draft, pairs: Iterable[tuple[str, str]]) -> Row:
    """Gives the row of these headers and cells, with lists unpacked and placeholders left out."""
    row = Row()
    for header, cell in pairs:
        key, cell = text_key(header), cells.unguarded(cell)
        is_title = key in COLUMNS["title"]  # A title is a list only in brackets and quotes.
        if not is_title or cell[:2] + cell[-2:] in ("['']", '[""]'):
            cell = cells.unlisted(cell).removesuffix(";" if is_title else "")
        if key == "notes":
            cell = draft.without_own_notes(cell).strip(" |")
        column = row.cells.setdefault(key, [])
        is_placeholder = cells.is_missing(cell) or cell == NO_ABSTRACT
        if key and cell and (key == "title" or not is_placeholder):  # "Unknown" may be a title.
            column.append((header.strip(), cell))
    return row


def _authors(row: Row, draft: Draft) -> list[Signature]:
    """Gives a row's authors, in whichever way its database lists names, ids and ORCID iDs."""
    names, orcids = row.first("authors"), row.first("orcids")
    columns = next((column for key in COLUMNS["authors"] if (column := row.cells.get(key))), [])
    if len(repeated := distinct(cell for _, cell in columns)) > 1:  # A column for each author.
        return draft.people("; ".join(repeated))
    if (scopus_ids := re.findall(r"\d{5,}", row.first("author_ids"))) and "(" not in names:
        listed = split_names(draft.text(names))
        if len(listed) == len(scopus_ids):
            return draft.people(
                f"{name} ({id})" for name, id in zip(listed, scopus_ids, strict=True)
            )
    if "itemtitle" in row.cells and not re.search(r"[,;]", names):  # Springer's table.
        return draft.people(split_glued_names(names))
    if orcids and orcids.count("|") == names.count("|"):
        pairs = zip(names.split("|"), orcids.split("|"), strict=True)
        return [signature for name, orcid in pairs for signature in draft.person(name, orcid=orcid)]
    return _people(row, draft, names)


def _with_editors_separated(names: str) -> str:
    """Gives "Lund A.; Berg O." for Scopus's run-together editors, "Lund A.Lund A.Berg O."."""
    parts = RUN_TOGETHER.split(names) if names.endswith(".") and names[-2:].isupper() else [names]
    return "; ".join(dict.fromkeys(parts))


def _people(row: Row, draft: Draft, names: str) -> list[Signature]:
    """Gives the signatures in a cell of names, in which a final comma marks an organisation."""
    listed = [name.strip() for name in draft.text(names).split(";")]
    # A list without semicolons may end with a comma too.
    if any(map(is_marked_group, listed)) and (len(listed) > 1 or names.count(",") == 1):
        return [
            signature
            for name in listed
            for signature in (
                draft.group(name[:-1]) if is_marked_group(name) else draft.person(name)
            )
        ]
    is_one_name = names.count(",") == 1 and not re.search(r"[;|]| and ", names)
    is_semicolon_table = not SEMICOLON_TABLES.isdisjoint(row.cells)
    return draft.person(names) if is_one_name and is_semicolon_table else draft.people(names)


def _read_kind(row: Row, draft: Draft) -> None:
    draft.kind = Kind.ARTICLE if row.first("citation") and row.first("pmid") else None
    label, *subtypes = row.every("kind") or [""]
    label = label.partition(";")[0]
    draft.set_kind(KINDS.get(text_key(label), label), row.first("genre") or first_text(subtypes))
    draft.heed_retraction(*row.every("kind"))
    if row.first("retracted").lower() == "true":
        draft.genre = Genre.WITHDRAWN
    if draft.is_thesis and "school" not in row.cells:
        draft["school"] = draft.free_text.pop("publisher")


def _read_date(row: Row, draft: Draft) -> None:
    draft.date = row.first("date")
    year = str(clean_year(draft.date))
    whole_dates = (date for date in row.every("date") if year in date and month_in(date))
    draft.month = cells.number(row.first("month")) or first_text(whole_dates)


def _read_venue(row: Row, draft: Draft) -> None:
    if "sourcetitle" in row.cells and (source := row.cells.pop("source", None)):
        # Beside a source title, this is the database's name or a whole citation.
        draft.extra += [(f"table:{header}", cell) for header, cell in source]
    in_book = draft.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION)
    book = row.take("booktitle") if in_book else ""
    draft.venue = book or row.take("journal", "booktitle", "venue")
    if in_book and row.cells.get("anthologytitle"):  # Dimensions' source is then the book's series.
        series = row.take("venue")
        draft["series"] = "" if series == draft.venue else series
    draft.venue_aliases = row.every("alias")
    draft.serial_numbers = " ".join(map(cells.serial_number, row.every("serial_numbers")))


def _read_numbers(row: Row, draft: Draft) -> None:
    """Reads the volume, issue and pages, from their own columns or from PubMed's citation."""
    draft["volume"] = cells.number(row.first("volume"))
    draft["issue"] = cells.number_or_range(draft, row.take("issue"), "issue")
    first_page = cells.number_or_range(draft, row.take("pages", "first_page"), "pages")
    draft.set_pages(first_page, "" if row.first("pages") else cells.number(row.first("last_page")))
    if not row.first("volume") and (citation := CITATION.search(row.first("citation"))):
        draft.month, draft["volume"], draft["issue"], draft.pages = citation.groups("")


def _read_identifiers(row: Row, draft: Draft) -> None:
    draft.key = row.first("key", "pmid")
    links = re.findall(r"https?://\S+", " ".join(row.every("links")))
    draft.links = [link.rstrip(";") for link in links]
    cells.add_pmid(draft, row.first("pmid"))
    draft.add_arxiv_id(row.first("arxiv"))
    draft.add_id("openalex", "".join(OPENALEX_WORK.findall(draft.key)))


def _read_references(row: Row, draft: Draft) -> None:
    references = row.first("references")
    for doi in ids.DOI.findall(references.replace("]|[", " ")):
        draft.cite_doi(doi)
    if references.startswith("[") and "]|[" in references:
        draft.reference_list = [
            _dimensions_reference(draft, item) for item in re.split(r";\s*(?=\[)", references)
        ]
    else:
        items = (draft.text(item) for item in references.split("; ") if " " in item.strip())
        draft.reference_list = [reference(draft, text) for text in items]
    draft.references += [f"openalex:{work}" for work in OPENALEX_WORK.findall(references)]
    if "lensid" in row.cells:  # Lens cites by its own ids, which nothing links by.
        row.used.discard("references")


def _dimensions_reference(draft: Draft, text: str) -> Reference:
    """Reads Dimensions' "[Authors]|[ids]|[Source]|[Year]|[Volume]|[Issue]|[Pages]|[DOI]|…"."""
    parts = [*draft.text(text).strip("[]; ").split("]|["), *[""] * 8]
    authors, _, source, year, volume, _, pages, doi = parts[:8]
    places = volume and f"V{volume}", pages and f"P{pages}", doi and f"DOI {doi}"
    return reference(
        draft, ", ".join(filter(None, (authors.partition(";")[0], year, source, *places)))
    )


def _read_organisations(row: Row, draft: Draft) -> None:
    """Adds affiliations from Dimensions' lists of organisations and of their countries.

    The lists are paired only if they are equally long, or if they name only one country.
    """
    names, places = (
        [item.strip() for item in draft.text(row.first(field)).split(";") if item.strip()]
        for field in ("organisations", "countries")
    )
    codes = [split_off_country([place])[1] for place in places]
    if len(codes) == len(names):
        paired = codes
    else:
        only_country = codes[0] if len(set(codes)) == 1 else ""
        paired = [only_country] * len(names)
    draft.affiliations += map(Affiliation, names, names, paired)
    rest = ((place, code) for place, code in zip(places, codes, strict=True) if code not in paired)
    draft.affiliations += (Affiliation(place, "", code) for place, code in rest)
