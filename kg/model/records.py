"""What readers give: the records of a source, and the problems in it."""

import re
from enum import IntEnum

from msgspec import Struct

from kg.clean.numbers import counted
from kg.model.works import Frozen, Signature, Work


class Trust(IntEnum):
    """How reliable a source is. Where records disagree, the most trusted one wins."""

    SCRAPED = 0
    EXPORT = 1
    REGISTRY = 2
    DBLP_BIBTEX = 3
    DBLP = 4


class Record(Frozen, frozen=True, tag=True):
    """What one source says about one publication."""

    work: Work
    key: str = ""
    line: int | None = None
    trust: Trust = Trust.EXPORT
    repairs: tuple[str, ...] = ()
    is_cited_by_key: bool = False  # Whether its format has the key for citing, as CSL-JSON does.
    source: str = ""
    id: str = ""  # "source#key", made unique.


class Fingerprint(Frozen, frozen=True):
    """Which work a record is about. Unlike a key or a line, it is the same in the next export."""

    title: str
    family: str  # Of the first author or editor.
    year: int | None
    identifiers: tuple[str, ...]

    @classmethod
    def of(cls, work: Work) -> "Fingerprint":
        family = next(
            (signature.name.family for signature in (*work.authors[:1], *work.editors[:1])), ""
        )
        return cls(work.title, family, work.year, tuple(work.identifiers))


class Profile(Frozen, frozen=True, tag=True):
    """What one source says about one person: dblp's person record."""

    pid: str
    names: tuple[Signature, ...]
    orcid: str = ""
    affiliations: tuple[str, ...] = ()
    homepages: tuple[str, ...] = ()
    webpages: tuple[str, ...] = ()
    wikidata: str = ""
    is_ambiguous: bool = False
    line: int | None = None
    source: str = ""
    id: str = ""


class Statement(Frozen, frozen=True):
    """A triple of an RDF source that fits no field of a record, in N-Triples without the stop."""

    text: str
    is_public: bool  # Whether it is about publications, authorship or venues.


class Problem(Frozen, frozen=True):
    """Something that was skipped or repaired."""

    message: str
    line: int | None = None
    skipped: bool = False  # A whole record was lost.
    source: str = ""

    @property
    def kind(self) -> str:
        """Gives the message without its particulars, so that like problems can be grouped."""
        general = re.sub(r"(?<!\w)'(?!and').*?'(?!\w)", "…", self.message)
        return re.sub(r"(?<![\w-])\d[\d,]*", "N", general)

    def __str__(self) -> str:
        place = f"{self.source}:{self.line}" if self.line else self.source
        return f"{place}: {self.message}"


class Change(Frozen, frozen=True):
    """How many records a write added to one source, changed in it, and took from it."""

    source: str
    gained: int
    changed: int
    lost: int
    was: str = ""  # Its earlier name, if it has been renamed.
    unused_columns: tuple[str, ...] = ()  # A table's columns whose values only exports show.

    def __str__(self) -> str:
        name = f"{self.source} (was {self.was})" if self.was else self.source
        gained = counted(self.gained, "record")
        return f"{name}: {gained} gained, {self.changed:,} changed, {self.lost:,} lost"


class Slice(Struct, frozen=True, omit_defaults=True):
    """The part of a source to keep: prefixes of dblp keys, and the first and last year."""

    only: tuple[str, ...] = ()
    years: tuple[int, int] | None = None
