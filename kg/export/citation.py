"""A publication as the exporters see it: a citation key, and values that formats share."""

import hashlib
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from msgspec.structs import replace

from kg.clean.identifiers import doi_in_link
from kg.clean.privacy import without_secrets
from kg.clean.rich_text import as_tagged
from kg.clean.text import words
from kg.model import (
    MORE_AUTHORS,
    ORDER_UNKNOWN,
    RETRACTED,
    Genre,
    Kind,
    Name,
    Publication,
    Signature,
    Work,
)
from kg.vocabulary import DBLP

AS_WRITTEN = ("@", "title")  # BibTeX's own text of an entry's type and title; not private.
PUBLIC = (
    *AS_WRITTEN, "howpublished", "month", "organization", "chapter", "type", "date", "translator",
    "urldate", "volumes", "pubstate", "version", "pagetotal", "arxiv",
)  # fmt: skip
SMALL_WORDS = frozenset({"a", "an", "the", "on", "of", "in", "to", "for", "and"})
TEXTS = ("title", "venue", "abstract", "address", "publisher", "school", "series")


class Citation(NamedTuple):
    key: str
    work: Work

    @classmethod
    def of(cls, publication: Publication, *, with_extras: bool) -> "Citation":
        """Gives a publication's citation. Without `with_extras`, private fields are left out."""
        work = publication.work
        if with_extras:
            return cls(generated_key(publication), _with_withheld(work))
        public = tuple(
            (key, without_secrets(text))
            for key, text in work.extra
            if key.removeprefix("bibtex:") in PUBLIC
        )
        unmarked = tuple(
            replace(author, mark="") if author.mark else author for author in work.authors
        )
        shown = replace(work, extra=public, venue=work.full_venue, authors=unmarked)
        return cls(generated_key(publication), shown)

    @property
    def editors(self) -> tuple[Signature, ...]:
        """The work's editors, or else those of the volume that it is in."""
        return self.work.editors or (self.work.container.editors if self.work.container else ())

    @property
    def isbns(self) -> tuple[str, ...]:
        return self.work.isbns or (self.work.container.isbns if self.work.container else ())

    @property
    def doi(self) -> str:
        short = self.other_id("shortdoi")
        return "".join(self.work.dois[:1]) or (short and f"10/{short}")

    @property
    def tagged_title(self) -> str:
        """The title with its italics and scripts in HTML's tags, as CSL and RIS have them."""
        return as_tagged(self.work.rich_title) or self.work.title

    @property
    def is_retracted(self) -> bool:
        return self.work.genre is Genre.WITHDRAWN

    @property
    def subtype(self) -> str:
        """The name of a kind or genre that RIS and CSL have no type for, or ""."""
        if self.is_retracted:
            return RETRACTED
        subtypes = {Kind.PROCEEDINGS: "Proceedings", Kind.MASTERS_THESIS: "Master's thesis"}
        return subtypes.get(self.work.kind) or self.work.genre.capitalize()

    @property
    def type(self) -> str:
        """The kind, or a narrower word such as "data" or "patent" where RIS and CSL have one."""
        work = self.work
        if (work.kind, work.genre) in (
            (Kind.MISC, Genre.DATA),
            (Kind.INCOLLECTION, Genre.REFERENCE),
        ):
            return work.genre
        return work.form if work.kind is Kind.MISC and work.form else work.kind

    @property
    def keywords(self) -> str:
        """The keywords in one text. A reader splits at commas where it finds no semicolon."""
        text = "; ".join(self.work.keywords)
        return f"{text};" if "," in text and ";" not in text else text

    @property
    def remarks(self) -> list[str]:
        """What is to be said of the list of authors, in formats that have no field for it."""
        order = [] if self.work.ordered else [ORDER_UNKNOWN]
        return [*order, MORE_AUTHORS] if self.work.truncated else order

    @property
    def urls(self) -> list[str]:
        """The work's links, without DOI links, which an importer would take for its DOI."""
        urls = [url for url in self.work.urls if not (doi_in_link(url) or self._is_short(url))]
        arxiv = self.other_id("arxiv")
        is_linked = any(arxiv in url for url in urls)
        return urls if is_linked or not arxiv else [*urls, f"https://arxiv.org/abs/{arxiv}"]

    def _is_short(self, url: str) -> bool:
        return url == f"https://doi.org/{self.other_id('shortdoi')}"

    @property
    def pubmed_url(self) -> str:
        pmid = self.other_id("pmid")
        return f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/" if pmid else ""

    @property
    def dblp_url(self) -> str:
        return f"{DBLP}rec/{self.work.dblp}" if self.work.dblp else ""

    def other_id(self, scheme: str) -> str:
        parts = (identifier.partition(":") for identifier in self.work.other_ids)
        return next((value for name, _, value in parts if name == scheme), "")

    def extras(self, *formats: str) -> Iterator[tuple[str, str]]:
        """The names and values of the unmodelled fields that came from these formats."""
        for format, (key, value) in product(formats, self.work.extra):
            origin, _, name = key.partition(":")
            if origin == format and name not in AS_WRITTEN:
                yield name, value

    def as_written(self, name: str) -> str:
        """An unmodelled field, or one of `AS_WRITTEN`, in the LaTeX of its BibTeX source."""
        return dict(self.work.extra).get(f"bibtex:{name}", "")


def _with_withheld(work: Work) -> Work:
    """Gives the work with the e-mail addresses and tokens that are never served."""
    if not (written := dict(work.withheld)):
        return work
    texts = {
        name: written[text] for name in TEXTS if (text := getattr(work, name)) and text in written
    }
    return replace(work, urls=tuple(written.get(url, url) for url in work.urls), **texts)


def generated_key(publication: Publication) -> str:
    """A citation key that depends on the publication alone, so it is the same in every export."""
    work = publication.work
    if work.dblp:
        return f"DBLP:{work.dblp}"
    people = work.authors or work.editors
    family = "".join(words(people[0].name.family))[:20] if people else ""
    word = next((word for word in words(work.title) if word not in SMALL_WORDS), "")[:20]
    digest = hashlib.sha256(publication.path.encode()).hexdigest()[:6]
    return re.sub("[^a-z0-9]", "", f"{family}{work.year or ''}{word}") + f"_{digest}"


def inverted(name: Name) -> str:
    return ", ".join(filter(None, (name.family, name.given, name.suffix)))


def listed(name: Name) -> str:
    """The name for RIS and CSV, where a final comma marks an organisation, as in EndNote."""
    return f"{name.family}," if name.is_group else inverted(name)
