"""The table of a publication's fields. It drives fusion, explain, fix, provenance and CSV."""

import re
from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from kg.clean.identifiers import clean_doi
from kg.clean.name_lists import split_names
from kg.clean.names import parse_name
from kg.clean.numbers import clean_pages
from kg.clean.spellings import could_be_same
from kg.clean.text import distinct, is_start_of, text_key, words
from kg.clean.venues import venues_agree
from kg.model.works import Kind, Signature, Work

MAX_UNORDERED_AUTHORS = 50  # Of a list in no known order, only so many authors are compared.
Changes = dict[str, object]  # New values for attributes of a Work.
Fusion = Enum("Fusion", ["MOST_TRUSTED", "COLLECTED", "OWN_RULE"])


class Fix(NamedTuple):
    """Which values `kg fix` accepts for a field, and what else a new value changes."""

    accepts: Callable[[str], object] = lambda value: True
    demand: str = ""  # Ends the message for a value that is not accepted.
    changes: Callable[[Work, str], Changes] | None = None


class Field(NamedTuple):
    attribute: str  # Of `Work`.
    label: str = ""  # Its name in explain, fix and CSV, which show no field that lacks one.
    term: str = ""  # The property under which a source's graph serves it.
    fusion: Fusion = Fusion.MOST_TRUSTED
    fix: Fix | None = None
    # Whether a record's value, though written differently, is no conflict with the fused one.
    agrees: Callable[[Work, Work], bool] | None = None
    shown_as: Callable[[Work], str] | None = None

    def text(self, work: Work) -> str:
        """The field's value as people read it."""
        if self.shown_as:
            return self.shown_as(work)
        value = getattr(work, self.attribute)
        return "; ".join(value) if isinstance(value, tuple) else str(value or "")

    def conflicts(self, given: Work, fused: Work) -> bool:
        """Tells whether a record says something else here than its publication does."""
        if self.fusion is Fusion.COLLECTED:
            return not set(getattr(given, self.attribute)) <= set(getattr(fused, self.attribute))
        differs = self.text(given) not in ("", self.text(fused))
        return differs and not (self.agrees and self.agrees(given, fused))


def _plain(name: str, term: str = "") -> Field:
    """A field of free text. A reader sets it as `draft[name]`, and the rest needs no code."""
    return Field(name, name, term, fix=Fix())


def _fix_title(value: str) -> Changes:
    """Gives the changes for a new title, which also drops the other forms of the old one."""
    return {"title": value, "dblp_title": "", "rich_title": ()}


def _fix_authors(work: Work, value: str) -> Changes:
    """Gives the changes for a new author list. A name that stays keeps its identifiers."""
    known: dict[str, list[Signature]] = defaultdict(list)  # Two authors may have one name.
    for signature in work.authors:
        known[str(signature.name)].append(signature)
    texts = split_names(value)
    names = filter(None, (parse_name(text) for text in texts if text != "others"))
    authors = tuple(known[str(n)].pop(0) if known[str(n)] else Signature(n) for n in names)
    return {"authors": authors, "ordered": True, "truncated": "others" in texts}


def _fix_venue(work: Work, value: str) -> Changes:
    """Gives the changes for a new venue, which also drops all that identified the old one."""
    cleared: Changes = dict.fromkeys(("venue_aliases", "other_streams", "issns"), ())
    return {"venue": value, "stream": "", "container": None, **cleared}


def _fix_doi(work: Work, value: str) -> Changes:
    """Gives the changes for a new DOI, which also drops the links to the old ones."""
    urls = tuple(url for url in work.urls if clean_doi(url) not in work.dois)
    same_as = tuple(iri for iri in work.same_as if clean_doi(iri) not in work.dois)
    return {"dois": distinct([clean_doi(value)]), "urls": urls, "same_as": same_as}


def _authors_agree(one: Work, other: Work) -> bool:
    """Whether two lists differ only by initials, by being cut short or by an unknown order."""
    if len(one.authors) != len(other.authors) and not (one.truncated or other.truncated):
        return False
    pairs = zip(one.authors, other.authors, strict=False)
    if one.ordered and other.ordered:
        return all(could_be_same(a.name, b.name) for a, b in pairs)
    return all(
        any(could_be_same(a.name, b.name) for b in other.authors)
        for a in one.authors[:MAX_UNORDERED_AUTHORS]
    )


NOT_EMPTY = Fix(words, "must not be empty")
# In the order of CSV's columns, so a new field with a label goes after the others that have one.
FIELDS = (
    Field("title", "title", "dcterms:title", Fusion.OWN_RULE,
          NOT_EMPTY._replace(changes=lambda _, value: _fix_title(value)),
          agrees=lambda given, fused: text_key(given.title) == text_key(fused.title)),
    Field("authors", "authors", "kg:authorList", Fusion.OWN_RULE, Fix(changes=_fix_authors),
          _authors_agree, lambda w: w.author_list + (", and others" if w.truncated else "")),
    Field("year", "year", "kg:year",
          fix=Fix(re.compile("([12][0-9]{3})?").fullmatch, "must have four digits",
                  lambda _, value: {"year": int(value) if value else None})),
    Field("venue", "venue", "dblp:publishedIn", Fusion.OWN_RULE, Fix(changes=_fix_venue),
          agrees=lambda a, b: a.stream == b.stream != "" or venues_agree(a.venue, b.venue)),
    _plain("volume", "swrc:volume"),
    _plain("issue", "swrc:number"),
    Field("pages", "pages", "dblp:pagination",
          fix=Fix(changes=lambda _, value: {"pages": clean_pages(value)}),
          agrees=lambda given, fused: fused.pages.startswith(f"{given.pages}-")),
    Field("dois", "doi", "dblp:doi", Fusion.COLLECTED,
          Fix(lambda value: not value or clean_doi(value), "must be a DOI", _fix_doi),
          shown_as=lambda work: " ".join(work.dois)),
    Field("kind", "kind", "", Fusion.OWN_RULE,
          Fix(list(Kind).__contains__, f"must be one of {', '.join(Kind)}",
              lambda _, value: {"kind": Kind(value)}),
          agrees=lambda given, fused: given.kind is Kind.MISC),
    _plain("edition", "swrc:edition"),
    _plain("publisher", "dblp:publishedBy"),
    _plain("school", "dblp:thesisAcceptedBySchool"),
    Field("abstract", "abstract", "dcterms:abstract", Fusion.OWN_RULE, Fix(),
          agrees=lambda given, fused: is_start_of(given.abstract, fused.abstract)),
    Field("keywords", "keywords", "dcterms:subject", Fusion.COLLECTED),
    _plain("language", "dcterms:language"),
    Field("month", "month", fusion=Fusion.OWN_RULE),
    _plain("series"),
    _plain("address"),
    Field("accession", "accession", fix=Fix(), agrees=lambda given, fused: True),
    Field("citation_count", term="kg:citationCount", fusion=Fusion.OWN_RULE),
    *(Field(name, fusion=Fusion.OWN_RULE)
      for name in ("affiliations", "reference_list", "added_keywords")),
    *(Field(name, fusion=Fusion.COLLECTED)
      for name in ("index_terms", "topics", "funders", "withheld")),
    *(Field(name) for name in ("genre", "form", "dblp_title", "event_year", "stream", "dblp")),
    Field("open_access", term="kg:openAccess", fusion=Fusion.OWN_RULE),
    Field("rich_title", fusion=Fusion.OWN_RULE),
    Field("toc_page"),
    *(Field(name, fusion=Fusion.COLLECTED)
      for name in ("issns", "isbns", "other_ids", "urls", "references", "same_as")),
    Field("other_streams", fusion=Fusion.COLLECTED),
    *(Field(name, fusion=Fusion.OWN_RULE) for name in
      ("other_titles", "editors", "ordered", "truncated", "venue_aliases", "container", "extra")),
)  # fmt: skip
LABELLED = {field.label: field for field in FIELDS if field.label}
