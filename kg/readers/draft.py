"""A record in the making. A reader sets raw values, and `finish` cleans them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from kg.clean import identifiers as ids
from kg.clean.latex import from_latex, without_latex
from kg.clean.names import (
    ET_AL,
    from_parts,
    is_marked_as_organisation,
    parse_name,
    split_names,
    with_capital_family,
    without_dblp_number,
)
from kg.clean.numbers import clean_pages, clean_year, month_in
from kg.clean.text import (
    clean_text,
    distinct,
    excerpt,
    first_text,
    is_placeholder,
    script_language,
    without_final_stop,
    words,
)
from kg.model import (
    MORE_AUTHORS,
    ORDER_UNKNOWN,
    Affiliation,
    Container,
    Genre,
    Kind,
    Name,
    Problem,
    Record,
    Reference,
    Signature,
    Trust,
    Work,
)
from kg.model.fields import FIELDS, Fix
from kg.readers import bibliometrics
from kg.readers.kinds import form_named, kind_by_venue, kind_named

# The fields of free text. A reader names one in its format's table, and it needs no code here.
FREE_TEXT = tuple(each.attribute for each in FIELDS if each.fix == Fix())
MAX_PEOPLE = 20_000
MAX_TITLE_LENGTH = 10_000
MAX_FIELD_LENGTH = 1_000_000
MAX_NAME_LENGTH = 500
PREPRINT_SERVER = re.compile(r"(?i)^corr\b|rxiv|^ssrn\b|\bpreprints?\b|^research square|\beprint")
PREPRINT_DOI = re.compile(r"10\.48550/|10\.1101/[\d.]+$|10\.21203/|10\.2139/ssrn|10\.20944/")
PUBMED_LINK = re.compile(r"(?://pubmed\.ncbi\.nlm\.nih\.gov|\.nih\.gov/pubmed)/(\d{3,9})/?$")


@dataclass(slots=True)
class Draft:
    line: int | None
    key: str = ""
    trust: Trust = Trust.EXPORT
    latex: bool = False  # Whether the raw values are written in LaTeX.
    may_lack_title: bool = False  # Whether it is a record even if nothing identifies it.
    kind: Kind | None = None
    genre: Genre = Genre.ORDINARY
    form: str = ""
    title: str = ""
    subtitle: str = ""
    other_titles: list[tuple[str, str]] = field(default_factory=list)
    authors: list[Signature] = field(default_factory=list)
    editors: list[Signature] = field(default_factory=list)
    ordered: bool = True  # Whether the source gives the authors in their order.
    truncated: bool = False  # Whether the list of authors is cut short, as by "et al.".
    date: str = ""
    month: str = ""  # Where it is not part of the date.
    event_date: str = ""
    venue: str = ""
    venue_aliases: list[str] = field(default_factory=list)
    stream: str = ""  # dblp's key of the venue, such as "conf/kdd".
    container_title: str = ""
    container_date: str = ""
    container_key: str = ""
    pages: str = ""
    serial_numbers: str = ""  # ISSNs and ISBNs, which RIS does not tell apart.
    dblp: str = ""  # dblp's key of the record.
    doi: str = ""
    links: list[str] = field(default_factory=list)
    other_ids: list[str] = field(default_factory=list)
    free_text: dict[str, str] = field(default_factory=dict)
    keywords: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    reference_list: list[Reference] = field(default_factory=list)
    affiliations: list[Affiliation] = field(default_factory=list)
    citation_count: int | None = None
    index_terms: list[str] = field(default_factory=list)  # They may be among `keywords` too.
    topics: list[str] = field(default_factory=list)
    funders: list[str] = field(default_factory=list)
    extra: list[tuple[str, str]] = field(default_factory=list)  # Fields that the model lacks.
    repairs: list[str] = field(default_factory=list)  # Each is reported as a problem.

    def __setitem__(self, name: str, raw: str) -> None:
        """Sets a field of `FREE_TEXT`, or else the attribute of that name."""
        if name in FREE_TEXT:
            self.free_text[name] = raw
        else:
            setattr(self, name, raw)

    def set_fields(self, table: dict[str, str], first: Callable[..., str]) -> None:
        """Sets the fields of a table like {"volume": "VL VO"}, here to `first("VL", "VO")`."""
        for name, source_names in table.items():
            self[name] = first(*source_names.split())

    @property
    def is_thesis(self) -> bool:
        return self.kind in (Kind.PHD_THESIS, Kind.MASTERS_THESIS)

    def text(self, raw: str) -> str:
        report = self.repairs.append
        if len(raw) > MAX_FIELD_LENGTH:
            report(f"left out a field of over {MAX_FIELD_LENGTH:,} characters")
            return ""
        return raw and clean_text(from_latex(raw, report) if self.latex else raw, report)

    def value(self, raw: str) -> str:
        """The cleaned text, or "" for a placeholder such as "n/a"."""
        return "" if not raw or is_placeholder(text := self.text(raw)) else text

    def set_kind(self, label: str, subtype: str = "") -> None:
        """Sets the kind that a format's type names, refined by a note like "Master's thesis"."""
        self.kind, self.genre = kind_named(label) or (self.kind, self.genre)
        self.form = form_named(label) or form_named(subtype)
        if self.kind is Kind.PHD_THESIS and "master" in subtype.lower():
            self.kind = Kind.MASTERS_THESIS
        elif self.kind is Kind.BOOK and subtype.lower() == "proceedings":
            self.kind = Kind.PROCEEDINGS
        elif subtype.lower() in list(Genre):
            self.genre = Genre(subtype.lower()) or self.genre

    def without_own_notes(self, note: str) -> str:
        """Reads what our exports say in a note for lack of a field, and gives the rest of it."""
        self.ordered &= ORDER_UNKNOWN not in note
        self.truncated |= MORE_AUTHORS in note
        return note.replace(ORDER_UNKNOWN, "").replace(MORE_AUTHORS, "").strip()

    def set_pages(self, first: str, last: str) -> None:
        self.pages = f"{first}-{last}" if first and last and "-" not in first else first or last

    def add_id(self, scheme: str, value: str) -> None:
        if re.fullmatch(r"[\w./-]{2,60}", value := value.strip(), re.ASCII):
            self.other_ids.append(f"{scheme}:{value}")

    def add_keywords(self, raw: str) -> None:
        if raw:
            self.keywords += re.split(r"[;|]" if ";" in raw or "|" in raw else ",", self.text(raw))

    def cite_doi(self, raw: str) -> None:
        if doi := ids.clean_doi(raw):
            self.references.append(f"doi:{doi}")

    def person(self, raw: str, *, orcid: str = "", given_first: bool = False) -> list[Signature]:
        """The signature in `raw`, or none for "others" and "Anonymous"."""
        text, et_al_count = ET_AL.subn("", self._name_text(raw))
        self.truncated |= et_al_count > 0
        plain = without_dblp_number(text)
        numbered = plain != text
        given_first = given_first or numbered
        name = None if self._is_too_long(plain) else parse_name(plain, given_first=given_first)
        if name is None:
            return []
        return [Signature(name, "", orcid and ids.clean_orcid(orcid), text if numbered else "")]

    def people(self, names: str | Iterable[str]) -> list[Signature]:
        """The signatures in a list of names, or in one text that holds such a list."""
        names = split_names(self.text(names)) if isinstance(names, str) else list(names)
        given_first = with_capital_family(names)
        signatures = []
        for name in names:
            if is_marked_as_organisation(name):
                signatures += self.group(name[:-1])
            else:
                signatures += self.person(name, given_first=name in given_first)
        return signatures

    def person_in_parts(
        self, given: str, family: str, suffix: str = "", orcid: str = ""
    ) -> list[Signature]:
        given, family = self._name_text(given), self._name_text(family)
        if not (words(given) and words(family)) or self._is_too_long(given + family):
            return self.person(f"{given} {family}", orcid=orcid)
        return [Signature(from_parts(given, family, self.text(suffix)), "", ids.clean_orcid(orcid))]

    def group(self, raw: str) -> list[Signature]:
        name = self.text(raw)
        return [Signature(Name("", name, is_group=True))] if words(name) else []

    def dblp_person(self, raw: str, pid: str = "", orcid: str = "") -> list[Signature]:
        """The signature for a name from dblp, where even a missing number tells people apart."""
        signatures, pid = self.person(raw, orcid=orcid, given_first=True), ids.dblp_pid(pid)
        return [Signature(each.name, pid, each.orcid, self.text(raw)) for each in signatures]

    def _name_text(self, raw: str) -> str:
        return without_latex(self.text(raw), self.repairs.append, is_name=True)

    def _is_too_long(self, name: str) -> bool:
        if len(name) > MAX_NAME_LENGTH:
            self.repairs.append(f"left out the name {excerpt(name)}: over {MAX_NAME_LENGTH} long")
        return len(name) > MAX_NAME_LENGTH

    def skip(self, cause: str) -> Problem:
        what = f"record {excerpt(self.key)}" if self.key else "record"
        return Problem(f"{what} skipped: {cause}", self.line, skipped=True)

    def finish(self) -> Record | Problem:
        """The cleaned record, or the problem for which it is skipped."""
        if len(self.authors) + len(self.editors) > MAX_PEOPLE:
            return self.skip(f"it names more than {MAX_PEOPLE:,} people")
        if len(self.title) + len(self.subtitle) + len(self.venue) > MAX_TITLE_LENGTH:
            return self.skip(f"its title or venue is over {MAX_TITLE_LENGTH:,} characters long")
        work = self._work()
        is_identified = work.identifiers or (work.authors and (work.venue or work.year))
        if not (work.title or is_identified or self.may_lack_title):
            return self.skip("it has no title and no identifier; give it one")
        if not work.title:
            self.repairs.append("the record has no title; give it one")
        return Record(work, clean_text(self.key), self.line, self.trust, distinct(self.repairs))

    def _work(self) -> Work:
        venue, volume = self.value(self.venue), self.value(self.free_text.get("volume", ""))
        year = self._year(self.date)
        kind = self.kind or kind_by_venue(venue, volume)
        full_title, dois = self._title(), self._dois()
        dblp = self.dblp or first_text(map(ids.dblp_key, [self.key, *self.links]))
        other_ids = self._other_ids(venue, volume, dois)
        isbns = distinct(ids.find_isbns(self.serial_numbers)) if self.serial_numbers else ()
        editors, container = tuple(self.editors), None
        if kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION):
            title = without_final_stop(self.value(self.container_title) or venue)
            if title or self.container_key:
                date = clean_year(self.value(self.container_date)) or year
                container = Container(kind, title, date, volume, self.container_key, editors, isbns)
                editors, isbns = (), ()
        if self.authors and kind not in (Kind.BOOK, Kind.PROCEEDINGS) and editors:
            # A journal's handling editors and a thesis's supervisors did not create the work.
            self.extra.append(("bibtex:editor", " and ".join(str(e.name) for e in editors)))
            editors = ()
        texts: dict[str, Any] = {name: self.value(raw) for name, raw in self.free_text.items()}
        if (
            self.extra
            or self.index_terms
            or self.topics
            or self.affiliations
            or self.reference_list
        ):
            texts |= self._bibliometrics()
        return Work(
            kind=kind,
            genre=self._genre(venue, dois, other_ids),
            title=without_final_stop(full_title),
            dblp_title=full_title if dblp and self.trust != Trust.DBLP_BIBTEX else "",
            other_titles=self._other_titles(full_title),
            authors=tuple(self.authors),
            editors=editors,
            ordered=self.ordered or len(self.authors) + len(editors) < 2,
            truncated=self.truncated,
            year=year,
            month=month_in(self.text(self.month)) or month_in(self.date),
            form=self.form if kind is Kind.MISC else "",
            event_year=self._year(self.event_date),
            venue=venue,
            venue_aliases=distinct(a for a in map(self.value, self.venue_aliases) if a != venue),
            stream=self._stream(kind, dblp),
            issns=distinct(ids.find_issns(self.serial_numbers)) if self.serial_numbers else (),
            container=container,
            pages=clean_pages(self.value(self.pages)),
            isbns=isbns,
            dblp=dblp,
            dois=dois,
            other_ids=other_ids,
            urls=distinct(ids.clean_url(u) for u in self.links if not ids.DBLP_RECORD.match(u)),
            keywords=_terms(self.keywords),
            references=distinct(self.references),
            extra=tuple(self.extra),
            **texts,
        )

    def _bibliometrics(self) -> dict[str, object]:
        bibliometrics.read(self)
        return {
            "affiliations": distinct(each for each in self.affiliations if words(each.text)),
            "citation_count": self.citation_count,
            "reference_list": tuple(self.reference_list),
            "index_terms": _terms(self.index_terms),
            "topics": _terms(self.topics),
            "funders": _terms(self.funders),
        }

    def _title(self) -> str:
        title = without_latex(self.text(self.title), self.repairs.append)
        subtitle = self.value(self.subtitle)
        if subtitle and subtitle.lower() not in title.lower():
            return f"{title}{'' if title.endswith((':', '?', '!', '.')) else ':'} {subtitle}"
        return title

    def _other_titles(self, title: str) -> tuple[tuple[str, str], ...]:
        cleaned = [(without_final_stop(self.value(t)), tag) for t, tag in self.other_titles]
        others = [(text, tag) for text, tag in cleaned if text and words(text) != words(title)]
        return distinct((text, tag or script_language(text)) for text, tag in others)

    def _year(self, raw: str) -> int | None:
        return clean_year(date, self.repairs.append) if (date := self.value(raw)) else None

    def _dois(self) -> tuple[str, ...]:
        doi = ids.clean_doi(self.doi, self.repairs.append) if self.doi else ""
        if ids.TEMPLATE_DOI.fullmatch(doi):
            self.repairs.append(f"left out the DOI {doi}, which is a template's placeholder")
            return ()
        if not doi and "arxiv" in self.doi.lower() and (arxiv := ids.arxiv_id(self.doi)):
            self.add_id("arxiv", arxiv)
        elif not doi and not is_placeholder(self.doi):
            self.repairs.append(f"{excerpt(self.doi)} is not a DOI; correct or remove it")
        # A link may lead to the data or the preprint, so it counts only where no field gives a DOI.
        if doi and self.trust < Trust.DBLP:
            return (doi,)
        return distinct([doi, *(ids.doi_in_link(url, self.repairs.append) for url in self.links)])

    def _other_ids(self, venue: str, volume: str, dois: tuple[str, ...]) -> tuple[str, ...]:
        in_report = (self.free_text.get(name, "") for name in ("publisher", "issue"))
        for text in (*self.links, *dois, venue, volume, *in_report):
            if "rxiv" in text.lower() or text.startswith("abs/"):
                self.add_id("arxiv", ids.arxiv_id(text))
            elif "ncbi.nlm" in text and (pmid := PUBMED_LINK.search(text)):
                self.add_id("pmid", pmid[1])
            elif "wikidata" in text:
                self.add_id("wikidata", ids.wikidata_id(text))
        return tuple(sorted(set(self.other_ids)))

    def _stream(self, kind: Kind, dblp: str) -> str:
        streams = (self.stream, ids.dblp_stream(self.container_key or dblp))
        # dblp files some conferences under the journal that printed them: AISTATS under JMLR.
        is_meeting = kind is Kind.INPROCEEDINGS and self.venue
        return first_text(s for s in streams if not (is_meeting and s.startswith("journals/")))

    def _genre(self, venue: str, dois: tuple[str, ...], other_ids: tuple[str, ...]) -> Genre:
        if self.genre not in (Genre.ORDINARY, Genre.INFORMAL):
            return self.genre
        if venue:
            is_preprint = PREPRINT_SERVER.search(venue) is not None
        elif dois:
            is_preprint = all(map(PREPRINT_DOI.match, dois))
        else:
            on_arxiv = any(other.startswith("arxiv:") for other in other_ids)
            is_preprint = on_arxiv and self.kind in (None, Kind.MISC, Kind.ARTICLE, Kind.REPORT)
        return Genre.PREPRINT if is_preprint else self.genre


def _terms(texts: list[str]) -> tuple[str, ...]:
    return distinct(clean_text(text).lstrip("*") for text in texts)
