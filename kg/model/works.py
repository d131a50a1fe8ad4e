"""The description of a publication, which records and entities share."""

from enum import StrEnum

from msgspec import Struct

from kg.clean.names import Name, name_block
from kg.clean.rich_text import Run
from kg.clean.text import text_key

# Notes that exports write where a format has no field, and that readers recognise.
ORDER_UNKNOWN = "The order of the authors is unknown."
MORE_AUTHORS = "There are further authors."
PUBLISHED_IN = "Published in: "
RETRACTED = "Retracted or withdrawn"

# The kinds of open access. Where a publication has several, the earliest here counts.
OPEN_ACCESS = ("diamond", "hybrid", "gold", "bronze", "green", "open", "closed")


class Frozen(Struct, frozen=True, gc=False, array_like=True):
    """The base of the model. A build makes millions of these and sends them between processes."""


class Kind(StrEnum):
    """The form of a publication, named as BibTeX names it."""

    ARTICLE = "article"
    INPROCEEDINGS = "inproceedings"
    INCOLLECTION = "incollection"
    BOOK = "book"
    PROCEEDINGS = "proceedings"
    PHD_THESIS = "phdthesis"
    MASTERS_THESIS = "mastersthesis"
    REPORT = "techreport"
    MISC = "misc"


KIND_NAMES: dict[str, str] = {
    Kind.ARTICLE: "Journal article",
    Kind.INPROCEEDINGS: "Conference paper",
    Kind.INCOLLECTION: "Chapter",
    Kind.BOOK: "Book",
    Kind.PROCEEDINGS: "Proceedings",
    Kind.PHD_THESIS: "PhD thesis",
    Kind.MASTERS_THESIS: "Master's thesis",
    Kind.REPORT: "Report",
    Kind.MISC: "Other publication",
}


class Genre(StrEnum):
    """What sets a publication apart from the ordinary ones of its kind."""

    ORDINARY = ""
    PREPRINT = "preprint"
    INFORMAL = "informal"
    REFERENCE = "reference"
    DATA = "data"
    WITHDRAWN = "withdrawn"


class Signature(Frozen, frozen=True):
    """A name on a publication, with whatever identifies the person."""

    name: Name
    pid: str = ""
    orcid: str = ""
    dblp_name: str = ""  # Only from sources that number namesakes: "Jun Chen 0001".
    variants: tuple[Name, ...] = ()  # How the publication's other records write it.
    mark: str = ""  # Such as the "*" of authors who contributed equally.


class Container(Frozen, frozen=True):
    """The proceedings or collection that a paper says it is in."""

    kind: Kind
    title: str = ""
    year: int | None = None
    number: str = ""
    dblp: str = ""
    editors: tuple[Signature, ...] = ()
    isbns: tuple[str, ...] = ()
    publisher: str = ""
    stream: str = ""  # dblp's key of the venue.

    @property
    def label(self) -> str:
        """Its title, or else "KDD 2020" for the key conf/kdd/2020."""
        return self.title or " ".join(self.dblp.split("/")[1:]).upper() or self.dblp


class Affiliation(Frozen, frozen=True):
    """An address on a publication, and the institution that it names."""

    text: str  # As it was written.
    name: str = ""  # Without department and street.
    country: str = ""  # ISO 3166-1 alpha-2.
    ids: tuple[str, ...] = ()  # With their scheme: "ror:05krs5044", "openalex:I91136226".
    signers: tuple[str, ...] = ()  # The `name_block` of each author, if the source says who.
    spelled_out: str = ""  # An abbreviated name, as another record of the publication has it.


class Reference(Frozen, frozen=True):
    """An item in a publication's list of references. It never becomes a publication."""

    text: str
    keys: tuple[str, ...] = ()  # By which the graph's own papers are found, the surest first.

    @property
    def other_key(self) -> str:
        """The key that a reference with a DOI would have without it."""
        return self.keys[1] if self.keys[1:] and self.keys[0].startswith("doi:") else ""

    @property
    def key(self) -> str:
        """A text that is equal for references to one work."""
        return self.keys[0] if self.keys else f"text:{text_key(self.text)}"


class Work(Frozen, frozen=True):
    """One record's description, or the fusion of several. `fields.py` has a row for each field."""

    kind: Kind = Kind.MISC
    genre: Genre = Genre.ORDINARY
    title: str = ""
    dblp_title: str = ""
    other_titles: tuple[tuple[str, str], ...] = ()  # Text and language.
    authors: tuple[Signature, ...] = ()
    editors: tuple[Signature, ...] = ()
    ordered: bool = True
    truncated: bool = False
    year: int | None = None
    event_year: int | None = None
    venue: str = ""
    venue_aliases: tuple[str, ...] = ()
    stream: str = ""  # dblp's key of the venue: "conf/ppopp".
    other_streams: tuple[str, ...] = ()  # dblp files a journal's conference issue under both.
    toc_page: str = ""  # dblp's table of contents that lists it.
    same_as: tuple[str, ...] = ()  # The IRIs that dblp gives as its own.
    issns: tuple[str, ...] = ()
    container: Container | None = None
    volume: str = ""
    issue: str = ""
    pages: str = ""
    edition: str = ""
    publisher: str = ""
    school: str = ""
    isbns: tuple[str, ...] = ()
    dblp: str = ""
    dois: tuple[str, ...] = ()  # Bare, in lower case.
    other_ids: tuple[str, ...] = ()  # With their scheme: "pmid:30922926".
    urls: tuple[str, ...] = ()
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # In the form of `identifiers`.
    extra: tuple[tuple[str, str], ...] = ()  # Unmodelled fields as "bibtex:note"; most are private.
    language: str = ""  # As the source wrote it.
    month: int | None = None
    series: str = ""  # The publisher's, such as "Lecture Notes in Computer Science".
    address: str = ""  # The place of publication.
    accession: str = ""  # Its number in the database that exported it.
    form: str = ""  # Of a work of no other kind: "software", "webpage", "patent" and so on.
    affiliations: tuple[Affiliation, ...] = ()
    citation_count: int | None = None
    reference_list: tuple[Reference, ...] = ()
    index_terms: tuple[str, ...] = ()  # From a database's indexers: MeSH, Keywords Plus.
    topics: tuple[str, ...] = ()  # OpenAlex's.
    added_keywords: tuple[str, ...] = ()  # Those of `keywords` that no author gave.
    funders: tuple[str, ...] = ()
    open_access: str = ""  # One of `OPEN_ACCESS`.
    rich_title: tuple[Run, ...] = ()  # The title again, if it has italics, scripts or formulas.
    # Each text that lost an e-mail address or a token: as it is served, and as it was written.
    withheld: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        """The title, or else a description such as "Untitled report in …"."""
        if self.title:
            return self.title
        is_review = ("bibtex:@", "review") in self.extra
        what = "review" if is_review else KIND_NAMES[self.kind].removeprefix("Other ").lower()
        return f"Untitled {what} in {self.venue}" if self.venue else f"Untitled {what}"

    @property
    def author_list(self) -> str:
        return ", ".join([str(author.name) for author in self.authors])

    @property
    def full_venue(self) -> str:
        """For a citation: the volume's full title, where the venue is the series' short name."""
        is_part = self.kind in (Kind.INPROCEEDINGS, Kind.INCOLLECTION)
        return max(self.venue, self.container.title if self.container and is_part else "", key=len)

    @property
    def countries(self) -> list[str]:
        return sorted({affiliation.country for affiliation in self.affiliations} - {""})

    @property
    def terms(self) -> tuple[str, ...]:
        """The authors' keywords, and those that databases added."""
        return *self.keywords, *self.index_terms, *self.topics

    @property
    def author_keywords(self) -> list[str]:
        return [keyword for keyword in self.keywords if keyword not in self.added_keywords]

    @property
    def identifiers(self) -> list[str]:
        """Every identifier with its scheme, the strongest first."""
        dblp = [f"dblp:{self.dblp}"] if self.dblp else []
        return [*dblp, *[f"doi:{doi}" for doi in self.dois], *self.other_ids]

    def affiliations_by_signer(self) -> dict[str, list[int]]:
        """Gives the positions of each author's affiliations, by the `name_block` of the author."""
        if len(self.authors) == 1 and self.affiliations and not self.truncated:
            return {name_block(self.authors[0].name): list(range(len(self.affiliations)))}
        positions: dict[str, list[int]] = {}
        for at, affiliation in enumerate(self.affiliations):
            for block in affiliation.signers:
                positions.setdefault(block, []).append(at)
        return positions


def newest_first(work: Work) -> tuple[int, int]:
    """Gives a sort key for the newest work first. A missing year or month sorts last."""
    return -(work.year or 0), -(work.month or 0)
