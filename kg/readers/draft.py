"""A record in the making. A reader sets its raw values, and `finishing.py` cleans them."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from kg.clean import identifiers as ids
from kg.clean.latex import from_latex, to_latex, without_latex
from kg.clean.name_lists import (
    is_marked_as_organisation,
    joined_names,
    split_names,
    with_capital_family,
)
from kg.clean.names import (
    CONTRIBUTION_MARK,
    ET_AL,
    NO_NAME,
    from_parts,
    group_named,
    parse_name,
    without_dblp_number,
)
from kg.clean.organisations import ORGANISATION, is_group_in_wos, is_organisation
from kg.clean.privacy import without_secrets
from kg.clean.text import (
    clean_text,
    excerpt,
    is_placeholder,
    words,
)
from kg.model import (
    MORE_AUTHORS,
    ORDER_UNKNOWN,
    Affiliation,
    Genre,
    Kind,
    Problem,
    Reference,
    Signature,
    Trust,
)
from kg.model.fields import FIELDS, Fix
from kg.readers.kinds import RETRACTED_TYPE, form_named, kind_named, thesis_kind

# The fields of free text. A reader names one in its format's table, and it needs no code here.
FREE_TEXT = tuple(field.attribute for field in FIELDS if field.fix == Fix())
SCOPUS_ID = re.compile(r"\(\d{5,}\)$")
WOS_IDS = ("WOS:", "ISI:")
MAX_CACHED_LENGTH = 400
MAX_FIELD_LENGTH = 1_000_000
MAX_NAME_LENGTH = 500


def _plain_text(raw: str, is_latex: bool) -> tuple[str, list[str]]:
    """Gives a raw value as plain text, and what had to be repaired."""
    repairs: list[str] = []
    text = from_latex(raw, repairs.append) if is_latex else raw
    return clean_text(text, repairs.append), repairs


_cached_plain_text = lru_cache(maxsize=4096)(_plain_text)  # Venues and publishers recur.


@dataclass(slots=True)
class Draft:
    """The raw values that a reader has found for one record, and the repairs that it made."""

    line: int | None
    key: str = ""
    trust: Trust = Trust.EXPORT
    latex: bool = False  # Whether the raw values are written in LaTeX.
    may_lack_title: bool = False  # Whether it is a record even if nothing identifies it.
    is_cited_by_key: bool = False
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
    other_streams: Sequence[str] = ()
    toc_page: str = ""
    same_as: Sequence[str] = ()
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
    open_access: str = ""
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

    @property
    def is_from_wos(self) -> bool:
        """Whether the key or the accession number is one of Web of Science's."""
        # A reference manager may have replaced the key, but not the accession number.
        accession = self.free_text.get("accession", "").lstrip("{")
        return self.key.startswith(WOS_IDS) or accession.startswith(WOS_IDS)

    def text(self, raw: str) -> str:
        """Gives a raw value as plain text, and notes what had to be repaired."""
        if not raw:
            return ""
        if len(raw) > MAX_FIELD_LENGTH:
            self.repairs.append(f"left out a field of over {MAX_FIELD_LENGTH:,} characters")
            return ""
        clean = _cached_plain_text if len(raw) <= MAX_CACHED_LENGTH else _plain_text
        text, repairs = clean(raw, self.latex)
        self.repairs += repairs
        return text

    def value(self, raw: str) -> str:
        """Gives the cleaned text, or "" for a placeholder such as "n/a"."""
        return "" if not raw or is_placeholder(text := self.text(raw)) else text

    def set_kind(self, label: str, subtype: str = "") -> None:
        """Sets the kind that a format's type names, refined by a note like "Master's thesis"."""
        self.kind, self.genre = kind_named(label) or (self.kind, self.genre)
        self.form = form_named(label) or form_named(subtype)
        if self.kind is Kind.PHD_THESIS:
            self.kind = thesis_kind(subtype)
        elif self.kind is Kind.BOOK and subtype.lower() == "proceedings":
            self.kind = Kind.PROCEEDINGS
        elif subtype and subtype.lower() in list(Genre):
            self.genre = Genre(subtype.lower())
        self.heed_retraction(label, subtype)

    def heed_retraction(self, *types: str) -> None:
        """Marks the work as withdrawn if a database's list of its types says that it is."""
        if any(map(RETRACTED_TYPE.search, filter(None, types))):
            self.genre = Genre.WITHDRAWN

    def add_translators(self, people: Iterable[Signature]) -> None:
        """Keeps translators as a BibTeX extra, since citations show them but the graph cannot."""
        names = (person.name for person in people)
        listed = (
            f"{name.family}, {name.given}" if name.given else f"{{{name.family}}}" for name in names
        )
        if text := " and ".join(listed):
            self.extra.append(("bibtex:translator", text))

    def without_own_notes(self, note: str) -> str:
        """Gives a note without our exports' remarks that the authors are unordered or cut short.

        Each remark that is found sets the draft's `ordered` or `truncated`.
        """
        if ORDER_UNKNOWN in note:
            self.ordered = False
        if MORE_AUTHORS in note:
            self.truncated = True
        return note.replace(ORDER_UNKNOWN, "").replace(MORE_AUTHORS, "").strip()

    def set_pages(self, first: str, last: str) -> None:
        self.pages = f"{first}-{last}" if first and last and "-" not in first else first or last

    def set_publisher(self, raw: str) -> None:
        """Sets the publisher, or for a thesis the school, since most formats have one field."""
        self["school" if self.is_thesis else "publisher"] = raw

    def set_version(self, raw: str) -> None:
        """Keeps the version of a data set or a program, as biblatex has it."""
        if version := self.value(raw):
            self.extra.append(("bibtex:version", to_latex(version)))

    def add_id(self, scheme: str, value: str) -> None:
        """Adds an identifier in a scheme such as "pmid", unless it is empty or malformed."""
        if re.fullmatch(r"[\w./-]{2,60}", value := value.strip(), re.ASCII):
            self.other_ids.append(f"{scheme}:{value}")

    def add_arxiv_id(self, raw: str) -> None:
        """Adds the id from a field that is meant for one, where it may lack "arXiv:"."""
        if raw:
            self.add_id("arxiv", ids.arxiv_id(f"arxiv:{raw}"))

    def add_keywords(self, raw: str) -> None:
        """Adds the keywords in a text, split at semicolons or bars, or else at commas."""
        if raw:
            self.keywords += re.split(r"[;|]" if ";" in raw or "|" in raw else ",", self.text(raw))

    def cite_doi(self, raw: str) -> None:
        """Notes that the work cites the DOI in a text, if the text holds one."""
        if doi := ids.clean_doi(raw):
            self.references.append(f"doi:{doi}")

    def person(self, raw: str, *, orcid: str = "", given_first: bool = False) -> list[Signature]:
        """Gives the signature in `raw`, or none for "others" and "Anonymous"."""
        text, et_al_count = ET_AL.subn("", self._name_text(raw))
        if et_al_count:
            self.truncated = True
        plain = without_dblp_number(text)
        numbered = plain != text
        given_first = given_first or numbered
        name = None if self._is_too_long(plain) else parse_name(plain, given_first=given_first)
        if name is None:
            self._report_if_no_name(plain)
            return []
        if name.given and "," not in text and self.is_from_wos and is_group_in_wos(text):
            return self.group(text)
        if not (name.is_group or given_first) and (
            names := joined_names(plain) or joined_names(str(name))
        ):
            self.repairs.append(f"split {excerpt(plain)} into names; write them one by one")
            return [Signature(parsed) for parsed in map(parse_name, names) if parsed]
        orcid = ids.clean_orcid(orcid) if orcid else ""
        mark = match[0] if (match := CONTRIBUTION_MARK.search(text)) else ""
        return [Signature(name, "", orcid, text if numbered else "", mark=mark)]

    def people(self, names: str | Iterable[str]) -> list[Signature]:
        """Gives the signatures in a list of names, or in one text that holds such a list."""
        names = split_names(self.text(names)) if isinstance(names, str) else list(names)
        # Scopus repeats an author who has several addresses, and its author id shows that.
        names = list(
            {name if SCOPUS_ID.search(name) else at: name for at, name in enumerate(names)}.values()
        )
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
        """Gives the signature for a name whose given and family parts the source keeps apart."""
        given, family = self._name_text(given), self._name_text(family)
        if not (words(given) and words(family)) or self._is_too_long(given + family):
            return self.person(f"{given} {family}", orcid=orcid)
        if ORGANISATION.fullmatch(family) and is_organisation(f"{given} {family}"):
            return self.group(f"{given} {family}")
        return [Signature(from_parts(given, family, self.text(suffix)), "", ids.clean_orcid(orcid))]

    def group(self, raw: str) -> list[Signature]:
        """Gives the signature of an organisation, or none for "et al." or a placeholder."""
        name = without_secrets(self.text(raw))
        if ET_AL.fullmatch(name) or NO_NAME.fullmatch(name) or is_placeholder(name):
            return self.person(raw)
        return [Signature(group_named(name))]

    def _report_if_no_name(self, text: str) -> None:
        if words(text) and NO_NAME.fullmatch(text.strip(",; ")):
            self.repairs.append(f"left out the name {excerpt(text)}, which is no name")

    def dblp_person(self, raw: str, pid: str = "", orcid: str = "") -> list[Signature]:
        """Gives the signature for a dblp name, and keeps the name exactly as dblp writes it.

        dblp numbers namesakes ("Wei Wang 0001"), so even a name without a number identifies a
        person.
        """
        signatures, pid = self.person(raw, orcid=orcid, given_first=True), ids.dblp_pid(pid)
        return [
            Signature(signature.name, pid, signature.orcid, self.text(raw))
            for signature in signatures
        ]

    def _name_text(self, raw: str) -> str:
        return without_latex(without_secrets(self.text(raw)), self.repairs.append, is_name=True)

    def _is_too_long(self, name: str) -> bool:
        """Tells whether a name is too long to keep, and if so notes that it is left out."""
        if len(name) <= MAX_NAME_LENGTH:
            return False
        self.repairs.append(f"left out the name {excerpt(name)}: over {MAX_NAME_LENGTH} long")
        return True

    def skip(self, cause: str) -> Problem:
        """Gives the problem that says that this record is skipped, and why."""
        what = f"record {excerpt(self.key)}" if self.key else "record"
        return Problem(f"{what} skipped: {cause}", self.line, skipped=True)
